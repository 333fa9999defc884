"""Models of the uplift itself, fitted by the R-loss (Nie and Wager 2021) on some scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from uplift_engine.methods.additive import Terms
from uplift_engine.methods.crossed import Crossed, Frame
from uplift_engine.records import Flags, Floats
from uplift_engine.trees.grower import Growth
from uplift_engine.validation.sample import Sample


@dataclass(frozen=True, eq=False)
class Effect:
    """The loss is the sum of weight · (residual - z · scale · f(X))², with z = T - e, and the uplift is scale · f."""

    treated: Flags
    z: Floats
    residual: Floats
    weight: Floats
    scale: Crossed | None = None

    @classmethod
    def of(cls, sample: Sample, residual: Floats) -> "Effect":
        return cls(sample.treated, np.subtract(sample.treated, sample.share), residual, sample.weight)

    def weighted(self, variance: Floats, floor: float) -> "Effect":
        """By the inverse of the noise's variance. That is only a guess, so `floor` times its mean is added."""
        return replace(self, weight=self.weight / (variance + floor * variance.mean())) if variance.any() else self

    def scaled(self, scale: Crossed, power: int = 1) -> "Effect":
        """With the uplift in proportion to `scale`, and the noise's variance to a power of it."""
        return replace(self.weighted(np.abs(scale.held) ** power, 0.1), scale=scale) if scale.held.any() else self

    @cached_property
    def parts(self) -> tuple[Floats, Floats, float]:
        """The loss's slope and curvature at the best constant f, and that constant."""
        z = self.z if self.scale is None else self.z * self.scale.held
        total, curve = self.weight * z * self.residual, self.weight * z**2
        level, unit = total.sum() / curve.sum(), curve[curve > 0].mean()
        return (total - curve * level) / unit, curve / unit, float(level)

    @property
    def level(self) -> float:
        return self.parts[2]

    @property
    def noise(self) -> float:
        """The variance of a sum of slopes, per unit of curvature."""
        total, curve, _ = self.parts
        return max(float(total @ total / curve.sum()), 1e-30)

    def _uplift(self, varying: Crossed) -> Crossed:
        return varying + self.level if self.scale is None else (varying + self.level) * self.scale

    def additive(self, terms: Terms, relevance: Floats) -> Crossed:
        return self._uplift(terms.fit(*self.parts[:2], self.noise, relevance))

    def forest(self, frame: Frame, growth: Growth, count: int, chances: Floats | None = None) -> Crossed:
        grower = frame.grower(self.treated, growth, chances)
        return self._uplift(frame.forest(grower, *self.parts[:2], count))

    def boosted(self, frame: Frame, growth: Growth, rate: float, chances: Floats) -> Crossed:
        grower = frame.grower(self.treated, growth, chances)
        found = frame.boosted(grower, lambda f, total, h: (total - h * f, h), self.parts[:2], rate, (50, 450))
        return self._uplift(found)

    def along(self, score: Crossed) -> Crossed:
        """A straight line in one score, with its slope shrunk by t²/(t² + 1)."""
        total, curve, _ = self.parts
        centred = score + -float(curve @ score.held / curve.sum())
        right, precision = total @ centred.held, curve @ centred.held**2 + 1e-30
        return self._uplift(centred * float(right / precision * right**2 / (right**2 + precision * self.noise)))
