"""Scripts other than Latin in the PDF."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from reports.blocks import Note, Page
from reports.render import fonts
from reports.render.pdf import write_pdf
from reports.render.pdf_parts import Paragraph

pytestmark = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler to read the PDF")
ALEF, BET, LAMED = "א", "ב", "ל"


def written(text, folder):
    """The warnings, and the path of a PDF with this text as its only note."""
    path = folder / "scripts.pdf"
    return write_pdf([Page(title="", blocks=(Note(text=text, style="lead"),))], path), path


def ink(text, folder):
    """Where the printed text is dark, cut to its extent."""
    _, path = written(text, folder)
    subprocess.run(["pdftoppm", "-r", "400", "-H", "600", "-gray", "-singlefile", path, folder / "page"], check=True)
    dark = np.asarray(Image.open(folder / "page.pgm")) < 128
    rows, columns = np.nonzero(dark)
    return dark[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def extracted(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8", check=True).stdout


def test_hebrew_runs_right_to_left(tmp_path):
    """Lamed is the one tall letter, so the topmost ink shows where the first letter stands."""
    dark = ink(LAMED + ALEF * 5, tmp_path)
    assert np.flatnonzero(dark[0]).min() > 0.75 * dark.shape[1]


def test_an_english_sentence_that_starts_with_a_hebrew_name_runs_left_to_right(tmp_path):
    dark = ink(f"{BET}{LAMED} was a success", tmp_path)
    assert np.flatnonzero(dark[0]).max() < 0.25 * dark.shape[1]


def test_arabic_letters_are_joined(tmp_path):
    assert ink("سمسم", tmp_path).any(axis=0).all()
    assert not ink("س م س م", tmp_path).any(axis=0).all()


def test_right_to_left_names_can_be_searched(tmp_path):
    warnings, path = written("Both 'عرض خاص' and 'מבצע' raised sales.", tmp_path)
    assert warnings == []
    assert all(word in extracted(path) for word in ("عرض خاص", "מבצע", "raised sales"))


@pytest.mark.parametrize("name", ["特別オファー", "서울", "विशेष", "พิเศษ"])
def test_a_script_is_drawn_with_any_font_that_has_it(name, tmp_path):
    if missing := fonts.missing_scripts(name):
        pytest.skip(f"no font for {missing[0]} is installed")
    warnings, path = written(name, tmp_path)
    assert warnings == []
    assert name in extracted(path)
    assert ink(name, tmp_path).shape != ink("□" * len(name), tmp_path).shape


@pytest.fixture
def no_other_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    fonts.family_of.cache_clear()
    yield
    fonts.family_of.cache_clear()


def test_a_script_without_a_font_is_named(tmp_path, no_other_fonts):
    (warning,), path = written("By 年齢 and 서울 and พิเศษ", tmp_path)
    assert (warning.level, warning.code) == ("warning", "no-font")
    assert "Chinese or Japanese, Korean, Thai" in warning.text
    assert "No installed font" in extracted(path)


def test_a_paragraph_that_is_split_between_pages_loses_no_word():
    words = " ".join(f"word{number}" for number in range(300))
    assert " ".join(part.text for part in Paragraph(words, 10).split(200, 100)) == words
