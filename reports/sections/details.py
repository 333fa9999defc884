"""What a fitted model tells about itself. A new kind of detail needs a function and a line in `DETAILS`."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from reports.blocks import Block, Cell, Chart, Column, Note, Table
from reports.sections import wording as say
from reports.sections.picks import pick_model
from reports.sections.ranks import area_rules, uplift_chart
from reports.sections.variables import moving_average_chart
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.methods.options import METHODS
from uplift_engine.methods.results import Estimates, Importance, SubAreas
from uplift_engine.project.results import ModelResult

if TYPE_CHECKING:
    from uplift_engine.project.project import Project

# A detail's kind -> its sheet's name, module:function in this package taking (project, model, detail), and what it is.
DETAILS = {
    "segments": ("Tree", "tree:segments", "The uplift tree, and its areas as rules."),
    "blend": ("Blend", "tree:blend", "The members of each automatic model, and their weights."),
    "sub-areas": ("Sub-areas", "details:sub_areas", "The variable that orders the uplift best, and its areas."),
    "estimates": ("Estimates", "details:estimates", "The regression's estimates, Wald tests and fit statistics."),
    "steps": ("Selection", "selection:steps", "The steps by which a regression selected its variables."),
    "importance": ("Importance", "details:importance", "What a forest leans on to predict the outcome."),
    "tuned": ("Tuning", "leaderboard:tuning", "The settings that tuning tried."),
}
PARTS = {
    "interaction": "Interactions with the offer: what changes the uplift",
    "offer": "The offer itself",
    "main": "Main effects: what predicts the outcome without the offer",
}


def details(project: "Project", selection: Selection) -> Iterator[Block]:
    model = pick_model(project, selection, lambda model: model.details)
    shown = [detail for detail in model.details if detail.kind in DETAILS]
    if not shown:
        yield Note(text=f"'{model.name}' has no estimates or rules to show. {METHODS[model.method].help}", style="lead")
    for detail in shown:
        module, function = DETAILS[detail.kind][1].split(":")
        yield from getattr(import_module(f"reports.sections.{module}"), function)(project, model, detail)
    yield from say.disclosures(project, [model])
    yield from say.notice_notes(model.notices)


def estimates(project: "Project", model: ModelResult, found: Estimates) -> Iterator[Block]:
    products = [term for term in found.terms if term.part == "interaction"]
    clear = [term.name for term in sorted(products, key=lambda term: term.p) if term.p < 0.05 / len(products)]
    text = f"The regression of {UNITS[model.outcome].plural} has {counted(len(found.terms), 'term')}."
    if clear:
        text = (
            f"The offer's effect clearly differs with {listing([name.removesuffix(' × offer') for name in clear], 4)}."
        )
    elif products:
        text = "No single variable clearly changes the offer's effect."
    if found.selected:
        clear, text = [], "These terms were selected on the same rows, so their p-values and intervals are optimistic."
    yield Note(text=text, tone="warning") if found.selected else Note(text=text, style="lead")
    odds = any(term.odds_ratio for term in found.terms)
    columns = (
        Column(title="Parameter"),
        Column(title="Estimate", format="precise", help="Per unit of the variable (SAS: Parameter Estimates)."),
        Column(title="Standard Error", format="precise"),
        Column(title="Wald Chi-Square", format="number", help="With one degree of freedom."),
        Column(title="Pr > ChiSq", format="p", help="For this term alone, not allowing for the number of terms."),
        *(Column(title=f"95% {end}", format="precise", help="SAS: CLPARM=WALD.") for end in ("low", "high")),
        *(
            Column(title=f"Odds ratio{end}", format="precise", help="exp(estimate) (SAS: EXPB).")
            for end in ("", " low", " high") * odds
        ),
    )
    for part, title in PARTS.items():
        terms = [term for term in found.terms if term.part == part]
        rows: list[tuple[Cell, ...]] = [
            (t.name, t.estimate, t.error, t.wald, t.p, t.low, t.high, *(t.odds_ratio or (None,) * 3 * odds))
            for t in terms
        ]
        if rows:
            marked = [row for row, term in enumerate(terms) if part == "interaction" and term.name in clear]
            title = title if products else "Parameter estimates"
            yield Table(title=title, columns=columns, rows=tuple(rows), tones=dict.fromkeys(marked, "good"))
    if found.tests:
        yield Table(
            title="Wald tests",
            columns=(Column(title="Test"), Column(title="DF", format="count"), *columns[3:5]),
            rows=tuple((test.name, test.freedom, test.chi_square, test.p) for test in found.tests),
        )
    yield Table(
        title="Model fit statistics",
        columns=(Column(title="Criterion"), Column(title="Value", format="precise", help="SAS: Fit Statistics.")),
        rows=tuple(found.statistics.items()),
    )
    text = "Estimated on training rows."
    text += " Marked interactions stay significant after allowing for their number." * bool(clear)
    yield Note(text=text + " Terms act on the odds, not on points of uplift." * odds, style="small")


def _ranking(project: "Project", values: dict[str, float], title: str, column: Column) -> tuple[Chart, Table]:
    ranked = sorted(values.items(), key=lambda item: -item[1])
    rows = tuple((project.overview().label(name), value) for name, value in ranked)
    return say.ranking_chart(title, rows, column), Table(
        title=title, columns=(Column(title="Variable"), column), rows=rows
    )


def importance(project: "Project", model: ModelResult, found: Importance) -> Iterator[Block]:
    column = Column(
        title="Importance", format="percent", help="Share of the fall in impurity (SAS: Variable Importance)."
    )
    chart, table = _ranking(project, found.shares, "Variable importance", column)
    names = listing([str(name) for name, share in table.rows[:3] if share]) or "no variable"
    text = f"To predict {UNITS[model.outcome].plural}, the forest leans most on {names}."
    yield Note(text=f"{text} That does not say whom the offer persuades.", style="lead")
    yield from (chart, table, Note(text="Measured on training rows.", style="small"))


def sub_areas(project: "Project", model: ModelResult, found: SubAreas) -> Iterator[Block]:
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
