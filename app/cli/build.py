"""The commands that go from a campaign file to models and their report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import arguments as a
from app.cli.reads import READS

if TYPE_CHECKING:
    from uplift_engine.project.options import Plan
    from uplift_engine.project.project import Project

Report = Annotated[Path | None, a.output("XLSX|PDF", "Write the report here.")]
REPORTS = (".xlsx", ".pdf")
REPORTED = READS["report"]


def demo(
    output: Annotated[Path, a.output("FOLDER", "By default, uplift-demo.")] = Path("uplift-demo"),
    settings: a.Settings = None,
) -> None:
    """Build the simulated example: its data, project and workbook. Open it where there is a display."""
    import pyarrow.csv

    from app.gui.launch import launch, obstacle
    from uplift_engine.api import new_project
    from uplift_engine.data.example import example
    from uplift_engine.output import replacing

    data, saved, workbook = (output / f"example.{suffix}" for suffix in ("csv", "uplift", "xlsx"))
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        a.refuse(f"The folder {output} cannot be made: {error.strerror}.")
    made = example()
    with replacing(data) as draft:
        pyarrow.csv.write_csv(made.data.table, draft)
    _finish(new_project(data, plan=made.plan, settings=a.changes(settings)), False, saved, workbook)
    if not obstacle():
        raise typer.Exit(launch(saved))


def inspect(data: a.DataFiles, settings: a.Settings = None, as_json: a.AsJson = False) -> None:
    """Show how a file is read, and what each column holds."""
    from uplift_engine.data.readers.read import read
    from uplift_engine.project.options import Plan
    from uplift_engine.project.project import Project

    plan = Plan().changed(a.changes(settings, "source"))
    project = Project(read(data, plan.source), plan)
    a.log(project.data.source.notices)
    if as_json:
        from app.cli.as_json import columns

        a.print_json(columns(project))
    else:
        _print(project, "profiles")


@a.taking(a.roles)
def build(
    data: a.DataFiles,
    roles: a.Chosen,
    model: Annotated[list[str] | None, a.option("SPEC", "METHOD[:LEARNER][@sales]; repeats.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Add every strategy with every learner.")] = False,
    validation: Annotated[str | None, a.option("holdout|cv|time|none", "By default, 70/30.")] = None,
    validation_data: Annotated[Path | None, a.option("FILE", "Validate on this file.")] = None,
    seed: Annotated[int | None, a.option("N", "Fixes every random choice.")] = None,
    like: Annotated[Path | None, a.option("PROJECT", "Start from this project's plan.")] = None,
    output: Annotated[Path | None, a.output("PROJECT", "Save it here.")] = None,
    excel: Annotated[Path | None, a.option("XLSX", "Write the workbook here.")] = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Fit and validate models on a campaign."""
    from uplift_engine.api import new_project
    from uplift_engine.messages import listing

    if validation_data and validation not in (None, "holdout", "file"):
        a.refuse(f"--validation-data cannot go with --validation {validation}. Choose one.")
    if output and output.suffix.lower() in (*REPORTS, ".csv"):
        a.refuse(f"-o names the project, such as campaign.uplift, not '{output.name}'. Reports go to --excel.")
    inputs = [*data, *filter(None, [validation_data, like])]
    a.check_output(output, inputs)
    a.check_output(excel, inputs, *REPORTS)
    asked = a.changes(settings) if output else a.changes(settings, *a.FITTED, *REPORTED)
    chosen = a.given(seed=seed) | a.given("validation", method=None if validation_data else validation)
    if twice := [key for key in (*chosen, *a.given("roles", **roles), *a.given(models=model)) if asked.get(key)]:
        a.refuse(f"{listing(twice)} is given both by its own option and by --set. Choose one.")
    plan = a.opened(like, {}).plan if like else None
    project = new_project(
        data, models=model or (), settings=chosen | asked, validation_data=validation_data, plan=plan, **roles
    )
    if compare:
        from uplift_engine.methods.benchmark import gubela_models

        project.plan = gubela_models(project.plan)
    if unused := [key for key in asked if _idle(project.plan, key)]:
        a.progress(f"WARNING: With these models and options, there is no use for {listing(unused)}.")
    if not ("group" in roles or like):
        guessed = project.plan.roles.model_dump(include={"group", "control", "response", "sales", "id", "date"})
        if said := ", ".join(f"{role} '{name}'" for role, name in guessed.items() if name):
            a.progress(f"NOTE: Roles: {said}.")
    _finish(project, as_json, output, excel)


