"""The evaluator's compiled loops."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uplift_engine.compiled import compiled
from uplift_engine.records import Floats, Ints

BLOCK = 1024  # customers whose working values stay in the processor's nearest cache
MARKS = 256  # branches of a tree that one byte tells apart
Forest = tuple[Ints, Ints, Ints, Ints, Ints, Floats]  # roots; by node its input, last bin to the left, children, value


@compiled
def steps(values: Floats, breaks: Floats) -> Ints:
    """How many breaks lie below each value: `np.searchsorted`, without its mispredicted branches. NaN gives 0."""
    size = 1
    while size <= len(breaks):
        size *= 2
    padded = np.full(size, np.inf)
    for i in range(len(breaks)):
        padded[i] = breaks[i]
    found = np.zeros(len(values), np.intp)
    for start in range(0, len(values), BLOCK):
        block, at = values[start : start + BLOCK], found[start : start + BLOCK]
        half = size // 2
        while half:
            for i in range(len(block)):
                at[i] += half * (padded[np.uint64(at[i] + half - 1)] < block[i])
            half //= 2
    return found


@compiled
def add_trees(total: NDArray[Any], codes: NDArray[Any], start: int, trees: Forest) -> None:
    """Add each tree's value to `total`, for the customers from `start` on. `codes` has a row of bin numbers per input.

    A byte marks each customer's branch, and a split re-marks those who go right. That looks at every customer for every
    split, but the processor takes 32 at a time. Beyond the branches that a byte can mark, customers go down singly.
    """
    roots, feature, cut, left, right, value = trees
    marks, nodes, values = np.empty(BLOCK, np.uint8), np.empty(MARKS, np.intp), np.empty(MARKS, total.dtype)
    for done in range(0, len(total), BLOCK):
        count, first, own = np.uintp(min(BLOCK, len(total) - done)), np.uintp(start + done), np.uintp(done)
        for root in roots:
            for i in range(count):
                marks[i] = 0
            nodes[0], used, level, deeper = root, 1, 0, False
            while level < used:
                level = used
                for mark in range(level):
                    node = nodes[mark]
                    values[mark] = value[node]
                    if feature[node] >= 0 and used == MARKS:
                        deeper = True
                    elif feature[node] >= 0:
                        row, last = np.uintp(feature[node]), codes.dtype.type(cut[node])
                        old, new = np.uint8(mark), np.uint8(used)
                        for i in range(count):
                            marks[i] = new if (marks[i] == old) & (codes[row, first + i] > last) else marks[i]
                        nodes[mark], nodes[used], used = left[node], right[node], used + 1
            for i in range(count * deeper):
                node = nodes[marks[i]]
                while feature[node] >= 0:
                    node = right[node] if codes[feature[node], first + np.uintp(i)] > cut[node] else left[node]
                total[own + np.uintp(i)] += value[node]
            for i in range(np.uintp(0) if deeper else count):
                total[own + i] += values[marks[i]]


@compiled
def add_terms(total: Floats, values: Floats, inputs: Ints, weights: Floats, squares: Floats) -> None:
    """Term by term: a matrix product rounds equal customers differently, which would break their tie."""
    for term in range(len(inputs)):
        value, weight, square = values[inputs[term]], weights[term], squares[term]
        for i in range(len(total)):
            total[i] += value[i] * (weight + square * value[i])


@compiled
def interpolated(values: NDArray[Any], breaks: Floats, heights: Floats) -> Floats:
    """`np.interp`, as a sum of ramps, which for a few breaks is several times as fast as a search."""
    found = np.full(len(values), heights[0])
    for start in range(0, len(values), BLOCK):
        block, own = values[start : start + BLOCK], found[start : start + BLOCK]
        for at in range(len(breaks) - 1):
            low, high = breaks[at], breaks[at + 1]
            slope = (heights[at + 1] - heights[at]) / (high - low)
            for i in range(len(block)):
                value = block[i] if block[i] > low else low
                own[i] += slope * ((value if value < high else high) - low)
    return found
