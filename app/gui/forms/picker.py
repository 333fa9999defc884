"""Picking several values from a list that may be long, or files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QWidget

from app.gui.dialogs import Sheet, choose_files
from app.gui.files import Files, data_files
from app.gui.widgets import button, caption, column, frame, refill, row, tip


class TickList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._narrow)

    @property
    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def offer(self, values: Sequence[str], ticked: Sequence[str]) -> None:
        self.clear()
        for value in dict.fromkeys([*values, *ticked]):
            state = Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
            QListWidgetItem(value, self).setCheckState(state)

    def _narrow(self, text: str) -> None:
        for index in range(self.count()):
            self.setRowHidden(index, text.lower() not in self.item(index).text().lower())


class Picker(QPushButton):
    """Shows what is picked, and opens the list."""

    def __init__(self, title: str, change: Callable[[object], object], nothing: str) -> None:
        super().__init__(autoDefault=False)
        self.title, self.change, self.nothing = title, change, nothing
        self.values: Sequence[str] = ()
        self.picked: Sequence[str] = ()
        self.setProperty("look", "pick")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._pick)

    def offer(self, values: Sequence[str], picked: Sequence[str]) -> None:
        self.values, self.picked = values, picked
        text = ", ".join(picked) or self.nothing
        self.setText(caption(f"{text[:30]}…"))
        self.setToolTip(tip(", ".join(picked)))

    def _pick(self) -> None:
        ticks = TickList(self.title)
        ticks.offer(self.values, self.picked)
        Sheet(self, self.title, "Apply", lambda: self.change(ticks.ticked)).present(ticks.search, ticks, height=460)


class FilePicker(QFrame):
    def __init__(self, title: str, change: Callable[[object], object], files: Files) -> None:
        super().__init__()

        def choose() -> None:
            choose_files(self.window(), title, files.folder, data_files(), lambda paths: change(str(paths[0])))

        self.pick, self.clear = button("", choose, "pick"), button("Clear", lambda: change(None), "link")
        self.pick.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout = row(self.pick, self.clear)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def present(self, path: str | None) -> None:
        self.pick.setText(caption(Path(path).name) if path else "Choose a file…")
        self.pick.setToolTip(tip(path or ""))
        self.clear.setVisible(bool(path))


class FilesPicker(QFrame):
    """Several files, each on a line of its own. Those that are chosen later join the others, and replace none."""

    def __init__(self, title: str, change: Callable[[object], object], files: Files) -> None:
        super().__init__()
        self.change = change
        self.paths: tuple[str, ...] = ()
        self.lines = column(spacing=3)

        def choose() -> None:
            choose_files(self.window(), title, files.folder, data_files(), self._add, several=True)

        self.setLayout(column(self.lines, button("Add files…", choose, "pick"), spacing=3))

    def present(self, paths: str | tuple[str, ...] | None) -> None:
        shown = (paths,) if isinstance(paths, str) else paths or ()
        if shown != self.paths:
            self.paths = shown
            refill(self.lines, *map(self._line, shown))

    def _line(self, path: str) -> QWidget:
        name = _FileName(path)
        remove = button("Remove", partial(self._remove, path), "link")
        remove.setAccessibleName(f"Remove {Path(path).name}")
        layout = row(name, remove)
        layout.setStretch(0, 1)
        return frame(layout)

    def _add(self, paths: list[Path]) -> None:
        self.change([*self.paths, *paths])

    def _remove(self, path: str) -> None:
        self.change([other for other in self.paths if other != path])


class _FileName(QLabel):
    """A file's name, shortened in the middle where it does not fit, since names often differ at the end."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.name = Path(path).name
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(self.name)
        self.setToolTip(tip(path))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setText(self.fontMetrics().elidedText(self.name, Qt.TextElideMode.ElideMiddle, event.size().width()))
