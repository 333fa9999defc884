"""The results side: the present view, or what stands in its way and the button that removes it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from app.gui.pages.steps import PREDICTORS, ROWS, views_of
from app.gui.results.banner import Answers, banner, empty
from app.gui.results.blocks import FittedTable, widgets
from app.gui.results.chart import ChartView
from app.gui.results.predictors import predictors_table
from app.gui.results.questions import Questions, opening, problem_banner
from app.gui.results.rows import rows_table
from app.gui.results.selectors import Selectors
from app.gui.session import Session
from app.gui.widgets import column, frame, label, named, refill, row, scrolling
from app.jobs.events import Failure
from reports.blocks import Note, Page
from reports.views import VIEWS, Selection, Selector, View
from uplift_engine.questions import Ask


class Results(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.view = session, ROWS
        self.page: Page | None = None
        self.remedies: dict[str, Answers] = {}  # by a view's options, the button that fills its empty page
        self._shown: object = None  # what is on show, so that the same thing is not put up twice
        self.title, self.selectors = label(style="title", wrap=False), Selectors(session)
        self.banners, self.news, self.content = column(), column(), column(spacing=14)
        self.content.setContentsMargins(20, 4, 4, 18)
        self.area = named(scrolling(frame(self.content)), "Results")
        # A bar that came and went would change the width, and every chart would be drawn twice.
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        bar = self.area.verticalScrollBar()
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        self.title.setMinimumHeight(30)
        top = column(row(self.title, None, self.selectors), self.news, self.banners)
        top.setContentsMargins(20, 10, 16, 0)
        self.setLayout(column(top, self.area))
        self.selectors.changed.connect(self.refresh)
        session.updated.connect(self.refresh)
        session.window.builder.changed.connect(self._warn)
        self._warned: object = None
        self._requests = 0  # only the answer to the last is shown
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self._say_working)

    def present(self, view: View) -> None:
        self.view = view
        self.title.setText(view.title)
        self._put(None, None)
        self.area.verticalScrollBar().setValue(0)
        refill(self.news)
        self.refresh()
        self._patience.start(400)

    def reload(self) -> None:
        self._shown = None
        self.session.updated.emit()

    def announce(self, text: str, answers: Answers) -> None:
        refill(self.news, banner(text, "good", {**answers, "Close": lambda: refill(self.news)}))
        self.area.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        session, view, status, window = self.session, self.view, self.session.status, self.session.window
        selection = self.selectors.select(view)
        self._requests += 1
        self._warn()
        if view is ROWS or view is PREDICTORS:
            if self._shown != (shown := (view, session.snapshot.data, view is ROWS or status is None)):
                self._put(shown, *self._own(view))
        elif view.needs != "data" and session.problem and session.problem.asks:
            self._ask(session.problem)
        elif view.needs != "data" and session.problem:
            mend = {} if view.step == "data" or session.lacks_second else {"Go to the data": partial(window.go, "data")}
            self._put("problem", empty(view.title, "This appears once the message above is settled.", mend), None)
        elif view.needs != "data" and not status:
            self._put("checking", empty("Checking the campaign…", ""), None)
        elif view.needs == "models" and status and not status.models:
            self._offer_build()
        else:
            self._request(view, selection, hurried=True)

    def _request(self, view: View, selection: Selection, hurried: bool) -> None:
        """A page that turns out to take long goes to the build worker, so that it holds up no other."""

        def answered(answer: dict[str, Any] | Failure | None) -> None:
            if request != self._requests:
                return
            if answer is None:
                self._put(
                    "slow", empty("Working it out…", "This takes a while. You can use the other pages meanwhile."), None
                )
                self._request(view, selection, hurried=False)
            else:
                self._show(view, answer)

        name, window, request = next(name for name in VIEWS if VIEWS[name] is view), self.session.window, self._requests
        job = self.session.job(self, "page", answered, answered, view=name, selection=selection, hurried=hurried)
        (window.queries if hurried else window.builder).submit(job, f"Working out '{view.title}'")

    def _say_working(self) -> None:
        if self._shown is None:
            self._put("working", empty("Working it out…", ""), None)

    def _own(self, view: View) -> list[QWidget]:
        data = self.session.data
        if view is ROWS and not data.rows:
            return [empty("No rows", "This project was saved without customers' rows.")]
        if view is ROWS:
            return [label(f"{data.rows:,} rows and {len(data.names):,} columns.", "lead"), rows_table(self.session)]
        return [predictors_table(self.session)]

    def _ask(self, problem: Failure) -> None:
        """Half-given answers stay for as long as the questions do."""
        if self._shown != problem:
            self._put(problem, Questions(self.session, [Ask.model_validate(ask) for ask in problem.asks]), None)

    def _offer_build(self) -> None:
        busy = self.session.window.work.building
        text = f"'{self.view.title}' appears here {'as the models finish' if busy else 'once the models are built'}."
        answers = {} if busy else {"Build the models": self.session.window.work.build}
        self._put(text, empty("Building…" if busy else "No models yet", text, answers), None)

    def _show(self, view: View, answer: dict[str, Any] | Failure) -> None:
        if answer == self._shown:
            return
        if isinstance(answer, Failure) and answer.asks:
            self._ask(answer)
            return
        if isinstance(answer, Failure):
            again: Answers = {"Try again": self.refresh} if answer.code in ("cancelled", "died") else {}
            self._put(answer, empty(view.title, answer.text, again), None)
            return
        page = Page.model_validate(answer)
        notes = [block.text for block in page.blocks if isinstance(block, Note)]
        if 0 < len(notes) == len(page.blocks) < 3:  # it only says what would fill it
            roles: Answers = {"Go to the roles": partial(self.session.window.go, "data")}
            remedy = roles if view is VIEWS["campaigns"] else self.remedies.get(view.options)
            self._put(answer, empty(notes[0], " ".join(notes[1:]), remedy), None)
        else:
            before = {view.chart.title: view.image for view in self.findChildren(ChartView) if view.isVisible()}
            self._put(answer, *widgets(self.session, page, self._cut if view.options == "targeting" else None), None)
            for chart in self.findChildren(ChartView):  # the old picture stands in for a moment, to avoid flicker
                chart.image = before.get(chart.chart.title, chart.image)
            for table in self.findChildren(FittedTable):
                table.doubleClicked.connect(self._follow, Qt.ConnectionType.UniqueConnection)
            self.session.commands.view(view, self.selectors.selection)
        self.page = page

    def _follow(self, index: QModelIndex) -> None:
        """A table's line about a model or a variable leads to the step's next view of it."""
        name, session, views = index.siblingAtColumn(0).data(), self.session, views_of(self.view.step)
        kind: Selector = "model" if name in [model.name for model in session.plan.listed()] else "variable"
        at = views.index(self.view)
        found = [view for view in views[at + 1 :] + views[: at + 1] if kind in view.selectors]
        if found and (kind == "model" or name in session.data.names) and session.window.workbench:
            self.selectors.pick(kind, name)
            session.window.workbench.steps.go(found[0])

    def _cut(self, depth: float) -> None:
        self.session.change({"targeting.depth": round(min(max(depth, 0), 1), 2)})

    def _put(self, shown: object, *parts: QWidget | None) -> None:
        self._shown, self.page = shown, None
        refill(self.content, *parts)

    def _warn(self) -> None:
        session, status, window = self.session, self.session.status, self.session.window
        busy = window.work.building
        outdated = bool(status and any(model.outdated for model in status.models))
        behind = status.pending if status and status.models and self.view.needs == "models" else 0
        fresh = self.view.step == "data" and bool(status and not status.models)
        if self._warned == (state := (session.problem, behind, outdated, fresh, busy, self.view.needs == "data")):
            return
        self._warned = state
        build: Answers = {} if busy else {"Build": window.work.build}
        if session.problem and session.problem.asks:
            answer: Answers = {"Answer": window.workbench.show_problem} if window.workbench else {}
            notice = banner(opening(len(session.problem.asks)), "warning", answer)
            refill(self.banners, *[notice] if self.view.needs == "data" else [])
        elif session.problem:
            refill(self.banners, problem_banner(session, session.problem))
        elif behind and outdated:
            refill(
                self.banners,
                banner("Out of date: the options have changed since these models were built.", "warning", build),
            )
        elif behind:
            refill(self.banners, banner(f"{behind:,} more model{'s' * (behind > 1)} to build.", "", build))
        elif fresh and not busy:
            refill(self.banners, banner("Check the roles and the predictors. If they are right, build.", "", build))
        else:
            refill(self.banners)
        if self.view.needs == "models" and status and not status.models and not session.problem:
            self._offer_build()
