import io
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import load_workbook
from PIL import Image
from rich.console import Console

from reports.blocks import Branch, Chart, Column, Figure, KeyFigures, Note, Page, Series, Table, Tree
from reports.render.excel import workbook
from reports.render.figures import draw
from reports.render.palette import CONTROL, TEST
from reports.render.pdf import write_pdf
from reports.render.terminal import print_page
from uplift_engine.messages import UpliftError

SHAPES = ["bars", "across", "boxes", "lines"]
AWKWARD = ["=1+1", "#N/A", "$x^$ [/red] <b>&", "Привет Łódź"]
TREE = Tree(
    title="Areas",
    nodes=(
        Branch(text="Everyone", parent=None, value=0.02),
        Branch(text=AWKWARD[2], parent=0, value=0.06, detail="900 customers"),
        Branch(text="the rest", parent=0, value=None),
    ),
)


def chart(shape, values=(0.3, None, -0.1), **more):
    low, high = (tuple(v and v + step for v in values) for step in (-0.05, 0.08))
    series = (
        Series(name=AWKWARD[2], values=values, low=low, high=high, least=low, most=high, role="test"),
        Series(name="_control", values=values[::-1], role="control"),
        Series(name="Everyone", values=(0.1,) * len(values), role="reference"),
    )
    x = (1.0, 2.0, 4.0) if shape == "lines" else tuple(AWKWARD[:3])
    labels = {"title": AWKWARD[2], "x_label": AWKWARD[2], "y_label": "bell\x07", "y_format": "points"}
    return Chart(shape=shape, x=x[: len(values)], series=series, **labels, **more)


@pytest.fixture
def page():
    columns = (Column(title="=Name"), Column(title="Uplift", format="points", heat=True, help="SAS: increment."))
    table = Table(columns=columns, rows=tuple(zip(AWKWARD, (0.3, None, -0.1, float("nan")), strict=True)))
    figures = KeyFigures(figures=(Figure(label="Gain", value=12.5, format="money"),))
    blocks = (Note(text="=A1\x1b[31m", style="lead"), figures, table, TREE, *(chart(shape) for shape in SHAPES))
    return Page(title="'a/b: [c]?" + "d" * 40, blocks=blocks, currency='"€')


def reopened(pages):
    saved = io.BytesIO()
    workbook(pages).save(saved)
    return load_workbook(saved)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_value_is_drawn_in_its_groups_colour_where_its_hover_text_is(shape):
    picture = draw(chart(shape), 500, 320, scale=2, dark=shape == "bars")
    image = Image.open(io.BytesIO(picture.png))
    assert image.size == (1000, 640)
    assert "+30.0 pts (+25.0 pts to +38.0 pts)" in picture.spots[0].text
    for spot, colour in [(picture.spots[0], TEST), (picture.spots[2], CONTROL)][: 1 if shape == "boxes" else 2]:
        near = image.crop((2 * spot.x - 8, 2 * spot.y - 8, 2 * spot.x + 8, 2 * spot.y + 8))
        assert tuple(bytes.fromhex(colour[1:])) in {found for _, found in near.getcolors()}


@pytest.mark.parametrize("values", [(), (None, None), (0.0,)])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_chart_with_nothing_to_show_is_still_drawn(shape, values):
    assert draw(chart(shape, values), 10, 10).png.startswith(b"\x89PNG")
    assert len(reopened([Page(title="Empty", blocks=(chart(shape, values),))])["Empty"]._charts) == 1


def test_a_markers_axis_turns_pixels_into_values():
    picture = draw(chart("lines", marker=2.0), 500, 300)
    left, right, low, high = picture.x_axis
    assert low + (picture.spots[1].x - left) / (right - left) * (high - low) == pytest.approx(4.0)


def test_threads_draw_the_same_picture():
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(lambda _: draw(TREE, 400, TREE.height).png, range(4)))) == 1


def test_text_stays_text_in_a_workbook_that_opens(page):
    book = reopened([page, page])
    assert len({name.lower() for name in book.sheetnames if len(name) <= 31}) == 3
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {*AWKWARD, 0.3, -0.1, 12.5} <= {cell.value for cell in cells}


def test_a_native_chart_reads_its_values_and_error_bars_from_cells(page):
    book = reopened([page])
    charts = book.worksheets[0]._charts
    assert len(charts) == len(SHAPES)
    assert all(made.x_axis.delete is False and made.y_axis.delete is False for made in charts)

    def cells(source):
        sheet, place = source.numRef.f.rsplit("!", 1)
        return [row[0].value for row in book[sheet.strip("'")][place.replace("$", "")]]

    series, scale = charts[0].series[0], charts[0].y_axis.scaling
    assert cells(series.val) == [0.3, None, -0.1]
    assert cells(series.errBars.plus)[0] == pytest.approx(0.08)
    assert cells(series.errBars.minus)[0] == pytest.approx(0.05)
    assert scale.min <= -0.15 and scale.max >= 0.38


def test_native_bars_start_at_zero():
    bars = chart("bars").model_copy(update={"series": (Series(name="Rate", values=(0.204, 0.196, 0.2)),)})
    assert reopened([Page(title="Bars", blocks=(bars,))])["Bars"]._charts[0].y_axis.scaling.min == 0


def test_a_table_too_long_for_a_sheet_is_refused(page, monkeypatch):
    monkeypatch.setattr("reports.render.excel_sheet.MOST_ROWS", 10)
    with pytest.raises(UpliftError, match="CSV"):
        workbook([page])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler to read the PDF")
def test_a_pdf_shows_markup_and_other_alphabets_as_written(page, tmp_path):
    write_pdf([page], tmp_path / "report.pdf")
    text = subprocess.run(["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, encoding="utf-8").stdout
    assert all(words in text for words in AWKWARD)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler to read the PDF")
def test_a_long_table_in_a_pdf_loses_no_row_or_word_and_repeats_its_heading(tmp_path):
    words = " ".join(f"word{number}" for number in range(120))
    rows = (("x" * 300, 0), (words, 1), *((f"row{number}", number) for number in range(200)))
    table = Table(columns=(Column(title="Name"), Column(title="Size", format="count")), rows=rows)
    write_pdf([Page(title="Long", blocks=(table,))], tmp_path / "report.pdf")
    text = subprocess.run(["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, encoding="utf-8").stdout
    assert {*words.split(), *(name for name, _ in rows[2:])} <= set(text.split()) and text.count("x") == 300
    assert text.count("Name") == text.count("\f") > 2


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_terminal_prints_text_as_written_in_any_encoding(page, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    print_page(page, Console(file=stream, width=60))
    text = stream.buffer.getvalue().decode(encoding)
    assert AWKWARD[2] in text and "-10.0 pts" in text and "\x1b" not in text
