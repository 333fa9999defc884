import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from tests import designs
from tests.campaigns import campaign, project_of
from uplift_engine.messages import Question, UpliftError
from uplift_engine.project.file import VERSION, load, save
from uplift_engine.records import fingerprint
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.score import score_table

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def project():
    frame = campaign(1500).assign(key=[f"K-{n:06}" for n in range(1500)])
    made = project_of(frame, "interaction", "single", "sub-area@sales", sales="spend", id="key")
    made.profile()
    made.build()
    return made


def rewritten(project, path, change):
    save(project, path)
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def scores(project, data):
    return evaluate([model.model for model in project.models()], data)


def test_a_project_reopens_whole_with_nothing_to_refit(project, tmp_path):
    save(project, tmp_path / "p.uplift")
    again = load(tmp_path / "p.uplift")
    assert (again.plan, again.pending(), again.overview()) == (project.plan, [], project.overview())
    assert again.data.table.to_pydict() == project.data.table.to_pydict()
    assert [model.validation for model in again.models()] == [model.validation for model in project.models()]
    assert (scores(again, again.data) == scores(project, project.data)).all()


def test_a_copy_without_rows_holds_no_customer_but_still_scores(project, tmp_path):
    save(project, tmp_path / "p.uplift", rows=False)
    again = load(tmp_path / "p.uplift")
    with ZipFile(tmp_path / "p.uplift") as archive:
        assert not any(b"K-000" in archive.read(name) for name in archive.namelist())
    assert (again.data.rows, again.pending(), again.models()[0].held_out_scores) == (0, [], None)
    assert (scores(again, project.data) == scores(project, project.data)).all()


def test_a_copy_without_rows_names_no_value_that_points_at_one_customer(tmp_path):
    frame = campaign(2000)
    frame["region"] = frame.region.mask(frame.index % 100 == 0, "only-" + frame.index.astype(str))
    project = project_of(frame, "sub-area", settings={"fitting.sub_area.variable": "region", "screening.keep": 9})
    project.build()
    assert any("only-" in value for column in project.profile().columns for value in column.counts)
    project.breakdown("region")
    score_table(project, frame.assign(region="only-new"))
    save(project, tmp_path / "p.uplift", rows=False)
    with ZipFile(tmp_path / "p.uplift") as archive:
        assert not any(b"only-" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_of_each_format_version_opens_with_its_results(version):
    old = load(SAVED / f"format-{version}.uplift")
    expected = json.loads((SAVED / f"format-{version}.json").read_text())
    assert old.pending() == []
    assert {model.name: model.qini.value for model in old.models()} == pytest.approx(expected["qini"])
    assert scores(old, old.data)[:, :5] == pytest.approx(np.array(expected["scores"]))


def point_trees_astray(members):
    model = next(r["model"] for r in json.loads(members["results.json"]).values() if r.get("method") == "single")
    name = f"arrays/{next(node for node in model if node['node'] == 'trees')['left']}.npy"
    np.save(stream := io.BytesIO(), np.load(io.BytesIO(members[name])) + 10**6)
    members[name] = stream.getvalue()


def claim_a_huge_array(members):
    np.lib.format.write_array_header_1_0(
        s := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    members["arrays/huge.npy"] = s.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update({"manifest.json": m["manifest.json"].replace(b": %d" % VERSION, b": 99")}), "newer"),
        (lambda m: m.pop("manifest.json"), "not an Uplift Workbench project"),
        (lambda m: m.pop("data.parquet"), "damaged"),
        (point_trees_astray, "damaged"),
        (claim_a_huge_array, "damaged"),
    ],
)
def test_a_bad_project_gets_a_plain_message(project, tmp_path, change, message):
    with pytest.raises(UpliftError, match=message):
        load(rewritten(project, tmp_path / "p.uplift", change))


def test_a_read_only_file_and_the_source_are_not_overwritten(tmp_path):
    campaign(200).to_csv(source := tmp_path / "data.csv", index=False)
    (locked := tmp_path / "locked.uplift").write_text("old")
    locked.chmod(0o444)
    for path, message in ((source, "is an input"), (locked, "read-only"), (tmp_path / "no" / "p.uplift", "no folder")):
        with pytest.raises(UpliftError, match=message):
            save(project_of(source), path)
    assert (locked.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def as_built_in_format_1(frame, **roles):
    """A project with results that no check of its design has seen."""
    hidden = frame[["customer_id", "loyalty", "group", "bought"]]
    built = project_of(hidden, "interaction", **roles)
    old = project_of(frame, "interaction", **roles)
    old.results["overview"] = built.overview().model_copy(
        update={"how_run": None, "fingerprint": fingerprint(old.basis)}
    )
    return old


@pytest.mark.parametrize(
    ("design", "code"), [(designs.stores, "earlier-design"), (designs.vips_never_held_out, "uneven")]
)
def test_format_1_results_stay_but_take_no_new_ones_where_the_design_is_now_read_differently(design, code):
    case = design(np.random.default_rng(0), 5000)
    old = as_built_in_format_1(case.frame, id="customer_id")
    saved = old.overview()
    with pytest.raises(Question, match="must be built again") as question:
        old.breakdown("loyalty")
    assert (question.value.code, old.overview()) == (code, saved)
    case.answers["earlier-design"] = "Read it"
    designs.answer(old, case)
    assert old.overview().effects != saved.effects


def test_format_1_results_of_a_plain_draw_take_new_ones():
    old = load(SAVED / "format-1.uplift")
    assert old.breakdown("region").segments
    assert old.pending() == []
