"""Which variables change the uplift, one at a time: net information value, and the spread of uplift."""

from itertools import chain, zip_longest

import numpy as np
from scipy.linalg import hadamard

from uplift_engine.compiled import compiled, in_parallel
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.partition import lots
from uplift_engine.explore.options import ScreeningOptions
from uplift_engine.explore.ranges import ranges
from uplift_engine.explore.results import Screened, Screening, Slice
from uplift_engine.records import Flags, Floats, Ints, Outcome
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.validation.differences import ROUGH, SUMS_TO_SQUARES, difference_of, sums

PARTS = 8  # of the rows, which combine into seven pairs of halves
PACKETS, SHUFFLES = 500, 400
SMALLEST = 10  # test, and control, customers under which a bin does not count in the spread


def evidence(table: Floats) -> tuple[Floats, Floats]:
    """NWOE = ln(a/b) - ln(c/d) and its weight ad - bc (Larsen 2010), from `sums` as [..., bin, group, sum].

    a, b, c and d are a bin's shares of all test responders, test non-responders, control responders and control
    non-responders. A bin that lacks one of the four gives no evidence.
    """
    yes, no = table[..., 3], table[..., 2] - table[..., 3]
    whole = np.minimum(yes, no).min(axis=-1, keepdims=True) > 1e-9
    yes, no = (np.where(whole, n / np.maximum(n.sum(axis=-2, keepdims=True), 1e-9), 1) for n in (yes, no))
    ad, bc = yes[..., 1] * no[..., 0], no[..., 1] * yes[..., 0]
    return np.log(ad / bc), ad - bc


def information(table: Floats) -> Floats:
    """NIV = 10 · sum(weight · NWOE)."""
    return np.asarray(10 * np.multiply(*evidence(table)).sum(axis=-1))


def penalty(table: Floats, one: Floats, other: Floats) -> float:
    """10 · sum(|weight| · |NWOE on some rows - NWOE on others|), averaged over the pairs that are given."""
    return float(10 * (np.abs(evidence(table)[1] * (evidence(one)[0] - evidence(other)[0]))).sum(axis=-1).mean())


def _departures(table: Floats, counted: Flags) -> tuple[Floats, Floats, Floats]:
    """Each bin's share of the customers, its uplift less everyone's, and the variance of its uplift.

    A thin group without a responder seems to have no variance. So it is pooled over both groups, and drawn towards
    everyone's where the bin has few buyers.
    """
    buyers, w, y, ww, wy, yy = (table[..., at] for at in range(1, 7))
    share = w.sum(axis=-1) * (w > 1e-9).all(axis=-1) * counted
    share, w = share / np.maximum(share.sum(axis=-1, keepdims=True), 1e-9), np.maximum(w, 1e-9)
    mean = y / w
    uplift = mean[..., 1] - mean[..., 0]
    pooled = (yy - 2 * mean * wy + mean**2 * ww).clip(0).sum(axis=-1) / np.maximum(ww.sum(axis=-1), 1e-9)
    trust = buyers.sum(axis=-1) / (buyers.sum(axis=-1) + ROUGH)
    pooled = trust * pooled + (1 - trust) * (share * pooled).sum(axis=-1, keepdims=True)
    variance = np.where(share > 0, pooled * (ww / w**2).sum(axis=-1), 0)
    return share, uplift - (share * uplift).sum(axis=-1, keepdims=True), variance


def _variation(table: Floats, shuffled: Floats) -> tuple[float, Floats]:
    """sum(share · (uplift - everyone's)²), as observed and in each shuffle.

    Shuffling evens out the noise between bins, so each bin's is put back: large spenders may gather in one of them.
    """
    counted = table[:, :, 0].min(axis=1) >= SMALLEST
    share, departure, variance = _departures(table, counted)
    _, by_chance, even = _departures(shuffled, counted)
    by_chance *= np.sqrt(np.divide(variance, even.mean(axis=0), out=np.zeros(len(share)), where=even.any(axis=0)))
    by_chance -= (share * by_chance).sum(axis=1, keepdims=True)
    return float(share @ departure**2), (share * by_chance**2).sum(axis=1)


def _shuffled(packets: Floats, sizes: Floats, seed: tuple[int, ...]) -> Floats:
    """The tables of a variable with bins of these sizes, when shuffled among the customers.

    The rows are summed once into small random packets, and each shuffle deals those out, at least one to a bin.
    """
    ends = np.maximum(sizes / sizes.sum() * PACKETS, 1.2 * (sizes > 0)).cumsum()
    places = np.searchsorted(ends / ends[-1] * PACKETS, np.arange(PACKETS) + 0.5)
    state = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    tables = _dealt(packets.reshape(PACKETS, -1), places, len(sizes), state)
    # With the shuffles side by side in memory, sums over bins and groups are several times as quick.
    return np.asfortranarray(tables.reshape(SHUFFLES, len(sizes), *packets.shape[1:]))


