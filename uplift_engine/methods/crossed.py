"""Cross-fitting: a prediction for new customers, together with one for each training customer that never saw them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from uplift_engine.data.bins import bin_ends
from uplift_engine.data.encoding import BINS, Encoding, Feature
from uplift_engine.learners.design import Basis, Design
from uplift_engine.methods.task import Training
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.kernels import steps
from uplift_engine.trees.ensembles import LARGE, LOTS, Ensemble, boosted, forest
from uplift_engine.trees.grower import Grower, Growth
from uplift_engine.trees.histogram import Codes, Singles

Loss = Callable[..., tuple[Singles, Singles]]


@dataclass(frozen=True, eq=False)
class Crossed:
    node: graph.Node
    held: Floats

    def __add__(self, other: "Crossed | float") -> "Crossed":
        node, held = (other.node, other.held) if isinstance(other, Crossed) else (other, other)
        return Crossed(self.node + node, self.held + held)

    def __mul__(self, other: "Crossed | float") -> "Crossed":
        node, held = (other.node, other.held) if isinstance(other, Crossed) else (other, other)
        return Crossed(self.node * node, self.held * held)

    def clipped(self, low: float, high: float) -> "Crossed":
        return Crossed(graph.clipped(self.node, low, high), self.held.clip(low, high))

    def logistic(self) -> "Crossed":
        return Crossed(graph.logistic(self.node), expit(self.held.clip(-35, 35)))

    def exp(self) -> "Crossed":
        """Kept within the values that training customers have."""
        low, high = self.held.min(), self.held.max()
        return Crossed(graph.Link(inputs=(self.node,), function="exp", low=low, high=high), np.exp(self.held))


@dataclass(frozen=True, eq=False)
class Frame:
    """The training rows as trees take them: `codes` and `columns` are in the `order` of their lots."""

    encoding: Encoding  # its features alone, so that its rows can be freed
    codes: Codes
    columns: Codes
    order: Ints
    lot: Ints
    seed: int

    @classmethod
    def of(cls, training: Training) -> "Frame":
        def make() -> Frame:
            encoding, lot = training.encoding, training.folds(LOTS)
            bare = replace(encoding, codes=encoding.codes[:, :0].copy(), scaled=encoding.scaled[:, :0].copy())
            order = np.argsort(lot.astype(np.uint8), kind="stable")
            columns = encoding.codes.take(order, axis=1)
            return cls(bare, np.ascontiguousarray(columns.T), columns, order, lot, training.seed)

        return training.shared("frame", make)

    @property
    def folds(self) -> int:
        return 5 if len(self.lot) < LARGE else 3

    @property
    def basis(self) -> Basis:
        return Design(self.encoding, binned=True).basis()

    def widened(self, extra: Crossed) -> Self:
        """With a prediction as one more variable, the last."""
        if not np.ptp(extra.held):
            return self
        feature = Feature(extra.node, "", None, 0.0, 1.0, bin_ends(np.sort(extra.held), BINS))
        encoding = replace(self.encoding, features=(*self.encoding.features, feature))
        more = steps(extra.held[self.order], feature.edges).astype(np.uint8)
        codes, columns = np.column_stack([self.codes, more]), np.vstack([self.columns, more])
        return replace(self, encoding=encoding, codes=codes, columns=columns)

    def grower(self, group: Flags, growth: Growth, chances: Floats | None = None) -> Grower:
        bins = np.array([len(feature.edges) + 1 for feature in self.encoding.features])
        return Grower(self.codes, self.columns, bins, group[self.order].view(np.uint8), growth, chances)

    def forest(self, grower: Grower, total: Floats, weight: Floats, count: int) -> Crossed:
        order = self.order
        return self._crossed(forest(grower, total[order], weight[order], self.lot[order], count, self.seed))

    def boosted(
        self, grower: Grower, loss: Loss, parts: tuple[Floats, ...], rate: float, trees: tuple[int, int]
    ) -> Crossed:
        """`loss` gives the slopes from a score and `parts`. `trees` are the fewest and the most in all folds."""
        rounds = trees[0] // self.folds, trees[1] // self.folds
        dealt = [part.astype(np.float32)[self.order] for part in parts]

        def slopes(score: Singles, rows: slice | Ints) -> tuple[Singles, Singles]:
            return loss(score, *(part[rows] for part in dealt))

        return self._crossed(boosted(grower, slopes, self.lot[self.order], self.folds, self.seed, rate, rounds))

    def _crossed(self, found: Ensemble) -> Crossed:
        held = np.empty(len(self.order))
        held[self.order] = found.held
        return Crossed(found.node(self.basis), held)
