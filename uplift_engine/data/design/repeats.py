"""Rows that share a customer ID: a returning customer, an order, a copy, or somebody who was in both groups."""

import numpy as np

from uplift_engine.data.columns import codes_of
from uplift_engine.data.customers import Customers, combined, identities
from uplift_engine.data.design.chance import switching
from uplift_engine.data.design.record import Row
from uplift_engine.data.ids import customer_id
from uplift_engine.messages import Notice, counted
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Floats, Ints

REDRAWN = 0.5  # `switching` above which a customer's rows are separate draws
MOST_IN_BOTH = 0.25  # the share of rows in both groups above which the file must hold several campaigns
LOPSIDED = 0.002  # the gap between the groups' losses that could invent an effect
STRAY = 0.01  # the share of extra rows under which repeats cannot move a result
FEWEST_REPEATS = 5
ALL_BUT_A_FEW = 0.98
VARYING = 0.05  # the share of a customer's further rows that differ in a column, from which it is not the customer's
PAIRS = 20_000  # of rows, enough to see whether a column varies


def take_repeating_id(found: Customers, wave: Ints) -> None:
    """Without a chosen ID, take an evident one that repeats. Unheeded, one customer would count several times.

    It must repeat within a group, or from wave to wave. Numbers that repeat at random are no customer's.
    """
    name = None if found.roles.id or found.roles.count else customer_id(found.data, found.role_columns)
    if not name or name == found.roles.unit:
        return
    customer = identities(found.data.table[name])
    if customer.max() + 1 == found.data.rows:
        return
    at_random = switching(customer[found.rows], found.group[found.rows] > 0, wave[found.rows]) >= REDRAWN
    if not at_random:
        found.customer = customer
        found.roles = found.roles.model_copy(update={"id": name})
        found.notices.append(Notice(code="id-found", text=f"'{name}' is taken for the customer ID, and it repeats."))


def leave_out_both_groups(found: Customers, wave: Ints) -> None:
    """Leave out the customers who are in both test and control of one wave: they got the offer, so are no control.

    Where that is common, the file holds several waves that were each drawn afresh, and nobody is left out. Nor are they
    where fresh draws explain their number and one group would lose more: a small control group would lose the customers
    mailed most, which invents an effect.
    """
    if found.customer is None:
        return
    group = found.group
    customer = combined(found.customer, wave) if wave.any() else found.customer
    in_both = (np.bincount(customer, group == 0) > 0) & (np.bincount(customer, group > 0) > 0)
    both = in_both[customer] & (group >= 0)
    if not both.any():
        return
    lopsided = abs(both[group == 0].mean() - both[group > 0].mean()) > LOPSIDED
    like_fresh_draws = REDRAWN < switching(customer[found.rows], group[found.rows] > 0) < 1 / REDRAWN
    if both.sum() <= MOST_IN_BOTH * len(found.rows) and not (lopsided and like_fresh_draws):
        found.leave_out(both, "both-groups", "their customer is in both test and control")
        return
    text = (
        f"{in_both.sum():,} customers are in both test and control. They are kept, as if the file held several "
        "campaigns. If it does, choose the campaign column; if not, check the ID column."
    )
    found.notices.append(Notice(code="both-groups", text=text, level="warning"))


