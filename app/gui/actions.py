"""Every command of the menus, as a record, and the bar that shows them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QMenuBar, QSizePolicy

from app.gui.dialogs import ask
from app.gui.widgets import button, caption, finish_typing, row

if TYPE_CHECKING:
    from app.gui.window import Window

Key = QKeySequence.StandardKey
STEPS = {
    "data": "Data",
    "explore": "Explore",
    "models": "Models",
    "validate": "Validate",
    "target": "Target",
    "score": "Score",
}


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[["Window"], object]
    keys: str | Key = ""
    enabled: Callable[["Window"], object] = lambda w: w.session


def _always(window: "Window") -> bool:
    return True


def _has_rows(window: "Window") -> bool:
    return bool(window.session and window.session.data.rows)


def _can_build(window: "Window") -> bool:
    return _has_rows(window) and not window.work.building


def _about(window: "Window") -> None:
    from importlib.metadata import version

    ask(window, f"Uplift Workbench {version('uplift-workbench')}\n\nUplift modelling for test/control campaigns.")


BUILD = Action("&Build", lambda w: w.work.build(), "F5", _can_build)
EXPORT = Action("&Export to Excel…", lambda w: w.work.export(".xlsx"), "Ctrl+E")
RECENT = Action("Open &recent", _always, enabled=_always)
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        Action("&New", lambda w: w.files.leaving(w.drop_project), Key.New),
        Action("&Open data or a project…", lambda w: w.files.browse(), Key.Open, _always),
        Action("Open the e&xample", lambda w: w.files.leaving(w.files.open_example), enabled=_always),
        RECENT,
        None,
        Action("&Save", lambda w: w.files.save(), Key.Save),
        Action("Save &as…", lambda w: w.files.save_as(), "Ctrl+Shift+S"),
        Action("Save a copy &without customers' rows…", lambda w: w.files.save_for_sharing()),
        None,
        EXPORT,
        Action("Export to &PDF…", lambda w: w.work.export(".pdf"), "Ctrl+P"),
        None,
        Action("&Quit", lambda w: w.close(), "Ctrl+Q", _always),
    ],
    "&Edit": [
        Action(
            "&Undo", lambda w: w.session.undo() if w.session else None, Key.Undo, lambda w: w.session and w.session.past
        ),
        Action(
            "&Redo",
            lambda w: w.session.redo() if w.session else None,
            Key.Redo,
            lambda w: w.session and w.session.future,
        ),
    ],
    "&Project": [
        BUILD,
        Action("&Cancel", lambda w: w.builder.cancel(), "Esc", lambda w: w.builder.running),
        None,
        Action("&Import settings…", lambda w: w.files.reread(), enabled=lambda w: w.session and w.session.paths),
        Action("&Rerun on another file…", lambda w: w.files.rerun()),
        Action("Project &settings…", lambda w: w.workbench.edit_settings() if w.workbench else None),
        None,
        *(
            Action(f"&{n} {title}", methodcaller("go", step), f"Ctrl+{n}")
            for n, (step, title) in enumerate(STEPS.items(), 1)
        ),
    ],
    "&Tools": [
        Action("Show or hide the &log", lambda w: w.log.toggle(), "Ctrl+L", _always),
        Action("Show or hide the &options", lambda w: w.workbench.toggle_options() if w.workbench else None, "F9"),
        None,
        Action("L&ight colours", methodcaller("set_appearance", "light"), enabled=lambda w: w.appearance != "light"),
        Action("&Dark colours", methodcaller("set_appearance", "dark"), enabled=lambda w: w.appearance != "dark"),
        Action("&System colours", methodcaller("set_appearance", "system"), enabled=lambda w: w.appearance != "system"),
    ],
    "&Help": [
        Action("&Manual", lambda w: w.help(), "F1", _always),
        Action("&About", _about, enabled=_always),
    ],
}


class Menus(QFrame):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.owner = window
        self.commands: dict[Action, QAction] = {}
        bar = QMenuBar(window)
        bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.recent = QMenu(RECENT.text, bar)
        self.recent.aboutToShow.connect(self._list_recent)
        for title, actions in MENUS.items():
            menu = QMenu(title, bar)
            bar.addMenu(menu)
            for action in actions:
                if action is None:
                    menu.addSeparator()
                elif action is RECENT:
                    menu.addMenu(self.recent)
                else:
                    made = self.commands[action] = QAction(action.text, window)
                    keys = action.keys
                    made.setShortcuts(QKeySequence.keyBindings(keys) if isinstance(keys, Key) else [QKeySequence(keys)])
                    made.triggered.connect(finish_typing)
                    made.triggered.connect(lambda _=False, action=action: action.run(window))
                    menu.addAction(made)
        self.build = button("Build", self.commands[BUILD].trigger, "primary", "Fit and validate the models (F5).")
        self.export = button("Export to Excel", self.commands[EXPORT].trigger, help="The manager's workbook (Ctrl+E).")
        self.build.setMinimumWidth(90)
        for shown in (self.build, self.export):  # a click leaves the focus where it is
            shown.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(bar, None, self.build, self.export)
        layout.setContentsMargins(8, 6, 16, 6)
        self.setLayout(layout)
        self.setMinimumHeight(44)
        self.setProperty("look", "bar")

    def refresh(self) -> None:
        for action, made in self.commands.items():
            made.setEnabled(bool(action.enabled(self.owner)))
        self.recent.setEnabled(bool(self.owner.files.recent))
        for action, shown in ((BUILD, self.build), (EXPORT, self.export)):
            shown.setEnabled(self.commands[action].isEnabled())
            shown.setVisible(bool(self.owner.session))

    def _list_recent(self) -> None:
        files = self.owner.files
        self.recent.clear()
        for path in files.recent:
            self.recent.addAction(caption(str(path)), partial(files.leaving, partial(files.open, [path])))
