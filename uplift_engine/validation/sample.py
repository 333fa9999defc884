"""The customers of one offer and of control, as every statistic takes them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from uplift_engine.records import Flags, Floats, Ints, Outcome
from uplift_engine.validation.permutation import upper_p
from uplift_engine.validation.units import widening


@dataclass(frozen=True, eq=False)
class Sample:
    outcome: Outcome
    treated: Flags
    y: Floats
    weight: Floats
    adjustment: Floats | None = None  # a prediction of `y` that never saw these customers' groups or outcomes
    unit: Ints | None = None  # where rows were not drawn one by one: a code per store, household or repeated customer
    chance: Floats | None = None  # of being in test, where it differed between customers

    @classmethod
    def of(cls, treated: Flags, y: Floats, outcome: Outcome = "response", weight: Floats | None = None) -> Self:
        weight = np.ones(len(y)) if weight is None else weight
        return cls(outcome, np.asarray(treated, bool), np.asarray(y, float), weight)

    def __getitem__(self, rows: Ints | Flags) -> Self:
        parts: dict[str, Any] = {name: part[rows] for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return replace(self, **parts)

    @property
    def adjusted(self) -> Floats:
        return self.y if self.adjustment is None else self.y - self.adjustment

    @property
    def share(self) -> float:
        """The test share, e."""
        return float(self.weight[self.treated].sum() / self.weight.sum())

    def variance(self, influence: Floats) -> float:
        """The variance of a statistic with these centred influence values. A unit's rows count as one observation."""
        if self.unit is None:
            return float(np.square(influence).sum())
        return float(np.square(np.bincount(self.unit, influence)).sum()) * widening(self.unit, self.treated) ** 2

    def permutation_p(self, values: Floats) -> float:
        """The chance that drawing the groups again would give the test rows at least their sum of these values.

        `values` are weighted for the group that each row is in. Units are drawn whole, each with its own chance.
        """
        treated = self.treated
        chance = self.chance
        if chance is not None:  # by changing groups, a row adds its weight in the one and removes that in the other
            values = values / np.where(treated, self.share * (1 - chance), (1 - self.share) * chance)
        if self.unit is not None:
            _, first, draw = np.unique(2 * self.unit + treated, return_index=True, return_inverse=True)
            values = np.asarray(np.bincount(draw, values), float)
            treated = treated[first]
            chance = None if chance is None else chance[first]
        return upper_p(values, treated, chance)
