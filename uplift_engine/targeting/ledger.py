"""What some customers are predicted to earn and cost under each offer, and what a choice among them did earn."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.targeting.results import Estimate
from uplift_engine.validation.units import Z, widening


@dataclass(frozen=True, eq=False)
class Ledger:
    """The first four have a line per offer."""

    profit: Floats  # predicted
    cost: Floats  # expected
    chance: Floats
    earned: Floats  # an unbiased and very noisy measure of the profit
    buyer: Ints  # a buyer's group, and -1 for other customers
    treated: Flags
    unit: Ints | None = None  # where rows were drawn together

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        names = [field.name for field in fields(cls) if getattr(parts[0], field.name) is not None]
        whole: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts], -1) for name in names}
        return cls(**whole)

    def __getitem__(self, rows: Flags) -> Self:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: part[..., rows] for name, part in parts.items() if part is not None})

    def __len__(self) -> int:
        return len(self.buyer)

    @cached_property
    def unseen_buyers(self) -> float:
        """The squared error that two more buyers in test, and two in control, would add (after Agresti and Coull
        1998). Without it, a few hundred customers who happened not to buy look like a certain saving."""
        squares = np.square(self.earned).max(axis=0)
        return sum(2 * float(squares[own].mean()) for own in (self.buyer == 0, self.buyer > 0) if own.any())

    @cached_property
    def widening(self) -> float:
        """Of a standard error, for few drawn units."""
        return 1.0 if self.unit is None else widening(self.unit, self.treated)

    def covariance(self, first: Floats, second: Floats) -> float:
        """Of two means. A unit's rows count as one observation."""
        parts = [part - part.mean() for part in (first, second)]
        sums = [part if self.unit is None else np.bincount(self.unit, part) for part in parts]
        return float((sums[0] * sums[1]).sum()) * (self.widening / len(self)) ** 2

    def estimate(self, earned: Floats, widen: float = 1.0) -> Estimate:
        """The mean of what each customer earned under a choice, or under one choice less another."""
        variance = self.covariance(earned, earned) + self.unseen_buyers * bool(earned.any()) / len(self) ** 2
        value, error = float(earned.mean()), widen * float(np.sqrt(variance))
        return Estimate(value=value, error=error, low=value - Z * error, high=value + Z * error)


def after_selection(found: Estimate, least: float) -> Estimate:
    """For an estimate that is only promised because it came out above `least`, and so errs on the high side.

    The value loses the mean excess of a normal cut off there. The interval's low end is that of the hybrid interval of
    Andrews, Kitagawa and McCloskey (2024). Far above `least`, neither changes.
    """
    gap, reach = (found.value - least) / found.error, 2.807  # the 99.5% interval

    def excess(below: float) -> float:
        """The chance of an estimate this high, less 2.5%, were the truth so many errors below it."""
        return float((ndtr(reach) - ndtr(below)) / (ndtr(reach) - ndtr(max(below - gap, -reach))) - 0.025)

    bias = float(np.exp(-(gap**2) / 2) / np.sqrt(2 * np.pi) / ndtr(gap))
    below = max(Z, brentq(excess, 0, reach)) if gap > 1e-6 else reach
    return found.model_copy(
        update={"value": found.value - bias * found.error, "low": found.value - below * found.error}
    )
