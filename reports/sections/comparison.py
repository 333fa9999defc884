"""Models side by side: the list, their Qini curves, and how far they pick the same customers."""

from collections.abc import Iterator, Sequence

from reports.blocks import Block, Cell, Chart, Column, Note, Series, Table, Tone
from reports.sections import wording as say
from reports.sections.picks import fitted, pick_offer, pick_outcome, unless_rowless
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.methods.options import METHODS
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.validation.results import Overlap

MOST_CURVES = 7
CHAMPION = "The model that the summary and the scores use. It is fixed before fitting (SAS: selected model)."
NOTHING = "No model has been judged on held-out customers. Choose a validation, and build."


def _role(model: ModelResult) -> str:
    return "Champion, promoted" if model.promoted else "Champion" * model.champion


def models(project: Project, selection: Selection) -> Iterator[Block]:
    listed = project.models(outdated=True)
    failed, waiting = [model for model in listed if model.error], project.pending()
    ready = sum(not (model.error or model.outdated) for model in listed)
    text = f"{counted(ready, 'model')} {'is' if ready == 1 else 'are'} ready."
    text += f" {len(failed)} could not be fitted." * bool(failed) + f" {len(waiting)} must be built." * bool(waiting)
    yield Note(text=text, style="lead")
    yield from say.disclosures(project, listed)

    def line(model: ModelResult) -> tuple[str, ...]:
        state = say.standing(project.verdict(model, model.outcome), model.qini) if model.qini else "Not validated"
        state = "Out of date" if model.outdated else "Failed" if model.error else state
        method = METHODS[model.method].label if model.method in METHODS else model.method
        return model.name, model.offer, UNITS[model.outcome].plural, method, _role(model), state

    titles = {"Model": "", "Offer": "", "Outcome": "SAS: target.", "Method": "", "Role": CHAMPION}
    titles["Ranking"] = say.VERDICT
    if rows := [line(model) for model in listed]:
        columns = tuple(Column(title=title, help=help) for title, help in titles.items())
        tones: dict[int, Tone] = {row: "bad" for row, model in enumerate(listed) if model.error}
        yield from say.explained(Table(columns=columns, rows=tuple(rows), tones=tones))
    yield from failures(failed)


def failures(models: Sequence[ModelResult]) -> Iterator[Note]:
    for model in models:
        if model.error:
            text = f"'{model.name}' could not be fitted for {say.offer_name(model.offer)}. {model.error}"
            yield Note(text=text, tone="bad")


def qini_chart(models: Sequence[ModelResult], outcome: Outcome) -> Chart:
    """Of the first few models, all of which must have a Qini for this outcome."""
    curves = {m.name: qini.curve for m in models[:MOST_CURVES] if (qini := m.validation[outcome].qini)}
    first, plural = next(iter(curves.values())), UNITS[outcome].plural
    depths = tuple(step / (len(first) - 1) for step in range(len(first)))
    return Chart(
        title=f"Qini curve{'s' * (len(curves) > 1)}: extra {plural} from the top customers",
        shape="lines",
        x=depths,
        series=(
            *(Series(name=name, values=curve, role="uplift") for name, curve in curves.items()),
            Series(name="Random choice", values=tuple(first[-1] * depth for depth in depths), role="reference"),
        ),
        x_label="Share of customers contacted",
        y_label=f"Extra {plural}",
        x_format="percent",
        y_format=UNITS[outcome].total,
    )


def precedence(model: ModelResult, outcome: Outcome) -> tuple[bool, bool]:
    """The outcome's champion first, then the response model that it must beat. Charts give colours in this order."""
    return not (model.champion and model.outcome == outcome), model.method != "response"


def _judged(project: Project, offer: str, outcome: Outcome) -> list[ModelResult]:
    judged = [m for m in fitted(project, offer) if outcome in m.validation and m.validation[outcome].qini]
    return sorted(judged, key=lambda m: precedence(m, outcome))


def _opening(project: Project, judged: Sequence[ModelResult], outcome: Outcome) -> str:
    first, plural = judged[0], UNITS[outcome].plural
    if not (first.champion and first.outcome == outcome and first.qini):
        return f"No champion was chosen for {plural}, so these rankings are for interest only."
    verdict = project.verdict(first, outcome) or "unproven"
    did = {"reliable": "beats", "unproven": "is not shown to beat", "reversed": "does worse than"}[verdict]
    return f"For {plural} from {say.offer_name(first.offer)}, the champion '{first.name}' {did} a random choice."


