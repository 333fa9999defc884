"""The data itself, read cell by cell from the mapped file."""

import numpy as np
from PySide6.QtCore import Qt

from app.gui.results.cells import Grid
from app.gui.results.table import TableView
from app.gui.session import Session
from app.gui.widgets import named
from uplift_engine.records import Ints


class Rows(Grid):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.dataset = session, session.data
        data = session.data
        self.columns, self.titles, self.length = data.table.columns, data.names, data.rows
        self.helps = [f"{data.notes(name).label}\n{data.kind(name).capitalize()}".strip() for name in data.names]
        self.numeric = [data.kind(name) == "number" for name in data.names]
        self.order: Ints | None = None
        self._sorted_by = -1

    def value(self, row: int, column: int) -> object:
        return self.columns[column][row if self.order is None else int(self.order[row])].as_py()

    def text(self, row: int, column: int) -> str:
        value = self.value(row, column)
        if isinstance(value, float):
            return f"{value:.0f}" if abs(value) >= 1e6 and value.is_integer() else f"{value:.10g}"
        return "" if value is None else str(value)[:300]

    def wraps(self, column: int) -> bool:
        return False

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by, session = column, self.session
        if column < 0:
            self._reorder(None)
            return
        by = {"column": self.titles[column], "descending": order == Qt.SortOrder.DescendingOrder}
        job = session.job(self, "sort", self._reorder, session.window.files.report, **by)
        session.window.queries.submit(job, "Sorting")

    def _reorder(self, path: str | None) -> None:
        self.layoutAboutToBeChanged.emit()
        self.order = np.load(path, mmap_mode="r") if path and self._sorted_by >= 0 else None
        self.layoutChanged.emit()


def rows_table(session: Session) -> TableView:
    table = named(TableView(sortable=True), "Rows")
    table.verticalHeader().show()
    table.verticalHeader().setFixedWidth(16 + 8 * len(f"{session.data.rows:,}"))
    table.present(Rows(session))
    return table
