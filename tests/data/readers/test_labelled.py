import csv
import shutil
import struct
from datetime import date, datetime

import pandas as pd
import pyreadstat
import pytest

from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import read
from uplift_engine.messages import UpliftError

PUBLISHED = {
    **dict.fromkeys(
        ["sample.sas7bdat", "sample_bincompressed.sas7bdat", "sample.xpt", "sample.sav", "sample.dta"], "sample"
    ),
    "sample_missing.sav": "sample_missing",
    "dates.sas7bdat": "dates",
    "test_data_win.sas7bdat": "sas_formatted",
}


def same(value, written, codes):
    if written in ("", "#NULL!"):
        return value is None
    if isinstance(value, date):
        return pd.Timestamp(value).to_pydatetime() == datetime.fromisoformat(written)
    if isinstance(value, str):
        code = written.removesuffix(".00")
        return value == codes.get(code, written.removesuffix(".000000").zfill(8 * (":" in written)))
    return value == float(written)


@pytest.mark.parametrize("name", [*PUBLISHED, *{f"{stem}.csv": 0 for stem in PUBLISHED.values()}])
def test_each_published_file_gives_the_values_of_its_csv(name, shared):
    data = read(shared / "formats" / name)
    with (shared / "formats" / f"{PUBLISHED.get(name, name[:-4])}.csv").open(encoding="utf-8-sig") as file:
        expected = list(csv.DictReader(file))
    assert len(data.names) == len(expected[0])
    for header in expected[0]:
        column = data.find(header)
        for value, row in zip(data.table[column].to_pylist(), expected, strict=True):
            assert same(value, row[header], data.notes(column).codes), (header, value)


def test_a_sas_catalog_is_found_or_named_and_its_absence_is_said(shared, tmp_path):
    path = shutil.copy(shared / "formats" / "test_data_win.sas7bdat", tmp_path)
    assert [notice.code for notice in read(path).source.notices] == ["no-catalog"]
    named = read(path, ImportOptions(catalog=str(shared / "formats" / "test_formats_win.sas7bcat")))
    assert named.notes("SEXA").codes == {"1": "Male", "2": "Female"}
    with pytest.raises(UpliftError, match="does not exist"):
        read(path, ImportOptions(catalog="absent.sas7bcat"))


def test_a_cut_off_sas_data_set_is_refused(shared, save):
    content = (shared / "formats" / "dates.sas7bdat").read_bytes()
    with pytest.raises(UpliftError, match="cut off"):
        read(save(content[:-30_000], "dates.sas7bdat"))


def test_a_sas_data_set_gives_latin_1_letters_and_special_missing_values(shared, save):
    accented = (shared / "formats" / "test_data_win.sas7bdat").read_bytes().replace(b"ID1", "Köl".encode("latin-1"))
    assert read(save(accented, "a.sas7bdat")).table["ID"][0].as_py() == "Köl"
    dot_a = bytes.fromhex("0000000000fdffff")
    special = (shared / "formats" / "sample.sas7bdat").read_bytes().replace(struct.pack("<d", 1.2), dot_a)
    assert read(save(special, "b.sas7bdat")).table["mynum"].to_pylist()[:3] == [1.1, None, -1000.3]


def test_a_transport_file_must_be_whole_and_hold_one_data_set(frame, tmp_path, save):
    pyreadstat.write_xport(frame, path := tmp_path / "a.xpt")
    content = path.read_bytes()
    with pytest.raises(UpliftError, match="cut off"):
        read(save(content[:-160], "a.xpt"))
    with pytest.raises(UpliftError, match="several data sets"):
        read(save(content + content[240:], "a.xpt"))


def test_a_latin_1_sas_file_gives_the_right_letters(tmp_path):
    pyreadstat.write_xport(
        pd.DataFrame({"city": ["Z#rich", "Bern"]}), path := tmp_path / "a.xpt", column_labels=["B#ro"]
    )
    path.write_bytes(path.read_bytes().replace(b"#", "ü".encode("latin-1")))
    assert read(path).table["city"].to_pylist() == ["Zürich", "Bern"]
    assert read(path).notes("city").label == "Büro"


@pytest.mark.parametrize(("suffix", "write"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta)])
def test_full_labels_make_a_category_and_partial_ones_leave_a_measure(suffix, write, tmp_path):
    frame = pd.DataFrame({"group": [1, 2, 1], "age": [34, 90, 51]})
    labels = {"group": {1: "Offer", 2: "Control"}, "age": {90: "90 or older"}}
    write(frame, path := tmp_path / f"a.{suffix}", column_labels=["Test cell", "Age"], variable_value_labels=labels)
    data = read(path)
    assert data.table.to_pydict() == {"group": ["Offer", "Control", "Offer"], "age": [34, 90, 51]}
    assert (data.notes("group").label, data.notes("group").codes) == ("Test cell", {"1": "Offer", "2": "Control"})
    assert read(path, like={"group": "number"}).table["group"].to_pylist() == [1, 2, 1]


def test_special_missing_values_are_missing(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": [1.5, 99]}), spss := tmp_path / "a.sav", missing_ranges={"x": [99]})
    pyreadstat.write_dta(pd.DataFrame({"x": [1.5, "a"]}), stata := tmp_path / "a.dta", missing_user_values={"x": ["a"]})
    assert read(spss).table["x"].to_pylist() == read(stata).table["x"].to_pylist() == [1.5, None]


@pytest.mark.parametrize(
    ("suffix", "shown", "stored", "expected"),
    [
        ("xpt", "DATE11.", 24107, date(2026, 1, 1)),
        ("xpt", "MONYY7.", 24107, date(2026, 1, 1)),
        ("xpt", "DATETIME20.", 24107 * 86400 + 90, datetime(2026, 1, 1, 0, 1, 30)),
        ("xpt", "TIME8.", 3723, "01:02:03"),
        ("xpt", "DOLLAR8.2", 12.5, 12.5),
        ("dta", "%tm", 66 * 12 + 2, date(2026, 3, 1)),
        ("dta", "%tdDD/NN/CCYY", 24107, date(2026, 1, 1)),
    ],
)
def test_a_format_says_what_a_number_means(suffix, shown, stored, expected, tmp_path):
    write = pyreadstat.write_xport if suffix == "xpt" else pyreadstat.write_dta
    write(pd.DataFrame({"x": [float(stored)]}), path := tmp_path / f"a.{suffix}", variable_format={"x": shown})
    assert read(path).table["x"].to_pylist() == [expected]


@pytest.mark.parametrize(
    ("suffix", "shown", "stored"), [("sav", "DATE11", 9e14), ("xpt", "DATE9.", -1e7), ("dta", "%tm", 1e18)]
)
def test_a_date_beyond_the_calendar_is_missing_and_counted(suffix, shown, stored, tmp_path):
    write = {"sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport, "dta": pyreadstat.write_dta}[suffix]
    write(pd.DataFrame({"x": [stored, 86400.0]}), path := tmp_path / f"a.{suffix}", variable_format={"x": shown})
    data = read(path)
    assert [day is None for day in data.table["x"].to_pylist()] == [True, False]
    assert "in 1 of its rows" in data.source.notices[0].text
