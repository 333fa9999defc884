"""Text files as people and programs save them."""

import csv
import io
import random

import pytest

from uplift_engine.messages import UpliftError


def written(campaign, separator=",", line_end="\n", comma=False, day="%Y-%m-%d", money="{:.2f}", quoting=0):
    swap = str.maketrans(".,", ",.") if comma else {}
    cells = campaign | {
        "sales": [money.format(value).translate(swap) for value in campaign["sales"]],
        "share": [f"{value:.0%}" for value in campaign["share"]],
        "joined": [value.strftime(day) for value in campaign["joined"]],
    }
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([cells, *zip(*cells.values(), strict=True)])
    return text.getvalue()


def left_out(data):
    return {notice.code: notice.rows for notice in data.source.notices if notice.rows}


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_habits_gives_the_campaign(seed, campaign, read_text):
    pick = random.Random(seed).choice
    separator, end, comma = pick(",;\t|"), pick(["\n", "\r\n", "\r"]), pick([False, True])
    day = pick(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d%b%Y", "%B %d, %Y", "%Y%m%d", "%d-%b-%y"])
    money = pick(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:,.2f} €"])
    table = written(campaign, separator, end, comma, day, money, pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    titles = pick([[], ["Spring, 2026; final", ""], [f"Run on:{separator}2026-04-03", separator * 6]])
    total = f"{sum(campaign['sales']):.2f}".replace(".", "," if comma else ".")
    footer = pick([[], [f'Total{separator * 4}"{total}"{separator * 2}'], ["", "(60 rows affected)"]])
    content = "".join(line + end for line in titles) + table + end.join(footer)
    data = read_text(content.encode(pick(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])))
    assert data.table.to_pydict() == campaign
    assert sum(left_out(data).values()) == len(titles) + len(footer)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("word", ["Málaga", "José", "Straße", "€ zone", "São João", "l’été"])
def test_a_single_accent_far_down_is_read_right(encoding, word, read_text, small_parts):
    content = "city,x\n" + "Bern,1\n" * 3000 + f"{word},2\n"
    assert read_text(content.encode(encoding)).table["city"][-1].as_py() == word


def test_a_first_accent_that_is_cut_between_two_blocks_is_read_right(read_text, small_parts):
    for letters in range(488, 495):
        assert read_text(f"city,x\n{'a' * (letters - 4)},1\nMálaga,2\n").table["city"][-1].as_py() == "Málaga"


def test_choices_override_what_is_detected(read_text):
    data = read_text("a~b\nmiasto~x\nŁódź~1\n".encode("cp1250"), encoding="cp1250", separator="~", header_row=2)
    assert data.table.to_pydict() == {"miasto": ["Łódź"], "x": [1]}
    for wrong in ({"encoding": "klingon"}, {"separator": "ab"}, {"header_row": 9}):
        with pytest.raises(UpliftError, match=str(*wrong.values())):
            read_text("a,b\n1,2\n", **wrong)


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,x,\n2,y,\n",
        "a,b,\n1,x\n2,y\n",
        "a,b,\n1,x,\n2,y,\n",
        "sep=;\na;b\n1;x\n2;y\n",
        'a, b\n1, "x"\n2, "y"\n',
        "a,b\n1,x\n  \n,\n2,y\n\x1a",
        "a,b\n1,x\na,b\n2,y\n",
        "a,b\n---,---\n1,x\n2,y\n\n(2 rows affected)\n",
        "Date:,2026-04-03\n\na,b\n1,x\n2,y\n",
        "# made by hand, on Monday\na,b\n1,x\n2,y\n",
    ],
)
def test_columns_do_not_shift(content, read_text):
    assert read_text(content).table.to_pydict() == {"a": [1, 2], "b": ["x", "y"]}


def test_blank_and_repeated_headers_get_names(read_text):
    data = read_text(",Age,age,age_2,\n0,31,32,33,34\n1,41,42,43,44\n")
    assert data.names == ["column_1", "Age", "age_3", "age_2", "column_5"]
    assert data.table["age_2"].to_pylist() == [33, 43]


def test_the_first_customer_is_neither_a_header_nor_a_row_of_units(read_text):
    rows = "C1,test,5,1\nC2,test,6,0\nC3,control,7,1\n"
    assert read_text(rows).rows == 3
    assert read_text("id,group,2025,2026\n" + rows).names == ["id", "group", "2025", "2026"]
    assert read_text("id,group,a,b\nC0,test,-,-\n" + rows).rows == 4
    assert left_out(read_text("id,group,a,b\n,,years,EUR\n" + rows)) == {"units-row": 1}


