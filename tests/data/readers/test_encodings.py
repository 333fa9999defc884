"""Letters beyond ASCII, in a file's text and in its name."""

import os
import sys

import pandas as pd
import pyreadstat
import pytest

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import read
from uplift_engine.messages import UpliftError

CITIES = [
    ("cp1250", ["Łódź", "Gdańsk", "Wrocław"]),
    ("cp1250", ["Plzeň", "České Budějovice", "Třebíč", "Přerov", "Ústí nad Labem", "Kroměříž"]),
    ("cp1251", ["Казань", "Москва"]),
    ("cp1252", ["Genève", "Besançon", "Nîmes"]),
    ("cp1252", ["Tromsø", "Århus", "Næstved"]),
    ("cp1252", ["A Coruña", "Málaga", "Córdoba", "Almería", "León", "Cádiz"]),
    ("cp1252", ["£5 off", "£10 off"]),
    ("cp1253", ["Αθήνα", "Πάτρα"]),
    ("cp1254", ["İzmir", "Şanlıurfa", "Muğla"]),
    ("gb18030", ["上海", "北京", "广州"]),
    ("cp932", ["東京", "大阪", "名古屋"]),
    ("cp949", ["서울", "부산", "대구"]),
]


@pytest.mark.parametrize(("encoding", "cities"), CITIES)
def test_a_few_regional_words_among_many_figures_get_their_letters(encoding, cities, read_text):
    column = ["Bern"] * 200 + cities * 3
    content = "id,city,sales\n" + "".join(f"{row},{city},{row * 7.5}\n" for row, city in enumerate(column))
    assert read_text(content.encode(encoding)).table["city"].to_pylist() == column
    assert read_text(content.encode()).table["city"].to_pylist() == column


def test_a_code_page_is_said_with_what_it_made_of_some_words(read_text):
    (notice,) = read_text("a,b\n1,Казань\n2,Казань\n".encode("cp1251")).source.notices
    assert ("cp1251" in notice.text, notice.examples) == (True, ("Казань",))


def test_amounts_in_pounds_stay_amounts(read_text):
    assert read_text("a,b\n1,£12.50\n2,£3\n".encode("cp1252")).table["b"].to_pylist() == [12.5, 3]


@pytest.mark.parametrize(("encoding", "city"), [("utf-8", "München"), ("cp1252", "München"), ("cp1251", "Казань")])
def test_a_transport_file_gets_its_letters(encoding, city, tmp_path):
    stored = city.encode(encoding)
    pyreadstat.write_xport(pd.DataFrame({"city": ["#" * len(stored)], "x": [0.1]}), path := tmp_path / "a.xpt")
    path.write_bytes(path.read_bytes().replace(b"#" * len(stored), stored))
    assert read(path).table["city"].to_pylist() == [city]


def test_an_accent_too_far_down_a_transport_file_asks_for_the_encoding(tmp_path, small_parts):
    pyreadstat.write_xport(pd.DataFrame({"city": ["Bern"] * 99 + ["K#ln"]}), path := tmp_path / "a.xpt")
    path.write_bytes(path.read_bytes().replace(b"#", "ö".encode("cp1252")))
    with pytest.raises(UpliftError, match=r"source\.encoding=cp1252"):
        read(path)
    assert read(path, ImportOptions(encoding="cp1252")).table["city"][-1].as_py() == "Köln"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep file names in Unicode")
@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("csv", pd.DataFrame.to_csv),
        ("xlsx", pd.DataFrame.to_excel),
        ("parquet", pd.DataFrame.to_parquet),
        ("sav", pyreadstat.write_sav),
    ],
)
def test_a_file_name_that_is_not_utf_8_is_read_and_kept(suffix, write, frame, tmp_path):
    write(frame, written := tmp_path / f"a.{suffix}")
    path = written.rename(tmp_path / os.fsdecode(b"M\xe4rz." + suffix.encode()))
    data = Dataset.restored(read(path).stored())
    assert (data.rows, data.source.name, data.source.paths) == (60, f"M\ufffdrz.{suffix}", (str(path),))
