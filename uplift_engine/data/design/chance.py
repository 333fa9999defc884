"""Whether the groups differ in something by more than chance."""

import numpy as np
from scipy.special import chdtrc

from uplift_engine.records import Flags, Floats, Ints

LEVEL = 0.001  # the p under which the groups are taken to differ. Each such test may raise a question
FEWEST_MARKED = 10  # marked rows under which the chi-square test is not trusted
THINNEST = 5  # the variance of a bin's count under which the chi-square curve does not hold
REDRAWN = 0.5  # `switching` above which rows with one code were separate draws
FEWEST_SWITCHES = 5  # expected changes of group under which their number says nothing


def shares_by_group(marked: Flags, group: Ints) -> Floats:
    return np.asarray(np.bincount(group, marked) / np.bincount(group).clip(1), float)


def falls_unevenly(marked: Flags, group: Ints) -> bool:
    """Whether the share of marked rows differs between the groups, by Pearson's chi-square test."""
    if marked.sum() < FEWEST_MARKED or marked.all():
        return False
    sizes = np.bincount(group)
    share = marked.mean()
    statistic = (sizes * (shares_by_group(marked, group) - share) ** 2).sum() / (share * (1 - share))
    return bool(chdtrc(np.count_nonzero(sizes) - 1, statistic) < LEVEL)


def differs_within(bins: Ints, event: Flags, stratum: Ints) -> bool:
    """Whether the rate of an event differs between bins within strata, though every bin has both kinds. One that
    has not shows only that the file was sorted by the outcome."""
    rate = (np.bincount(stratum, event) / np.bincount(stratum).clip(1))[stratum]
    variance = np.bincount(bins, rate * (1 - rate))
    full = variance >= THINNEST
    if full.sum() < 2 or (np.bincount(bins, ~event)[full] == 0).any() or (np.bincount(bins, event)[full] == 0).any():
        return False
    statistic = (np.bincount(bins, event - rate)[full] ** 2 / variance[full]).sum()
    return bool(chdtrc(full.sum() - 1, statistic) < LEVEL)


def switching(code: Ints, treated: Flags, wave: Ints | None = None, fewest: float = FEWEST_SWITCHES) -> float:
    """How often the next row with the same code is in the other group, over the 2e(1 - e) of a fresh draw.

    It is near 0 where rows with one code were drawn together, and near 1 where each was drawn alone. With `wave`, only
    rows of one wave are compared. It is NaN where fewer than `fewest` changes are expected.
    """
    wave = np.zeros(len(code), np.intp) if wave is None else wave
    order = np.lexsort((code, wave))
    again = (np.diff(code[order]) == 0) & (np.diff(wave[order]) == 0)
    share = (np.bincount(wave, treated) / np.bincount(wave).clip(1))[wave[order][1:][again]]
    expected = float((2 * share * (1 - share)).sum())
    if expected < fewest:
        return np.nan
    return float(np.diff(treated[order])[again].sum() / expected)
