"""Sub-areas in several variables: one tree, found on one part of the training rows and measured on the rest."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from uplift_engine.data.bins import BLANK, OTHER, Bins
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.encoding import Feature
from uplift_engine.learners.design import Design
from uplift_engine.methods.crossed import Frame
from uplift_engine.methods.expected import expected
from uplift_engine.methods.results import Condition, Fit, Segment, Segments
from uplift_engine.methods.task import Task
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.trees.ensembles import LOTS, Ensemble, numbers_of, rows_of
from uplift_engine.trees.grower import Grower, Growth
from uplift_engine.trees.rules import T_SQUARED
from uplift_engine.validation.differences import difference
from uplift_engine.validation.sample import Sample

FINDING = 0.6  # the share of training rows that finds the splits
Ranges = dict[int, tuple[int, int]]  # a feature's first and last bin in a segment


def uplift_tree(task: Task) -> Fit:
    """A node is split where the best t² passes its test, and both sides hold enough customers in both parts."""
    options, frame = task.fitting.uplift_tree, Frame.of(task.training)
    sample, mean = task.sample[frame.order], expected(task.training, task.outcome, deep=False).mean.held[frame.order]
    features, data = frame.encoding.features, task.training.campaign.data
    finds, used = frame.lot[frame.order] < FINDING * LOTS, sample.weight > 0
    centred = replace(sample, y=sample.y - mean)
    leaf = max(1, int(options.share * (finds & used).sum()))
    smallest = int(np.ceil(options.smallest * FINDING / (1 - FINDING)))
    grower = frame.grower(task.sample.treated, Growth(options.depth, leaf, smallest, len(features), rule=T_SQUARED))
    numbers = numbers_of(sample.weight * _less_group_means(centred, np.flatnonzero(finds)), sample.weight)
    tree = grower.grow(numbers, rows_of(finds & used), np.random.default_rng(0))
    variable, values = np.full(len(tree.cut), -1), np.zeros(len(tree.cut))
    segments: list[Segment] = []

    def visit(node: int, rows: Ints, ranges: Ranges, parent: int | None, last: int | None) -> None:
        finding, measuring, at = rows[finds[rows]], rows[~finds[rows]], int(tree.variable[node])
        above, cut, p = frame.columns[at] > tree.cut[node], int(tree.cut[node]), None
        if at >= 0 and np.bincount(2 * above[measuring] + sample.treated[measuring], None, 4).min() >= options.smallest:
            t2 = min(float(tree.gain[node]), _clustered(centred[finding], above[finding]))
            p = corrected_p(t2, grower, finding)
            variable[node] = at if p < options.level else -1
        measured = difference(sample[measuring])
        values[node] = measured.uplift or 0
        conditions = {own: _condition(data, features[own], *ends) for own, ends in ranges.items()}
        segments.append(
            Segment(
                parent=parent,
                condition=None if last is None else conditions[last],
                rule=(*conditions.values(),),
                share=len(rows) / used.sum(),
                measured=measured,
                p=p,
            )
        )
        if variable[node] >= 0:
            (low, high), place = ranges.get(at, (0, len(features[at].edges))), len(segments) - 1
            visit(tree.left[node], rows[~above[rows]], ranges | {at: (low, cut)}, place, at)
            visit(tree.left[node] + 1, rows[above[rows]], ranges | {at: (cut + 1, high)}, place, at)

    visit(0, np.flatnonzero(used), {}, None, None)
    # The model keeps only the features that it splits on, so that scoring asks for no other column.
    kept = np.unique(variable[variable >= 0])
    tree = replace(tree, variable=np.where(variable < 0, -1, np.searchsorted(kept, variable)))
    basis = Design(replace(frame.encoding, features=tuple(features[at] for at in kept)), binned=True).basis()
    score = Ensemble([tree], [values], values).node(basis) if len(kept) else graph.constant(values[0])
    return Fit(score, (Segments(nodes=(*segments,), level=options.level, finding=FINDING),))


def corrected_p(t2: float, grower: Grower, rows: Ints) -> float:
    """A bound on the chance that noise gives such a t² at any cut of any variable (Hunter 1976; Worsley 1982).

    A variable adds 2·Φ(-t), and each further cut exp(-t²/2)·arccos(ρ)/π, with ρ its correlation with the cut before.
    """
    growth, codes, group = grower.growth, grower.codes[rows], grower.group[rows]
    variables, angles = 0, 0.0
    for column, bins in zip(codes.T, grower.bins, strict=True):
        left = np.bincount(2 * column.astype(np.intp) + group, minlength=2 * bins).reshape(-1, 2).cumsum(axis=0)
        sides = np.stack([left, left[-1] - left])
        tried = (sides.sum(axis=2).min(axis=0) >= growth.leaf) & (sides.min(axis=(0, 2)) >= growth.smallest)
        odds = np.divide(*sides[:, tried].sum(axis=2))
        variables, angles = variables + tried.any(), angles + np.arccos(np.sqrt(odds[:-1] / odds[1:])).sum()
    return min(1.0, float(variables * 2 * ndtr(-np.sqrt(t2)) + np.exp(-t2 / 2) * angles / np.pi))


def _less_group_means(sample: Sample, rows: Ints) -> Floats:
    group, weight = sample.treated.astype(np.intp), sample.weight[rows]
    totals, weights = (np.bincount(group[rows], part, 2) for part in (weight * sample.y[rows], weight))
    return np.asarray(sample.y - (totals / np.maximum(weights, 1e-30))[group])


def _clustered(sample: Sample, above: Flags) -> float:
    """The split's t² with a customer's rows as one observation."""
    cell = 2 * above + sample.treated
    weight, signs = np.bincount(cell, sample.weight), np.array([1, -1, -1, 1])
    means = np.bincount(cell, sample.weight * sample.y) / weight
    influence = sample.weight * (sample.y - means[cell]) * (signs / weight)[cell]
    return float((signs @ means) ** 2 / max(sample.variance(influence), 1e-300))


def _condition(data: Dataset, feature: Feature, low: int, high: int) -> Condition:
    """Blanks go where the median does, and the words say so if the column has any."""
    if feature.level is not None:
        level = {BLANK: "blank", OTHER: "a rare value"}.get(feature.level, feature.level)
        return Condition(column=feature.column, words=f"is {level}" if low else f"is not {level}")
    number = next(node for node in graph.walk(feature.node) if isinstance(node, graph.Number))
    words = Bins(data, feature.column, np.zeros(0, np.intp), feature.edges).describe(np.arange(low, high + 1))
    blanks = data.table[feature.column].null_count and low <= np.searchsorted(feature.edges, number.fill) <= high
    return Condition(column=feature.column, words=words + " or blank" * bool(blanks))
