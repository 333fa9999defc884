"""What is known about a campaign before any model is fitted."""

from typing import Literal

from uplift_engine.data.design.record import Row
from uplift_engine.messages import Notice
from uplift_engine.records import Outcome, Record, Result
from uplift_engine.validation.results import Difference


class Group(Record):
    name: str
    customers: int
    response_rate: float | None
    mean_sales: float | None


class Effect(Record):
    offer: str
    against: str  # the control group, or another offer
    outcome: Outcome
    difference: Difference
    reached: float | None = None  # the share of the offer's customers whom it reached, where some were missed

    @property
    def per_reached(self) -> Difference | None:
        """The effect on those whom the offer reached. Only the uplift and its interval are theirs."""
        if self.reached is None:
            return None
        ends = {name: getattr(self.difference, name) for name in ("uplift", "low", "high")}
        return self.difference.model_copy(update={name: end and end / self.reached for name, end in ends.items()})


class HowRun(Record):
    """The experiment's design, as a report tells it."""

    row: Row = "customer"
    unit: str | None = None  # the column of what was drawn, where that is not the customer
    units: tuple[int, ...] = ()  # how many of them each group has
    sampling_weight: str | None = None
    reached_column: str | None = None


class Balance(Record):
    """A variable's standardised difference between an offer and control; for a category, that of its worst value."""

    offer: str
    column: str
    difference: float
    weighted: float | None


class Check(Record):
    name: str
    status: Literal["passed", "warning", "skipped"]
    text: str


class Overview(Result):
    kind: Literal["overview"] = "overview"
    groups: tuple[Group, ...]  # control first
    effects: tuple[Effect, ...]  # each offer against control
    contrasts: tuple[Effect, ...]  # offers against each other
    good: str | None  # the value of the response column that counts as a response
    predictors: tuple[str, ...]
    left_out: dict[str, str]  # column -> why, as it continues "left out: ..."
    suspects: tuple[str, ...]  # predictors whose names resemble the outcome's or the group's
    labels: dict[str, str]  # column -> its label in the file, where it has one
    weighted_by: tuple[str, ...]  # the columns that drove an uneven assignment
    sales_histogram: dict[str, int]  # customers by range of sales, those with none first
    balance: tuple[Balance, ...]
    checks: tuple[Check, ...]
    notices: tuple[Notice, ...]  # from reading the file onwards
    how_run: HowRun | None = None  # None in a project of format 1

    @property
    def control(self) -> str:
        return self.groups[0].name

    @property
    def offers(self) -> list[str]:
        return [group.name for group in self.groups[1:]]

    def label(self, column: str) -> str:
        return self.labels.get(column, column)
