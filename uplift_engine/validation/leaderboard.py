"""Which of many models rank better than chance, and which differ from each other.

A p is the larger of two: the normal one from influence values, and the permutation one, which follows a few large
sales. It is then multiplied by the number of tests of its kind (Bonferroni), which holds however alike the models are.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from uplift_engine.compiled import in_parallel
from uplift_engine.records import Floats, Ints
from uplift_engine.validation.qini import Curve, standard_error
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.results import Board, Contrast, Qini, Standing, normal_p
from uplift_engine.validation.sample import Sample
from uplift_engine.validation.units import Z


@dataclass(frozen=True, eq=False)
class Entry:
    """A model's Qini, and each customer's part in it."""

    ranking: Ranking
    area: float
    influence: Floats
    shuffled: Floats

    @classmethod
    def of(cls, ranking: Ranking, sample: Sample) -> "Entry":
        curve = Curve(ranking, sample)
        return cls(ranking, curve.area, curve.influence(), curve.shuffled())


def contrast(first: Entry, second: Entry, sample: Sample, tests: int) -> Contrast:
    """On the same customers, so their luck cancels: the variance is that of the difference in influence values."""
    gap, error = first.area - second.area, standard_error(first.influence - second.influence, first.ranking, sample)
    p = 2 * tests * normal_p(gap, error)
    if p < 1:
        apart = first.shuffled - second.shuffled
        p = max(p, 2 * tests * sample.permutation_p(apart if gap > 0 else -apart))
    return Contrast(gap=gap, low=gap - Z * error, high=gap + Z * error, p=min(p, 1), same=gap == error == 0)


def board(
    scores: Mapping[str, Floats],
    qinis: Mapping[str, Qini],
    sample: Sample,
    fold: Ints | None,
    champion: str | None,
    baseline: str | None,
    tests: int,
) -> Board:
    """`tests` counts every ranking that could be called reliable, on this board and the project's others.

    The leader is picked after the results, so a test against it allows for every pair that could have been picked.
    """
    order, count = sorted(qinis, key=lambda name: -qinis[name].value), len({qini.value for qini in qinis.values()})
    others, pairs = max(count - 1, 1), max(count * (count - 1) // 2, 1)
    rivals = [(champion, others), (baseline, others), (order[0], pairs)]
    held = {name: Entry.of(Ranking(scores[name], fold), sample) for name in dict(rivals) if name}

    def standing(name: str) -> Standing:
        own, (verdict, p) = held.get(name) or Entry.of(Ranking(scores[name], fold), sample), qinis[name].among(tests)
        found = [
            contrast(own, held[rival], sample, many) if rival and rival != name else None for rival, many in rivals
        ]
        return Standing(name=name, verdict=verdict, p=p, champion=found[0], baseline=found[1], leader=found[2])

    return Board(standings=tuple(in_parallel(standing, order)), champion=champion, baseline=baseline, tests=tests)
