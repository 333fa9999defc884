"""The pages of the workbook and the PDF: the manager's, offer by offer, and then the analyst's."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePath

from reports.blocks import Block, Chart, KeyFigures, Note, Page, Table
from reports.sections import (
    checks,
    comparison,
    details,
    explanation,
    leaderboard,
    overview,
    ranks,
    screening,
    settings,
    strategies,
    summary,
    variables,
)
from reports.sections.picks import unless_rowless
from reports.sections.readout import readout
from reports.sections.targeting import targeting
from reports.sections.what_if import WhatIfPage, what_if_blocks
from reports.sections.wording import capital, disclosures, offer_name, outcome_name
from reports.views import Selection
from uplift_engine.methods.benchmark import STRATEGIES
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.project.sharing import for_report, work_out
from uplift_engine.targeting.economics import lacking
from uplift_engine.targeting.what_if import what_if

MOST_MODELS = 12
ALL = Selection()


def page(project: Project, tab: str, title: str, about: str, blocks: Iterable[Block], analyst: bool = False) -> Page:
    currency = project.plan.report.currency
    return Page(tab=tab, title=title, about=about, blocks=tuple(blocks), currency=currency, analyst=analyst)


def under(heading: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """A view as a part of a page, which has an opening sentence of its own."""
    yield Note(text=heading, style="heading")
    for block in blocks:
        yield block.model_copy(update={"style": "body"}) if isinstance(block, Note) and block.style == "lead" else block


def joint_page(project: Project, tab: str, title: str, about: str, parts: dict[str, Iterable[Block]]) -> Iterator[Page]:
    """An analyst's page with a part for each model or offer, if there are any. A shared footnote stands once."""
    blocks = [block for heading, part in parts.items() for block in under(heading, part)]
    last = {block.text: block for block in blocks if isinstance(block, Note) and block.style == "small"}
    kept = [block for block in blocks if not isinstance(block, Note) or last.get(block.text, block) is block]
    if kept:
        yield page(project, tab, title, about, [Note(text=about, style="lead"), *kept], analyst=True)


def table_first(blocks: Iterable[Block]) -> list[Block]:
    """With the first table moved above the figures and charts, so that a sheet can freeze its heading."""
    listed = list(blocks)
    table = next((at for at, block in enumerate(listed) if isinstance(block, Table)), 0)
    above = next((at for at, block in enumerate(listed) if isinstance(block, Chart | KeyFigures)), table)
    if above < table:
        listed.insert(above, listed.pop(table))
    return listed


def for_offer(project: Project, offer: str, tab: str, title: str = "") -> tuple[str, str]:
    """A page's tab and its title, which name the offer where there are several. A tab has room for one word of it."""
    offers = project.overview().offers
    if len(offers) == 1:
        return tab, title or tab
    counts = Counter(word for one in offers for word in set(one.split()))
    words = [next((word for word in one.split() if counts[word] == 1), one)[:12] for one in offers]
    at = offers.index(offer)
    word = words[at] if len({word.lower() for word in words}) == len(words) else f"Offer {at + 1}"
    return f"{word} - {tab}", f"{title or tab}, for {offer_name(offer)}"


def picked(model: ModelResult) -> Selection:
    return Selection(offer=model.offer, model=model.name)


def featured(project: Project) -> list[ModelResult]:
    """The models that are shown in detail: every champion, then the response baseline, then as listed."""
    models = [model for model in project.models() if not model.error]
    first = {m.offer: m.name for m in reversed(models) if m.method == "response"}
    order = [model.name for model in project.plan.listed()]
    models.sort(key=lambda m: (not m.champion, first.get(m.offer) != m.name, order.index(m.name)))
    kept = models[: max(MOST_MODELS, sum(model.champion for model in models))]
    return sorted(kept, key=lambda model: project.overview().offers.index(model.offer))


