"""A message in place, with the buttons that deal with it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from app.gui.widgets import button, column, frame, label, row, worded

Answers = Mapping[str, Callable[[], object]]


def banner(text: str, tone: str = "", answers: Answers | None = None) -> QFrame:
    layout = row(label(worded(text)), *(button(title, call) for title, call in (answers or {}).items()))
    layout.setStretch(0, 1)
    layout.setContentsMargins(14, 8, 8, 8)
    return frame(layout, "banner", tone)


def empty(title: str, text: str, answers: Answers | None = None) -> QFrame:
    """What a page says while it has nothing to show."""
    lines = [label(worded(title), "lead"), label(worded(text), "muted")]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    buttons = [button(name, call, "primary") for name, call in (answers or {}).items()]
    return frame(column(*lines, row(None, *buttons, None), spacing=14, margin=70))
