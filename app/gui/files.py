"""Opening and saving. Whatever goes wrong, the open project stays as it was."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from app.gui.autosave import Folder
from app.gui.dialogs import ask, choose_files, choose_target
from app.gui.link import Job
from app.jobs.events import Failure

if TYPE_CHECKING:
    from app.gui.session import Session
    from app.gui.window import Window
    from uplift_engine.data.readers.options import ImportOptions
    from uplift_engine.project.options import Plan

PROJECT = {".uplift": "Uplift projects"}
Then = Callable[[], object] | None


def data_files(*more: str) -> str:
    from uplift_engine.data.readers.options import SUFFIXES

    return f"Data{' and projects' * bool(more)} (*{' *'.join((*more, *SUFFIXES))})"


class Files(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window = window

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in json.loads(str(self.window.settings.value("recent", "[]")))]

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        return self.recent[0].parent if self.recent else Path.cwd()

    @property
    def writing(self) -> Path | None:
        jobs = [job for link in (self.window.builder, self.window.queries) for job in link.jobs]
        return next((job.arguments["target"] for job in jobs if "target" in job.arguments), None)

    def suggested(self, ending: str) -> Path:
        session = self.window.session
        name = session.path.stem if session and session.path else session.name.split(".")[0] if session else ""
        return self.folder / f"{name.replace('/', ' ')}{ending}"

    def leaving(self, then: Callable[[], object], force: bool = False) -> None:
        """Go on, once the user has had the chance to save."""
        if self.writing and not force:
            ask(
                self.window,
                f"{self.writing.name} is still being written.",
                {"Stop it": lambda: self.leaving(then, True)},
            )
        elif (session := self.window.session) and session.unsaved:
            answers = {"Save": lambda: self.save(then), "Don't save": then}
            what = (
                f"your changes to {session.path.name}" if session.path else f"your work on {session.name} as a project"
            )
            ask(self.window, f"Save {what}?", answers)
        else:
            then()

    def browse(self, projects: bool = False) -> None:
        kinds = "Uplift projects (*.uplift)" if projects else data_files(".uplift")
        self.leaving(lambda: choose_files(self.window, "Open", self.folder, kinds, self.open, several=not projects))

    def open(self, paths: list[Path], source: "ImportOptions | None" = None, plan: "Plan | None" = None) -> None:
        """Open a project, or stack data files. With a plan, it is run on them."""
        paths = [path.absolute() for path in paths]

        def opened(session: "Session") -> None:
            if len(paths) == 1:
                self._remember(paths[0])
            if plan:
                self.window.work.build()
            elif source is None and any(notice.code == "missing-codes" for notice in session.data.source.notices):
                self.reread()

        def failed(failure: Failure) -> None:
            review = partial(self.review, paths, source, lambda source: self.open(paths, source, plan))
            if failure.code in ("date-order", "decimal"):
                review()
            else:
                self.report(failure, {"Import settings…": review} if all(map(Path.exists, paths)) else None)

        if project := next((path for path in paths if path.suffix.lower() in PROJECT), None):
            paths = [project]
            self._open("open_project", project.name, opened, self.report, path=project)
        else:
            self._open("open_data", paths[0].name, opened, failed, paths=paths, source=source or {}, plan=plan)

    def open_example(self) -> None:
        self._open("open_example", "the example", lambda _: self.window.work.build(), self.report)

    def rerun(self) -> None:
        """The same plan on other data, as a new project."""
        if session := self.window.session:
            chosen = partial(self.open, source=session.plan.source.changed({"sheet": None}), plan=session.plan)
            title = "Run this project on another file"
            self.leaving(lambda: choose_files(self.window, title, self.folder, data_files(), chosen, several=True))

    def reread(self) -> None:
        """Read the project's files again with other settings, as an edit that can be undone."""
        if not (session := self.window.session):
            return

        def adopt(answer: dict[str, Any]) -> None:
            read = session.snapshot.model_validate(answer["snapshot"])
            session.replace(data=read.data, plan=read.plan)

        def read(source: "ImportOptions") -> None:
            job = session.job(
                session, "open_data", adopt, self.report, paths=paths, source=source, plan=session.plan, again=True
            )
            self.window.builder.submit(job, f"Reading {paths[0].name}")

        paths = session.paths
        self.review(paths, session.plan.source, read)

    def choose_second(self) -> None:
        """The file to validate on."""
        if not (session := self.window.session):
            return

        def chosen(paths: list[Path]) -> None:
            def done(name: str) -> None:
                session.replace(validation_data=name)

            job = session.job(session, "open_validation", done, self.report, path=paths[0])
            self.window.builder.submit(job, f"Reading {paths[0].name}")

        choose_files(self.window, "The validation file", self.folder, data_files(), chosen)

    def save(self, then: Then = None) -> None:
        if (session := self.window.session) and session.path:
            self._save(session, then, session.path, session.stamp)
        else:
            self.save_as(then)

    def save_as(self, then: Then = None) -> None:
        if session := self.window.session:
            chosen = partial(self._save, session, then)
            choose_target(self.window, "Save the project", self.suggested(".uplift"), PROJECT, chosen)

    def save_for_sharing(self) -> None:
        def chosen(path: Path) -> None:
            if session := self.window.session:
                if session.path and session.path.resolve() == path.resolve():
                    ask(self.window, "That would replace the project itself and lose its rows. Choose another name.")
                    return
                done = partial(self.window.log.write, f"{path} was saved without customers' rows.")
                job = session.job(session, "save", lambda _: done(), self.report, target=path, rows=False)
                self.window.queries.submit(job, f"Saving {path.name}")

        choose_target(self.window, "Save a copy without rows", self.suggested(" (no rows).uplift"), PROJECT, chosen)

    def report(self, failure: Failure, answers: dict[str, Callable[[], object]] | None = None) -> None:
        if failure.code != "cancelled":
            if failure.code not in ("fault", "died"):
                self.window.log.write(failure.text, "error")
            ask(self.window, failure.text, answers)

    def _open(
        self,
        task: str,
        name: str,
        opened: Callable[["Session"], object],
        failed: Callable[[Failure], object],
        **arguments: Any,
    ) -> None:
        def done(note: dict[str, Any]) -> None:
            opened(self.window.adopt(folder, note))

        def gave_up(failure: Failure) -> None:
            folder.remove()
            failed(failure)

        try:
            folder = Folder.new(self.window.home)
        except OSError as error:
            self.report(Failure(f"The working copy cannot be kept in {self.window.home}: {error.strerror}."))
            return
        self.window.builder.cancel()
        self.window.builder.submit(
            Job(self, task, {"folder": folder.path, **arguments}, done, gave_up), f"Opening {name}"
        )

    def review(
        self, paths: list[Path], source: "ImportOptions | None", accepted: Callable[["ImportOptions"], object]
    ) -> None:
        from app.gui.forms.importing import ImportSheet

        ImportSheet(self.window, paths, source, accepted)

    def _save(self, session: "Session", then: Then, path: Path, expected: str = "") -> None:
        state = session.snapshot, session.fits

        def done(stamp: str) -> None:
            for later in self.window.queries.waiting:  # a second save must not take this one for another window's
                if later.arguments.get("target") == path and later.arguments.get("expected"):
                    later.arguments["expected"] = stamp
            session.saved(path, stamp, state)
            self._remember(path)
            self.window.log.write(f"{path} was saved.")
            if then:
                self.leaving(then)  # there may have been an edit meanwhile

        def failed(failure: Failure) -> None:
            answers: dict[str, Callable[[], object]] = {"Save under another name…": lambda: self.save_as(then)}
            if failure.code == "changed-on-disk":
                answers["Replace their version"] = lambda: self._save(session, then, path)
            self.report(failure, answers)

        job = session.job(session, "save", done, failed, target=path, expected=expected)
        self.window.queries.submit(job, f"Saving {path.name}")

    def _remember(self, path: Path) -> None:
        self.window.settings.setValue("recent", json.dumps([*map(str, dict.fromkeys([path, *self.recent]))][:8]))
