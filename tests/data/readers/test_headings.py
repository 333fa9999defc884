"""Headings of several rows."""

import openpyxl
import pandas as pd
import pytest

from uplift_engine.data.readers.read import read

NAMES = ["id", "group", "age", "region", "sales"]
BODY = "".join(f"{100 + n},{('test', 'control')[n % 2]},{20 + n},{'NS'[n % 2]},{n}.5\n" for n in range(12))


@pytest.mark.parametrize(
    "heading",
    [
        "id,group,Profile,,sales\n,,age,region,",
        "id,group,Profile,,\n,,age,region,sales",
        "Who,Who,Who,Who,Result\nid,group,age,region,sales",
        "Who,,,,Result\nid,group,age,region,sales",
        "Spring\n\nAll,All,All,All,All\nKeys,Keys,Profile,Profile,Result\nid,group,age,region,sales",
        "id,group,age,region,sales\nNumber,Which group,Age in years,Where,Spent\nQID1,QID2,QID3,QID4,QID5",
        "Who,,,,Result\nid,group,age,region,sales\n,,years,,EUR",
    ],
)
def test_a_heading_of_several_rows_gives_the_names_and_every_customer(heading, read_text):
    assert read_text(f"{heading}\n{BODY}").table.equals(read_text(f"{','.join(NAMES)}\n{BODY}").table)


@pytest.mark.parametrize("periods", [("Q1", "Q2"), ("2025", "2026")])
def test_names_that_say_too_little_follow_their_band(periods, read_text):
    first, second = periods
    data = read_text(f"id,Sales,,Visits,\n,{first},{second},{first},{second}\n" + "1,20,30,4,5\n" * 9)
    assert data.names == ["id", f"Sales {first}", f"Sales {second}", f"Visits {first}", f"Visits {second}"]
    assert data.rows == 9


def test_merged_headings_of_a_sheet_give_the_names(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "Profile", None, "bought"], [None, "age", "region"], *[[n, 30, "North", 1] for n in range(9)]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "D1:D2"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "a.xlsx")
    assert (read(path).names, read(path).rows) == (["id", "age", "region", "bought"], 9)


@pytest.mark.parametrize("write", ["to_csv", "to_excel"])
def test_two_levels_of_columns_from_pandas_give_the_names(write, frame, campaign, tmp_path):
    frame = frame.set_index("id")
    frame.columns = pd.MultiIndex.from_arrays([["Who"] * 3 + ["What"] * 3, frame.columns])
    getattr(frame, write)(path := tmp_path / ("a.csv" if write == "to_csv" else "a.xlsx"))
    assert read(path).table.to_pydict() == campaign


@pytest.mark.parametrize("first", ["Ann,Rome,,", "Ann,Rome,NA,NA", "Ann,Rome,1980,2020"])
def test_a_first_customer_is_not_taken_for_names_under_a_blank_one(first, read_text):
    data = read_text(f",city,born,joined\n{first}\n" + "Bob,Bern,1970,2021\n" * 9)
    assert (data.names, data.rows) == (["column_1", "city", "born", "joined"], 10)


def test_a_title_does_not_name_an_unnamed_first_column(read_text):
    assert read_text("Spring\n,a,b,c\n" + "0,1,2,3\n" * 9).names == ["column_1", "a", "b", "c"]
