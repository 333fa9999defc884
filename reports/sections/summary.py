"""The manager's page: did the campaign work, and does targeting help? Each is answered apart from the other."""

from collections.abc import Callable, Iterator

from reports.blocks import Block, Column, Figure, KeyFigures, Note, Table
from reports.sections.findings import Finding, finding_of
from reports.sections.overview import best_offer, effect_chart, effect_figure, effect_sentence
from reports.sections.ranks import uplift_chart
from reports.sections.targeting import recommendation
from reports.sections.wording import UNITS, capital, disclosures, good_value, judged_on, offer_name, outcome_name
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult

QUESTIONS: dict[str, Callable[[Finding], str]] = {
    "Did the campaign work?": Finding.worked,
    "Does targeting help?": Finding.targeting,
    "Whom to contact?": Finding.contact,
    "Does contact do harm?": Finding.harm,
    "How sure is this?": Finding.sureness,
}
TARGETING = {
    "reliable": "targeting helps for {}",
    "unproven": "the ranking is unproven for {}",
    "reversed": "the ranking is worse than random for {}",
}


def findings(project: Project, offer: str) -> list[tuple[Finding, ModelResult | None]]:
    """For each outcome, with its champion. No other model has a say: the best of many looks reliable on noise."""
    models, found = [model for model in project.models(outdated=True) if model.offer == offer], []
    for effect in project.overview().effects:
        if effect.offer == offer:
            outcome = effect.outcome
            champion = next((m for m in models if m.champion and m.outcome == outcome and not m.error), None)
            absent = f"no uplift model was built for {UNITS[outcome].plural}"
            if champion:
                absent = "" if champion.validation else "no customers were held out to judge the model"
            assessment = champion.validation.get(outcome) if champion else None
            found.append((finding_of(project, effect, assessment, absent), champion))
    return found


def opening(offer: str, found: list[Finding]) -> str:
    parts = [
        words.format(" and ".join(plurals))
        for verdict, words in TARGETING.items()
        if (plurals := [UNITS[finding.outcome].plural for finding in found if finding.verdict == verdict])
    ]
    return f"{effect_sentence(offer, found)} {capital('; '.join(parts) or 'targeting was not tested')}."


def _answers(project: Project, found: list[Finding], tabled: bool) -> Iterator[Block]:
    """On paper the outcomes stand side by side. On a screen they are paragraphs, which wrap to any width."""
    names = [capital(outcome_name(project, finding.outcome)) for finding in found]
    if tabled:
        rows = tuple((question, *map(answer, found)) for question, answer in QUESTIONS.items())
        yield Table(columns=tuple(Column(title=title) for title in ("Question", *names)), rows=rows)
        return
    for name, finding in zip(names, found, strict=True):
        yield Note(text=name, style="heading")
        yield from (Note(text=f"{question} {answer(finding)}") for question, answer in QUESTIONS.items())


def summary(project: Project, selection: Selection, tabled: bool = False) -> Iterator[Block]:
    overview = project.overview()
    offers = {offer: findings(project, offer) for offer in overview.offers}
    champions = [model for found in offers.values() for _, model in found if model]
    for offer, found in offers.items():
        yield Note(text=opening(offer, [finding for finding, _ in found]), style="lead")
    if len(offers) > 1:
        yield Note(text=" ".join(best_offer(project, outcome) for outcome in project.plan.roles.outcomes))
    yield from disclosures(project, champions)
    yield from recommendation(project)
    for group, (offer, found) in zip(overview.groups[1:], offers.items(), strict=True):
        if len(offers) > 1:
            yield Note(text=f"{capital(offer_name(offer))} against control ('{overview.control}')", style="heading")
        control = f"{overview.groups[0].customers:,} in control"
        figures = [Figure(label="Test customers", value=group.customers, format="count", detail=control)]
        yield KeyFigures(figures=(*figures, *(effect_figure(f) for f, _ in found)))
        yield from _answers(project, [finding for finding, _ in found], tabled)
    if len(offers) == 1:
        for finding, _ in next(iter(offers.values())):
            outcome = finding.outcome
            yield uplift_chart(finding.assessment) if finding.assessment else effect_chart(project, outcome)
    elif len(offers) == 2:  # more leave no room on one page
        yield from (effect_chart(project, outcome) for outcome in project.plan.roles.outcomes)
    if failed := [check.name for check in overview.checks if check.status == "warning"]:
        yield Note(text=f"The data did not pass {counted(len(failed), 'check')}: {listing(failed)}.", tone="warning")
    if overview.suspects:
        text = f"By name, {listing(overview.suspects, 4)} could describe the outcome or the offer."
        yield Note(text=f"{text} A ranking that uses what was not known beforehand is false.", tone="warning")
    text = "Uplift is what the offer added: customers who got it, minus control customers who did not."
    text = f"{text} {good_value(project)}".strip()
    if judged := list(dict.fromkeys(model.name for model in champions if model.validation)):
        text += (
            f" Rank 1 holds the customers scored highest by the champion ({listing(judged)}). Rankings were judged on"
            f" {judged_on(project)}."
        )
        if project.plan.validation.method not in ("cv", "all"):
            text += " Their overall uplift can differ from the whole campaign's."
    yield Note(text=text, style="small")
