import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from uplift_engine.validation.differences import difference
from uplift_engine.validation.sample import Sample


def rates(a, n, b, m):
    return Sample.of(np.arange(n + m) < n, np.r_[np.arange(n) < a, np.arange(m) < b])


def test_newcombes_published_example():
    found = difference(rates(56, 70, 48, 80))
    assert (found.uplift, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize("counts", [(0, 10, 0, 20), (10, 10, 0, 20), (3, 900, 40, 100), (1, 1, 5, 9)])
def test_rates_agree_with_statsmodels(counts):
    found = difference(rates(*counts))
    assert (found.low, found.high) == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))


@pytest.mark.parametrize("seed", range(5))
def test_sales_of_equal_groups_agree_with_scipys_welch(seed):
    random = np.random.default_rng(seed)
    treated, y = np.arange(900) % 2 == 0, random.lognormal(3, 1, 900) * (random.random(900) < 0.3)
    found = difference(Sample.of(treated, y, "sales"))
    expected = stats.ttest_ind(y[treated], y[~treated], equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("seed", range(5))
def test_with_a_small_control_group_the_lower_limit_is_the_wider_of_welchs_and_a_shuffles(seed):
    random = np.random.default_rng(seed)
    treated, y = np.arange(4000) % 10 > 0, random.lognormal(3, 1, 4000) * (random.random(4000) < 0.2)
    found = difference(Sample.of(treated, y, "sales"))
    welch = stats.ttest_ind(y[treated], y[~treated], equal_var=False).confidence_interval()
    controls = np.array([random.choice(y, 400, replace=False).sum() for _ in range(4000)])
    shuffled = np.quantile((y.sum() - controls) / 3600 - controls / 400, 0.975)
    assert found.high == pytest.approx(welch.high)
    assert found.uplift - found.low == pytest.approx(max(shuffled, found.uplift - welch.low), rel=0.05)


def test_few_stores_get_welchs_interval_of_their_means():
    random = np.random.default_rng(0)
    store = np.repeat(np.arange(12), 100)
    y = random.normal(50, 5, 12)[store] + random.normal(size=1200)
    found = difference(Sample("sales", store < 6, y, np.ones(1200), unit=store))
    means = y.reshape(12, 100).mean(axis=1)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_ind(means[:6], means[6:], equal_var=False).confidence_interval()
    )


def test_weighted_errors_agree_with_a_sandwich_regression():
    random = np.random.default_rng(1)
    treated, y, weight = random.random(5000) < 0.5, random.gamma(2, 9, 5000), random.uniform(0.2, 4, 5000)
    found = difference(Sample.of(treated, y, "sales", weight))
    fit = sm.WLS(y, sm.add_constant(treated * 1.0), weight).fit(cov_type="HC1")
    assert found.uplift == pytest.approx(fit.params[1])
    assert found.high - found.uplift == pytest.approx(1.96 * fit.bse[1], rel=1e-3)


def test_repeating_every_customer_does_not_narrow_the_interval():
    once = rates(56, 70, 48, 80)
    thrice = Sample("response", np.tile(once.treated, 3), np.tile(once.y, 3), np.ones(450), None, np.arange(450) % 150)
    assert difference(once).low - 0.003 < difference(thrice).low <= difference(once).low  # by t in place of z


@pytest.mark.parametrize(("buyers", "rough", "shown"), [(9, True, False), (10, True, True), (30, False, True)])
def test_few_buyers_make_a_sales_interval_rough_or_hide_it(buyers, rough, shown):
    counted = rates(200, 500, buyers, 500)
    found = difference(Sample.of(counted.treated, counted.y * 25, "sales"))
    assert (found.rough, found.low is not None, found.control_buyers) == (rough, shown, buyers)


def test_a_missing_group_gives_no_number():
    found = difference(rates(3, 10, 0, 0))
    assert (found.treated_mean, found.control_mean, found.uplift, found.low) == (0.3, None, None, None)
