"""Each offer's uplift within the values or ranges of one column."""

from itertools import pairwise

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import BLANK, OTHER, binned, edges_of, in_ranges, shown
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import numbers
from uplift_engine.data.filters import limit
from uplift_engine.explore.results import Breakdown, Segment
from uplift_engine.messages import UpliftError
from uplift_engine.records import Ints
from uplift_engine.validation.differences import differences

VALUES = 50  # of a category, which get a line each
FEW_NUMBERS = 12  # up to so many distinct numbers or dates get a line each
RANGES = 5  # for more of them


def breakdown(campaign: Campaign, column: str, cuts: tuple[str, ...] | str = ()) -> Breakdown:
    column, rows = campaign.data.find(column), campaign.rows()
    cuts = tuple(cuts.split(";" if ";" in cuts else ",")) if isinstance(cuts, str) else cuts
    segment, names = _segments(campaign, column, rows, tuple(cut for cut in cuts if cut.strip()))
    found = []
    for offer, against in campaign.pairs():
        among = np.isin(campaign.group[rows], (offer, against))
        for outcome in campaign.outcomes:
            each = differences(campaign.sample(rows[among], outcome, offer), segment[among], max(names) + 1)
            labels = {"offer": campaign.names[offer], "against": campaign.names[against]}
            found += [
                Segment(name=name, outcome=outcome, difference=each[code], **labels)
                for code, name in names.items()
                if each[code].treated or each[code].control
            ]
    return Breakdown(column=column, segments=tuple(found))


def _segments(campaign: Campaign, column: str, rows: Ints, cuts: tuple[str, ...]) -> tuple[Ints, dict[int, str]]:
    """A code for each row, and the codes' names in the order to show them."""
    data, kind = campaign.data, campaign.data.kind(column)
    if kind == "text" or column == campaign.roles.id:
        raise UpliftError(f"'{column}' names single customers, so results cannot be shown by it.")
    if kind == "category":
        bins = binned(data, column, rows, VALUES)
        order = [*sorted(range(len(bins.labels)), key=lambda code: bins.labels[code].lower()), -2, -1]
        return bins.codes, {code % bins.count: bins.describe(np.array([code])) for code in order}
    values = numbers(data.table[column])[rows]
    is_date = kind == "date"
    if cuts:
        starts = np.unique([limit(data, column, cut) for cut in cuts])
        texts = [shown(start, is_date) for start in starts]
        names = [f"under {texts[0]}", *(f"{a} to under {b}" for a, b in pairwise(texts)), f"{texts[-1]} and over"]
        codes = np.where(np.isnan(values), len(names), np.searchsorted(starts, values, side="right"))
        return codes, dict(enumerate([*names, BLANK]))
    ordered = Ordered.of(values, data.customers(rows))
    distinct = np.unique(ordered.values)
    if 0 < len(distinct) <= FEW_NUMBERS:
        shared = distinct[ordered.shared(distinct)]
        codes = np.where(np.isin(values, shared), np.searchsorted(shared, values), len(shared))
        codes[np.isnan(values)] = len(shared) + 1
        return codes, dict(enumerate([*(shown(value, is_date) for value in shared), OTHER, BLANK]))
    edges = edges_of(ordered, RANGES)
    bins = in_ranges(data, column, values, edges if is_date else ordered.rounder(edges))
    return bins.codes, {code: bins.describe(np.array([code])) for code in range(bins.count)}