def _table(project: Project, judged: Sequence[ModelResult], outcome: Outcome, title: str) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for model in judged:
        first, qini = model.validation[outcome].ranks[0], model.validation[outcome].qini
        assert qini
        role, figures = _role(model) * (model.outcome == outcome), (qini.value, qini.low, qini.high, qini.p)
        top = (first.depth, say.uplift_cells(first.observed)[0])
        rows.append((model.name, role, say.standing(project.verdict(model, outcome), qini), *figures, *top))
    columns = (
        Column(title="Model"),
        Column(title="Role", help=CHAMPION),
        Column(title="Ranking", help=say.VERDICT),
        *say.QINI_COLUMNS,
        Column(title="p alone", format="p", help="One-sided, from shuffling test and control (SAS: permutation test)."),
        Column(title="Customers in rank 1", format="percent", help="Tied scores stay together, so ranks can differ."),
        say.uplift_columns(outcome, "Uplift in rank 1")[0],
    )
    return Table(title=title, columns=columns, rows=tuple(rows))


def _closing(project: Project, count: int) -> Note:
    text = f"Judged on {say.judged_on(project)}. Qini is the gain per customer over a random choice."
    if count > 1:
        text += " The verdicts of all but the champion allow for the number of models; intervals and p do not."
    return Note(text=text + f" The curves are those of the first {MOST_CURVES}." * (count > MOST_CURVES), style="small")


def qini(project: Project, selection: Selection) -> Iterator[Block]:
    outcome = pick_outcome(project, selection)
    if not (judged := _judged(project, pick_offer(project, selection), outcome)):
        yield Note(text=NOTHING, style="lead")
        return
    yield Note(text=_opening(project, judged, outcome), style="lead")
    yield from say.disclosures(project, judged)
    yield qini_chart(judged, outcome)
    yield from say.explained(_table(project, judged, outcome, ""))
    yield _closing(project, len(judged))


def side_by_side(project: Project, selection: Selection) -> Iterator[Block]:
    offer = pick_offer(project, selection)
    judged = {o: models for o in project.plan.roles.outcomes if (models := _judged(project, offer, o))}
    yield Note(text=" ".join(_opening(project, models, o) for o, models in judged.items()) or NOTHING, style="lead")
    yield from say.disclosures(project, fitted(project, offer))
    tables = [_table(project, judged[o], o, f"Ranking the uplift in {say.outcome_name(project, o)}") for o in judged]
    yield from say.explained(*tables)
    order = [model.name for model in fitted(project, offer)]  # so that a model keeps its colour in both charts
    for outcome, models in judged.items():
        yield qini_chart(sorted(models[:MOST_CURVES], key=lambda model: order.index(model.name)), outcome)
    yield from failures([model for model in project.models() if model.offer == offer])
    if judged:
        yield _closing(project, max(map(len, judged.values())))


def overlap(project: Project, selection: Selection) -> Iterator[Block]:
    offer = pick_offer(project, selection)
    pairs: tuple[Overlap, ...] = ()
    with unless_rowless(project):
        pairs = project.overlaps(offer).pairs
    if not pairs:
        yield Note(
            text="Comparing top customers needs two validated models: champions, or the response model.", style="lead"
        )
        return
    least, most = (f"{pick(pair.share for pair in pairs):.0%}" for pick in (min, max))
    names, share = list(dict.fromkeys(n for p in pairs for n in (p.first, p.second))), " to ".join({least: 0, most: 0})
    text = f"The top tenths of {listing(names)} share {share} of their customers. Chance alone gives 10%."
    yield Note(text=text + " The goal decides whom to contact." * all(p.share < 0.5 for p in pairs), style="lead")

    def aim(name: str) -> str:
        model = next(model for model in fitted(project, offer) if model.name == name)
        return f"{name} ({'who responds' if model.method == 'response' else f'for {UNITS[model.outcome].plural}'})"

    yield Table(
        title="Customers in both top tenths",
        columns=(Column(title="Models"), Column(title="Shared", format="percent", help="Chance alone gives 10%.")),
        rows=tuple((f"{aim(pair.first)} and {aim(pair.second)}", pair.share) for pair in pairs),
    )
