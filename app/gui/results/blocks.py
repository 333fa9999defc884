"""A page's blocks as widgets."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from app.gui.results.cells import Cells
from app.gui.results.chart import ChartView
from app.gui.results.table import ROW_HEIGHT, TableView
from app.gui.session import Session
from app.gui.widgets import button, column, frame, label, row, tip, unbroken, worded
from reports.blocks import Chart, Figure, KeyFigures, Note, Page, Table, Tree
from reports.formats import show

MOST_ROWS = 25  # a longer table scrolls


def widgets(session: Session, page: Page, moved: Callable[[float], object] | None) -> Iterator[QWidget]:
    for block in page.rows():
        if isinstance(block, Note):
            yield _note(block)
        elif isinstance(block, KeyFigures):
            across = 3 if len(block.figures) in (5, 6, 9) else 4
            yield _tiles([_figure(figure, page.currency) for figure in block.figures], across)
        elif isinstance(block, Table):
            yield _table(block, page.currency)
        else:
            charts: Sequence[Chart | Tree] = block if isinstance(block, list) else [block]
            views = [ChartView(session, chart, max(one.height for one in charts), moved) for chart in charts]
            yield _tiles([frame(column(view, margin=6), "card") for view in views], 2)


class FittedTable(TableView):
    """As tall as its rows, so that the page scrolls rather than the table."""

    def __init__(self, table: Table, currency: str) -> None:
        super().__init__(sortable=True)
        self.setAccessibleName(table.title)
        self.lines = len(table.rows) + bool(table.total)
        if self.lines <= MOST_ROWS:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.present(Cells(table, currency))

    def fit(self) -> None:
        super().fit()
        header, bar = self.horizontalHeader(), self.horizontalScrollBar()
        shown = self.lines if self.lines <= MOST_ROWS else max(10, (self.window().height() - 330) // ROW_HEIGHT)
        rows = sum(map(self.rowHeight, range(shown)))
        scrolls = header.length() > self.viewport().width()
        self.setFixedHeight(
            header.sizeHint().height() + rows + scrolls * bar.sizeHint().height() + 2 * self.frameWidth()
        )


def _table(block: Table, currency: str) -> QWidget:
    """A table of few columns is not spread so wide that the eye loses its line."""
    table = FittedTable(block, currency)
    copy = button("Copy", partial(table.copy, True), "link", "Copy the table, to paste into Excel.")
    top = row(label(block.title, "heading"), copy)
    top.setStretch(0, 1)
    titled = frame(column(top, table, spacing=2))
    if len(block.columns) > 3:
        return titled
    titled.setMaximumWidth(max(520, sum(width + 130 for width in table.widths)))
    line = row(titled)
    line.setStretch(0, 1)
    line.addStretch(0)
    return frame(line)


def _note(note: Note) -> QWidget:
    """A question with its answer is set in two columns."""
    asked = re.match(r"([^.?']{5,30}\?) ", note.text) if note.style == "body" else None
    text = label(unbroken(worded(note.text[asked.end() if asked else 0 :])), note.style, note.tone)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if not asked:
        return text
    question = label(asked[1], "muted")
    question.setFixedWidth(170)
    question.setAlignment(Qt.AlignmentFlag.AlignTop)
    return frame(row(question, text))


def _figure(figure: Figure, currency: str) -> QWidget:
    text = show(figure.value, figure.format, currency)
    value = label(text, "figure" if len(text) < 15 else "title", figure.tone)
    detail = [label(unbroken(figure.detail), "small")] * bool(figure.detail)
    card = frame(column(label(figure.label, "muted"), value, *detail, None, spacing=2, margin=12), "card")
    card.setToolTip(tip(figure.help))
    return card


def _tiles(tiles: list[QWidget], across: int) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(12)
    for index, tile in enumerate(tiles):
        grid.addWidget(tile, *divmod(index, across))
        grid.setColumnStretch(index % across, 1)
    return frame(grid)
