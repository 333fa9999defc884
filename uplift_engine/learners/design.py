"""What a learner is fitted on, and the way from its columns back to the model's features."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from uplift_engine.data.encoding import Encoding
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring import graph


@dataclass(frozen=True, eq=False)
class Basis:
    """A learner's column j is offset[j] + scale[j] · feature[index[j]], on the feature's bin numbers for trees and
    on its values otherwise. A column with scale 0 is a constant, such as the offer when scoring with it."""

    encoding: Encoding
    index: Ints
    offset: Floats
    scale: Floats

    def linear(self, weights: Floats, intercept: float, squares: Floats | None = None) -> graph.Node:
        """intercept + sum of weights · column + squares · column²."""
        weights, size = np.asarray(weights, float), len(self.encoding.features)
        bend = np.zeros(len(weights)) if squares is None else np.asarray(squares, float)
        slopes = np.bincount(self.index, (weights + 2 * bend * self.offset) * self.scale, size)
        bends = np.bincount(self.index, bend * self.scale**2, size)
        used = np.flatnonzero((slopes != 0) | (bends != 0))
        return graph.Linear(
            inputs=tuple(self.encoding.features[feature].node for feature in used),
            weights=slopes[used],
            squares=None if squares is None else bends[used],
            intercept=float(intercept + ((weights + bend * self.offset) * self.offset).sum()),
        )

    def trees(self, roots: Ints, column: Ints, threshold: Floats, left: Ints, right: Ints, value: Floats) -> graph.Node:
        """From trees that go left where a column <= threshold, with column < 0 at leaves and children after parents.

        Bin numbers become the features' own values, and splits on constants are taken at once.
        """
        split = column >= 0
        column = np.maximum(column, 0)
        feature, offset, scale = self.index[column], self.offset[column], self.scale[column]
        edges = [feature.edges for feature in self.encoding.features]
        counts = np.array([len(own) for own in edges])
        limit = ((threshold - offset) / np.where(scale == 0, 1, scale)).clip(-2, 1000)
        # Bins up to `last` go to `low`.
        last = np.where(scale < 0, np.ceil(limit) - 1, np.floor(limit)).astype(np.intp)
        last = np.where(scale == 0, np.where(limit >= 0, 1000, -1), last)
        low, high = np.where(scale < 0, right, left), np.where(scale < 0, left, right)
        own = np.arange(len(split))
        onward = np.where(split & (last < 0), high, np.where(split & (last >= counts[feature]), low, own))
        while ((further := onward[onward]) != onward).any():
            onward = further
        roots, low, high = onward[roots], onward[np.where(split, low, own)], onward[np.where(split, high, own)]
        kept, level = np.zeros(len(split), bool), roots
        while len(level):
            kept[level] = True
            level = np.concatenate([low[level[split[level]]], high[level[split[level]]]])
        place = (kept.cumsum() - 1).astype(np.int32)
        at = np.where(split & kept, (counts.cumsum() - counts)[feature] + last, 0)
        return graph.Trees(
            inputs=self.encoding.nodes,
            roots=place[roots],
            feature=np.where(split, feature, -1)[kept].astype(np.int32),
            threshold=np.where(split, np.concatenate(edges)[at], 0)[kept],
            left=np.where(split, place[low], -1)[kept].astype(np.int32),
            right=np.where(split, place[high], -1)[kept].astype(np.int32),
            value=np.where(split, 0, value)[kept].astype(float),
        )


@dataclass(frozen=True, eq=False)
class Design:
    """The features X, then optionally a `switch` per training row (such as T), then its products with centred X."""

    encoding: Encoding
    binned: bool
    switch: Floats | None = None
    products: bool = False

    def _centres(self) -> Floats:
        """For bin numbers, a point between two bins near the mean, so that no product is confused with zero."""
        features = self.encoding.features
        return np.array([np.searchsorted(f.edges, f.mean) - 0.5 if self.binned else 0.0 for f in features])

    def matrix(
        self, rows: Ints | Flags | None = None, order: Literal["C", "F"] = "F", kind: str = "f4"
    ) -> NDArray[Any]:
        """A row per customer, by default stored column by column."""
        source: NDArray[Any] = self.encoding.codes if self.binned else self.encoding.scaled
        wanted = np.arange(source.shape[1])[slice(None) if rows is None else rows]
        size, centres = len(source), self._centres().astype(np.float32)[:, None]
        whole = np.empty((len(wanted), size + (self.switch is not None) + size * self.products), kind, order)
        for start in range(0, len(wanted), 2000):  # blocks that fit in the cache
            own, columns = wanted[start : start + 2000], whole[start : start + 2000].T
            columns[:size] = source.take(own, axis=1)
            if self.switch is not None:
                columns[size] = self.switch[own]
            if self.products:
                columns[size + 1 :] = (columns[:size] - centres) * columns[size]
        return whole

    def basis(self, switch: float = 0.0) -> Basis:
        """For scoring with the switch at this value."""
        features = self.encoding.features
        index = np.arange(len(features))
        scale = np.array([1.0 if self.binned else 1 / feature.deviation for feature in features])
        offset = np.array([0.0 if self.binned else -feature.mean / feature.deviation for feature in features])
        parts = [(index, offset, scale)]
        if self.switch is not None:
            parts.append((np.array([0]), np.array([float(switch)]), np.array([0.0])))
        if self.products:
            parts.append((index, (offset - self._centres()) * switch, scale * switch))
        return Basis(self.encoding, *map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Problem:
    """What a learner is given. Where `binary`, y is 0 or 1 and the learner predicts its probability."""

    x: NDArray[np.floating[Any]]
    y: Floats
    weight: Floats
    binary: bool
    seed: int
    memory: dict[Any, Any] = field(default_factory=dict)  # what fits of this problem with other settings left behind

    @property
    def uneven(self) -> Floats | None:
        """The weights, or None where they are equal, which libraries fit faster."""
        return self.weight if np.ptp(self.weight) else None

    def leaf(self, wanted: int) -> int:
        """The fewest customers in a tree's leaf: less than wanted in a small campaign, so that trees can split, and
        more by Kish's design effect where weights are uneven, so that a few heavy customers do not decide it."""
        return round(min(wanted, max(5, len(self.y) // 50)) * float(np.square(self.weight).mean()))


@dataclass(frozen=True, eq=False)
class Learned:
    """What a learner returns: its prediction as a node on any basis, and perhaps each column's importance."""

    node: Callable[[Basis], graph.Node]
    importance: Floats | None = None

    @classmethod
    def constant(cls, value: float) -> "Learned":
        return cls(lambda _: graph.constant(value))
