"""Gaussian naive Bayes, whose log odds are a sum of a parabola in each column."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.naive_bayes import GaussianNB

from uplift_engine.learners.design import Learned, Problem
from uplift_engine.scoring.graph import logistic

if TYPE_CHECKING:
    from uplift_engine.methods.options import Fitting

SMOOTHING = 1e-3  # added to each variance, or a flag that no responder has would decide alone


def fit_bayes(problem: Problem, fitting: "Fitting") -> Learned:
    """A class's log density is ln prior - sum(ln variance + (x - mean)² / variance) / 2."""
    if not np.ptp(problem.x, axis=0).any():
        return Learned.constant(np.average(problem.y, weights=problem.weight))
    model = GaussianNB(var_smoothing=SMOOTHING).fit(problem.x, problem.y, problem.uneven)
    mean, variance = model.theta_, model.var_
    levels = np.log(model.class_prior_) - (np.log(variance) + mean**2 / variance).sum(axis=1) / 2
    slopes, level, squares = (part[1] - part[0] for part in (mean / variance, levels, -0.5 / variance))
    return Learned(lambda basis: logistic(basis.linear(slopes, level, squares)))
