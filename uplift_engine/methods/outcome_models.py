"""Methods that model the outcome itself, and take uplift as the difference of two predictions."""

from collections import Counter

from uplift_engine.learners.options import REGRESSIONS
from uplift_engine.methods.level import levelled
from uplift_engine.methods.results import Fit, Importance
from uplift_engine.methods.task import Task
from uplift_engine.records import Flags, Floats


def _selects(task: Task) -> bool:
    return task.learner in REGRESSIONS and task.fitting.selection.method != "none"


def group_fit(task: Task, name: str, y: Floats, rows: Flags, binary: bool) -> Fit:
    """E(y | X) among some training rows, by the task's learner. `name` says in reports what is modelled."""
    if _selects(task):
        from uplift_engine.methods.selection import selected_group

        return selected_group(task, name, y, rows, binary)
    design = task.design()
    return Fit(task.learn(design, y, task.sample.weight, rows, binary=binary).node(design.basis()))


def _group(task: Task, treated: bool) -> Fit:
    if not _selects(task):
        return Fit(task.group_model(treated))
    name, rows = "Test group" if treated else "Control group", task.sample.treated == treated
    return group_fit(task, name, task.sample.y, rows, task.outcome == "response")


def response(task: Task) -> Fit:
    """E(Y | X) in the test group."""
    return _group(task, True)


def two_model(task: Task) -> Fit:
    """E(Y | X) in test, minus E(Y | X) in control."""
    test, control = _group(task, True), _group(task, False)
    return Fit.of(test.score - control.score, [test, control])


def single(task: Task) -> Fit:
    """One model on X and T, at T = 1 minus at T = 0 (Cao, Xu and Gu 2017, equation 3)."""
    return _scored_twice(task, products=False)


def interaction(task: Task) -> Fit:
    """One model on X, T and X·T, at T = 1 minus at T = 0 (Lo 2002; Cao, Xu and Gu 2017, equation 2)."""
    if _selects(task):
        from uplift_engine.methods.selection import selected_interaction

        return selected_interaction(task)
    if task.learner in REGRESSIONS and not task.fitting.regression.interaction:
        from uplift_engine.methods.regression import interaction_regression

        return interaction_regression(task)
    return _scored_twice(task, products=True)


def _scored_twice(task: Task, products: bool) -> Fit:
    sample = task.sample
    design = task.design(sample.treated.astype(float), products)
    learned = task.learn(design, sample.y, sample.weight, binary=task.outcome == "response")
    score = learned.node(design.basis(1)) - learned.node(design.basis(0))
    score = levelled(task, score) if products else score
    if learned.importance is None or not learned.importance.any():
        return Fit(score)
    columns = [feature.column for feature in design.encoding.features]
    shares: Counter[str] = Counter()
    for name, share in zip([*columns, "(the offer)", *columns], learned.importance, strict=False):
        shares[name] += share / learned.importance.sum()
    return Fit(score, (Importance(shares=dict(shares.most_common())),))
