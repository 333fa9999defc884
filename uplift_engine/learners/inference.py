"""Unpenalised regressions, with the covariance of their estimates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from statsmodels.discrete.discrete_model import Logit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from uplift_engine.records import Flags, Floats

RUNAWAY = 12  # a change in log odds, per deviation or per flag, that no finite estimate reaches


@dataclass(frozen=True, eq=False)
class Inference:
    """The intercept comes first."""

    estimates: Floats
    covariance: Floats
    fitted: Floats  # the linear predictor of each row
    penalised: Flags  # by column


class BlockedLogit(Logit):  # type: ignore[misc]
    """statsmodels' model, with its Hessian -X'·diag(p(1-p))·X summed over blocks that fit in the cache."""

    def hessian(self, params: Floats) -> Floats:
        total = np.zeros((len(params), len(params)))
        for start in range(0, len(self.exog), 2000):
            block = self.exog[start : start + 2000]
            chance = self.cdf(block @ params)
            block = block * np.sqrt(chance * (1 - chance))[:, None]
            total -= block.T @ block
        return total


def independent(x: NDArray[np.float32], candidates: Flags) -> Flags:
    """The candidates that the intercept and the candidates before them do not already explain."""
    gram, centre = np.zeros((x.shape[1], x.shape[1])), x.mean(axis=0, dtype=float)
    for start in range(0, len(x), 20_000):
        block = x[start : start + 20_000] - centre
        gram += block.T @ block / len(x)
    kept, factor = candidates.copy(), np.zeros_like(gram)
    for column in np.flatnonzero(candidates):
        rest = gram[column] - factor[:column, column] @ factor[:column]
        kept[column] = rest[column] > 1e-7
        if kept[column]:
            factor[column] = rest / np.sqrt(rest[column])
    return kept


def least_squares(x: NDArray[np.float32], y: Floats, weight: Floats) -> Inference:
    """With White's standard errors (HC1), since the spread of sales grows with their level.

    The sums are taken over blocks. statsmodels' WLS gives the same figures, but holds five copies of the rows.
    """

    def blocks() -> Iterator[tuple[slice, Floats]]:
        for part in (slice(start, start + 2000) for start in range(0, len(y), 2000)):
            yield part, np.column_stack([np.ones(len(y[part])), x[part]])

    def gram(scale: Floats) -> Floats:
        return np.asarray(sum(block.T @ (block * scale[part, None]) for part, block in blocks()))

    inverse = np.linalg.inv(gram(weight))
    estimates = inverse @ sum(block.T @ (weight[part] * y[part]) for part, block in blocks())
    fitted = np.concatenate([block @ estimates for _, block in blocks()])
    covariance = inverse @ gram((weight * (y - fitted)) ** 2) @ inverse * len(y) / ((len(y) - len(inverse)) or np.nan)
    return Inference(estimates, covariance, fitted, np.zeros(x.shape[1], bool))


def logit(x: NDArray[np.float32], y: Floats, weight: Floats, units: Floats) -> Inference:
    """Maximum likelihood; with weights, sandwich standard errors. `units` is a natural step of each column.

    A column that separates the outcome has no finite estimate. It gets the log-F(2, 2) prior of Greenland and
    Mansournia (2015): one made-up responder and one non-responder, who differ from zero in that column alone.
    """
    size, width = x.shape
    penalised = np.array([_separates(x[:, column], y) for column in range(width)], bool)
    start = np.append(np.log(y.mean() / (1 - y.mean())), np.zeros(width))
    while True:
        prior = np.repeat(np.diag(np.append(0, units))[1:][penalised], 2, axis=0)
        terms = np.empty((size + len(prior), width + 1), order="F")
        terms[:size, 0], terms[:size, 1:], terms[size:] = 1, x, prior
        outcome, weights = np.append(y, np.arange(len(prior)) % 2), np.append(weight, np.ones(len(prior)))
        try:
            if np.ptp(weight):
                model = GLM(outcome, terms, Binomial(), var_weights=weights, hasconst=True)
                fit = model.fit(start, maxiter=30, cov_type="HC0")
                converged = fit.converged
            else:
                model = BlockedLogit(outcome, terms, check_rank=False, hasconst=True)
                method = "bfgs" if penalised.all() else "newton"
                fit = model.fit(start, method, maxiter=2000 if penalised.all() else 25, tol=1e-5, disp=False)
                converged = fit.mle_retvals["converged"]
            runaway = ~(np.abs(fit.params[1:] * units) < RUNAWAY)
            if penalised.all() or (converged and not (runaway & ~penalised).any()):
                return Inference(fit.params, fit.cov_params(), terms[:size] @ fit.params, penalised)
        except (np.linalg.LinAlgError, ValueError):
            if penalised.all():
                raise
            runaway = penalised
        penalised = penalised | (runaway if (runaway & ~penalised).any() else True)


def _separates(column: NDArray[np.float32], y: Floats) -> bool:
    """Whether responders and the others meet at one value of the column at most."""
    yes, no = column[y > 0], column[y == 0]
    return bool(yes.min() >= no.max() or no.min() >= yes.max())
