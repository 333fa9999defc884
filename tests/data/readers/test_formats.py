"""One campaign gives the same kinds and values from every format."""

import gzip
import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from uplift_engine.api import build
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import read, read_batches
from uplift_engine.messages import Question, UpliftError

SAVED = Path(__file__).with_name("saved")  # the simulated campaign, in formats that these libraries cannot write
TYPES = ["string", "dictionary", "dictionary", "int64", "double", "double", "date32"]


def zipped(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/campaign.csv", frame.to_csv(index=False))
        archive.writestr("__MACOSX/._campaign.csv", "x" * 99_999)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "zip": zipped,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "xlsm": lambda frame, path: frame.to_excel(path, index=False),
    "text.xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def assert_is_campaign(data, campaign):
    assert data.table.to_pydict() == campaign
    assert [str(field.type)[: len(kept)] for field, kept in zip(data.table.schema, TYPES, strict=True)] == TYPES
    assert not data.source.notices


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_written_format_gives_the_campaign(suffix, frame, campaign, tmp_path):
    WRITERS[suffix](frame, path := tmp_path / f"campaign.{suffix}")
    assert_is_campaign(read(path), campaign)


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_every_saved_workbook_gives_the_campaign(suffix, campaign):
    assert_is_campaign(read(SAVED / f"campaign.{suffix}"), campaign)


def test_every_format_gives_the_same_rank_table(frame, tmp_path):
    def ranks(source):
        roles = {"group": "group", "control": "None", "sales": "sales", "id": "id", "all_customers": True}
        model = build(source, models=["two-model"], **roles).model()
        return model.validation["sales"].ranks

    for suffix, write in WRITERS.items():
        write(frame, tmp_path / f"campaign.{suffix}")
    expected = ranks(frame)
    for path in [*tmp_path.iterdir(), *SAVED.glob("campaign.*")]:
        assert ranks(path) == expected, path.name


def test_tables_in_memory_give_the_campaign(frame, campaign):
    for source in (frame, frame.set_index("id"), frame.convert_dtypes(), frame.astype(object), pa.table(campaign)):
        assert_is_campaign(read(source), campaign)


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITERS if suffix != "text.xls"])
def test_batches_give_the_values_of_a_whole_read(suffix, frame, tmp_path, small_parts):
    long = pd.concat([frame] * 10).assign(id=[f"{row:05}" for row in range(600)])
    WRITERS[suffix](long, path := tmp_path / f"campaign.{suffix}")
    whole = read(path)
    batches = list(read_batches(path, {name: whole.kind(name) for name in whole.names}))
    assert len(batches) > 3 or suffix.startswith("xls")
    assert [row for batch in batches for row in batch.table.to_pylist()] == whole.table.to_pylist()
    assert {batch.kind(name) == whole.kind(name) for batch in batches for name in whole.names} == {True}


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITERS if suffix != "text.xls"])
def test_a_cut_off_file_gets_one_plain_message(suffix, frame, tmp_path):
    WRITERS[suffix](frame, path := tmp_path / f"campaign.{suffix}")
    content = path.read_bytes()
    for length in (len(content) * 2 // 3, len(content) - 93) if suffix != "csv" else [content.rindex(b",")]:
        path.write_bytes(content[:length])
        with pytest.raises(UpliftError, match=r"campaign\..* cut off"):
            read(path)


@pytest.mark.parametrize(
    "suffix", ["csv", "gz", "zip", "xlsx", "xls", "ods", "parquet", "sas7bdat", "xpt", "sav", "dta"]
)
@pytest.mark.parametrize(
    "content",
    [b"", b" \n\n", np.random.default_rng(0).bytes(5000), b"%PDF-1.7\n1,2\n3,4\n", b'[{"a": 1,\n"b": 2},\n{"a": 3}]'],
    ids=["empty", "blank", "noise", "pdf", "json"],
)
def test_an_empty_or_wrong_file_gets_one_plain_message(suffix, content, save):
    with pytest.raises(UpliftError, match=rf"wrong\.{suffix}"):
        read(save(content, f"wrong.{suffix}"))


def test_other_unreadable_files_say_why(tmp_path, save, frame):
    zipped(frame, locked := tmp_path / "locked.zip")
    content = bytearray(locked.read_bytes())
    content[content.index(b"PK\x01\x02") + 8] |= 1
    for path, reason in (
        (SAVED / "protected.xlsx", "protected by a password"),
        (save(bytes(content), "locked.zip"), "protected by a password"),
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "folder"),
        (save("a,b\n"), "no rows"),
        (save(gzip.compress(b""), "empty.gz"), "empty"),
    ):
        with pytest.raises(UpliftError, match=reason):
            read(path)


