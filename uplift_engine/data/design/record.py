"""The experiment's design, which every effect, interval, partition, fit and read-out takes from here."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from uplift_engine.records import Floats, Ints

# "customer": one customer in one campaign. "order" and "copy": a customer's rows were made one. "count": a row of the
# file stood for many customers. "buyer": the file held only buyers, and the others were added from the groups' sizes.
Row = Literal["customer", "order", "copy", "count", "buyer"]


@dataclass(frozen=True, eq=False)
class ExperimentDesign:
    """Arrays have a value for each row of the campaign's data."""

    weight: Floats  # the group's share over the customer's chance of being in it, times any sampling weight
    row: Row = "customer"
    customer: Ints | None = None  # a code per ID
    unit: Ints | None = None  # a code per unit that was drawn: a store, a household, or else the customer
    unit_column: str | None = None  # where the unit is larger than a customer
    strata: tuple[str, ...] = ()  # the columns that the chance of getting an offer depended on
    chances: Floats | None = None  # [row, group], where there are strata
    sampling_weight: str | None = None
    good: str | None = None  # the value of the response column that counts as a response
    reached: dict[str, float] = field(default_factory=dict)  # by offer, the share of its customers whom it reached
    reached_column: str | None = None

    @property
    def weighted(self) -> bool:
        return bool(self.strata or self.sampling_weight)

    def chance_of_test(self, rows: Ints, group: Ints, offer: int | None) -> Floats | None:
        """Each row's chance of this offer, or of any, among the groups that these rows are in."""
        if self.chances is None:
            return None
        present = np.flatnonzero(np.bincount(group))
        chances = self.chances[rows][:, present]
        is_test = present > 0 if offer is None else present == offer
        return np.asarray(chances[:, is_test].sum(axis=1) / chances.sum(axis=1), float).clip(1e-6, 1 - 1e-6)

    def shared_units(self, rows: Ints) -> Ints | None:
        """The unit of each of these rows, or None where no two of them share one."""
        if self.unit is None or not len(rows) or np.bincount(self.unit[rows]).max() == 1:
            return None
        return self.unit[rows]
