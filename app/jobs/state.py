"""An open project as the window knows it: what the user has chosen, and how far the results have got."""

from pathlib import Path

import pyarrow as pa

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.results import Overview
from uplift_engine.project.options import Plan
from uplift_engine.records import Outcome, Record


class Snapshot(Record):
    """One step of undo. The data files are in the workspace."""

    plan: Plan
    data: str
    validation_data: str | None = None

    @staticmethod
    def mapped(path: Path) -> Dataset:
        return Dataset.restored(pa.ipc.open_file(pa.memory_map(str(path))).read_all())


class ModelState(Record):
    name: str
    offer: str
    outcome: Outcome
    champion: bool
    outdated: bool
    error: str | None


class Status(Record):
    overview: Overview
    models: tuple[ModelState, ...]
    pending: int  # how many fits a build would make
    costed: bool  # there is enough for advice in money
    scored: bool  # a list has been made with the present models and options
