"""The list of models, and the dialog that adds or edits one."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from app.gui import theme
from app.gui.dialogs import Sheet
from app.gui.forms.form import Draft, Form
from app.gui.results.selectors import Selectors
from app.gui.session import Session
from app.gui.widgets import Choice, button, column, frame, label, named, refill, row, scrolling, tip
from uplift_engine.learners.options import LEARNERS
from uplift_engine.methods.benchmark import gubela_models
from uplift_engine.methods.options import METHODS, ModelOptions, why_not


class Models(QFrame):
    def __init__(self, session: Session, selectors: Selectors) -> None:
        super().__init__()
        self.session, self.selectors = session, selectors
        self.list = named(QListWidget(), "Models")
        self.list.setMinimumHeight(290)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemActivated.connect(lambda: self._edit(self.list.currentRow()))
        self.list.itemClicked.connect(lambda: selectors.pick("model", self._models[self.list.currentRow()].name))
        self.remove = button("Remove", self._remove)
        edit = button("Edit…", lambda: self._edit(self.list.currentRow()))
        edits = row(button("Add…", lambda: self._edit(None)), edit, self.remove)
        champion = button(
            "Make it the champion", self._promote, help=ModelOptions.model_fields["champion"].description or ""
        )
        about = "Add every strategy of Gubela et al. with every learner, and build. Cancel keeps those that finish."
        self.setLayout(column(self.list, edits, champion, button("Compare every strategy", self._compare, help=about)))
        session.edited.connect(self.refresh)
        session.updated.connect(self.refresh)
        selectors.changed.connect(self._follow)
        self.refresh()
        self._follow()

    def refresh(self) -> None:
        plan, status = self.session.plan, self.session.status
        current, top = self.list.currentRow(), self.list.verticalScrollBar().value()
        champions = [model.name for outcome in plan.roles.outcomes for model in plan.succession(outcome)[:1]]
        self.list.clear()
        for model in plan.listed():
            fits = [fit for fit in status.models if fit.name == model.name] if status else []
            error = model.problem(plan.roles.outcomes) or next(
                (f.error for f in fits if not f.outdated and f.error), ""
            )
            outdated = any(fit.outdated for fit in fits)
            state = "failed" if error else "out of date" if outdated else "built" if fits else "not built"
            champion = any(fit.champion for fit in fits) if fits else model.name in champions
            item = QListWidgetItem(
                f"{model.name}\n{str(model.outcome).capitalize()}{' champion ★' * champion} · {state}", self.list
            )
            item.setToolTip(tip(error or f"{model.spec}\n{METHODS[model.method].help}"))
            if error or outdated:
                item.setForeground(theme.colour("bad" if error else "warning"))
        if current < 0:
            current = next((n for n, model in enumerate(plan.listed()) if model.name in champions), 0)
        self.list.setCurrentRow(min(current, self.list.count() - 1))
        self.list.verticalScrollBar().setValue(top)
        self.remove.setEnabled(self.list.count() > 1)

    @property
    def _models(self) -> list[ModelOptions]:
        return list(self.session.plan.listed())

    def _follow(self) -> None:
        """The buttons act on the model whose results are on show."""
        if (name := self.selectors.picked.get("model")) in (names := [model.name for model in self._models]):
            self.list.setCurrentRow(names.index(str(name)))

    def _edit(self, index: int | None) -> None:
        def keep(model: ModelOptions) -> None:
            models = self._models
            place = len(models) if index is None else index
            self.session.change({"models": [*models[:place], model, *models[place + 1 :]]})
            self.list.setCurrentRow(place)

        adding = index is None or index < 0
        ModelSheet(self, ModelOptions(method="two-model") if adding else self._models[index or 0], adding, keep)

    def _compare(self) -> None:
        if self.session.plan.roles.outcomes:
            self.session.replace(plan=gubela_models(self.session.plan))
        self.session.window.work.build()

    def _remove(self) -> None:
        self.session.change({"models": [m for index, m in enumerate(self._models) if index != self.list.currentRow()]})

    def _promote(self) -> None:
        models = self._models
        chosen = models[self.list.currentRow()]
        ranked = [m.changed({"champion": m is chosen}) if m.outcome == chosen.outcome else m for m in models]
        self.session.change({"models": ranked})


class ModelSheet(Sheet):
    def __init__(
        self, models: Models, model: ModelOptions, adding: bool, keep: Callable[[ModelOptions], object]
    ) -> None:
        title, verb = ("Add a model", "Add") if adding else ("Edit the model", "Apply")
        super().__init__(models, title, verb, lambda: keep(self._finished()))
        self.plan = plan = models.session.plan
        self.model = model.settled(plan.roles.outcomes)
        self.fitting = Draft(models.session, plan.fitting_of(model))
        self.name = named(QLineEdit(model.name * (model.name != model.spec)), "Name")
        self.outcome = Choice(lambda value: self._choose(outcome=value), "Outcome")
        self.method = Choice(lambda value: self._choose(method=value), "Method")
        self.learner = Choice(lambda value: self._choose(learner=value), "Learner")
        self.about, self.groups = label(style="small"), column(spacing=10)
        fields = {"Outcome": self.outcome, "Method": self.method, "Learner": self.learner, "Name": self.name}
        left = column(*(column(label(name, "muted"), made, spacing=3) for name, made in fields.items()), spacing=10)
        left.addWidget(self.about)
        left.addStretch(1)
        body = row(left, scrolling(frame(self.groups)), spacing=24)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self._choose()
        self.present(body, width=680, height=540)

    def _choose(self, **changes: object) -> None:
        """A learner that the new method or outcome cannot take gives way to one that it can."""
        model, outcomes = self.model.model_copy(update=changes), self.plan.roles.outcomes
        outcome = model.outcome or "response"
        usual = model.model_copy(update={"learner": None}).settled(outcomes).learner
        learners = [model.learner, usual, *LEARNERS]
        learner = next((name for name in learners if not why_not(model.method, name, outcome)), usual)
        model = self.model = model.model_copy(update={"learner": learner})
        self.outcome.offer([(name, name.capitalize()) for name in outcomes], outcome)
        reasons = {name: [why_not(name, other, outcome) for other in (None, *LEARNERS)] for name in METHODS}
        methods = {
            name: (m.label, m.help, reasons[name][0] if all(reasons[name]) else None) for name, m in METHODS.items()
        }
        _offer(self.method, methods, model.method)
        _offer(
            self.learner,
            {n: (m.label, m.help, why_not(model.method, n, outcome)) for n, m in LEARNERS.items()},
            learner,
        )
        self.learner.setEnabled(learner is not None)
        self.name.setPlaceholderText(model.spec)
        problem = model.problem(outcomes)
        helps = [part.help for part in (METHODS.get(model.method), LEARNERS.get(learner or "")) if part]
        self.about.setText(problem or "\n\n".join(helps))
        self.ok.setEnabled(problem is None)
        refill(self.groups, Form(self.fitting, "", only=model.groups), None)

    def _finished(self) -> ModelOptions:
        shared = {key: value for key, _, value in self.plan.fitting.settings()}
        own = {key: value for key, _, value in self.fitting.value.settings() if key.split(".")[0] in self.model.groups}
        overrides = {key: value for key, value in own.items() if value != shared[key]}
        return self.model.model_copy(update={"name": self.name.text().strip(), "overrides": overrides})


def _offer(choice: Choice, entries: dict[str, tuple[str, str, str | None]], current: str | None) -> None:
    """Each entry is a label, its help, and the reason why it is greyed, if it is."""
    choice.offer([(name, title) for name, (title, _, _) in entries.items()], current)
    if isinstance(items := choice.model(), QStandardItemModel):
        for index, (_, help, reason) in enumerate(entries.values()):
            items.item(index).setEnabled(reason is None)
            items.item(index).setToolTip(tip(reason or help))
