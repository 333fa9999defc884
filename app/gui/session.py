"""The open project: its plan with undo, its mapped data, and the state of its results."""

from collections.abc import Callable, Mapping
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow.compute as pc
from PySide6.QtCore import QObject, QTimer, Signal

from app.gui.autosave import Folder
from app.gui.commands import Commands
from app.gui.link import Job
from app.jobs.events import Failure
from app.jobs.state import Snapshot, Status
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.project.options import Plan

if TYPE_CHECKING:
    from app.gui.window import Window

MOST_VALUES = 200


class Session(QObject):
    edited = Signal()  # the snapshot has changed
    updated = Signal()  # `status` or `problem` has

    def __init__(self, window: "Window", folder: Folder, note: dict[str, Any]) -> None:
        super().__init__(window)
        self.window, self.folder = window, folder
        self.snapshot = Snapshot.model_validate(note["snapshot"])
        self.data = Snapshot.mapped(folder.path / self.snapshot.data)
        self.path = Path(note["path"]) if note.get("path") else None
        self.stamp: str = note.get("stamp", "")
        self.status: Status | None = None  # the last that could be worked out
        self.problem: Failure | None = None
        self.settled = False  # `status` or `problem` is that of the present snapshot
        self.past: list[Snapshot] = []
        self.future: list[Snapshot] = []
        self.fits = 0  # counts the models that have arrived
        self._saved = None if note.get("unsaved") else (self.snapshot, 0)
        self.commands = Commands(self)
        self._soon = QTimer(self)
        self._soon.timeout.connect(self.refresh)
        self._values: dict[tuple[str, str], list[str]] = {}

    @property
    def plan(self) -> Plan:
        return self.snapshot.plan

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.data.source.name or "Untitled"

    @property
    def paths(self) -> list[Path]:
        return [Path(name) for name in self.data.source.paths]

    @property
    def second(self) -> Dataset | None:
        """The file that validates."""
        name = self.snapshot.validation_data
        return Snapshot.mapped(self.folder.path / name) if name and self.plan.validation.method == "file" else None

    @property
    def lacks_second(self) -> bool:
        return self.plan.validation.method == "file" and not self.snapshot.validation_data

    @property
    def unsaved(self) -> bool:
        return self._saved != (self.snapshot, self.fits)

    def option(self, key: str) -> Any:
        return reduce(getattr, filter(None, key.split(".")), self.plan)

    def values(self, column: str | None) -> list[str]:
        """A column's values to pick from. Of a column with very many, only the first."""
        if column is None or column not in self.data.names:
            return []
        if (key := (self.snapshot.data, column)) not in self._values:
            cells = self.data.table[column]
            found = pc.unique(cells[:20_000])
            found = (pc.unique(cells) if len(found) < MOST_VALUES else found).drop_null()[:MOST_VALUES]
            self._values[key] = [v if isinstance(v, str) else value_key(v) for v in sorted(found.to_pylist())]
        return self._values[key]

    def change(self, changes: Mapping[str, Any]) -> None:
        """Edit the plan by dotted keys. Raises UpliftError for a value that an option cannot take."""
        if changes.get("roles.group", self.plan.roles.group) != self.plan.roles.group:
            of_the_groups: dict[str, Any] = {"control": None, "offers": (), "also_control": (), "group_sizes": {}}
            changes = {f"roles.{name}": value for name, value in of_the_groups.items()} | dict(changes)
        if changes.get("roles.response", self.plan.roles.response) != self.plan.roles.response:
            changes = {"roles.good": None, **changes}
        self.replace(plan=self.plan.changed(changes))

    def replace(self, **parts: Any) -> None:
        if (snapshot := self.snapshot.model_copy(update=parts)) != self.snapshot:
            self.past.append(self.snapshot)
            self.future.clear()
            self._become(snapshot)

    def undo(self) -> None:
        self.future.append(self.snapshot)
        self._become(self.past.pop())

    def redo(self) -> None:
        self.past.append(self.snapshot)
        self._become(self.future.pop())

    def saved(self, path: Path, stamp: str, state: tuple[Snapshot, int]) -> None:
        self.path, self.stamp, self._saved = path, stamp, state
        self.commands.saved = state[0].plan
        self.autosave()

    def job(
        self,
        owner: QObject,
        task: str,
        done: Callable[[Any], object],
        failed: Callable[[Failure], object],
        /,
        **arguments: Any,
    ) -> Job:
        """A task on the project as it is now."""
        return Job(owner, task, {"folder": self.folder.path, "snapshot": self.snapshot, **arguments}, done, failed)

    def fitted(self) -> None:
        """Models that arrive in a rush are shown together, which leaves the processor to the build."""
        self.fits += 1
        if not self._soon.isActive():
            self._soon.start(300 if self.fits < 4 else 1500)

    def refresh(self) -> None:
        self._soon.stop()
        self.autosave()
        self.window.queries.submit(self.job(self, "status", self._settle, self._settle), "Checking the campaign")

    def autosave(self) -> None:
        note = {"name": self.name, "unsaved": self.unsaved, "path": self.path and str(self.path), "stamp": self.stamp}
        try:
            self.folder.write(note | {"snapshot": self.snapshot.model_dump(mode="json")})
        except OSError as error:
            self.window.log.write(f"Autosave failed: {error.strerror}. Save the project yourself.", "warning")
        self.window.refresh()

    def _become(self, snapshot: Snapshot) -> None:
        if snapshot.data != self.snapshot.data:
            self.data, self.status = Snapshot.mapped(self.folder.path / snapshot.data), None
        queries = self.window.queries
        if (job := queries.running) and job.task == "status" and snapshot.plan.roles != self.plan.roles:
            QTimer.singleShot(3000, self, lambda: queries.abandon(job))  # a wrong role can be slow to check
        self.snapshot, self.settled = snapshot, False
        self.refresh()
        self.edited.emit()

    def _settle(self, answer: object) -> None:
        if isinstance(answer, Failure) and answer.code == "cancelled":
            return
        self.problem, self.settled = answer if isinstance(answer, Failure) else None, True
        if not self.problem:
            known = self.status.overview.notices if self.status else ()
            self.status = Status.model_validate(answer)
            for notice in self.status.overview.notices:
                if notice not in known:
                    self.window.log.write(notice.with_examples, notice.level)
        self.updated.emit()
        self.window.refresh()
