"""The out-of-fold fits behind the advice. Training rows promise money that is not there, so none scores itself."""

from collections.abc import Sequence

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.partition import UNUSED, Partition
from uplift_engine.messages import UpliftError
from uplift_engine.methods.adjustment import adjustment
from uplift_engine.methods.task import Task, Training
from uplift_engine.project.build import Experiment, side_by_side
from uplift_engine.project.options import Plan
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Floats, Ints, Outcome
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node, constant
from uplift_engine.targeting.results import Evidence, Line, Stage, Unseen

FOLDS = 3
MANY = 200_000  # training rows from which a fit on half of them stands in well enough, in half the time


def responded(campaign: Campaign, rows: Ints) -> Floats:
    """With sales alone, a responder is a buyer."""
    outcomes = campaign.outcomes
    return outcomes["response"][rows] if "response" in outcomes else (outcomes["sales"][rows] > 0).astype(float)


def _chance(training: Training) -> Node:
    if "response" in training.campaign.outcomes:
        return Task(training, "response", "logistic").group_model(True)
    task = Task(training, "sales", "logistic")
    design, sample, bought = task.design(), task.sample, responded(training.campaign, training.rows)
    return task.learn(design, bought, sample.weight, sample.treated, binary=True).node(design.basis())


def _contrast(campaign: Campaign, rows: Ints, outcome: Outcome) -> Floats:
    """[group, customer]: the weight over the group's share for the customer's own group, else 0."""
    weight, group = campaign.sample(rows, outcome).weight, campaign.group[rows]
    totals = np.bincount(group, weight, len(campaign.names))
    if not totals.all():
        name = campaign.names[int(totals.argmin())]
        raise UpliftError(f"Profit cannot be measured: the training or validation rows hold nobody of '{name}'.")
    return np.asarray((group == np.arange(len(totals))[:, None]) * weight * len(rows) / totals[:, None])


def _measures(campaign: Campaign, rows: Ints, outcome: Outcome, fitted: Floats) -> tuple[Floats, Floats]:
    """Doubly robust scores (Robins, Rotnitzky and Zhao 1994), from [offer, (score, chance, m), customer]:

    gain = (y - m)·(T/e1 - C/e0) and redeemed = chance + (responded - chance)·T/e1, with T and C the weighted flags of
    the offer and of control. Over any customers chosen without regard to group or outcome, their means are unbiased.
    """
    own, first = _contrast(campaign, rows, outcome), _contrast(campaign, rows, next(iter(campaign.outcomes)))
    gain = (campaign.sample(rows, outcome).y - fitted[:, 2]) * (own[1:] - own[0])
    return gain, fitted[:, 1] + (responded(campaign, rows) - fitted[:, 1]) * first[1:]


def _percentiles(score: Floats) -> tuple[Floats, Floats]:
    ordered = np.sort(score)
    breaks = np.unique(Ordered(ordered).quantiles(np.linspace(0, 1, 101)))
    return breaks, (ordered.searchsorted(breaks) + ordered.searchsorted(breaks, "right")) / (2 * len(score))


def _line(score: Floats, gain: Floats) -> Line:
    """Least squares on a centred score, with White's standard error (Chernozhukov et al. 2018, the best linear
    predictor). A negative slope is never used to turn the ranking round."""
    spread, mean = float(np.square(score).sum()), float(gain.mean())
    if np.ptp(score) < 1e-12:
        return Line(mean=mean, slope=0, error=0, used=0)
    slope = float((score * gain).sum()) / spread
    error = float(np.sqrt(np.square(score * (gain - mean - slope * score)).sum())) / spread
    return Line(mean=mean, slope=slope, error=error, used=max(slope, 1e-4 * error))


