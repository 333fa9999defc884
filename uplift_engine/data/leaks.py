"""The signs that a column describes the offer, or was known only after the campaign."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, ndtr

from uplift_engine.data.bins import Bins
from uplift_engine.data.columns import numbers
from uplift_engine.data.names import FUNNEL, RUNNING_TOTAL, WINDOW, is_earlier, mentions
from uplift_engine.records import Flags, Floats, Ints

CHANCE = np.log(1e-9)  # under it, a range where everyone or nobody responded is no fluke, among however many ranges
FLUKE = 0.001
TELLING_AUC = 0.98
FEWEST_EVENTS = 5  # so few can lie at a column's end by chance
SMALLEST_RANGE = 20  # customers
NEIGHBOURS = 50  # the customers just short of a range, who show whether it is reached by a step
GRADUAL = 0.8  # a response rate beside a range where all respond, above which that range is reached gradually
HALF_A_CENT = 0.005
NEARLY_ALL = 0.95
STRAY_DATES = 0.005  # the share of a column's dates that may lie after the campaign as slips
PLACEHOLDER = 50 * 365  # days after the campaign from which a date stands for "never", as 9999-12-31 does
FOLLOWS_THE_OFFER = 0.002  # the one-sided p at which a count that is named as earlier is doubted all the same


def nearly_constant(sizes: Ints) -> str | None:
    """Why a column is too constant to use, if it is. `sizes` holds each bin's control and test customers."""
    if np.count_nonzero(sizes.any(axis=1)) == 1:
        return "it is blank throughout" if sizes[-1].any() else "it has one value throughout"
    test_share = sizes[:, 1].sum() / sizes.sum()
    if np.count_nonzero(sizes[:, 0]) == 1 and test_share ** sizes[sizes[:, 0] == 0].sum() > FLUKE:
        return "it has one value for all but a few customers"
    return None


def tells_groups_apart(sizes: Ints) -> bool:
    """Whether each bin lies in one group, and that is no fluke of thin bins. One range of a number may straddle a
    cut-off."""
    mixed = sizes.all(axis=1)
    if mixed.sum() > 1 or sizes[mixed].sum() > (1 - NEARLY_ALL) * sizes.sum():
        return False
    if mixed.any() and not sizes[~mixed].any(axis=0).all():
        return False
    share = sizes[:, 1].sum() / sizes.sum()
    size = sizes[~mixed & sizes.any(axis=1)].sum(axis=1)
    return bool((share**size + (1 - share) ** size).prod() < FLUKE)


def later_share(days: Floats, sent_on: Floats) -> float:
    """The share of a column's dates that follow the customer's campaign date, or 0 if only slips do.

    A customer without a campaign date, as in control, is given the last one.
    """
    delay = days - np.where(np.isnan(sent_on), np.fmax.reduce(sent_on, initial=-np.inf), sent_on)
    later = int(((delay > 0) & (delay < PLACEHOLDER)).sum())
    known = int((~np.isnan(days)).sum())
    return later / known if later >= max(FEWEST_EVENTS, STRAY_DATES * known) else 0.0


def includes_the_sales(amounts: Floats, sales: Floats) -> bool:
    """Whether an amount has the campaign's own sales in it: it is never less, and for first buyers it is the same."""
    bought = sales > 0
    gap = amounts[bought] - sales[bought]
    first_buyers = np.unique(sales[bought][np.abs(gap) < HALF_A_CENT])
    return len(first_buyers) >= SMALLEST_RANGE and not (gap < -HALF_A_CENT).any()


