"""A model's rank tables and their charts: Cao, Xu and Gu's figures 2, 3, 4 and 5b."""

import math
from collections.abc import Iterator, Sequence

from reports.blocks import Block, Cell, Chart, Column, Figure, KeyFigures, Note, Series, Table
from reports.sections import wording as say
from reports.sections.comparison import qini_chart
from reports.sections.findings import gain, top_name
from reports.sections.picks import pick_model
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.methods.results import SubAreas
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.validation.claims import harmed
from uplift_engine.validation.results import Assessment, Rank, Verdict

RANK = "Rank (1 = highest scores)"
RANK_COLUMN = Column(title="Rank", help="Rank 1 has the highest scores. Ten ranks are deciles (SAS: PROC RANK).")
BUYERS = "Customers whose sales are not zero."
ADJUSTED = "The uplift after taking out what was predictable without knowing the group: the same aim, with less noise."
EXTRA = "What the offer added among the test customers of this rank and those above it (SAS: cumulative increment)."
FLATTERED = "These are the customers that each model learned from, so they flatter it. Promise nothing from them."
UNVALIDATED = (
    "This model was fitted on every customer, so nothing shows whether its ranking holds. Choose a validation."
)


def uplift_chart(assessment: Assessment) -> Chart:
    unit, ranks = UNITS[assessment.outcome], assessment.ranks
    name = "Uplift, 95% interval" + " if any" * any(
        rank.observed.uplift is not None and rank.observed.low is None for rank in ranks
    )
    return Chart(
        title=f"Uplift in {unit.mean} by rank",
        shape="bars",
        x=tuple(rank.rank for rank in ranks),
        series=(
            say.uplift_series([rank.observed for rank in ranks], name),
            Series(name="All ranks", values=(assessment.overall.uplift,) * len(ranks), role="reference"),
        ),
        x_label=RANK,
        y_label="Uplift",
        y_format=unit.uplift,
    )


def groups_chart(assessment: Assessment) -> Chart:
    title = f"{say.capital(UNITS[assessment.outcome].mean)} by rank"
    return say.means_chart(title, assessment.outcome, RANK, {r.rank: r.observed for r in assessment.ranks})


def area_rules(found: SubAreas, ranks: Sequence[Rank]) -> list[str]:
    """Who is in each rank, where every rank is exactly one sub-area."""
    areas = found.areas
    rules = ["; or ".join(a.rule for a in areas if math.isclose(a.score, r.predicted, rel_tol=1e-7)) for r in ranks]
    return rules if all(rules) else []


def rank_table(assessment: Assessment, title: str, fifths: bool = False) -> Table:
    outcome, ranks = assessment.outcome, assessment.fifths if fifths else assessment.ranks
    unit, harm = UNITS[outcome], [] if fifths else harmed(assessment)
    extra = Column(title=f"Cumulative extra {unit.plural}", format=unit.total, help=EXTRA)
    rows = (
        (r.rank, *say.difference_cells(r.observed), r.extra, "Contact harms" if r in harm else say.caution(r.observed))
        for r in ranks
    )
    return Table(
        title=title,
        columns=(RANK_COLUMN, *say.difference_columns(outcome), extra, Column(title="Note")),
        rows=tuple(rows),
        total=("All", *say.difference_cells(assessment.overall), ranks[-1].extra, say.caution(assessment.overall)),
        tones={ranks.index(rank): "bad" for rank in harm},
    ).trimmed("Note")


def _workings(model: ModelResult, assessment: Assessment) -> Table:
    """The rest of a rank table, which would make it too wide for a screen or a page."""
    outcome, ranks = assessment.outcome, assessment.ranks
    columns = [RANK_COLUMN, say.prediction_column(model, outcome)]
    rows: list[tuple[Cell, ...]] = [(rank.rank, rank.predicted) for rank in ranks]
    if any(rank.adjusted for rank in ranks):
        columns += say.uplift_columns(outcome, "Adjusted uplift", ADJUSTED)
        cells = (say.uplift_cells(rank.adjusted) if rank.adjusted else (None,) * 3 for rank in ranks)
        rows = [row + more for row, more in zip(rows, cells, strict=True)]
    if outcome == "sales":
        columns += [Column(title=f"{side} buyers", format="count", help=BUYERS) for side in ("Test", "Control")]
        rows = [
            (*row, r.observed.treated_buyers, r.observed.control_buyers) for row, r in zip(rows, ranks, strict=True)
        ]
    return Table(title="More on these ranks", columns=tuple(columns), rows=tuple(rows))


def _opening(project: Project, model: ModelResult, assessment: Assessment) -> Note:
    outcome, qini = assessment.outcome, assessment.qini
    verdict, text = project.verdict(model, outcome), f"The ranking of uplift in {UNITS[outcome].plural} is"
    if verdict == "reliable":
        effects = {e.outcome: e.difference for e in project.overview().effects if e.offer == model.offer}
        text += f" reliable. {gain(assessment, effects.get(outcome), project.plan.report.currency)}"
    elif verdict == "reversed":
        text += " reversed: it did worse than choosing customers at random."
    elif qini and qini.verdict != verdict:
        text += f" unproven. Alone it would count as {qini.verdict}, but this project judges"
        text += f" {project.rivals(model, outcome)} such rankings, and among so many one can look so by chance."
    else:
        text += " unproven: the differences between ranks could be chance."
    return Note(text=text, style="lead" if outcome == model.outcome else "body")


