"""A result described once. Blocks carry raw numbers and a format kind; renderers draw them and calculate nothing."""

from collections.abc import Iterator
from itertools import compress
from typing import Annotated, Literal

from pydantic import Field

from uplift_engine.records import Record

# count 1,234 | number 12.35 | precise 0.001234 | percent 12.3% | points +4.5 pts (from 0.045) | money 1,234.56
# change +1,234.56 (money) | p <.0001 | date 2026-03-31 (from days since 1970-01-01)
Format = Literal["text", "count", "number", "precise", "percent", "points", "money", "change", "p", "date"]
Tone = Literal["plain", "good", "warning", "bad"]
Cell = float | int | str | None  # text in a column of numbers, such as "Too few customers", is shown as it is


class Note(Record):
    """Plain text. A `lead` is the sentence that opens a result, a `heading` starts a part, `small` is a footnote."""

    kind: Literal["note"] = "note"
    text: str
    style: Literal["lead", "heading", "body", "small"] = "body"
    tone: Tone = "plain"


class Figure(Record):
    label: str
    value: Cell
    format: Format = "text"
    detail: str = ""  # a line beneath, such as the interval
    tone: Tone = "plain"
    help: str = ""


class KeyFigures(Record):
    kind: Literal["figures"] = "figures"
    figures: tuple[Figure, ...]


class Column(Record):
    title: str
    format: Format = "text"
    help: str = ""  # the tooltip, with the SAS term
    heat: bool = False  # coloured by value, on one scale with the table's other such columns


class Table(Record):
    kind: Literal["table"] = "table"
    title: str = ""
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    total: tuple[Cell, ...] | None = None  # a last line, which is not sorted
    tones: dict[int, Tone] = Field(default_factory=dict)  # by row

    def trimmed(self, *optional: str) -> "Table":
        """Without those of the named columns that are empty in every row."""
        used = [any(row[at] not in (None, "") for row in self.rows) for at in range(len(self.columns))]
        kept = [filled or column.title not in optional for column, filled in zip(self.columns, used, strict=True)]
        columns, total, *rows = (tuple(compress(line, kept)) for line in (self.columns, self.total or (), *self.rows))
        return self.model_copy(update={"columns": columns, "rows": tuple(rows), "total": total or None})


class Series(Record):
    name: str
    values: tuple[float | None, ...]  # of a box, its median
    low: tuple[float | None, ...] = ()  # error bars on bars, a band around a line, a box's quartiles
    high: tuple[float | None, ...] = ()
    least: tuple[float | None, ...] = ()  # a box's whiskers
    most: tuple[float | None, ...] = ()
    role: Literal["test", "control", "uplift", "reference", "other"] = "other"  # fixes the colour


class Chart(Record):
    """`lines` has numbers as `x`, and the other shapes categories. `across` is horizontal bars.

    A `reference` series is a dashed line in every shape. A line joins the values that it has.
    """

    kind: Literal["chart"] = "chart"
    title: str
    shape: Literal["bars", "across", "boxes", "lines"]
    x: tuple[float | str, ...]
    series: tuple[Series, ...]
    x_label: str
    y_label: str
    x_format: Format = "text"
    y_format: Format = "number"
    marker: float | None = None  # a vertical line at this x, such as a cut-off; in `across`, at this value

    @property
    def numeric(self) -> bool:
        return self.shape == "lines"

    @property
    def height(self) -> int:
        """The pixels that it needs to be legible."""
        bars = sum(series.role != "reference" for series in self.series)
        legend = 18 * min(max(len(self.series) - 2, 0), 5)
        return max(300, 110 + len(self.x) * (14 + 8 * bars) * (self.shape == "across")) + legend


class Branch(Record):
    text: str  # the condition that leads here
    parent: int | None  # an index into the tree's nodes; None for the root
    value: float | None  # signed; it colours the node
    detail: str = ""  # a line beneath, such as the interval and the number of customers


class Tree(Record):
    kind: Literal["tree"] = "tree"
    title: str
    nodes: tuple[Branch, ...]
    value_label: str = "Uplift"
    format: Format = "points"

    def walk(self, parent: int | None = None, depth: int = 0) -> Iterator[tuple[int, int]]:
        """Each node's index and depth, a parent before its children."""
        for index, node in enumerate(self.nodes):
            if node.parent == parent:
                yield index, depth
                yield from self.walk(index, depth + 1)

    @property
    def height(self) -> int:
        """The pixels that it needs to be legible."""
        leaves = len(self.nodes) - len({node.parent for node in self.nodes} - {None})
        return 50 + 80 * max(leaves, 1)

    def table(self) -> Table:
        """The tree as indented lines, where it cannot be drawn."""
        lines = [(self.nodes[index], "\u2003\u2003" * (depth - 1) + "└ " * (depth > 0)) for index, depth in self.walk()]
        return Table(
            title=self.title,
            columns=(
                Column(title="Customers"),
                Column(title=self.value_label, format=self.format, heat=True),
                Column(title="Detail"),
            ),
            rows=tuple((indent + node.text, node.value, node.detail) for node, indent in lines),
        )


Block = Annotated[Note | KeyFigures | Table | Chart | Tree, Field(discriminator="kind")]
Row = Note | KeyFigures | Table | Tree | list[Chart]


class Page(Record):
    """A view in the window, a sheet of the workbook, or a chapter of the PDF. Adjacent charts stand side by side."""

    title: str
    blocks: tuple[Block, ...]
    currency: str = ""
    tab: str = ""  # a short name for the sheet, where the title is long
    about: str = ""  # a sentence for the table of contents
    analyst: bool = False  # workings rather than findings: only such a page may show training rows
    one_page: bool = False  # shrunk to print on a single page

    def parts(self) -> list[list[Row]]:
        """The rows, cut before each heading, for a renderer that keeps a part on one printed page."""
        parts: list[list[Row]] = [[]]
        for row in self.rows():
            if isinstance(row, Note) and row.style == "heading":
                parts.append([])
            parts[-1].append(row)
        return parts

    def rows(self) -> Iterator[Row]:
        """The blocks from top to bottom, with adjacent charts in pairs."""
        pair: list[Chart] = []
        for block in self.blocks:
            if pair and (len(pair) == 2 or not isinstance(block, Chart)):
                yield pair
                pair = []
            if isinstance(block, Chart):
                pair.append(block)
            else:
                yield block
        if pair:
            yield pair
