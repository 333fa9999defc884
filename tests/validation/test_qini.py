import numpy as np
import pytest

from uplift_engine.validation.assess import assess
from uplift_engine.validation.overlap import overlaps
from uplift_engine.validation.permutation import upper_p
from uplift_engine.validation.qini import Curve, qini
from uplift_engine.validation.ranking import Ranking, rank_by
from uplift_engine.validation.sample import Sample


def drawn(seed, rows=3000, share=0.5, lift=0.3, base=0.1):
    random = np.random.default_rng(seed)
    score, treated = random.random(rows), random.random(rows) < share
    return score, Sample.of(treated, random.random(rows) < base + lift * score * treated)


def test_a_hand_calculation():
    # Top half: 2 of 2 test and 0 of 2 control respond, so q = 2. In all: 2 - 1·4/4 = 1. Area: 1.25 - 0.5.
    sample = Sample.of(np.array([1, 1, 0, 0, 1, 1, 0, 0]), np.array([1, 1, 0, 0, 0, 0, 1, 0]))
    found = qini(Ranking(np.repeat([2.0, 1.0], 4)), sample)
    assert found.value == pytest.approx(0.75 / 4)
    assert found.curve[::25] == pytest.approx([0, 1, 2, 1.5, 1])


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_planted_qini_is_found_at_any_test_share(share):
    score, sample = drawn(0, 400_000, share)
    found = qini(Ranking(score), sample)
    assert found.value == pytest.approx(0.3 / 12, abs=3 * found.error)
    assert found.verdict == "reliable"
    assert qini(Ranking(-score), sample).verdict == "reversed"


@pytest.mark.parametrize("seed", range(5))
def test_row_order_never_matters_with_ties(seed):
    score, sample = drawn(seed)
    score, order = (score * 14).round(), np.lexsort((sample.treated, sample.y))
    plain, sorted_ = assess(Ranking(score), sample), assess(Ranking(score[order]), sample[order])
    assert plain.ranks == sorted_.ranks
    assert (plain.qini.value, plain.qini.p) == pytest.approx((sorted_.qini.value, sorted_.qini.p))


def test_a_constant_score_has_one_rank_and_no_qini():
    found = assess(Ranking(np.zeros(3000)), drawn(0)[1])
    assert (len(found.ranks), found.qini.value, found.qini.verdict) == (1, 0, "unproven")


def test_a_negative_effect_keeps_its_sign():
    score, sample = drawn(0, 50_000, lift=-0.3, base=0.5)
    found = qini(Ranking(-score), sample)
    assert found.curve[-1] / sample.treated.sum() == pytest.approx(-0.15, abs=0.01)
    assert found.value == pytest.approx(0.025, abs=0.004)


def test_a_top_rank_without_control_has_no_number():
    score, sample = drawn(0)
    score = np.where(sample.treated & (score > 0.7), 2, score)
    found = assess(Ranking(score), sample)
    assert found.ranks[0].observed.uplift is None
    assert np.isfinite([*found.qini.curve, found.qini.error]).all()


@pytest.mark.parametrize(("share", "levels"), [(0.5, 10**9), (0.85, 4)])
def test_the_standard_error_matches_the_spread_over_campaigns(share, levels):
    found = []
    for seed in range(500):
        score, sample = drawn(seed, share=share, lift=0.7)
        curve = Curve(Ranking(np.floor(score * levels)), sample)
        found.append((curve.area, np.sqrt(sample.variance(curve.influence()))))
    areas, errors = np.transpose(found)
    assert errors.mean() == pytest.approx(areas.std(), rel=0.08)


@pytest.mark.parametrize("seed", range(4))
def test_the_saddlepoint_agrees_with_shuffling_on_heavy_tails(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(3, 1, 1000) * (random.random(1000) < 0.1) * random.uniform(-0.5, 0.5, 1000)
    draws = random.random((10_000, 1000)).argpartition(100, axis=1)[:, :100]
    totals = values[draws].sum(axis=1)
    for chance in (0.025, 0.3):
        chosen = np.isin(np.arange(1000), draws[np.argsort(-totals)[int(chance * 10_000)]])
        assert upper_p(values, chosen) == pytest.approx(chance, rel=0.25)


def test_folds_are_ranked_apart_and_widen_the_interval():
    score, sample = drawn(0)
    fold = np.arange(3000) % 3
    pooled, whole = qini(Ranking(score + 10 * fold, fold), sample), qini(Ranking(score), sample)
    assert pooled.value == pytest.approx(whole.value, abs=0.001)
    assert pooled.error == pytest.approx(whole.error * 2**0.5, rel=0.02)


@pytest.mark.parametrize("levels", [3, 5, 17, 10**6])
def test_ties_stay_together_and_cutoffs_repeat_the_ranks(levels):
    score = np.floor(np.random.default_rng(levels).random(2000) ** 2 * levels)
    ranking = Ranking(score)
    ranks = ranking.ranks(10)
    assert len(set(zip(score, ranks, strict=True))) == len(set(score))
    assert ranks.max() < min(levels, 10)
    assert (rank_by(ranking.cutoffs(10), score) == ranks + 1).all()


def test_overlap_of_top_tenths():
    score = np.arange(100.0)
    found = overlaps({"a": score, "b": np.roll(score, -4), "tied": np.zeros(100)})
    assert [pair.share for pair in found] == pytest.approx([0.6, 0.1, 0.1])


def test_the_permutation_p_follows_unequal_chances():
    random = np.random.default_rng(0)
    chance = np.repeat([0.5, 0.92], 150)
    values = random.exponential(size=300) * (random.random(300) < 0.3) / (chance * (1 - chance))
    draws = random.random((200_000, 300)) < chance
    draws = draws[draws.sum(axis=1) == 213]
    sums = draws @ values
    lucky = draws[np.argsort(sums)[int(0.975 * len(sums))]]
    assert upper_p(values, lucky, chance) == pytest.approx(0.025, abs=0.006)
