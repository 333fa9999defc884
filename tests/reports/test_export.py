import subprocess
import sys
from dataclasses import replace
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from reports.blocks import Table
from reports.document import MOST_MODELS, document
from reports.export import export
from uplift_engine.messages import UpliftError
from uplift_engine.project.file import load, save


@pytest.fixture(scope="module")
def exported(built, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "report.xlsx"
    export(built, path)
    return path


def test_a_decile_sheet_holds_the_engines_numbers_under_a_frozen_heading(built, exported):
    book, model = load_workbook(exported), built.model("interaction:logistic", built.overview().offers[0])
    assert book.sheetnames[0] == "Summary" and book["Summary"].page_setup.fitToHeight == 1
    sheet = next(sheet for sheet in book if sheet.title.endswith("Response deciles"))
    start = int(sheet.freeze_panes[1:])
    assert sheet.cell(start - 1, 1).value == "Rank"
    for row, rank in enumerate(model.validation["response"].ranks, start):
        seen = rank.observed
        wanted = [seen.treated, seen.control, seen.treated_mean, seen.control_mean, seen.uplift, seen.low, seen.high]
        assert [cell.value for cell in sheet[row][:9]] == pytest.approx([rank.rank, *wanted, rank.extra])
        assert sheet.cell(row, 6).number_format.startswith("+") and "%" in sheet.cell(row, 6).number_format
    assert f"'{sheet.title}'!$F${start}" in sheet._charts[0].series[0].val.numRef.f


def test_the_workbook_holds_no_customer(exported):
    with ZipFile(exported) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"loyalty" in content and b"CUSTOMER" not in content and b"PRIVATE" not in content


def test_training_rows_stand_only_on_an_analysts_sheet(built):
    ranks = [rank for model in built.models() for found in model.training.values() for rank in found.ranks]
    training = {(rank.observed.treated, rank.observed.control, rank.observed.uplift) for rank in ranks}
    showing = set()
    for page in document(built):
        rows = [row for block in page.blocks if isinstance(block, Table) for row in block.rows if len(row) > 5]
        showing |= {page.analyst for row in rows if (row[1], row[2], row[5]) in training}
    assert showing == {True}


def test_only_a_dozen_models_get_rank_tables_and_the_report_says_so(built):
    models = [{"method": "interaction", "name": f"Model {number}", "champion": number == 19} for number in range(20)]
    pages = document(replace(built, plan=built.plan.changed({"models": models}), results=dict(built.results)))
    champions = [page for page in pages if page.tab.endswith("Response deciles")]
    others = [block for page in pages if page.tab.endswith("Other deciles") for block in page.blocks]
    assert len(champions) == 2 and all("'Model 19'" in page.about for page in champions)
    assert sum(getattr(block, "style", "") == "heading" for block in others) == MOST_MODELS - 2
    assert any("Of 40 models, 12 have rank tables" in page.model_dump_json() for page in pages)


def test_the_contents_link_to_every_sheet_and_no_tab_needs_a_number(built, exported):
    book = load_workbook(exported)
    links = {cell.value: cell.hyperlink.location for cell in book["Contents"]["A"] if cell.hyperlink}
    assert links == {name: f"'{name}'!A1" for name in book.sheetnames if name not in ("Contents", "Chart data")}
    assert not any(name.endswith("(2)") for name in book.sheetnames)
    analyst = [page.analyst for page in document(built)]
    assert analyst == sorted(analyst)


def test_every_model_has_a_rank_table_for_each_outcome(built):
    tables = [block for page in document(built) for block in page.blocks if isinstance(block, Table)]
    shown = [[row[5] for row in table.rows] for table in tables if len(table.columns) > 5]
    for model in built.models():
        for found in model.validation.values():
            assert [rank.observed.uplift for rank in found.ranks] in shown


def test_outdated_or_unbuilt_results_are_refused(built, campaign, tmp_path):
    outdated = replace(built, plan=built.plan.changed({"seed": 2}), results=dict(built.results))
    for project in (outdated, campaign(rows=300)):
        with pytest.raises(UpliftError, match="Build the project"):
            export(project, tmp_path / "report.xlsx")
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(built, tmp_path):
    (path := tmp_path / "campaign.xlsx").write_text("the data")
    data = replace(built.data, source=built.data.source.model_copy(update={"paths": (str(path),)}))
    with pytest.raises(UpliftError, match="is an input"):
        export(replace(built, data=data), path)
    with pytest.raises(UpliftError, match=r"\.xlsx or \.pdf"):
        export(built, tmp_path / "report.xls")
    assert path.read_text() == "the data"


def test_a_project_without_rows_gives_the_same_report_without_loading_heavy_libraries(built, exported, tmp_path):
    save(built, tmp_path / "bare.uplift", rows=False)
    assert document(load(tmp_path / "bare.uplift")) == document(built)
    script = (
        "import sys; from reports.export import export; from uplift_engine.project.file import load;"
        "export(load('bare.uplift'), 'bare.xlsx'); print(sorted({'matplotlib', 'sklearn'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[]"


def test_the_report_exports_as_a_pdf(campaign, tmp_path):
    project = campaign({"models": [{"method": "sub-area"}]}, rows=900, offers=("Letter",))
    project.build()
    export(project, tmp_path / "report.PDF")
    assert (tmp_path / "report.PDF").read_bytes().count(b"/Type /Page\n") >= len(document(project))
