"""What each column is for, and which rows count."""

from typing import Literal

from uplift_engine.options import Options, option
from uplift_engine.records import Outcome

Test = Literal["is", "is not", "at least", "at most", "above", "below", "is missing", "is not missing"]


class RowFilter(Options):
    """A condition that a row must meet to be kept."""

    column: str = option("", "Column", "The column that the condition reads.", picks="column")
    test: Test = option("is", "Condition", "A blank meets only 'is not' and 'is missing'.")
    values: tuple[str, ...] = option((), "Values", "Any of these values, or one limit. Dates are written 2026-03-31.")

    def __str__(self) -> str:
        return f"'{self.column}' {self.test} {', '.join(self.values)}".strip()


class Roles(Options):
    group: str | None = option(
        None, "Group", "The column that says who got an offer (SAS: treatment variable).", picks="column"
    )
    control: str | None = option(
        None, "Control value", "The group that got no offer (SAS: control level).", picks="group-value"
    )
    response: str | None = option(
        None, "Response", "Whether the customer responded (SAS: binary target).", picks="column"
    )
    good: str | None = option(
        None,
        "Good value",
        "The response that the offer should bring about (SAS: event level). For churn, the value for staying.",
        picks="response-value",
    )
    sales: str | None = option(
        None, "Sales", "What the customer spent (SAS: interval target). Returns are negative.", picks="number-column"
    )
    id: str | None = option(
        None, "Customer ID", "Rows with one ID stay on one side of a partition. Scores carry it.", picks="column"
    )
    date: str | None = option(
        None, "Campaign date", "When each offer went out, for validation through time.", picks="date-column"
    )
    campaign: str | None = option(
        None, "Campaign", "Tells several campaigns apart, for results per campaign.", picks="column", advanced=True
    )
    offers: tuple[str, ...] = option(
        (), "Offers", "The groups to model against control. By default, all.", picks="group-value", advanced=True
    )
    pool: bool = option(False, "Pool the offers", "Treat all offers as one.", advanced=True)
    exclude: tuple[str, ...] = option(
        (), "Left out", "Names or patterns of columns that are not predictors (SAS: rejected).", picks="column"
    )
    include: tuple[str, ...] = option(
        (), "Put back", "Names or patterns of columns to use although a check left them out.", picks="column"
    )
    known_before: tuple[str, ...] = option(
        (),
        "Known before the campaign",
        "Names or patterns of columns that the offer cannot have changed. If they drove who got it, results are "
        "weighted to undo that.",
        picks="column",
        advanced=True,
    )
    accept_one_sided: bool = option(
        False,
        "Leave out one-sided customers",
        "Go on although more than 5% of customers could only ever be in one group. Results then hold for the rest.",
        advanced=True,
    )
    filters: tuple[RowFilter, ...] = option((), "Keep only rows where", "Every condition must hold (SAS: WHERE).")

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        both: tuple[Outcome, ...] = ("response", "sales")
        return tuple(outcome for outcome in both if getattr(self, outcome))
