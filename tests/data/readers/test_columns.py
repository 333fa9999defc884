"""Kinds and values of single columns."""

from datetime import date, datetime

import pytest

from uplift_engine.messages import Question, UpliftError

AGES = [str(age) for age in range(20, 60)]


def values(data):
    return data.table["x"].to_pylist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.50", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "0,435"], [1234.5, 1234, 0.435]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1\u202f234,5", "1'234", "1 234"], [1234.5, 1234, 1234]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$5", "-$5.5", "$-5", "($1,200.00)", "$ (3)", "$ -"], [5, -5.5, -5, -1200, -3, 0]),
        (["5-", "−5", "+5", "1e3", ".5", " 7 "], [-5, -5, 5, 1000, 0.5, 7]),
        (["Rs. 1,76,844.00", "Rs 500/-", "Rs.20", "₹1,000"], [176844, 500, 20, 1000]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["1", "", "#N/A", ".", ".A", "NA", "None", "null", "nan", "2"], [1, *[None] * 8, 2]),
        (["1.5", "2,5", "3"], [1.5, 2.5, 3]),
        (["1.5", "inf", "-Infinity"], [1.5, None, None]),
    ],
)
def test_numbers_are_read_as_written(cells, expected, read_column):
    assert values(read_column(cells)) == expected


@pytest.mark.parametrize(
    "cell",
    [
        "2026-04-25",
        "2026/4/25",
        "25/4/26",
        "4/25/2026",
        "25.04.2026",
        "25APR2026",
        "25-Apr-26",
        "2026年4月25日",
        "2026년 4월 25일",
        "Saturday, April 25th, 2026",
    ],
)
def test_dates_are_read_as_written(cell, read_column):
    assert values(read_column([cell, "", "NA"])) == [date(2026, 4, 25), None, None]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-04-25T14:30:00Z",
        "2026-04-25 14:30:00.000+02:00",
        "4/25/2026 2:30 PM",
        "25APR2026:14:30:00",
        "2026-04-25 14:30:00 CEST",
        "4/25/2026 2:30 PM EST",
        "2026-04-25 14:30 GMT+2",
        "2026-04-25 14:30:00 Europe/Berlin",
        "Sat Apr 25 14:30:00 CET 2026",
    ],
)
def test_a_time_stays_as_the_clock_showed_it(cell, read_column):
    assert values(read_column([cell])) == [datetime(2026, 4, 25, 14, 30)]


