"""Rows that share a customer ID: a returning customer, an order, a copy, or somebody who was in both groups."""

import numpy as np

from uplift_engine.data.columns import codes_of
from uplift_engine.data.customers import Customers, combined, identities
from uplift_engine.data.design.chance import REDRAWN, switching
from uplift_engine.data.design.record import Row
from uplift_engine.data.ids import customer_id
from uplift_engine.data.names import PLACE, mentions
from uplift_engine.messages import Notice, counted
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Floats, Ints

MOST_IN_BOTH = 0.25  # the share of rows in both groups above which the file must hold several campaigns
LOPSIDED = 0.002  # the gap between the groups' losses that could invent an effect
STRAY = 0.01  # the share of extra rows under which repeats cannot move a result
FEWEST_REPEATS = 5
ALL_BUT_A_FEW = 0.98
FAR_FEWER = 0.2  # non-buyers among repeated rows, as a part of their share among single rows, in a file of orders
PLACEHOLDER = 0.01  # the share of rows from which one ID, among IDs that are otherwise single, names nobody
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


def take_key_for_id(found: Customers, name: str) -> bool:
    """Take a column for the ID if the rows that share its values are alike in most others, and say whether it is.

    Without an ID, a customer's copies or orders show as an e-mail address, or even an income, that repeats in a group.
    """
    if found.customer is not None or mentions(name, PLACE):
        return False
    customer = identities(found.data.table[name])
    rows = found.rows
    _, firsts, own = np.unique(customer[rows], return_index=True, return_inverse=True)
    further = np.flatnonzero(firsts[own] != np.arange(len(rows)))
    varying = _varying_columns(found, rows[firsts[own][further]], rows[further])
    del varying[name]
    if not varying or sum(varying.values()) >= len(varying) / 2:
        return False
    found.customer = customer
    text = f"Rows with one value of '{name}' are alike, so they are taken for one customer's."
    found.notices.append(Notice(code="id-found", text=text))
    return True


def forget_placeholder_id(found: Customers) -> None:
    """Count each row by itself that has an ID such as 0 for guests."""
    if found.customer is None:
        return
    sizes = np.bincount(found.customer)
    if np.median(sizes) > 1 or sizes.max() < max(PLACEHOLDER * len(found.customer), 10 * FEWEST_REPEATS):
        return
    shared = np.flatnonzero(found.customer == sizes.argmax())
    if len(np.unique(found.group[shared])) > 1:
        found.customer = found.customer.copy()
        found.customer[shared] = len(sizes) + np.arange(len(shared))
        text = (
            f"{len(shared):,} rows of several groups share one value of '{found.roles.id}', so each counts by itself."
        )
        found.notices.append(Notice(code="placeholder-id", text=text))


def only_buyers_repeat(found: Customers, occasion: Ints) -> bool:
    """Whether the rows that share a code are nearly all purchases, as where customers were joined to their orders.

    `occasion` covers the rows that count.
    """
    repeated = np.bincount(occasion)[occasion] > 1
    extra = len(occasion) - len(np.unique(occasion))
    event = found.events()[-1]
    if extra < max(FEWEST_REPEATS, STRAY * event.sum()):
        return False
    usual = 0 if repeated.all() else (~event[~repeated]).mean()
    return bool((~event[repeated]).mean() <= max(1 - ALL_BUT_A_FEW, FAR_FEWER * usual))


def waves_are_the_orders(found: Customers) -> bool:
    """Whether a week or a date that looks like a wave is that of each order: only buyers come back, in one group."""
    if found.customer is None or found.roles.campaign or found.roles.row == "customer":
        return False
    customer = found.customer[found.rows]
    redrawn = switching(customer, found.group[found.rows] > 0) > REDRAWN
    return not redrawn and only_buyers_repeat(found, customer)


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
        f"Both test and control hold {counted(int(in_both.sum()), 'customer')}. They are kept, as if the file held "
        "several campaigns. If it does, choose the campaign column; if not, check the ID column."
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
    row = found.roles.row or _what_rows_are(found, wave, occasion, first)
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


def _what_rows_are(found: Customers, wave: Ints, occasion: Ints, first: Ints) -> Row:
    """What a customer's several rows in one wave are. Where that has to be asked, they are taken for orders."""
    assert found.customer is not None
    rows = found.rows
    repeated = np.bincount(occasion)[occasion] > 1
    alike = all(np.array_equal(own[rows], own[rows[first]], equal_nan=True) for own in found.outcomes.values())
    if switching(found.customer[rows], found.group[rows] > 0, wave[rows]) > REDRAWN:
        return "customer"
    if only_buyers_repeat(found, occasion):
        if "sales" not in found.outcomes:
            return "order"
    elif mentions(found.roles.id or "", PLACE):  # the rows of a household or a store are different people
        return "customer"
    elif alike:
        return "copy"
    elif len(rows) - (occasion.max() + 1) < STRAY * len(rows):
        return "customer"
    columns = (found.roles.id,) if found.roles.id else ()
    text = f"There are several rows for {counted(len(np.unique(occasion[repeated])), 'customer')}"
    text += f" of '{found.roles.id}'. What is a row?" if columns else ". What is a row?"
    answers = [
        Answer(label="An order, so add up each customer's rows", changes={"row": "order"}),
        Answer(label="A campaign of its own", changes={"row": "customer"}),
    ]
    if alike:
        answers.append(Answer(label="A copy of the customer's total, so count it once", changes={"row": "copy"}))
    found.asks.append(Ask(code="repeated-rows", text=text, columns=columns, answers=tuple(answers)))
    return "order"
