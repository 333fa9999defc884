import numpy as np
import pytest
import statsmodels.api as sm

from uplift_engine.learners.cross_products import CrossProducts
from uplift_engine.learners.inference import independent, least_squares, logit


@pytest.mark.parametrize("seed", range(4))
def test_least_squares_equals_statsmodels_with_weights_and_nearly_equal_columns(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(20, 7000))
    x, weight = random.normal(size=(size, 5)).astype(np.float32), random.uniform(0.2, 5, size)
    x[:, 4] = x[:, 3] + 5e-4 * x[:, 4]
    y = 100 + x[:, 0] + np.exp(x[:, 1]) * random.normal(size=size)
    found, fit = least_squares(x, y, weight), sm.WLS(y, sm.add_constant(x.astype(float)), weight).fit(cov_type="HC1")
    assert found.fitted == pytest.approx(fit.fittedvalues, rel=1e-6)
    assert (found.estimates - fit.params) / fit.bse == pytest.approx(0, abs=1e-4)
    assert np.sqrt(found.covariance.diagonal()) == pytest.approx(fit.bse, rel=1e-4)


def with_categories(size, random):
    """Standardised flags of two categories with many values, between a number and a common flag."""
    flags = [random.integers(levels, size=size)[:, None] == np.arange(1, levels) for levels in (30, 20)]
    x = np.column_stack([random.normal(size=size), flags[0], random.random(size) < 0.4, flags[1]]).astype(float)
    return np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0), np.float32)


@pytest.mark.parametrize("columns", [slice(None), slice(0), slice(1), slice(1, 30)])
def test_cross_products_with_sparse_flags_are_the_plain_ones(columns):
    random = np.random.default_rng(0)
    x = with_categories(4500, random)[:, columns]
    weight = random.uniform(0, 3, len(x))
    terms = np.column_stack([np.ones(len(x)), x])
    assert CrossProducts(x).weighted(weight) == pytest.approx(terms.T @ (terms * weight[:, None]), abs=1e-8)


def test_only_rare_flags_are_held_sparse():
    assert CrossProducts(with_categories(4500, np.random.default_rng(0))).dense.tolist() == [0, 30]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_logit_equals_statsmodels_with_many_categories(weighted):
    random = np.random.default_rng(1)
    x = with_categories(5000, random)
    y = (random.random(len(x)) < 0.3 + 0.1 * (x[:, 0] > 0)).astype(float)
    weight = random.uniform(0.2, 5, len(x)) if weighted else np.ones(len(x))
    model = sm.GLM(y, sm.add_constant(x.astype(float)), sm.families.Binomial(), var_weights=weight)
    plain = model.fit(cov_type="HC0" if weighted else "nonrobust", tol=1e-12)
    found = logit(x, y, weight, np.ones(x.shape[1]))
    assert found.estimates == pytest.approx(plain.params, abs=1e-8)
    assert found.covariance == pytest.approx(plain.cov_params(), abs=1e-9)


def test_a_column_that_far_earlier_ones_explain_is_not_independent():
    x = np.random.default_rng(2).normal(size=(1000, 300)).astype(np.float32)
    x[:, 290] = x[:, 3] - x[:, 200] + x[:, 280] + 1
    x[:, 295] = x[:, 7]
    x[:, 150] = 2
    candidates = np.arange(300) != 7
    assert np.flatnonzero(~independent(x, candidates)).tolist() == [7, 150, 290]
