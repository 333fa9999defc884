"""A column that might have driven who got the offer, in bins."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uplift_engine.data.bins import Bins
from uplift_engine.data.columns import codes_of, numbers
from uplift_engine.data.ids import is_named_like_id
from uplift_engine.data.names import PLACE, means
from uplift_engine.records import Flags, Ints

ONE_SIDED = np.log(1e-4)  # the chance under which customers who are all in one group could only have been there


@dataclass(frozen=True, eq=False)
class Candidate:
    """A bin for each row that counts. The last bin is for blanks, and any bin may be empty."""

    codes: NDArray[Any]
    count: int
    ordered: bool

    @classmethod
    def of(cls, codes: Ints, count: int, ordered: bool) -> "Candidate":
        return cls(codes.astype(np.min_scalar_type(count)), count, ordered)

    def sizes(self, treated: Flags) -> Ints:
        """Each bin's control and test customers."""
        return np.bincount(2 * self.codes.astype(np.intp) + treated, minlength=2 * self.count).reshape(-1, 2)

    def pooled(self, least: float) -> Ints:
        """Each row's bin, after thin ones are joined to hold about `least` rows: neighbours, if bins have an order."""
        sizes = np.bincount(self.codes, minlength=self.count)
        pool = np.where(sizes >= least, np.arange(self.count), self.count)
        if self.ordered:
            number = held = 0
            for at, size in enumerate(sizes[:-1]):
                if held >= least and sizes[at:-1].sum() >= least:
                    number += 1
                    held = 0
                pool[at] = number
                held += size
        return np.asarray(np.unique(pool, return_inverse=True)[1][self.codes])

    def one_sided(self, group: Ints) -> Flags:
        """The rows of the bins that lack a group, and are too large to lack it by chance."""
        groups = group.max() + 1
        sizes = np.bincount(self.codes.astype(np.intp) * groups + group, minlength=self.count * groups)
        sizes = sizes.reshape(self.count, groups)
        log_chance = sizes.sum(axis=1, keepdims=True) * np.log1p(-sizes.sum(axis=0) / len(group))
        return np.asarray(((sizes == 0) & (log_chance < ONE_SIDED)).any(axis=1)[self.codes])

    def by_unit(self, unit: Ints) -> "Candidate":
        """An ordered column with each row in its unit's mean bin, so that any one row can speak for the unit."""
        if not self.ordered:
            return self
        mean = np.bincount(unit, self.codes) / np.bincount(unit).clip(1)
        return replace(self, codes=mean.round().astype(self.codes.dtype)[unit])


def candidate(bins: Bins, rows: Ints, treated: Flags) -> Candidate:
    """A column in bins.

    A category or a store's number keeps every value. A number's ends get bins of their own where only one group reaches
    them, as when the biggest spenders are never held out.
    """
    name = bins.column
    column = bins.data.table[name]
    is_code = bins.data.kind(name) == "number" and (is_named_like_id(name) or means(name, PLACE))
    if bins.edges is None or is_code:
        value = codes_of(column)[rows]
        blank = value.max() + 1
        return Candidate.of(np.where(value < 0, blank, value), blank + 1, ordered=False)
    sizes = Candidate(bins.codes, bins.count, ordered=True).sizes(treated)
    blank = bins.count - 1
    lowest_end = 0
    highest_end = bins.count
    codes = np.append(np.arange(1, bins.count), highest_end + 1).astype(np.uint8)[bins.codes]
    shared = np.flatnonzero(sizes[:blank].all(axis=1))
    is_outer = np.arange(bins.count) < blank
    if len(shared):
        is_outer[shared[0] + 1 : shared[-1]] = False
    outer = np.flatnonzero(is_outer[bins.codes])
    values = numbers(column)[rows[outer]]
    for side, size in enumerate(sizes.sum(axis=0)):
        own = values[treated[outer] == side]
        below = values < own.min(initial=np.inf)
        above = values > own.max(initial=-np.inf)
        for beyond, code in ((below, lowest_end), (above, highest_end)):
            if beyond.sum() * np.log1p(-size / len(rows)) < ONE_SIDED:
                codes[outer[beyond]] = code
    return Candidate(codes, bins.count + 2, ordered=True)
