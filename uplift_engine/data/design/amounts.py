"""Sales that are not what they seem: subtotals, codes for a missing value, a ledger's sign, or cents."""

import numpy as np

from uplift_engine.data.columns import numbers
from uplift_engine.data.customers import Customers
from uplift_engine.data.meaning import sounds_good
from uplift_engine.messages import Notice, UpliftError, counted
from uplift_engine.questions import Answer, Ask

NINES = (-9, -99, -999, -9999, -99999, -999999, 9999, 99999, 999999, 9999999, 99999999)
FEWEST_CODED = 3  # rows. One return of 99.00 is no code
FEWEST_BUYERS = 30
OTHER_UNIT = 30  # the ratio of two groups' typical purchases that no offer brings about, and cents do


def clean_sales(found: Customers) -> None:
    """Take out of the sales what is no purchase, and refuse amounts that cannot be compared."""
    if not found.roles.sales:
        return
    _leave_out_subtotals(found)
    _blank_codes(found, found.roles.sales)
    _require_comparable(found, found.roles.sales)


def _leave_out_subtotals(found: Customers) -> None:
    sales = np.nan_to_num(found.outcomes["sales"]) * (found.group >= 0)
    group = found.group.clip(0)
    is_half_of_the_sum = np.isclose(2 * sales, np.bincount(group, sales)[group], rtol=1e-6)
    among_many = np.bincount(group, sales != 0)[group] > FEWEST_BUYERS
    found.leave_out(is_half_of_the_sum & among_many, "subtotals", "their sales are the total of their group")


def _blank_codes(found: Customers, column: str) -> None:
    """A row of nines that is the column's lowest or highest value, and repeats, is asked about."""
    sales = found.outcomes["sales"]
    ends = (np.fmin.reduce(sales, initial=0), np.fmax.reduce(sales, initial=0))
    codes = [end for end in ends if end in NINES and (sales == end).sum() >= FEWEST_CODED]
    if not codes or found.roles.sales_nines == "amount":
        return
    coded = np.isin(sales, codes)
    if not found.roles.sales_nines:
        text = f"'{column}' is {codes[0]:,.0f} in {coded.sum():,} rows. Is that an amount, or a code for a blank?"
        answers = (
            Answer(label="A code for a blank", changes={"sales_nines": "blank"}),
            Answer(label="An amount", changes={"sales_nines": "amount"}),
        )
        found.asks.append(Ask(code="sales-code", text=text, columns=(column,), answers=answers))
    responded = found.outcomes["response"] == 1 if "response" in found.outcomes else False
    found.outcomes["sales"] = np.where(coded, np.where(responded, np.nan, 0), sales)


def _require_comparable(found: Customers, column: str) -> None:
    sales = found.outcomes["sales"][found.rows]
    group = found.group[found.rows]
    are_purchases = sounds_good(found.roles.response or "")
    if are_purchases and (sales < 0).sum() >= FEWEST_BUYERS and not (sales > 0).any():
        raise UpliftError(f"Every amount in '{column}' is negative, as in a ledger. Write purchases as positive sales.")
    purchases = {name: sales[(group == number) & (sales > 0)] for number, name in enumerate(found.names)}
    typical = {name: float(np.median(own)) for name, own in purchases.items() if len(own) >= FEWEST_BUYERS}
    if typical and max(typical.values()) > OTHER_UNIT * min(typical.values()):
        highest = max(typical, key=typical.__getitem__)
        lowest = min(typical, key=typical.__getitem__)
        raise UpliftError(
            f"A typical purchase in '{column}' is {typical[highest] / typical[lowest]:,.0f} times as large in "
            f"'{highest}' as in '{lowest}'. Write all sales in one currency, and none in cents."
        )


def note_sales(found: Customers) -> None:
    """Count the sales that are blank or negative."""
    column = found.roles.sales
    if not column:
        return
    values = found.outcomes["sales"][found.rows]
    blank = np.isnan(numbers(found.data.table[column]))[found.rows]
    unknown = np.isnan(values)
    kinds = {
        "blank-sales": (blank & (values == 0), f"'{column}' is blank, which counts as no sales,"),
        "unknown-sales": (unknown, f"Other responders stand in where a responder's '{column}' is blank, which is"),
        "returns": (values < 0, f"'{column}' is negative, which counts as a return,"),
    }
    for code, (rows, text) in kinds.items():
        if rows.any():
            found.notices.append(Notice(code=code, text=f"{text} in {counted(int(rows.sum()), 'row')}."))
