"""How many of an offer's customers it reached. The effect on those is the effect among all, over that share."""

import numpy as np

from uplift_engine.data.columns import levels
from uplift_engine.data.customers import Customers
from uplift_engine.data.dataset import value_key
from uplift_engine.data.filters import meets
from uplift_engine.data.meaning import NO, YES
from uplift_engine.data.names import means, mentions
from uplift_engine.data.options import RowFilter
from uplift_engine.data.patterns import named_singly
from uplift_engine.messages import Notice
from uplift_engine.records import Flags

REACHED = r"delivered|reached|received|exposed|sent|e?mailed|contacted|treated"
MISSED = rf"bounced?|undeliver\w*|unreach\w*|nixie|not ({REACHED})|delivery failed|failed delivery|returned mail"
DELIVERY = r"hard|soft|delivery|status|mail|offer|actually|sms|letter|not|failed|returned"
NEARLY_ALL = 0.995  # the share reached from which the two effects are the same
TOO_FEW = 0.02  # the share reached under which dividing by it says nothing


def is_about_delivery(name: str) -> bool:
    return means(name, f"{REACHED}|{MISSED}|{DELIVERY}") and mentions(name, f"{REACHED}|{MISSED}|delivery")


def _reached_by_name(found: Customers, name: str) -> Flags | None:
    """Who was reached, by a column such as `delivered` or `bounced`, or one that holds such words."""
    if not means(name, f"{REACHED}|{MISSED}|{DELIVERY}"):
        return None
    codes, labels = levels(found.data.table[name])
    keys = [value_key(label) for label in labels]
    treated = found.group > 0
    if set(keys) <= YES | NO:
        marked = np.array([*(key in YES for key in keys), False])[codes]
        if mentions(name, MISSED):
            return np.asarray(treated & ~marked)
        return np.asarray(marked) if mentions(name, REACHED) else None
    missed = np.array([*(mentions(key, MISSED) for key in keys), False])[codes]
    return treated & ~missed if missed.any() else None


def _reached_by_filter(found: Customers, condition: RowFilter) -> Flags | None:
    """Who was reached, by a filter that treats all of control alike and so can only be about the offer."""
    meeting = meets(found.data, condition, strict=False)
    in_control = meeting[found.group == 0]
    return meeting & (found.group > 0) if in_control.all() or not in_control.any() else None


def return_the_missed(found: Customers) -> None:
    """Move back to test the customers who were counted as control because the offer did not reach them."""
    if len(found.names) > 2:
        return
    for name in sorted(named_singly(found.data, found.roles.known_after)):
        if not is_about_delivery(name) or not mentions(name, MISSED):
            continue
        codes, labels = levels(found.data.table[name])
        missed = np.array([*(value_key(label) in YES for label in labels), False])[codes] & (found.group >= 0)
        if missed.any() and not found.group[missed].any():
            found.group = np.where(missed, 1, found.group)
            text = f"By '{name}', the offer went to {missed.sum():,} control customers, so they count as test."
            found.notices.append(Notice(code="missed-in-control", text=text, level="warning"))


def reach(found: Customers, unapplied: list[RowFilter]) -> tuple[str | None, dict[str, float]]:
    """The column that says who was reached, and by offer the share reached, less any share of control who were.

    Dividing by that share is Bloom's (1984) estimate. It takes the offer to do nothing for those whom it missed.
    """
    candidates = [(found.data.find(one.column), _reached_by_filter(found, one)) for one in unapplied]
    candidates += [(name, _reached_by_name(found, name)) for name in found.afterwards]
    rows = found.rows
    group = found.group[rows]
    weight = found.weight[rows]
    for name, reached in candidates:
        if reached is None:
            continue
        shares = np.bincount(group, weight * reached[rows]) / np.bincount(group, weight)
        by_offer = zip(found.names[1:], (shares[1:] - shares[0]).tolist(), strict=True)
        if partial := {offer: share for offer, share in by_offer if TOO_FEW < share < NEARLY_ALL}:
            return name, partial
    return None, {}