def summary_page(project: Project) -> Iterator[Page]:
    name = PurePath(project.data.source.name).name.partition(".")[0]
    title = project.plan.report.title or "Campaign results" + f": {name}" * bool(name)
    about = "Whether the campaign worked, whether targeting helps, whom to contact, and how sure that is."
    made = page(project, "Summary", title, about, summary.summary(project, ALL, tabled=True))
    yield made.model_copy(update={"one_page": len(project.overview().offers) <= 3})


def target_page(project: Project) -> Iterator[Page]:
    if not lacking(project.plan):
        about = "The advice in money, against contacting everyone or nobody."
        yield page(project, "Target", "Whom to contact, and what it will earn", about, targeting(project, ALL))


def what_if_page(project: Project, offer: str) -> Iterator[Page]:
    if any(model.offer == offer and not model.error for model in project.models()):
        names, about = for_offer(project, offer, "What-if"), "Type in costs and margin to see each rank's profit."
        if found := what_if(project, offer):
            yield WhatIfPage(**dict(page(project, *names, about, what_if_blocks(project, offer, found))), what_if=found)
        else:
            text = "A what-if needs held-out customers: training rows promise money that is not there."
            yield page(project, *names, text, [Note(text=f"{text} Build again with validation.", style="lead")])


def money_pages(project: Project) -> Iterator[Page]:
    yield from target_page(project)
    for offer in project.overview().offers:
        yield from what_if_page(project, offer)


def readout_page(project: Project) -> Iterator[Page]:
    if project.plan.readout.file:
        about = "What the targeted campaign delivered, rank by rank."
        yield page(project, "Read-out", "Read-out: promised against realised", about, readout(project, ALL))


def campaign_pages(project: Project) -> Iterator[Page]:
    blocks = list(overview.overview(project, ALL))
    if project.overview().sales_histogram:
        blocks += under("Distribution of sales", variables.sales(project, ALL))
    about = "Each group's size and outcomes, and what each offer added."
    yield page(project, "Campaign", "The campaign's overall effect", about, blocks)
    for column in project.plan.breakdown.columns:
        blocks = [Note(text="This copy of the project has no customers' rows to work this out from.", style="lead")]
        with unless_rowless(project):
            blocks = table_first(overview.uplift_by(project, column))
        title = f"Uplift by {project.overview().label(column)}"
        yield page(project, f"By {column}", title, "What each offer added within this column's values.", blocks)


def champion_pages(project: Project, model: ModelResult) -> Iterator[Page]:
    """Its ranks, and its drivers, which are for the manager only if its ranking is reliable."""
    outcome, name, which = capital(model.outcome), outcome_name(project, model.outcome), picked(model)
    if model.validation:
        word = "deciles" if len(model.validation[model.outcome].ranks) == 10 else "ranks"
        names = for_offer(project, model.offer, f"{outcome} {word}", f"Uplift in {name} by {word[:-1]}")
        about = f"Customers as ranked by the champion, '{model.name}', and what the offer added in each rank."
        yield page(project, *names, about, table_first(ranks.ranks(project, which, brief=True)))
    with unless_rowless(project):
        blocks = list(explanation.drivers(project, which, most=20))
        rest = list(under("Who is in the ranks?", explanation.who(project, which)))
        if model.validation and not model.ranks_only:
            rest += under("Do the predictions come true?", explanation.predicted(project, which))
        blocks += [block for block in rest if block not in blocks]  # each warning once
        names = for_offer(project, model.offer, f"{outcome} drivers", f"Drivers of {name}")
        about = f"The variables that '{model.name}' goes by, and who is in its top and bottom ranks."
        yield page(project, *names, about, blocks, analyst=project.verdict(model, model.outcome) != "reliable")


