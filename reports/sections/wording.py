"""The words, formats and table columns that several sections share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reports.blocks import Cell, Chart, Column, Format, Note, Series, Table, Tone
from reports.formats import decimals, show
from uplift_engine.data.dataset import value_key
from uplift_engine.messages import Notice, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.validation.results import Difference, Qini, Verdict


@dataclass(frozen=True)
class Unit:
    """How an outcome is named and shown."""

    plural: str
    mean: str
    short: str  # after "Test" or "Control"
    level: Format
    uplift: Format
    total: Format


UNITS: dict[Outcome, Unit] = {
    "response": Unit("responses", "response rate", "rate", "percent", "points", "count"),
    "sales": Unit("sales", "sales per customer", "mean sales", "money", "change", "money"),
}
SIGN_TONES: dict[int, Tone] = {1: "good", 0: "plain", -1: "bad"}
VERDICT_TONES: dict[str, Tone] = {"reliable": "good", "unproven": "warning", "reversed": "bad"}
MOST_BARS = 12
TOO_FEW = "Too few customers"
INTERVAL = "The 95% interval: Newcombe's for rates (SAS: PROC FREQ RISKDIFF), Welch's, widened for skew, for sales."
QINI = (
    "Extra responses or sales per customer over random targeting, averaged over depths (SAS: area of the gain chart)."
)
VERDICT = (
    "Reliable: better than random on customers that the model never saw. Reversed: worse. Unproven: neither. "
    "It allows for the number of offers and, for all but a champion, of models."
)
ALONE = "'Alone' is the verdict before allowing for the number of models: among many, some look good or bad by chance."


def outcome_name(project: Project, outcome: Outcome) -> str:
    """Such as "responses (visit)", or "responses (churned = 0)" where the good value is no plain yes."""
    found = project.overview()
    plural = UNITS[outcome].plural
    column = found.label(getattr(project.plan.roles, outcome) or outcome)
    if outcome == "response" and project.plan.roles.good is not None and value_key(found.good) not in ("1", "y", "yes"):
        return f"{plural} ({column} = {found.good})"
    return plural if column.lower() in (plural, outcome) else f"{plural} ({column})"


def good_value(project: Project) -> str:
    """The sentence that says which value of the response is the good one. It is empty with sales alone."""
    good = project.overview().good
    return "" if good is None else f"A response is '{project.plan.roles.response}' = {good}, and more of it is good."


def offer_name(offer: str) -> str:
    """A name such as 1 or Y cannot stand alone in a sentence."""
    return f"'{offer}'" if len(offer) > 4 and not offer.replace(".", "").isdigit() else f"offer '{offer}'"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def standing(verdict: Verdict | None, qini: Qini) -> str:
    """A verdict among many models. Where the model's own differs, both are given, so that no two pages disagree."""
    return capital(verdict or "") + f" ({qini.verdict} alone)" * (verdict != qini.verdict)


def amount(difference: Difference, outcome: Outcome, currency: str) -> str:
    return show(difference.uplift, UNITS[outcome].uplift, currency) or TOO_FEW.lower()


def between(low: float | None, high: float | None, format: Format, currency: str = "") -> str:
    """Both ends with the same decimals, and enough of them that neither rounds to zero."""
    places = max(decimals([end], format) for end in (low, high))
    return f"{show(low, format, currency, places).removesuffix(' pts')} to {show(high, format, currency, places)}"


def interval(difference: Difference, outcome: Outcome, currency: str) -> str:
    if difference.low is None:
        return "too few buyers for an interval" if difference.uplift is not None else "no interval"
    ends = between(difference.low, difference.high, UNITS[outcome].uplift, currency)
    return f"{'rough ' * difference.rough}95% interval {ends}"


def uplift_columns(outcome: Outcome, title: str = "Uplift", help: str = "") -> tuple[Column, ...]:
    format = UNITS[outcome].uplift
    return (
        Column(title=title, format=format, help=help or "Test minus control (SAS: incremental response or revenue)."),
        Column(title="95% low", format=format, help=INTERVAL),
        Column(title="95% high", format=format, help=INTERVAL),
    )


def uplift_cells(difference: Difference) -> tuple[Cell, ...]:
    return (TOO_FEW if difference.uplift is None else difference.uplift, difference.low, difference.high)


def difference_columns(outcome: Outcome, sides: tuple[str, str] = ("Test", "Control")) -> tuple[Column, ...]:
    unit, helps = UNITS[outcome], ("SAS: treatment group.", "SAS: control group.")
    return (
        *(Column(title=f"{side} customers", format="count", help=h) for side, h in zip(sides, helps, strict=True)),
        *(Column(title=f"{side} {unit.short}", format=unit.level, help=f"The {unit.mean}.") for side in sides),
        *uplift_columns(outcome, "Uplift" if sides[1] == "Control" else "Difference"),
    )


