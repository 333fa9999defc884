"""The parts of a PDF page: paragraphs, the rows of a table, and charts as lines and text rather than pictures."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from matplotlib.font_manager import FontProperties, findfont
from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.platypus import Flowable, Paragraph

from reports.render.canvas import DASHES, Canvas, families
from reports.render.palette import LIGHT

LEADING, PADDING = 1.3, 1.6
_colour = cache(HexColor)


@cache
def _fonts() -> list[Any]:
    """Bold, then regular, then the system's fonts for other scripts. The letters that are used are embedded."""
    fonts: list[Any] = []
    for family, weight in [(families()[0], "bold"), *((family, "normal") for family in families())]:
        with suppress(TTFError):  # ReportLab reads only TrueType outlines
            fonts.append(TTFont(f"uplift{len(fonts)}", findfont(FontProperties(family=family, weight=weight))))
            pdfmetrics.registerFont(fonts[-1])
    return fonts


@cache
def _font(letter: str, bold: bool) -> Any:
    fonts = _fonts()[not bold :]
    return next((font for font in fonts if ord(letter) in font.face.charToGlyph), fonts[0])


@lru_cache(20_000)
def _runs(text: str, bold: bool) -> tuple[list[tuple[str, str]], float]:
    """The text's stretches, each with a font that has its letters, and its width in ems."""
    letters = text if text.isprintable() else [letter if letter.isprintable() else " " for letter in text]
    runs = [(font, "".join(run)) for font, run in groupby(letters, lambda letter: _font(letter, bold))]
    return [(font.fontName, run) for font, run in runs], sum(font.stringWidth(run, 1) for font, run in runs)


def ems(text: str, bold: bool = False) -> float:
    return _runs(text, bold)[1]


def paragraph(text: str, size: float, bold: bool = False, colour: str = LIGHT.ink, **style: Any) -> Any:
    runs = "".join(f'<font name="{font}">{escape(run)}</font>' for font, run in _runs(text, bold)[0])
    look = {"fontName": _font(" ", bold).fontName, "fontSize": size, "leading": size * LEADING, "textColor": colour}
    return Paragraph(runs, ParagraphStyle("", **look, **style))


def wrapped(text: str, room: float, bold: bool) -> list[str]:
    """Lines of at most `room` ems. A word that is longer than a line is broken."""
    if ems(text, bold) <= room:
        return [text]
    lines, used = [""], 0.0
    for word in text.split(" "):
        for piece in [word + " "] if ems(word, bold) <= room else word + " ":
            if used and used + ems(piece.rstrip(), bold) > room:
                lines, used = [*lines, ""], 0
            lines[-1], used = lines[-1] + piece, used + ems(piece, bold)
    return [line.rstrip() for line in lines]


def _write(pdf: Any, lines: Iterable[tuple[float, float, str]], size: float, bold: bool, colour: str) -> None:
    """Each line starts at its own point."""
    pen, current = pdf.beginText(), ""
    pen.setFillColor(_colour(colour))
    for x, y, text in lines:
        pen.setTextOrigin(round(x, 1), round(y, 1))
        for font, run in _runs(text, bold)[0]:
            if font != current:
                pen.setFont(current := font, size)
            (pen.textLine if run == text else pen.textOut)(run)  # only the second measures the text
    pdf.drawText(pen)


class Line(NamedTuple):
    cells: list[list[str]]  # each wrapped
    bold: bool
    ink: str
    grounds: dict[int, str]  # by column


class Grid(Flowable):  # type: ignore[misc]
    """A table whose first row is repeated on each page. ReportLab's own wraps each cell as a paragraph, slowly."""

    def __init__(self, rows: Sequence[Line], widths: Sequence[float], right: Sequence[bool], size: float) -> None:
        super().__init__()
        self.rows, self.widths, self.right, self.size = rows, widths, right, size
        self.downs = list(
            accumulate((max(map(len, row.cells)) * size * LEADING + 2 * PADDING for row in rows), initial=0)
        )
        self.width, self.height, self.spaceBefore, self.spaceAfter = sum(widths), self.downs[-1], 3, 8

    def split(self, width: float, height: float) -> list["Grid"]:
        fit = sum(down <= height for down in self.downs) - 1
        parts = [self.rows[:fit], [self.rows[0], *self.rows[fit:]]] if fit > 1 else []
        return [Grid(rows, self.widths, self.right, self.size) for rows in parts]

    def draw(self) -> None:
        pdf, size, edges = self.canv, self.size, list(accumulate(self.widths, initial=0))
        texts: dict[tuple[bool, str], list[tuple[float, float, str]]] = {}
        for row, top, bottom in zip(self.rows, self.downs, self.downs[1:], strict=False):
            for colour, group in groupby(row.grounds, row.grounds.get):
                columns = list(group)
                left, right = edges[columns[0]], edges[columns[-1] + 1]
                pdf.setFillColor(_colour(colour))
                pdf.rect(left, self.height - bottom, right - left, bottom - top, stroke=0, fill=1)
            for at, lines in enumerate(row.cells):
                y = self.height - (top + bottom) / 2 + size * (LEADING * (len(lines) - 1) / 2 - 0.35)
                for number, line in enumerate(filter(None, lines)):
                    x = edges[at + 1] - size * (0.4 + ems(line, row.bold)) if self.right[at] else edges[at] + size * 0.9
                    texts.setdefault((row.bold, row.ink), []).append((x, y - number * size * LEADING, line))
        pdf.setStrokeColor(_colour(LIGHT.grid))
        pdf.setLineWidth(0.4)
        pdf.lines([(0, self.height - down, self.width, self.height - down) for down in self.downs[1:]])
        for (bold, ink), placed in texts.items():
            _write(pdf, placed, size, bold, ink)


class Charts(Flowable):  # type: ignore[misc]
    """Canvases of one size side by side, at `scale` points to a pixel."""

    def __init__(self, canvases: Sequence[Canvas], scale: float) -> None:
        super().__init__()
        self.canvases, self.scale, self.spaceBefore, self.spaceAfter = canvases, scale, 3, 6
        self.width, self.height = scale * sum(canvas.width for canvas in canvases), scale * canvases[0].height

    def draw(self) -> None:
        pdf = self.canv
        pdf.translate(0, self.height)
        pdf.scale(self.scale, self.scale)
        pdf.setLineJoin(1)
        for canvas in self.canvases:
            for shape in canvas.shapes:
                (pdf.setStrokeColor if shape.width else pdf.setFillColor)(_colour(shape.colour), shape.opacity)
                pdf.setLineWidth(shape.width)
                pdf.setDash(DASHES if shape.dashed else ())
                steps = " ".join(f"{x:.1f} {-y:.1f} {'l' if at else 'm'}" for at, (x, y) in enumerate(shape.points))
                pdf.addLiteral(f"{steps} {'S' if shape.width else 'f'}")
            pdf.setFillAlpha(1)
            for label in canvas.labels:
                pdf.saveState()
                pdf.translate(label.x, -label.y)
                if label.turn:
                    pdf.rotate(label.turn)
                start = -label.anchor * label.size * ems(label.text, label.bold)
                _write(pdf, [(start, -label.drop, label.text)], label.size, label.bold, label.colour)
                pdf.restoreState()
            pdf.translate(canvas.width, 0)
