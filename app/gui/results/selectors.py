"""The lists above a view that pick its offer, outcome, model and variables."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from app.gui.session import Session
from app.gui.widgets import Choice, frame, label, row
from reports.views import Selection, Selector, View

TITLES: dict[Selector, str] = {
    "offer": "Offer",
    "outcome": "Outcome",
    "model": "Model",
    "variable": "Variable",
    "second_variable": "and",
}


class Selectors(QFrame):
    """What is picked on one view holds on the next. A list with one entry is not shown."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.picked: dict[Selector, object] = {}
        self.selection = Selection()
        self.lists = {name: Choice(partial(self.pick, name), title) for name, title in TITLES.items()}
        self.boxes = {
            name: frame(row(label(TITLES[name], "muted", wrap=False), made, spacing=6))
            for name, made in self.lists.items()
        }
        self.setLayout(row(*self.boxes.values(), spacing=14))

    def pick(self, name: Selector, value: object) -> None:
        self.picked[name] = value
        self.changed.emit()

    def select(self, view: View) -> Selection:
        chosen: dict[str, object] = {}
        for name, made in self.lists.items():
            values = self._values(name, view, chosen) if name in view.selectors else []
            if values:
                chosen[name] = self.picked[name] if self.picked.get(name, ...) in values else values[0]
                titles = [
                    value.capitalize() if value and name == "outcome" else value or "(automatic)" for value in values
                ]
                made.offer(zip(values, titles, strict=True), chosen[name])
                made.setMinimumContentsLength(min(max(map(len, titles)), 15))
                made.updateGeometry()
            self.boxes[name].setVisible(len(values) > 1)
        self.selection = Selection.model_validate(chosen)
        return self.selection

    def _values(self, name: Selector, view: View, chosen: dict[str, object]) -> list[str | None]:
        """The first is the default."""
        session, status = self.session, self.session.status
        if name == "offer":
            return [*status.overview.offers] if status else []
        if name == "outcome":
            return [*session.plan.roles.outcomes]
        if name == "model":
            models = [m for m in status.models if chosen.get("offer", m.offer) == m.offer] if status else []
            models.sort(key=lambda m: (not m.champion, m.outcome != "response"))
            return [*dict.fromkeys(m.name for m in models)]
        predictors = status.overview.predictors if status else ()
        roles = session.plan.roles
        others = [n for n in session.data.names if n not in (roles.group, roles.response, roles.sales, roles.id)]
        return [None, *(predictors if view.needs == "models" else dict.fromkeys([*predictors, *others]))]
