import numpy as np
import pyarrow as pa
import pytest
from sklearn.ensemble import RandomForestRegressor

from uplift_engine.data.dataset import Dataset
from uplift_engine.scoring import graph
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.kernels import interpolated


@pytest.mark.parametrize("leaves", [2, 40, 255, 256, 257, 2000])
def test_trees_of_any_size_give_scikit_learns_predictions(leaves):
    """From 257 leaves a byte cannot mark every branch, and the larger trees have more thresholds than it can count."""
    random = np.random.default_rng(leaves)
    x = random.normal(size=(5000, 3)).astype(np.float32).astype(float)
    forest = RandomForestRegressor(3, max_leaf_nodes=leaves, random_state=0).fit(x[:3500], random.normal(size=3500))
    inputs = tuple(graph.Number(column=name) for name in "abc")
    trees = [
        graph.Trees(
            inputs=inputs,
            roots=np.zeros(1, int),
            feature=tree.feature,
            threshold=tree.threshold,
            left=tree.children_left,
            right=tree.children_right,
            value=tree.value.ravel(),
        )
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]
    found = evaluate(trees, Dataset(pa.table(dict(zip("abc", x.T, strict=True)))))
    assert found.mean(axis=0) == pytest.approx(forest.predict(x), abs=1e-12)


@pytest.mark.parametrize("count", [1, 2, 9, 300])
def test_ramps_add_up_to_numpys_interpolation(count):
    random = np.random.default_rng(count)
    breaks, heights = np.sort(random.normal(size=count)), random.normal(size=count)
    values = np.concatenate([random.normal(0, 2, 3000), breaks, [-np.inf, np.inf]])
    assert interpolated(values, breaks, heights) == pytest.approx(np.interp(values, breaks, heights), abs=1e-10)