def difference_cells(difference: Difference) -> tuple[Cell, ...]:
    means = (difference.treated_mean, difference.control_mean)
    return (difference.treated, difference.control, *means, *uplift_cells(difference))


def prediction_column(model: ModelResult, outcome: Outcome) -> Column:
    """The model's mean score, in a table about this outcome."""
    if model.ranks_only:
        return Column(title="Mean score", format="precise", help="It only orders customers (SAS: predicted value).")
    title = "Predicted uplift" + f" in {UNITS[model.outcome].plural}" * (outcome != model.outcome)
    return Column(title=title, format=UNITS[model.outcome].uplift, help="SAS: predicted increment.")


QINI_COLUMNS = tuple(Column(title=title, format="number", help=QINI) for title in ("Qini", "95% low", "95% high"))


def caution(difference: Difference) -> str:
    """What is amiss with an interval, for a table's last column."""
    if difference.uplift is not None and difference.low is None:
        return "Too few buyers"
    return "Rough interval" * difference.rough


def uplift_series(differences: Sequence[Difference], name: str = "Uplift") -> Series:
    values, low, high = (tuple(getattr(one, part) for one in differences) for part in ("uplift", "low", "high"))
    return Series(name=name, values=values, low=low, high=high, role="uplift")


def means_chart(title: str, outcome: Outcome, x_label: str, differences: dict[float | str, Difference]) -> Chart:
    return Chart(
        title=title,
        shape="bars",
        x=tuple(differences),
        series=(
            Series(name="Test", values=tuple(one.treated_mean for one in differences.values()), role="test"),
            Series(name="Control", values=tuple(one.control_mean for one in differences.values()), role="control"),
        ),
        x_label=x_label,
        y_label=capital(UNITS[outcome].mean),
        y_format=UNITS[outcome].level,
    )


def ranking_chart(title: str, rows: Sequence[tuple[str, float]], column: Column) -> Chart:
    """A bar for each of the first few variables."""
    return Chart(
        title=title + f" (first {MOST_BARS})" * (len(rows) > MOST_BARS),
        shape="across",
        x=tuple(name for name, _ in rows[:MOST_BARS]),
        series=(Series(name=column.title, values=tuple(value for _, value in rows[:MOST_BARS])),),
        x_label="Variable",
        y_label=column.title,
        y_format=column.format,
    )


def explained(*tables: Table) -> Iterator[Table | Note]:
    """Tables of verdicts, with a footnote if any shows both kinds."""
    yield from tables
    if any(str(cell).endswith(" alone)") for table in tables for row in table.rows for cell in row):
        yield Note(text=ALONE, style="small")


def notice_notes(notices: Sequence[Notice]) -> Iterator[Note]:
    for notice in notices:
        yield Note(text=notice.text, tone="warning" if notice.level == "warning" else "plain")


def disclosures(project: Project, models: Sequence[ModelResult] = ()) -> Iterator[Note]:
    """What a reader must know before trusting these figures."""
    if any(model.outdated for model in models):
        yield Note(text="Out of date: the options have changed since this was built. Build again.", tone="warning")
    if promoted := list(dict.fromkeys(model.name for model in models if model.promoted)):
        text = f"{listing(promoted)} became champion after the results could be seen, which flatters those results."
        yield Note(text=f"{text} Confirm them on a new campaign.", tone="warning")
    if given := [model for model in models if model.method == "given"]:
        yield Note(text="The score was made elsewhere. These results hold only if it was not fitted on this campaign.")
        if any(model.qini and model.qini.verdict == "reversed" for model in given):
            end = "high" if project.plan.fitting.given.lowest_first else "low"
            text = f"The score's {end} values did best. If {end} values are meant as best"
            text += ", as with deciles, say so (--lowest-first)." if end == "low" else ", leave out --lowest-first."
            yield Note(text=text, tone="warning")
    found = project.overview()
    if found.weighted_by:
        text = f"Who got the offer depended on {listing(found.weighted_by)}, so rates and uplifts are weighted to undo"
        text += " that. Counts of customers are not weighted."
        if left_out := sum(notice.rows for notice in found.notices if notice.code == "one-sided"):
            text += f" Nothing here covers the {left_out:,} customers who could only ever be in one group."
        yield Note(text=text, tone="warning")
    yield from notice_notes([notice for notice in found.notices if notice.code == "silent-control"])
    if found.how_run and found.how_run.unit:
        drawn = f"{sum(found.how_run.units):,} values of '{found.how_run.unit}'"
        yield Note(text=f"The groups were drawn as {drawn}, so intervals go by those and not by customers.")


def judged_on(project: Project) -> str:
    options = project.plan.validation
    return {
        "holdout": f"a random {options.share:.0%} of customers, held out from fitting",
        "cv": f"every customer, each scored by a model fitted without them ({options.folds} folds)",
        "time": "customers of later dates than those that were fitted",
        "file": "the customers of a second file",
        "column": f"the customers that '{options.column}' marks for validation",
        "all": "every customer",
        "none": "no held-out customers",
    }[options.method]
