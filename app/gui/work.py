"""The long tasks on the open project. They run on the build worker, where Cancel can stop them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from app.gui.dialogs import choose_target
from app.jobs.events import Failure

if TYPE_CHECKING:
    from app.gui.window import Window

REPORTS = {".xlsx": "Excel workbook", ".pdf": "PDF"}


class Work:
    def __init__(self, window: "Window") -> None:
        self.window = window

    @property
    def building(self) -> bool:
        return any(job.task == "build" for job in self.window.builder.jobs)

    def build(self, then: Callable[[], object] | None = None) -> None:
        """Fit what is missing or outdated. A first build moves on to its results."""
        window, session, workbench = self.window, self.window.session, self.window.workbench
        if not (session and workbench):
            return
        started_on, plan = workbench.view, session.plan

        def progress(step: dict[str, Any]) -> None:
            job.finished, job.total = step["done"], step["total"] * (0 < step["done"] < step["total"])
            job.title = f"Fitting models: {step['done']} of {step['total']} done"
            self._log_notices(step["notices"])
            window.refresh()
            if step["done"]:
                session.fitted()

        def done(_: object) -> None:
            window.log.write("The build is finished." if job.finished else "Every model is up to date.")
            if job.finished:
                session.commands.build(plan)
            if then:
                then()
            elif workbench.view is started_on and started_on.step == "data":
                workbench.steps.go("validate")
            session.refresh()

        def failed(failure: Failure) -> None:
            if window.session is not session:
                return
            if failure.code == "cancelled":
                window.log.write("The build was cancelled. Models that had finished are kept.")
            elif session.problem and session.problem.text == failure.text:
                workbench.show_problem()
                window.log.write(failure.text, "error")
            else:
                window.files.report(failure)
            session.refresh()

        job = session.job(session, "build", done, failed)
        job.progress = progress
        window.builder.submit(job, "Preparing the build")

    def _log_notices(self, notices: list[dict[str, Any]]) -> None:
        from uplift_engine.messages import Notice  # which the start page must not wait for

        for notice in map(Notice.model_validate, notices):
            self.window.log.write(notice.with_examples, notice.level)

    def export(self, suffix: str) -> None:
        def chosen(path: Path) -> None:
            self.write("report", path, [])

        suggested = self.window.files.suggested(f" report{suffix}")
        choose_target(self.window, "Export the report", suggested, {suffix: REPORTS[suffix]}, chosen)

    def write(
        self,
        task: str,
        target: Path,
        words: Sequence[object],
        failed: Callable[[Failure], object] | None = None,
        **arguments: Any,
    ) -> None:
        """Bring the models up to date, then run a task that writes `target`. `words` complete its logged command."""
        window, session, workbench = self.window, self.window.session, self.window.workbench
        if not (session and workbench):
            return

        plan = session.plan

        def progress(rows: int) -> None:
            job.title = f"Writing {target.name}: {rows:,} rows"
            window.refresh()

        def done(answer: Any) -> None:
            session.commands.step(plan, task, *words, "-o", target)
            window.log.write(f"{target} was written.")
            if task in ("report", "score"):
                self._log_notices(answer)
            shown = {"Show the folder": lambda: _show(target.parent)}
            opened = {"Open it": lambda: _show(target)} if target.suffix in (*REPORTS, ".csv") else {}
            workbench.results.announce(f"{target.name} was written.", opened | shown)
            session.fits += task == "score"  # its summary is kept with the project
            session.refresh()

        def run() -> None:
            window.builder.submit(job, f"Writing {target.name}")

        job = session.job(session, task, done, failed or window.files.report, target=target, **arguments)
        job.progress = progress
        self.build(run) if session.data.rows else run()


def _show(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
