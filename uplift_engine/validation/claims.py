"""What may be claimed after looking at many differences: which ranks gain, lose, or depart from their prediction."""

from collections.abc import Mapping
from statistics import NormalDist, fmean

from uplift_engine.validation.results import Assessment, Difference, Rank

NEARLY_ALL = 0.9


def sign_among(difference: Difference, looks: int, against: float = 0) -> int:
    """The side of `against` on which the uplift stays after looking at this many differences.

    Bonferroni: each side of the 95% interval is stretched by z(1 - 0.025 / looks) / z(0.975). A rough interval proves
    nothing.
    """
    uplift, low, high = difference.uplift, difference.low, difference.high
    if uplift is None or low is None or high is None or difference.rough:
        return 0
    stretch = NormalDist().inv_cdf(0.025 / looks) / NormalDist().inv_cdf(0.025)
    return (uplift - against > stretch * (uplift - low)) - (uplift - against < stretch * (uplift - high))


def claimed_sign(effect: Difference, offers: int) -> int:
    """Whether one of this many offers raised (1) or lowered (-1) an outcome. Of seven useless offers, one in four
    campaigns has some whose own interval is clear of zero."""
    return sign_among(effect.model_copy(update={"rough": False}), offers)


def harmed(assessment: Assessment) -> list[Rank]:
    """The ranks where contact clearly does harm. An unproven ranking singles out nobody."""
    if assessment.qini is None or assessment.qini.verdict == "unproven":
        return []
    ranks = assessment.ranks
    return [r for r in ranks if (r.observed.uplift or 0) < 0 and sign_among(r.adjusted or r.observed, len(ranks)) < 0]


def enough(assessment: Assessment) -> Rank | None:
    """The first rank down to which contact clearly gains, harms no rank, and brings nearly all that any depth does."""
    ranks = assessment.ranks
    peak, end = max(rank.extra or 0 for rank in ranks), min(rank.rank for rank in (*harmed(assessment), ranks[-1]))
    clear = (rank for rank in ranks[: end - 1] if sign_among(rank.top, len(ranks)) > 0)
    return next((rank for rank in clear if (rank.extra or 0) >= NEARLY_ALL * peak), None)


def customer_type(own: Difference, narrow: Difference, usual: float, looks: int) -> str | None:
    """The type of Gubela et al.'s (2018) table 1 that a rank's responses show; `usual` is everyone's control rate.

    Sure things and lost causes need an uplift that is shown to be small, not merely one that is unproven.
    """
    if sign := sign_among(narrow, looks):
        return "Persuadables" if sign > 0 else "Do-not-disturbs"
    if narrow.low is None or narrow.high is None or own.control_mean is None or own.treated_mean is None:
        return None
    if max(-narrow.low, narrow.high) > max(own.control_mean, usual) / 4:
        return None
    if min(own.control_mean, own.treated_mean) >= 1.5 * usual:
        return "Sure things"
    return "Lost causes" if max(own.control_mean, own.treated_mean) <= usual / 2 else None


def best_of(pairs: Mapping[tuple[str, str], Difference]) -> str | None:
    """The offer that beats every other, allowing for the number of pairs. Each difference is first minus second."""
    signs = {pair: sign_among(difference, len(pairs)) for pair, difference in pairs.items()}
    ahead = {name for pair in pairs for name in pair}
    ahead -= {first for (first, _), sign in signs.items() if sign <= 0}
    return next(iter(ahead - {second for (_, second), sign in signs.items() if sign >= 0}), None)


def over_campaigns(assessment: Assessment) -> tuple[float, float, float]:
    """The mean uplift, Qini and Q_pct. Each campaign counts once, as each shop does in Gubela et al. (2018)."""
    each = [(one.uplift or 0, qini.value, qini.q_pct) for one, qini in assessment.campaigns.values()]
    uplift, area, q_pct = map(fmean, zip(*each, strict=True))
    return uplift, area, q_pct
