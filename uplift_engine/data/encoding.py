"""Predictors as numbers. All of it is learned from the training rows, and goes into the model as graph nodes."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from uplift_engine.compiled import in_parallel
from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import BLANK, OTHER, binned, category_node, edges_of, missing_node, number_node
from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.records import RARE, Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.kernels import steps

BINS = 64
LEVELS = 50  # a category's commonest values, which get a feature each


@dataclass(frozen=True, eq=False)
class Feature:
    """A number with the median for missing values, or a 0/1 flag for one `level` of a column."""

    node: graph.Node
    column: str
    level: str | None
    mean: float
    deviation: float
    edges: Floats  # the upper end of each bin but the last
    reference: bool = False  # a category's commonest value, which a regression leaves to the intercept

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column} = {self.level}"


@dataclass(frozen=True, eq=False)
class Encoding:
    """`codes` holds each feature's bin numbers as a row. No feature is constant."""

    features: tuple[Feature, ...]
    codes: NDArray[np.uint8]
    scaled: NDArray[np.float32]  # the same rows, with mean 0 and deviation 1

    @property
    def nodes(self) -> tuple[graph.Node, ...]:
        return tuple(feature.node for feature in self.features)


Encoded = tuple[Feature, NDArray[np.uint8], NDArray[np.float32] | None]


def encode(data: Dataset, predictors: tuple[str, ...], rows: Ints) -> Encoding:
    def column(name: str) -> list[Encoded]:
        return _number(data, name, rows) if data.kind(name) in ("number", "date") else _category(data, name, rows)

    def most(name: str) -> int:
        values = data.table[name]
        return bool(values.null_count) + (
            1 if data.kind(name) in ("number", "date") else 1 + min(LEVELS, len(values.unique()))
        )

    codes, scaled = (np.empty((sum(map(most, predictors)), len(rows)), kind) for kind in (np.uint8, np.float32))
    features: list[Feature] = []
    for start in range(0, len(predictors), 8):  # a few at a time, so that nothing large is held twice
        for feature, code, values in chain(*in_parallel(column, predictors[start : start + 8])):
            codes[len(features)] = code
            scaled[len(features)] = (code - feature.mean) / feature.deviation if values is None else values
            features.append(feature)
    return Encoding(tuple(features), codes[: len(features)], scaled[: len(features)])


def _flag(node: graph.Node, column: str, level: str, on: NDArray[np.bool_], reference: bool = False) -> list[Encoded]:
    if not RARE <= on.sum() <= len(on) - RARE:
        return []
    share = float(on.mean())
    feature = Feature(node, column, level, share, float(np.sqrt(share * (1 - share))), np.array([0.5]), reference)
    return [(feature, on.view(np.uint8), None)]


def _number(data: Dataset, name: str, rows: Ints) -> list[Encoded]:
    """The number itself and a flag for its blanks. Like a flag, a number must set at least `RARE` rows apart."""
    values = numbers(data.table[name])[rows]
    missing = np.isnan(values)
    flag = _flag(missing_node(data, name), name, BLANK, missing)
    ordered = Ordered.of(values, data.customers(rows))
    if not len(ordered) or np.count_nonzero(ordered.values != ordered.values[len(ordered) // 2]) < RARE:
        return flag
    median = ordered.median()
    values[missing] = median
    node: graph.Node = number_node(data, name, median)
    if data.kind(name) == "date":  # new customers' dates lie past the old ones, where a slope would run away
        earliest, latest = ordered.inner_range()
        values = values.clip(earliest, latest)
        node = graph.clipped(node, earliest, latest)
    if np.ptp(values) == 0:
        return flag
    feature = Feature(node, name, None, float(values.mean()), float(values.std()), edges_of(ordered, BINS))
    scaled = ((values - feature.mean) / feature.deviation).astype(np.float32)
    return [(feature, steps(values, feature.edges).astype(np.uint8), scaled), *flag]


def _category(data: Dataset, name: str, rows: Ints) -> list[Encoded]:
    """Rare and unseen values share the flag of the others, or count as none of the known ones."""
    bins = binned(data, name, rows, LEVELS)
    known = bins.labels
    flags = [
        (category_node(data, name, {label: 1}, 0, 0), label, bins.codes == index) for index, label in enumerate(known)
    ]
    blank = bins.codes == bins.count - 1
    flags.append((category_node(data, name, dict.fromkeys(known, 0), 1, 0), OTHER, (bins.codes >= len(known)) & ~blank))
    flags.append((category_node(data, name, {}, 0, 1), BLANK, blank))
    found = [part for at, (node, level, on) in enumerate(flags) for part in _flag(node, name, level, on, at == 0)]
    return found[1:] if len(found) == 2 else found
