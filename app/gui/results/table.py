"""A table that fits its columns to the room, sorts, and copies into a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from app.gui.results.cells import Grid

ROW_HEIGHT = 27
PADDING = 18  # beside the text of a cell
PROSE = 190  # a column of text wider than this may wrap
PHRASE = 70  # and one wider than this, if the table then fits
WIDEST = 360  # text that cannot wrap is cut off here
MOST_COPIED = 50_000


class TableView(QTableView):
    def __init__(self, sortable: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.grid: Grid | None = None
        self._widths: list[int] = []
        self._wrapped = False
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, whole in (("Copy", False), ("Copy the whole table", True)):
            action = QAction(text, self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
            action.setShortcut(QKeySequence() if whole else QKeySequence(QKeySequence.StandardKey.Copy))
            action.triggered.connect(lambda _=False, whole=whole: self.copy(whole))
            self.addAction(action)

    def present(self, grid: Grid) -> None:
        self.grid = grid
        grid.setParent(self)
        self.setModel(grid)
        self.setWordWrap(any(map(grid.wraps, range(len(grid.titles)))))
        grid.layoutChanged.connect(self.fit)
        grid.dataChanged.connect(self.fit)
        self._widths = []
        if self.isVisible():
            self.fit()

    @property
    def widths(self) -> list[int]:
        """What each column needs."""
        if self.grid and not self._widths:
            measure, grid = self.fontMetrics().horizontalAdvance, self.grid
            self._widths = [
                PADDING + min(9000 if grid.wraps(column) else WIDEST, max(map(measure, grid.longest(column))))
                for column in range(len(grid.titles))
            ]
        return self._widths

    def fit(self) -> None:
        """Columns get the room that their text needs. Where there is too little, prose wraps."""
        if (grid := self.grid) is None:
            return
        metrics, room = self.fontMetrics(), self.viewport().width()
        spare = room - sum(self.widths)
        widths = [width + max(spare, 0) // len(self.widths) for width in self.widths]
        slack = self._slack(grid, PROSE) if spare < 0 else {}
        if sum(slack.values()) < -spare <= sum((tight := self._slack(grid, PHRASE)).values()):
            slack = tight
        for column, most in slack.items():
            widths[column] -= min(most, -(spare * most // sum(slack.values())))
        widths[-1] += max(room - sum(widths), 0)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        for row in range(grid.length if slack or self._wrapped else 0):
            cells = ((widths[n] - PADDING + 3, grid.text(row, n)) for n in slack)
            long = [(width, text) for width, text in cells if " " in text or len(text) > 10]
            heights = [metrics.boundingRect(0, 0, w, 0, Qt.TextFlag.TextWordWrap, text).height() for w, text in long]
            self.setRowHeight(row, max([ROW_HEIGHT, *(height + 11 for height in heights)]))
        self._wrapped = bool(slack)

    def _slack(self, grid: Grid, least: int) -> dict[int, int]:
        """What each column of text can give up by wrapping. It keeps its title and its longest word."""
        slack = {}
        for column, width in enumerate(self.widths):
            if width > least and grid.wraps(column):
                words = [*grid.titles[column].split("\n"), *" ".join(grid.longest(column)).split()]
                word = min(WIDEST, max(map(self.fontMetrics().horizontalAdvance, words), default=0))
                slack[column] = width - max(least, PADDING + word)
        return {column: most for column, most in slack.items() if most > 0}

    def copy(self, whole: bool = False) -> None:
        """Unrounded values between tabs, with titles above more than one row. Text never pastes as a formula."""
        if (grid := self.grid) is None:
            return
        ranges = list(self.selectionModel().selection())  # type: ignore[call-overload]
        whole = whole or not ranges
        columns = (
            range(len(grid.titles)) if whole else sorted({c for r in ranges for c in range(r.left(), r.right() + 1)})
        )
        most = MOST_COPIED // len(columns)
        spans = [range(grid.length)] if whole else [range(r.top(), r.bottom() + 1) for r in ranges]
        rows = sorted({row for span in spans for row in span[: most + 1]})
        if len(rows) > most:
            QToolTip.showText(
                self.mapToGlobal(self.rect().center()), f"Too much to copy. Select at most {most:,} rows."
            )
            return
        lines = [[grid.titles[c].replace("\n", " ") for c in columns]] * (whole or len(rows) > 1)
        text = io.StringIO()
        cells: list[Sequence[object]] = [*lines, *([grid.value(row, column) for column in columns] for row in rows)]
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows([map(_pasted, line) for line in cells])
        QGuiApplication.clipboard().setText(text.getvalue())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit()


def _pasted(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.15g}".replace(".", QLocale().decimalPoint())
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+@-]", value) else value