def offer_pages(project: Project) -> Iterator[Page]:
    models, fitted = featured(project), sum(not model.error for model in project.models())
    for offer in project.overview().offers:
        own, which = [model for model in models if model.offer == offer], Selection(offer=offer)
        if not own:
            continue
        for model in (model for model in own if model.champion):
            yield from champion_pages(project, model)
        yield from what_if_page(project, offer)
        blocks, overlap = list(comparison.side_by_side(project, which)), list(comparison.overlap(project, which))
        if len(overlap) > 1:
            blocks += under("Do the models pick the same customers?", overlap)
        if len(models) < fitted:
            text = f"Of {fitted} models, {len(models)} have rank tables here: the champions, then the first listed."
            blocks.insert(1, Note(text=f"{text} The project holds the rest.", style="small"))
        about = "How well each model ranks customers, and whether they pick the same ones."
        yield page(project, *for_offer(project, offer, "Model comparison"), about, blocks)
        names = for_offer(project, offer, "Other deciles", "Ranks of the other models")
        others = {
            model.name: ranks.in_brief(project, model) for model in own if model.validation and not model.champion
        }
        yield from joint_page(project, *names, "The ranks of each model that is not a champion.", dict(others))


def leaderboard_pages(project: Project) -> Iterator[Page]:
    offers = project.overview().offers
    sizes = {
        (offer, outcome): len(board.standings)
        for offer in offers
        for outcome, board in leaderboard.boards(project, offer).items()
    }

    def parts(view: Callable[[Project, Selection], Iterable[Block]], least: int) -> dict[str, Iterable[Block]]:
        return {
            for_offer(project, offer, capital(outcome_name(project, outcome)))[1]: view(project, which)
            for (offer, outcome), size in sizes.items()
            if size >= least and (which := Selection(offer=offer, outcome=outcome))
        }

    about = "Which models can be told apart, allowing for their number."
    yield from joint_page(project, "Leaderboard", "Leaderboard", about, parts(leaderboard.leaderboard, 2))
    about, found = (
        "Each strategy with each learner, as Gubela et al. compare them.",
        parts(strategies.strategies, len(STRATEGIES)),
    )
    yield from joint_page(project, "Strategies", "Strategy by learner", about, found)
    if project.plan.roles.campaign:
        about = "Uplift and Qini in each campaign."
        yield from joint_page(project, "Campaigns", "Per campaign", about, parts(strategies.campaigns, 1))
    if project.plan.screening.keep:
        sizes = {(offer, outcome): 1 for offer in offers for outcome in project.plan.roles.outcomes}
        about, found = (
            "Which variables change the uplift, and which were kept.",
            parts(partial(screening.screening, charted=4), 1),
        )
        yield from joint_page(project, "Screening", "Screening of variables", about, found)


def model_pages(project: Project) -> Iterator[Page]:
    models = featured(project)
    for kind, (name, _, about) in details.DETAILS.items():
        parts: dict[str, Iterable[Block]] = {
            for_offer(project, model.offer, model.name)[1]: details.details(project, picked(model))
            for model in models
            if next((detail.kind for detail in model.details if detail.kind in details.DETAILS), None) == kind
        }
        yield from joint_page(project, name, name, about, parts)
    if tables := [
        ranks.training_table(model, found)
        for model in models
        for found in model.training.values()
        if found.outcome == model.outcome or not model.validation
    ]:
        blocks: list[Block] = [
            Note(text=ranks.FLATTERED, style="lead", tone="warning"),
            *disclosures(project, models),
            *tables,
        ]
        about = "Each model's ranks on the customers that it learned from, which flatter it."
        yield page(project, "Training rows", "Ranks on training rows", about, blocks, analyst=True)


def data_pages(project: Project) -> Iterator[Page]:
    about = "Whether the experiment can be trusted, and the balance of test and control."
    yield page(project, "Checks", "Checks of the data", about, checks.experiment(project), analyst=True)
    about, blocks = "Every option in use, the predictors, and what was left out.", settings.settings(project, ALL)
    yield page(project, "Settings", "Settings, and notes on the data", about, blocks, analyst=True)


PAGES = (
    summary_page,
    target_page,
    readout_page,
    campaign_pages,
    offer_pages,
    leaderboard_pages,
    model_pages,
    data_pages,
)


def document(project: Project) -> list[Page]:
    """The report's pages. They are made for sharing, so they quote no customer."""
    work_out(project)
    shared = for_report(project)
    return sorted((made for pages in PAGES for made in pages(shared)), key=lambda made: made.analyst)
