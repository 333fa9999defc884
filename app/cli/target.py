"""The commands that go from a model to money: whom to contact, the next test's size, and the read-out."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import arguments as a
from app.cli.reads import READS

if TYPE_CHECKING:
    from reports.blocks import Page
    from uplift_engine.project.project import Project

Output = Annotated[Path | None, a.output("FILE", "A .xlsx or .pdf report, or a .uplift project.")]


def economics(
    margin: Annotated[float | None, a.option("SHARE", "The share of extra sales that is profit, such as 0.4.")] = None,
    value: Annotated[
        float | None, a.option("AMOUNT", "The profit from one extra response, in place of a margin.")
    ] = None,
    contact_cost: Annotated[str | None, a.option("AMOUNT|COL", "Paid for every customer contacted.")] = None,
    incentive_cost: Annotated[str | None, a.option("AMOUNT|COL", "Paid for each of them who responds.")] = None,
    currency: Annotated[str | None, a.option("SYMBOL", "Such as $ or €.")] = None,
) -> a.Chosen:
    """A margin or a value given here replaces whichever the project had."""
    chosen = a.given("targeting", contact_cost=contact_cost, incentive_cost=incentive_cost)
    if margin is not None or value is not None:
        chosen |= {"targeting.margin": margin, "targeting.value": value}
    return chosen | a.given("report", currency=currency)


def _asked(settings: list[str] | None, output: Path | None, *used: str) -> a.Chosen:
    """A project that is saved also keeps the options of later steps."""
    a.check_output(output, [], ".xlsx", ".pdf", ".uplift")
    if output and output.suffix.lower() == ".uplift":
        used = (*used, "breakdown", "test_plan", "scoring", "readout")
    return a.changes(settings, *dict.fromkeys(used))


def _stamp_if_replaced(project: Path | None, output: Path | None) -> str:
    """The stamp of a project that will be saved over itself, else nothing. Take it before the project is opened."""
    from uplift_engine.output import stamp

    if project and output and project.resolve() == output.resolve():
        return stamp(output)
    return ""


def _save(project: "Project", output: Path, expected: str) -> None:
    from uplift_engine.messages import Question
    from uplift_engine.project.file import save

    try:
        save(project, output, rows=bool(project.data.rows), expected=expected)
    except Question as question:
        a.refuse(f"{question} Your changes were not saved. Run the command again, or give -o another name.")


def _deliver(
    project: "Project | None",
    pages: Iterable["Page"],
    output: Path | None,
    expected: str,
    content: dict[str, Any] | None,
) -> None:
    from reports.export import write_pages

    listed = list(pages)
    if output and output.suffix.lower() != ".uplift":
        inputs = [*project.inputs, *filter(None, [project.plan.readout.file])] if project else []
        a.log(write_pages(listed, output, inputs))
    elif output and project:
        _save(project, output, expected)
    elif output:
        a.refuse("There is no project to save. End the name after -o with .xlsx or .pdf.")
    if output:
        a.progress(f"Wrote {output}")
    if content is None:
        a.show(listed[0])
    else:
        a.print_json(content)


@a.taking(economics)
def target(
    project: a.ProjectFile,
    economics: a.Chosen,
    audience: Annotated[int | None, a.option("N", "The customers to choose from next time.")] = None,
    budget: Annotated[float | None, a.option("AMOUNT", "The most to spend on contacts and incentives.")] = None,
    contacts: Annotated[int | None, a.option("N", "The most customers to contact.")] = None,
    depth: Annotated[float | None, a.option("SHARE", "Contact this top share, in place of the advice.")] = None,
    model: a.WhichModel = None,
    output: Output = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Advise whom to contact, and what it will earn. Save the project with -o, and 'score' follows the advice."""
    from app.cli.as_json import advice
    from reports.document import money_pages
    from uplift_engine.project.sharing import for_report
    from uplift_engine.targeting.advice import advise

    limits = a.given("targeting", audience=audience, budget=budget, contacts=contacts, depth=depth, model=model)
    expected = _stamp_if_replaced(project, output)
    found = a.opened(project, _asked(settings, output, *READS["target"]) | economics | limits)
    found.require_non_buyers()
    found.require_built()
    advised = advise(found)
    _deliver(found, money_pages(for_report(found)), output, expected, advice(advised) if as_json else None)