def gather(campaign: Campaign, plan: Plan, models: Sequence[ModelResult], outcome: Outcome) -> Evidence:
    """Every turn of validation is a stage with folds of its own. Without validation, three folds take turns."""
    everyone = campaign.rows(among=campaign.group >= 0)
    parts = campaign.partition
    if plan.validation.method in ("none", "all"):
        fold = np.full(len(campaign.group), UNUSED)
        fold[everyone] = campaign.lots(everyone, (plan.seed, 0)) * FOLDS
        parts = Partition(fold)
    listed, single = {model.name: model for model in plan.listed()}, parts.turns == 1
    experiments = [Experiment(campaign, plan, model.offer) for model in models]

    def fit(rows: Ints, kept: bool = False) -> list[Node]:
        """Each offer's score, chance of responding and adjustment."""
        nodes = []
        for number, (model, experiment) in enumerate(zip(models, experiments, strict=True), 1):
            own = rows[np.isin(campaign.group[rows], (0, number))]
            training = experiment.training(own)
            score = model.model if kept and model.model else experiment.fit(training, listed[model.name]).score
            level = constant(float(training.sample(outcome).y.mean()))
            nodes += [score, _chance(training), adjustment(training, outcome) if plan.validation.adjust else level]
        return nodes

    def values(nodes: list[Node], rows: Ints) -> Floats:
        return evaluate(nodes, campaign.data, rows).reshape(len(models), 3, len(rows))

    def stage(turn: int | None) -> tuple[Stage, list[Node], Floats]:
        rows = campaign.rows(among=parts.training(turn))
        folds = FOLDS if len(rows) < MANY else 2
        fold = (campaign.lots(rows, (plan.seed, 99)) * folds).astype(np.intp)
        whole = pool.submit(fit, rows, single or turn is None)
        fitted = np.empty((len(models), 3, len(rows)))
        for part, found in enumerate(pool.map(lambda k: values(fit(rows[fold != k]), rows[fold == k]), range(folds))):
            fitted[:, :, fold == part] = found
        nodes, held = whole.result(), campaign.rows(among=parts.fold == (parts.turns if turn is None else turn))
        judged, own = values(nodes, held), evaluate(nodes[::3], campaign.data, rows)
        gain, redeemed = _measures(campaign, rows, outcome, fitted)
        lines = []
        for at, model in enumerate(models):
            if percentiles := _percentiles(fitted[at, 0]) if model.ranks_only else None:
                for score in (fitted[at, 0], judged[at, 0], own[at]):
                    score[:] = np.interp(score, *percentiles)
            # A fold's mean score falls as its own outcomes rise, which would tilt the line downwards.
            fitted[at, 0] -= (np.bincount(fold, fitted[at, 0]) / np.bincount(fold))[fold]
            judged[at, 0] -= (centre := float(own[at].mean()))
            line = _line(fitted[at, 0], gain[at])
            lines.append(line.model_copy(update={"centre": centre, "percentiles": percentiles}))
        return Stage(training=_unseen(rows, fitted, gain, redeemed), lines=tuple(lines), judged=None), nodes, judged

    try:
        with side_by_side(*experiments) as pool:
            found = [stage(turn) for turn in [*range(parts.turns), *[None] * (not single)]]
    except (ArithmeticError, ValueError, RuntimeError) as error:
        raise UpliftError(f"The model cannot be fitted on parts of the training rows: {error}") from error
    held = campaign.rows(among=parts.fold >= 0)
    fitted, stages = np.empty((len(models), 3, len(held))), [made for made, _, _ in found]
    for turn in range(parts.turns):
        fitted[:, :, parts.fold[held] == turn] = found[turn][2]
    gain, redeemed = _measures(campaign, held, outcome, fitted)
    for turn in range(parts.turns):
        own = parts.fold[held] == turn
        judged = _unseen(held[own], fitted[:, :, own], gain[:, own], redeemed[:, own])
        stages[turn] = stages[turn].model_copy(update={"judged": judged})
    return Evidence(stages=tuple(stages), chances=tuple(found[-1][1][1::3]))


def _unseen(rows: Ints, fitted: Floats, gain: Floats, redeemed: Floats) -> Unseen:
    small = [part.astype(np.float32) for part in (fitted[:, 1], gain, redeemed)]
    return Unseen(rows=rows, score=fitted[:, 0].copy(), chance=small[0], gain=small[1], redeemed=small[2])
