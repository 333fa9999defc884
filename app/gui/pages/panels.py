"""The options side of each step."""

from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from app.gui.forms.filters import Filters
from app.gui.forms.form import Form
from app.gui.forms.models import Models
from app.gui.forms.picker import FilePicker
from app.gui.pages.score import Scoring
from app.gui.results.pane import Results
from app.gui.session import Session
from app.gui.widgets import button, column, frame, label, named, tip
from reports.views import View
from uplift_engine.data.options import DesignOptions
from uplift_engine.project.options import Plan


def panel(session: Session, view: View, results: Results) -> QWidget | None:
    """What the step always shows, then the view's own options."""
    parts: list[QWidget] = []
    if view.step == "data":
        roles = Form(session, "roles", skip=("exclude", "include", "filters", *DesignOptions.model_fields))
        parts = [label("Roles", "title"), roles, Filters(session)]
        if view.options == "roles":
            design = Form(session, "roles", only=DesignOptions.model_fields, fold=False)
            parts += [label("How it was run", "title"), design]
        parts += [button("Import settings…", session.window.files.reread, "link")] * bool(session.paths)
    elif view.step == "models":
        parts = [label("Models", "title"), Models(session, results.selectors), Form(session, "fitting.tuning")]
    elif view.step == "validate" and not view.options:
        parts = [label("Validation", "title"), Form(session, "validation"), SecondFile(session)]
    elif view.options == "scoring":
        scoring = Scoring(session)
        form = Form(session, "scoring", skip=("kinds", "source_column"))
        parts = [label("Scoring", "title"), scoring, form, scoring.code]
        results.remedies["scoring"] = {"Score a file…": scoring.choose}
    elif view.options:
        form = Form(session, view.options, skip=("cuts",))
        parts = [label(Plan.model_fields[view.options].title or "", "title"), form]
        if isinstance(picker := form.findChild(FilePicker), FilePicker):
            results.remedies[view.options] = {"Choose the file…": picker.pick.click}
        parts += [Cuts(session, results)] if view.options == "breakdown" else []
        parts += [Form(session, "report", only=["currency"])] if view.options == "targeting" else []
    return frame(column(*parts, None, spacing=10, margin=16)) if parts else None


class SecondFile(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.name = session, label()
        self.setLayout(column(self.name, button("Choose the second file…", session.window.files.choose_second)))
        session.edited.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        self.setHidden(self.session.plan.validation.method != "file")
        second = self.session.second
        self.name.setText(f"{second.source.name}: {second.rows:,} rows" if second else "No file is chosen yet.")


class Cuts(QFrame):
    """The cut points of the variable on show."""

    def __init__(self, session: Session, results: Results) -> None:
        super().__init__()
        self.session, self.selectors = session, results.selectors
        self.title = label(style="muted")
        self.line = named(QLineEdit(), "Cut points")
        self.line.editingFinished.connect(self._change)
        self.setToolTip(tip(type(session.plan.breakdown).model_fields["cuts"].description or ""))
        self.setLayout(column(self.title, self.line, spacing=3))
        session.edited.connect(self.refresh)
        self.selectors.changed.connect(self.refresh)
        self.refresh()

    @property
    def variable(self) -> str:
        name, data = self.selectors.picked.get("variable"), self.session.data
        return str(name) if name in data.names and data.kind(str(name)) in ("number", "date") else ""

    def refresh(self) -> None:
        name = self.variable
        cuts = self.session.plan.breakdown.cuts.get(name, ())
        self.title.setText(
            f"Cut points of '{name}'" if name else "Pick a number or date variable to set its cut points."
        )
        self.line.setVisible(bool(name))
        self.line.setText(cuts if isinstance(cuts, str) else ", ".join(cuts))
        dates = name and self.session.data.kind(name) == "date"
        example = "2026-01-01, 2026-07-01" if dates else "100, 250, 500"
        self.line.setPlaceholderText(f"Such as {example}")

    def _change(self) -> None:
        if self.variable and self.line.isModified():
            cuts = {name: points for name, points in self.session.plan.breakdown.cuts.items() if name != self.variable}
            points = [point.strip() for point in self.line.text().split(",") if point.strip()]
            self.session.change({"breakdown.cuts": cuts | ({self.variable: points} if points else {})})
