"""The tables and figures of Gubela et al. (2018): strategy by learner, decile by decile, fold by fold, shop by shop."""

from collections.abc import Iterator

import numpy as np

from reports.blocks import Block, Chart, Column, Note, Series, Table
from reports.sections import wording as say
from reports.sections.comparison import NOTHING, precedence, qini_chart
from reports.sections.leaderboard import boards, entrants, finding
from reports.sections.picks import pick_model, pick_offer, pick_outcome
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.learners.options import LEARNERS
from uplift_engine.messages import counted
from uplift_engine.methods.benchmark import STRATEGIES
from uplift_engine.methods.options import METHODS
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.validation.claims import over_campaigns
from uplift_engine.validation.results import Qini

Entered = list[tuple[ModelResult, Qini]]
Q_PCT = "Gubela's Q_pct: the gain over a random choice, summed over ten deciles, per 1,000 test customers."


def _strategy(method: str) -> str:
    return METHODS[method].label + (f" ({STRATEGIES[method]})" if STRATEGIES.get(method, "").isupper() else "")


def heat_map(entered: Entered) -> Table:
    """Their Table 7. Where a pair is listed twice, the first stands for it."""
    cells = {(model.method, model.learner): qini.q_pct for model, qini in reversed(entered)}
    methods = [name for name in dict.fromkeys([*STRATEGIES, *METHODS]) if any(name == own for own, _ in cells)]
    learners = [name for name in (*LEARNERS, None) if any(name == own for _, own in cells)]
    columns = [Column(title=name or "No learner", format="number", help=Q_PCT, heat=True) for name in learners]
    return Table(
        title="Q_pct by strategy and learner",
        columns=(Column(title="Strategy"), *columns),
        rows=tuple((_strategy(method), *(cells.get((method, name)) for name in learners)) for method in methods),
    )


def cumulative(entered: Entered, outcome: Outcome) -> Table:
    """Their Table 8."""
    unit, whole = UNITS[outcome], entered[0][1].curve[-1]
    help = f"Extra {unit.plural} among the test customers that were judged (SAS: cumulative incremental response)."
    return Table(
        title=f"Cumulative extra {unit.plural} by decile",
        columns=(
            Column(title="Model"),
            *(Column(title=f"Top {tenth}0%", format=unit.total, help=help) for tenth in range(1, 11)),
            Column(title="Q_pct", format="number", help=Q_PCT),
        ),
        rows=tuple((model.name, *qini.curve[10::10], qini.q_pct) for model, qini in entered),
        total=("Random choice", *(whole * tenth / 10 for tenth in range(1, 11)), 0),
    )


def decile_bars(entered: Entered, outcome: Outcome) -> Chart:
    series = [Series(name=m.name, values=tuple(np.diff(qini.curve[::10])), role="uplift") for m, qini in entered]
    return Chart(
        title=f"Extra {UNITS[outcome].plural} in each decile",
        shape="bars",
        x=tuple(range(1, 11)),
        series=(*series, Series(name="Random choice", values=(entered[0][1].curve[-1] / 10,) * 10, role="reference")),
        x_label="Decile (1 has the highest scores)",
        y_label=f"Extra {UNITS[outcome].plural}",
        y_format=UNITS[outcome].total,
    )


def fold_boxes(models: list[ModelResult], outcome: Outcome, title: str) -> Chart:
    """Their Figure 1. Whiskers reach the worst and the best fold."""
    spread = np.quantile([model.validation[outcome].folds for model in models], np.linspace(0, 1, 5), axis=1)
    parts = dict(zip(("least", "low", "values", "high", "most"), map(tuple, spread), strict=True))
    return Chart(
        title=f"Qini over the folds: {title}",
        shape="boxes",
        x=tuple(model.name.removeprefix(f"{models[0].method}:") for model in models),
        series=(Series.model_validate({"name": "Qini of a fold", "role": "uplift"} | parts),),
        x_label="Model",
        y_label="Qini",
    )


