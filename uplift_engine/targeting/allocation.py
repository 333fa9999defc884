"""The best offer, or none, for each customer, within a budget and a number of contacts."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from uplift_engine.records import Flags, Floats, Ints

Picks: TypeAlias = NDArray[np.int16]  # an offer's place, or NONE
NONE = -1
PART = 30_000  # customers at a time, so that millions need no copies
ROUNDING = 1e-12  # of a budget, so that 0.1 + 0.1 + 0.1 is within 0.3


def taken(values: Floats, picks: Picks) -> Floats:
    """Each customer's value under the offer picked, and 0 under none. `values` has a line per offer."""
    found = np.zeros(len(picks))
    for offer, line in enumerate(values):
        found += line * (picks == offer)
    return found


def _shuffled(flags: Flags) -> Ints:
    """Ties are drawn by lot, since a file's order often means something."""
    return np.random.default_rng(0).permutation(np.flatnonzero(flags))


def top(value: Floats, count: int, counted: Flags) -> Flags:
    """The highest values, down to where `count` of them are among the `counted`."""
    among = value[counted]
    if count >= len(among) or count == 0:
        return np.full(len(value), count > 0)
    among.partition(len(among) - count)
    lowest = among[len(among) - count]
    chosen, tied = value > lowest, _shuffled(value == lowest)
    chosen[tied[counted[tied].cumsum() <= count - (chosen & counted).sum()]] = True
    return np.asarray(chosen)


def best_first(value: Floats, cost: Floats, budget: float | None, contacts: int | None, counted: Flags) -> Flags:
    """The highest values, down to where the budget or the number of contacts runs out.

    Customers who are not `counted` are chosen by the same cut-off, and use nothing up.
    """
    if budget is None:
        return np.ones(len(value), bool) if contacts is None else top(value, contacts, counted)
    lots = np.random.default_rng(0).permutation(np.arange(len(value), dtype=np.int32))
    order = lots[np.argsort(-value[lots], kind="stable")]
    money_left = budget * (1 + ROUNDING)
    contacts_left = len(value) if contacts is None else contacts
    chosen = np.zeros(len(value), bool)
    for start in range(0, len(order), PART):
        rows = order[start : start + PART]
        spent = np.cumsum(cost[rows] * counted[rows], dtype=np.float64)
        contacted = np.cumsum(counted[rows])
        within = (spent <= money_left) & (contacted <= contacts_left)
        chosen[rows[within]] = True
        if not within.all():
            break
        money_left -= spent[-1]
        contacts_left -= contacted[-1]
    return chosen


def allocate(
    profit: Floats,
    cost: Floats,
    budget: float | None,
    contacts: int | None,
    counted: Flags,
    wanted: Flags | None = None,
    bonus: float = 0.0,
) -> Picks:
    """Maximise the summed profit, plus `bonus` per contact, among the `wanted`. Customers who are not `counted` are
    picked by the same rule, and use nothing up.

    This is the multiple-choice knapsack (Sinha and Zoltners 1979). At a price p for the budget each customer takes the
    offer with the highest positive profit - p·cost. Bisection finds the price at which the budget runs out, and those
    who are undecided there fill it. That is the linear programme's optimum but for the one customer whom it splits.
    """
    size = len(counted)
    parts = [slice(start, start + PART) for start in range(0, size, PART)]
    worth = np.empty(0 if contacts is None else size)

    def at(price: float) -> Picks:
        picks = np.full(size, NONE, np.int16)
        for part in parts:
            net = profit[:, part].astype(float, "C") + bonus - price * cost[:, part].astype(float, "C")
            best = net.max(axis=0) * (True if wanted is None else wanted[part])
            for offer in reversed(range(len(net))):
                picks[part] += (offer - picks[part]) * ((net[offer] == best) & (best > 0))
            if contacts is not None:
                worth[part] = best
        if contacts is not None and np.count_nonzero(counted & (picks != NONE)) > contacts:
            picks[~top(worth, contacts, counted)] = NONE
        return picks

    def spent(picks: Picks) -> float:
        return sum(float((taken(cost[:, part], picks[part]) * counted[part]).sum()) for part in parts)

    rich = at(0)
    if budget is None or spent(rich) <= (budget := budget * (1 + ROUNDING)):
        return rich
    low, high = 0.0, 1.0
    while spent(lean := at(high)) > budget:
        low, high, rich = high, high * 4, lean
    for _ in range(50):
        if (undecided := np.count_nonzero(rich != lean)) <= 1:
            break
        if contacts is None and PART < undecided < size / 20:  # the others pick the same at every price between
            rows = np.flatnonzero(rich != lean)
            lean[rows] = NONE
            rest = None if wanted is None else wanted[rows]
            lean[rows] = allocate(
                profit[:, rows], cost[:, rows], budget - spent(lean), None, counted[rows], rest, bonus
            )
            return lean
        if spent(picks := at(middle := (low + high) / 2)) > budget:
            low, rich = middle, picks
        else:
            high, lean = middle, picks
    # A customer who joins moves in step with one who leaves, which keeps to the number of contacts.
    rows = _shuffled(rich != lean)
    joins, leaves = lean[rows] == NONE, rich[rows] == NONE
    step = np.where(joins, (joins & counted[rows]).cumsum(), (leaves & counted[rows]).cumsum())
    step = np.where(joins | leaves, step, len(rows) + 1 + np.arange(len(rows)))
    extra = (taken(cost[:, rows], rich[rows]) - taken(cost[:, rows], lean[rows])) * counted[rows]
    moved = rows[step <= np.flatnonzero(np.bincount(step, extra).cumsum() <= budget - spent(lean)).max(initial=-1)]
    lean[moved] = rich[moved]
    return lean