def _figures(assessment: Assessment, verdict: Verdict | None, currency: str) -> KeyFigures:
    outcome, first, qini = assessment.outcome, assessment.ranks[0], assessment.qini
    figures = [
        Figure(
            label=label,
            value=say.uplift_cells(difference)[0],
            format=UNITS[outcome].uplift,
            detail=say.interval(difference, outcome, currency),
            help=say.INTERVAL,
        )
        for label, difference in ((f"Uplift in the {top_name(first)}", first.top), ("For everyone", assessment.overall))
    ]
    if qini and verdict:
        ends = f"95% interval {say.between(qini.low, qini.high, 'number')}"
        figures.append(Figure(label="Qini", value=qini.value, format="number", detail=ends, help=say.QINI))
        tone, alone = say.VERDICT_TONES[verdict], f"{qini.verdict} alone" * (verdict != qini.verdict)
        figures.append(Figure(label="Ranking", value=say.capital(verdict), detail=alone, tone=tone, help=say.VERDICT))
    return KeyFigures(figures=tuple(figures))


def _own_first(model: ModelResult, assessments: dict[Outcome, Assessment]) -> list[Assessment]:
    return sorted(assessments.values(), key=lambda one: one.outcome != model.outcome)


def _rules(project: Project, model: ModelResult) -> Iterator[Note]:
    areas = model.detail(SubAreas)
    if areas and (rules := area_rules(areas, model.validation[model.outcome].ranks)):
        text = " ".join(f"Rank {number}: {rule}." for number, rule in enumerate(rules, 1))
        yield Note(text=f"The ranks go by '{project.overview().label(areas.variable)}'. {text}")


def _wider(project: Project, assessment: Assessment, name: str) -> Iterator[Block]:
    if assessment.fifths and len(assessment.fifths) < len(assessment.ranks):
        advice = " Cross-validation would judge on every customer." * (project.plan.validation.method != "cv")
        text = "Some ranks are thin. Under 30 buyers in a group make an interval rough, and under 10 leave it out."
        yield Note(text=text + advice, tone="warning")
        yield rank_table(assessment, f"{name} in {len(assessment.fifths)} wider ranks", fifths=True)


def _closing(project: Project, model: ModelResult) -> Note:
    text = f"'{model.name}' for {say.offer_name(model.offer)}, judged on {say.judged_on(project)}."
    if project.plan.validation.method not in ("cv", "all"):
        text += " Their overall uplift can differ from the whole campaign's."
    text += " The score only orders customers: it is not an uplift." * model.ranks_only
    text += " This is not the champion, so its verdicts allow for the number of models." * (not model.champion)
    return Note(text=text, style="small")


def ranks(project: Project, selection: Selection, brief: bool = False) -> Iterator[Block]:
    """Both outcomes, the model's own first; `brief` for a sheet. Nothing here comes from training rows."""
    model = pick_model(project, selection)
    if not model.validation:
        yield Note(text=UNVALIDATED, style="lead", tone="warning")
        return
    for assessment in _own_first(model, model.validation):
        own, name = assessment.outcome == model.outcome, say.capital(say.outcome_name(project, assessment.outcome))
        if not own:
            yield Note(text=f"The same ranks, judged on {UNITS[assessment.outcome].plural}", style="heading")
        yield _opening(project, model, assessment)
        if own:
            yield from say.disclosures(project, [model])
        if own and not brief:
            yield _figures(assessment, project.verdict(model, model.outcome), project.plan.report.currency)
        yield from (uplift_chart(assessment), groups_chart(assessment))
        yield rank_table(assessment, f"{name} by rank")
        yield from _rules(project, model) if own else ()
        if own or not brief:
            yield _workings(model, assessment)
        yield from _wider(project, assessment, name)
        if own and assessment.qini and not brief:
            yield qini_chart([model], assessment.outcome)
    yield _closing(project, model)


def in_brief(project: Project, model: ModelResult) -> Iterator[Block]:
    """A model that is not a champion, for a sheet that holds several. The response model keeps the paper's figure 2."""
    own, *other = assessments = _own_first(model, model.validation)
    yield from (_opening(project, model, assessment) for assessment in assessments)
    yield from map(uplift_chart, assessments)
    if model.method == "response" or not other:
        yield groups_chart(own)
    for assessment in assessments:
        yield rank_table(assessment, f"'{model.name}': {say.outcome_name(project, assessment.outcome)} by rank")
    yield from _rules(project, model)
    yield _closing(project, model)


def training(project: Project, selection: Selection) -> Iterator[Block]:
    model = pick_model(project, selection)
    text = FLATTERED if model.training else "A score made elsewhere has no training rows."
    yield Note(text=text, style="lead", tone="warning")
    yield from say.disclosures(project, [model])
    assessments = _own_first(model, model.training)
    for chart in map(uplift_chart, assessments):
        yield chart.model_copy(update={"title": f"{chart.title}, on training rows"})
    for assessment in assessments:
        yield from (training_table(model, assessment), _workings(model, assessment))


def training_table(model: ModelResult, assessment: Assessment) -> Table:
    title = f"'{model.name}' for {say.offer_name(model.offer)}: {UNITS[assessment.outcome].plural} on training rows"
    return rank_table(assessment, title)
