"""Rows that are left out for their values. That is fair only where it takes as much of every group."""

import numpy as np

from uplift_engine.data.columns import numbers
from uplift_engine.data.customers import Customers
from uplift_engine.data.design.chance import falls_unevenly, shares_by_group
from uplift_engine.data.design.delivery import is_about_delivery
from uplift_engine.data.filters import meets
from uplift_engine.data.options import RowFilter
from uplift_engine.data.patterns import matching
from uplift_engine.messages import Notice, counted
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Flags

MOST_BLANKS = 0.5  # the share of blank responses above which a blank probably means something


def _extremes(found: Customers, marked: Flags) -> str:
    """Such as "30.0% of 'test' but 0.0% of 'control'"."""
    shares = shares_by_group(marked[found.rows], found.group[found.rows])
    most, least = (f"{shares[at]:.1%} of '{found.names[at]}'" for at in (shares.argmax(), shares.argmin()))
    return f"{most} but {least}"


def _is_uneven(found: Customers, marked: Flags) -> bool:
    return falls_unevenly(marked[found.rows], found.group[found.rows])


def apply_filters(found: Customers, waves: list[str], strict: bool) -> list[RowFilter]:
    """Leave out the rows that fail a filter, and return the filters that are not applied.

    A filter on something that the offer can change, such as a bounce, removes test customers whose likes stay in
    control. With `strict`, a filter's value that its column never holds is taken for a slip.
    """
    data = found.data
    roles = found.roles
    before = matching(data, roles.known_before) | {*waves, roles.group, roles.id, roles.unit}
    after = matching(data, roles.known_after)
    unapplied = []
    for condition in roles.filters:
        column = data.find(condition.column, " to filter on")
        failing = ~meets(data, condition, strict)
        is_blank_response = column == roles.response and condition.test == "is not missing"
        if column in after:
            text = f"The filter {condition} is not applied, since '{column}' was known only after the campaign."
            found.notices.append(Notice(code="filter-unapplied", text=text, level="warning"))
            unapplied.append(condition)
        elif column in before or is_blank_response or not _is_uneven(found, failing):
            found.leave_out(failing, "filtered", f"they fail the filter {condition}")
        else:
            found.asks.append(_filter_question(found, condition, column, failing))
            found.afterwards[column] = "it may have been changed by the offer"
    return unapplied


def _filter_question(found: Customers, condition: RowFilter, column: str, failing: Flags) -> Ask:
    text = f"The filter {condition} removes {_extremes(found, failing)}, so the groups would no longer be alike."
    keep = {"known_after": (column,)}
    answers: tuple[Answer, ...] = (Answer(label="Keep those rows", changes=keep),)
    if column in (found.roles.response, found.roles.sales):
        text += " A filter on an outcome cannot be used."
    elif is_about_delivery(column):
        text += " Control holds such customers too, but does not show which. With every row kept, the effect is given"
        text += " among all customers and among those reached."
    else:
        text += f" Was '{column}' known before the campaign?"
        answers = (
            Answer(label="Yes, known before, so apply the filter", changes={"known_before": (column,)}),
            Answer(label="No, only afterwards, so keep those rows", changes=keep),
        )
    return Ask(code="uneven-filter", text=text, columns=(column,), answers=answers)


def leave_out_blank_responses(found: Customers) -> None:
    column = found.roles.response
    if not column:
        return
    blank = np.isnan(found.outcomes["response"])
    share = blank[found.rows].mean() if len(found.rows) else 0
    uneven = _is_uneven(found, blank)
    if found.roles.blank_response or not (uneven or share > MOST_BLANKS):
        found.leave_out(blank, "blank-response", f"'{column}' is blank")
        return
    whom = _extremes(found, blank) if uneven else f"{share:.0%} of customers"
    text = f"'{column}' is blank for {whom}, so leaving those rows out could distort the uplift. What is a blank?"
    answers = (
        Answer(label="No response", changes={"blank_response": "no"}),
        Answer(label="Unknown, so leave those rows out", changes={"blank_response": "unknown"}),
    )
    found.asks.append(Ask(code="blank-response", text=text, columns=(column,), answers=answers))
    found.outcomes["response"] = np.nan_to_num(found.outcomes["response"])


def note_sales(found: Customers) -> None:
    """Count the sales that are blank or negative."""
    column = found.roles.sales
    if not column:
        return
    values = found.outcomes["sales"][found.rows]
    blank = np.isnan(numbers(found.data.table[column]))[found.rows]
    unknown = np.isnan(values)
    kinds = {
        "blank-sales": (blank & ~unknown, f"'{column}' is blank, which counts as no sales,"),
        "unknown-sales": (unknown, f"Other responders stand in where a responder's '{column}' is blank, which is"),
        "returns": (values < 0, f"'{column}' is negative, which counts as a return,"),
    }
    for code, (rows, text) in kinds.items():
        if rows.any():
            found.notices.append(Notice(code=code, text=f"{text} in {counted(int(rows.sum()), 'row')}."))