@a.taking(economics)
def plan_test(
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]", help="It supplies what is not given.")] = None,
    customers: Annotated[int | None, a.option("N", "Test and control together.")] = None,
    rate: Annotated[float | None, a.option("SHARE", "The control group's response rate, such as 0.05.")] = None,
    uplift: Annotated[float | None, a.option("SHARE", "The response uplift to detect: 0.01 is one point.")] = None,
    deviation: Annotated[float | None, a.option("AMOUNT", "The standard deviation of sales per customer.")] = None,
    sales_uplift: Annotated[float | None, a.option("AMOUNT", "The sales uplift to detect, per customer.")] = None,
    ranks: Annotated[bool, typer.Option("--ranks", help="Detect a difference in uplift between two ranks.")] = False,
    power: Annotated[float | None, a.option("SHARE", "By default, 0.8.")] = None,
    offer: a.WhichOffer = None,
    *,
    economics: a.Chosen,
    output: Output = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Find the control group that a test needs, and what holding those customers out costs."""
    from reports.blocks import Page
    from reports.sections.test_plan import sizing_blocks
    from uplift_engine.project.options import Plan
    from uplift_engine.targeting import power as planner

    if offer and not project:
        a.refuse("--offer picks one of a project's offers. Name the project, or leave it out.")
    chosen = _asked(settings, output, *READS["plan-test"]) | economics
    chosen |= a.given("test_plan", audience=customers, rate=rate, uplift=uplift, deviation=deviation)
    chosen |= a.given("test_plan", sales_uplift=sales_uplift, power=power, question="ranks" if ranks else None)
    expected = _stamp_if_replaced(project, output)
    found = a.opened(project, chosen) if project else None
    plan = found.plan if found else Plan().changed(chosen)
    sizing, currency = planner.plan_test(plan, found, offer), plan.report.currency
    page = Page(title="Plan a test", blocks=tuple(sizing_blocks(sizing, currency)), currency=currency)
    _deliver(found, [page], output, expected, sizing.model_dump() if as_json else None)


def readout(
    project: a.ProjectFile,
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="The scored list, joined with the outcomes.")],
    response: Annotated[str | None, a.option("COL", "If its name is not the project's.")] = None,
    sales: Annotated[str | None, a.option("COL", "If its name is not the project's.")] = None,
    group: Annotated[str | None, a.option("COL", "If the file lacks the list's 'contact' and 'control'.")] = None,
    control: Annotated[str | None, a.option("VALUE", "The control value of that column.")] = None,
    known_before: a.KnownBefore = None,
    known_after: a.KnownAfter = None,
    unit: a.Unit = None,
    count: a.Count = None,
    model: a.WhichModel = None,
    output: Output = None,
    settings: a.Settings = None,
    as_json: a.AsJson = False,
) -> None:
    """Set the results of a targeted campaign against what the project promised, rank by rank."""
    from reports.document import readout_page
    from uplift_engine.project.sharing import for_report
    from uplift_engine.targeting.readout import read_out

    if not results.exists():
        a.refuse(f"There is no file {results}.")
    chosen = a.given("readout", file=str(results.resolve()), response=response, sales=sales, model=model)
    chosen |= a.given("readout", group=group, control=control, unit=unit, count=count)
    chosen |= a.given("readout", known_before=known_before, known_after=known_after)
    expected = _stamp_if_replaced(project, output)
    found = a.opened(project, _asked(settings, output, *READS["readout"], "source") | chosen)
    content = read_out(found).model_dump(exclude={"kind", "fingerprint", "stamp"})
    _deliver(found, readout_page(for_report(found)), output, expected, content if as_json else None)
