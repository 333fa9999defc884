"""One column at a time: profiles, moving averages (Cao, Xu and Gu's figure 5a) and sales (their figure 1)."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Figure, Format, KeyFigures, Note, Series, Table
from reports.formats import show
from reports.sections import wording as say
from reports.sections.picks import pick_offer, pick_outcome, pick_variable
from reports.views import Selection
from uplift_engine.explore.results import ColumnProfile, MovingAverage
from uplift_engine.messages import counted
from uplift_engine.project.project import Project

QUARTILES = {"Least": "MIN", "Lower quartile": "Q1", "Median": "MEDIAN", "Upper quartile": "Q3", "Greatest": "MAX"}


def profiles(project: Project, selection: Selection) -> Iterator[Block]:
    found = project.profile()
    gaps = sum(column.missing > 0 for column in found.columns)
    text = f"The data has {counted(found.rows, 'row')} and {counted(len(found.columns), 'column')}."
    yield Note(
        text=f"{text} {f'Values are missing in {gaps:,} of them' if gaps else 'No value is missing'}.", style="lead"
    )

    def line(column: ColumnProfile) -> tuple[Cell, ...]:
        figures: list[Cell] = [column.mean, *(column.quartiles[::2] or [None] * 3)]
        if column.kind == "date":
            figures = [show(figure, "date") for figure in figures]
        commonest = max(column.counts, key=column.counts.__getitem__, default="") * (column.kind == "category")
        return (column.name, column.label, column.kind, column.missing, column.distinct, *figures, commonest)

    yield Table(
        columns=(
            Column(title="Column", help="SAS: variable."),
            Column(title="Label"),
            Column(title="Kind", help="SAS: measurement level."),
            Column(title="Missing", format="count", help="SAS: NMISS."),
            Column(title="Distinct", format="count", help="SAS: NLEVELS."),
            *(Column(title=name, format="number", help="SAS: PROC MEANS.") for name in ("Mean", *list(QUARTILES)[::2])),
            Column(title="Commonest", help="SAS: MODE."),
        ),
        rows=tuple(map(line, found.columns)),
    ).trimmed("Label", *([] if project.data.rows else QUARTILES))  # a copy for sharing has no quartiles


def _counts(title: str, label: str, counts: dict[str, int], total: int, unit: str, ranges: bool) -> Iterator[Block]:
    series = (Series(name=unit, values=tuple(counts.values())),)
    shape = "bars" if ranges else "across"
    yield Chart(title=title, shape=shape, x=tuple(counts), series=series, x_label=label, y_label=unit, y_format="count")
    yield Table(
        columns=(
            Column(title=label),
            Column(title=unit, format="count", help="SAS: Frequency."),
            Column(title="Share", format="percent", help="SAS: Percent."),
        ),
        rows=tuple((name, count, count / total) for name, count in counts.items()),
    )


def profile(project: Project, selection: Selection) -> Iterator[Block]:
    found = project.profile()
    column = min(found.columns, key=lambda column: (column.name != selection.variable, column.distinct == found.rows))
    name, format = column.label or column.name, "date" if column.kind == "date" else "number"
    text = f"'{name}' is a {column.kind} column with {counted(column.distinct, 'distinct value')}"
    missing = (
        f"{show(column.missing / found.rows, 'percent')} of rows have none" if column.missing else "none is missing"
    )
    yield Note(text=f"{text}; {missing}.", style="lead")
    if column.mean is not None:
        values = [*zip(QUARTILES.items(), column.quartiles, strict=False), (("Mean", "MEAN"), column.mean)]
        figures = [Figure(label=label, value=v, format=format, help=f"SAS: {term}.") for (label, term), v in values]
        spread: Format = "count" if column.kind == "date" else "number"
        figures.append(Figure(label="Standard deviation", value=column.deviation, format=spread, help="SAS: STD."))
        yield KeyFigures(figures=tuple(figures))
    if column.counts:
        ranges = column.kind in ("number", "date")
        title = f"Distribution of {name}" if ranges else f"Commonest values of {name}"
        yield from _counts(title, name, column.counts, found.rows, "Rows", ranges)


def sales(project: Project, selection: Selection) -> Iterator[Block]:
    counts = dict(project.overview().sales_histogram)
    if not counts:
        yield Note(text="There is no sales column. Choose one among the roles to see its distribution.", style="lead")
        return
    total, zeros = sum(counts.values()), counts.get("none", 0)
    text = f"{show(zeros / total, 'percent')} of customers bought nothing."
    text += " So many zeros make sales hard to model, and their uplift noisy." * (zeros > total / 2)
    yield Note(text=text, style="lead")
    chart, table = _counts("Sales of all customers", "Sales", counts, total, "Customers", True)
    yield chart
    if zeros and counts.pop("none") < total:
        yield next(_counts("Sales of buyers only", "Sales", counts, total, "Customers", True))
    yield table


def moving_average_chart(found: MovingAverage, label: str, suffix: str = "") -> Chart:
    unit = say.UNITS[found.outcome]
    return Chart(
        title=f"{say.capital(unit.mean)} {'by' if found.names else 'along'} {label}{suffix}",
        shape="bars" if found.names else "lines",
        x=found.names or found.positions,
        series=(
            Series(name="Test", values=found.treated, role="test"),
            Series(name="Control", values=found.control, role="control"),
        ),
        x_label=label,
        y_label=say.capital(unit.mean) if found.names else "Moving average",
        x_format="text" if found.names else "date" if found.date else "number",
        y_format=unit.level,
    )


def moving_average(project: Project, selection: Selection) -> Iterator[Block]:
    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    column = pick_variable(project, selection)
    label, plural = project.overview().label(column), say.UNITS[outcome].plural
    chart = moving_average_chart(project.campaign().moving_average(offer, outcome, column), label)
    text = f"Where test stands above control, {say.offer_name(offer)} added {plural}."
    yield Note(text=f"{text} A gap that changes with '{label}' suggests whom to contact.", style="lead")
    yield from say.disclosures(project)
    yield chart
    yield Table(
        columns=(
            Column(title=label, format=chart.x_format),
            *(Column(title=s.name, format=chart.y_format, help="SAS: PROC EXPAND, CMOVAVE.") for s in chart.series),
        ),
        rows=tuple(zip(chart.x, *(series.values for series in chart.series), strict=True)),
    )
