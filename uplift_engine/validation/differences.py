"""Test minus control, with a 95% interval, within each of some segments."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, stdtrit

from uplift_engine.records import Floats, Ints
from uplift_engine.validation.results import Difference
from uplift_engine.validation.sample import Sample
from uplift_engine.validation.units import FEWEST_UNITS, Z, welch_freedom

ROUGH = 30  # buyers in a group under which a sales interval is marked as rough
HIDDEN = 10  # buyers in a group under which it is not shown
FEW_UNITS = 30
SUMS_TO_SQUARES = 7  # the first of `sums`, which give a mean and its variance
SLIGHTEST_SKEW = 0.001  # under it, a difference of means is as good as symmetric
GREATEST_SKEW = 1.0  # beyond it, the gamma curve's short tail is shorter than a shuffle's


@dataclass(frozen=True, eq=False)
class Moments:
    """What an interval needs to know of some customers. Each field has control's value, then test's.

    With W a unit's summed weight and Y its summed weight × outcome, a unit's residual is Y - mean × W.
    """

    rows: Floats
    buyers: Floats
    weight: Floats  # the sum of W
    weight_squares: Floats
    weight_cubes: Floats
    mean: Floats
    residual_squares: Floats
    residual_cubes: Floats

    @classmethod
    def of(cls, totals: Floats) -> "Moments":
        """From one segment's `sums`."""
        rows, buyers, w, y, ww, wy, yy, www, wwy, wyy, yyy = totals.T
        mean = y / np.where(w > 0, w, 1)
        return cls(
            rows=rows,
            buyers=buyers,
            weight=w,
            weight_squares=ww,
            weight_cubes=www,
            mean=mean,
            residual_squares=np.maximum(yy - 2 * mean * wy + mean**2 * ww, 0),
            residual_cubes=yyy - 3 * mean * wyy + 3 * mean**2 * wwy - mean**3 * www,
        )

    @property
    def units(self) -> Floats:
        """The effective number of units (Kish 1965). For plain rows, it is their number."""
        return np.asarray(self.weight**2 / self.weight_squares)

    @property
    def variance(self) -> Floats:
        """Of each mean, before any correction for few units."""
        return np.asarray(self.residual_squares / self.weight**2)

    @property
    def pooled_variance(self) -> float:
        """Of the difference, were both groups' units spread alike."""
        return float(self.residual_squares.sum() / self.weight_squares.sum() * (1 / self.units).sum())

    def variance_by_unit(self) -> Floats:
        """Of each mean, corrected for the number of units. A few stores can happen to be alike, so they are taken to
        differ at least as much as those of both groups do."""
        variance = self.variance * self.units / (self.units - 1)
        if self.units.min() < FEW_UNITS and variance.any():
            pooled = self.pooled_variance * self.units.sum() / (self.units.sum() - 2)
            return np.asarray(variance * max(1, pooled / variance.sum()))
        return np.asarray(variance)


def sums(sample: Sample, segment: Ints, count: int, adjusted: bool = False) -> Floats:
    """The sums behind `Moments`, as [segment, group, sum]. Segments that share no unit are pooled by adding them."""
    cell = 2 * segment + sample.treated
    counts = [np.bincount(cell, minlength=2 * count), np.bincount(cell, sample.y != 0, 2 * count)]
    w = sample.weight
    y = w * (sample.adjusted if adjusted else sample.y)
    if sample.unit is not None:
        pairs, pair = np.unique(sample.unit * (2 * count) + cell, return_inverse=True)
        cell = pairs % (2 * count)
        w = np.bincount(pair, w).astype(float)
        y = np.bincount(pair, y).astype(float)
    ww = w * w
    yy = y * y
    powers = [np.bincount(cell, part, 2 * count) for part in (w, y, ww, w * y, yy, ww * w, ww * y, w * yy, yy * y)]
    return np.stack(counts + powers, axis=1).reshape(count, 2, -1).astype(float)


def _newcombe(moments: Moments, by_unit: bool) -> tuple[float, float] | None:
    """The distances from a difference of rates down and up to Newcombe's (1998) limits, from two Wilson intervals.

    Weights and units enter as each group's effective size, and few units by Student's t (Korn and Graubard 1998).
    """
    rate = moments.mean
    variance = moments.variance
    z = Z
    if by_unit:
        if moments.units.min() < FEWEST_UNITS:
            return None
        variance = moments.variance_by_unit()
        z = float(stdtrit(welch_freedom(variance, moments.units), 0.975))
    spread = (rate * (1 - rate)).clip(0)
    size = np.divide(spread, variance, out=moments.units, where=(variance > 1e-18) & (spread > 1e-12))
    centre = (rate + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * np.sqrt(spread / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    below = rate - (centre - half)
    above = centre + half - rate
    return float(np.hypot(below[1], above[0])), float(np.hypot(above[1], below[0]))


def _welch(moments: Moments) -> tuple[float, float] | None:
    """The distances from a difference of means down and up to its limits: Welch's, widened for skew.

    A small group that happens to hold no big spender has a low mean and a small variance, so Welch's interval claims
    a gain too often. That side is therefore at least as long as shuffling the groups would make it. A gamma curve
    with the first three moments of both groups' residuals stands in for the shuffles.
    """
    if moments.buyers.min() < HIDDEN or moments.units.min() < FEWEST_UNITS:
        return None
    variance = moments.variance_by_unit()
    margin = float(stdtrit(welch_freedom(variance, moments.units), 0.975) * np.sqrt(variance.sum()))
    pooled_cube = moments.residual_cubes.sum() / moments.weight_cubes.sum()
    error = float(np.sqrt(moments.pooled_variance))
    if not error:
        return margin, margin
    control_cube, test_cube = pooled_cube * moments.weight_cubes / moments.weight**3
    skew = float(test_cube - control_cube) / error**3
    if abs(skew) < SLIGHTEST_SKEW:
        return margin, margin
    shape = 4 / min(abs(skew), GREATEST_SKEW) ** 2
    short_tail = (shape - gammaincinv(shape, 0.025)) / np.sqrt(shape)
    widened = max(margin, float(short_tail) * error)
    return (widened, margin) if skew < 0 else (margin, widened)


def difference_of(totals: Floats, sample: Sample, adjusted: bool = False) -> Difference:
    """The difference in one segment, from its `sums`."""
    moments = Moments.of(totals)
    present = moments.weight > 0
    uplift = low = high = None
    if present.all():
        uplift = float(moments.mean[1] - moments.mean[0])
        is_rate = sample.outcome == "response" and not adjusted
        if margins := _newcombe(moments, sample.unit is not None) if is_rate else _welch(moments):
            low = uplift - margins[0]
            high = uplift + margins[1]
    return Difference(
        treated=int(moments.rows[1]),
        control=int(moments.rows[0]),
        treated_buyers=int(moments.buyers[1]),
        control_buyers=int(moments.buyers[0]),
        treated_mean=moments.mean[1] if present[1] else None,
        control_mean=moments.mean[0] if present[0] else None,
        uplift=uplift,
        low=low,
        high=high,
        rough=bool(sample.outcome == "sales" and moments.buyers.min() < ROUGH),
    )


def differences(sample: Sample, segment: Ints, count: int, adjusted: bool = False) -> list[Difference]:
    return [difference_of(totals, sample, adjusted) for totals in sums(sample, segment, count, adjusted)]


def difference(sample: Sample, adjusted: bool = False) -> Difference:
    return differences(sample, np.zeros(len(sample.y), np.intp), 1, adjusted)[0]
