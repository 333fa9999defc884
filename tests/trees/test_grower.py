import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from uplift_engine.trees.ensembles import LOTS, boosted, forest, numbers_of, rows_of, shrunk
from uplift_engine.trees.grower import Grower, Growth
from uplift_engine.trees.histogram import COUNT
from uplift_engine.trees.rules import NEWTON, T_SQUARED

BINS = np.array([2, 5, 9, 30, 64])


def drawn(seed, size=600):
    random = np.random.default_rng(seed)
    codes = random.integers(0, BINS, (size, len(BINS))).astype(np.uint8)
    group, weight = (random.random(size) < 0.4).astype(np.uint8), random.uniform(0.5, 2, size)
    return codes, group, weight * (random.normal(size=size) + group * (codes[:, 3] > 12)), weight


def leaves_of(tree, codes):
    found = np.zeros(len(codes), np.float32)
    tree.add(np.arange(len(tree.cut), dtype=float), found, codes.T.copy(), slice(0, len(codes)))
    return found.astype(int)


def naive_merit(growth, sides, group, total, weight):
    if growth.rule == NEWTON:
        whole = total[sides[0] | sides[1]].sum() ** 2 / (weight[sides[0] | sides[1]].sum() + 2 * growth.penalty)
        return sum(total[side].sum() ** 2 / (weight[side].sum() + growth.penalty) for side in sides) - whole
    uplifts, variance = [], 0
    for side in sides:
        cells = [side & (group == own) for own in (1, 0)]
        uplifts.append(np.subtract(*(total[cell].sum() / weight[cell].sum() for cell in cells)))
        for cell in cells:
            variance += max(np.mean(total[cell] ** 2), np.mean(total[side] ** 2)) * cell.sum() / weight[cell].sum() ** 2
    return (uplifts[0] - uplifts[1]) ** 2 / variance


def naive_leaves(growth, codes, group, total, weight, rows, depth=0):
    splits = []
    for variable, count in enumerate(BINS if depth < growth.depth else []):
        for cut in range(count - 1):
            sides = [rows & (codes[:, variable] <= cut), rows & (codes[:, variable] > cut)]
            sizes = np.array([np.bincount(group[side], minlength=2) for side in sides])
            if sizes.sum(axis=1).min() >= growth.leaf and sizes.min() >= growth.smallest:
                splits.append((naive_merit(growth, sides, group, total, weight), sides))
    merit, sides = max(splits, key=lambda split: split[0], default=(0, None))
    if merit <= 0:
        return {tuple(np.flatnonzero(rows))}
    return set().union(*(naive_leaves(growth, codes, group, total, weight, side, depth + 1) for side in sides))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("growth", [Growth(4, 25, 6, penalty=3), Growth(3, 40, 10, rule=T_SQUARED)])
def test_the_grower_makes_the_leaves_of_a_naive_one(seed, growth):
    codes, group, total, weight = drawn(seed)
    wanted = np.arange(len(group)) % 7 > 0
    rows = rows_of(wanted)
    tree = Grower(codes, codes.T.copy(), BINS, group, growth).grow(
        numbers_of(total, weight), rows, np.random.default_rng(0)
    )
    leaves = leaves_of(tree, codes)[rows]
    assert {tuple(rows[leaves == leaf]) for leaf in set(leaves)} == naive_leaves(
        growth, codes, group, total, weight, wanted
    )
    for leaf in set(leaves):
        own = rows[leaves == leaf]
        assert tree.sums[leaf].sum(axis=0)[:3] == pytest.approx(
            [total[own].sum(), weight[own].sum(), len(own)], abs=1e-3
        )


def test_shrinking_runs_from_the_leaves_own_means_to_the_roots():
    codes, group, total, weight = drawn(0)
    rows = rows_of(weight > 0)
    tree = Grower(codes, codes.T.copy(), BINS, group, Growth(4, 20)).grow(
        numbers_of(total, weight), rows, np.random.default_rng(0)
    )
    leaves = leaves_of(tree, codes)[rows]
    means = np.bincount(leaves, total)[leaves] / np.bincount(leaves, weight)[leaves]
    assert shrunk(tree, 1, 0)[leaves] == pytest.approx(means - total.sum() / weight.sum(), abs=1e-4)
    assert shrunk(tree, 1, 1e12) == pytest.approx(0, abs=1e-6)


def test_a_customers_held_out_prediction_ignores_their_own_outcome():
    codes, group, total, weight = drawn(1, 3000)
    grower, lot = Grower(codes, codes.T.copy(), BINS, group, Growth(3, 20, variables=3)), np.arange(3000) // 50
    flipped = np.where(lot == 7, -total, total)

    def boost(own):
        return boosted(grower, lambda f, at: (own[at] - weight[at] * f, weight[at]), lot, 5, 0, 0.1, (20, 20))

    for fit in (boost, lambda own: forest(grower, own, weight, lot, 10, 0)):
        before, after = fit(total).held, fit(flipped).held
        assert before[lot == 7] == pytest.approx(after[lot == 7], abs=1e-6)
        assert abs(before - after).max() > 0.005


@pytest.mark.parametrize(("enough", "grown_on"), [(10**6, 2000), (600, 600), (1, 100)])
def test_a_large_campaigns_trees_grow_on_a_bounded_sample_and_still_predict_everyone(monkeypatch, enough, grown_on):
    monkeypatch.setattr("uplift_engine.trees.ensembles.LARGE", 0)
    monkeypatch.setattr("uplift_engine.trees.ensembles.ENOUGH", enough)
    codes, group, _, _ = drawn(3, 6000)
    grower, planted = Grower(codes, codes.T.copy(), BINS, group, Growth(1, 10)), codes[:, 0] - 0.5
    found = forest(grower, planted, np.ones(6000), np.arange(6000) // 100, 20, 0)
    assert {tree.sums[0, :, COUNT].sum() for tree in found.trees} == {grown_on}
    assert np.corrcoef(found.held, planted)[0, 1] > 0.99


def test_boosting_nearly_reaches_the_loss_of_the_planted_odds_and_stops_early_on_noise():
    random = np.random.default_rng(2)
    codes, group, _, _ = drawn(2, 20_000)
    grower = Grower(codes, codes.T.copy(), BINS, group, Growth(2, 50, penalty=10))
    lot = np.arange(20_000) * LOTS // 20_000
    odds = (codes[:, 3] > 12) * (codes[:, 0] * 2.0 - 1)

    def fit(y):
        return boosted(grower, lambda f, at: (y[at] - expit(f), expit(f) * expit(-f)), lot, 5, 0, 0.1, (0, 200))

    y, noise = (random.random(20_000) < expit(truth) for truth in (odds, 0))
    blind, held, ideal = (log_loss(y, expit(score)) for score in (0 * odds, fit(y).held, odds))
    assert (blind - held) / (blind - ideal) == pytest.approx(1, abs=0.03)
    assert len(fit(noise).trees) <= 5 * 10
