"""Which offer each new customer would get, and who is worth contacting: by the advice in money, or by rank."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from uplift_engine.data.dataset import Dataset
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node, columns_of
from uplift_engine.scoring.known import rank_counts, reference, root_of, scoring_model
from uplift_engine.scoring.limits import Limits, limits_of
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.allocation import NONE, Picks
from uplift_engine.targeting.economics import lacking
from uplift_engine.targeting.policy import Policy, policy
from uplift_engine.validation.ranking import rank_by


@dataclass(frozen=True)
class Choice:
    """Whom a list contacts: as the advice's `policy` says, or else one model's top ranks within any `limits`."""

    project: Project
    models: tuple[ModelResult, ...]  # one per offer, in the policy's order
    rule: str | None  # in words
    policy: Policy | None = None
    limits: Limits | None = None
    notices: tuple[Notice, ...] = ()

    @property
    def scores(self) -> list[Node]:
        return [root_of(model) for model in self.models]

    @property
    def costs(self) -> list[Node]:
        if self.policy:
            return list(self.policy.cost)
        return [self.limits.cost] if self.limits else []

    @property
    def merits(self) -> list[Node]:
        """What orders customers under a limit: each offer's profit, or else the score."""
        return list(self.policy.profit) if self.policy else self.scores

    @property
    def roots(self) -> list[Node]:
        """All that is worked out from a customer's columns."""
        return [*self.scores, *self.merits, *self.costs]

    @property
    def ranks(self) -> int:
        return 1 + max(len(model.cutoffs) for model in self.models)

    def known_ranks(self) -> tuple[int, ...] | None:
        if len(self.models) > 1:
            return None
        if self.project.plan.scoring.refit and self.models[0].held_out_scores is None:
            return rank_counts(self.project, self.models[0])
        return reference(self.project).ranks.get(self.models[0].fingerprint)

    def shared_out(self, batches: Iterable[tuple[Dataset, Flags, Flags]]) -> Picks | None:
        """Everyone's offer, where a limit makes it depend on the other customers.

        That takes a pass of its own over the batches, each of which comes with who may be contacted and who is drawn
        as control. Figures are kept in four bytes, since there are two for each customer and offer.
        """
        if not self.limits and not (self.policy and self.policy.whole_file):
            return None
        offers = len(self.models)
        costs_differ = bool(columns_of(*self.costs))
        candidates = [np.zeros(0, bool)]
        held = [np.zeros(0, bool)]
        merits = bytearray()  # these grow in place, where joining arrays would need twice the memory
        costs = bytearray()
        for batch, allowed, drawn in batches:
            values = evaluate([*self.merits, *self.costs], batch)
            if not self.policy:
                allowed = allowed & self._in_top_ranks(rank_by(self.models[0].cutoffs, values[0]))
            merits += values[:offers, allowed].T.astype(np.float32).tobytes()
            if costs_differ:
                costs += _rounded_up(values[offers:, allowed].T).tobytes()
            candidates.append(allowed)
            held.append(drawn[allowed])
        pa.default_memory_pool().release_unused()
        merit = np.frombuffer(merits, "f4").reshape(-1, offers).T
        if costs_differ:
            cost = np.frombuffer(costs, "f4").reshape(-1, offers).T
        else:
            cost = np.broadcast_to(evaluate(self.costs, Dataset(pa.table({"row": [0]}))), merit.shape)
        candidate = np.concatenate(candidates)
        picks = np.full(len(candidate), NONE, np.int16)
        if self.policy:
            picks[candidate] = self.policy.choose(merit, cost, np.concatenate(held))
        elif self.limits:
            picks[candidate] = self.limits.choose(merit[0], cost[0], np.concatenate(held))
        return picks

    def decide(self, batch: Dataset, picks: Picks | None) -> tuple[Floats, Ints, Ints, Flags]:
        """Each customer's score and rank for their offer, that offer's place in `models`, and whether they are chosen.

        One who is not chosen shows the offer that would earn most.
        """
        if not (self.policy and self.policy.offers):
            score = evaluate(self.scores, batch)[0]
            rank = rank_by(self.models[0].cutoffs, score)
            if self.policy:  # it advises contacting nobody
                chosen = np.zeros(batch.rows, bool)
            else:
                chosen = self._in_top_ranks(rank) if picks is None else picks != NONE
            return score, rank, np.zeros(batch.rows, np.intp), chosen
        scores, profit, cost = np.split(evaluate(self.roots, batch), 3)
        ranks = np.array([rank_by(model.cutoffs, own) for model, own in zip(self.models, scores, strict=True)])
        if picks is None:
            picks = self.policy.choose(profit, cost)
        chosen = picks != NONE
        offer = np.where(chosen, picks, profit.argmax(axis=0))
        everyone = np.arange(batch.rows)
        return scores[offer, everyone], ranks[offer, everyone], offer, chosen

    def _in_top_ranks(self, rank: Ints) -> Flags:
        return rank <= (self.project.plan.scoring.top_ranks or self.ranks)


def _rounded_up(costs: Floats) -> NDArray[np.float32]:
    """Costs in four bytes, none below its true value, so that their sum cannot hide a penny over the budget."""
    short = costs.astype(np.float32)
    return np.where(short < costs, np.nextafter(short, np.float32(np.inf)), short)


def choice_of(project: Project, model: ModelResult | None) -> Choice:
    """The advice decides once costs are entered, unless the user asks for top ranks or for another model."""
    project.require_non_buyers()
    options = project.plan.scoring
    has_advice = options.top_ranks is None and not lacking(project.plan)
    if has_advice and (advised := _advised(project, model)):
        return advised
    model = model or project.model()
    limits = limits_of(project, model.offer)
    notices = []
    if has_advice:
        text = f"The advice in money is not about '{model.name}' for '{model.offer}' alone, so it was not applied."
        if (options.suppress or options.control_share) and not limits:  # the list would then contact everyone
            raise UpliftError(f"{text} Say whom to contact (--top-ranks N), or choose no model to follow the advice.")
        notices.append(Notice(code="advice-unused", text=text, level="warning"))
    rule = _in_words(options.top_ranks, limits)
    return Choice(project, (scoring_model(project, model),), rule, limits=limits, notices=tuple(notices))


def _advised(project: Project, model: ModelResult | None) -> Choice | None:
    """The advice's own choice, or None if the user named a model that the advice is not about."""
    advice = advise(project)
    judged = [project.model(terms.model, terms.offer) for terms in advice.terms]
    advised = [own for own in judged if own.offer in advice.rule.offers] or [model or judged[0]]
    if model and [(own.name, own.offer) for own in advised] != [(model.name, model.offer)]:
        return None
    models = tuple(scoring_model(project, own) for own in advised)
    found = policy(project, {own.offer: root_of(own) for own in models})
    assert found
    return Choice(project, models, found.words[0].upper() + found.words[1:], found)


def _in_words(top_ranks: int | None, limits: Limits | None) -> str | None:
    if top_ranks is not None:
        words = "Rank 1" if top_ranks == 1 else f"Ranks 1 to {top_ranks}"
    elif limits is None:
        return None
    elif limits.depth is not None:
        words = f"The top {limits.depth * 100:.3g}% by score"
    else:
        words = "The highest scores"
    if limits and limits.budget is not None:
        words += ", within the budget"
    if limits and limits.contacts is not None:
        words += f", at most {limits.contacts:,}"
    return words