@a.taking(a.roles)
def evaluate(
    data: a.DataFiles,
    score: Annotated[str, a.option("COL", "The score. Higher scores rank first.")],
    roles: a.Chosen,
    lowest_first: Annotated[bool, typer.Option("--lowest-first", help="Low values are best, as with deciles.")] = False,
    output: Report = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Validate a score that was made elsewhere."""
    from uplift_engine import api

    a.check_output(output, data, *REPORTS)
    used = ("source", "roles", "seed", "screening", "validation.ranks", "validation.adjust")
    asked = a.changes(settings, *used, *(name for name in REPORTED if name != "models"))
    asked["fitting.given.lowest_first"] = lowest_first
    _finish(api.evaluate(data, score, settings=asked, **roles), as_json, None, output)


def report(
    project: a.ProjectFile, output: Report = None, settings: a.Settings = None, as_json: a.AsJson = False
) -> None:
    """Show a saved project's summary, or write its report. Nothing is refitted."""
    a.check_output(output, [project], *REPORTS)
    found = a.opened(project, a.changes(settings, *REPORTED))
    found.require_built()
    if output:
        _write(found, None, output)
    _tell(found, as_json, "summary", "models")


def _idle(plan: "Plan", key: str) -> bool:
    """Whether the plan's other choices leave an option without effect. It is still kept, as the window keeps it."""
    path, options = key.split("."), plan
    if path[0] == "fitting" and not any(path[1] in model.groups for model in plan.listed()):
        return True
    for name in path:
        if not hasattr(options, "applies"):
            break
        if not options.applies(name):
            return True
        options = getattr(options, name)
    return False


def _finish(project: "Project", as_json: bool, saved: Path | None, report: Path | None) -> None:
    from uplift_engine.api import check_models

    check_models(project.plan)
    for column in project.plan.breakdown.columns:  # a mistyped one is refused before the slow fits
        project.breakdown(column)
    a.log(project.overview().notices)
    if project.plan.roles.group_sizes:
        a.progress("NOTE: No model is fitted, since nothing is known of the customers who did not buy.")
        project.plan = project.plan.changed({"models": ()})
    total = len(project.pending())
    for done, model in enumerate(project.building(), 1):
        a.progress(f"[{done}/{total}] {model.name} for '{model.offer}'")
        a.log(model.said if project.overview().predictors else ())
    if (models := project.models()) and all(model.error for model in models):
        _tell(project, as_json, "overview")
        a.refuse(f"No model could be fitted, so only the overall effect is shown. {models[0].error}")
    _write(project, saved, report)
    _tell(project, as_json, *("summary", "models") if models else ("summary",))


def _write(project: "Project", saved: Path | None, report: Path | None) -> None:
    """The project is saved on a thread while the report is written, and also if the report fails."""
    from concurrent.futures import ThreadPoolExecutor

    from reports.document import document
    from reports.export import write_pages
    from uplift_engine.project.file import save

    with ThreadPoolExecutor(1) as pool:
        try:
            pages = document(project) if report else []  # first, so that what it works out is saved too
        finally:
            saving = pool.submit(save, project, saved) if saved else None
        if report:
            a.log(write_pages(pages, report, project.inputs))
            a.progress(f"Wrote {report}")
    if saving:
        saving.result()
        a.progress(f"Saved {saved}")


def _tell(project: "Project", as_json: bool, *views: str) -> None:
    if as_json:
        from app.cli.as_json import results

        a.print_json(results(project))
    else:
        _print(project, *views)


def _print(project: "Project", *views: str) -> None:
    from reports.views import VIEWS, Selection

    a.show(*(VIEWS[view].page(project, Selection()) for view in views))
