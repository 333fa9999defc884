"""The commands that apply a saved model to new customers."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from app.cli import arguments as a
from app.cli.reads import READS

if TYPE_CHECKING:
    from uplift_engine.project.project import Project
    from uplift_engine.project.results import ModelResult
    from uplift_engine.records import Outcome

Refit = Annotated[bool | None, typer.Option("--refit/--no-refit", help="Fit the model again on all customers first.")]


def score(
    project: a.ProjectFile,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The new customers, in any format that is read.")],
    output: Annotated[Path, a.output("FILE", "A .csv, .parquet or .xlsx file.")],
    model: a.WhichModel = None,
    offer: a.WhichOffer = None,
    outcome: a.WhichOutcome = None,
    carry: Annotated[list[str] | None, a.option("COL", "A column to copy into the list.")] = None,
    top_ranks: Annotated[int | None, a.option("N", "Contact ranks 1 to N.")] = None,
    suppress: Annotated[
        list[str] | None, a.option("FILE", "IDs, e-mails or phones never to contact. Repeat it for each list.")
    ] = None,
    control_share: Annotated[float | None, a.option("SHARE", "Hold out this share at random, such as 0.1.")] = None,
    refit: Refit = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Score new customers and write the list, in their order. Report how they differ from those that the model knew."""
    from uplift_engine.scoring.score import score_file

    a.check_output(output, [project, data])
    chosen = a.given("scoring", carry=carry, top_ranks=top_ranks, control_share=control_share)
    asked = a.changes(settings, "source", *READS["score"])
    asked = {"scoring." * key.startswith("source.") + key: value for key, value in asked.items()}  # of the new file
    found = a.opened(project, asked | chosen | a.given("scoring", refit=refit))
    _add_lists(found, settings or [], suppress or [])
    said = time.monotonic()

    def progress(rows: int) -> None:
        nonlocal said
        if time.monotonic() - said > 2:
            a.progress(f"{rows:,} customers scored")
            said = time.monotonic()

    which = _model(found, model, offer, outcome) if model or offer or outcome else None
    scored = score_file(found, data, output, which, progress)
    a.progress(f"Wrote {output}")
    if as_json:
        a.log(scored.notices)
        a.print_json({"rows": scored.total("customers"), **scored.model_dump(exclude={"kind", "fingerprint"})})
    else:
        a.log(notice for notice in scored.notices if notice.examples)  # which the page leaves out
        from reports.blocks import Page
        from reports.sections.scoring import differences, listed

        blocks = (*listed(scored, found), *differences(scored, notable=True))
        a.show(Page(title="Scored customers", blocks=blocks, currency=found.plan.report.currency))


def code(
    project: a.ProjectFile,
    language: Annotated[str, a.option("sas|python|duckdb|postgres|spark", "SAS is untested on SAS.")],
    output: Annotated[Path, a.output("FILE", "Where the program goes.")],
    model: a.WhichModel = None,
    offer: a.WhichOffer = None,
    outcome: a.WhichOutcome = None,
    table: Annotated[str | None, a.option("NAME", "The table to score, if not 'customers'.")] = None,
    refit: Refit = None,
    settings: a.Settings = None,
) -> None:
    """Write a model as a program, to score customers where they are stored."""
    from uplift_engine.scoring.code import write_code

    a.check_output(output, [project])
    asked = a.changes(settings, *READS["code"])
    found = a.opened(project, asked | a.given("scoring", table=table, refit=refit))
    write_code(found, _model(found, model, offer, outcome), language.lower(), output)
    a.progress(f"Wrote {output}")


def _add_lists(project: "Project", settings: list[str], suppress: list[str]) -> None:
    """No suppression list takes the place of another: each `--suppress` and each `--set` of them counts.

    Only `--set scoring.suppress=` replaces the lists that were saved with the project.
    """
    lists: list[str] = []
    for setting in settings:
        key, _, value = setting.partition("=")
        if key.strip() == "scoring.suppress":
            lists += project.plan.scoring.changed({"suppress": value}).suppression_lists
    if "" in suppress:  # such as a script's variable that was never set
        a.refuse("--suppress needs the name of a file.")
    lists += [*project.plan.scoring.suppression_lists, *suppress]
    project.plan = project.plan.changed({"scoring.suppress": lists})


def _model(project: "Project", model: str | None, offer: str | None, outcome: str | None) -> "ModelResult":
    if outcome not in (None, "response", "sales"):
        a.refuse(f"--outcome is 'response' or 'sales', not '{outcome}'.")
    return project.model(model, offer, cast("Outcome | None", outcome))
