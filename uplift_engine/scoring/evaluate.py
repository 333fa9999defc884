"""The one evaluator of model graphs, behind validation, scoring and every chart."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.records import Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.kernels import Forest, add_terms, add_trees, interpolated, steps
from uplift_engine.scoring.neighbours import neighbour_means, same_search

CELLS = 4_000_000  # nodes times customers held at once, per thread


def evaluate(
    roots: Sequence[graph.Node],
    data: Dataset,
    rows: Ints | None = None,
    known: Mapping[graph.Node, Floats] | None = None,
) -> Floats:
    """Each root's value (a row of the answer) for `rows` of the data, which must ascend; by default for every row.

    Nodes that the roots share are worked out once, and those with `known` values for these rows not at all.
    A customer's value never depends on the other customers.
    """
    nodes = graph.walk(*roots, known=known or ())
    place = {node: at for at, node in enumerate([*nodes, *(known or ())])}
    sources = {node: np.array([place[source] for source in node.inputs], np.intp) for node in nodes}
    breaks, forests = _binned({node: own for node, own in sources.items() if isinstance(node, graph.Trees)})
    code = np.min_scalar_type(max(map(len, breaks.values()), default=0))
    table = data.table.select(list(graph.columns_of(*roots)))
    wanted = np.arange(data.rows) if rows is None else rows
    answer = np.empty((len(roots), len(wanted)))
    size = int(np.clip(CELLS // max(len(nodes), 1), 2_000, 30_000))
    if any(isinstance(node, graph.Neighbours) for node in nodes):  # slow enough for every core to take a share
        size = 4_000

    def work(start: int) -> None:
        chunk = wanted[start : start + size]
        part, within = table.slice(chunk[0], chunk[-1] + 1 - chunk[0]), chunk - chunk[0]
        values, codes = (np.empty((len(place), len(chunk)), kind) for kind in (float, code))
        for node, own in (known or {}).items():
            values[place[node]] = own[start : start + size]
        unbinned = dict(breaks)
        searched: dict[graph.Node, Floats] = {}

        @cache
        def column(name: str, category: bool) -> Any:
            if not category:
                return numbers(part[name])[within]
            codes, labels = levels(part[name])
            return keyed(codes[within], labels)

        for node, total in zip(nodes, values, strict=False):
            if isinstance(node, graph.Number | graph.Missing | graph.Category):
                total[:] = encoded(node, column(node.column, isinstance(node, graph.Category)))
            elif isinstance(node, graph.Trees):
                for at in unbinned.keys() & set(sources[node].tolist()):
                    codes[at] = steps(values[at], unbinned.pop(at))
                total[:] = 0
                add_trees(total, codes, 0, forests[node])
            elif isinstance(node, graph.Neighbours):
                if node not in searched:
                    alike = [n for n in nodes if isinstance(n, graph.Neighbours) and same_search(node, n)]
                    means = neighbour_means(node, values[sources[node]], [other.k for other in alike])
                    searched.update(zip(alike, means, strict=True))
                total[:] = searched[node]
            elif isinstance(node, graph.Linear):
                total[:], weights = node.intercept, node.weights.astype(float)
                squares = np.zeros(len(weights)) if node.squares is None else node.squares.astype(float)
                add_terms(total, values, sources[node], weights, squares)
            else:
                total[:] = _combined(node, [values[at] for at in sources[node]])
        answer[:, start : start + size] = values[[place[root] for root in roots]]

    if roots:
        in_parallel(work, range(0, len(wanted), size))
    return answer


def keyed(codes: Ints, labels: list[str]) -> tuple[Ints, dict[str, int]]:
    """A category column as the place of each row's key, and the place of each key. Missing is "", at place 0."""
    places = {"": 0}
    label_places = [places.setdefault(value_key(label), len(places)) for label in labels]
    return np.take([*label_places, 0], codes), places


def encoded(node: graph.Number | graph.Missing | graph.Category, raw: Any) -> Floats:
    """A node's value for each row. `raw` is a column's numbers, or for a category what `keyed` gives."""
    if isinstance(node, graph.Category):
        row_places, places = raw
        values = np.full(len(places), node.other)
        for key in node.values.keys() & places.keys():  # a flag knows one value, however many the column has
            values[places[key]] = node.values[key]
        values[0] = node.missing
        return np.asarray(values.take(row_places), float)
    missing = ~np.isfinite(raw)
    for code in node.missing_codes:
        missing |= raw == code
    if isinstance(node, graph.Missing):
        return np.asarray(missing, float)
    return np.where(missing, node.fill, raw) if missing.any() else np.asarray(raw)


def _binned(sources: dict[graph.Trees, Ints]) -> tuple[dict[int, Floats], dict[graph.Trees, Forest]]:
    """Every threshold on each input, by the input's place, and the trees with bin numbers for thresholds."""
    if not sources:
        return {}, {}
    inputs = np.concatenate([np.append(own, -1)[np.maximum(trees.feature, -1)] for trees, own in sources.items()])
    thresholds = np.concatenate([trees.threshold for trees in sources], dtype=float)
    order, cuts, breaks = np.argsort(inputs, kind="stable"), np.zeros(len(inputs), np.intp), {}
    for own in np.split(order, 1 + np.flatnonzero(np.diff(inputs[order]))):
        if len(own) and inputs[own[0]] >= 0:
            breaks[int(inputs[own[0]])], cuts[own] = np.unique(thresholds[own], return_inverse=True)
    ends, forests = np.cumsum([len(trees.value) for trees in sources]), {}
    for trees, feature, cut in zip(sources, np.split(inputs, ends), np.split(cuts, ends), strict=False):
        roots, left, right = (part.astype(np.intp) for part in (trees.roots, trees.left, trees.right))
        forests[trees] = roots, feature, cut, left, right, trees.value.astype(float)
    return breaks, forests


def _combined(node: graph.Node, inputs: list[Floats]) -> Floats:
    if isinstance(node, graph.Link):
        value = inputs[0].clip(node.low, node.high)
        if node.function == "identity":
            return value
        return np.asarray(np.exp(value) if node.function == "exp" else 1 / (1 + np.exp(-value)))
    if isinstance(node, graph.Arithmetic):
        return inputs[0] * inputs[1] if node.operation == "product" else inputs[0] / inputs[1]
    assert isinstance(node, graph.Lookup)
    breaks, values = node.breaks.astype(float), node.values.astype(float)
    return interpolated(inputs[0], breaks, values) if node.smooth else values[steps(inputs[0], breaks)]
