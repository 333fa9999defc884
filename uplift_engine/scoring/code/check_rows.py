"""Made-up customers, with the scores that score code must give them."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from uplift_engine.data.dataset import Dataset
from uplift_engine.scoring import graph
from uplift_engine.scoring.code.steps import graph_keys
from uplift_engine.scoring.evaluate import evaluate

ROWS = 6
Value = str | float | None


def check_rows(root: graph.Node) -> list[tuple[dict[str, Value], float]]:
    """Made-up customers, each with the model's score. Dates are days since 1970-01-01.

    Values come from the model alone, each column drawn by itself. The first row is all missing, and the second has
    unseen categories.
    """
    random = np.random.default_rng(0)
    keys = graph_keys(root)
    landmarks = _landmarks(root)
    columns: dict[str, list[Value]] = {}
    for name, kind in graph.columns_of(root).items():
        if kind == "category":
            known = [key for key in keys.get(name, ()) if key.isprintable()] or ["x"]
            drawn = [known[place] for place in random.integers(len(known), size=ROWS - 2)]
            columns[name] = [None, "never seen", *map(_in_capitals, drawn)]
        else:
            near = random.choice(landmarks[name] or [1.0], ROWS - 1)
            near = near.round() if kind == "date" else near * random.uniform(0.99, 1.01, ROWS - 1)
            columns[name] = [None, *(float(f"{value:.6g}") for value in near)]
    scores = evaluate([root], Dataset(pa.table(columns or {"row": [None] * ROWS})))[0]
    return [({name: values[row] for name, values in columns.items()}, float(scores[row])) for row in range(ROWS)]


def _landmarks(root: graph.Node) -> dict[str, list[float]]:
    """By number column, values that matter to the model: its thresholds, and some around its fill for blanks."""
    landmarks: dict[str, list[float]] = defaultdict(list)
    for node in graph.walk(root):
        if isinstance(node, graph.Number):
            landmarks[node.column] += [node.fill * 0.5, node.fill + 1, node.fill * 1.25]
        for place, source in enumerate(node.inputs):
            if isinstance(source, graph.Number) and isinstance(node, graph.Trees | graph.Lookup):
                limits = node.threshold[node.feature == place] if isinstance(node, graph.Trees) else node.breaks
                landmarks[source.column] += limits[np.isfinite(limits)].tolist()
    return landmarks


def _in_capitals(key: str) -> str:
    """So that the check also proves the lowering. A key such as straße, which would come back changed, stays."""
    return key.upper() if key.upper().lower() == key else key
