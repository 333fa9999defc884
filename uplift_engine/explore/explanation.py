"""Why a model picks whom it picks. It reads only the model's graph and scores, so it serves every method."""

import numpy as np
import pyarrow as pa

from uplift_engine.data.bins import BLANK
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.explore.ranges import ranges
from uplift_engine.explore.results import Along, Contrast, Explanation, Slice
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.validation.differences import differences
from uplift_engine.validation.ranking import Ranking

SCORES = 30_000  # the customers times variables that are scored to find the drivers
MEASURED = 150  # the most variables whose sizes are given
COMPARED = 10_000  # the most customers of the top ranks, and of the bottom ones, that are compared
CHARTED, RANGES = 4, 5


def _some(rows: Ints, count: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng(seed).choice(rows, min(count, len(rows)), replace=False))


def drivers(model: graph.Node, data: Dataset, rows: Ints, seed: int) -> dict[str, float]:
    """The mean absolute change in a customer's score when one variable is taken from another customer, largest
    first: Breiman's (2001) permutation importance, on the score, since no customer's true uplift is known."""
    names = list(graph.columns_of(model))
    slow = any(isinstance(node, graph.Neighbours) for node in graph.walk(model))
    if len(names) > MEASURED:  # every score reads every variable, so a few customers find those worth measuring
        names = list(_changes(model, data, _some(rows, 12, seed), names, seed))[:MEASURED]
        return _changes(model, data, _some(rows, 100, seed), names, seed)
    count = max(100, SCORES // (len(names) + 1) // (5 if slow else 1))
    return _changes(model, data, _some(rows, count, seed), names, seed)


def _changes(model: graph.Node, data: Dataset, rows: Ints, names: list[str], seed: int) -> dict[str, float]:
    table, own = data.table.select(list(graph.columns_of(model))).take(rows), np.arange(len(rows))
    donor = np.random.default_rng(seed).permutation(own)
    change: dict[str, float] = {}
    for start in range(0, len(names), MEASURED):
        batch = names[start : start + MEASURED]
        copies = {
            name: table[name].take(np.concatenate([donor if name == n else own for n in (None, *batch)]))
            for name in batch
        }
        rest = table.drop_columns(batch).take(np.tile(own, len(batch) + 1))
        varied = pa.table([*copies.values(), *rest.columns], [*batch, *rest.column_names])
        scores = evaluate([model], Dataset(varied, data.source))[0].reshape(-1, len(rows))
        change |= dict(zip(batch, np.abs(scores[1:] - scores[0]).mean(axis=1).tolist(), strict=True))
    return {name: change[name] for name in sorted(change, key=lambda name: -change[name]) if change[name] > 0}


def _scored(campaign: Campaign, model: ModelResult) -> tuple[Ints, Floats, Ints | None]:
    """The validation rows with their scores and folds; without validation, the training rows."""
    if model.held_out_scores is not None:
        rows, fold = campaign.held_out(model.offer)
        return rows, model.held_out_scores, fold
    assert model.model is not None
    rows = campaign.rows(model.offer)
    return rows, evaluate([model.model], campaign.data, rows)[0], None


def along(campaign: Campaign, model: ModelResult, columns: list[str]) -> tuple[Along, ...]:
    """The mean score and the observed uplift in each range of some variables."""
    rows, scores, _ = _scored(campaign, model)
    sample, found = campaign.sample(rows, model.outcome), []
    for column in columns:
        bins, names = ranges(campaign.data, column, rows, RANGES)
        observed, sizes = differences(sample, bins.codes, bins.count), np.bincount(bins.codes, sample.weight)
        totals = np.bincount(bins.codes, sample.weight * scores)
        slices = [
            Slice(name=names[at], observed=observed[at], predicted=totals[at] / sizes[at])
            for at in np.flatnonzero(sizes)
        ]
        found.append(Along(column=column, slices=tuple(slices)))
    return tuple(found)


def contrast(data: Dataset, name: str, top: Ints, bottom: Ints) -> Contrast | None:
    """A number's means, or the shares of the value (or of blanks) that differs most. The gap is in deviations."""
    rows = np.concatenate([top, bottom])
    if data.kind(name) in ("number", "date"):
        values = numbers(data.table[name])[rows]
        measures = {None: values, BLANK: np.isnan(values).astype(float)}
    else:
        bins, labels = ranges(data, name, rows, 20)
        measures = {label: (bins.codes == at).astype(float) for at, label in enumerate(labels)}
    found = []
    for level, values in measures.items():
        high, low = (part[~np.isnan(part)] for part in np.split(values, [len(top)]))
        if min(len(high), len(low)) >= 10 and (deviation := np.concatenate([high, low]).std()) > 0:
            gap = (high.mean() - low.mean()) / deviation
            is_date = level is None and data.kind(name) == "date"
            found.append(Contrast(column=name, level=level, date=is_date, top=high.mean(), bottom=low.mean(), gap=gap))
    return max(found, key=lambda one: round(abs(one.gap), 9), default=None)


def explain(campaign: Campaign, model: ModelResult, count: int, seed: int) -> Explanation:
    """`count` is the number of ranks, of which the first and the last fifth are compared."""
    rows, scores, fold = _scored(campaign, model)
    moved = {} if model.model is None else drivers(model.model, campaign.data, rows, seed)
    rank = Ranking(scores, fold).ranks(count)
    ends = max(1, (rank.max() + 1) // 5) if rank.max() else 0
    top, bottom = (_some(rows[side], COMPARED, seed) for side in (rank < ends, rank > rank.max() - ends))
    contrasts = filter(None, (contrast(campaign.data, name, top, bottom) for name in campaign.predictors if ends))
    return Explanation(
        drivers=moved,
        along=along(campaign, model, list(moved)[:CHARTED]),
        ends=ends,
        contrasts=tuple(sorted(contrasts, key=lambda one: -abs(one.gap))),
    )
