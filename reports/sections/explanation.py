"""Why a model picks whom it picks: its drivers, who is in its ranks, and whether its predictions come true."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Format, Note, Series, Table, Tone
from reports.formats import show
from reports.sections import wording as say
from reports.sections.findings import rank_names
from reports.sections.picks import pick_model
from reports.sections.ranks import UNVALIDATED, uplift_chart
from reports.sections.screening import slices_chart
from reports.sections.wording import MOST_BARS, UNITS
from reports.views import Selection
from uplift_engine.explore.results import Along, Contrast
from uplift_engine.messages import UpliftError, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.validation.claims import customer_type, sign_among
from uplift_engine.validation.results import Assessment, Difference

MOVES = "How far a customer's prediction moves, on average, when this variable is taken from another customer."
MISSES = {1: "Understated", 0: "", -1: "Overstated"}
TYPE_TONES: dict[str | None, Tone] = {"Persuadables": "good", "Do-not-disturbs": "bad"}
GAP = "Top less bottom, in standard deviations of these customers."
TYPES = (
    "Persuadables respond only if contacted, do-not-disturbs only if left alone, sure things either way, and lost "
    "causes never. No customer's own type can be seen, and every rank is a mix. A rank is named for the type that "
    "sets it apart, and only where its interval allows."
)


def _caveats(project: Project, model: ModelResult) -> Iterator[Note]:
    yield from say.disclosures(project, [model])
    if not model.validation:
        yield Note(text="Nothing was held out, so these are training rows, which flatter the model.", tone="warning")
    elif project.verdict(model, model.outcome) != "reliable":
        text = "Its ranking is not shown to be reliable, so this describes the model, and perhaps not the customers."
        yield Note(text=text, tone="warning")


def _with_predictions(chart: Chart, values: tuple[float | None, ...]) -> Chart:
    return chart.model_copy(update={"series": (chart.series[0], Series(name="Predicted", values=values))})


def _along_chart(project: Project, model: ModelResult, found: Along) -> Chart:
    chart = slices_chart(project.overview().label(found.column), model.outcome, found.slices)
    return chart if model.ranks_only else _with_predictions(chart, tuple(one.predicted for one in found.slices))


def drivers(project: Project, selection: Selection, most: int | None = None) -> Iterator[Block]:
    model, variable = pick_model(project, selection), selection.variable
    found, label = project.explanation(model), project.overview().label
    what = "score" if model.ranks_only else f"predicted uplift in {UNITS[model.outcome].plural}"
    if not found.drivers:
        yield Note(text=f"'{model.name}' gives every customer the same {what}.", style="lead")
        return
    largest = max(found.drivers.values())
    main = [label(name) for name, size in found.drivers.items() if size >= largest / 4][:3]
    yield Note(text=f"The {what} of '{model.name}' depends most on {listing(main)}.", style="lead")
    yield from _caveats(project, model)
    shown = tuple(one for one in found.along if variable in (None, one.column))
    if variable and not shown:
        from uplift_engine.explore.explanation import along

        if model.outdated:
            raise UpliftError(f"'{model.name}' is out of date. Build the project to have it explained.")
        shown = along(project.campaign(), model, [project.data.find(variable)])
    moves = Column(
        title=f"Change in {'score' if model.ranks_only else 'uplift'}",
        format=say.prediction_column(model, model.outcome).format,
        help=MOVES,
    )
    rows = tuple((label(name), size, size / sum(found.drivers.values())) for name, size in found.drivers.items())
    yield say.ranking_chart("What moves the prediction", [row[:2] for row in rows], moves)
    yield from (_along_chart(project, model, one) for one in shown)
    columns = (*say.difference_columns(model.outcome), say.prediction_column(model, model.outcome))
    yield Table(
        title="Uplift along " + ("the variable" if variable else "the first drivers"),
        columns=(Column(title="Variable"), Column(title="Range"), *columns),
        rows=tuple(
            (label(one.column), part.name, *say.difference_cells(part.observed), part.predicted)
            for one in shown
            for part in one.slices
        ),
    )
    title = "Drivers" + f" (first {most} of {len(rows):,})" * (rows[:most] != rows)
    yield Table(
        title=title,
        columns=(Column(title="Variable"), moves, Column(title="Share", format="percent")),
        rows=rows[:most],
    )
    text = "Drivers are measured on a sample, and correlated variables share the credit. They are not causes."
    yield Note(text=text + f" Uplift is observed on {say.judged_on(project)}." * bool(model.validation), style="small")


def _types(judged: Assessment, everyone: Difference, proven: bool) -> Table:
    """An unproven ranking singles out nobody, so then everyone is described together."""
    ranks = [(str(rank.rank), rank.observed, rank.adjusted or rank.observed) for rank in judged.ranks]
    if not proven:
        ranks = [("All", everyone, everyone)]
    types = [customer_type(own, narrow, everyone.control_mean or 0, len(ranks)) for _, own, narrow in ranks]
    return Table(
        title="Customer types, by their responses",
        columns=(Column(title="Rank"), Column(title="Type", help=TYPES), *say.difference_columns("response")[2:]),
        rows=tuple(
            (name, found or "Cannot be told", *say.difference_cells(own)[2:])
            for (name, own, _), found in zip(ranks, types, strict=True)
        ),
        tones={at: TYPE_TONES[found] for at, found in enumerate(types) if found in TYPE_TONES},
    )


def who(project: Project, selection: Selection) -> Iterator[Block]:
    model = pick_model(project, selection)
    found, label = project.explanation(model), project.overview().label

    def name(one: Contrast) -> str:
        return label(one.column) + f" = {one.level}" * (one.level is not None)

    def means(one: Contrast) -> tuple[str, str]:
        format: Format = "percent" if one.level is not None else "date" if one.date else "number"
        return show(one.top, format), show(one.bottom, format)

    ends = "rank" if found.ends == 1 else f"{found.ends} ranks"
    clear = [f"'{name(one)}' ({' against '.join(means(one))})" for one in found.contrasts[:2] if abs(one.gap) >= 0.2]
    text = f"The top {ends} of '{model.name}' {'differs' if found.ends == 1 else 'differ'} from the bottom most in"
    plain = f"No single variable sets the top ranks of '{model.name}' apart from the bottom ones."
    yield Note(text=f"{text} {' and '.join(clear)}." if clear else plain, style="lead")
    yield from _caveats(project, model)
    if best := found.contrasts[:MOST_BARS]:
        size = Column(title="Standard deviations", format="number")
        yield say.ranking_chart(f"The top {ends} against the bottom", [(name(one), one.gap) for one in best], size)
        sides = [
            Column(title=f"{side} {ends}", format="number", help="The mean, or the share.")
            for side in ("Top", "Bottom")
        ]
        rows: list[tuple[Cell, ...]] = [
            (name(one), *(means(one) if one.date or one.level is not None else (one.top, one.bottom)), one.gap)
            for one in best
        ]
        gap = Column(title="Gap", format="number", help=GAP)
        yield Table(title="The largest differences", columns=(Column(title="Variable"), *sides, gap), rows=tuple(rows))
    if judged := model.validation.get("response"):
        effects = (one for one in project.overview().effects if (one.offer, one.outcome) == (model.offer, "response"))
        yield _types(judged, next(effects).difference, project.verdict(model, "response") in ("reliable", "reversed"))
        yield Note(text=TYPES, style="small")


def predicted(project: Project, selection: Selection) -> Iterator[Block]:
    model = pick_model(project, selection)
    judged = model.validation.get(model.outcome)
    if model.ranks_only or not judged:
        text = f"'{model.name}' only orders customers, so it predicts no uplift to compare."
        yield Note(text=text if judged else UNVALIDATED, style="lead")
        return
    ranks = judged.ranks
    misses = [sign_among(rank.observed, len(ranks), rank.predicted) for rank in ranks]
    claims = [
        f"{verb} the uplift of {rank_names(numbers)}"
        for sign, verb in ((-1, "overstates"), (1, "understates"))
        if (numbers := [rank.rank for rank, miss in zip(ranks, misses, strict=True) if miss == sign])
    ]
    text = (
        f"'{model.name}' clearly {' and '.join(claims)}."
        if claims
        else f"No rank clearly departs from what '{model.name}' predicted."
    )
    if (top := ranks[0].observed).uplift is not None:
        currency = project.plan.report.currency
        text += f" Rank 1 was predicted {show(ranks[0].predicted, UNITS[model.outcome].uplift, currency)} and gave"
        text += f" {say.amount(top, model.outcome, currency)} ({say.interval(top, model.outcome, currency)})."
    yield Note(text=text, style="lead")
    yield from say.disclosures(project, [model])
    chart = _with_predictions(uplift_chart(judged), tuple(rank.predicted for rank in ranks))
    yield chart.model_copy(update={"title": "Predicted and observed uplift by rank"})
    columns = (say.prediction_column(model, model.outcome), *say.uplift_columns(model.outcome, "Observed uplift"))
    yield Table(
        title="Predicted and observed",
        columns=(Column(title="Rank"), *columns, Column(title="Note")),
        rows=tuple(
            (r.rank, r.predicted, *say.uplift_cells(r.observed), MISSES[miss] or say.caution(r.observed))
            for r, miss in zip(ranks, misses, strict=True)
        ),
        tones={at: "warning" for at, miss in enumerate(misses) if miss},
    ).trimmed("Note")
    yield Note(text=f"Observed on {say.judged_on(project)}. Departures allow for the number of ranks.", style="small")
