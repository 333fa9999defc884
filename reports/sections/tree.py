"""The uplift tree, drawn and as rules."""

from collections.abc import Iterator

from reports.blocks import Block, Branch, Column, Note, Table, Tree
from reports.sections import wording as say
from reports.sections.wording import UNITS
from uplift_engine.methods.results import Condition, Segments
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult


def segments(project: Project, model: ModelResult, found: Segments) -> Iterator[Block]:
    outcome, currency, unit = model.outcome, project.plan.report.currency, UNITS[model.outcome]

    def worded(*conditions: Condition | None) -> str:
        parts = [f"{project.overview().label(one.column)} {one.words}" for one in conditions if one]
        return " and ".join(parts) or "All customers"

    areas = sorted(found.areas, key=lambda area: -(area.measured.uplift or 0))
    best = areas[0].measured
    figure = f"{say.amount(best, outcome, currency)} ({say.interval(best, outcome, currency)})"
    text = f"No split passes the {found.level:.0%} test, so all customers are one area, with an uplift of {figure}."
    if len(areas) > 1:
        text = f"Of {len(areas)} areas, the offer adds most to {unit.plural} with {worded(*areas[0].rule)}: {figure}."
    yield Note(text=text, style="lead")
    branches = (
        Branch(
            text=worded(node.condition),
            parent=node.parent,
            value=node.measured.uplift,
            detail=f"{say.interval(node.measured, outcome, currency)}; {node.share:.0%} of customers",
        )
        for node in found.nodes
    )
    yield Tree(title=f"Uplift in {say.outcome_name(project, outcome)}", nodes=(*branches,), format=unit.uplift)
    leading = Column(title="Area", help="SAS: node rule."), Column(title="Share of customers", format="percent")
    yield Table(
        title="Areas, on customers who had no part in finding them",
        columns=(*leading, *say.difference_columns(outcome), Column(title="Note")),
        rows=tuple(
            (worded(*a.rule), a.share, *say.difference_cells(a.measured), say.caution(a.measured)) for a in areas
        ),
        tones={row: say.SIGN_TONES[area.measured.sign] for row, area in enumerate(areas)},
    ).trimmed("Note")
    yield Note(
        text=f"The splits were found on {found.finding:.0%} of the training rows, and each passed a {found.level:.0%} "
        "test that allows for every variable and cut tried. The figures come from the other training rows. Each "
        "interval holds for its own area; the best of many still tends to look better than it is.",
        style="small",
    )
