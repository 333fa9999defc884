"""A chart, drawn by the query worker at the size that it is shown."""

import math
from base64 import b64decode
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QGuiApplication,
    QImage,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from app.gui import theme
from app.gui.dialogs import choose_target
from app.gui.link import Job
from app.gui.session import Session
from app.gui.widgets import tip
from app.jobs.events import Failure
from reports.blocks import Chart, Tree

REACH = 90  # how near the pointer must be to a value, in pixels
_RECENT: dict[object, dict[str, Any]] = {}  # pictures, by everything that they were drawn from


class ChartView(QWidget):
    """`moved` is called with the x to which the user drags the chart's marker."""

    def __init__(
        self, session: Session, chart: Chart | Tree, height: int, moved: Callable[[float], object] | None
    ) -> None:
        super().__init__(accessibleName=chart.title, mouseTracking=True)
        self.session, self.chart = session, chart
        self.moved = moved if getattr(chart, "marker", None) is not None else None
        self.image, self.picture, self.message = QImage(), dict[str, Any](), "Drawing…"
        self._wanted: object = None
        self.dragged: float | None = None
        self.setFixedHeight(min(height, 4000))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = QAction("Copy the chart", self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.triggered.connect(self.copy)
        self.addAction(copy)
        self.addAction("Save as an image…", self.save)
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._redraw)
        if self.moved:
            self.setCursor(Qt.CursorShape.SizeHorCursor)

    def copy(self) -> None:
        self._for_paper(lambda picture: QGuiApplication.clipboard().setImage(_image(picture)))

    def save(self) -> None:
        def chosen(path: Path) -> None:
            self._for_paper(lambda _: window.log.write(f"{path} was written."), target=path)

        window = self.session.window
        choose_target(window, "Save the chart", window.files.suggested(" chart.png"), {".png": "Image"}, chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.timer.start(120 if self.picture else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.setPen(theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self.image)
            if self.dragged is not None:
                painter.setPen(QPen(theme.colour("accent"), 2))
                painter.drawLine(QPointF(self.dragged, 30), QPointF(self.dragged, self.height() - 30))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, y, axis = event.position().x(), event.position().y(), self.picture.get("x_axis")
        if self.moved and axis and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged = min(max(x, axis[0]), axis[1])
            self.update()
        spots = [(math.hypot(at - x, level - y), text) for at, level, text in self.picture.get("spots", ())]
        distance, text = min(spots, default=(0, ""))
        QToolTip.showText(event.globalPosition().toPoint(), tip(text) * (distance < REACH), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.moved and self.dragged is not None:
            (left, right, low, high), x, self.dragged = self.picture["x_axis"], self.dragged, None
            self.moved(low + (x - left) / (right - left) * (high - low))

    def _arguments(self, width: int, scale: float, dark: bool) -> dict[str, Any]:
        look = {"width": width, "height": self.height(), "scale": scale, "dark": dark}
        return {"chart": self.chart, "currency": self.session.plan.report.currency, **look}

    def _redraw(self) -> None:
        arguments = self._arguments(max(self.width(), 200), self.devicePixelRatioF(), theme.is_dark())
        self._wanted = tuple(arguments.values())
        if self._wanted in _RECENT:
            self._drawn(self._wanted, _RECENT[self._wanted])
        else:
            drawn = partial(self._drawn, self._wanted)
            self.session.window.queries.submit(Job(self, "draw", arguments, drawn, drawn))

    def _for_paper(self, done: Callable[[Any], object], **more: object) -> None:
        window = self.session.window
        window.queries.submit(
            Job(self.session, "draw", self._arguments(720, 2, False) | more, done, window.files.report)
        )

    def _drawn(self, key: object, answer: dict[str, Any] | Failure) -> None:
        if isinstance(answer, Failure):
            self.image, self.message = QImage(), answer.text
        elif key == self._wanted:
            _RECENT[key] = answer
            if len(_RECENT) > 100:
                del _RECENT[next(iter(_RECENT))]
            self.picture, self.image = answer, _image(answer)
        self.update()


def _image(picture: dict[str, Any]) -> QImage:
    return QImage.fromData(b64decode(picture["png"]))
