"""Promised against realised: a targeted campaign's results, rank by rank, beside what validation showed."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from uplift_engine.messages import Notice, UpliftError, counted
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Ints
from uplift_engine.targeting.economics import (
    lacking,
    modelled_offers,
    money_model,
    response_rates,
    typical_costs,
    valued,
)
from uplift_engine.targeting.results import Comparison, OfferReadout, Range, RankReadout, Readout
from uplift_engine.validation.results import Difference

if TYPE_CHECKING:
    from uplift_engine.data.campaign import Campaign
    from uplift_engine.project.project import Project
    from uplift_engine.validation.sample import Sample


def _range(found: Difference) -> Range | None:
    return None if found.uplift is None else Range(value=found.uplift, low=found.low, high=found.high)


def _sum(parts: Sequence[Range | None], weights: Sequence[float]) -> Range | None:
    """Of independent parts. The distances to each end add in squares (Zou and Donner 2008)."""
    value, sides = 0.0, []
    for part, weight in zip(parts, weights, strict=True):
        if part is None:
            return None
        value += weight * part.value
        if part.low is not None and part.high is not None:
            sides.append(sorted(weight * (end - part.value) for end in (part.low, part.high)))
    if len(sides) < len(parts) or not parts:
        return Range(value=value) if parts else None
    below, above = (math.hypot(*side) for side in zip(*sides, strict=True))
    return Range(value=value, low=value - below, high=value + above)


def _compared(promised: Range | None, realised: Range | None) -> Comparison:
    return Comparison(promised=promised, realised=realised, gap=_sum([realised, promised], [1, -1]))


def _pooled(cells: Sequence[Difference], weights: Sequence[float], overall: Difference) -> Range | None:
    """The ranks' weighted mean. Where a rank has too few buyers for an interval of its own, each rank is given the
    spread of all together."""
    found = _sum([_range(cell) for cell in cells], weights)
    if found is None or found.low is not None or overall.low is None or overall.high is None:
        return found
    spread = sum(w**2 * (1 / cell.treated + 1 / cell.control) for cell, w in zip(cells, weights, strict=True))
    half = (overall.high - overall.low) / 2 * math.sqrt(spread / (1 / overall.treated + 1 / overall.control))
    return Range(value=found.value, low=found.value - half, high=found.value + half)


def _total(
    sample: "Sample", rank: Ints, shown: list[int], weights: list[float], cells: list[Difference]
) -> Range | None:
    """The realised uplift of these ranks together, each counting by its weight."""
    from uplift_engine.validation.differences import difference

    among = np.isin(rank, shown)
    overall = difference(sample[among])
    found = _pooled([cells[at] for at in shown], weights, overall)
    if found is None or sample.unit is None:
        return found
    # A store has customers in every rank, so the ranks' errors are not independent.
    if overall.uplift is None or overall.low is None or overall.high is None:
        return Range(value=found.value)
    shift = found.value - overall.uplift
    return Range(value=found.value, low=overall.low + shift, high=overall.high + shift)


def _less(found: Range | None, scale: float, cost: float) -> Range | None:
    return _sum([found, Range(value=cost, low=cost, high=cost)], [scale, -1])


def _offer(project: "Project", results: "Campaign", model: ModelResult, notices: list[Notice]) -> OfferReadout:
    from uplift_engine.targeting import aftermath
    from uplift_engine.targeting.evidence import responded
    from uplift_engine.validation.differences import differences

    rows = aftermath.rows_of(results, model.offer, len(project.overview().offers) > 1)
    rank, count = aftermath.ranks_of(project, results, model, rows) - 1, len(model.cutoffs) + 1
    treated = results.group[rows] > 0
    contacted, control = (np.bincount(rank[own], minlength=count) for own in (treated, ~treated))
    shown, both = np.flatnonzero(contacted).tolist(), np.flatnonzero(contacted * control).tolist()
    if not both:
        raise UpliftError(f"No rank has both control customers and customers who got '{model.offer}'.")
    if alone := int(contacted[control == 0].sum()):
        text = f"The total leaves out {counted(alone, 'customer')} who got '{model.offer}' in ranks without control."
        notices.append(Notice(code="no-control", text=text, level="warning"))
    weights = (contacted[both] / contacted[both].sum()).tolist()
    lines: dict[Any, list[Comparison]] = {}  # each rank's, and last the total's
    rough = np.zeros(count, bool)
    for outcome in results.outcomes:
        sample, held = results.sample(rows, outcome), model.validation.get(outcome)
        cells, before = differences(sample, rank, count), [rank.observed for rank in held.ranks] if held else []
        rough |= [cell.rough for cell in cells]
        promised: list[Range | None] = [None] * (count + 1)
        if held and len(before) == count:
            promised = [*map(_range, before), _pooled([before[at] for at in both], weights, held.overall)]
        total = _total(sample, rank, both, weights, cells)
        lines[outcome] = list(map(_compared, promised, [*map(_range, cells), total]))
    outcome, worth = valued(project.plan)
    if worth and not lacking(project.plan) and outcome in lines:
        contact, incentive = typical_costs(project, model.offer)
        paid = [_paid(project, results, model.offer, at, usual)[rows] for at, usual in enumerate((contact, incentive))]
        spent = np.bincount(rank, (paid[0] + paid[1] * responded(results, rows)) * treated, count) / contacted.clip(1)
        rates = response_rates(model.validation) if model.validation else []
        planned = contact + incentive * np.array(rates if len(rates) == count else [0.0] * count)
        costs = (np.append(cost, cost[both] @ weights) for cost in (planned, spent))
        lines["profit"] = [
            _compared(_less(line.promised, worth, before), _less(line.realised, worth, after))
            for line, before, after in zip(lines[outcome], *costs, strict=True)
        ]
    ranks = (
        RankReadout(
            rank=at + 1,
            contacted=int(contacted[at]),
            control=int(control[at]),
            measures={name: own[at] for name, own in lines.items()},
            rough=bool(rough[at]),
        )
        for at in shown
    )
    whole = RankReadout(
        rank=None,
        contacted=int(contacted[both].sum()),
        control=int(control[both].sum()),
        measures={name: own[-1] for name, own in lines.items()},
    )
    return OfferReadout(offer=model.offer, model=model.name, ranks=tuple(ranks), total=whole)


def _paid(project: "Project", results: "Campaign", offer: str, which: int, usual: float) -> Any:
    """The contact (0) or incentive (1) cost of each row: the file's own where it has the cost's column."""
    from uplift_engine.data.columns import numbers
    from uplift_engine.targeting.aftermath import named

    cost, data = project.plan.targeting.costs(offer)[which], results.data
    if isinstance(cost, str) and (column := named(data, cost)) and data.kind(column) == "number":
        return np.nan_to_num(numbers(data.table[column]), nan=usual)
    return np.full(data.rows, usual)


def read_out(project: "Project") -> Readout:
    """Of the file in `plan.readout`. The result is kept, and still stands once that file is gone."""
    plan, kept = project.plan, project.results.get("readout")
    if not (path := plan.readout.file):
        raise UpliftError("Choose the file with the results of the campaign that this project targeted.")
    name = plan.readout.model
    models = _models(project)
    stamp = kept.stamp if isinstance(kept, Readout) else ""
    if Path(path).exists():
        stamp = f"{Path(path).stat().st_size}:{Path(path).stat().st_mtime_ns}"

    def compute() -> Readout:
        from uplift_engine.data.dataset import value_key
        from uplift_engine.targeting.aftermath import ranker, results_of

        results = results_of(project, path)
        notices, sent = list(results.notices), set(map(value_key, results.offers))
        used = [
            model if name else ranker(project, results, model) for model in models if value_key(model.offer) in sent
        ]
        found = tuple(_offer(project, results, model, notices) for model in used)
        return Readout(source=results.data.source.name, stamp=stamp, offers=found, notices=tuple(notices))

    return project.remember("readout", readout_inputs(project, stamp), compute)


def _models(project: "Project") -> list[ModelResult]:
    name = project.plan.readout.model
    return [project.model(name, offer) if name else money_model(project, offer) for offer in modelled_offers(project)]


def readout_inputs(project: "Project", stamp: str) -> object:
    """All that a read-out depends on. `stamp` is the results file's size and time."""
    plan = project.plan
    economics = plan.targeting.model_dump(exclude={"audience", "budget", "contacts", "depth"})
    models = [(model.name, model.fingerprint) for model in _models(project)]
    return plan.readout, stamp, models, economics, valued(plan)
