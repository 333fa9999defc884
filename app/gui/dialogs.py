"""Questions to the user. None of them blocks: the answer arrives as a call."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QPushButton, QWidget

from app.gui.widgets import Part, button, caption, column, row, worded


def ask(parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]] | None = None) -> None:
    """Show a message. The first answer is the default, and Cancel (or Close) does nothing."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Uplift Workbench")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(worded(text))
    calls: dict[object, Callable[[], object]] = {}
    for title, call in (answers or {}).items():
        made = box.addButton(caption(title), QMessageBox.ButtonRole.AcceptRole)
        if not calls:
            box.setDefaultButton(made)
        calls[made] = call
    box.setEscapeButton(box.addButton("Cancel" if answers else "Close", QMessageBox.ButtonRole.RejectRole))
    if layout := box.layout():
        layout.setContentsMargins(18, 20, 22, 16)
        layout.setSpacing(14)
    box.finished.connect(lambda: calls.get(box.clickedButton(), lambda: None)())
    box.open()


def _file_dialog(parent: QWidget, title: str, folder: Path, filters: Iterable[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder), ";;".join(filters))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(860, 500)
    return dialog


def choose_files(
    parent: QWidget, title: str, folder: Path, kinds: str, chosen: Callable[[list[Path]], object], several: bool = False
) -> None:
    dialog = _file_dialog(parent, title, folder, [kinds, "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def choose_target(
    parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` names each suffix. The name follows the kind that is picked."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = _file_dialog(parent, title, suggested.parent, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))

    def accepted() -> None:
        path = Path(dialog.selectedFiles()[0])
        if path.suffix.lower() in kinds:
            chosen(path)
        elif (path := path.with_name(f"{path.name}.{dialog.defaultSuffix()}")).exists():
            ask(parent, f"{path.name} already exists.", {"Replace it": lambda: chosen(path)})
        else:
            chosen(path)

    dialog.accepted.connect(accepted)
    dialog.open()


class Sheet(QDialog):
    """A dialog with one button that accepts it, and Cancel."""

    def __init__(self, parent: QWidget, title: str, verb: str, accepted: Callable[[], object]) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.ok: QPushButton = button(verb, self.accept, "primary")
        self.accepted.connect(accepted)

    def present(self, *parts: Part, width: int = 440, height: int = 0) -> None:
        self.setLayout(column(*parts, row(None, button("Cancel", self.reject), self.ok), spacing=12, margin=18))
        self.ok.setDefault(True)
        self.resize(width, height or self.sizeHint().height())
        self.open()
