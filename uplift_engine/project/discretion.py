"""Results as others may see them: without notices' examples, and without a figure that is one customer's own."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from uplift_engine.cut_points import roughly
from uplift_engine.explore.results import Segment, Slice
from uplift_engine.messages import Notice
from uplift_engine.records import RARE
from uplift_engine.scoring.graph import Node
from uplift_engine.scoring.results import Scored
from uplift_engine.targeting.results import RankReadout
from uplift_engine.validation.results import Difference, Rank

Part = TypeVar("Part")


def rewritten(part: Part, rule: Callable[[Any], Any]) -> Part:
    """A copy with `rule` applied to every record in it, from the inside out. Models' graphs are left as they are."""
    found: Any = part
    if isinstance(part, BaseModel) and not isinstance(part, Node):
        found = rule(part.model_copy(update={name: rewritten(value, rule) for name, value in part}))
    elif isinstance(part, dict):
        found = {key: rewritten(value, rule) for key, value in part.items()}
    elif isinstance(part, tuple):
        found = tuple(rewritten(value, rule) for value in part)
    return found  # type: ignore[no-any-return]


def discreet(part: Part) -> Part:
    """Any records, with whatever rests on fewer than `RARE` customers rounded to two digits or left out."""

    def rule(record: Any) -> Any:
        change = _RULES.get(type(record))
        return record.model_copy(update=change(record)) if change else record

    return rewritten(part, rule)


Changes = dict[str, Any]


def _notice(notice: Notice) -> Changes:
    return {"examples": ()}


def _difference(difference: Difference) -> Changes:
    """Such a small group's mean sales have no interval. A rate only repeats its counts, so it stays."""
    if difference.low is not None:
        return {}
    treated = _group_mean(difference.treated_mean, difference.treated, difference.treated_buyers)
    control = _group_mean(difference.control_mean, difference.control, difference.control_buyers)
    if (treated, control) == (difference.treated_mean, difference.control_mean):
        return {}
    uplift = None if treated is None or control is None else treated - control
    return {"treated_mean": treated, "control_mean": control, "uplift": uplift}


def _group_mean(mean: float | None, customers: int, buyers: int) -> float | None:
    if mean is None or customers >= RARE or math.isclose(mean * customers, buyers):
        return mean
    return roughly(mean)


def _rank(rank: Rank) -> Changes:
    """Where the ranks so far hold one buyer, their extra sales are that buyer's."""
    changes: Changes = {}
    if rank.observed.treated + rank.observed.control < RARE:
        changes["predicted"] = roughly(rank.predicted)
    if rank.extra is not None and rank.top.low is None and rank.top.treated_buyers + rank.top.control_buyers == 1:
        changes["extra"] = roughly(rank.extra)
    return changes


def _segment(segment: Segment) -> Changes:
    return {"difference": _withheld(segment.difference)}


def _slice(piece: Slice) -> Changes:
    few = piece.observed.treated + piece.observed.control < RARE
    return {"observed": _withheld(piece.observed), "predicted": None if few else piece.predicted}


def _withheld(difference: Difference) -> Difference:
    """A value or range says who its customers are, so a group of a few shows no outcome there, even rounded."""
    changes: Changes = {}
    if difference.treated < RARE:
        changes |= {"treated_mean": None, "treated_buyers": 0}
    if difference.control < RARE:
        changes |= {"control_mean": None, "control_buyers": 0}
    if changes:
        changes |= {"uplift": None, "low": None, "high": None, "rough": False}
    return difference.model_copy(update=changes)


def _rank_readout(line: RankReadout) -> Changes:
    if min(line.contacted, line.control) >= RARE:
        return {}
    measures = dict(line.measures)
    for name, measure in line.measures.items():
        if name != "response" and measure.realised:
            realised = measure.realised.model_copy(update={"value": roughly(measure.realised.value)})
            measures[name] = measure.model_copy(update={"realised": realised, "gap": None})
    return {"measures": measures}


def _scored(scored: Scored) -> Changes:
    drift = []
    for column in scored.drift:
        filled = scored.total("customers") - column.missing
        drift.append(column.model_copy(update={"examples": (), "mean": column.mean if filled >= RARE else None}))
    ranks = [rank if rank.customers >= RARE else rank.model_copy(update={"mean_score": None}) for rank in scored.ranks]
    return {"drift": tuple(drift), "ranks": tuple(ranks)}


_RULES: dict[type, Callable[[Any], Changes]] = {
    Notice: _notice,
    Difference: _difference,
    Rank: _rank,
    Segment: _segment,
    Slice: _slice,
    RankReadout: _rank_readout,
    Scored: _scored,
}
