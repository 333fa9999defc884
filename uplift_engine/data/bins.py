"""A column cut into a few ranges or values, for checks, areas and charts."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.records import RARE, Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.kernels import steps

BLANK, OTHER = "(blank)", "(other)"


def edges_of(ordered: Ordered, count: int) -> Floats:
    """The cut points between at most `count` bins of a column. None is one customer's own value."""
    return ordered.cuts_after(bin_ends(ordered.values, count))


def bin_ends(ordered: Floats, count: int) -> Floats:
    """The greatest value in all but the last of at most `count` bins of sorted values, about equally full.

    A value that fills a bin by itself, as zero often does, is kept apart.
    """
    ends = ordered[:-1][ordered[:-1] < ordered[1:]]  # each distinct value but the greatest
    if len(ends) < count:
        return ends
    quantiles, repeats = np.unique(ordered[np.arange(1, count) * len(ordered) // count - 1], return_counts=True)
    fills_a_bin = (repeats > 1) | (quantiles == ordered[-1])
    below = np.searchsorted(ends, quantiles[fills_a_bin]) - 1
    return np.union1d(quantiles[quantiles < ordered[-1]], ends[below[below >= 0]])


def shown(value: float, is_date: bool = False) -> str:
    """A number or a day in words. A cut point keeps all its digits, since rounding could give its neighbour's value."""
    if is_date:
        return (date(1970, 1, 1) + timedelta(days=value)).isoformat()
    if abs(value) >= 1e5 or float(f"{value:.9g}") == value:
        return f"{value:,.12g}"
    return f"{value:,.6g}"


def number_node(data: Dataset, name: str, fill: float) -> graph.Number:
    is_date = data.kind(name) == "date"
    return graph.Number(column=name, date=is_date, missing_codes=data.notes(name).missing_codes, fill=fill)


def missing_node(data: Dataset, name: str) -> graph.Missing:
    return graph.Missing(column=name, date=data.kind(name) == "date", missing_codes=data.notes(name).missing_codes)


def category_node(data: Dataset, name: str, values: dict[str, float], other: float, missing: float) -> graph.Category:
    """`values` is by label. A labelled value also matches by its stored code, which is what score code meets."""
    keyed = {value_key(label): float(value) for label, value in values.items()}
    coded = {code: keyed[value_key(text)] for code, text in data.notes(name).codes.items() if value_key(text) in keyed}
    return graph.Category(column=name, values=coded | keyed, other=other, missing=missing)


@dataclass(frozen=True, eq=False)
class Bins:
    """Numbers and dates fall in ranges that end at `edges`. Categories have a bin for each of their commonest `labels`,
    then one for the others. The last bin is always for missing values. Any bin may be empty."""

    data: Dataset
    column: str
    codes: Ints
    edges: Floats | None = None
    labels: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return 2 + len(self.labels if self.edges is None else self.edges)

    def describe(self, bins: Ints) -> str:
        """Some bins in words. Ranges must be adjacent."""
        if self.edges is None:
            return ", ".join((*self.labels, OTHER, BLANK)[index] for index in bins)
        ranges, is_date = bins[bins < self.count - 1], self.data.kind(self.column) == "date"
        words = []
        if len(ranges):
            if ranges[0] > 0:
                words.append(f"{'after' if is_date else 'above'} {shown(self.edges[ranges[0] - 1], is_date)}")
            if ranges[-1] < len(self.edges):
                words.append(f"up to {shown(self.edges[ranges[-1]], is_date)}")
        text = ", ".join(words or ["any value"] * bool(len(ranges)))
        return " or ".join(filter(None, [text, BLANK * (len(ranges) < len(bins))]))

    def node(self, values: Floats) -> graph.Node:
        """A graph node that gives each bin's value exactly."""
        if self.edges is None:
            return category_node(self.data, self.column, dict(zip(self.labels, values, strict=False)), *values[-2:])
        number = number_node(self.data, self.column, self.edges[0] if len(self.edges) else 0)
        index = graph.Lookup(inputs=(number,), breaks=self.edges, values=np.arange(self.count - 1.0))
        index_or_last = graph.weighted_sum([index, missing_node(self.data, self.column)], [1, self.count - 1])
        return graph.Lookup(inputs=(index_or_last,), breaks=np.arange(self.count - 1) + 0.5, values=values)


def binned(data: Dataset, name: str, rows: Ints, count: int, least: int = RARE) -> Bins:
    """At most `count` ranges or labels, chosen from these rows alone. At `least` so many customers hold each label."""
    if data.kind(name) in ("number", "date"):
        values = numbers(data.table[name])[rows]
        edges = edges_of(Ordered.of(values, data.customers(rows)), count)
        return in_ranges(data, name, values, edges)
    codes, labels = levels(data.table[name])
    codes = codes[rows]
    sizes = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    common = np.flatnonzero(holders(codes, len(labels), data.customers(rows)) >= least)
    commonest = sorted(common, key=lambda code: (-sizes[code], value_key(labels[code])))[:count]
    place = np.append(np.full(len(labels), len(commonest)), len(commonest) + 1)
    place[commonest] = np.arange(len(commonest))
    return Bins(data, name, place[codes], labels=tuple(labels[code] for code in commonest))


def in_ranges(data: Dataset, name: str, values: Floats, edges: Floats) -> Bins:
    """Some values of a number or date column, in the ranges that end at `edges`."""
    codes = steps(values, edges)
    codes[np.isnan(values)] = len(edges) + 1
    return Bins(data, name, codes, edges)


def holders(codes: Ints, count: int, customer: Ints | None) -> Ints:
    """How many customers hold each of `count` codes. -1 is missing, and a customer's repeated rows count once."""
    if customer is not None:
        codes = np.unique(customer * (count + 1) + codes + 1) % (count + 1) - 1
    return np.bincount(codes + 1, minlength=count + 1)[1:]
