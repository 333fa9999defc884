"""Intervals where whole units, such as stores, were drawn. Few units estimate their own spread badly."""

import numpy as np
from scipy.special import stdtrit

from uplift_engine.records import Flags, Floats, Ints

Z = 1.959963984540054  # the normal curve's 97.5% point
FEWEST_UNITS = 1.5  # effective units under which a group shows nothing of how its units differ


def welch_freedom(variance: Floats, units: Floats) -> float:
    """Satterthwaite's degrees of freedom, from the variance of each group's mean and its number of units."""
    if not variance.any():
        return 1.0
    return float(variance.sum() ** 2 / (variance**2 / (units - 1)).sum())


def widening(unit: Ints, treated: Flags) -> float:
    """The factor by which a standard error summed over units must grow, so that ± 1.96 of it covers 95%.

    A group counts for G = (sum of sizes)² / (sum of squared sizes) units (Kish 1965). Its variance is multiplied by
    G / (G - 1), and Student's t takes the place of the normal curve.
    """
    sizes = np.bincount(2 * unit + treated, minlength=2 * unit.max() + 2).reshape(-1, 2).astype(float)
    units = sizes.sum(axis=0) ** 2 / np.square(sizes).sum(axis=0).clip(1)
    units = units.clip(FEWEST_UNITS)
    variance = 1 / (units - 1)
    inflation = variance.sum() / (1 / units).sum()
    return float(np.sqrt(inflation) * stdtrit(welch_freedom(variance, units), 0.975) / Z)
