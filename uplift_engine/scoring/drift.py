"""How new customers differ from those that a model knew."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa

from uplift_engine.cut_points import Ordered
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import value_key
from uplift_engine.records import Floats, Ints
from uplift_engine.scoring.identity import hashed_text
from uplift_engine.scoring.kernels import steps
from uplift_engine.scoring.results import Bins, Drift, Shift

BINS = 10
COMMON = 20  # customers, below which a category's value gets no bin of its own
MOVED = 0.1  # the customary limits of the stability index
CHANGED = 0.25


def stability(known: Sequence[int] | Ints, new: Sequence[int] | Ints) -> tuple[float, Shift]:
    """The population stability index, sum of (p - q) ln(p / q) over bins, with half a customer added to each count.

    It is Jeffreys' divergence, so between two samples of one population it is about (1/n + 1/m) chi-squared on
    bins - 1 degrees of freedom. An index that chance explains (the 99.9% point, by Wilson and Hilferty) is stable;
    otherwise the customary limits of 0.1 and 0.25 apply.
    """
    counts = np.array([known, new], float)
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2 or not counts.any(axis=1).all():
        return 0.0, "stable"
    p, q = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
    index, freedom = float((p - q) @ np.log(p / q)), counts.shape[1] - 1
    chance = freedom * (1 - 2 / (9 * freedom) + 3.09 * (2 / (9 * freedom)) ** 0.5) ** 3 * (1 / counts.sum(axis=1)).sum()
    return index, "stable" if index < max(MOVED, chance) else "moved" if index < CHANGED else "changed"


def bins_of(column: pa.ChunkedArray, category: bool, customer: Ints | None = None) -> Bins:
    if category:
        counts = Counter({value_key(label): count for label, count in _label_counts(column).items()})
        keys = tuple(key for key, count in counts.most_common(2 * BINS) if count >= COMMON)
        rest = counts.total() - sum(counts[key] for key in keys)
        seen = np.sort(hashed_text(list(counts)))
        return Bins(counts=(*(counts[key] for key in keys), rest, len(column) - counts.total()), keys=keys, seen=seen)
    values = numbers(column)
    filled = values[np.isfinite(values)]
    if not len(filled):
        return Bins(counts=(0, len(values)))
    some = np.flatnonzero(np.isfinite(values))[:: len(filled) // 20_000 + 1]
    ordered = Ordered.of(values[some], None if customer is None else customer[some])
    edges, repeats = np.unique(ordered.quantiles(np.arange(1, BINS) / BINS), return_counts=True)
    edges = np.union1d(edges, np.nextafter(edges[repeats > 1], -np.inf))  # a common value has a bin to itself
    counted = (*_number_counts(filled, edges).tolist(), len(values) - len(filled))
    return Bins(counts=counted, edges=tuple(edges.tolist()), mean=float(filled.mean()))


def _number_counts(filled: Floats, edges: Floats) -> Ints:
    return np.bincount(steps(filled, edges), minlength=len(edges) + 1)


def _label_counts(column: pa.ChunkedArray) -> dict[str, int]:
    codes, labels = levels(column)
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:].tolist()
    return {label: count for label, count in zip(labels, counts, strict=True) if count and label.strip()}


class ColumnDrift:
    """Counts one column of new customers into the known ones' bins, a batch at a time."""

    def __init__(self, name: str, kind: Literal["number", "date", "category"], known: Bins) -> None:
        self.name = name
        self.kind = kind
        self.known = known
        self.counts = np.zeros(len(known.counts), np.intp)
        self.total = 0.0
        self.unseen = 0
        self.examples: list[str] = []

    @property
    def filled(self) -> int:
        return int(self.counts[:-1].sum())

    def add(self, column: pa.ChunkedArray) -> None:
        before = self.counts.sum()
        if self.known.seen is None:
            values = numbers(column)
            filled = values[np.isfinite(values)]
            self.counts[:-1] += _number_counts(filled, np.array(self.known.edges))
            self.total += filled.sum()
        else:
            counts = _label_counts(column)
            places = {key: place for place, key in enumerate(self.known.keys)}
            seen = np.isin(hashed_text([value_key(label) for label in counts]), self.known.seen)
            for (label, count), known in zip(counts.items(), seen, strict=True):
                self.counts[places.get(value_key(label), -2)] += count
                if not known:
                    self.unseen += count
                    self.examples = sorted({*self.examples, label})[:5]
        self.counts[-1] += len(column) - (self.counts.sum() - before)

    def result(self) -> Drift:
        index, shift = stability(self.known.counts, self.counts)
        return Drift(
            column=self.name,
            kind=self.kind,
            stability=index,
            shift=shift,
            known_mean=self.known.mean,
            mean=self.total / self.filled if self.filled and self.kind != "category" else None,
            known_missing=self.known.counts[-1] / max(sum(self.known.counts), 1),
            missing=int(self.counts[-1]),
            unseen=self.unseen,
            examples=tuple(self.examples),
        )
