"""Customers in the order of a score. Tied scores stay together, so the order of the rows never matters."""

from functools import cached_property

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.records import Flags, Floats, Ints


class Ranking:
    """`block` numbers the distinct scores from the highest down. With folds, customers are ranked within their own
    fold, since each fold was scored by another fit."""

    def __init__(self, score: Floats, fold: Ints | None = None) -> None:
        self.score, self.fold = score, fold
        folds = [] if fold is None else [fold == number for number in np.flatnonzero(np.bincount(fold))]
        self.folds = [(rows, Ranking(score[rows])) for rows in folds] if len(folds) > 1 else []
        key = -score
        for rows, within in self.folds:
            key[rows] = within.position
        _, self.block, self.sizes = np.unique(key, return_inverse=True, return_counts=True)

    def among(self, rows: Flags) -> "Ranking":
        return Ranking(self.score[rows], None if self.fold is None else self.fold[rows])

    @cached_property
    def middles(self) -> Floats:
        return np.asarray((self.sizes.cumsum() - self.sizes / 2) / len(self.score))

    @property
    def position(self) -> Floats:
        """Each customer's depth, from 0 at the top to 1; for ties, the middle of their stretch."""
        return self.middles[self.block]

    def ranks(self, count: int) -> Ints:
        """Each customer's rank, from 0 and with no gaps. A few distinct scores get a rank each."""
        if self.folds:
            ranks = np.zeros(len(self.score), np.intp)
            for rows, within in self.folds:
                ranks[rows] = within.ranks(count)
            return ranks
        if len(self.sizes) <= count:
            return self.block
        wanted = (self.middles * count).astype(np.intp)
        return np.asarray((np.diff(wanted, prepend=wanted[0]) > 0).cumsum()[self.block])

    def cutoffs(self, count: int, customer: Ints | None = None) -> tuple[float, ...]:
        """The score from which each rank but the last starts. It is no one customer's, but lies between two ranks.

        Where customers have several rows, `customer` says whose each score is.
        """
        ranks = self.ranks(count)
        lowest = np.full(ranks.max() + 1, np.inf)
        np.minimum.at(lowest, ranks, self.score)
        falling = Ordered.of(-self.score, customer)
        return tuple((0.0 - falling.cuts_after(-lowest[:-1])).tolist())


def rank_by(cutoffs: tuple[float, ...], score: Floats) -> Ints:
    """New customers' ranks, from 1."""
    return np.searchsorted(-np.array(cutoffs), -score) + 1
