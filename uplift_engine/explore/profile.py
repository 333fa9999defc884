"""What each column holds. A profile is for the analyst's own eyes, so it has exact values."""

from collections import Counter
from itertools import pairwise

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data.bins import shown
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.explore.results import ColumnProfile, Profile
from uplift_engine.records import RARE, Floats

BARS = 20
DAYS = -719_162, 2_932_896  # 0001-01-01 and 9999-12-31, which warehouses write for `never`


def profile(data: Dataset) -> Profile:
    return Profile(rows=data.rows, columns=tuple(in_parallel(lambda name: _column(data, name), data.names)))


def _column(data: Dataset, name: str) -> ColumnProfile:
    column, kind = data.table[name], data.kind(name)
    found = ColumnProfile(name=name, label=data.notes(name).label, kind=kind, missing=column.null_count, distinct=0)
    if column.null_count == data.rows:
        return found
    if kind == "text":  # names and IDs: their values are customers' own, and do not belong in a result
        return found.model_copy(update={"distinct": len(column.drop_null().unique())})
    if kind == "category":
        codes, labels = levels(column)
        sizes = np.bincount(codes + 1)[1:]
        counts = {labels[code]: int(sizes[code]) for code in np.argsort(-sizes, kind="stable")[:BARS] if sizes[code]}
        return found.model_copy(update={"distinct": int(np.count_nonzero(sizes)), "counts": counts})
    values = np.sort(numbers(column))[: data.rows - column.null_count]
    exact = kind == "number" and max(-values[0], values[-1]) < 2**53
    places = np.linspace(0, len(values) - 1, 5)  # np.quantile would copy and partition what is already sorted
    below, above = values[places.astype(int)], values[np.ceil(places).astype(int)]
    figures = {
        "distinct": 1 + int(np.count_nonzero(values[1:] != values[:-1])) if exact else len(column.drop_null().unique()),
        "mean": float(values.mean()),
        "deviation": float(values.std(ddof=1)) if len(values) > 1 else None,
        "quartiles": tuple((below + (above - below) * (places % 1)).tolist()),
        "counts": histogram(values, kind == "date", least=1),
    }
    return found.model_copy(update=figures)


def histogram(ordered: Floats, is_date: bool = False, least: int = RARE) -> dict[str, int]:
    """Counts of a few distinct values if at `least` so many rows hold each, or else of ranges of a round width."""
    bars = None
    if np.count_nonzero(ordered[1:] != ordered[:-1]) < BARS:
        values, sizes = np.unique(ordered, return_counts=True)
        if (sizes >= least).all():
            bars = [(shown(value, is_date), size) for value, size in zip(values, sizes.tolist(), strict=True)]
    counts: Counter[str] = Counter()
    for name, size in _range_bars(ordered, is_date) if bars is None else bars:
        counts[name] += size  # close values share a name
    return dict(counts)


def _range_bars(ordered: Floats, is_date: bool) -> list[tuple[str, int]]:
    """Each range includes its start. The outer ones take the farthest half percent, and at least the few farthest
    values, so that an outlier neither squeezes the rest into one bar nor shows its size."""
    outer = min(max(len(ordered) // 200, RARE - 1), (len(ordered) - 1) // 2)
    low = ordered[outer]
    high = ordered[-1 - outer]
    narrowest = ((high - low) or (BARS if is_date else abs(low)) or 1) / BARS
    widths = 10 ** np.floor(np.log10(narrowest)) * np.array([1, 2, 5, 10, 20])
    width = widths[widths >= narrowest][0]
    edges = np.arange(np.floor(low / width), np.floor(high / width) + 2) * width
    ends = [shown(edge, is_date) for edge in (edges.clip(*DAYS) if is_date else edges)]
    names = [f"under {ends[0]}", *map(" to ".join, pairwise(ends)), f"{ends[-1]} and over"]
    counts = np.diff(np.searchsorted(ordered, edges), prepend=0, append=len(ordered)).tolist()
    return [bar for at, bar in enumerate(zip(names, counts, strict=True)) if bar[1] or 0 < at < len(edges)]