def test_stored_types_become_the_four_kinds():
    frame = pd.DataFrame(
        {
            "single": np.float32([1.1, 2.2]),
            "flag": [True, False],
            "money": [Decimal("1.234"), Decimal("5.678")],
            "long": [1234567890123456789, 1234567890123456781],
            "zoned": pd.to_datetime(["2026-01-01 23:30", None]).tz_localize("America/New_York"),
            "clock": [time(9, 5), None],
            "band": pd.Categorical([2, None]),
            "ratio": [np.inf, 0.5],
        }
    )
    data = read(frame)
    assert data.table.to_pydict() == {
        "single": [1.1, 2.2],
        "flag": ["true", "false"],
        "money": [1.234, 5.678],
        "long": ["1234567890123456789", "1234567890123456781"],
        "zoned": [datetime(2026, 1, 1, 23, 30), None],
        "clock": ["09:05:00", None],
        "band": ["2", None],
        "ratio": [None, 0.5],
    }
    assert [notice.code for notice in data.source.notices] == ["infinite"]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_the_largest_sheet_is_read_unless_another_is_chosen(tmp_path):
    workbook(path := tmp_path / "a.xlsx", Notes=[["about"], ["this"]], Data=[["a", "b"], [1, 2], [3, 4]])
    assert read(path).names == ["a", "b"]
    assert "'Notes'" in read(path).source.notices[0].text
    assert read(path, ImportOptions(sheet="notes")).names == ["about"]
    with pytest.raises(UpliftError, match="'Notes' and 'Data'"):
        read(path, ImportOptions(sheet="Other"))


def test_a_report_sheet_gives_the_campaign(campaign, tmp_path):
    rows = [[None, *row] for row in (campaign, *zip(*campaign.values(), strict=True))]
    total = [None, "Total", None, None, None, sum(campaign["sales"])]
    workbook(path := tmp_path / "a.xlsx", Report=[["Spring campaign"], [], *rows[:9], [], *rows[9:], total])
    data = read(path)
    assert data.table.to_pydict() == campaign
    assert {n.code: n.rows for n in data.source.notices} == {"title-rows": 2, "empty-rows": 1, "totals-rows": 1}


def test_typed_and_stored_cells_of_one_column_agree(tmp_path):
    rows = [["x", "day"], [1.234, date(2026, 4, 3)], ["2,5", "25/04/2026"], ["#N/A", datetime(2026, 4, 3, 12)]]
    workbook(path := tmp_path / "a.xlsx", Data=rows)
    days = [datetime(2026, 4, 3), datetime(2026, 4, 25), datetime(2026, 4, 3, 12)]
    assert read(path).table.to_pydict() == {"x": [1.234, 2.5, None], "day": days}
    workbook(path, Data=[["x"], [1.5], ["2,500"]])
    with pytest.raises(Question, match="2,500"):
        read(path)


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", Data=[["group", "x"], ["test", 1], [None, 2], ["control", 3]])
    book["Data"].merge_cells("A2:A3")
    book.save(path)
    assert read(path).table["group"].to_pylist() == ["test", "test", "control"]


def test_a_merged_cell_of_an_open_document_holds_for_each_of_its_rows(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    merged, covered = cell("test", 'table:number-rows-spanned="2"'), "<table:covered-table-cell/>"
    rows = [cell("group") + cell("x"), merged + cell(1), covered + cell(2), "<table:table-cell/>" + cell(3)]
    table = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    table += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(SAVED / "campaign.ods") as saved, zipfile.ZipFile(path := tmp_path / "a.ods", "w") as copy:
        for name in saved.namelist():
            copy.writestr(name, re.sub(b"(?s)<table:table-row.*</table:table-row>", table.encode(), saved.read(name)))
    assert read(path).table.to_pydict() == {"group": ["test", "test", None], "x": [1, 2, 3]}


@pytest.mark.parametrize("cell", ["XFD1048576", "CQ1048576", "C1048576", "XFD2"])
def test_a_stray_cell_in_a_far_corner_is_refused_before_loading(cell, tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", Data=[["a", "b"], [1, 2]], Other=[["c"], [3]])
    book["Data"][cell] = "x"
    book.save(path)
    with pytest.raises(UpliftError, match=f"'Data' .* cell {cell},"):
        read(path)
    assert read(path, ImportOptions(sheet="Other")).names == ["c"]


def test_a_far_cell_with_only_a_format_does_no_harm(tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", Data=[["a", "b"], [1, 2]])
    book["Data"]["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert read(path).table.to_pydict() == {"a": [1], "b": [2]}


@pytest.mark.parametrize("given", [lambda frame: frame, pa.Table.from_pandas], ids=["pandas", "arrow"])
def test_a_later_edit_of_the_frame_does_not_reach_the_data(given):
    frame = pd.DataFrame({"count": [1, 2], "amount": [0.5, 1.5], "seen": np.array([1, 2], "M8[us]")})
    data = read(given(frame))
    before = data.table.to_pydict()
    frame.loc[0, "count"] = 99
    frame.loc[0, "amount"] = 99
    frame.loc[0, "seen"] = datetime(2026, 1, 1)
    assert data.table.to_pydict() == before


def test_a_stored_date_beyond_the_calendar_is_missing():
    table = pa.table({"day": pa.array([0, 10**9], pa.date32()), "moment": pa.array([0, 10**17], pa.timestamp("s"))})
    assert read(table).table.to_pylist()[1] == {"day": None, "moment": None}
