"""The read-out: what a targeted campaign delivered, against what was promised."""

from collections.abc import Iterator
from typing import Literal

from reports.blocks import Block, Cell, Chart, Column, Format, Note, Series, Table
from reports.formats import show
from reports.sections.targeting import money
from reports.sections.wording import TOO_FEW, between, notice_notes, offer_name
from reports.views import Selection
from uplift_engine.messages import counted
from uplift_engine.project.project import Project
from uplift_engine.targeting.readout import read_out
from uplift_engine.targeting.results import OfferReadout, Range, RankReadout

Measure = Literal["response", "sales", "profit"]
MEASURES: dict[Measure, tuple[str, Format]] = {
    "profit": ("Profit", "money"),
    "sales": ("Sales uplift", "change"),
    "response": ("Response uplift", "points"),
}


def _standing(gap: Range | None) -> str:
    if gap is None or gap.low is None or gap.high is None:
        return ""
    return "Below the promise" if gap.high < 0 else "Above the promise" if gap.low > 0 else "Within chance"


def _sentence(found: OfferReadout, measure: Measure, currency: str) -> str:
    (name, format), total = MEASURES[measure], found.total.measures[measure]
    if not (realised := total.realised):
        return f"{name} cannot be measured."
    ends = "too few buyers for an interval"
    if realised.low is not None:
        ends = f"95% interval {between(realised.low, realised.high, format, currency)}"
    text = f"{name} was {show(realised.value, format, currency)} per contacted customer ({ends})"
    text += f", {money(realised.value * found.total.contacted, currency)} in all" * (measure == "profit")
    if not total.promised:
        return f"{text}."
    standing = {"": "", "Within chance": ": the gap is within chance"}.get(_standing(total.gap))
    standing = f": clearly {_standing(total.gap).lower()}" if standing is None else standing
    return f"{text}, against {show(total.promised.value, format, currency)} promised{standing}."


def _row(line: RankReadout, measure: Measure) -> tuple[Cell, ...]:
    found, cells = line.measures[measure], list[Cell]()
    for part, absent in ((found.promised, None), (found.realised, TOO_FEW)):
        cells += [part.value, part.low, part.high] if part else [absent, None, None]
    remark = _standing(found.gap) + " (rough)" * (line.rough and measure != "response" and bool(_standing(found.gap)))
    return (line.rank or "All", line.contacted, line.control, *cells, remark)


def _measure(found: OfferReadout, measure: Measure) -> tuple[Chart, Table]:
    name, format = MEASURES[measure]
    series = []
    for side in ("promised", "realised"):
        parts = [getattr(line.measures[measure], side) for line in found.ranks]
        values, low, high = (tuple(part and getattr(part, end) for part in parts) for end in ("value", "low", "high"))
        role: Literal["uplift", "other"] = "uplift" if side == "realised" else "other"
        series += [Series(name=side.capitalize(), values=values, low=low, high=high, role=role)] * any(parts)
    ends = (Column(title="95% low", format=format), Column(title="95% high", format=format))
    columns = (
        Column(title="Rank", format="count"),
        Column(title="Contacted", format="count"),
        Column(title="Control", format="count"),
        Column(title="Promised", format=format, help="What held-out customers of this rank showed."),
        *ends,
        Column(title="Realised", format=format, help="Contacted minus control, in the results file."),
        *ends,
        Column(title="The gap", help="Its 95% interval counts the chance in the promise and in the result."),
    )
    title, x = f"{name} per contacted customer", tuple(str(line.rank) for line in found.ranks)
    rows = tuple(_row(line, measure) for line in found.ranks)
    return (
        Chart(title=title, shape="bars", x=x, series=tuple(series), x_label="Rank", y_label=name, y_format=format),
        Table(title=title, columns=columns, rows=rows, total=_row(found.total, measure)),
    )


def readout(project: Project, selection: Selection) -> Iterator[Block]:
    if not project.plan.readout.file:
        yield Note(text="After the campaign, choose its results file to see promised against realised.", style="lead")
        text = "Join the outcomes to the scored list, and keep its columns 'rank', 'offer', 'contact' and 'control'."
        yield Note(text=f"{text} A file laid out like this project's own data also works.")
        return
    found, currency = read_out(project), project.plan.report.currency
    for own in found.offers:
        measures = [measure for measure in MEASURES if measure in own.total.measures]
        first, *rest = (_sentence(own, measure, currency) for measure in measures)
        yield Note(
            text=f"{counted(own.total.contacted, 'customer')} got {offer_name(own.offer)}. {first}", style="lead"
        )
        yield from (Note(text=text) for text in rest)
        charts, tables = zip(*(_measure(own, measure) for measure in measures), strict=True)
        yield from (*charts[:1], *charts[1:][-1:], *tables)
    yield from notice_notes(found.notices)
    text = (
        f"The results are from {found.source}, and the ranks those of '{found.offers[0].model}'. The promise is what"
        " held-out customers of each rank showed, so a project without validation has none. In 'All', each rank counts"
        " by its contacted customers. Control customers must have been drawn at random within each rank."
    )
    yield Note(text=text, style="small")
