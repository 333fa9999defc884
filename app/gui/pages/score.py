"""The Score step's own controls: score a file, or write the model as code."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFrame

from app.gui.dialogs import choose_files, choose_target
from app.gui.files import data_files
from app.gui.session import Session
from app.gui.widgets import Choice, button, column, frame, label
from app.jobs.events import Failure
from uplift_engine.scoring.options import LANGUAGES

if TYPE_CHECKING:
    from uplift_engine.data.readers.options import ImportOptions

LISTS = {".csv": "CSV", ".xlsx": "Excel workbook", ".parquet": "Parquet"}


class Scoring(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.files = session, session.window.files
        self.model, self.language = Choice(lambda _: None, "Score with"), Choice(lambda _: None, "Language")
        self.model.setToolTip("By default the Target step's advice, or without costs the champion.")
        self.language.offer([(name, title) for name, (title, _) in LANGUAGES.items()], "sas")
        score = button("Score a file…", self.choose, "primary", "Write the list of whom to contact (SAS: Score node).")
        code = button("Save the score code…", self._code, help="To score customers where they are stored.")
        self.code = frame(column(label("Score code", "title"), self.language, code))
        self.setLayout(column(column(label("Score with", "muted"), self.model, spacing=3), score))
        session.updated.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        status = self.session.status
        several = bool(status and len(status.overview.offers) > 1)
        fits = [fit for fit in status.models if not fit.error] if status else []
        models = {(fit.name, fit.offer): f"{fit.offer}: " * several + fit.name for fit in fits}
        current = self.model.value if self.model.value in models else None
        self.model.offer([(None, "Advice or champion"), *models.items()], current)

    @property
    def _which(self) -> tuple[list[str], dict[str, Any]]:
        """The chosen model, as words of a command and as arguments of a task."""
        if isinstance(chosen := self.model.value, tuple):
            return ["--model", chosen[0], "--offer", chosen[1]], {"model": chosen[0], "offer": chosen[1]}
        return [], {}

    def choose(self) -> None:
        def chosen(paths: list[Path]) -> None:
            suggested = paths[0].with_name(f"{paths[0].name.split('.')[0]} scored.csv")
            choose_target(self.window(), "Save the list", suggested, LISTS, lambda path: self._score(paths[0], path))

        choose_files(self.window(), "The customers to score", self.files.folder, data_files(), chosen)

    def _score(self, path: Path, target: Path) -> None:
        def again(source: "ImportOptions") -> None:
            self.session.change({"scoring.source": source})
            self._score(path, target)

        def failed(failure: Failure) -> None:
            if failure.code in ("date-order", "decimal"):
                self.files.review([path], self.session.plan.scoring.source, again)
            else:
                self.files.report(failure)

        words, which = self._which
        self.session.window.work.write("score", target, [path, *words], failed, path=path, **which)

    def _code(self) -> None:
        language = next(name for name in LANGUAGES if name == self.language.value)
        (title, suffix), (words, which) = LANGUAGES[language], self._which

        def chosen(path: Path) -> None:
            self.session.window.work.write("code", path, [*words, "--language", language], language=language, **which)

        choose_target(self.window(), "Save the score code", self.files.suggested(suffix), {suffix: title}, chosen)
