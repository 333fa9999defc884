"""Forests and boosting. Both also predict each training customer from trees that never saw them.

Customers come in the order of their `lot`, so a sample of lots is a few runs of rows, which are quick to read.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.learners.design import Basis
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring.graph import Node
from uplift_engine.trees.grower import Grower, Tree
from uplift_engine.trees.histogram import TOTAL, WEIGHT, Rows, Singles

LOTS = 60  # customers are dealt into lots, from which folds and half-samples are made
LARGE = 100_000  # customers from which trees take a smaller share of them, and folds are fewer
ENOUGH = 300_000  # customers for one tree
DOUBT = 12.0  # the t² at which a forest's split keeps half of its size; about the best that noise gives
# From the scores of some rows: minus the loss's first derivative, and its second.
Slopes = Callable[[Singles, slice | Ints], tuple[Singles, Singles]]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The sum of `values` at the trees' leaves. `held` predicts the training customers out of sample."""

    trees: list[Tree]
    values: list[Floats]
    held: Floats

    def node(self, basis: Basis) -> Node:
        sizes = np.array([len(values) for values in self.values])
        roots = sizes.cumsum() - sizes
        variable, cut, left = (self._joined(name) for name in ("variable", "cut", "left"))
        left = left + np.repeat(roots, sizes)
        return basis.trees(roots, variable, cut.astype(float) + 0.5, left, left + 1, np.concatenate(self.values))

    def _joined(self, name: str) -> Ints:
        return np.concatenate([getattr(tree, name) for tree in self.trees])


def rows_of(wanted: Flags) -> Rows:
    return np.flatnonzero(wanted).astype(np.uint32)


def _runs(lots: Flags, lot: Ints) -> list[slice]:
    """The rows of the flagged lots."""
    ends = lot.searchsorted(np.flatnonzero(np.diff(lots, prepend=False, append=False)))
    return [slice(*run) for run in ends.reshape(-1, 2).tolist()]


def numbers_of(total: Floats | Singles, weight: Floats | Singles) -> Singles:
    return np.stack([total, weight, np.ones(len(total)), np.square(total)], axis=1, dtype=np.float32)


def shrunk(tree: Tree, noise: float, doubt: float) -> Floats:
    """Each node's value less the root's, as a sum of steps from parent to child (Agarwal et al. 2022).

    A step is scaled by t²/(t² + doubt), with t² its split's gain over `noise`, so that clear splits keep their size.
    """
    sums = tree.sums.sum(axis=1)
    raw, values = sums[:, TOTAL] / np.maximum(sums[:, WEIGHT], 1e-30), np.zeros(len(sums))
    parent = np.append(0, np.repeat(np.flatnonzero(tree.variable >= 0), 2))
    steps = (raw - raw[parent]) * (tree.gain / (tree.gain + doubt * noise + 1e-30))[parent]
    above = np.arange(len(sums))
    while above.any():
        values, above = values + steps[above], parent[above]
    return values


def forest(grower: Grower, total: Floats, weight: Floats, lot: Ints, count: int, seed: int) -> Ensemble:
    """Trees come in pairs that grow on the two halves of the lots, so each customer is held out of half of them.

    In a large campaign a tree takes two thirds of its half, which is faster and about as accurate.
    """
    numbers, noise = numbers_of(total, weight), float(np.square(total).sum() / weight.sum())
    used, pairs, size = weight > 0, -(-count // 2), len(lot)
    place = np.arange(LOTS) % (LOTS // 2)  # of a lot within its half
    grows = ((place % 3 > 0) | (size < LARGE)) & (place < 1.5 * LOTS * ENOUGH / used.sum() + 1)

    def pair(number: int) -> tuple[list[Tree], list[Floats], Singles]:
        random, held = np.random.default_rng([seed, number]), np.zeros(size, np.float32)
        order = random.permutation(LOTS)
        halves, drawn = (order < LOTS // 2, order >= LOTS // 2), grows[order]
        trees = [grower.grow(numbers, rows_of((half & drawn).take(lot) & used), random) for half in halves]
        values = [shrunk(tree, noise, DOUBT) for tree in trees]
        for tree, own, half in zip(trees, values, halves, strict=True):
            for run in _runs(~half, lot):
                tree.add(own, held, grower.columns, run)
        return trees, values, held

    found = Ensemble([], [], np.zeros(size))
    for start in range(0, pairs, 16):  # in batches, which bounds the memory
        for grown, own, predicted in in_parallel(pair, range(start, min(start + 16, pairs))):
            found = Ensemble(found.trees + grown, found.values + own, found.held + predicted)
    return Ensemble(found.trees[:count], [own / count for own in found.values[:count]], found.held / pairs)


def boosted(
    grower: Grower, slopes: Slopes, lot: Ints, folds: int, seed: int, rate: float, rounds: tuple[int, int]
) -> Ensemble:
    """Newton boosting (Friedman 2001) from a score of zero, once without each fold; the model is their mean.

    All stop at the one round, between the two `rounds`, where the held-out loss is least. Its change in a round is the
    step times the mean of the slopes before and after.
    """
    size, batch, everyone = len(lot), 10, slice(0, len(lot))
    start = slopes(np.zeros(size, np.float32), everyone)
    used = start[1] > 0
    most = int((LOTS - LOTS // folds) * (0.8 if size < LARGE else 0.5))  # each tree grows on some of the lots
    taken = min(most, -(-LOTS * ENOUGH // max(int(used.sum()), 1)))

    def rounds_without(fold: int) -> Iterator[tuple[list[Tree], list[Floats], float, Singles]]:
        random, out = np.random.default_rng([seed, fold]), np.flatnonzero(lot % folds == fold)
        own = np.flatnonzero(np.arange(LOTS) % folds != fold)
        draws = [np.isin(np.arange(LOTS), random.permutation(own)[:taken]) for _ in range(7 * most // taken)]
        samples = cycle([(rows_of(d[lot] & used), [everyone] if size < LARGE else _runs(d, lot)) for d in draws])
        numbers, score, slope = numbers_of(*start), np.zeros(size, np.float32), start[0][out]
        trees: list[Tree] = []
        values, loss, held = [], 0.0, score[out]
        while True:
            for rows, runs in islice(samples, batch):
                for run in runs:
                    numbers[run, TOTAL], numbers[run, WEIGHT] = slopes(score[run], run)
                trees.append(tree := grower.grow(numbers, rows, random))
                sums = tree.sums.sum(axis=1)
                values.append(rate * sums[:, TOTAL] / (sums[:, WEIGHT] + grower.growth.penalty))
                tree.add(values[-1], score, grower.columns, everyone)
            before, held = held, score[out]
            loss -= float(((held - before) * (slope + (slope := slopes(held, out)[0]))).sum(dtype=float)) / 2
            yield trees, values, loss, held

    turns, best, least, kept = [rounds_without(fold) for fold in range(folds)], 0, np.inf, []
    for done in range(batch, rounds[1] + 1, batch):
        found = in_parallel(next, turns)
        if (loss := sum(part[2] for part in found)) < least or done <= rounds[0]:
            best, least, kept = done, loss, found
        elif done >= best + 2 * batch:
            break
    held = np.zeros(size)
    for fold, part in enumerate(kept):
        held[lot % folds == fold] = part[3]
    trees = [tree for part in kept for tree in part[0][:best]]
    return Ensemble(trees, [own / folds for part in kept for own in part[1][:best]], held)
