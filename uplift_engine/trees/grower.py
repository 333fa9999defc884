"""The one tree grower."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uplift_engine.compiled import compiled
from uplift_engine.records import Floats, Ints
from uplift_engine.scoring.kernels import add_trees
from uplift_engine.trees.histogram import COUNT, Codes, Rows, Singles, fill
from uplift_engine.trees.rules import NEWTON, newton, t_squared


class Growth(NamedTuple):
    depth: int
    leaf: int  # the fewest customers in a leaf
    smallest: int = 0  # the fewest of each group
    variables: int = 8  # tried at each split
    stride: int = 1  # every so-many-th cut is tried, from a random start, which smooths an ensemble
    penalty: float = 0.0
    rule: int = NEWTON


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in level order. Bins up to `cut` go to `left`, the others to `left` + 1. A leaf's variable is -1."""

    variable: Ints
    cut: Ints
    left: Ints
    gain: Floats
    sums: Floats  # [node, group, number]

    def add(self, values: Floats, total: Singles, columns: Codes, rows: slice) -> None:
        """Add to `total` the value of each customer's leaf. `columns` has a row per variable."""
        tree = (np.zeros(1, np.intp), self.variable, self.cut, self.left, self.left + 1, values)
        add_trees(total[rows], columns, int(rows.start), tree)


@dataclass(frozen=True, eq=False)
class Grower:
    """`bins` counts each variable's bins, and `chances` weighs it in the draw for a split."""

    codes: Codes
    columns: Codes  # the same, with a row per variable
    bins: Ints
    group: Codes
    growth: Growth
    chances: Floats | None = None

    def grow(self, numbers: Singles, rows: Rows, random: np.random.Generator) -> Tree:
        growth, width = self.growth, len(self.bins)
        splits = max(1, min(2**growth.depth - 1, len(rows) // growth.leaf))
        tried = np.tile(np.arange(width), (splits, 1))
        if growth.variables < width:  # the soonest of exponential clocks are a weighted draw without replacement
            clocks = random.standard_exponential((splits, width)) / (1 if self.chances is None else self.chances)
            tried = np.argpartition(clocks, growth.variables)[:, : growth.variables]
        tried.sort()
        strides = np.minimum(growth.stride, 1 + self.bins // 16)[tried]
        starts = (random.random(tried.shape) * strides).astype(np.intp)
        nodes, sums = np.zeros((6, 2 * splits + 1), np.intp), np.zeros((2 * splits + 1, 2, 4))
        gain, histogram = np.zeros(len(sums)), np.empty((tried.shape[1], self.bins.max(), 2, 4), np.float32)
        scratch = (histogram, np.empty((2, 2, 4)), np.empty_like(rows))
        limits = (growth.depth, growth.leaf, growth.smallest, float(growth.penalty), growth.rule)
        draws = (tried.astype(np.uint32), starts, strides)
        count = _grow(self.codes, self.group, numbers, rows.copy(), draws, limits, scratch, nodes, gain, sums)
        return Tree(nodes[0, :count], nodes[1, :count], nodes[2, :count], gain[:count], sums[:count])


@compiled
def _grow(
    codes: Codes,
    group: Codes,
    numbers: Singles,
    rows: Rows,
    draws: tuple[Rows, Ints, Ints],
    limits: tuple[int, int, int, float, int],
    scratch: tuple[Singles, Floats, Rows],
    nodes: NDArray[Any],
    gain: Floats,
    sums: Floats,
) -> int:
    """Fill `nodes` (variable, cut, left, first row, end row, depth), `gain` and `sums`; give the number of nodes."""
    (tried, starts, strides), (depth, leaf, smallest, penalty, rule), (histogram, sides, spare) = draws, limits, scratch
    nodes[4, 0] = len(rows)
    node, count, draw = -1, 1, 0
    while node + 1 < count:
        node += 1
        nodes[0, node] = -1
        own = rows[nodes[3, node] : nodes[4, node]]
        if node and (nodes[5, node] == depth or len(own) < 2 * leaf or draw == len(tried)):
            continue
        fill(histogram, codes, group, numbers, own, tried[draw])
        if not node:
            for at in range(histogram.shape[1]):
                for cell in range(8):
                    sums[0, cell // 4, cell % 4] += histogram[0, at, cell // 4, cell % 4]
        for slot in range(len(histogram)):
            for cell in range(8):
                sides[0, cell // 4, cell % 4] = 0
            due = starts[draw, slot]
            for at in range(histogram.shape[1] - 1):
                for cell in range(8):
                    sides[0, cell // 4, cell % 4] += histogram[slot, at, cell // 4, cell % 4]
                if at < due:
                    continue
                due += strides[draw, slot]
                for cell in range(8):
                    sides[1, cell // 4, cell % 4] = sums[node, cell // 4, cell % 4] - sides[0, cell // 4, cell % 4]
                if sides[1, 0, COUNT] + sides[1, 1, COUNT] < leaf:
                    break
                thinnest = min(sides[0, 0, COUNT], sides[0, 1, COUNT], sides[1, 0, COUNT], sides[1, 1, COUNT])
                if sides[0, 0, COUNT] + sides[0, 1, COUNT] < leaf or thinnest < smallest:
                    continue
                merit = newton(sides, penalty) if rule == NEWTON else t_squared(sides)
                if gain[node] < merit < np.inf:
                    gain[node], nodes[0, node], nodes[1, node] = merit, tried[draw, slot], at
                    for cell in range(16):
                        sums[count + cell // 8, cell // 4 % 2, cell % 4] = sides[cell // 8, cell // 4 % 2, cell % 4]
        draw += 1
        if nodes[0, node] < 0:
            continue
        low = high = 0
        if nodes[5, node] + 1 < depth:  # a stable partition, without branches
            variable, cut = np.uintp(nodes[0, node]), nodes[1, node]
            for at in range(len(own)):
                row = own[at]
                own[np.uintp(low)] = spare[np.uintp(high)] = row
                above = codes[row, variable] > cut
                low, high = low + 1 - above, high + above
            for at in range(high):
                own[low + at] = spare[at]
        nodes[2, node], nodes[3, count], nodes[4, count + 1] = count, nodes[3, node], nodes[4, node]
        nodes[4, count] = nodes[3, count + 1] = nodes[3, node] + low
        nodes[5, count] = nodes[5, count + 1] = nodes[5, node] + 1
        count += 2
    return count