def strategies(project: Project, selection: Selection) -> Iterator[Block]:
    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    if not (board := boards(project, offer).get(outcome)):
        yield Note(text=f"{NOTHING} This page needs models of {UNITS[outcome].plural}.", style="lead")
        return
    entered = entrants(project, offer, outcome, board)
    models, folded = [model for model, _ in entered], bool(entered[0][0].validation[outcome].folds)
    yield Note(text=finding(board, outcome), style="lead")
    yield from say.disclosures(project, models)
    yield heat_map(entered)
    text = f"{Q_PCT} It uses outcomes as counted and has no interval: the leaderboard says which differences are real."
    yield Note(text=text, style="small")
    main = [pair for pair in entered if pair[0].name in (board.champion, board.baseline, board.standings[0].name)]
    main.sort(key=lambda pair: precedence(pair[0], outcome))
    yield from (qini_chart([model for model, _ in main], outcome), decile_bars(main, outcome))
    families = {_strategy(one.method): [m for m in models if m.method == one.method] for one in models}
    families = {title: own for title, own in families.items() if len(own) > 1}
    if rest := [model for model in models if _strategy(model.method) not in families]:
        families["other models" if families else "all models"] = rest
    for title, own in families.items():
        if len(own) > 1:
            chart = qini_chart(sorted(own, key=lambda model: precedence(model, outcome)), outcome)
            yield chart.model_copy(update={"title": f"Gain against a random choice: {title}"})
        if folded:
            yield fold_boxes(own, outcome, title)
    yield cumulative(entered, outcome)
    text = f"Judged on {say.judged_on(project)}." + " Validate by folds to see box plots over them." * (not folded)
    yield Note(text=text, style="small")


def campaigns(project: Project, selection: Selection) -> Iterator[Block]:
    if not project.plan.roles.campaign:
        yield Note(text="Choose a Campaign column (Roles, Advanced) to see each campaign's results.", style="lead")
        return
    model = pick_model(project, selection)
    outcome = model.outcome
    if outcome not in model.validation or not (each := model.validation[outcome].campaigns):
        yield Note(text=NOTHING, style="lead")
        return
    uplift, area, q_pct = over_campaigns(model.validation[outcome])
    ahead = sum(q.value > 0 for _, q in each.values())
    text = f"'{model.name}' has a Qini above zero in {ahead} of {counted(len(each), 'campaign')}."
    yield Note(text=f"{text} By chance alone it would in about half.", style="lead")
    yield from say.disclosures(project, [model])
    columns = (
        Column(title=project.overview().label(project.plan.roles.campaign)),
        *say.difference_columns(outcome),
        *(Column(title=title, format="number", help=say.QINI) for title in ("Qini", "Qini low", "Qini high")),
        Column(title="Q_pct", format="number", help=Q_PCT),
    )
    rows = [(name, *say.difference_cells(one), q.value, q.low, q.high, q.q_pct) for name, (one, q) in each.items()]
    total = ("Average", *(None,) * 4, uplift, None, None, area, None, None, q_pct)
    yield Table(title=f"Uplift in {UNITS[outcome].plural} per campaign", columns=columns, rows=tuple(rows), total=total)
    rivals = [m for m in project.models() if (m.offer, m.outcome) == (model.offer, outcome) and m.qini]
    averages = [(m.name, *over_campaigns(m.validation[outcome])[1:]) for m in rivals if m.validation[outcome].campaigns]
    if len(averages) > 1:
        titled = (Column(title="Model"), columns[-4], columns[-1])
        yield Table(title="Each model's average over the campaigns", columns=titled, rows=tuple(averages))
    text = f"Judged on {say.judged_on(project)}, ranked within each campaign. An average counts each campaign once."
    yield Note(text=f"{text} A campaign without test or control customers there is left out.", style="small")
