"""One page as a worksheet: blocks from top to bottom, on columns that its tables share."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.pagebreak import Break
from rich.cells import cell_len

from reports.blocks import Cell, Chart, KeyFigures, Note, Page, Row, Table, Tree
from reports.formats import column_decimals, is_number, show, show_table
from reports.render.excel_styles import clean, dress, heading, put, text_height
from reports.render.palette import BAND, LIGHT, NAVY, TINTS, TONES, heat_map, note_colour
from uplift_engine.messages import UpliftError

MOST_ROWS = 1_048_576
LEAST_WIDTH, USUAL_WIDTH, PORTRAIT_WIDTH = 112, 134, 165  # of a sheet, in digits
DIGIT = 5.25  # a digit's width in points
NOTES = {"lead": (12, True), "heading": (12, True), "body": (10.5, False), "small": (9, False)}  # size, bold
Placed = tuple[Chart, Any]  # with its anchor


def column_range(worksheet: Any, column: int, first: int, count: int) -> str:
    letter = get_column_letter(column)
    return f"{quote_sheetname(worksheet.title)}!${letter}${first}:${letter}${first + max(count, 1) - 1}"


def column_widths(tables: Sequence[Table], currency: str, narrow: bool = False) -> list[float]:
    """Wide enough for every number and every word of a heading. Long text wraps."""
    needs: dict[int, float] = {}
    for table in tables:
        lines = show_table(table, currency)
        for at, column in enumerate(table.columns):
            title = heading(column.title, column.format)
            widest = max((cell_len(line[at]) for line in lines), default=0)
            words = max(len(title) / 2.2, *map(cell_len, title.split(" ")))
            needs[at] = max(needs.get(at, 9 if at else 7), min(widest * 0.95, 60 if at else 44) + 2, min(words, 30) + 2)
    widths = list(needs.values())
    if len(widths) < 4:
        widths += [14] * (4 - len(widths)) * (sum(widths) < 80)
    wanted = LEAST_WIDTH if narrow else USUAL_WIDTH
    while sum(widths) > wanted + 8 and max(widths) > 34:
        widths[widths.index(max(widths))] -= 2
    return [width + max(wanted - sum(widths), 0) / len(widths) for width in widths]


def _height(row: Row) -> float:
    """Roughly, in points."""
    if isinstance(row, list):
        return max(chart.height for chart in row) // 21 * 15 + 8
    return (
        70 + 16 * (len(row.rows) + bool(row.total)) if isinstance(row, Table) else 22 if isinstance(row, Note) else 70
    )


class Sheet:
    """Writes at `row` and moves down. Charts are only given their place: they need every table's cells first."""

    def __init__(self, worksheet: Any, widths: Sequence[float], currency: str = "", one_page: bool = False) -> None:
        self.worksheet, self.widths, self.currency, self.one_page = worksheet, widths, currency, one_page
        self.row = 1
        self.charts: list[Placed] = []
        self.ranges: dict[tuple[Cell, ...], str] = {}  # where each column of a table stands
        self.heads: list[tuple[int, float, Table]] = []  # each table's heading row, and how far down it ends
        self.down = self.page_top = 0.0
        self.edges = [0, *accumulate(widths)]
        wide = self.edges[-1] > PORTRAIT_WIDTH and not one_page
        self.page_height = self.edges[-1] * DIGIT * (0.7 if wide else 1.38)  # fits both A4 and Letter
        for at, width in enumerate(widths, 1):
            worksheet.column_dimensions[get_column_letter(at)].width = width
        worksheet.sheet_view.showGridLines = False
        worksheet.page_setup.orientation = "landscape" if wide else "portrait"
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.fitToHeight = int(one_page)
        margins = worksheet.page_margins
        margins.left, margins.right, margins.top, margins.bottom, margins.footer = 0.5, 0.5, 0.5, 0.7, 0.35
        worksheet.oddFooter.left.text, worksheet.oddFooter.right.text = "&A", "Page &P of &N"

    def advance(self, height: float) -> None:
        self.worksheet.row_dimensions[self.row].height = height
        self.row, self.down = self.row + 1, self.down + height
        if self.down - self.page_top > self.page_height * 1.05:
            self.page_top = self.down - height

    def keep(self, height: float) -> None:
        """Start a new printed page unless this much fits, or is too long for any page."""
        used = self.down - self.page_top
        needed = height if height < self.page_height else 300
        if not self.one_page and used > 150 and used + needed > self.page_height:
            self.worksheet.row_breaks.append(Break(self.row - 1))
            self.page_top = self.down

    def span(self, first: int, last: int, row: int | None = None) -> Any:
        row = row or self.row
        if last > first:  # merge_cells would also restyle every cell of the range, which is slow
            self.worksheet.merged_cells.ranges.add(CellRange(min_col=first, max_col=last, min_row=row, max_row=row))
        return self.worksheet.cell(row, first)

    def text(self, text: str, size: float, bold: bool, colour: str, above: float = 0) -> None:
        cell = self.span(1, len(self.widths))
        put(cell, text)
        dress(cell, size, bold, colour, vertical="bottom" if above else "top")
        self.advance(min(text_height(text, self.edges[-1], size, bold) + above, 409))

    def note(self, note: Note) -> None:
        self.text(note.text, *NOTES[note.style], note_colour(note), 8 * (note.style == "heading"))

    def figures(self, block: KeyFigures) -> None:
        """Cards side by side, each on the columns that come nearest to an equal share."""
        most = min(len(self.widths), 5)
        for start in range(0, len(block.figures), most):
            figures, cuts, heights = block.figures[start : start + most], [0], [16.0, 26.0, 6.0]
            for number in range(1, len(figures)):
                free = range(cuts[-1] + 1, len(self.widths) - (len(figures) - number) + 1)
                cuts.append(min(free, key=lambda at: abs(self.edges[at] - self.edges[-1] * number / len(figures))))
            self.advance(6)
            for figure, (first, last) in zip(figures, pairwise([*cuts, len(self.widths)]), strict=True):
                for line, value in enumerate((figure.label, figure.value, figure.detail)):
                    big = line == 1
                    cell = self.span(first + 1, last, self.row + line)
                    put(cell, value, figure.format if big else "text", self.currency)
                    if big and figure.format == "points" and isinstance(value, float) and is_number(value):
                        cell.value, cell.number_format = value * 100, cell.number_format.replace("%", '" pts"')
                    dress(
                        cell,
                        16 if big else 9,
                        big,
                        TONES[figure.tone] if big else LIGHT.muted,
                        BAND,
                        "center",
                        border="card",
                    )
                    words, room = show(value, figure.format, self.currency), self.edges[last] - self.edges[first]
                    heights[line] = max(heights[line], text_height(words, room, 16 if big else 9, big))
            for height in heights:
                self.advance(height)
        self.advance(8)

    def table(self, table: Table) -> None:
        lines = [*table.rows, *filter(None, [table.total])]
        if self.row + len(lines) + 3 > MOST_ROWS:
            raise UpliftError(f"'{table.title}' has {len(lines):,} rows, more than a sheet holds. Save it as CSV.")
        if table.title:
            self.text(table.title, 11, True, NAVY, 6)
        ends = list(range(1, len(table.columns) + 1))  # long text in a narrow table runs on to the sheet's edge
        if any(isinstance(line[-1], str) and len(line[-1]) > self.widths[ends[-1] - 1] for line in lines):
            ends[-1] = len(self.widths)
        self._head(table, ends)
        for at, values in enumerate(zip(*table.rows, strict=True), 1):
            self.ranges.setdefault(values, column_range(self.worksheet, at, self.row, len(values)))
        places, heat = column_decimals(table), heat_map(table)
        for row, line in enumerate(lines):
            total, tone, height = row == len(table.rows), table.tones.get(row), 16.0
            for at, (value, column) in enumerate(zip(line, table.columns, strict=True)):
                cell, words = self.worksheet.cell(self.row, at + 1), column.format == "text"
                put(cell, value, column.format, self.currency, places[at])
                ground = heat.get((row, at)) or (BAND if total else TINTS[tone] if tone else "")
                align = "left" if words else "right"
                dress(cell, bold=total, ground=ground, align=align, indent=words and at > 0, border="rule")
                self.span(at + 1, ends[at])
                for covered in range(at + 2, ends[at] + 1):
                    dress(self.worksheet.cell(self.row, covered), border="rule")
                if isinstance(value, str):
                    height = max(height, text_height(value, self.edges[ends[at]] - self.edges[at] - 1, bold=total) - 1)
            self.advance(height)
        self.advance(8)

    def _head(self, table: Table, ends: list[int]) -> None:
        """A heading's help appears when its cell is selected."""
        height = 19.0
        for at, column in enumerate(table.columns):
            cell, title = self.span(at + 1, ends[at]), heading(column.title, column.format)
            words = column.format == "text"
            put(cell, title)
            dress(cell, 10, True, "#FFFFFF", NAVY, "left" if words else "right", indent=words and at > 0, border="head")
            height = max(height, text_height(title.replace("\u00a0", "_"), self.widths[at], bold=True) + 2)
            if column.help:
                tip = DataValidation(prompt=clean(column.help)[:255], showInputMessage=True, sqref=cell.coordinate)
                self.worksheet.add_data_validation(tip)
        self.heads.append((self.row, self.down + height, table))
        self.advance(height)

    def reserve(self, charts: Sequence[Chart]) -> None:
        """Room for charts side by side."""
        rows = max(chart.height for chart in charts) // 21
        for index, chart in enumerate(charts):
            corners = []
            for side, row in ((index, self.row - 1), (index + 1, self.row - 1 + rows)):
                across = self.edges[-1] * side / len(charts) + (0.3 * (side > 0) if side == index else -0.3)
                column = bisect_right(self.edges, across) - 1
                corners.append(AnchorMarker(column, int((across - self.edges[column]) * DIGIT * 12_700), row))
            self.charts.append((chart, TwoCellAnchor("oneCell", *corners)))
        for height in [15] * rows + [8]:
            self.advance(height)

    def write(self, page: Page) -> None:
        self.text(page.title, 16, True, NAVY)
        for part in page.parts():
            self.keep(sum(map(_height, part)))
            for row in part:
                if isinstance(row, Note):
                    self.note(row)
                    continue
                self.keep(min(_height(row), 400))  # a long table may run on
                if isinstance(row, list):
                    self.reserve(row)
                elif isinstance(row, KeyFigures):
                    self.figures(row)
                else:
                    self.table(row.table() if isinstance(row, Tree) else row)
        self.finish()

    def finish(self) -> None:
        """Freeze the first table's heading, unless it would fill the screen or mostly stand over other tables."""
        frozen = 1
        if self.heads:
            row, down, first = self.heads[0]
            votes = 0  # each row under a like heading is for, and any other against
            for _, _, table in self.heads:
                same = sum(a.title == b.title for a, b in zip(first.columns, table.columns, strict=False))
                votes += len(table.rows) * (1 if 2 * same >= len(table.columns) else -1)
            frozen = row if votes > 0 and down < 210 and not self.one_page else 1
            if len(self.heads) == 1 and len(first.rows) > 30:
                self.worksheet.print_title_rows = f"{row}:{row}"
        self.worksheet.freeze_panes = f"A{frozen + 1}"
        self.worksheet.print_area = f"A1:{get_column_letter(len(self.widths))}{self.row - 1}"
