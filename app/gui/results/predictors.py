"""Every column, with whether it is a predictor and why not. A tick changes the plan."""

from fnmatch import fnmatchcase
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from app.gui import theme
from app.gui.results.cells import Grid, Index, Role
from app.gui.results.table import TableView
from app.gui.session import Session
from app.gui.widgets import button, column, frame, label, named, row
from uplift_engine.data.options import Roles

USE, KIND, WHY = range(3)
_ROLES = ("group", "response", "sales", "id", "date", "campaign", "count", "weight")
_BY_USER = "you left it out"


class Predictors(Grid):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.dataset = session, session.data
        self.titles = ["Use as a predictor", "Kind", "Note"]
        self.helps = ["Ticked columns go into the models (SAS: input).", "", ""]
        self.numeric = [False] * 3
        self._read()
        self.names = sorted(session.data.names, key=lambda n: (n not in self.suspects, n in self.roles, self.used(n)))
        self.length = len(self.names)
        session.updated.connect(self._update)
        session.edited.connect(self._update)

    @property
    def summary(self) -> str:
        if not self.session.status:
            return f"{self.length:,} columns, not yet checked for IDs and give-aways."
        used = sum(map(self.used, self.names))
        return f"{used:,} of {self.length:,} columns are predictors, for {self.dataset.rows:,} rows."

    def used(self, name: str) -> bool:
        return name not in self.roles and name not in self.left_out

    def tick(self, names: set[str], ticked: bool) -> None:
        """A pattern that must lose a column is spelled out."""
        if ticked:
            include, exclude = self.included | (names - self.excluded), self.excluded - names
        else:
            include, exclude = self.included - names, self.excluded | names
        self.session.change({"roles.include": sorted(include), "roles.exclude": sorted(exclude)})

    def value(self, row: int, column: int) -> str:
        name = self.names[row]
        if column != WHY:
            return name if column == USE else self.dataset.kind(name).capitalize()
        if name in self.roles:
            return f"Its role: {self.roles[name]}"
        if why := self.left_out.get(name):
            return why.capitalize() if why == _BY_USER else f"Left out: {why}"
        if name in self.suspects:
            return "Named like an outcome or the group. Untick it if it is known only afterwards."
        return (
            "You said that it was known before the campaign" if name in self.known else self.dataset.notes(name).label
        )

    def wraps(self, column: int) -> bool:
        return column == WHY

    def longest(self, column: int) -> list[str]:
        """With room for the tick. The notes take what is left."""
        if column == USE:
            return ["MM" + text for text in (self.titles[USE], *sorted(self.names, key=len)[-8:])]
        return ["note " * 30] if column == WHY else ["Category"]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Role.CheckStateRole and index.column() == USE and name not in self.roles:
            return Qt.CheckState.Checked if self.used(name) else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and (name in self.suspects or not self.used(name)):
            return theme.colour("warning" if self.used(name) else "muted")
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = self.names[index.row()]
        self.tick({name}, not self.used(name))
        return True

    def _matched(self, patterns: tuple[str, ...]) -> set[str]:
        names = set(self.dataset.names)
        loose = [pattern.lower() for pattern in set(patterns) - names]
        return {name for name in names if any(fnmatchcase(name.lower(), p) for p in loose)} | (names & set(patterns))

    def _read(self) -> None:
        session, roles = self.session, self.session.plan.roles
        overview = session.status.overview if session.status else None
        self.roles = {getattr(roles, role): str(Roles.model_fields[role].title).lower() for role in _ROLES}
        self.excluded, self.included, self.known = map(
            self._matched, (roles.exclude, roles.include, roles.known_before)
        )
        self.left_out = dict(overview.left_out) if overview else {}
        if not session.settled or session.problem:  # show the user's own ticks at once
            checked = {name: why for name, why in self.left_out.items() if why != _BY_USER}
            unwanted = checked | dict.fromkeys(self.excluded, _BY_USER)
            self.left_out = {name: why for name, why in unwanted.items() if name not in self.included}
        self.suspects = set(overview.suspects if overview else ())

    def _update(self) -> None:
        if self.dataset is self.session.data:
            self._read()
            self.dataChanged.emit(self.index(0, 0), self.index(self.length - 1, WHY))


def predictors_table(session: Session) -> QWidget:
    table, grid = named(TableView(), "Predictors"), Predictors(session)
    table.present(grid)
    summary = label(grid.summary, "lead")
    grid.dataChanged.connect(lambda: summary.setText(grid.summary))
    search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
    search.setFixedWidth(200)

    def listed(name: str) -> bool:
        return search.text().strip().lower() in name.lower()

    def narrow() -> None:
        for place, name in enumerate(grid.names):
            table.setRowHidden(place, not listed(name))

    def tick(ticked: bool) -> None:
        changed = grid.excluded - grid.included if ticked else filter(grid.used, grid.names)
        grid.tick(set(filter(listed, changed)), ticked)

    search.textChanged.connect(narrow)
    tools = row(
        label("Keep only what was known before the offer went out.", "muted"),
        button("Tick all", lambda: tick(True), "link", "Those listed, except any that a check left out."),
        button("Untick all", lambda: tick(False), "link", "Those listed. Search first, to leave out a family."),
        search,
    )
    tools.setStretch(0, 1)
    return frame(column(summary, tools, table))