@compiled
def _dealt(packets: Floats, places: Ints, bins: int, state: np.uint64) -> Floats:
    """Fisher-Yates shuffles, drawn from the high bits of Knuth's MMIX generator, each summed by bin."""
    tables = np.zeros((SHUFFLES, bins, packets.shape[1]))
    for table in tables:
        for last in range(PACKETS - 1, -1, -1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            drawn = ((state >> np.uint64(32)) * np.uint64(last + 1)) >> np.uint64(32)
            place = places[drawn]
            places[drawn], places[last] = places[last], place
            for at in range(packets.shape[1]):
                table[place, at] += packets[last, at]
    return tables


def _thresholds(shuffled: Floats) -> Floats:
    """From [variable, shuffle]: a level for each, such that any variable passes its own in 5% of shuffles.

    This is Westfall and Young's (1993) largest standardised statistic, on square roots, which are nearly normal.
    """
    roots = np.sqrt(shuffled.clip(0))
    mean, deviation = roots.mean(axis=1), roots.std(axis=1) + 1e-12
    return np.asarray((mean + deviation * np.quantile(((roots.T - mean) / deviation).max(axis=1), 0.95).clip(0)) ** 2)


def _signed_root(value: float) -> float:
    return float(np.sign(value) * np.sqrt(abs(value)))


def screen(
    campaign: Campaign, rows: Ints, outcome: Outcome, count: int, seed: int, other: Ints | None = None
) -> Screening:
    """Measure every predictor on these rows, in `count` bins. `other` rows give only `Screened.other_penalty`."""
    sample = campaign.sample(rows, outcome)
    part, halves = (campaign.lots(rows, (seed, 0, 1)) * PARTS).astype(np.intp), (hadamard(PARTS)[1:] > 0).astype(float)
    packet = lots(np.zeros(len(rows), np.intp), sample.unit, (seed, 0, 3)) * PACKETS  # a shuffle ignores groups
    packets = sums(sample, packet.astype(np.intp), PACKETS)[..., :SUMS_TO_SQUARES]
    binary = outcome == "response"

    def measured(name: str) -> tuple[Screened, Floats, Floats]:
        bins, names = ranges(campaign.data, name, rows, count, exact=True)
        parts = sums(sample, part * bins.count + bins.codes, PARTS * bins.count).reshape(PARTS, bins.count, 2, -1)
        table = parts.sum(axis=0)
        sizes = table[:, :, 0].sum(axis=1)
        shuffled = _shuffled(packets, sizes, (seed, 0, 2, campaign.predictors.index(name)))
        observed, by_chance = _variation(table, shuffled)
        nwoe, _ = evidence(table)
        known = binary & (table[:, :, 1] > 0).all(axis=1) & (table[:, :, 1] < table[:, :, 0]).all(axis=1)
        slices = [
            Slice(name=names[at], observed=difference_of(table[at], sample), nwoe=nwoe[at] if known[at] else None)
            for at in np.flatnonzero(sizes)
        ]
        found = Screened(column=name, slices=tuple(slices), spread=_signed_root(observed - by_chance.mean()))
        if not binary:
            return found, by_chance, np.zeros(SHUFFLES)
        half = np.tensordot(halves, parts, 1)
        figures = {"niv": float(information(table)), "penalty": penalty(table, half, table - half)}
        if other is not None:
            codes = evaluate([bins.node(np.arange(bins.count, dtype=float))], campaign.data, other)[0].astype(np.intp)
            figures["other_penalty"] = penalty(table, table, sums(campaign.sample(other, outcome), codes, bins.count))
        return found.model_copy(update=figures), by_chance, information(shuffled)

    if not campaign.predictors:
        return Screening(outcome=outcome, customers=len(rows), variables=())
    variables, spreads, nivs = zip(*in_parallel(measured, campaign.predictors), strict=True)
    excess = (_thresholds(np.array(spreads)) - np.mean(spreads, axis=1)).clip(0)
    noise = zip(np.sqrt(excess).tolist(), _thresholds(np.array(nivs)).tolist(), strict=True)
    found = [
        variable.model_copy(update={"spread_noise": spread, "niv_noise": niv if binary else None})
        for variable, (spread, niv) in zip(variables, noise, strict=True)
    ]
    return Screening(outcome=outcome, customers=len(rows), variables=tuple(found))


def chosen(found: dict[Outcome, Screening], options: ScreeningOptions) -> list[str]:
    """The top variables. Models of both outcomes share them, so those that clearly change the other outcome's uplift
    take every second place."""
    deciding = found[options.outcome(tuple(found))]
    other = [v for each in found.values() if each is not deciding for v in each.ordered("spread") if v.clear_spread]
    turns = chain.from_iterable(zip_longest(deciding.best(options.by), other))
    return list(dict.fromkeys(variable.column for variable in turns if variable))[: options.keep]


def kept_predictors(campaign: Campaign, rows: Ints, options: ScreeningOptions, seed: int) -> tuple[str, ...]:
    """The predictors that a model of these training rows may use, in their usual order."""
    if options.keep is None or options.keep >= len(campaign.predictors) or not len(rows):
        return campaign.predictors
    best = chosen(
        {outcome: screen(campaign, rows, outcome, options.bins, seed) for outcome in campaign.outcomes}, options
    )
    return tuple(name for name in campaign.predictors if name in best)
