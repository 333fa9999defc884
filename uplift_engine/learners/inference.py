"""Unpenalised regressions, with the covariance of their estimates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsmodels.discrete.discrete_model import Logit

from uplift_engine.learners.cross_products import BLOCK, CrossProducts
from uplift_engine.records import Flags, Floats

RUNAWAY = 12  # a change in log odds, per deviation or per flag, that no finite estimate reaches
UNEXPLAINED = 1e-7  # the variance that other columns must leave of a standardised one, for it to be its own term
PANEL = 128  # columns whose explained part is taken out in one matrix product


@dataclass(frozen=True, eq=False)
class Inference:
    """The intercept comes first."""

    estimates: Floats
    covariance: Floats
    fitted: Floats  # the linear predictor of each row
    penalised: Flags  # by column


class WeightedLogit(Logit):  # type: ignore[misc]
    """statsmodels' model on a constant and `x`, with row weights and a quicker Hessian.

    `prior` has made-up rows, in pairs of a non-responder and a responder, each with one value that is not zero.
    """

    def __init__(self, products: CrossProducts, y: Floats, weight: Floats, prior: Floats) -> None:
        size = len(y)
        terms = np.empty((size + len(prior), prior.shape[1]), order="F")
        terms[:size, 0] = 1
        terms[:size, 1:] = products.x
        terms[size:] = prior
        super().__init__(np.append(y, np.arange(len(prior)) % 2), terms, check_rank=False, hasconst=True)
        self.products = products
        self.prior_squares = prior**2
        self.weight = np.append(weight, np.ones(len(prior)))

    def loglike(self, params: Floats) -> float:
        odds = self.exog @ params
        return float(self.weight @ (self.endog * odds - np.logaddexp(0, odds)))

    def score(self, params: Floats) -> Floats:
        return np.asarray(self._residuals(params) @ self.exog)

    def hessian(self, params: Floats) -> Floats:
        """-X'·diag(w·p·(1 - p))·X."""
        chance = self.predict(params)
        return -self._cross_products(self.weight * chance * (1 - chance))

    def sandwich(self, params: Floats, covariance: Floats) -> Floats:
        """White's (HC0) covariance, from the one that takes the weights for counts."""
        return covariance @ self._cross_products(self._residuals(params) ** 2) @ covariance

    def _residuals(self, params: Floats) -> Floats:
        return np.asarray(self.weight * (self.endog - self.predict(params)))

    def _cross_products(self, weight: Floats) -> Floats:
        size = len(self.products.x)
        total = self.products.weighted(weight[:size])
        total[np.diag_indices_from(total)] += weight[size:] @ self.prior_squares
        return total


def independent(x: NDArray[np.float32], candidates: Flags) -> Flags:
    """The candidates that the intercept and the candidates before them do not already explain.

    It is Cholesky's factoring of their cross-products, which skips a column that has no variance left.
    """
    places = np.flatnonzero(np.append(True, candidates))
    moments = CrossProducts(x).weighted(np.full(len(x), 1 / len(x)))[np.ix_(places, places)]
    factor = np.zeros_like(moments)
    for start in range(0, len(places), PANEL):
        panel = slice(start, start + PANEL)
        rests = moments[panel, start:] - factor[:start, panel].T @ factor[:start, start:]
        for column, before_panel in enumerate(rests, start):
            rest = before_panel - factor[start:column, column] @ factor[start:column, start:]
            variance = rest[column - start]
            if variance > UNEXPLAINED:
                factor[column, start:] = rest / np.sqrt(variance)
    kept = candidates.copy()
    kept[candidates] = factor.diagonal()[1:] > 0
    return kept


def least_squares(x: NDArray[np.float32], y: Floats, weight: Floats) -> Inference:
    """With White's standard errors (HC1), since the spread of sales grows with their level.

    The sums are taken over blocks. statsmodels' WLS gives the same figures, but holds five copies of the rows.
    """
    size, width = x.shape
    blocks = [slice(start, start + BLOCK) for start in range(0, size, BLOCK)]
    products = CrossProducts(x)
    inverse = np.linalg.inv(products.weighted(weight))
    weighted_y = weight * y
    moments = np.sum([weighted_y[rows] @ x[rows] for rows in blocks], axis=0)
    estimates = inverse @ np.append(weighted_y.sum(), moments)
    fitted = estimates[0] + np.concatenate([x[rows] @ estimates[1:] for rows in blocks])
    freedom = size - len(estimates)
    correction = size / freedom if freedom else np.nan
    covariance = inverse @ products.weighted((weight * (y - fitted)) ** 2) @ inverse * correction
    return Inference(estimates, covariance, fitted, np.zeros(width, bool))


def logit(x: NDArray[np.float32], y: Floats, weight: Floats, units: Floats) -> Inference:
    """Maximum likelihood; with weights, sandwich standard errors. `units` is a natural step of each column.

    A column that separates the outcome has no finite estimate. It gets the log-F(2, 2) prior of Greenland and
    Mansournia (2015): one made-up responder and one non-responder, who differ from zero in that column alone.
    """
    size, width = x.shape
    products = CrossProducts(x)
    uneven = np.ptp(weight) > 0
    penalised = np.array([_separates(x[:, column], y) for column in range(width)], bool)
    start = np.append(np.log(y.mean() / (1 - y.mean())), np.zeros(width))
    while True:
        prior = np.repeat(np.diag(np.append(0, units))[1:][penalised], 2, axis=0)
        model = WeightedLogit(products, y, weight if uneven else np.ones(size), prior)
        fit = _newton(model, start)
        converged = fit is not None and fit.mle_retvals["converged"]
        if penalised.all():
            if not converged:  # with every prior there is a maximum, which shorter steps will find
                fit = model.fit(start, "bfgs", maxiter=2000, disp=False)
            break
        runaway = np.zeros(width, bool) if fit is None else ~(np.abs(fit.params[1:] * units) < RUNAWAY)
        if (runaway & ~penalised).any():
            penalised = penalised | runaway
        elif converged:
            break
        else:
            penalised = np.ones(width, bool)
    covariance = model.sandwich(fit.params, fit.cov_params()) if uneven else fit.cov_params()
    return Inference(fit.params, covariance, model.exog[:size] @ fit.params, penalised)


def _newton(model: WeightedLogit, start: Floats) -> Any:
    """statsmodels' result, or None where the steps broke down."""
    try:
        return model.fit(start, "newton", maxiter=25, tol=1e-5, disp=False)
    except (np.linalg.LinAlgError, ValueError):
        return None


def _separates(column: NDArray[np.float32], y: Floats) -> bool:
    """Whether responders and the others meet at one value of the column at most."""
    yes, no = column[y > 0], column[y == 0]
    return bool(yes.min() >= no.max() or no.min() >= yes.max())
