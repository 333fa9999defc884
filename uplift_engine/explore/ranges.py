"""A variable cut at its quantiles into named ranges, for screening, explanation and the heat map."""

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import BLANK, OTHER, Bins, binned, in_ranges, shown
from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.records import Floats, Ints


def ranges(data: Dataset, name: str, rows: Ints, count: int, exact: bool = False) -> tuple[Bins, list[str]]:
    """The bins and the name of each. Unless the quantiles must be `exact`, a number's cut points are made rounder."""
    kind = data.kind(name)
    if kind in ("category", "text"):  # free text names single customers, so its values are not shown
        bins = binned(data, name, rows, max(count, 10) if kind == "category" else 0)
        return bins, [*bins.labels, OTHER, BLANK]
    values = numbers(data.table[name])[rows]
    ordered = Ordered.of(values, data.customers(rows))
    if not len(ordered):
        return in_ranges(data, name, values, np.empty(0)), ["", BLANK]
    edges = ordered.cuts_after(ordered.values[_starts(ordered.values, count)[1:] - 1])
    if kind == "number" and not exact:
        edges = ordered.rounder(edges)
    bins = in_ranges(data, name, values, edges)
    return bins, [*_names(bins, edges, ordered, kind == "date"), BLANK]


def _names(bins: Bins, edges: Floats, ordered: Ordered, is_date: bool) -> list[str]:
    """A range is named by its least and greatest value where customers share both, and otherwise by its cut points."""
    stops = np.searchsorted(ordered.values, edges, side="right")
    least = ordered.values[np.append(0, stops)]
    greatest = ordered.values[np.append(stops, len(ordered)) - 1]
    shared_least = ordered.shared(least)
    shared_greatest = ordered.shared(greatest)
    names = []
    for at in range(len(least)):
        is_last = at == len(edges)
        if shared_least[at] and shared_greatest[at]:
            name = " to ".join(dict.fromkeys(shown(end, is_date) for end in (least[at], greatest[at])))
        elif shared_least[at] and is_last:
            name = f"{shown(least[at], is_date)} and {'later' if is_date else 'over'}"
        elif at > 0 and not is_last and shown(edges[at - 1], is_date) != shown(greatest[at - 1], is_date):
            name = f"{shown(edges[at - 1], is_date)} to {shown(edges[at], is_date)}"  # nobody is on the lower cut
        else:
            name = bins.describe(np.array([at]))
        names.append(name)
    return names


def _starts(ordered: Floats, count: int) -> Ints:
    """Where in the order each range starts: at each distinct quantile, as in Larsen's Information package.

    Where the last quantiles are one value, as zero often is, the values above it get a range of their own.
    """
    places = np.rint(np.arange(1, count) * len(ordered) / count).astype(np.intp) - 1
    quantiles = ordered[places.clip(0)]
    starts = np.searchsorted(ordered, quantiles)
    last_but_one = quantiles[-2] if len(quantiles) > 1 else ordered[0]
    if quantiles[-1] == last_but_one:
        starts = np.append(starts, np.searchsorted(ordered, quantiles[-1], side="right"))
    return np.union1d([0], starts[starts < len(ordered)])
