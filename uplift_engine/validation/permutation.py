"""The permutation test of a sum, without drawing permutations."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from uplift_engine.records import Flags, Floats

MOST_STEPS = 60
NEAR_CENTRE = 0.05  # where the correction to the normal curve is undefined


def _log_odds(chosen: Flags, chance: Floats | None) -> Floats:
    """Each value's log odds of being drawn, shifted so that as many are expected as were chosen."""
    if chance is None:
        return np.full(len(chosen), logit(chosen.mean()))
    odds = logit(chance)
    return np.asarray(odds + brentq(lambda shift: expit(odds + shift).sum() - chosen.sum(), -50, 50))


def upper_p(values: Floats, chosen: Flags, chance: Floats | None = None) -> float:
    """The chance that as many values, drawn at random, sum to at least what the chosen ones do. `chance` is that of
    each value being drawn, where they differ.

    Skovgaard's (1987) double saddlepoint. Unlike the normal curve it follows a few large values, and unlike shuffling
    it needs no seed and reaches the far tail. With K(s, t) = sum(log(1 - e + e·exp(s + t·a))) at the point where its
    gradient is (count, sum): w² = 2(s·count + t·sum - K), u = t·sqrt(det K'' / sum(e(1-e))), p = 1 - Φ(w + ln(u/w)/w).
    """
    scale = values.std()
    if chosen.all() or not chosen.any() or not scale > 1e-12 * np.abs(values).max():
        return 1.0
    a = (values - values.mean()) / scale
    target = np.array([chosen.sum(), a[chosen].sum()])
    odds = _log_odds(chosen, chance)
    at_zero = np.logaddexp(0, odds).sum()
    spread = (expit(odds) * expit(-odds)).sum()

    def gap(at: Floats) -> float:
        return float(at @ target - np.logaddexp(0, odds + at[0] + at[1] * a).sum() + at_zero)

    point = np.zeros(2)
    reached = 0.0
    for _ in range(MOST_STEPS):  # Newton's method, with halved steps
        p = expit(odds + point[0] + point[1] * a)
        v = p * (1 - p)
        curvature = np.array([[v.sum(), (v * a).sum()], [(v * a).sum(), (v * a * a).sum()]])
        slope = target - [p.sum(), (p * a).sum()]
        step = np.linalg.lstsq(curvature, slope)[0]
        if step @ slope < 1e-8:
            break
        while (tried := gap(point + step)) < reached and np.abs(step).max() > 1e-12:
            step /= 2
        point = point + step
        reached = tried
    w = np.sign(point[1]) * np.sqrt(2 * max(reached, 0))
    u = point[1] * np.sqrt(max(np.linalg.det(curvature), 0) / spread)
    if abs(w) <= NEAR_CENTRE or u / w <= NEAR_CENTRE:  # the second holds where no draw could sum higher
        return float(ndtr(-w))
    return float(ndtr(-w - np.log(u / w) / w))
