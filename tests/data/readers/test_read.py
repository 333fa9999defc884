"""Stacking, streaming, missing codes, limits and the preview."""

import gzip
import subprocess
import sys
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from uplift_engine.data.readers import limits
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.preview import Preview, preview
from uplift_engine.data.readers.read import read, read_batches
from uplift_engine.messages import Question, UpliftError


def streamed(path, name, kind="number"):
    return [value for batch in read_batches(path, {name: kind}) for value in batch.table[0].to_pylist()]


def test_files_stack_by_column_name_whatever_their_habits(save):
    north = save("id,group,sales,note\n123,Test,1.5,\n124,Test,2,\n", "north.csv")
    south = save("SALES;Group;ID;source\n3;TEST;00125;web\n4,5;Control;00126;web\n", "south.csv")
    data = read([north, south])
    assert data.table.to_pydict() == {
        "id": ["123", "124", "00125", "00126"],
        "group": ["Test", "Test", "Test", "Control"],
        "sales": [1.5, 2, 3, 4.5],
        "note": [None] * 4,
        "source": [None, None, "web", "web"],
        "source_file": ["north", "north", "south", "south"],
    }
    assert [data.kind(name) for name in data.names] == ["text", "category", "number", "number", "category", "category"]
    assert "north.csv has no 'source'" in " ".join(notice.text for notice in data.source.notices)
    with pytest.raises(UpliftError, match="twice"):
        read([north, north])


def test_codes_in_one_file_take_the_labels_of_another(save, tmp_path):
    labels = {"group": {1: "Offer", 2: "Control"}}
    pyreadstat.write_sav(pd.DataFrame({"group": [1, 2]}), spss := tmp_path / "a.sav", variable_value_labels=labels)
    assert read([spss, save("group\n2\n")]).table["group"].to_pylist() == ["Offer", "Control", "Control"]


def test_a_later_batch_settles_what_the_first_leaves_open(save, small_parts):
    rows = "day\tx\tid\n" + "03/04/2026\t1.234\t7\n" * 900
    path = save(rows + "25/04/2026\t0,5\t007\n")
    assert streamed(path, "DAY", "date")[0] == date(2026, 4, 3)
    assert streamed(path, "x")[::900] == [1234, 0.5]
    assert streamed(path, "id", "text")[::900] == ["7", "007"]
    with pytest.raises(Question):
        streamed(save(rows), "x")


def test_a_later_batch_cannot_silently_contradict_an_earlier_one(save, small_parts):
    assert streamed(save("n,x\n" + "1,2.5\n" * 2000 + '2,"0,5"\n'), "x")[-1] == 0.5
    with pytest.raises(UpliftError, match="row 2002 has '0,5'"):
        streamed(save("n,x\n" + '1,"1,234"\n' * 2000 + '2,"0,5"\n'), "x")


def test_batches_keep_every_customer_and_count_the_rest(save, small_parts):
    rows = "".join(f"{n:04},{'' if n % 2 else 2},{'Web' if n < 500 else 'WEB'}\n" for n in range(900))
    path = save(f"Scoring list\nid,x,channel\n{rows}\nTotal,900,\n")
    batches = list(read_batches(path, {"x": "number"}))
    assert [batch.names for batch in batches] == [["x"]] * len(batches)
    assert sum(batch.rows for batch in batches) == 900
    assert sum(notice.rows for batch in batches for notice in batch.source.notices) == 3
    assert set(streamed(path, "channel", "category")) == {"Web"}
    with pytest.raises(UpliftError, match="no column 'age'"):
        streamed(path, "age")
    with pytest.raises(UpliftError, match="row 902 has 'old'"):
        streamed(save(f"id,x,channel\n{rows}0900,old,Web\n"), "x")


def test_a_missing_code_is_proposed_and_then_applied(save):
    rows = "".join(
        f"{990 + n},{-999 if n % 9 == 0 else n},{999 if n % 7 == 0 else n},{n * 111 - 999}\n" for n in range(18)
    )
    path = save("id,age,visits,change\n" + rows)
    assert {code.code: code.columns for code in preview(path).missing_codes} == {
        -999: ("age", "change"),
        999: ("visits",),
    }
    assert [notice.code for notice in read(path).source.notices] == ["missing-codes"] * 2
    data = read(path, ImportOptions().changed({"missing_codes": "-999,999"}))
    assert [data.table[name].null_count for name in data.names] == [0, 2, 3, 1]
    assert (data.notes("age").missing_codes, data.notes("id").missing_codes, data.source.notices) == ((-999,), (), ())


