"""Meta-learners: the learner is fitted to a noisy measure of each customer's uplift, made from the outcome models."""

from uplift_engine.methods.expected import expected
from uplift_engine.methods.results import Fit
from uplift_engine.methods.task import Task
from uplift_engine.records import Flags, Floats
from uplift_engine.scoring.graph import Node


def _outcome(task: Task, group: bool | None) -> Floats:
    return expected(task.training, task.outcome, group).mean.held


def _learned(task: Task, target: Floats, weight: Floats, rows: Flags | None = None) -> Node:
    task.training.make_room("frame", "terms")
    design = task.design()
    return task.learn(design, target, weight, rows, binary=False).node(design.basis())


def x_learner(task: Task) -> Fit:
    """(1 - e)·f1 + e·f0, with f1 fitted to Y - m0 in test and f0 to m1 - Y in control (Künzel et al. 2019)."""
    sample, m1, m0 = task.sample, _outcome(task, True), _outcome(task, False)
    test = _learned(task, sample.y - m0, sample.weight, sample.treated)
    control = _learned(task, m1 - sample.y, sample.weight, ~sample.treated)
    return Fit(test * (1 - sample.share) + control * sample.share)


def r_learner(task: Task) -> Fit:
    """Fitted to (Y - m)/(T - e) with weights (T - e)² (Nie and Wager 2021)."""
    sample = task.sample
    z = sample.treated - sample.share
    return Fit(_learned(task, (sample.y - _outcome(task, None)) / z, sample.weight * z**2))


def dr_learner(task: Task) -> Fit:
    """Fitted to m1 - m0 + T·(Y - m1)/e - (1 - T)·(Y - m0)/(1 - e) (Kennedy 2023)."""
    sample, test, control = task.sample, _outcome(task, True), _outcome(task, False)
    t, e = sample.treated, sample.share
    target = test - control + t * (sample.y - test) / e - ~t * (sample.y - control) / (1 - e)
    return Fit(_learned(task, target, sample.weight))
