"""Cut points and quantiles that are no customer's own value.

Models and reports are shared, so every number that they take from a column comes through here. A value that `RARE` or
more customers hold, such as an age of 40, is nobody's own and stands as it is. Any other gives way to a round number
between it and its neighbour, which divides the customers in the same way.
"""

from dataclasses import dataclass

import numpy as np

from uplift_engine.records import RARE, Flags, Floats, Ints

# The powers of ten to round to, coarsest first. A float holds 10²² exactly, so each result is a short decimal.
POWERS = np.arange(22, -23, -1)
MULTIPLIERS = np.array([float(10 ** max(power, 0)) for power in POWERS.tolist()])
DIVISORS = np.array([float(10 ** max(-power, 0)) for power in POWERS.tolist()])
SLACK = 0.005  # a range that is meant to hold a fifth of the customers then holds 19% to 21%


def roughly(value: float) -> float:
    """The value to two significant digits."""
    return float(f"{value:.2g}")


def round_between(low: Floats, high: Floats) -> Floats:
    """The roundest number strictly between each `low` and `high`; of several, the one nearest the middle.

    Where no float lies between the two, it is `low`.
    """
    middle = low / 2 + high / 2
    with np.errstate(over="ignore"):
        rounded = np.rint(middle[:, None] * DIVISORS / MULTIPLIERS) * MULTIPLIERS / DIVISORS
    candidates = np.column_stack([rounded, middle, low])
    between = (low[:, None] < candidates) & (candidates < high[:, None])
    between[:, -1] = True
    roundest = candidates[np.arange(len(middle)), between.argmax(axis=1)]
    return np.asarray(roundest + 0.0)  # adding zero turns -0.0 into 0.0


@dataclass(frozen=True, eq=False)
class Ordered:
    """Values in rising order, without the missing ones. Where a customer has several rows, `customer` says whose each
    value is."""

    values: Floats
    customer: Ints | None = None

    @classmethod
    def of(cls, values: Floats, customer: Ints | None = None) -> "Ordered":
        filled = len(values) - np.count_nonzero(np.isnan(values))
        if customer is None:
            return cls(np.sort(values)[:filled])
        order = np.argsort(values)[:filled]
        return cls(values[order], customer[order])

    def __len__(self) -> int:
        return len(self.values)

    def shared(self, values: Floats) -> Flags:
        """Whether at least `RARE` customers hold each of these values."""
        starts = np.searchsorted(self.values, values, side="left")
        stops = np.searchsorted(self.values, values, side="right")
        shared = stops - starts >= RARE
        if self.customer is not None:
            for at in np.flatnonzero(shared):
                shared[at] = len(np.unique(self.customer[starts[at] : stops[at]])) >= RARE
        return np.asarray(shared)

    def cuts_after(self, values: Floats) -> Floats:
        """For each of these values, a cut point that it does not exceed and the next greater value does."""
        following = self.values[np.searchsorted(self.values, values, side="right")]
        return np.where(self.shared(values), values, round_between(values, following))

    def rounder(self, cuts: Floats) -> Floats:
        """Cut points for reading: where values lie close together, each may pass `SLACK` of the rows to be rounder."""
        below = np.searchsorted(self.values, cuts, side="right") - 1
        slack = int(SLACK * len(self))
        low = self.values[(below - slack).clip(min=0)]
        high = self.values[(below + 1 + slack).clip(max=len(self) - 1)]
        has_room = (low < self.values[below]) & (self.values[below + 1] < high)
        return np.unique(np.where(has_room, round_between(low, high), cuts))

    def near(self, places: Ints) -> Floats:
        """Stand-ins for the values at these places in the order. Each lies on the side that faces the median."""
        values = self.values[places]
        following = np.searchsorted(self.values, values, side="right")
        preceding = np.searchsorted(self.values, values, side="left") - 1
        upwards = (preceding < 0) | ((places <= len(self) // 2) & (following < len(self)))
        neighbours = self.values[np.where(upwards, following, preceding).clip(max=len(self) - 1)]
        stand_ins = round_between(np.minimum(values, neighbours), np.maximum(values, neighbours))
        if self.values[0] == self.values[-1]:
            stand_ins[:] = roughly(self.values[0])
        return np.where(self.shared(values), values, stand_ins)

    def quantiles(self, shares: Floats) -> Floats:
        """Stand-ins for the values that these shares of the rows lie below."""
        return self.near((shares * len(self)).astype(np.intp).clip(max=len(self) - 1))

    def median(self) -> float:
        return float(self.quantiles(np.array([0.5]))[0])

    def inner_range(self) -> tuple[float, float]:
        """The range without its few farthest values, which would point at the customers who hold them."""
        depth = min(RARE - 1, (len(self) - 1) // 2)
        low, high = np.sort(self.near(np.array([depth, len(self) - 1 - depth])))
        return float(low), float(high)
