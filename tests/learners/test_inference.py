import numpy as np
import pytest
import statsmodels.api as sm

from uplift_engine.learners.inference import least_squares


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
