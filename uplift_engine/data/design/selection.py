"""Rows that are left out for their values. That is fair only where it takes as much of every group."""

import numpy as np

from uplift_engine.data.columns import numbers
from uplift_engine.data.customers import Customers
from uplift_engine.data.design.chance import FEWEST_MARKED, falls_unevenly, shares_by_group
from uplift_engine.data.design.delivery import is_about_delivery
from uplift_engine.data.filters import meets
from uplift_engine.data.options import RowFilter
from uplift_engine.data.patterns import matching, named_singly
from uplift_engine.messages import Notice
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
    before = named_singly(data, roles.known_before) | {*waves, roles.group, roles.id, roles.unit}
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


def _blanks_bought_nothing(found: Customers, blank: Flags) -> bool:
    """Whether every blank response has sales of zero, as no random part of the customers would."""
    if not found.roles.sales:
        return False
    sales = numbers(found.data.table[found.roles.sales])[found.rows]
    blank = blank[found.rows]
    expected = blank.sum() * (sales[~blank] > 0).sum() / max((~blank).sum(), 1)
    return bool(expected >= FEWEST_MARKED and (sales[blank] == 0).all())


def _blank_sales_are_doubtful(found: Customers, blank: Flags) -> bool:
    """Whether a group has both blanks and zeros, so that the two may differ, and more blanks than another group."""
    zero = (found.outcomes["sales"] == 0) & ~blank
    counts = (np.bincount(found.group[found.rows], own[found.rows], len(found.names)) for own in (blank, zero))
    return bool((np.minimum(*counts) >= FEWEST_MARKED).any()) and _is_uneven(found, blank)


def leave_out_blank_outcomes(found: Customers) -> None:
    """A blank response is unknown, and without a response, blank sales are none. Where that is doubtful, ask."""
    roles = found.roles
    column = str(roles.response or roles.sales)
    if roles.response:
        blank = np.isnan(found.outcomes["response"])
        is_common = blank[found.rows].sum() > MOST_BLANKS * len(found.rows)
        doubtful = _is_uneven(found, blank) or is_common or _blanks_bought_nothing(found, blank)
    else:
        blank = np.isnan(numbers(found.data.table[column]))
        doubtful = _blank_sales_are_doubtful(found, blank)
    if doubtful and not roles.blank_response:
        found.asks.append(_blank_question(found, column, blank))
        if roles.response:
            found.outcomes["response"] = np.nan_to_num(found.outcomes["response"])
    elif roles.response or roles.blank_response == "unknown":
        found.leave_out(blank, "blank-response", f"'{column}' is blank")


def _blank_question(found: Customers, column: str, blank: Flags) -> Ask:
    whom = _extremes(found, blank) if _is_uneven(found, blank) else f"{blank[found.rows].mean():.0%} of customers"
    text = f"'{column}' is blank for {whom}, and the uplift depends on what that means. What is a blank?"
    answers = (
        Answer(label="No response", changes={"blank_response": "no"}),
        Answer(label="Unknown, so leave those rows out", changes={"blank_response": "unknown"}),
    )
    return Ask(code="blank-response", text=text, columns=(column,), answers=answers)