@pytest.mark.parametrize(
    ("cells", "code", "answer", "expected"),
    [
        (["03/04/2026"], "date-order", {"date_order": "dmy"}, [date(2026, 4, 3)]),
        (["03/04/2026"], "date-order", {"date_order": "mdy"}, [date(2026, 3, 4)]),
        (["26-03-15", "26-04-28"], "date-order", {"date_order": "ymd"}, [date(2026, 3, 15), date(2026, 4, 28)]),
        (["1.234", "17"], "decimal", {"decimal": "point"}, [1.234, 17]),
        (["1.234", "17"], "decimal", {"decimal": "comma"}, [1234, 17]),
        (["1,234"], "decimal", {"decimal": "point"}, [1234]),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked(cells, code, answer, expected, read_column):
    with pytest.raises(Question, match=f"--set source.{next(iter(answer))}=") as asked:
        read_column(cells)
    assert (asked.value.code, asked.value.columns) == (code, ("x",))
    assert values(read_column(cells, **answer)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y;x\n1;0,435\n", 0.435),
        ("y;x\n1;1,435\n", 1.435),
        ("y,x\n1,1.435\n", 1.435),
        ('y,x\n1,"1,435"\n', 1435),
        ("y;x\n0,5;1.435\n", 1435),
        ("y;x\n0.5;1.435\n", 1.435),
        ("y,x\n25/04/2026,03/04/2026\n", date(2026, 4, 3)),
        ("y,x\n1,03.04.2026\n", date(2026, 4, 3)),
    ],
)
def test_the_rest_of_the_file_settles_a_doubt(content, expected, read_text):
    assert values(read_text(content)) == [expected]


@pytest.mark.parametrize(
    "cells", [["00123", "", "124"], ["1234567890123456789", "", "1234567890123456788"], ["1" * 25, "", "2" * 25]]
)
def test_ids_stay_as_written(cells, read_column):
    data = read_column(cells)
    assert (data.kind("x"), values(data)) == ("text", [cell or None for cell in cells])


def test_spellings_merge_under_the_commonest_in_any_order(read_column):
    cells = ["YES", "yes ", "Yes", "Yes", "no", "No", "None", "NA", "null", ""]
    expected = ["Yes"] * 4 + ["No", "No", "None", "NA", "null", None]
    forwards, backwards = read_column(cells), read_column(cells[::-1])
    assert values(forwards) == values(backwards)[::-1] == expected
    assert forwards.table["x"].chunk(0).dictionary == backwards.table["x"].chunk(0).dictionary


def test_a_control_group_called_none_stays_beside_numeric_offers(read_column):
    assert values(read_column(["None", "10%", "20%"] * 50))[:3] == ["None", "10%", "20%"]
    assert values(read_column(["None", "0", "1"] * 50))[:3] == [None, 0, 1]


@pytest.mark.parametrize(
    ("cells", "kind", "last"),
    [
        ([*AGES, "refused"], "number", None),
        ([*AGES, *AGES, *AGES, "90+"], "category", "90+"),
        ([*AGES, "A17"], "text", "A17"),
        (["1", "2"] * 20 + ["control"], "category", "control"),
        (["2026-01-31"] * 9 + ["2026-02-31"], "category", "2026-02-31"),
    ],
)
def test_stray_values_are_named_and_only_plain_words_in_a_measure_are_dropped(cells, kind, last, read_column):
    data = read_column(cells)
    assert (data.kind("x"), values(data)[-1]) == (kind, last)
    assert [(notice.level, notice.examples) for notice in data.source.notices] == [("warning", (cells[-1],))]
    assert cells[-1] not in data.source.notices[0].text


def test_dates_that_a_spreadsheet_half_converted_are_pointed_out(read_column):
    cells = [f"2026-{day:02}-03" if day <= 12 else f"{day}/03/2026" for day in range(1, 29)]
    assert [notice.code for notice in read_column(cells).source.notices] == ["swapped-dates"]


def test_a_chosen_kind_is_obeyed(read_column):
    assert values(read_column(["007", "90+"], kinds={"X": "number"})) == [7, None]
    assert values(read_column(["1.0", "2"], kinds={"x": "category"})) == ["1", "2"]
    for days in ("46023", "24107", "20260101"):
        assert values(read_column([days], kinds={"x": "date"})) == [date(2026, 1, 1)]
    with pytest.raises(UpliftError, match="no column 'y'"):
        read_column(["1"], kinds={"y": "text"})


def test_an_expected_kind_is_enforced_by_column_row_and_value(read_column):
    assert values(read_column([" 1.50", "NA"], like={"X": "text"})) == [" 1.50", "NA"]
    for kind in ("number", "category", "date", "text"):
        assert read_column(["", ""], like={"x": kind}).kind("x") == kind
        assert read_column(["NA", "."], like={"x": kind}).kind("x") == kind
    with pytest.raises(UpliftError, match=r"'x' .* row 4 has 'old'"):
        read_column(["1", "", "old"], like={"x": "number"})


@pytest.mark.parametrize("offers", [["2.5%", "5%"], ["500", "1000"], ["$5.00", "$10.00"]])
def test_a_control_group_called_none_stays_beside_any_few_amounts(offers, read_column):
    assert values(read_column(["None", *offers] * 50))[:3] == ["None", *offers]


@pytest.mark.parametrize(("name", "noted"), [("amount", True), ("id", False), ("CustomerID", False), ("zip", False)])
def test_leading_zeros_are_noted_unless_the_name_says_that_they_are_codes(name, noted, read_text):
    data = read_text(f"{name},x\n" + "007,1\n008,2\n" * 5)
    assert (data.kind(name), bool(data.source.notices)) == ("category", noted)


def test_ids_that_a_spreadsheet_cut_short_are_pointed_out(read_column):
    assert [notice.code for notice in read_column(["1.23457E+11"] * 2).source.notices] == ["long-numbers"]
    assert not read_column(["1.5E+03", "2.25e+11"]).source.notices


def test_excel_day_counts_under_a_name_that_says_date_are_dates_also_when_scoring(read_text):
    content = "signup_date,sales_to_date,income\n46023,46023,46023\n40000,40000,40000\n"
    for like in (None, {"signup_date": "date"}):
        first = read_text(content, like).table.to_pylist()[0]
        assert first == {"signup_date": date(2026, 1, 1), "sales_to_date": 46023, "income": 46023}


def test_day_counts_that_sas_or_excel_could_have_written_are_pointed_out(read_text):
    data = read_text("birth_date,x\n24107,1\n")
    assert (data.kind("birth_date"), [notice.code for notice in data.source.notices]) == ("number", ["serial-dates"])


@pytest.mark.parametrize(("name", "spelling"), [("income", "AED {}.50"), ("weight", "{} kg"), ("date", "R6.{}")])
def test_amounts_and_dates_in_an_unknown_spelling_are_pointed_out(name, spelling, read_text):
    data = read_text(f"{name},x\n" + "".join(f"{spelling.format(age)},1\n" for age in AGES))
    assert [notice.code for notice in data.source.notices] == ["unknown-spelling"]


def test_the_nul_padding_of_a_fixed_width_export_makes_no_new_category(read_column):
    assert set(values(read_column(["test"] * 60 + ["test\0\0"]))) == {"test"}
