"""The window's end of a worker process: a queue of tasks, whose answers arrive as calls. It never waits."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QProcess, Signal
from shiboken6 import isValid

from app.jobs.events import Failure, line

QUESTIONS = ("status", "page", "draw", "preview", "sort")  # of these, an owner wants only the answer to its last
DIED = (
    "The calculation stopped unexpectedly, most often for lack of memory. Your project is still open, with every "
    "result that was finished. Close other programs or use fewer rows, then try again."
)


@dataclass(eq=False)
class Job:
    """Nothing is called once `owner` is gone."""

    owner: QObject
    task: str
    arguments: dict[str, Any]
    done: Callable[[Any], object]
    failed: Callable[[Failure], object]
    progress: Callable[[Any], object] | None = None
    title: str = ""
    finished: int = 0
    total: int = 0  # of steps, where they are counted
    superseded: bool = False

    @property
    def wanted(self) -> bool:
        return not self.superseded and isValid(self.owner)

    def tidy(self) -> None:
        """Remove the draft that a killed worker left beside the file that it was writing."""
        if target := self.arguments.get("target"):
            from uplift_engine.output import remove_leftovers

            remove_leftovers(target)


class Link(QObject):
    changed = Signal()  # a job has started or ended
    faulted = Signal(object)  # with a Failure that is not the user's to mend

    def __init__(self, role: str, parent: QObject) -> None:
        super().__init__(parent)
        self.role = role
        self.running: Job | None = None
        self.waiting: list[Job] = []
        self.process: QProcess | None = None

    @property
    def jobs(self) -> list[Job]:
        return [job for job in (self.running, *self.waiting) if job]

    def start(self) -> QProcess:
        if self.process is None:
            process = self.process = QProcess(self)
            process.setStandardErrorFile(QProcess.nullDevice())
            process.readyReadStandardOutput.connect(self._read)
            process.finished.connect(self._died)
            process.errorOccurred.connect(self._broke)
            process.start(sys.executable, ["-P", "-m", "app.jobs.worker", self.role])
            return process
        return self.process

    def submit(self, job: Job, title: str = "") -> None:
        """A job with a title is named in the status line."""
        job.title = title
        for other in self.jobs:
            if other.task in QUESTIONS and "target" not in other.arguments:
                other.superseded |= other.owner is job.owner and other.task == job.task
        self.waiting.append(job)
        self._next()

    def cancel(self, kill: bool = True) -> None:
        """Drop every job. A worker in the middle of one is replaced, or else left to finish unheard."""
        jobs, self.waiting = self.jobs, []
        if self.running and kill:
            self._kill()
            self.start()
        for job in jobs:
            wanted, job.superseded = job.wanted, True
            if wanted:
                job.failed(Failure("Cancelled.", "cancelled"))
        self.changed.emit()

    def abandon(self, job: Job) -> None:
        """Replace the worker if it is still on a job that nobody wants, and go on with the others."""
        if job is self.running and not job.wanted:
            self._kill()
            self._next()

    def close(self) -> None:
        self.cancel(kill=False)
        self._kill()
        for dying in self.findChildren(QProcess):
            dying.waitForFinished(2000)

    def _kill(self) -> None:
        process, job, self.process, self.running = self.process, self.running, None, None
        if process:
            process.readyReadStandardOutput.disconnect(self._read)
            process.finished.disconnect(self._died)
            process.errorOccurred.disconnect(self._broke)
            if job:
                process.finished.connect(lambda: job.tidy())
            process.finished.connect(process.deleteLater)
            process.kill()

    def _next(self) -> None:
        self.waiting = [job for job in self.waiting if job.wanted]
        if self.running is None and self.waiting:
            job = self.running = self.waiting.pop(0)
            self.start().write(line(task=job.task, arguments=job.arguments))
        self.changed.emit()

    def _read(self) -> None:
        while self.process and self.running and self.process.canReadLine():
            event = json.loads(bytes(self.process.readLine().data()))
            if event["kind"] != "progress":
                self._end(Failure(**event["value"]) if event["kind"] == "failed" else event["value"])
            elif self.running.progress and self.running.wanted:
                self.running.progress(event["value"])

    def _end(self, answer: object) -> None:
        job, self.running = self.running, None
        try:
            if isinstance(answer, Failure) and answer.code in ("fault", "died") and job and job.wanted:
                self.faulted.emit(answer)
            if job and job.wanted:
                job.failed(answer) if isinstance(answer, Failure) else job.done(answer)
        finally:
            self._next()

    def _died(self) -> None:
        """The next job starts a new worker. Starting one here could go on for ever."""
        process, self.process = self.process, None
        if process:
            process.deleteLater()
        if self.running:
            self.running.tidy()
            self._end(Failure(DIED, "died"))

    def _broke(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._died()
