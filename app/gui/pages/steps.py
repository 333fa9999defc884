"""The six steps, with the views of the present one listed beneath it."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelection, QModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from app.gui import theme
from app.gui.actions import STEPS
from reports.views import VIEWS, View

# The window draws these two itself.
ROWS = View("data", "Rows", "", needs="data")
PREDICTORS = View("data", "Predictors", "", needs="data")


def views_of(step: str) -> list[View]:
    views = [view for view in VIEWS.values() if view.step == step]
    return [PREDICTORS, ROWS, *views] if step == "data" else views


class Steps(QListWidget):
    def __init__(self, chosen: Callable[[View], object]) -> None:
        super().__init__()
        self.setObjectName("steps")
        self.setAccessibleName("Steps")
        self.chosen = chosen
        self.entries: list[tuple[str, View | None]] = []
        self.last = {step: views_of(step)[0] for step in STEPS}
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.setIconSize(QSize(22, 22))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for step in self.last:
            for view in (None, *views_of(step)):
                item = QListWidgetItem(view.title if view else STEPS[step], self)
                item.setSizeHint(QSize(0, 27 if view else 36))
                font = item.font()
                font.setBold(view is None)
                item.setFont(font)
                self.entries.append((step, view))
        self.currentRowChanged.connect(self._moved)

    def go(self, where: str | View) -> None:
        """To a view, or to a step's last view."""
        view = self.last[where] if isinstance(where, str) else where
        self.setCurrentRow(self.entries.index((view.step, view)))

    def mark(self, states: dict[str, str]) -> None:
        """A step is 'good' when done, 'warning' when outdated or in question, and otherwise plain."""
        said = {"good": "Done", "warning": "Needs your attention"}
        for index, (step, view) in enumerate(self.entries):
            state = "" if view else states.get(step, "")
            self.item(index).setIcon(self._badge("" if view else str(list(STEPS).index(step) + 1), state))
            self.item(index).setToolTip(view.title if view else said.get(state, ""))

    def sizeHint(self) -> QSize:
        """Room for the badges and the longest title, in whatever font the system has."""
        return QSize(62 + max(self.fontMetrics().horizontalAdvance(view.title) for view in VIEWS.values()), 0)

    def moveCursor(self, action: QListWidget.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """The up arrow passes over the present step's own heading."""
        index = super().moveCursor(action, modifiers)
        if index.isValid() and self.entries[index.row()] == (self.entries[self.currentRow()][0], None):
            return index.siblingAtRow(max(index.row() - 1, 1))
        return index

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Only the press counts. It moves the rows, so a slip of the hand or a second click would pick another."""
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.setCurrentRow(index.row())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.accept()

    mouseReleaseEvent = mouseDoubleClickEvent = mouseMoveEvent

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if selected.indexes() and selected.indexes()[0].row() != self.currentRow():
            self.setCurrentRow(self.currentRow())  # a step selects its view

    def _moved(self, index: int) -> None:
        step, view = self.entries[index]
        if view is None:
            self.go(step)
            return
        self.last[step] = view
        self.setFocus()  # or it would fall to an option, which the next arrow key would change
        for number, (other, entry) in enumerate(self.entries):
            self.setRowHidden(number, entry is not None and other != step)
        self.chosen(view)

    def _badge(self, number: str, state: str) -> QIcon:
        scale = self.devicePixelRatioF()
        picture = QPixmap(self.iconSize() * scale)
        picture.setDevicePixelRatio(scale)
        picture.fill(Qt.GlobalColor.transparent)
        if number:
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.colour(state or "faint"), 1.2))
                painter.setBrush(theme.colour(state or "page"))
                painter.drawEllipse(QPointF(11, 11), 9.5, 9.5)
                font = self.font()
                font.setPixelSize(11)
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(theme.colour("card" if state else "muted"))
                painter.drawText(
                    QRectF(0, 0, 22, 22), Qt.AlignmentFlag.AlignCenter, "!" if state == "warning" else number
                )
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)
        return icon
