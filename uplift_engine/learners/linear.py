"""Penalised regressions on standardised features."""

from typing import TYPE_CHECKING

from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from uplift_engine.learners.design import Learned, Problem
from uplift_engine.scoring.graph import logistic

if TYPE_CHECKING:
    from uplift_engine.methods.options import Fitting


def fit_logistic(problem: Problem, fitting: "Fitting") -> Learned:
    """Along a path of penalties, each fit starts from the one before. A target that is not 0 or 1 gets `fit_linear`."""
    if not problem.binary:
        return fit_linear(problem, fitting)
    options = fitting.regression
    if options.penalty == "l1":  # liblinear would be quicker, but draws from a generator that all threads share
        model = LogisticRegression(C=options.c, l1_ratio=1, solver="saga", tol=1e-3, random_state=problem.seed)
    else:
        model = LogisticRegression(C=options.c, max_iter=300, tol=1e-5)
    path = problem.memory.setdefault(("logistic", options.penalty), {})
    if stronger := [c for c in list(path) if c < options.c]:
        start = path[max(stronger)]
        model.warm_start, model.coef_, model.intercept_ = True, start.coef_.copy(), start.intercept_.copy()
    path[options.c] = model.fit(problem.x, problem.y, sample_weight=problem.weight)
    return Learned(lambda basis: logistic(basis.linear(model.coef_[0], model.intercept_[0])))


def fit_linear(problem: Problem, fitting: "Fitting") -> Learned:
    """It overwrites `problem.x`, which saves a copy."""
    options = fitting.regression
    if options.penalty == "l1":
        model = Lasso(alpha=1 / (options.c * len(problem.y)))
    else:
        model = Ridge(alpha=1 / options.c, solver="lsqr", tol=1e-6, copy_X=False)
    model.fit(problem.x, problem.y, sample_weight=problem.weight)
    return Learned(lambda basis: basis.linear(model.coef_, model.intercept_))
