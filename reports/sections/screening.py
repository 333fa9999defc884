"""Which variables change the uplift: screening, one variable's evidence, and a heat map of two."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Note, Series, Table
from reports.sections import wording as say
from reports.sections.picks import pick_offer, pick_outcome
from reports.sections.wording import MOST_BARS, UNITS
from reports.views import Selection
from uplift_engine.explore.results import Screened, Screening, Slice
from uplift_engine.messages import UpliftError, counted, listing
from uplift_engine.project.project import Project
from uplift_engine.records import Outcome
from uplift_engine.validation.claims import sign_among

SMALLEST = 30  # test, and control, customers under which a cell of the heat map stays empty
NOISE = "Variables unrelated to the uplift pass their thresholds, any of them, in one campaign of twenty."
NWOE = "ln of the odds of responding in test over those in control, relative to everyone (SAS: net weight of evidence)."
SPREAD = "The standard deviation of the uplift between the variable's ranges, less what chance alone gives."


def rows_note(project: Project) -> Note:
    method = project.plan.validation.method
    if method in ("cv", "time"):
        text = (
            "Measured on every customer, and they also validate, so leaving out variables by eye flatters the models."
        )
        return Note(text=f"{text} 'Keep the top variables' chooses within each fold, and does not.", tone="warning")
    text = "Measured on training rows" + ", so choosing variables here does not spoil validation" * (method != "none")
    return Note(text=f"{text}.", style="small")


def slices_chart(label: str, outcome: Outcome, slices: tuple[Slice, ...]) -> Chart:
    return Chart(
        title=f"Uplift by {label}",
        shape="bars",
        x=tuple(one.name for one in slices),
        series=(say.uplift_series([one.observed for one in slices], "Observed, with 95% interval"),),
        x_label=label,
        y_label=f"Uplift in {UNITS[outcome].mean}",
        y_format=UNITS[outcome].uplift,
    )


def _evidence_charts(label: str, outcome: Outcome, variable: Screened) -> Iterator[Chart]:
    chart = slices_chart(label, outcome, variable.slices)
    if outcome == "response":
        series = (Series(name="NWOE", values=tuple(one.nwoe for one in variable.slices)),)
        changes = {"title": f"NWOE of {label}", "y_label": "Net weight of evidence", "y_format": "number"}
        yield chart.model_copy(update={"series": series, **changes})
    yield chart


def _against_noise(project: Project, found: Screening, field: str, column: Column) -> Chart:
    best, label = found.ordered(field), project.overview().label
    chart = say.ranking_chart(column.title, [(label(one.column), max(getattr(one, field), 0)) for one in best], column)
    noise = Series(name="Noise threshold", values=tuple(getattr(one, f"{field}_noise") for one in best[:MOST_BARS]))
    return chart.model_copy(update={"series": (chart.series[0].model_copy(update={"role": "uplift"}), noise)})


def _kept(project: Project, offer: str) -> list[str]:
    from uplift_engine.explore.screening import chosen

    return chosen({one: project.screening(offer, one) for one in project.plan.roles.outcomes}, project.plan.screening)


def screening(project: Project, selection: Selection, charted: int = 0) -> Iterator[Block]:
    """`charted` is how many of the first variables also get their own charts."""
    offer, outcome, options = pick_offer(project, selection), pick_outcome(project, selection), project.plan.screening
    found, label, binary = project.screening(offer, outcome), project.overview().label, outcome == "response"
    clear = [one.column for one in found.ordered("spread") if one.clear_spread]
    text = f"No variable alone clearly changes the uplift in {UNITS[outcome].plural}."
    if clear:
        text = f"The uplift in {UNITS[outcome].plural} clearly changes with {listing([*map(label, clear)], 4)}."
    yield Note(text=text, style="lead")
    if not found.variables:
        return
    kept = _kept(project, offer) if options.keep else []
    if kept:
        yield Note(text=f"The models keep {len(kept):,} of {counted(len(found.variables), 'variable')}.")
        if lost := [label(name) for name in clear if name not in kept]:
            text = f"That leaves out {listing(lost, 4)}. Keep more variables."
            yield Note(text=text, tone="warning")
    yield rows_note(project)

    niv = Column(
        title="NIV", format="number", help="How much the offer's odds ratio varies (SAS: net information value)."
    )
    spread = Column(title="Spread of uplift", format=UNITS[outcome].uplift, help=SPREAD)
    figures = {
        "niv": niv,
        "niv_noise": Column(title="NIV noise threshold", format="number", help=NOISE),
        "penalty": Column(
            title="Penalty", format="number", help="For evidence that differs between halves of these rows."
        ),
        "penalised": Column(title="Penalised NIV", format="number", help="NIV less the penalty (SAS: adjusted NIV)."),
        "other_penalty": Column(title="Penalty against validation", format="number", help="It never selects."),
        "spread": spread,
        "spread_noise": Column(title="Spread noise threshold", format=spread.format, help=NOISE),
    }
    figures = {field: column for field, column in figures.items() if getattr(found.variables[0], field) is not None}
    yield from (
        _against_noise(project, found, field, figures[field]) for field in ("niv", "spread") if field in figures
    )

    def line(one: Screened) -> tuple[Cell, ...]:
        one = one.model_copy(update={"spread": max(one.spread, 0.0)})
        beyond = " and ".join(["NIV"] * one.clear_niv + ["spread"] * one.clear_spread)
        chosen = ["Kept" if one.column in kept else "Left out"] * bool(kept)
        return (label(one.column), *(getattr(one, field) for field in figures), say.capital(beyond), *chosen)

    ordered = found.best(options.by)
    yield Table(
        title="Variables, best first",
        columns=(
            Column(title="Variable"),
            *figures.values(),
            Column(title="Beyond noise", help=NOISE),
            *[Column(title="In the models")] * bool(kept),
        ),
        rows=tuple(map(line, ordered)),
        tones={at: "good" for at, one in enumerate(ordered) if one.clear_spread or one.clear_niv},
    )
    text = "NIV measures odds, not points of uplift, and a penalised NIV above zero is common for noise. " * binary
    yield Note(text=f"{text}The thresholds come from shuffling. {NOISE}", style="small")
    for one in ordered[:charted]:
        yield from _evidence_charts(label(one.column), outcome, one)


def evidence(project: Project, selection: Selection) -> Iterator[Block]:
    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    ordered = project.screening(offer, outcome).best(project.plan.screening.by)
    variable = next((one for one in ordered if selection.variable in (None, one.column)), None)
    if variable is None:
        wanted = f"'{selection.variable}'" if selection.variable else "a column"
        raise UpliftError(f"Only predictors are screened. Put {wanted} back to see its evidence.")
    label = project.overview().label(variable.column)
    verb = "clearly changes" if variable.clear_spread else "does not clearly change"
    text = f"The uplift in {UNITS[outcome].plural} {verb} with '{label}'."
    text += " The offer's odds ratio does." * (variable.clear_niv and not variable.clear_spread)
    yield Note(text=text, style="lead")
    yield from _evidence_charts(label, outcome, variable)
    yield Table(
        columns=(
            Column(title=label),
            *say.difference_columns(outcome),
            Column(title="NWOE", format="number", help=NWOE),
        ),
        rows=tuple((one.name, *say.difference_cells(one.observed), one.nwoe) for one in variable.slices),
    ).trimmed("NWOE")
    yield rows_note(project)
    yield from say.disclosures(project)


def heat_map(project: Project, selection: Selection) -> Iterator[Block]:
    from uplift_engine.explore.heat_map import heat_map

    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    picked = [selection.variable, selection.second_variable]
    if not all(picked):
        best = (one.column for one in project.screening(offer, outcome).ordered("spread") if one.column not in picked)
        picked = [name or next(best, None) for name in picked]
    if picked[0] is None or picked[1] is None:
        raise UpliftError("A heat map needs two variables. Pick them, or put a column back.")
    found = heat_map(project.campaign(), offer, outcome, picked[0], picked[1])
    down, across, unit = project.overview().label(found.down), project.overview().label(found.across), UNITS[outcome]
    cells = {
        (line, column): cell
        for line, row in zip(found.lines, found.cells, strict=True)
        for column, cell in zip(found.columns, row, strict=True)
        if min(cell.treated, cell.control) >= SMALLEST
    }
    if not cells:
        raise UpliftError(f"No combination of '{down}' and '{across}' holds {SMALLEST} test and control customers.")
    signs = [sign_among(cell, len(cells)) for cell in cells.values()]
    text = f"Of {counted(len(cells), 'combination')} of '{down}' and '{across}', the offer clearly adds {unit.plural}"
    text += f" in {signs.count(1) or 'none'}" + f" and clearly loses some in {signs.count(-1)}" * (-1 in signs)
    yield Note(text=f"{text}.", style="lead")
    yield from say.disclosures(project)
    yield Table(
        title=f"Uplift in {unit.mean}: {down} down, {across} across",
        columns=(Column(title=down), *(Column(title=name, format=unit.uplift, heat=True) for name in found.columns)),
        rows=tuple(
            (line, *(cells[line, name].uplift if (line, name) in cells else None for name in found.columns))
            for line in found.lines
        ),
    )
    text = f"A cell with under {SMALLEST} test or control customers is empty. Much of the colour can be chance."
    yield Note(text=f"{text} Marked lines below are clear of zero, allowing for their number.", style="small")
    yield Table(
        title="Each combination",
        columns=(Column(title=down), Column(title=across), *say.difference_columns(outcome)),
        rows=tuple((*place, *say.difference_cells(cell)) for place, cell in cells.items()),
        tones={at: say.SIGN_TONES[sign] for at, sign in enumerate(signs) if sign},
    )
    yield rows_note(project)
