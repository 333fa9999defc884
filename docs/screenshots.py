"""Make the tutorial's screenshots by driving the real window on the simulated example.

Run from the repository: python -m docs.screenshots
With a folder as its argument, it saves every view, form and dialog there instead, light and dark.
QT_SCALE_FACTOR=2 doubles the scale.
"""

import sys
import tempfile
from pathlib import Path

import pyarrow.csv
from PIL import Image
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from app.gui.manual import Manual
from tests.gui.driver import User, running, turn
from uplift_engine.data.example import example

IMAGES = Path(__file__).parent / "images"
SHOWN = {
    "Predictors": "data",
    "Moving average": "explore",
    "Ranks": "validate",
    "Whom to contact": "target",
    "The list": "score",
}


def shoot(widget: QWidget, path: Path) -> None:
    turn(50)
    widget.grab().save(str(path))
    if path.parent == IMAGES:
        Image.open(path).convert("RGB").quantize(255, dither=Image.Dither.NONE).save(path, optimize=True)


def work(user: User, new: Path) -> None:
    """The tutorial's steps, from the example to the read-out."""
    pyarrow.csv.write_csv(example(30_000, seed=1).data.table, new)
    user.click("Open the example").go("Target").type("Margin on sales", "40").type("Contact cost", "2")
    user.go("Score").type("New control group", "10").click("Score a file…").choose(new).choose(new.with_stem("list"))
    user.go("Read-out").click("Choose a file…").choose(new)


def every_view(user: User, stem: str) -> None:
    """Each view, the rest of it where it scrolls, and each panel with its advanced options unfolded."""
    for number, view in enumerate(user.views()):
        shoot(user.show(view).window, Path(f"{stem}-view-{number:02}.png"))
        if user.results.area.verticalScrollBar().maximum():
            shoot(user.results.area.widget(), Path(f"{stem}-whole-{number:02}.png"))
    for number, view in enumerate(user.views()):
        if folded := [made for made in user.show(view).visible(QPushButton) if made.text() == "▸ Advanced"]:
            for made in folded:
                made.click()
            shoot(user.window.workbench.options.currentWidget().widget(), Path(f"{stem}-form-{number:02}.png"))
    for made in user.window.findChildren(QPushButton):
        if made.text() == "▾ Advanced":
            made.click()


def every_dialog(user: User, stem: str, data: Path) -> None:
    def importing() -> None:
        user.window.files.review([data], None, print)

    dialogs = {
        "import": importing,
        "filter": lambda: user.go("Data").click("+ Keep only some rows…"),
        "model": lambda: user.go("Models").click("Add…").pick("Learner", "Random forest").click("▸ Advanced"),
        "columns": lambda: user.go("Score").go("The list").click("Columns to carry along"),
        "settings": lambda: user.menu("Project settings…"),
        "unsaved": lambda: user.menu("New"),
        "file": lambda: user.menu("Export to PDF…"),
    }
    for name, opening in dialogs.items():
        opening()
        shoot(user.wait().front, Path(f"{stem}-dialog-{name}.png"))
        user.front.reject()
    manual = user.go("Explore").go("Heat map").menu("Manual").window.findChild(Manual)
    shoot(manual, Path(f"{stem}-dialog-manual.png"))
    manual.close()


def main(folder: Path | None, home: Path) -> None:
    with running(home) as user:
        for appearance in ("dark", "light"):
            user.window.set_appearance(appearance)
            shoot(user.window, folder / f"{appearance}-start.png" if folder else IMAGES / "start.png")
        work(user, home / "spring.csv")
        if folder:
            for appearance in ("light", "dark"):
                user.window.set_appearance(appearance)
                every_view(user, str(folder / appearance))
                every_dialog(user, str(folder / appearance), home / "spring.csv")
        else:
            user.window.log.write("The build is finished.")  # in place of a temporary folder's name
            for view in user.views():
                if view.title in SHOWN:
                    shoot(user.show(view).window, IMAGES / f"{SHOWN[view.title]}.png")


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else None, Path(scratch))
