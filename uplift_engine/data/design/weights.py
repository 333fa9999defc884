"""Each customer's chance of each group, and the weights that make the groups alike."""

import numpy as np

from uplift_engine.data.customers import combined
from uplift_engine.data.design.candidates import Candidate
from uplift_engine.records import Flags, Floats, Ints

PER_RANGE = 10  # customers of the smallest group that a range of a number should hold
PER_VALUE = 3  # and a value of a category, which has no neighbour to be joined to
PER_BALANCED_BIN = 20
LEAST_CHANCE = 0.01  # of any group, under which a customer could hardly have been in it
BOOSTED_ROWS = 100_000
CALIBRATED_BINS = 50
RAKING_ROUNDS = 20


def _counted(cell: Ints, group: Ints, weight: Floats, groups: int) -> Floats:
    """For each row, each group's share of its cell."""
    table = np.bincount(cell * groups + group, weight, (cell.max() + 1) * groups).reshape(-1, groups)
    return np.asarray((table / table.sum(axis=1, keepdims=True).clip(1e-12))[cell])


def _boosted(drivers: list[Candidate], group: Ints, weight: Floats, bins: int) -> Floats:
    """Boosted chances, each then replaced by the group's share among customers with about that chance."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    groups = group.max() + 1
    columns = []
    for driver in drivers:  # a category goes in as its values' shares of control
        codes = driver.codes.astype(np.intp)
        columns.append(codes if driver.ordered else _counted(codes, group, weight, groups)[:, 0])
    x = np.column_stack(columns).astype(np.float32)
    learned = np.random.default_rng(0).permutation(len(group))[:BOOSTED_ROWS]
    model = HistGradientBoostingClassifier(
        learning_rate=0.3, max_depth=2, min_samples_leaf=50, early_stopping=False, random_state=0
    )
    chances = np.zeros((len(group), groups))
    model.fit(x[learned], group[learned], sample_weight=weight[learned])
    chances[:, model.classes_] = model.predict_proba(x)
    for number in range(groups):
        edges = np.quantile(chances[:, number], np.arange(1, bins) / bins)
        chances[:, number] = _counted(np.searchsorted(edges, chances[:, number]), group, weight, groups)[:, number]
    return chances


def chances_given(drivers: list[Candidate], group: Ints, weight: Floats) -> tuple[Floats, Flags]:
    """Each customer's chance of each group, and whether they could have been in every group.

    Chances are counted within the drivers' combinations, which makes the weighted effect a post-stratified one. Where
    there are too many combinations, they come from boosting.
    """
    sizes = np.bincount(group)
    shares = sizes / len(group)
    one_sided = np.any([driver.one_sided(group) for driver in drivers], axis=0)
    cell = one_sided.astype(np.intp)
    for driver in drivers:
        cell = combined(cell, driver.pooled((PER_RANGE if driver.ordered else PER_VALUE) / shares.min()))
    if len(drivers) == 1 or cell.max() < sizes.min() / PER_RANGE:
        chances = _counted(cell, group, weight, len(sizes))
    else:
        chances = np.zeros((len(group), len(sizes)))
        rest = np.flatnonzero(~one_sided)
        if len(np.unique(group[rest])) == len(sizes):
            within = [Candidate(driver.codes[rest], driver.count, driver.ordered) for driver in drivers]
            bins = int(np.clip(sizes.min() / PER_BALANCED_BIN, 2, CALIBRATED_BINS))
            chances[rest] = _boosted(within, group[rest], weight[rest], bins)
    return chances, np.asarray(~one_sided & (chances >= np.minimum(LEAST_CHANCE, shares / 10)).all(axis=1))


def raked(columns: list[Candidate], group: Ints, weight: Floats, sampling: Floats) -> Floats:
    """The weights, adjusted until every group is spread over each column as all customers are (Deming and Stephan
    1940). That removes what an imperfect model of the chances leaves. Rows of no weight take no part."""
    groups = group.max() + 1
    usable = weight > 0
    bins = max(2, np.bincount(group[usable]).min() / PER_BALANCED_BIN / len(columns))
    margins = [column.pooled(len(group) / bins) for column in columns]
    weight = weight.copy()
    for _ in range(RAKING_ROUNDS):
        for codes in margins:
            wanted = np.bincount(codes, sampling * usable)
            table = np.bincount(codes * groups + group, weight, len(wanted) * groups).reshape(-1, groups)
            target = np.outer(wanted / wanted.sum(), table.sum(axis=0))
            weight *= np.divide(target, table, out=np.ones(table.shape), where=table > 0)[codes, group]
    return weight
