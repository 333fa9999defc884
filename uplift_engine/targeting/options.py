"""The user's economics, the test that they plan, and where a campaign's results are."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BeforeValidator

from uplift_engine.data.dataset import value_key
from uplift_engine.data.options import DesignOptions
from uplift_engine.options import Options, option


def _amount_or_column(value: object) -> object:
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value
    if isinstance(value, int | float) and not 0 <= value < 1e15:
        raise ValueError("a cost is an amount of zero or more, or the name of a column")
    return value


Cost = Annotated[float | str, BeforeValidator(_amount_or_column)]


class TargetingOptions(Options):
    margin: float | None = option(
        None, "Margin on sales", "The share of extra sales that is profit.", percent=True, gt=0, le=1
    )
    value: float | None = option(
        None, "Value of a response", "The profit from one extra response, where no margin is used.", gt=0, lt=1e15
    )
    contact_cost: Cost | None = option(
        None, "Contact cost", "Paid for every customer contacted: an amount or a column.", picks="number-column"
    )
    incentive_cost: Cost | None = option(
        None,
        "Incentive cost",
        "Paid for every contacted customer who responds, also those who would have anyway: an amount or a column.",
        picks="number-column",
    )
    audience: int | None = option(
        None, "Audience", "The customers to choose from next time. By default, as many as this time.", ge=1, lt=10**12
    )
    budget: float | None = option(None, "Budget", "The most to spend on contacts and expected incentives.", ge=0)
    contacts: int | None = option(None, "Most contacts", "The most customers to contact.", ge=0, lt=10**12)
    depth: float | None = option(
        None, "Your own cut-off", "Contact this top share, in place of the advice.", percent=True, ge=0, le=1
    )
    model: str | None = option(
        None, "Model", "The model that ranks customers. By default, the champion.", picks="model", advanced=True
    )
    contact_costs: dict[str, Cost] = option(
        {}, "Contact cost by offer", 'Where offers differ, such as {"Letter": 0.8, "E-mail": 0.02}.', advanced=True
    )
    incentive_costs: dict[str, Cost] = option(
        {}, "Incentive cost by offer", 'Where offers differ, such as {"Voucher": 10}.', advanced=True
    )

    def costs(self, offer: str) -> tuple[float | str | None, float | str | None]:
        """An offer's contact cost and incentive cost."""
        contact, incentive = (
            {value_key(name): cost for name, cost in own.items()}.get(value_key(offer), usual)
            for own, usual in ((self.contact_costs, self.contact_cost), (self.incentive_costs, self.incentive_cost))
        )
        return contact, incentive


class TestPlanOptions(Options):
    __test__ = False  # its name only looks like a test's

    question: Literal["uplift", "ranks"] = option(
        "uplift",
        "Detect",
        "What the test must be able to show (SAS: PROC POWER).",
        choices={"uplift": "An uplift", "ranks": "A difference in uplift between two ranks"},
    )
    outcome: Literal["response", "sales"] | None = option(
        None, "Outcome", "By default the one whose figures you enter, else the project's goal."
    )
    audience: int | None = option(
        None, "Customers", "Test and control together. By default, the audience of the advice.", ge=4, lt=10**12
    )
    rate: float | None = option(
        None, "Control response rate", "By default, that of this campaign.", percent=True, gt=0, lt=1
    )
    uplift: float | None = option(
        None,
        "Response uplift to detect",
        "In points; between ranks, the difference of their uplifts. By default, this campaign's uplift.",
        percent=True,
        gt=-1,
        lt=1,
    )
    deviation: float | None = option(
        None, "Standard deviation of sales", "Per customer, non-buyers included. By default, this campaign's.", gt=0
    )
    sales_uplift: float | None = option(
        None, "Sales uplift to detect", "Per customer. By default, this campaign's uplift."
    )
    rank_share: float = option(0.1, "Size of each rank", "A decile is 10%.", percent=True, gt=0, le=0.5)
    power: float = option(0.8, "Power", "The chance of detecting it, if it is there.", percent=True, ge=0.5, lt=1)
    alpha: float = option(0.05, "Significance level", "Two-sided.", percent=True, advanced=True, gt=0, le=0.2)

    def applies(self, name: str) -> bool:
        if name in ("rate", "uplift", "deviation", "sales_uplift") and self.outcome:
            return (name in ("rate", "uplift")) == (self.outcome == "response")
        return name != "rank_share" or self.question == "ranks"


class ReadoutOptions(DesignOptions):
    file: str | None = option(
        None,
        "Results file",
        "The campaign that this project targeted: its customers, groups and outcomes.",
        picks="file",
    )
    response: str | None = option(None, "Response column", "By default, the same name as in this project.")
    sales: str | None = option(None, "Sales column", "By default, the same name as in this project.")
    group: str | None = option(
        None, "Group column", "By default the list's 'contact' and 'control', else as in this project.", advanced=True
    )
    control: str | None = option(None, "Control value", "By default, as in this project.", advanced=True)
    good: str | None = option(None, "Good value", "By default, as in this project.", advanced=True)
    model: str | None = option(
        None, "Model", "The model that ranked the list. By default, that of the advice.", picks="model", advanced=True
    )
