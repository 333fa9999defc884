"""Choosing a learner's settings by Qini, within the training rows."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from uplift_engine.learners.options import REGRESSIONS
from uplift_engine.messages import UpliftError
from uplift_engine.methods.adjustment import adjustment
from uplift_engine.methods.level import centred, overall
from uplift_engine.methods.options import METHODS, ModelOptions
from uplift_engine.methods.results import Fit, Trial, Tuned
from uplift_engine.methods.task import Task, Training
from uplift_engine.records import Floats, Ints, fingerprint
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node, clipped, constant
from uplift_engine.validation.differences import difference
from uplift_engine.validation.qini import Curve
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.sample import Sample

Grid = dict[str, tuple[Any, ...]]
BATCH = 24  # candidates scored at once: all of knn's, which then share one search
FLAT = 1e-9  # a spread of scores that is only rounding


def _powers(low: int, high: int) -> tuple[float, ...]:
    return tuple(float(f"1e{power}") for power in range(low, high + 1))


PENALISED: Grid = {"regression.interaction": (True,)}
# Table 6 of Gubela et al. (2018); `linear` and `boosting` are not in it. C ascends, as warm starts need.
FULL: dict[str, Grid] = {
    "logistic": PENALISED | {"regression.penalty": ("l2", "l1"), "regression.c": _powers(-8, 8)},
    "linear": PENALISED | {"regression.penalty": ("l2", "l1"), "regression.c": _powers(-8, 8)},
    "svm": {"svm.c": _powers(-10, 10), "svm.calibration": ("sigmoid", "isotonic")},
    "knn": {"knn.k": (1, 5, *range(10, 100, 10), *range(100, 501, 100), *range(1000, 4001, 1000))},
    "sgd": {
        "sgd.loss": ("log_loss", "modified_huber", "hinge", "perceptron"),
        "sgd.penalty": ("l2", "l1", "elasticnet"),
        "sgd.alpha": _powers(-6, -1),
        "sgd.schedule": ("optimal", "invscaling"),
    },
    "forest": {"forest.variables": (8, 9), "forest.leaf": (1000, 2000)},
    "boosting": {"boosting.depth": (2, 3, 5), "boosting.trees": (30, 100, 300)},
}
QUICK: dict[str, Grid] = {
    "logistic": PENALISED | {"regression.c": _powers(-4, 0)},
    "linear": PENALISED | {"regression.c": _powers(-5, 0)},
    "svm": {"svm.c": (1e-5, 1e-3, 1.0)},
    "knn": {"knn.k": (50, 100, 200, 500, 1000)},
    "sgd": {"sgd.loss": ("log_loss", "modified_huber"), "sgd.alpha": (1e-4, 1e-1)},
    "forest": {"forest.depth": (4, 8)},
    "boosting": {"boosting.trees": (30, 100)},
}


def candidates(learner: str | None, depth: str, fixed: Collection[str] = ()) -> list[dict[str, Any]]:
    """The settings to try. Those that are `fixed` do not vary."""
    whole = {"quick": QUICK, "full": FULL}.get(depth, {}).get(learner or "", {})
    grid = {key: values for key, values in whole.items() if key not in fixed}
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def tuned(task: Task, model: ModelOptions) -> Fit:
    """The model with the settings that rank the tuning rows best, refitted on all training rows.

    The model's own settings stay as they are, and a regression that selects its variables has none to tune.
    """
    method = model.method
    if model.tempered:
        return _tempered(task, method)
    if not model.tunable:
        return task.fit(method)
    tried = candidates(task.learner, task.fitting.tuning.depth, model.overrides)
    selects = task.learner in REGRESSIONS and "selection" in model.groups and task.fitting.selection.method != "none"
    if len(tried) < 2 or selects:
        return task.fit(method)
    tasks = [replace(task, fitting=task.fitting.changed(settings)) for settings in tried]
    areas, spreads = np.mean([_judged(tasks, method, *part) for part in _parts(task, tried)], axis=0).T
    best = int(areas.argmax())
    fit = tasks[best].fit(method)
    trials = [Trial(settings=tried[at], qini=areas[at]) for at in np.argsort(-areas, kind="stable")]
    score = fit.score if METHODS[method].ranks_only else _rescaled(task, fit.score, spreads[best])
    return Fit(score, (Tuned(trials=tuple(trials)), *fit.details), fit.notices)


def _tempered(task: Task, method: str) -> Fit:
    """Naive Bayes counts related variables many times over, so its score is rescaled even with nothing to tune."""
    fit, spread = task.fit(method), 0.0
    with suppress(UpliftError):  # too few customers to measure the spread on
        spread = float(np.mean([_judged([task], method, *part)[0][1] for part in _parts(task, [])]))
    return replace(fit, score=_rescaled(task, fit.score, spread))


def _parts(task: Task, tried: list[dict[str, Any]]) -> list[tuple[Training, Ints]]:
    """Rows that fit, each with the rows that judge the fit. Four to three makes 40/30/30 beside a 30% holdout."""
    whole = task.training
    if task.fitting.tuning.rows == "split":
        held = [whole.folds(7, repeat=7) < 3]
    else:
        held = [whole.folds(3, repeat=7) == fold for fold in range(3)]
    if min(task.sample.treated.sum(), (~task.sample.treated).sum()) < 50:
        raise UpliftError("Tuning needs 50 training customers in each group. Set the depth of tuning to none.")
    parts = [
        (Training(whole.campaign, whole.rows[~own], whole.predictors, whole.seed, tuning=True), whole.rows[own])
        for own in held
    ]
    made: dict[str, list[tuple[Training, Ints]]] = whole.shared("tuning", dict)
    return made.setdefault(fingerprint(task.fitting.tuning, tried), parts)  # a warm start depends on its path


def _judged(tasks: list[Task], method: str, training: Training, rows: Ints) -> list[tuple[float, float]]:
    campaign, outcome = training.campaign, tasks[0].outcome

    def make() -> Sample:
        expected = evaluate([adjustment(training, outcome)], campaign.data, rows)[0]
        return replace(campaign.sample(rows, outcome), adjustment=expected)

    sample, found = training.shared(("tuning rows", outcome), make), []
    for start in range(0, len(tasks), BATCH):
        nodes = [replace(task, training=training).fit(method).score for task in tasks[start : start + BATCH]]
        found += [_merit(score, sample) for score in evaluate(nodes, campaign.data, rows)]
    return found


def _merit(score: Floats, sample: Sample) -> tuple[float, float]:
    """The Qini, and the uplift that one deviation of the score is worth: the mean of z·Y in test less in control."""
    if not score.std() > FLAT:
        return 0.0, 0.0
    worth = difference(replace(sample, y=sample.adjusted * (score - score.mean()) / score.std(), outcome="sales"))
    return Curve(Ranking(score), sample).area, worth.uplift or 0.0


def _rescaled(task: Task, score: Node, spread: float) -> Node:
    """Qini sees only the order, so the winner may be shrunk to almost nothing, or wild. A rising straight line gives
    it the training rows' mean uplift, and the spread that the tuning rows bore out."""
    score, deviation = centred(task, score)
    if not deviation > FLAT:
        return constant(overall(task))
    line = score * (max(spread, 1e-4 * task.sample.y.std()) / deviation) + overall(task)
    return clipped(line, -1, 1) if task.outcome == "response" else line
