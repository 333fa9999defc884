"""Which columns predict the group."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc

from uplift_engine.compiled import in_parallel
from uplift_engine.data.design.candidates import Candidate
from uplift_engine.data.design.chance import LEVEL, THINNEST
from uplift_engine.records import Flags, Floats, Ints

TENTHS = 10
TELLING = 0.05  # the p up to which a column is named as part of a difference that only all together show
BLOCK = 20_000  # rows multiplied at a time


@dataclass(frozen=True, eq=False)
class OfferAndControl:
    """One offer and control, under the hypothesis that each customer's chance of the offer is as given."""

    rows: Ints
    treated: Flags
    chance: Floats
    residual: Floats  # T - e, less what a wrong overall share would add
    variance: Floats

    @classmethod
    def of(cls, group: Ints, chances: Floats, weight: Floats, among: Flags, offer: int) -> "OfferAndControl":
        rows = np.flatnonzero(among & ((group == 0) | (group == offer)))
        treated = group[rows] == offer
        chance = chances[rows, offer] / (chances[rows, 0] + chances[rows, offer])
        scale = weight[rows] / weight[rows].max(initial=1e-12)
        spread = scale * chance * (1 - chance)
        residual = scale * (treated - chance)
        residual -= spread * residual.sum() / max(spread.sum(), 1e-12)
        return cls(rows, treated, chance, residual, scale * spread)


@dataclass(frozen=True, eq=False)
class Imbalance:
    """What one column shows."""

    p: float
    strength: float  # the largest chi-square less its degrees of freedom, which orders columns whose p is 0
    trend: Floats | None  # for an ordered column, each bin's place from -1/2 to 1/2


def _imbalance(candidate: Candidate, pair: OfferAndControl) -> Imbalance:
    """Three score tests share the level: of the column's tenths or values, of its trend, and of any bin that lies
    wholly in one group."""
    codes = candidate.codes[pair.rows].astype(np.intp)
    total = np.bincount(codes, pair.residual, candidate.count)
    variance = np.bincount(codes, pair.variance, candidate.count)
    pool = np.arange(candidate.count)
    trend = None
    tests = []
    if candidate.ordered and variance[:-1].sum() > 0:
        middles = (variance[:-1].cumsum() - variance[:-1] / 2) / variance[:-1].sum()
        trend = np.append(middles - 0.5, 0)
        if np.count_nonzero(variance[:-1]) > TENTHS:
            pool[:-1] = np.minimum(middles * TENTHS, TENTHS - 1)
        if np.count_nonzero(variance[:-1]) > 2:
            tests.append((float(trend @ total) ** 2 / max(float(trend**2 @ variance), 1e-12), 1))
    pool = np.where(np.bincount(pool, variance)[pool] < THINNEST, candidate.count, pool)
    pooled_total = np.bincount(pool, total)
    pooled_variance = np.bincount(pool, variance)
    if (full := pooled_variance >= THINNEST).sum() > 1:
        tests.append((float((pooled_total[full] ** 2 / pooled_variance[full]).sum()), int(full.sum()) - 1))
    chances = [_one_sided_p(codes, candidate.count, pair), *(chdtrc(df, chi) for chi, df in tests)]
    strength = max((chi - df for chi, df in tests), default=0)
    return Imbalance(min(1.0, len(chances) * float(min(chances))), strength, trend)


def _one_sided_p(codes: Ints, count: int, pair: OfferAndControl) -> float:
    """The exact chance that some bin lies wholly in one group. It finds a few VIPs, whom the chi-square misses."""
    sizes = np.bincount(2 * codes + pair.treated, minlength=2 * count).reshape(count, 2)
    one_sided = (sizes > 0).sum(axis=1) == 1
    if not one_sided.any():
        return 1.0
    rows = one_sided[codes]
    own = np.where(pair.treated[rows], pair.chance[rows], 1 - pair.chance[rows])
    return float(np.exp(np.bincount(codes[rows], np.log(own.clip(1e-12))).min()) * np.count_nonzero(sizes.any(axis=1)))


def _trends_together_p(candidates: Mapping[str, Candidate], trends: dict[str, Floats], pair: OfferAndControl) -> float:
    """The score test of all trends at once, which finds an assignment by a score of many columns."""
    scores = np.zeros(len(trends))
    gram = np.zeros((len(trends), len(trends)))
    for start in range(0, len(pair.rows), BLOCK):
        part = slice(start, start + BLOCK)
        rows = pair.rows[part]
        block = np.array(
            [trend.astype(np.float32).take(candidates[name].codes[rows]) for name, trend in trends.items()]
        )
        scores += block @ pair.residual[part].astype(np.float32)
        block *= np.sqrt(pair.variance[part], dtype=np.float32)
        gram += block @ block.T
    sizes, axes = np.linalg.eigh(gram)
    real = sizes > 1e-4 * sizes[-1]
    return float(chdtrc(real.sum(), ((scores @ axes[:, real]) ** 2 / sizes[real]).sum())) if real.any() else 1.0


def uneven(
    candidates: Mapping[str, Candidate],
    group: Ints,
    chances: Floats,
    weight: Floats,
    among: Flags,
    level: float = LEVEL,
) -> list[str]:
    """The columns that predict the group beyond `chances` (a row per customer), the strongest first.

    The offers share the level. So do the columns one by one, by Bonferroni's rule, and all their trends together.
    """
    offers = range(1, chances.shape[1])
    level /= 2 * len(offers)
    strength: dict[str, float] = {}
    for offer in offers if candidates else ():
        pair = OfferAndControl.of(group, chances, weight, among, offer)
        found = in_parallel(partial(_imbalance, pair=pair), candidates.values())
        each = dict(zip(candidates, found, strict=True))
        named = [name for name, one in each.items() if one.p * len(each) < level]
        trends = {name: one.trend for name, one in each.items() if one.trend is not None}
        if not named and len(trends) > 1 and _trends_together_p(candidates, trends, pair) < level:
            telling = max(TELLING, min(each[name].p for name in trends))
            named = [name for name in trends if each[name].p <= telling]
        for name in named:
            strength[name] = max(strength.get(name, -np.inf), each[name].strength)
    return sorted(strength, key=lambda name: -strength[name])
