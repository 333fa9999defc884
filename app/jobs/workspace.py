"""The folder that holds an open project: its data as Arrow files, which every process maps, and a file per result."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter

from app.jobs.state import Snapshot
from uplift_engine.data.dataset import Dataset
from uplift_engine.output import replacing
from uplift_engine.project.project import Project, Remembered
from uplift_engine.project.results import Kept, ModelResult
from uplift_engine.records import Result

_KEPT: TypeAdapter[Kept] = TypeAdapter(Kept)
SLOW = ("evidence", "readout")  # results that fit models or read a file, and so must be open to Cancel
SLOW_IF_LARGE, LARGE = ("screening", "explanation"), 25_000_000  # cells


class TooSlow(Exception):
    """A result is wanted that only the build worker may work out."""


class SharedProject(Project):
    hurried = False

    def remember(self, slot: str, inputs: object, compute: Callable[[], Remembered]) -> Remembered:
        def refuse() -> Remembered:
            raise TooSlow

        slow = SLOW + SLOW_IF_LARGE if self.data.rows * len(self.data.names) > LARGE else SLOW
        return super().remember(slot, inputs, refuse if self.hurried and slot.split("/")[0] in slow else compute)


def store(folder: Path, data: Dataset) -> str:
    """Write a dataset for mapping, and return its file's name."""
    table = data.stored()
    name = f"{hashlib.sha256(table.schema.serialize()).hexdigest()[:24]}.arrow"
    if not (folder / name).exists():
        # Arrow's writer leaves a file that it opened itself open, and Windows renames no open file.
        with replacing(folder / name) as draft, draft.open("wb") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
    return name


class Workspace:
    """One process's view of the folder. Results pass between processes through it, and outlive a killed one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._project: SharedProject | None = None
        self._data: dict[str, Dataset] = {}
        self._read: dict[Path, tuple[int, int]] = {}  # each result file, as it was when last read or written
        self._filed: dict[str, Result] = {}  # what each slot's file holds

    def project(self, snapshot: Snapshot) -> SharedProject:
        """The project in that state, with every result that any process has filed."""
        names = filter(None, (snapshot.data, snapshot.validation_data))
        self._data = {name: self._data.get(name) or Snapshot.mapped(self.folder / name) for name in names}
        project = self._project = self._project or SharedProject(self._data[snapshot.data])
        project.data, project.plan = self._data[snapshot.data], snapshot.plan
        project.validation_data = self._data.get(snapshot.validation_data or "")
        present = set(self.folder.glob("[!.]*.npz"))
        for slot in [slot for slot in self._filed if self._path(slot) not in present]:
            project.results.pop(slot, None)
            del self._filed[slot]
        for path in present:
            with suppress(FileNotFoundError):  # the other worker has just dropped it
                if self._read.get(path) != (stamp := _stamp(path)):
                    slot, result = _load(path)
                    project.results[slot], self._filed[slot], self._read[path] = result, result, stamp
        return project

    def keep(self, project: Project) -> None:
        """File the project's new results, and remove those that it has dropped."""
        for slot, result in project.results.items():
            filed = self._filed.get(slot)
            recopied = isinstance(filed, ModelResult) and filed.fingerprint == result.fingerprint
            if filed is not result and not recopied:
                _dump(self._path(slot), slot, result)
                self._filed[slot], self._read[self._path(slot)] = result, _stamp(self._path(slot))
        for slot in self._filed.keys() - project.results.keys():
            self._path(slot).unlink(missing_ok=True)
            del self._filed[slot]

    def _path(self, slot: str) -> Path:
        return self.folder / f"{hashlib.sha256(slot.encode()).hexdigest()[:24]}.npz"


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_ino


def _dump(path: Path, slot: str, result: Result) -> None:
    arrays: dict[str, Any] = {}
    text = json.dumps([slot, result.model_dump_json(context=arrays)])
    with replacing(path) as draft:
        np.savez(draft, json=np.frombuffer(text.encode(), np.uint8), **arrays)


def _load(path: Path) -> tuple[str, Kept]:
    with np.load(path) as archive:
        arrays = dict(archive)
    slot, text = json.loads(arrays.pop("json").tobytes())
    return slot, _KEPT.validate_json(text, context=arrays)
