"""The uplift tree, drawn and as rules, and the members of a blend."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reports.blocks import Block, Branch, Column, Note, Table, Tree
from reports.sections import wording as say
from reports.sections.wording import UNITS
from uplift_engine.messages import counted
from uplift_engine.methods.results import Blend, Condition, Segments
from uplift_engine.project.results import ModelResult

if TYPE_CHECKING:
    from uplift_engine.project.project import Project

MEMBERS = {
    "forest": ("Uplift forest", "Segments, and variables that act together"),
    "boosted": ("Boosted trees", "Thresholds in a few variables"),
    "boosted odds": ("Boosted trees on the odds", "An offer that multiplies the odds, by more in some segments"),
    "boosted proportional": ("Boosted trees in proportion", "An offer that multiplies sales, by more in some segments"),
    "additive": ("Smooth regression", "Gradual effects that add up"),
    "additive odds": ("Smooth regression on the odds", "An offer that multiplies the odds, by a gradual amount"),
    "additive proportional": ("Smooth regression in proportion", "An offer that multiplies sales, by a gradual amount"),
    "baseline": ("Expected outcome", "Uplift that follows what a customer is likely to do anyway"),
    "two-part": ("Two-part model", "More buyers and larger baskets, estimated apart"),
}


def segments(project: "Project", model: ModelResult, found: Segments) -> Iterator[Block]:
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
    cautions = any(say.caution(area.measured) for area in areas)
    yield Table(
        title="Areas, on customers who had no part in finding them",
        columns=(
            Column(title="Area", help="SAS: node rule."),
            Column(title="Share of customers", format="percent"),
            *say.difference_columns(outcome),
            *[Column(title="Caution")] * cautions,
        ),
        rows=tuple(
            (worded(*a.rule), a.share, *say.difference_cells(a.measured), *[say.caution(a.measured)] * cautions)
            for a in areas
        ),
        tones={row: say.SIGN_TONES[area.measured.sign] for row, area in enumerate(areas)},
    )
    yield Note(
        text=f"The splits were found on {found.finding:.0%} of the training rows, and each passed a {found.level:.0%} "
        "test that allows for every variable and cut tried. The figures come from the other training rows. Each "
        "interval holds for its own area; the best of many still tends to look better than it is.",
        style="small",
    )


def blend(project: "Project", model: ModelResult, found: Blend) -> Iterator[Block]:
    first = found.members[0]
    text = f"'{model.name}' blends {counted(len(found.members), 'model')}."
    yield Note(text=f"{text} It leans most on the {MEMBERS[first.name][0].lower()} ({first.share:.0%}).", style="lead")
    yield Table(
        title="Members of the blend",
        columns=(
            Column(title="Member"),
            Column(title="Share", format="percent", help="Of the blend's weights (SAS: Ensemble node)."),
            Column(title="What it suits"),
        ),
        rows=tuple((MEMBERS[m.name][0], m.share, MEMBERS[m.name][1]) for m in found.members),
    )
    text = "Shares move from their starting values as far as cross-validation within the training rows supports."
    yield Note(text=f"{text} Validation rows have no say.", style="small")
