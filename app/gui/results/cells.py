"""What tables show: any grid of cells, and a result's table."""

import textwrap
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from app.gui import theme
from app.gui.widgets import tip
from reports.blocks import Cell, Table
from reports.formats import column_decimals, show
from reports.render.palette import heat_map

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Grid(QAbstractTableModel):
    """What a `TableView` shows. A subclass gives each cell's value and text."""

    titles: list[str]
    helps: list[str]
    numeric: list[bool]
    length: int

    def value(self, row: int, column: int) -> object:
        raise NotImplementedError

    def text(self, row: int, column: int) -> str:
        return "" if (value := self.value(row, column)) is None else str(value)

    def wraps(self, column: int) -> bool:
        """Whether its text may run over several lines."""
        return not self.numeric[column]

    def longest(self, column: int) -> list[str]:
        """The texts that decide a column's width."""
        texts = {self.text(row, column) for row in range(self.length)[:: 1 + self.length * len(self.titles) // 1500]}
        return [*self.titles[column].split("\n"), *sorted(texts, key=len)[-4:]]

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.length

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            return RIGHT if self.numeric[index.column()] else LEFT
        if role == Role.ToolTipRole and len(text := self.text(index.row(), index.column())) > 20:
            return tip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == Role.DisplayRole else None
        if role == Role.DisplayRole:
            return self.titles[section]
        if role == Role.TextAlignmentRole:
            return RIGHT if self.numeric[section] else LEFT
        return tip(self.helps[section]) if role == Role.ToolTipRole else None


class Cells(Grid):
    def __init__(self, table: Table, currency: str) -> None:
        super().__init__()
        self.table, self.currency = table, currency
        room = 24 if len(table.columns) < 6 else 12 if len(table.columns) < 12 else 6  # letters in a line of a title
        self.titles = [
            c.title if "\n" in c.title else textwrap.fill(c.title, room, break_long_words=False) for c in table.columns
        ]
        self.helps = [column.help for column in table.columns]
        self.numeric = [column.format != "text" for column in table.columns]
        self.order = list(range(len(table.rows)))
        self.length = len(table.rows) + bool(table.total)
        self.places, self.heat = column_decimals(table), heat_map(table, theme.colour("card").name())

    def value(self, row: int, column: int) -> Cell:
        line = self.table.rows[self.order[row]] if row < len(self.order) else self.table.total or ()
        return line[column] if column < len(line) else None

    def text(self, row: int, column: int) -> str:
        return show(self.value(row, column), self.table.columns[column].format, self.currency, self.places[column])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if row == len(self.order) and role == Role.FontRole:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.ForegroundRole and row < len(self.order):
            tone = self.table.tones.get(self.order[row], "plain")
            return None if tone == "plain" else theme.colour(tone)
        if role == Role.BackgroundRole and row < len(self.order):
            return QColor(shade) if (shade := self.heat.get((self.order[row], column))) else None
        return super().data(index, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Numbers, then words, then blanks, whichever the direction."""
        self.layoutAboutToBeChanged.emit()
        self.order = list(range(len(self.table.rows)))
        if column >= 0:
            cells: list[Any] = [self.value(row, column) for row in self.order]
            kinds = [[n for n in self.order if isinstance(cells[n], kind)] for kind in (float | int, str)]
            down = order == Qt.SortOrder.DescendingOrder
            blank = [n for n in self.order if cells[n] is None]
            self.order = [n for rows in kinds for n in sorted(rows, key=cells.__getitem__, reverse=down)] + blank
        self.layoutChanged.emit()
