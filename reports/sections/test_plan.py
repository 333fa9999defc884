"""How large the next test's control group must be."""

from collections.abc import Iterator

from reports.blocks import Block, Chart, Column, Figure, KeyFigures, Note, Series, Table, Tone
from reports.formats import show
from reports.sections.picks import pick_offer
from reports.sections.targeting import money
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.messages import counted
from uplift_engine.project.project import Project
from uplift_engine.targeting.power import Sizing, plan_test


def sizing_blocks(sizing: Sizing, currency: str) -> Iterator[Block]:
    design, needed, unit = sizing.design, sizing.needed, UNITS[sizing.design.outcome]
    effect = show(design.effect, unit.uplift, currency)
    what = f"an uplift of {effect} in {unit.mean}"
    if design.rank_share:
        what = f"a difference of {effect} in uplift between two ranks of {design.rank_share * 100:.3g}% each"
    goal = f"{what} with {sizing.wanted:.0%} power"
    shown = needed or sizing.holdouts[-1]
    if needed:
        text = f"Hold out {needed.control:,} of {sizing.customers:,} customers ({needed.share:.1%}) to detect {goal}."
    else:
        text = (
            f"{sizing.customers:,} customers are too few to detect {goal}. It takes {sizing.fewest:,}, half held out."
        )
    yield Note(text=text, style="lead", tone="plain" if needed else "warning")
    if sizing.sturdy and shown.control < sizing.sturdy:
        text = "So few would hold under 30 buyers, which makes this power and the interval on sales rough."
        yield Note(text=f"{text} To avoid that, hold out {sizing.sturdy:,}.", tone="warning")
    if shown.cost is not None:
        cost = money(abs(shown.cost), currency)
        said = f"costs about {cost} in profit" if shown.cost >= 0 else f"saves about {cost}, since contact loses money"
        yield Note(text=f"Holding out {counted(shown.control, 'customer')} {said}.")
    forgone = f"Extra {unit.plural} forgone"
    figures = [
        Figure(label="Control customers", value=shown.control, format="count", detail=f"{shown.share:.1%} of all"),
        Figure(label="Power", value=shown.power, format="percent", detail=f"two-sided, at {design.alpha * 100:.3g}%"),
        Figure(label=forgone, value=shown.forgone, format=unit.total),
        Figure(label="Profit forgone", value=shown.cost, format="money"),
    ]
    yield KeyFigures(figures=tuple(figure for figure in figures if figure.value is not None))
    yield Chart(
        title="Power by the size of the control group",
        shape="lines",
        x=tuple(one.share for one in sizing.curve),
        series=(
            Series(name="Power", values=tuple(one.power for one in sizing.curve), role="uplift"),
            Series(name="Wanted", values=(sizing.wanted,) * len(sizing.curve), role="reference"),
        ),
        x_label="Share of customers held out",
        y_label="Chance of detecting it",
        x_format="percent",
        y_format="percent",
    )
    rows = sorted({(one.share, one.control, one.power, one.forgone, one.cost) for one in (*sizing.holdouts, shown)})
    columns = (
        Column(title="Held out", format="percent"),
        Column(title="Control customers", format="count"),
        Column(title="Power", format="percent", help="SAS: PROC POWER, TWOSAMPLEFREQ or TWOSAMPLEMEANS."),
        Column(title=forgone, format=unit.total),
        Column(title="Profit forgone", format="money"),
    )
    tones: dict[int, Tone] = {at: "good" for at, row in enumerate(rows) if needed and row[1] == needed.control}
    yield Table(columns=columns, rows=tuple(rows), tones=tones).trimmed(forgone, "Profit forgone")
    level = show(design.level, unit.level, currency)
    text = f"This assumes a {'control rate' if design.outcome == 'response' else 'standard deviation'} of {level}."
    if sizing.assumed:
        text += " The effect is this campaign's uplift. The true one may be smaller: enter the least that would matter."
    if design.outcome == "sales" and not sizing.sturdy:
        text += " With under 30 buyers in a group, the power is only a rough guide."
    if shown.cost is None and shown.forgone is not None:
        text += " With the worth of this outcome and the costs, the profit forgone is shown too."
    yield Note(text=text, style="small")


def sizing(project: Project, selection: Selection) -> Iterator[Block]:
    found = plan_test(project.plan, project, pick_offer(project, selection))
    yield from sizing_blocks(found, project.plan.report.currency)
