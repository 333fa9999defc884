"""What a worker can be asked to do. A task's annotations say how its JSON arguments are read."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pydantic import InstanceOf, validate_call

from app.jobs.state import ModelState, Snapshot, Status
from app.jobs.workspace import SharedProject, TooSlow, Workspace, store
from reports.blocks import Chart, Page, Tree
from reports.views import VIEWS, Selection
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.messages import Notice
from uplift_engine.output import replacing, stamp
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project
from uplift_engine.records import fingerprint
from uplift_engine.targeting.economics import lacking

_workspace = lru_cache(maxsize=1)(Workspace)
_TASKS: dict[str, Callable[..., object]] = {}


@dataclass
class Context:
    arguments: dict[str, Any]
    report: Callable[[object], None]

    @property
    def workspace(self) -> Workspace:
        return _workspace(Path(self.arguments["folder"]))

    @cached_property
    def project(self) -> SharedProject:
        return self.workspace.project(Snapshot.model_validate(self.arguments["snapshot"]))

    def adopt(self, project: Project) -> Snapshot:
        """Put a project into the workspace."""
        folder, second = self.workspace.folder, project.validation_data
        self.workspace.keep(project)
        snapshot = Snapshot(
            plan=project.plan, data=store(folder, project.data), validation_data=second and store(folder, second)
        )
        _workspace.cache_clear()
        return snapshot


Job = InstanceOf[Context]


def run(name: str, arguments: dict[str, Any], report: Callable[[object], None]) -> object:
    job = Context({key: arguments.pop(key, None) for key in ("folder", "snapshot")}, report)
    result = _TASKS[name](job, **arguments)
    if "project" in vars(job):
        job.workspace.keep(job.project)
    return result


def task(function: Callable[..., object]) -> None:
    _TASKS[function.__name__] = validate_call(function)


@task
def preview(job: Job, paths: list[Path], source: ImportOptions) -> object:
    from uplift_engine.data.readers.preview import preview

    return preview(paths, source)


@task
def open_data(
    job: Job, paths: list[Path], source: ImportOptions, plan: Plan | None = None, again: bool = False
) -> object:
    """Without a plan the roles are guessed, as they are if a file read `again` now has other column names."""
    from uplift_engine.data.guess import guess_roles
    from uplift_engine.data.readers.read import read

    data = read(paths, source)
    roles = guess_roles(data) if plan is None or (again and plan.roles.group not in data.names) else plan.roles
    plan = plan or Plan()
    snapshot = Snapshot(plan=plan.changed({"source": source, "roles": roles}), data=store(job.workspace.folder, data))
    return {"snapshot": snapshot}


@task
def open_validation(job: Job, path: Path) -> str:
    from uplift_engine.api import read_alike

    return store(job.workspace.folder, read_alike(path, job.project.data, job.project.plan.source))


@task
def open_example(job: Job) -> object:
    from uplift_engine.data.example import example

    made = example()
    return {"snapshot": job.adopt(Project(made.data, made.plan))}


@task
def open_project(job: Job, path: Path) -> object:
    from uplift_engine.project.file import load

    return {"path": path, "stamp": stamp(path), "snapshot": job.adopt(load(path))}


@task
def save(job: Job, target: Path, rows: bool = True, expected: str = "") -> str:
    """`expected` is the file's stamp when this window last read or wrote it."""
    from uplift_engine.project.file import save

    save(job.project, target, rows=rows and bool(job.project.data.rows), expected=expected)
    return stamp(target)


@task
def status(job: Job) -> Status:
    project, overview = job.project, job.project.overview()
    models = [ModelState.model_validate(model, from_attributes=True) for model in project.models(outdated=True)]
    last = project.results.get("scored")
    scored = bool(last and last.fingerprint == project.scoring_fingerprint)
    pending, costed = len(project.pending()), not lacking(project.plan)
    return Status(overview=overview, models=tuple(models), pending=pending, costed=costed, scored=scored)


@task
def page(job: Job, view: str, selection: Selection, hurried: bool) -> Page | None:
    """If `hurried`, None in place of a page that would take long."""
    job.project.hurried = hurried
    try:
        return VIEWS[view].page(job.project, selection)
    except TooSlow:
        return None
    finally:
        job.project.hurried = False


@task
def draw(
    job: Job,
    chart: Chart | Tree,
    width: int,
    height: int,
    scale: float,
    dark: bool,
    currency: str,
    target: Path | None = None,
) -> object:
    from reports.render.figures import draw

    picture = draw(chart, width, height, scale, dark, currency)
    if target:
        with replacing(target) as draft:
            draft.write_bytes(picture.png)
    return {"png": b64encode(picture.png).decode(), "spots": picture.spots, "x_axis": picture.x_axis}


@task
def sort(job: Job, column: str, descending: bool) -> Path:
    """Write the order of the rows by a column, for the grid to map."""
    import numpy as np
    import pyarrow.compute as pc

    data = job.project.data
    values = data.table[column].cast("string") if data.kind(column) == "category" else data.table[column]
    path = job.workspace.folder / f"{fingerprint(data.digest, column, descending)}.npy"
    if not path.exists():
        with replacing(path) as draft:
            np.save(draft, pc.array_sort_indices(values, order="descending" if descending else "ascending").to_numpy())
    return path


@task
def build(job: Job) -> None:
    """Each model is filed as it finishes, so killing the worker loses only the one in hand."""
    project = job.project
    total = len(project.pending())
    job.report({"done": 0, "total": total, "notices": []})
    for done, model in enumerate(project.building(), 1):
        job.workspace.keep(project)
        outcome = f"failed: {model.error}" if model.error else "was fitted."
        text = f"'{model.name}' for '{model.offer}' {outcome}"
        notices = [Notice(code="fitted", text=text, level="warning" if model.error else "note"), *model.notices]
        job.report({"done": done, "total": total, "notices": notices})


@task
def report(job: Job, target: Path) -> list[Notice]:
    from reports.export import export

    return export(job.project, target)


@task
def score(job: Job, path: Path, target: Path, model: str | None = None, offer: str | None = None) -> object:
    """Returns the notices whose examples the list's page leaves out."""
    from uplift_engine.scoring.score import score_file

    scored = score_file(job.project, path, target, job.project.model(model, offer) if model else None, job.report)
    return [notice for notice in scored.notices if notice.examples]


@task
def code(job: Job, language: str, target: Path, model: str | None = None, offer: str | None = None) -> None:
    from uplift_engine.scoring.code import write_code

    write_code(job.project, job.project.model(model, offer), language, target)
