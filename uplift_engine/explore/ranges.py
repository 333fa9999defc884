"""A variable cut at its quantiles into named ranges, for screening, explanation and the heat map."""

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import BLANK, OTHER, Bins, binned, in_ranges, shown
from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.records import Floats, Ints


def ranges(data: Dataset, name: str, rows: Ints, count: int) -> tuple[Bins, list[str]]:
    """The bins and the name of each. A range is named by its ends where customers share them, else by cut points."""
    kind = data.kind(name)
    if kind in ("category", "text"):  # free text names single customers, so its values are not shown
        bins = binned(data, name, rows, max(count, 10) if kind == "category" else 0)
        return bins, [*bins.labels, OTHER, BLANK]
    values = numbers(data.table[name])[rows]
    ordered = Ordered.of(values, data.customers(rows))
    if not len(ordered):
        return in_ranges(data, name, values, np.empty(0)), ["", BLANK]
    starts = _starts(ordered.values, count)
    least = ordered.values[starts]
    greatest = ordered.values[np.append(starts[1:], len(ordered)) - 1]
    bins = in_ranges(data, name, values, ordered.cuts_after(greatest[:-1]))
    shared_least = ordered.shared(least)
    shared_greatest = ordered.shared(greatest)
    names = []
    for at in range(len(starts)):
        if shared_least[at] and shared_greatest[at]:
            ends = dict.fromkeys(shown(end, kind == "date") for end in (least[at], greatest[at]))
            names.append(" to ".join(ends))
        elif shared_least[at] and at == len(starts) - 1:
            names.append(f"{shown(least[at], kind == 'date')} and {'later' if kind == 'date' else 'over'}")
        else:
            names.append(bins.describe(np.array([at])))
    return bins, [*names, BLANK]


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
