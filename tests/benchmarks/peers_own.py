"""The product's side of the comparison, and the measure of accuracy."""

import numpy as np
import pyarrow as pa
from scipy.stats import rankdata

from uplift_engine.data.campaign import Campaign
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.design.record import ExperimentDesign
from uplift_engine.data.options import Roles
from uplift_engine.data.partition import Partition
from uplift_engine.methods.options import ModelOptions
from uplift_engine.methods.task import Task, Training
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.validation.qini import qini
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.sample import Sample


def task_of(trial, method, share=1.0):
    """On the same columns as the peers get, and this share of their training rows."""
    categories = dict.fromkeys(trial.x.select_dtypes(exclude="number"), "category")
    table = pa.Table.from_pandas(trial.x.astype(categories), preserve_index=False)
    size, outcome = len(trial.y), "sales" if trial.sales else "response"
    campaign = Campaign(
        data=Dataset(table),
        own=size,
        roles=Roles(),
        names=["control", "offer"],
        group=trial.treated.astype(np.intp),
        outcomes={outcome: trial.y},
        design=ExperimentDesign(weight=np.ones(size)),
        predictors=tuple(trial.x),
        left_out={},
        partition=Partition(np.where(np.arange(size) < trial.train, -1, 0)),
        notices=(),
    )
    training = Training(campaign, np.arange(int(trial.train * share)), campaign.predictors, 1)
    return Task(training, outcome, ModelOptions(method=method).settled((outcome,)).learner)


def scores(trial, task, node):
    return evaluate([node], task.training.campaign.data, np.arange(trial.train, len(trial.y)))[0]


def measured(trial, score):
    """The Qini and its standard error: against the truth where it is known, else on the held-out customers."""
    if trial.truth is not None:
        return float(np.mean(trial.truth * (rankdata(score) / (len(score) + 1) - 0.5))), 0.0
    held = slice(trial.train, None)
    found = qini(Ranking(score), Sample.of(trial.treated[held], trial.y[held], "sales" if trial.sales else "response"))
    return found.value, found.error
