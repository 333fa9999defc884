"""Incremental sales as the chance of buying times a buyer's sales, as in SAS's Incremental Response node."""

from dataclasses import replace

import numpy as np

from uplift_engine.cut_points import Ordered, roughly
from uplift_engine.messages import Notice
from uplift_engine.methods.options import two_part_learners
from uplift_engine.methods.outcome_models import group_fit
from uplift_engine.methods.results import Fit
from uplift_engine.methods.task import Task
from uplift_engine.records import RARE, Flags, Floats
from uplift_engine.scoring.graph import clipped, constant

BUYERS = 100  # the fewest whose sales get a model rather than their mean


def two_part(task: Task) -> Fit:
    """P(Y ≠ 0 | X) · E(Y | Y ≠ 0, X) in test, minus the same in control (Cragg 1971).

    A customer whose returns outweigh their purchases counts as a buyer with negative sales, so the product is E(Y | X).
    """
    sample = task.sample
    buys, spends = (replace(task, learner=learner) for learner in two_part_learners(str(task.learner)))
    parts, bought = [], sample.y != 0
    for name, rows in (("Test", sample.treated), ("Control", ~sample.treated)):
        parts.append(group_fit(buys, f"{name} group: who buys", bought.astype(float), rows, binary=True))
        parts.append(_amount(spends, name, sample.y, rows & bought & (sample.weight > 0)))
    return Fit.of(parts[0].score * parts[1].score - parts[2].score * parts[3].score, parts)


def _amount(task: Task, group: str, y: Floats, buyers: Flags) -> Fit:
    """Kept within what nearly all these buyers spent, since a straight line runs below zero."""
    customer = task.training.campaign.data.customers(task.training.rows[buyers])
    if buyers.sum() < BUYERS:
        mean = float(np.average(y[buyers], weights=task.sample.weight[buyers])) if buyers.any() else 0.0
        people = buyers.sum() if customer is None else len(np.unique(customer))
        if people < RARE:  # the mean of so few is as good as their own sales
            mean = roughly(mean)
        text = f"The {group.lower()} group has {buyers.sum()} training buyers, so each is expected to spend their mean."
        return Fit(constant(mean), notices=(Notice(code="few-buyers", text=text),))
    found = group_fit(task, f"{group} group: what a buyer spends", y, buyers, binary=False)
    return replace(found, score=clipped(found.score, *Ordered.of(y[buyers], customer).inner_range()))
