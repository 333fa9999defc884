"""Fitting and validating the plan's models."""

import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from threadpoolctl import threadpool_limits

from uplift_engine.compiled import cores
from uplift_engine.data.campaign import Campaign
from uplift_engine.explore.screening import kept_predictors
from uplift_engine.learners.options import LEARNERS
from uplift_engine.memory import give_back
from uplift_engine.messages import UpliftError, counted
from uplift_engine.methods.adjustment import adjustment
from uplift_engine.methods.options import METHODS, ModelOptions
from uplift_engine.methods.results import Fit
from uplift_engine.methods.task import Task, Training, imported
from uplift_engine.methods.tuning import tuned
from uplift_engine.project.options import Plan
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Floats, Ints, Outcome, fingerprint
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Neighbours, Node, Trees, walk
from uplift_engine.validation.assess import assess, rank_table
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.results import Assessment
from uplift_engine.validation.sample import Sample

SAMPLES: WeakKeyDictionary[Campaign, dict[str, Sample]] = WeakKeyDictionary()  # validation rows, once adjusted


class Experiment:
    """One offer against control: the training rows of each turn of validation, and of the model that is kept."""

    def __init__(self, campaign: Campaign, plan: Plan, offer: str) -> None:
        self.campaign, self.plan, self.offer = campaign, plan, offer
        self.rows, self.fold = campaign.held_out(offer)
        turns = range(campaign.partition.turns)
        self.turns = [self._training(turn) for turn in turns]
        self.final = self.turns[0] if len(turns) == 1 else self._training(None)
        self.large = self.final.large
        self.learners = Counter(model.learner for model in plan.listed())

    def _training(self, turn: int | None) -> Training:
        return self.training(self.campaign.rows(self.offer, self.campaign.partition.training(turn)))

    def training(self, rows: Ints) -> Training:
        """With the predictors that pass screening on these rows."""
        predictors = kept_predictors(self.campaign, rows, self.plan.screening, self.plan.seed)
        return Training(self.campaign, rows, predictors, self.plan.seed)

    def fit(self, training: Training, model: ModelOptions) -> Fit:
        assert model.outcome
        if model.method == "given":
            return Task(training, model.outcome, None, self.plan.fitting_of(model)).fit(model.method)
        if self.campaign.design.row == "buyer":
            raise UpliftError("The file holds only buyers. A model needs the customers who did not buy as well.")
        sample = training.sample(model.outcome)
        for name, treated in ((self.offer, True), (self.campaign.names[0], False)):
            if (count := int((sample.weight[sample.treated == treated] > 0).sum())) < 10:
                raise UpliftError(f"'{name}' has {counted(count, 'training customer')}, too few to learn from.")
        if np.ptp(sample.y) == 0:
            raise UpliftError(f"Every training customer has the same {model.outcome}, so there is nothing to learn.")
        found = tuned(Task(training, model.outcome, model.learner, self.plan.fitting_of(model)), model)
        if training is not self.final:
            training.make_room()
        return found

    def scores(self, node: Node, rows: Ints, reuse: bool = False) -> Floats:
        """With `reuse`, the slow parts of a model are kept for the other models that hold them."""
        data, where = self.campaign.data, hash(rows.tobytes()) if reuse else None
        slow: list[Node] = [part for part in walk(node) if reuse and isinstance(part, Trees | Neighbours)]
        known = {part: self.final.shared((part, where), partial(evaluate, [part], data, rows))[0] for part in slow}
        return np.asarray(evaluate([node], data, rows, known)[0])

    def held_out(self, nodes: list[Node], reuse: bool = False) -> Floats:
        """Each validation row's value under the node of its own turn."""
        values = np.zeros(len(self.rows))
        for turn, node in enumerate(nodes):
            values[self.fold == turn] = self.scores(node, self.rows[self.fold == turn], reuse)
        return values

    def sample(self, outcome: Outcome) -> Sample:
        """The validation rows."""

        def make() -> Sample:
            sample = self.campaign.sample(self.rows, outcome)
            if not self.plan.validation.adjust or not len(self.final.rows):
                return sample
            return replace(sample, adjustment=self.held_out([adjustment(turn, outcome) for turn in self.turns]))

        kept = SAMPLES.setdefault(self.campaign, {})
        if (key := fingerprint(self.offer, outcome, self.plan.validation.adjust, self.plan.screening)) not in kept:
            kept[key] = self.final.shared(("held out", outcome), make)
        return kept[key]

    def judged(self, model: ModelOptions) -> dict[str, Any]:
        count, outcomes = self.plan.validation.ranks, self.campaign.outcomes
        fit = self.fit(self.final, model)
        reuse = not self.large and model.learner is not None and self.learners[model.learner] > 2
        own = Ranking(self.scores(fit.score, self.final.rows, reuse))
        if not np.isfinite(own.score).all():
            raise UpliftError("The fit gave scores that are not numbers. Try another learner.")
        samples = [self.final.sample(outcome) for outcome in outcomes if len(self.final.rows)]
        training = {one.outcome: Assessment(outcome=one.outcome, ranks=rank_table(own, one, count)) for one in samples}
        found = {"model": fit.score, "details": fit.details, "notices": fit.notices, "training": training}
        customers = self.campaign.data.customers
        if not len(self.rows):
            return found | {"cutoffs": own.cutoffs(count, customers(self.final.rows))}
        fits = [fit if turn is self.final else self.fit(turn, model) for turn in self.turns]
        ranking = Ranking(self.held_out([each.score for each in fits], reuse), self.fold)
        campaigns = self.campaign.campaigns(self.rows)
        if len(self.turns) == 1:
            cutoffs = ranking.cutoffs(count, customers(self.rows))
        else:
            cutoffs = own.cutoffs(count, customers(self.final.rows))
        return found | {
            "cutoffs": cutoffs,
            "held_out_scores": ranking.score,
            "validation": {outcome: assess(ranking, self.sample(outcome), count, campaigns) for outcome in outcomes},
        }

    def result(self, model: ModelOptions) -> ModelResult:
        """A model that fails gives a result with the reason, and leaves the others standing."""
        assert model.outcome
        try:
            if problem := model.problem(self.plan.roles.outcomes):
                raise UpliftError(problem)
            found = self.judged(model)
        except UpliftError as error:
            found = {"error": str(error)}
        except MemoryError:
            found = {"error": "There was not enough memory. Leave out some predictors, or filter the rows."}
        except (ArithmeticError, ValueError, RuntimeError) as error:
            found = {"error": f"The fit failed: {str(error).strip().partition(chr(10))[0]}"}
        line = self.plan.succession(model.outcome)
        return ModelResult(
            name=model.name,
            spec=model.spec,
            method=model.method,
            learner=model.learner,
            offer=self.offer,
            outcome=model.outcome,
            designated=bool(line) and line[0].name == model.name,
            **found,
        )


