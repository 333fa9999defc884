"""How well a score orders uplift: the rank table, and on held-out rows the Qini."""

import numpy as np

from uplift_engine.records import Flags
from uplift_engine.validation.differences import difference, difference_of, differences, sums
from uplift_engine.validation.qini import Curve, qini
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.results import Assessment, Rank
from uplift_engine.validation.sample import Sample


def rank_table(ranking: Ranking, sample: Sample, count: int) -> tuple[Rank, ...]:
    ranks = ranking.ranks(count)
    sizes = np.bincount(ranks)
    predicted, depths = np.bincount(ranks, ranking.score) / sizes, sizes.cumsum() / len(ranks)
    totals = sums(sample, ranks, len(sizes))
    adjusted = None if sample.adjustment is None else differences(sample, ranks, len(sizes), adjusted=True)
    table = []
    for index, so_far in enumerate(totals.cumsum(axis=0)):
        # A store has customers in every rank, so the ranks' sums cannot be added.
        top = difference_of(so_far, sample) if sample.unit is None else difference(sample[ranks <= index])
        table.append(
            Rank(
                rank=index + 1,
                predicted=predicted[index],
                observed=difference_of(totals[index], sample),
                adjusted=adjusted[index] if adjusted else None,
                depth=depths[index],
                top=top,
                extra=None if top.uplift is None else top.uplift * so_far[1, 2],
            )
        )
    return tuple(table)


def assess(ranking: Ranking, sample: Sample, count: int = 10, campaigns: dict[str, Flags] | None = None) -> Assessment:
    """For rows that the score never saw. `campaigns` marks the rows of each campaign."""
    ranks = rank_table(ranking, sample, count)
    thin = len(ranks) > 5 and any(rank.observed.rough for rank in ranks)
    each = {}
    for name, rows in (campaigns or {}).items():
        if rows.any() and (found := qini(ranking.among(rows), sample[rows])):
            each[name] = difference(sample[rows]), found
    return Assessment(
        outcome=sample.outcome,
        ranks=ranks,
        fifths=rank_table(ranking, sample, 5) if thin else (),
        qini=qini(ranking, sample),
        folds=tuple(Curve(within, sample[rows]).area for rows, within in ranking.folds),
        campaigns=dict(sorted(each.items())),
    )
