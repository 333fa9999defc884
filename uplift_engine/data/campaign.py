"""A campaign ready for analysis: groups, outcomes, weights, predictors and the partition."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from uplift_engine.data.columns import levels
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.design.record import ExperimentDesign
from uplift_engine.data.options import Roles
from uplift_engine.data.partition import Partition, lots
from uplift_engine.explore.moving_average import moving_average
from uplift_engine.explore.results import MovingAverage
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.records import Flags, Floats, Ints, Outcome
from uplift_engine.validation.sample import Sample


@dataclass(frozen=True, eq=False)
class Campaign:
    """Arrays have a value per row of `data`, which holds a second file's rows from `own` onwards."""

    data: Dataset
    own: int
    roles: Roles
    names: list[str]  # of the groups, control first
    group: Ints  # an index into `names`, or -1 for a row that is left out
    outcomes: dict[Outcome, Floats]  # unknown sales are NaN
    design: ExperimentDesign
    predictors: tuple[str, ...]
    left_out: dict[str, str]
    partition: Partition
    notices: tuple[Notice, ...]

    @property
    def offers(self) -> list[str]:
        return self.names[1:]

    def number(self, offer: str) -> int:
        keys = [value_key(name) for name in self.offers]
        if value_key(offer) not in keys:
            raise UpliftError(f"There is no offer '{offer}'. The offers are {listing(self.offers)}.")
        return 1 + keys.index(value_key(offer))

    def pairs(self) -> list[tuple[int, int]]:
        """Each offer with control, then the offers with each other."""
        offers = range(1, len(self.names))
        return [*((offer, 0) for offer in offers), *combinations(offers, 2)]

    def rows(self, offer: str | None = None, among: Flags | None = None) -> Ints:
        """The rows of one offer and control, or of all groups; by default among those of the main file."""
        wanted = self.group >= 0 if offer is None else (self.group == 0) | (self.group == self.number(offer))
        return np.flatnonzero(wanted[: self.own] if among is None else wanted & among)

    def held_out(self, offer: str | None = None) -> tuple[Ints, Ints]:
        """The validation rows, and the fold of each."""
        rows = self.rows(offer, self.partition.fold >= 0)
        return rows, self.partition.fold[rows]

    def lots(self, rows: Ints, seed: tuple[int, ...]) -> Floats:
        unit = self.design.unit
        return lots(self.group[rows], None if unit is None else unit[rows], seed)

    def sample(self, rows: Ints, outcome: Outcome, offer: int | None = None) -> Sample:
        """Test is any offer, or the one with this number. Weights have mean 1 in each group.

        Responders with unknown sales pass their weight to their group's other responders among these rows. Dropping
        them would drop only buyers, and understate sales.
        """
        group = self.group[rows]
        y = self.outcomes[outcome][rows]
        weight = self.design.weight[rows]
        if (unknown := np.isnan(y)).any():
            known = (self.outcomes["response"][rows] == 1) & ~unknown
            lost, kept = (np.bincount(group, weight * part) for part in (unknown, known))
            weight = np.where(unknown, 0, weight * (1 + known * (lost / np.where(kept > 0, kept, 1))[group]))
            y = np.where(unknown, 0, y)
        if self.design.weighted:
            weight = weight * (np.bincount(group) / np.maximum(np.bincount(group, weight), 1e-12))[group]
        sample = Sample.of(group > 0 if offer is None else group == offer, y, outcome, weight)
        chance = self.design.chance_of_test(rows, group, offer)
        return replace(sample, unit=self.design.shared_units(rows), chance=chance)

    def campaigns(self, rows: Ints) -> dict[str, Flags]:
        """The rows of each value of the campaign column."""
        if not self.roles.campaign:
            return {}
        codes, labels = levels(self.data.table[self.roles.campaign])
        return {label: codes[rows] == code for code, label in enumerate(labels)}

    def moving_average(self, offer: str, outcome: Outcome, column: str) -> MovingAverage:
        rows = self.rows(offer)
        return moving_average(self.data, self.data.find(column), rows, self.sample(rows, outcome))