@contextmanager
def fitting() -> Iterator[None]:
    """Libraries get one thread each, so that no sum depends on the thread count. They are imported first: only a
    loaded library can be limited, and threads that import at once can deadlock."""
    for package, entries in (("methods", METHODS), ("learners", LEARNERS)):
        for entry in entries.values():
            imported(package, entry.fit)
    imported("methods", "selection:selected_interaction")
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        yield


@contextmanager
def side_by_side(*experiments: Experiment) -> Iterator[ThreadPoolExecutor]:
    """Threads for whole fits. A large campaign takes one fit at a time, which bounds the memory."""
    workers = 1 if any(experiment.large for experiment in experiments) else cores()
    give_back()
    pool = ThreadPoolExecutor(workers, initializer=threadpool_limits, initargs=(1,))
    try:
        with fitting():
            yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def fit_models(campaign: Campaign, plan: Plan, wanted: list[tuple[ModelOptions, str]]) -> Iterator[ModelResult]:
    """Yield each model as it finishes."""
    for offer in dict.fromkeys(offer for _, offer in wanted):
        with fitting():
            experiment = Experiment(campaign, plan, offer)
        with side_by_side(experiment) as pool:
            futures = [pool.submit(experiment.result, model) for model, own in wanted if own == offer]
            yield from (future.result() for future in as_completed(futures))