@dataclass(frozen=True, eq=False)
class Responses:
    """Who responded, along one column."""

    bins: Bins
    values: Floats | None  # of a number or a date
    event: Flags
    counts: Ints  # each bin's non-responders and responders

    @classmethod
    def of(cls, bins: Bins, rows: Ints, event: Flags) -> "Responses":
        values = None if bins.edges is None else numbers(bins.data.table[bins.column])[rows]
        counts = np.bincount(2 * bins.codes + event, minlength=2 * bins.count).reshape(-1, 2)
        return cls(bins, values, event, counts)

    @property
    def rate(self) -> float:
        return float(self.counts[:, 1].sum() / self.counts.sum())

    def gives_away(self) -> str | None:
        """Why the column gives the outcome away, if it does."""
        if self.counts.sum(axis=0).min() < FEWEST_EVENTS:
            return None
        if self._auc() >= TELLING_AUC:
            return "it all but gives away the outcome, so it is known only after the campaign"
        if self._has_a_sure_bin() or self._has_a_sure_end():
            return "everyone with certain values of it responded, so it is known only after the campaign"
        return None

    def _auc(self) -> float:
        """The area under the ROC curve in its better direction. Blanks may count as lowest or as highest."""
        counts = self.counts
        if self.values is None:
            shrunk_rate = (counts[:, 1] + SMALLEST_RANGE * self.rate) / (counts.sum(axis=1) + SMALLEST_RANGE)
            orders = [counts[np.argsort(shrunk_rate)]]
        else:
            orders = [counts, np.roll(counts, 1, axis=0)]
        pairs = counts.sum(axis=0, dtype=float).prod()
        areas = [(own[:, 1] * (own[:, 0].cumsum() - own[:, 0] / 2)).sum() / pairs for own in orders]
        return float(max(max(area, 1 - area) for area in areas))

    def _has_a_sure_bin(self) -> bool:
        """Whether all of some bin responded, while no other bin comes near that, as heavy shoppers' neighbours do."""
        sizes = self.counts.sum(axis=1)
        sure = (self.counts[:, 0] == 0) & (sizes >= SMALLEST_RANGE)
        others = (self.counts[:, 0] > 0) & (sizes >= SMALLEST_RANGE)
        if not sure.any() or not others.any():
            return False
        nearest = (self.counts[others, 1] / sizes[others]).max()
        sudden = nearest <= GRADUAL or np.count_nonzero(self.counts[:, 0]) == 1
        return bool(sudden and sizes[sure].sum() * np.log(max(nearest, self.rate)) < CHANCE)

    def _has_a_sure_end(self) -> bool:
        """Whether all beyond some value responded, while those just short of it often did not."""
        for values in () if self.values is None else (self.values, -self.values):
            edge = np.fmax.reduce(values[~self.event], initial=-np.inf)
            beyond = int((values > edge).sum())
            if beyond < SMALLEST_RANGE or beyond * np.log(self.rate) > CHANCE:
                continue
            within = np.sort(values[values <= edge])
            if not len(within):  # every non-responder is blank
                return True
            near = (values <= edge) & (values >= within[-NEIGHBOURS:][0])
            size = int(near.sum())
            responders = int(self.event[near].sum())
            # Fisher's exact test: the chance that, among both, every non-responder is one of the neighbours.
            log_p = _log_falling(responders + beyond, beyond) - _log_falling(size + beyond, beyond)
            if responders <= GRADUAL * size and log_p < CHANCE:
                return True
        return False

    def _nobody_responded(self, at: int) -> bool:
        silent, responders = self.counts[at]
        return bool(not responders and silent * np.log1p(-min(self.rate, NEARLY_ALL)) < CHANCE)

    def is_a_gate(self) -> bool:
        """Whether this is a flag that is named like `visited`, without which nobody responded.

        By its values alone, it cannot be told from a flag for dormant customers.
        """
        name = self.bins.column
        filled = np.flatnonzero(self.counts.any(axis=1))
        named = mentions(name, FUNNEL) and not is_earlier(name) and not mentions(name, WINDOW)
        return len(filled) == 2 and named and any(self._nobody_responded(at) for at in filled.tolist())

    def may_count_the_response(self, group: Ints) -> bool:
        """Whether this may be a count or a date that was taken after the campaign, with the response in it.

        Nobody with the lowest count, or without a date, would then have responded. The same holds for dormant
        customers, so a name that speaks of an earlier period is believed, unless the offer emptied that value.
        """
        filled = np.flatnonzero(self.counts.any(axis=1))
        if self.values is None or len(filled) < 3 or not self.counts[:, 1].any():
            return False
        name = self.bins.column
        is_date = self.bins.data.kind(name) == "date"
        lowest = self.bins.count - 1 if is_date else int(filled[0])
        if not self._nobody_responded(lowest):
            return False
        if mentions(name, RUNNING_TOTAL):
            return True
        in_lowest = self.bins.codes == lowest
        if not is_date and (np.ptp(self.values[in_lowest]) > 0 or not self._is_a_step(lowest, int(filled[1]))):
            return False
        if is_earlier(name) or mentions(name, WINDOW):
            return _is_rarer_in_test(in_lowest, group > 0)
        return True

    def _is_a_step(self, lowest: int, following: int) -> bool:
        """Whether the next bin responds so well that the lowest one's silence is not the end of a slope."""
        rate = self.counts[following, 1] / self.counts[following].sum()
        return bool(self.counts[lowest, 0] * np.log1p(-min(rate, NEARLY_ALL)) < CHANCE)


def _log_falling(top: int, steps: int) -> float:
    """The log of top · (top - 1) · ..., with so many factors."""
    return float(gammaln(top + 1) - gammaln(top - steps + 1))


def _is_rarer_in_test(marked: Flags, treated: Flags) -> bool:
    gap = marked[treated].mean() - marked[~treated].mean()
    error = np.sqrt(marked.var() / (treated.var() * len(treated)))
    return bool(ndtr(gap / error) < FOLLOWS_THE_OFFER)