@pytest.mark.parametrize(
    ("row", "dropped"),
    [
        ("Total,,55,550", True),
        ("Grand Total,,,550", True),
        ("Summe,,55", True),
        (",,55,550", True),
        ("Total,,55,550\nAverage,,5.5,55", True),
        ("Total,,,", True),
        ("合計,,55,550", True),
        ("Source: warehouse", True),
        ("Mary Jo Smith,,,", False),
        ("Total,test,55,550", False),
        ("Total Fitness,,7,60", False),
        ("Shop 11,test,55,550", False),
        (",,11,101", False),
    ],
)
def test_totals_are_dropped_and_customers_are_not(row, dropped, read_text):
    body = "".join(f"Shop {n},test,{n},{10 * n}\n" for n in range(1, 11))
    data = read_text(f"name,group,visits,sales\n{body}{row}\n")
    assert data.rows == 10 + (not dropped)
    assert sum(left_out(data).values()) == dropped * len(row.splitlines())


def test_subtotals_and_a_total_on_top_are_dropped(read_text):
    block = "".join(f"{n},test,{n}\n" for n in range(1, 11))
    data = read_text(f"id,group,sales\nTotal,,110\n{block},test Total,55\n{block},test Total,55\n")
    assert (data.rows, left_out(data)) == (20, {"totals-rows": 3})


def test_the_biggest_spender_in_the_last_row_stays(read_text):
    assert read_text("id,group,sales\n1,0,0\n2,1,40\n3,0,60\n4,1,100\n").rows == 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,2\n2,b\n3,c,4\n", "Row 13 .* 2 values"),
        ("1,a,2\n2,b,c,3\n3,c,4\n", "Row 13 .* 4 values"),
        ("1,a,2\n2,b", "Row 13 .* cut off"),
        ("1,a,2\n2", "Row 13 .* cut off"),
        ('1,a,"2', "Row 12 .* quote"),
        ('1,a,"2\n2,b,3\n3,c,4\n', "Row 12 .* quote"),
        ('1,a,"2\n2,b,3\n', "Row 12 .* quote"),
        ('1,"a,2\n2,b,3\n3,c",4\n', "Row 12 .* quote"),
    ],
)
def test_a_ragged_file_is_refused_with_its_row(rows, message, read_text):
    with pytest.raises(UpliftError, match=message):
        read_text("id,name,x\n" + "0,z,1\n" * 10 + rows)


def test_line_breaks_and_quotes_in_values_survive_the_cut_into_blocks(read_text, small_parts):
    notes = [f'{n}" nail,\nsecond "line"' for n in range(900)]
    content = "n,note\n" + "".join(f'{n},"{note.replace(chr(34), chr(34) * 2)}"\n' for n, note in enumerate(notes))
    assert read_text(content).table["note"].to_pylist() == notes


@pytest.mark.parametrize(
    "content",
    [
        '"id" "city"\n"1" 17 "New York"\n"5" 18 "Bern"\n',
        '"id","city"\n"1",17,"New York"\n"2",18,"Bern"\n',
        "id\tcity\n1\t17\tNew York\n2\t18\tBern\n",
    ],
)
def test_row_names_from_r_come_first_and_shift_no_column(content, read_text):
    data = read_text(content)
    assert data.table.drop_columns("column_1").to_pydict() == {"id": [17, 18], "city": ["New York", "Bern"]}


@pytest.mark.parametrize("content", ["n,sales\n1,12,5\n2,17,3\n", "id;group\n1;a;5\n2;a;6\n3;b;7\n4;b;8\n"])
def test_an_extra_value_that_may_not_be_a_row_name_is_refused(content, read_text):
    with pytest.raises(UpliftError, match="may lack its name"):
        read_text(content)


@pytest.mark.parametrize("plain_rows", [0, 900])
@pytest.mark.parametrize(
    ("written", "item"),
    [
        (r'"55\" wide, wall"', '55" wide, wall'),
        (r'"55\""', '55"'),
        (r'"say \"hi\", then go"', 'say "hi", then go'),
        ('"C:\\"', "C:\\"),
        (r'"a \""b\"""', r"a \"b\""),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_nothing_else_fits(written, item, plain_rows, read_text, small_parts):
    data = read_text("item,x\n" + "plain,1\n" * plain_rows + f"{written},2\n" * 3)
    assert data.table.to_pylist()[plain_rows:] == [{"item": item, "x": 2}] * 3


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("every_line", [True, False])
def test_lines_that_are_quoted_as_a_whole_give_the_campaign(separator, every_line, campaign, read_text):
    lines = written(campaign, separator, comma=separator == ";").splitlines()
    quoted = ['"' + line.replace('"', '""') + '"' if every_line or "Köln" in line else line for line in lines]
    assert read_text("\n".join(quoted)).table.to_pydict() == campaign


@pytest.mark.parametrize("cell", ["Smith, John", "red,green", "1 High St, Leeds, UK"])
def test_one_column_of_quoted_values_stays_one(cell, read_text):
    assert read_text("x\n" + f'"{cell}"\n' * 5).table.to_pydict() == {"x": [cell] * 5}
