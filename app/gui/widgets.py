"""Small controls in the window's style. Whatever text they are given is shown as it is, never as markup."""

import html
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)
Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None is a stretch


def label(text: str = "", style: str = "", tone: str = "", wrap: bool = True) -> QLabel:
    """`style` and `tone` are matched by the style sheet."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(40)  # a long name must not widen its panel
    made.setProperty("look", style)
    made.setProperty("tone", tone)
    return made


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def tip(text: str) -> str:
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def worded(message: str) -> str:
    """An engine's message without its hints for the command line."""
    return re.sub(r" \(--[a-z][^)]*\)| To [^.:]*: --set \S+$", "", message)


def unbroken(text: str) -> str:
    """A number stays on one line with its sign and its unit."""
    return re.sub(r"[+−](?=[^\s\d]{1,4}\d)", "\\g<0>\u2060", text).replace(" pts", "\u00a0pts")


def caption(text: str) -> str:
    """For a button, menu or check box, where & would mark a shortcut."""
    return text.replace("&", "&&")


def finish_typing() -> None:
    """A command must see the value that is being typed, although the field keeps the focus."""
    focus = QApplication.focusWidget()
    line = focus.lineEdit() if isinstance(focus, QComboBox) else focus
    if isinstance(line, QLineEdit):
        line.editingFinished.emit()


def button(text: str, clicked: Callable[[], object], style: str = "", help: str = "") -> QPushButton:
    made = QPushButton(caption(text))
    made.setProperty("look", style)
    made.setToolTip(tip(help))
    made.setAutoDefault(False)
    made.clicked.connect(finish_typing)
    made.clicked.connect(lambda: clicked())
    return made


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: Box, parts: Iterable[Part], spacing: int, margin: int) -> Box:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def frame(layout: QLayout, style: str = "", tone: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", style)
    made.setProperty("tone", tone)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def refill(layout: QBoxLayout, *parts: Part) -> None:
    """Replace what a layout holds. A nested layout must be in a `frame`."""
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    _filled(layout, parts, layout.spacing(), layout.contentsMargins().left())


class Choice(QComboBox):
    """A list to pick one value from. `picked` is called for the user's choices only."""

    def __init__(self, picked: Callable[[object], object], name: str = "") -> None:
        super().__init__()
        self.items: list[tuple[object, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.setView(QListView(uniformItemSizes=True))  # the built-in list ignores the style sheet
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: picked(self.items[index][0]))

    @property
    def value(self) -> object:
        return self.items[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, items: Iterable[tuple[object, str]], current: object) -> None:
        """Values with their labels. A current value that is not among them is still shown."""
        items = list(items)
        if current is not None and current not in [value for value, _ in items]:
            items.append((current, str(current)))
        if items != self.items:
            self.items = items
            self.clear()
            self.addItems([text for _, text in items])
        self.setCurrentIndex(next((index for index, (value, _) in enumerate(items) if value == current), -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Text that is too long ends in an ellipsis rather than in half a letter."""
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        look.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, self.width() - 32
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)

    def showPopup(self) -> None:
        widths = (self.fontMetrics().horizontalAdvance(text) for _, text in self.items)
        self.view().setMinimumWidth(min(max(widths, default=0) + 40, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its options