def merge_repeats(found: Customers, wave: Ints) -> Row:
    """Make one row of a customer's orders or copies within a wave, and say which they were."""
    if found.customer is None or np.bincount(found.customer).max() == 1:
        return "customer"
    rows = found.rows
    occasion = combined(combined(found.customer[rows], wave[rows]), found.group[rows])
    first = np.unique(occasion, return_index=True)[1][occasion]
    further = np.flatnonzero(first != np.arange(len(rows)))
    if not len(further):
        return "customer"
    varying = _varying_columns(found, rows[first[further]], rows[further])
    row = found.roles.row or _what_rows_are(found, wave, occasion, first, varying)
    if row == "customer":
        return row
    for outcome, values in found.outcomes.items():
        found.outcomes[outcome] = values.copy()
        found.outcomes[outcome][rows] = _merged(values[rows], occasion, add=outcome == "sales" and row == "order")
    merged = np.zeros(len(found.group), bool)
    merged[rows[further]] = True
    if row == "order":
        found.group = np.where(merged, -1, found.group)
        text = f"A row is an order: {len(rows):,} rows are added up to {counted(len(found.rows), 'customer')}."
        found.notices.append(Notice(code="orders", text=text))
    else:
        found.leave_out(merged, "copies", "they repeat another row of the same customer")
    reason = "it differs between one customer's rows, so it does not describe the customer"
    if len(further) > STRAY * len(rows) or row == "order":
        found.afterwards |= {name: reason for name, varies in varying.items() if varies}
    return row


def note_repeats(found: Customers) -> None:
    """Count the customers who still have several rows."""
    if found.customer is None:
        return
    sizes = np.bincount(found.customer[found.rows])
    if sizes.max() > 1:
        text = (
            f"{sizes[sizes > 1].sum():,} rows belong to only {counted((sizes > 1).sum(), 'customer')}. Each row is "
            "taken for a campaign of its own. A customer's rows stay on one side of the partition, and count as one "
            "customer in the intervals."
        )
        found.notices.append(Notice(code="repeated-ids", text=text))


def _merged(values: Floats, occasion: Ints, add: bool) -> Floats:
    """For each row, the sum or else the greatest of its occasion's values."""
    if add:
        return np.asarray(np.bincount(occasion, values), float)[occasion]
    greatest = np.full(occasion.max() + 1, np.nan)
    np.fmax.at(greatest, occasion, values)
    return greatest[occasion]


def _varying_columns(found: Customers, firsts: Ints, others: Ints) -> dict[str, bool]:
    """For each column without a role, whether it differs between these pairs of rows."""
    step = 1 + len(firsts) // PAIRS
    pairs = np.concatenate([firsts[::step], others[::step]])
    varying = {}
    for name in found.data.names:
        if name not in found.role_columns:
            first, other = codes_of(found.data.table[name].take(pairs)).reshape(2, -1)
            varying[name] = bool((first != other).mean() > VARYING)
    return varying


def _what_rows_are(found: Customers, wave: Ints, occasion: Ints, first: Ints, varying: dict[str, bool]) -> Row:
    """What a customer's several rows in one wave are. Where that has to be asked, they are taken for orders."""
    assert found.customer is not None
    rows = found.rows
    repeated = np.bincount(occasion)[occasion] > 1
    extra = len(rows) - (occasion.max() + 1)
    event = found.events()[-1]
    only_buyers_repeat = extra >= max(FEWEST_REPEATS, STRAY * event.sum()) and event[repeated].mean() > ALL_BUT_A_FEW
    alike = all(np.array_equal(own[rows], own[rows[first]], equal_nan=True) for own in found.outcomes.values())
    if not only_buyers_repeat:
        redrawn = switching(found.customer[rows], found.group[rows] > 0, wave[rows]) > REDRAWN
        other_people = sum(varying.values()) > len(varying) / 2  # the ID is a household's or a store's
        if redrawn or other_people:
            return "customer"
        if alike:
            return "copy"
        if extra < STRAY * len(rows):
            return "customer"
    elif "sales" not in found.outcomes:
        return "order"
    column = str(found.roles.id)
    text = f"By '{column}', there are several rows for {counted(len(np.unique(occasion[repeated])), 'customer')}."
    text += " What is a row?"
    answers = [
        Answer(label="An order, so add up each customer's rows", changes={"row": "order"}),
        Answer(label="A campaign of its own", changes={"row": "customer"}),
    ]
    if alike:
        answers.append(Answer(label="A copy of the customer's total, so count it once", changes={"row": "copy"}))
    found.asks.append(Ask(code="repeated-rows", text=text, columns=(column,), answers=tuple(answers)))
    return "order"
