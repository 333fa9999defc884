"""How the campaign was run: the design that every figure rests on."""

from collections.abc import Iterator

from reports.blocks import Block, Column, Note, Table
from reports.formats import show
from reports.sections.wording import good_value, offer_name
from reports.views import Selection
from uplift_engine.data.design.record import Row
from uplift_engine.data.results import HowRun, Overview
from uplift_engine.messages import listing
from uplift_engine.project.project import Project

ROWS: dict[Row, str] = {
    "customer": "One customer in one campaign.",
    "order": "One order. A customer's orders are added up.",
    "copy": "One customer. Further rows of the same customer are copies, and are left out.",
    "count": "A number of customers. Each row counts that many times.",
    "buyer": "One buyer. The customers who did not buy come from the groups' sizes.",
}


def _drawn(how: HowRun) -> str:
    if not how.unit:
        return "Single customers."
    control, *offers = how.units
    return f"Whole values of '{how.unit}': {sum(offers):,} in test and {control:,} in control. Intervals go by these."


def _chance(found: Overview) -> str:
    if not found.weighted_by:
        return "The same for every customer, as far as the file shows."
    return f"It depended on {listing(found.weighted_by)}. Results are weighted to undo that."


def _reach(found: Overview, how: HowRun) -> str:
    shares = {effect.offer: effect.reached for effect in found.effects if effect.reached}
    each = ", ".join(f"{show(share, 'percent')} for {offer_name(offer)}" for offer, share in shares.items())
    return f"By '{how.reached_column}': {each}. Every uplift is among all who were meant to get the offer."


def design_table(project: Project) -> Iterator[Table]:
    found = project.overview()
    how = found.how_run
    if how is None:
        return
    rows = [("A row is", ROWS[how.row]), ("What was drawn", _drawn(how)), ("The chance of an offer", _chance(found))]
    if how.sampling_weight:
        rows.append(("Sampling", f"Each row is weighted by '{how.sampling_weight}'."))
    if how.reached_column:
        rows.append(("Who was reached", _reach(found, how)))
    if good := good_value(project):
        rows.append(("What is good", good))
    yield Table(columns=(Column(title="How it was run"), Column(title="What the figures rest on")), rows=tuple(rows))


def how_run(project: Project, selection: Selection) -> Iterator[Block]:
    if project.overview().how_run is None:
        yield Note(text="This project was saved before the design was recorded.", style="lead")
        yield Note(text="Open its data again to have it checked.")
        return
    yield Note(text="Nothing about how the campaign was run is left to ask.", style="lead", tone="good")
    yield from design_table(project)
    text = "This is read from the data and from your answers. If it is not how the campaign was run, change it under"
    yield Note(text=f"{text} 'How it was run' in the options.", style="small")
