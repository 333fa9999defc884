"""What reports and copies make of small groups, left-out columns, labels and projects of format 1."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pyarrow.parquet as pq
import pyreadstat
import pytest

from reports.export import export
from tests.campaigns import campaign, project_of
from tests.privacy.search import content_of
from uplift_engine.explore.results import Segment
from uplift_engine.project.discretion import discreet
from uplift_engine.project.file import load, save
from uplift_engine.project.sharing import without_customers
from uplift_engine.scoring.code import write_code
from uplift_engine.scoring.identity import hashed_text
from uplift_engine.validation.qini import qini
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.results import Difference
from uplift_engine.validation.sample import Sample


def small_group(customers, buyers, mean):
    counts = {"treated": customers, "control": 50, "treated_buyers": buyers, "control_buyers": 9}
    return Difference(**counts, treated_mean=mean, control_mean=0.5, uplift=mean - 0.5)


def test_the_mean_sales_of_fewer_than_five_customers_are_rounded():
    found = discreet(small_group(1, 1, 4321.09))
    assert (found.treated_mean, found.control_mean, found.uplift) == (4300, 0.5, 4299.5)


@pytest.mark.parametrize("difference", [small_group(5, 2, 4321.09), small_group(3, 1, 1 / 3)])
def test_larger_groups_and_rates_stay_exact(difference):
    assert discreet(difference) == difference


def test_a_segment_shows_no_outcome_of_a_group_of_fewer_than_five():
    segment = Segment(name="Palace", offer="offer", against="control", outcome="sales", difference=small_group(4, 1, 9))
    found = discreet(segment).difference
    assert (found.treated, found.treated_mean, found.control_mean, found.uplift) == (4, None, 0.5, None)


def test_a_qini_curve_does_not_start_with_the_first_buyers_sales():
    sales = np.zeros(100)
    sales[[2, 50]] = 4321.09, 10.25
    curve = qini(Ranking(-np.arange(100.0)), Sample.of(np.arange(100) % 2 == 0, sales, "sales", np.ones(100))).curve
    assert (curve[10], curve[100]) == (4300, pytest.approx(4331.34))


def test_a_copy_drops_the_older_results_of_a_column_that_was_left_out_since():
    project = project_of(campaign(1000), "interaction")
    project.build()
    project.profile()
    project.breakdown("region")
    project.screening("offer", "response")
    project.plan = project.plan.changed({"roles.exclude": ["region"]})
    copy = without_customers(project)
    assert "north" not in str([result.model_dump() for result in copy.results.values()]).lower()
    assert [column.name for column in copy.profile().columns] == project.data.names


def test_the_labels_of_rare_values_and_left_out_columns_stay_behind(tmp_path):
    frame = campaign(1000).assign(tier=[3.0] + [1.0, 2.0] * 499 + [1.0], faith=[1.0, 2.0] * 500)
    labels = {"tier": {1: "Gold", 2: "Silver", 3: "Duchess"}, "faith": {1: "Jedi-order", 2: "Pastafarian"}}
    pyreadstat.write_sav(frame, tmp_path / "data.sav", variable_value_labels=labels)
    project = project_of(tmp_path / "data.sav", "interaction", exclude=["faith"])
    write_code(project, project.build()[0], "python", tmp_path / "score.py")
    save(project, tmp_path / "copy.uplift", rows=False)
    words = {word: [word] for word in ("Duchess", "Jedi-order", "Pastafarian")}
    assert content_of(tmp_path / "score.py").holds(words) == content_of(tmp_path / "copy.uplift").holds(words) == set()
    copy = load(tmp_path / "copy.uplift")
    assert copy.data.notes("tier").codes == {"1": "Gold", "2": "Silver"}
    assert set(copy.results["reference"].columns["tier"].seen) == set(hashed_text(["gold", "silver"]))


def test_a_filter_keeps_its_common_values_and_hides_the_rare_ones():
    frame = campaign(1000)
    frame.loc[0, "region"] = "Palace"
    filters = [{"column": "region", "test": "is not", "values": ["East", "Palace"]}]
    project = project_of(frame, "interaction", filters=filters)
    project.build()
    copy = without_customers(project)
    assert copy.plan.roles.filters[0].values == ("East", "(hidden)")
    assert any("East, (hidden)" in notice.text for notice in copy.overview().notices)
    assert copy.pending() == without_customers(copy).pending() == []


def test_a_filters_limit_is_hidden_if_it_is_an_outliers_value():
    frame = campaign(1000).assign(wealth=[987_654, *range(999)])
    filters = [
        {"column": "wealth", "test": "below", "values": ["987654"]},
        {"column": "wealth", "test": "at least", "values": ["100"]},
    ]
    copy = without_customers(project_of(frame, "interaction", filters=filters))
    assert [condition.values for condition in copy.plan.roles.filters] == [("(hidden)",), ("100",)]
    assert not any("987654" in notice.text for notice in copy.overview().notices)


# Each as format 1 wrote it, with the text and the examples that it has now.
OLD_NOTICES = {
    "stray-values": (
        "Column 'z' holds numbers, but also 'O'Hara', 'a, b' and 'amy@home.example' in 3 of its rows."
        " Those were read as missing.",
        "Column 'z' holds numbers, but also other values in 3 of its rows. Those were read as missing.",
        ("O'Hara", "a, b", "amy@home.example"),
    ),
    "title-rows": (
        "Rows above the table in a.csv were left out: 2, from 'Exported by amy@home.example'.",
        "Rows above the table in a.csv were left out: 2.",
        ("Exported by amy@home.example",),
    ),
    "currencies": (
        "Column 'z' mixes '$' and 'amy'. The amounts were read as they stand, not converted.",
        "Column 'z' mixes currencies. The amounts were read as they stand, not converted.",
        ("$", "amy"),
    ),
    "sheet": (
        "a.zip holds 'home/amy/a.csv' and 'b.csv'. Only 'home/amy/a.csv' was read; source.sheet chooses another.",
        "a.zip holds several files. Only 'a.csv' was read; source.sheet chooses another.",
        ("home/amy/a.csv", "b.csv"),
    ),
}
OLD_RANGES = ["0", "12.34 to 56.78", "81.23 to 1,234.56", "1,250.01 to 2,000.02", "2,999.99 to 987,654.321"]


@pytest.fixture(scope="module")
def old_project(tmp_path_factory):
    """A file with the notices and the names of ranges that format 1 had."""
    path = tmp_path_factory.mktemp("old") / "old.uplift"
    project = project_of(campaign(1000), "interaction")
    project.build()
    save(project, path)
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    notices = [{"code": code, "text": texts[0], "level": "warning", "rows": 0} for code, texts in OLD_NOTICES.items()]
    results = json.loads(members["results.json"])
    results["overview"]["notices"] = notices
    along = next(result["along"] for result in results.values() if result["kind"] == "explanation")
    for piece, name in zip(along[0]["slices"], OLD_RANGES, strict=True):
        piece["name"] = name
    table = project.data.stored()
    notes = json.loads(table.schema.metadata[b"uplift"]) | {"notices": notices}
    pq.write_table(table.replace_schema_metadata({"uplift": json.dumps(notes)}), parquet := io.BytesIO())
    members["results.json"] = json.dumps(results)
    members["data.parquet"] = parquet.getvalue()
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | {"version": 1})
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_what_the_notices_of_format_1_quoted_becomes_their_examples(old_project):
    project = load(old_project)
    for notices in (project.overview().notices, project.data.source.notices):
        assert [(notice.text, notice.examples) for notice in notices] == [texts[1:] for texts in OLD_NOTICES.values()]


def test_the_ranges_of_format_1_are_named_by_cut_points(old_project):
    project = load(old_project)
    assert [piece.name for piece in project.explanation(project.model()).along[0].slices] == [
        "0",
        "above 10, up to 70",
        "above 70, up to 1,240",
        "above 1,240, up to 2,500",
        "above 2,500",
    ]


@pytest.mark.parametrize("name", ["report.xlsx", "report.pdf", "copy.uplift"])
def test_what_is_shared_from_a_project_of_format_1_quotes_no_customer(old_project, name, tmp_path):
    secrets = {"name": ["amy", "O'Hara"], "highest": [987_654.321]}
    assert content_of(old_project).holds(secrets) == set(secrets)
    if name == "copy.uplift":
        save(load(old_project), tmp_path / name, rows=False)
    else:
        export(load(old_project), tmp_path / name)
    assert content_of(tmp_path / name).holds(secrets) == set()
