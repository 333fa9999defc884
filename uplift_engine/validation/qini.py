"""The Qini curve, the area under it, and the verdict on a ranking."""

from collections.abc import Sequence

import numpy as np

from uplift_engine.cut_points import roughly
from uplift_engine.records import Floats
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.results import Qini, Verdict
from uplift_engine.validation.sample import Sample
from uplift_engine.validation.units import Z


class Curve:
    """q(f) = rT - rC·nT/nC among the top fraction f (Radcliffe 2007), with r the summed outcome and n the customers.

    It runs straight across ties, and from the origin to the first control customer. `area` lies between q and its
    chord, per test customer.
    """

    def __init__(self, ranking: Ranking, sample: Sample, adjusted: bool = True) -> None:
        self.ranking, self.sample, self.y = ranking, sample, sample.adjusted if adjusted else sample.y
        cell, cells = 2 * ranking.block + sample.treated, 2 * len(ranking.sizes)
        self.n, self.r = (
            np.bincount(cell, part, cells).reshape(-1, 2).T.cumsum(axis=1)
            for part in (sample.weight, sample.weight * self.y)
        )
        seen = self.n[0] > 0
        self.per_control = np.divide(1, self.n[0], out=np.zeros(len(seen)), where=seen)
        self.depth = ranking.sizes.cumsum() / len(self.y)
        self.gain = self.r[1] - self.r[0] * self.per_control * self.n[1]
        first = seen.argmax()
        self.gain[:first] = self.gain[first] * self.depth[:first] / self.depth[first]
        # The trapezoid rule less the chord, as a weight on each point of the curve.
        widths = np.diff(self.depth, prepend=0)
        self.rule = (widths + np.append(widths[1:], -1)) / 2 / max(self.n[1, -1], 1e-12)
        self.rule[first] += (self.rule[:first] * self.depth[:first]).sum() / self.depth[first]
        self.rule[:first] = 0
        self.area = float((self.rule * self.gain).sum())

    def at(self, depths: Floats) -> Floats:
        return np.asarray(np.interp(depths, np.append(0, self.depth), np.append(0, self.gain)))

    def drawn(self, depths: Floats) -> tuple[float, ...]:
        """The curve for a chart. While it rests on one buyer it could show their sales, so there it is rounded."""
        gains = self.at(depths).tolist()
        if self.sample.outcome != "sales":
            return tuple(gains)
        so_far = np.bincount(self.ranking.block, self.y != 0).cumsum()
        buyers = np.interp(depths, np.append(0, self.depth), np.append(0, so_far))
        return tuple(roughly(gain) if count < 2 else gain for gain, count in zip(gains, buyers, strict=True))

    def _onwards(self, values: Floats | float) -> Floats:
        """For each customer, the rule's sum of `values` over the depths that include them."""
        return np.asarray((self.rule * values)[::-1].cumsum()[::-1][self.ranking.block])

    def influence(self) -> Floats:
        """The derivative of `area` by each row's weight, the row's push on the depths of the others included."""
        control_mean, ratio, total = self.r[0] * self.per_control, self.n[1] * self.per_control, self.n[1, -1]
        in_test = self.y * self._onwards(1) - self._onwards(control_mean) - self.area / total
        in_control = self._onwards(ratio * control_mean) - self.y * self._onwards(ratio)
        middle = (self.gain - np.diff(self.gain, prepend=0) / 2)[self.ranking.block]
        push = (middle - middle.mean()) / (len(middle) * total)
        return np.asarray(self.sample.weight * np.where(self.sample.treated, in_test, in_control) + push)

    def shuffled(self) -> Floats:
        """What each row adds to `area` by being in test, up to a factor, on outcomes centred within group."""
        means = self.r[:, -1] / self.n[:, -1]
        centred = self.y - np.where(self.sample.treated, means[1], means[0])
        so_far = (self.r - means[:, None] * self.n).sum(axis=0) / np.maximum(self.n.sum(axis=0), 1e-12)
        return np.asarray(self.sample.weight * (centred * self._onwards(1) - self._onwards(so_far)))

    def permutation_p(self) -> float:
        """One-sided, in the direction of `area`, from shuffling the groups."""
        values = self.shuffled()
        return self.sample.permutation_p(values if self.area >= 0 else -values)


def standard_error(influence: Floats, ranking: Ranking, sample: Sample) -> float:
    """Folds share their training rows, which doubles the variance of a pooled figure on noise."""
    return float(np.sqrt(sample.variance(influence) * (2 if ranking.folds else 1)))


def q_pct(deciles: Sequence[float] | Floats, treated: float) -> float:
    """Gubela et al.'s (2018) Q_pct: 1000 · sum over k of (q(k/10) - q(1)·k/10) / test customers."""
    gains = np.asarray(deciles, float)
    return float(1000 * (gains - gains[-1] * np.arange(1, 11) / 10).sum() / treated)


def qini(ranking: Ranking, sample: Sample) -> Qini | None:
    """`reliable` needs both the interval above zero and p < 0.025; the interval alone passes heavy-tailed noise."""
    curve = Curve(ranking, sample)
    if not curve.n[:, -1].all():
        return None
    plain = curve if sample.adjustment is None else Curve(ranking, sample, adjusted=False)
    error, p = standard_error(curve.influence(), ranking, sample), curve.permutation_p()
    verdict: Verdict = "unproven"
    if abs(curve.area) > max(Z * error, 1e-12) and p < 0.025:
        verdict = "reliable" if curve.area > 0 else "reversed"
    gains = plain.at(np.linspace(0, 1, 101))
    return Qini(
        value=curve.area,
        error=error,
        low=curve.area - Z * error,
        high=curve.area + Z * error,
        p=p,
        verdict=verdict,
        plain=plain.area,
        q_pct=q_pct(gains[10::10], plain.n[1, -1]),
        curve=plain.drawn(np.linspace(0, 1, 101)),
    )
