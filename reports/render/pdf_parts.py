"""The parts of a PDF page: paragraphs, the rows of a table, and charts as lines and text rather than pictures."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from reportlab.platypus import Flowable

from reports.render.canvas import DASHES, Canvas
from reports.render.palette import LIGHT
from reports.render.pdf_text import colour, ems, wrapped, write

LEADING = 1.3  # from one line to the next, in ems
PADDING = 1.6  # above and below a table's row, in points


class Paragraph(Flowable):  # type: ignore[misc]
    """Wrapped text in one style. `align` is the share of a line's spare room that lies on its left."""

    def __init__(
        self,
        text: str,
        size: float,
        bold: bool = False,
        ink: str = LIGHT.ink,
        *,
        align: float = 0,
        before: float = 0,
        after: float = 0,
    ) -> None:
        super().__init__()
        self.text = " ".join(text.split())
        self.size = size
        self.bold = bold
        self.ink = ink
        self.align = align
        self.spaceBefore = before
        self.spaceAfter = after
        self.lines: list[str] = []

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.lines = wrapped(self.text, width / self.size, self.bold) if self.text else []
        self.width = width
        self.height = len(self.lines) * self.size * LEADING
        return self.width, self.height

    def split(self, width: float, height: float) -> list["Paragraph"]:
        self.wrap(width, height)
        fit = int(height / (self.size * LEADING))
        if fit < 2:  # a first line does not stand alone at the foot of a page
            return []
        style = self.size, self.bold, self.ink
        return [
            Paragraph(" ".join(self.lines[:fit]), *style, align=self.align, before=self.spaceBefore),
            Paragraph(" ".join(self.lines[fit:]), *style, align=self.align, after=self.spaceAfter),
        ]

    def draw(self) -> None:
        placed = []
        for number, line in enumerate(self.lines):
            x = self.align * (self.width - self.size * ems(line, self.bold))
            y = self.height - self.size * (1 + number * LEADING)
            placed.append((x, y, line))
        write(self.canv, placed, self.size, self.bold, self.ink)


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
            for ground, group in groupby(row.grounds, row.grounds.get):
                columns = list(group)
                left, right = edges[columns[0]], edges[columns[-1] + 1]
                pdf.setFillColor(colour(ground))
                pdf.rect(left, self.height - bottom, right - left, bottom - top, stroke=0, fill=1)
            for at, lines in enumerate(row.cells):
                y = self.height - (top + bottom) / 2 + size * (LEADING * (len(lines) - 1) / 2 - 0.35)
                for number, line in enumerate(filter(None, lines)):
                    x = edges[at + 1] - size * (0.4 + ems(line, row.bold)) if self.right[at] else edges[at] + size * 0.9
                    texts.setdefault((row.bold, row.ink), []).append((x, y - number * size * LEADING, line))
        pdf.setStrokeColor(colour(LIGHT.grid))
        pdf.setLineWidth(0.4)
        pdf.lines([(0, self.height - down, self.width, self.height - down) for down in self.downs[1:]])
        for (bold, ink), placed in texts.items():
            write(pdf, placed, size, bold, ink)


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
                (pdf.setStrokeColor if shape.width else pdf.setFillColor)(colour(shape.colour), shape.opacity)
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
                write(pdf, [(start, -label.drop, label.text)], label.size, label.bold, label.colour)
                pdf.restoreState()
            pdf.translate(canvas.width, 0)
