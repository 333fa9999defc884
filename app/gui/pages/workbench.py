"""An open project: the steps, the options of the present view, and its results."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget, QWidget

from app.gui.actions import STEPS
from app.gui.dialogs import Sheet
from app.gui.forms.form import Draft, Form
from app.gui.pages.panels import panel
from app.gui.pages.steps import PREDICTORS, ROWS, Steps
from app.gui.results.pane import Results
from app.gui.session import Session
from app.gui.widgets import column, frame, row, scrolling
from reports.views import VIEWS, View


class Workbench(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.view = session, ROWS
        self.steps, self.results, self.options = Steps(self._show), Results(session), QStackedWidget()
        self._panels: dict[tuple[str, str], QWidget | None] = {}
        self._folded = False
        self.side = frame(column(self.options), "panel")
        self.side.setMinimumWidth(250)
        split = QSplitter(handleWidth=0)
        split.addWidget(self.side)
        split.addWidget(self.results)
        split.setStretchFactor(1, 1)
        split.setCollapsible(1, False)
        split.setSizes([256, 900])
        self.setLayout(row(self.steps, split, spacing=0))
        session.updated.connect(self._mark)
        session.updated.connect(self._open_on_questions, Qt.ConnectionType.SingleShotConnection)
        self._mark()
        self.steps.go("validate" if session.path else "data")

    def edit_settings(self) -> None:
        """The plan's options that belong to no step."""
        keys = ("seed", "goal", "report")
        draft = Draft(self.session, self.session.plan)
        sheet = Sheet(
            self, "Project settings", "Apply", lambda: self.session.change({k: draft.option(k) for k in keys})
        )
        sheet.present(Form(draft, "", only=keys, fold=False))

    def toggle_options(self) -> None:
        """Folded away, they leave room for a wide table."""
        self._folded = not self._folded
        self._show(self.view)

    def _show(self, view: View) -> None:
        self.view = view
        if (key := (view.step, view.options)) not in self._panels:
            content = panel(self.session, view, self.results)
            made = self._panels[key] = content and scrolling(content)
            if made:
                self.options.addWidget(made)
        if shown := self._panels[key]:
            self.options.setCurrentWidget(shown)
        self.side.setVisible(bool(shown) and not self._folded)
        self.results.present(view)

    def show_problem(self) -> None:
        """Go to where the campaign's problem can be settled."""
        problem = self.session.problem
        self.steps.go(VIEWS["how-run"] if problem and problem.asks else "data")

    def _open_on_questions(self) -> None:
        """A file that raises questions opens on them, unless the user has already moved on."""
        problem = self.session.problem
        if problem and problem.asks and self.view is PREDICTORS:
            self.show_problem()

    def _mark(self) -> None:
        status, states = self.session.status, {}
        if self.session.problem:
            states["validate" if self.session.lacks_second else "data"] = "warning"
        elif status:
            doubtful = any(check.status == "warning" for check in status.overview.checks)
            states = {"data": "warning" if doubtful else "good", "explore": "good"}
            if status.models and not self.session.window.work.building:
                states |= dict.fromkeys(list(STEPS)[2:4], "warning" if status.pending else "good")
                done = {"target": status.costed, "score": status.scored}
                states |= {step: "good" for step in done if done[step] and not status.pending}
        self.steps.mark(states)