def test_only_the_fundraising_campaign_has_a_missing_code(shared):
    found = {path.name: preview(path).missing_codes for path in shared.glob("*.csv*")}
    assert [(name, code.code, len(code.columns)) for name, codes in found.items() for code in codes] == [
        ("fundraising.csv.gz", -999, 22)
    ]


def test_the_preview_shows_what_was_understood_and_what_is_open(save):
    path = save("Spring\ncity;sales;day\nKöln;1,5;03/04/2026\nKöln;;05/04/2026\n".encode("cp1252"))
    shown = preview([path])
    assert (shown.separator, shown.header_row, shown.decimal, shown.date_order) == (";", 2, "comma", None)
    assert [column.kind for column in shown.columns] == ["category", "number", "date"]
    assert shown.rows == (("Köln", "1.5", "2026-04-03"), ("Köln", "", "2026-04-05"))
    assert [(question.option, question.columns) for question in shown.questions] == [("date_order", ("day",))]
    assert Preview.model_validate_json(shown.model_dump_json()) == shown
    answered = preview([path], ImportOptions(date_order="mdy"))
    assert (answered.questions, answered.rows[0][2]) == ((), "2026-03-04")


def test_the_preview_reads_only_the_start(save, small_parts):
    assert preview(save("a,b\n" + "1,2\n" * 9000 + "1,2,3\n")).rows[0] == ("1", "2")


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("MAX_ROWS", 999, "rows"),
        ("MAX_COLUMNS", 1, "columns"),
        ("MAX_CELLS", 1999, "cells"),
        ("MAX_BYTES", 999, "bytes"),
    ],
)
def test_each_limit_is_refused_by_name(limit, value, unit, save, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UpliftError, match=f"more than {value:,} {unit}"):
        read(save(gzip.compress(b"a,b\n" + b"1,2\n" * 1000), "a.gz"))


def test_far_too_many_rows_are_refused_before_reading_but_can_be_streamed(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(UpliftError, match="100 rows"):
        read(save("a,b\n" + "1,2\n" * 1000 + "a ragged, last, row\n"))
    assert len(streamed(save("a,b\n" + "1,2\n" * 1000), "a")) == 1000


def test_too_many_values_are_text_and_cannot_be_a_category(read_column, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CATEGORIES", 2)
    assert read_column(list("abc") * 9).kind("x") == "text"
    with pytest.raises(UpliftError, match="'x' has 3 different values"):
        read_column(list("abc") * 9, kinds={"x": "category"})


def test_two_thousand_columns_are_read(read_text):
    data = read_text("\n".join(",".join(f"{row}{place}" for place in range(2000)) for row in "x123"))
    assert (data.rows, len(data.names), data.table["x1999"][2].as_py()) == (3, 2000, 31999)


def test_the_options_load_no_table_library():
    check = "import sys, uplift_engine.data.readers.options; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_only_the_examples_of_a_notice_quote_a_cell(read_text):
    rows = "".join(f"{n},{n + 20},{n}\n" for n in range(40))
    data = read_text(f"Made for Ann Lee\nid,age,phone\n{rows}40,ann@example.com,+44 77-123\n")
    assert [notice.examples for notice in data.source.notices] == [
        ("Made for Ann Lee",),
        ("ann@example.com",),
        ("+44 77-123",),
    ]
    for notice in data.source.notices:
        assert notice.examples[0] not in notice.text


def test_stacked_files_of_one_name_are_told_apart_without_their_paths(tmp_path, save):
    for month in ("may", "june"):
        (tmp_path / month).mkdir()
    data = read([save("x\n1\n", "may/cells.csv"), save("x\n2\n", "june/cells.csv")])
    assert data.table["source"].to_pylist() == ["cells (may)", "cells (june)"]
