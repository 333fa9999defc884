"""The outcome of test and of control along a variable (Cao, Xu and Gu 2017, figure 5a)."""

import numpy as np

from uplift_engine.cut_points import Ordered, roughly
from uplift_engine.data.bins import binned
from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.explore.results import MovingAverage
from uplift_engine.records import RARE, Floats, Ints
from uplift_engine.validation.differences import sums
from uplift_engine.validation.sample import Sample

WINDOW = 0.1  # the share of customers in each average


def moving_average(data: Dataset, column: str, rows: Ints, sample: Sample) -> MovingAverage:
    """Each point is drawn near the median of its window. A category has a point for each of its commonest values."""
    is_number = data.kind(column) in ("number", "date")
    bins = binned(data, column, rows, 100 if is_number else 20)
    totals = sums(sample, bins.codes, bins.count)
    sizes = totals[:, :, 0].sum(axis=1)
    filled = np.flatnonzero(sizes[:-1] if is_number else sizes)
    totals = totals[filled]
    sizes = sizes[filled]
    positions = np.empty(0)
    if is_number and len(filled):
        middles = sizes.cumsum() - sizes / 2
        window = np.abs(middles[:, None] - middles) <= WINDOW / 2 * sizes.sum()
        centres = (sizes.cumsum() - sizes)[window.argmax(axis=1)] + window @ sizes / 2
        ordered = Ordered.of(numbers(data.table[column])[rows], data.customers(rows))
        positions, first = np.unique(ordered.near(centres.astype(np.intp)), return_index=True)
        totals = np.tensordot(window, totals, 1)[first]
    return MovingAverage(
        column=column,
        outcome=sample.outcome,
        date=data.kind(column) == "date",
        positions=tuple(positions.tolist()),
        names=() if is_number else tuple(bins.describe(np.array([index])) for index in filled),
        treated=_means(totals[:, 1]),
        control=_means(totals[:, 0]),
    )


def _means(totals: Floats) -> tuple[float | None, ...]:
    """One group's mean at each point, from its `sums`. That of a few customers is rounded: it is nearly theirs."""
    means: list[float | None] = []
    for rows, _, weight, outcome in totals[:, :4].tolist():
        if not weight:
            means.append(None)
        elif rows < RARE:
            means.append(roughly(outcome / weight))
        else:
            means.append(outcome / weight)
    return tuple(means)
