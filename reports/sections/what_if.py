"""The manager's what-if. Its blocks are the results as saved, to which a workbook adds inputs and formulas."""

from collections.abc import Iterator

from reports.blocks import Block, Chart, Column, Figure, KeyFigures, Note, Page, Series, Table
from reports.sections.wording import UNITS, judged_on
from uplift_engine.project.project import Project
from uplift_engine.targeting.economics import lacking, money_model
from uplift_engine.targeting.what_if import WhatIf


class WhatIfPage(Page):
    what_if: WhatIf


def inputs(found: WhatIf) -> dict[str, Figure]:
    """By the field that each one sets."""
    sales = found.outcome == "sales"
    listed = {
        "worth": Figure(
            label="Margin on sales" if sales else "Value of a response",
            value=found.worth,
            format="percent" if sales else "money",
            help="The share of extra sales that is profit." if sales else "The profit from one extra response.",
        ),
        "contact": Figure(label="Contact cost", value=found.contact, format="money", help="Per customer contacted."),
        "incentive": Figure(
            label="Incentive cost", value=found.incentive, format="money", help="Per contacted customer who responds."
        ),
        "audience": Figure(label="Audience", value=found.audience, format="count", help="Customers to choose from."),
    }
    mark = {"detail": "PLACEHOLDER: type your own figure.", "tone": "warning"}
    return {name: one.model_copy(update=mark) if name in found.placeholders else one for name, one in listed.items()}


def results(found: WhatIf) -> tuple[KeyFigures, Chart, Table]:
    ranks, best = found.ranks(), found.best()
    figures = (
        Figure(label="Best depth", value=best.depth if best else 0.0, format="percent"),
        Figure(label="Customers to contact", value=best.depth * found.audience if best else 0, format="count"),
        Figure(label="Profit at that depth", value=best.total if best else 0.0, format="money"),
        Figure(
            label="Profit from everyone",
            value=ranks[-1].total,
            format="money",
            help="The ranks below, added up. They hold only the customers who judged the model.",
        ),
        Figure(
            label="The same, by the whole campaign",
            value=found.everyone(),
            format="money",
            help="The surer figure, since it rests on every customer.",
        ),
    )
    chart = Chart(
        title="Profit by depth",
        shape="lines",
        x=(0.0, *(rank.depth for rank in ranks)),
        series=(Series(name="Profit so far", values=(0.0, *(rank.total for rank in ranks)), role="uplift"),),
        x_label="Share of customers contacted",
        y_label="Profit",
        x_format="percent",
        y_format="money",
    )
    columns = (
        Column(title="Rank", format="count"),
        Column(title="Share of customers", format="percent"),
        Column(title="Uplift", format=UNITS[found.outcome].uplift, help="Test minus control, on held-out customers."),
        Column(title="Response rate", format="percent", help="Of the test customers: those who get the incentive."),
        Column(title="Customers", format="count"),
        Column(title="Cost", format="money"),
        Column(title="Profit", format="money"),
        Column(title="ROI", format="percent", help="Profit over cost."),
        Column(title="Depth", format="percent", help="This rank and those above it."),
        Column(title="Profit so far", format="money"),
        Column(title="ROI so far", format="percent"),
    )
    lines = enumerate(zip(found.shares, found.uplifts, found.rates, ranks, strict=True), 1)
    rows = tuple((rank, *measured, *money.model_dump().values()) for rank, (*measured, money) in lines)
    return KeyFigures(figures=figures), chart, Table(title="Profit by rank", columns=columns, rows=rows)


def what_if_blocks(project: Project, offer: str, found: WhatIf) -> Iterator[Block]:
    model = money_model(project, offer)
    yield Note(text="What each rank would earn at these costs, and how deep it pays to go.", style="lead")
    if found.placeholders:
        text = "Some inputs are placeholders, not your figures. No result here means anything until you replace them."
        yield Note(text=text, tone="warning")
    if project.verdict(model, found.outcome) != "reliable":
        text = f"The ranking is not proven for {UNITS[found.outcome].plural}, so the best depth may be pure chance."
        yield Note(text=f"{text} Go by the whole campaign.", tone="warning")
    yield KeyFigures(figures=tuple(inputs(found).values()))
    yield from results(found)
    text = (
        f"The ranks are those of '{model.name}', measured on {judged_on(project)}. The best depth is picked with"
        " hindsight on those same customers, which flatters its profit."
    )
    if not lacking(project.plan):
        text += " The advice under Target was fixed beforehand and has an interval, so it can differ."
    if any(isinstance(cost, str) for cost in project.plan.targeting.costs(offer)):
        text += " A cost column stands here as its mean."
    if any(rank.observed.uplift is None for rank in model.validation[found.outcome].ranks):
        text += " A rank without test or control customers counts with no uplift."
    yield Note(text=text, style="small")
