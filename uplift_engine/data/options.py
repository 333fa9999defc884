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


class DesignOptions(Options):
    """How a campaign was run, where its data does not show that. The answers to the questions are kept here."""

    known_before: tuple[str, ...] = option(
        (),
        "Known before the campaign",
        "Names or patterns of columns that the offer cannot have changed. If they drove who got it, results are "
        "weighted to undo that.",
        picks="column",
        advanced=True,
    )
    known_after: tuple[str, ...] = option(
        (),
        "Known only afterwards",
        "Names or patterns of columns that describe the offer or may have been changed by it. They never predict, "
        "weight or filter.",
        picks="column",
        advanced=True,
    )
    unit: str | None = option(
        None,
        "What was drawn",
        "The column of the store, household or other unit that got the offer as a whole (SAS: CLUSTER). By default, "
        "it is found from the data.",
        picks="column",
        advanced=True,
    )
    row: Literal["customer", "order", "copy"] | None = option(
        None,
        "A row is",
        "What several rows with one customer ID are. By default, it is found from the data.",
        choices={
            "customer": "One customer in one campaign",
            "order": "One order: add them up",
            "copy": "A copy: count it once",
        },
        advanced=True,
    )
    count: str | None = option(
        None,
        "Number of customers",
        "In a table of counts, the column that says how many customers a row stands for (SAS: FREQ).",
        picks="number-column",
        advanced=True,
    )
    weight: str | None = option(
        None,
        "Sampling weight",
        "Where only some customers were kept, the column that says how many each stands for (SAS: WEIGHT).",
        picks="number-column",
        advanced=True,
    )
    cells: dict[str, str] = option(
        {},
        "Cells drawn together",
        "For each cell code, the wave or segment that it was drawn in. By default, what the codes' spellings share.",
        advanced=True,
    )
    also_control: tuple[str, ...] = option(
        (), "Further control values", "Other groups that got no offer.", picks="group-value", advanced=True
    )
    group_sizes: dict[str, int] = option(
        {}, "Customers in each group", "For a file that holds only buyers: each group's full size.", advanced=True
    )
    all_customers: bool = option(
        False, "Every customer is in the file", "Go on although nobody has zero sales.", advanced=True
    )
    control_can_respond: bool = option(
        False, "Control could respond", "Go on although next to nobody in control responded.", advanced=True
    )
    blank_response: Literal["no", "unknown"] | None = option(
        None,
        "A blank response is",
        "By default such rows are left out, and without a response, blank sales are none. In doubt you are asked.",
        choices={"no": "No response", "unknown": "Unknown: leave the row out"},
        advanced=True,
    )
    sales_nines: Literal["blank", "amount"] | None = option(
        None,
        "Sales such as -999 are",
        "What it means where the lowest or highest sales are a row of nines, and repeat.",
        choices={"blank": "A code for a blank", "amount": "An amount"},
        advanced=True,
    )
    accept_one_sided: bool = option(
        False,
        "Leave out one-sided customers",
        "Go on although most customers could only ever be in one group. Results then hold for the rest.",
        advanced=True,
    )


class Roles(DesignOptions):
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
    filters: tuple[RowFilter, ...] = option((), "Keep only rows where", "Every condition must hold (SAS: WHERE).")

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        both: tuple[Outcome, ...] = ("response", "sales")
        return tuple(outcome for outcome in both if getattr(self, outcome))
