"""What warehouses and reporting tools export: folders of parts, JSON lines and web pages."""

import gzip
import json

import pandas as pd
import pytest

from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.preview import preview
from uplift_engine.data.readers.read import read, read_batches
from uplift_engine.messages import UpliftError

PART_WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "json": lambda frame, path: frame.astype({"joined": str}).to_json(path, orient="records", lines=True),
}


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "export").mkdir()
    (made / "_SUCCESS").touch()
    (made / ".part-00000.crc").write_bytes(b"crc")
    return made


@pytest.mark.parametrize("suffix", PART_WRITERS)
def test_a_folder_of_parts_is_one_table(suffix, frame, campaign, folder):
    for number, part in enumerate([frame[:0], frame[:25], frame[25:][frame.columns[::-1]]]):
        PART_WRITERS[suffix](part, folder / f"part-{number:05}.{suffix}")
    assert read(folder).table.to_pydict() == campaign
    assert [column.name for column in preview(folder).columns] == list(campaign)
    batches = read_batches(folder, {"ID": "text"})
    assert [cell for batch in batches for cell in batch.table[0].to_pylist()] == campaign["id"]


def test_the_folders_of_a_partitioned_table_give_its_columns(frame, campaign, folder):
    frame.to_parquet(folder, partition_cols=["group", "city"], index=False)
    assert read(folder).table.sort_by("id").to_pydict() == campaign


def test_parts_may_store_a_column_in_different_types(folder):
    pd.DataFrame({"id": [7], "x": [1], "y": [None]}).to_parquet(folder / "a.parquet")
    pd.DataFrame({"id": ["008"], "x": [2.5], "y": ["web"]}).to_parquet(folder / "b.parquet")
    assert read(folder).table.to_pydict() == {"id": ["7", "008"], "x": [1, 2.5], "y": [None, "web"]}


def test_rows_left_out_of_any_part_are_counted(folder):
    for name in "12":
        (folder / f"{name}.csv").write_text("x,y\n1,2\n,\n3,4\n")
    assert sum(notice.rows for notice in read(folder).source.notices) == 2


def test_one_part_alone_gets_a_warning(folder):
    parts = [folder / f"part-0000{number}.csv" for number in range(2)]
    for part in parts:
        part.write_text("x,y\n1,2\n")
    assert [notice.code for notice in read(parts[0]).source.notices] == ["lone-part"]
    assert not read(parts).source.notices


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("2.csv", "only one has 'y' and 'z'"),
        ("copy.csv", "not numbered"),
        ("b.xlsx", "one format"),
        ("old/b.csv", "holds another, 'old'"),
        ("_delta_log/0.json", "deleted or replaced"),
        ("_temporary/b.csv", "still being written"),
    ],
)
def test_a_folder_that_is_not_one_whole_table_is_refused(other, reason, folder):
    (folder / "1.csv").write_text("x,y\n1,2\n")
    (folder / other).parent.mkdir(exist_ok=True)
    (folder / other).write_text("x,z\n1,2\n")
    with pytest.raises(UpliftError, match=reason):
        read(folder)


def test_json_lines_keep_long_ids_late_keys_and_nested_values(save, small_parts):
    customers = [{"id": 10**18 + n, "rate": 1.234, "home": {"city": "Köln"}, "vip": False} for n in range(300)]
    customers[-1]["late"] = 5
    table = read(save(gzip.compress("\n".join(map(json.dumps, customers)).encode()), "a.jsonl.gz")).table
    assert table.to_pylist()[-1] == {
        "id": "1000000000000000299",
        "rate": 1.234,
        "home.city": "Köln",
        "vip": "false",
        "late": 5,
    }
    assert (table.num_rows, table["late"].null_count) == (300, 299)


def test_a_cut_off_json_line_is_named(save):
    with pytest.raises(UpliftError, match=r"Line 2 of a\.jsonl"):
        read(save('{"a": 1}\n{"a": 2', "a.jsonl"))


def test_a_web_page_called_xls_gives_its_largest_table(frame, campaign, save):
    table = frame.to_html(index=False, na_rep="&nbsp;", escape=False)
    page = f"<html><style>td {{}}</style><table><tr><td>The SAS System</table>{table}</html>"
    data = read(save(page, "a.xls"))
    assert data.table.to_pydict() == campaign
    assert "'Table 1'" in data.source.notices[0].text
    with pytest.raises(UpliftError, match="cut off"):
        read(save(page[:-900], "a.xls"))
    with pytest.raises(UpliftError, match="web page"):
        read(save("<html><p>Please log in</p></html>", "a.xls"))


def test_spanning_cells_of_a_web_page_do_not_shift_columns(save):
    heading = "<tr><th rowspan=2>group<th colspan=2>Profile<tr><th>age<th>last<br>sale"
    rows = "<tr><td rowspan=2>A &amp; B<td>30<td>1<tr><td>40<td>2<tr><td>none<td><td>3"
    assert read(save(f"<table>{heading}{rows}</table>", "a.xls")).table.to_pydict() == {
        "group": ["A & B", "A & B", "none"],
        "age": [30, 40, None],
        "last sale": [1, 2, 3],
    }


def test_the_xml_of_excel_2003_gives_each_sheet(save):
    def sheet(name, last):
        cells = [
            "<Cell><Data>a</Data></Cell><Cell><Data>b</Data></Cell>",
            f'<Cell ss:Index="2"><Data>{last}</Data></Cell>',
        ]
        cells.insert(1, "<Cell><Data>1</Data><Comment><Data>why</Data></Comment></Cell><Cell><Data>2</Data></Cell>")
        return f'<Worksheet ss:Name="{name}"><Table><Row>{"</Row><Row>".join(cells)}</Row></Table></Worksheet>'

    path = save(f'<?xml version="1.0"?><Workbook>{sheet("May", 3)}{sheet("June", 4)}</Workbook>', "a.xls")
    assert read(path, ImportOptions(sheet="June")).table.to_pydict() == {"a": [1, None], "b": [2, 4]}
