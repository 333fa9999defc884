"""What a fitted model tells about itself. A new kind of detail needs a function and a line in `DETAILS`."""

from collections.abc import Callable, Iterator

from reports.blocks import Block, Chart, Column, Note, Table
from reports.sections import wording as say
from reports.sections.picks import pick_model
from reports.sections.ranks import area_rules, uplift_chart
from reports.sections.regression import estimates, steps
from reports.sections.tree import segments
from reports.sections.variables import moving_average_chart
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.methods.options import METHODS
from uplift_engine.methods.results import Blend, Importance, SubAreas, Tuned
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult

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


def _ranking(project: Project, values: dict[str, float], title: str, column: Column) -> tuple[Chart, Table]:
    ranked = sorted(values.items(), key=lambda item: -item[1])
    rows = tuple((project.overview().label(name), value) for name, value in ranked)
    return say.ranking_chart(title, rows, column), Table(
        title=title, columns=(Column(title="Variable"), column), rows=rows
    )


def importance(project: Project, model: ModelResult, found: Importance) -> Iterator[Block]:
    column = Column(
        title="Importance", format="percent", help="Share of the fall in impurity (SAS: Variable Importance)."
    )
    chart, table = _ranking(project, found.shares, "Variable importance", column)
    names = listing([str(name) for name, share in table.rows[:3] if share]) or "no variable"
    text = f"To predict {UNITS[model.outcome].plural}, the forest leans most on {names}."
    yield Note(text=f"{text} That does not say whom the offer persuades.", style="lead")
    yield from (chart, table, Note(text="Measured on training rows.", style="small"))


def sub_areas(project: Project, model: ModelResult, found: SubAreas) -> Iterator[Block]:
    outcome, label = model.outcome, project.overview().label(found.variable)
    text = f"Customers are cut into {counted(len(found.areas), 'area')} by '{label}'."
    if model.qini:
        verdict = say.standing(project.verdict(model, outcome), model.qini).lower()
        text += f" On validation customers, their order of uplift in {UNITS[outcome].plural} is {verdict}."
        text += f" {say.ALONE}" * (verdict != model.qini.verdict)
    yield Note(text=text, style="lead")
    yield moving_average_chart(found.moving_average, label, " (training)")
    columns = (Column(title=label, help="The area (SAS: segment rule)."), *say.difference_columns(outcome))
    if judged := model.validation.get(outcome):
        chart = uplift_chart(judged)
        yield chart.model_copy(update={"title": f"{chart.title} (validation)"})
        if rules := area_rules(found, judged.ranks):
            rows = [(rule, *say.difference_cells(r.observed)) for rule, r in zip(rules, judged.ranks, strict=True)]
            yield Table(title="Areas on validation rows, from rank 1 down", columns=columns, rows=tuple(rows))
    rows = [(area.rule, *say.difference_cells(area.training)) for area in found.areas]
    yield Table(title="Areas on training rows, which flatter them", columns=columns, rows=tuple(rows))
    if len(found.ranking) > 1:
        column = Column(title="Qini", format="number", help=f"Cross-validated within the training rows. {say.QINI}")
        yield from _ranking(project, found.ranking, "How well each variable's areas order the uplift", column)


def blend(project: Project, model: ModelResult, found: Blend) -> Iterator[Block]:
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


def tuning(project: Project, model: ModelResult, found: Tuned) -> Iterator[Block]:
    fields = {key: field for key, field, _ in project.plan.fitting.settings()}
    varied = [key for key in found.trials[0].settings if len({trial.settings[key] for trial in found.trials}) > 1]
    rows = [(*(str(trial.settings[key]) for key in varied), trial.qini) for trial in found.trials]
    kept = ", ".join(f"{key} = {value}" for key, value in zip(varied, rows[0], strict=False))
    yield Note(text=f"Tuning tried {counted(len(rows), 'setting')}, and kept {kept}.", style="lead")
    columns = [Column(title=fields[key].title or key, help=fields[key].description or "") for key in varied]
    columns.append(Column(title="Qini", format="number", help=say.QINI))
    yield Table(title="Settings, from the best down", columns=tuple(columns), rows=tuple(rows), tones={0: "good"})
    text = "Measured within the training rows, where the best of many is flattered. Validation rows took no part."
    yield Note(text=text + " The score is rescaled to the uplift found there." * (not model.ranks_only), style="small")


# A detail's kind -> its sheet's name, a function of (project, model, detail), and what it is.
DETAILS: dict[str, tuple[str, Callable[..., Iterator[Block]], str]] = {
    "segments": ("Tree", segments, "The uplift tree, and its areas as rules."),
    "blend": ("Blend", blend, "The members of each automatic model, and their weights."),
    "sub-areas": ("Sub-areas", sub_areas, "The variable that orders the uplift best, and its areas."),
    "estimates": ("Estimates", estimates, "The regression's estimates, Wald tests and fit statistics."),
    "steps": ("Selection", steps, "The steps by which a regression selected its variables."),
    "importance": ("Importance", importance, "What a forest leans on to predict the outcome."),
    "tuned": ("Tuning", tuning, "The settings that tuning tried."),
}


def details(project: Project, selection: Selection) -> Iterator[Block]:
    model = pick_model(project, selection, lambda model: model.details)
    shown = [detail for detail in model.details if detail.kind in DETAILS]
    if not shown:
        yield Note(text=f"'{model.name}' has no estimates or rules to show. {METHODS[model.method].help}", style="lead")
    for detail in shown:
        yield from DETAILS[detail.kind][1](project, model, detail)
    yield from say.disclosures(project, [model])
    yield from say.notice_notes(model.notices)
