"""Which offer each new customer would get, and who is worth contacting: by the advice in money, or by rank."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from uplift_engine.data.dataset import Dataset
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node, columns_of
from uplift_engine.scoring.known import rank_counts, reference, root_of, scoring_model
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.allocation import NONE, Picks
from uplift_engine.targeting.economics import lacking
from uplift_engine.targeting.policy import Policy, policy
from uplift_engine.validation.ranking import rank_by


@dataclass(frozen=True)
class Choice:
    project: Project
    models: tuple[ModelResult, ...]  # one per offer, in the policy's order
    rule: str | None  # in words
    policy: Policy | None = None
    notices: tuple[Notice, ...] = ()

    @property
    def roots(self) -> list[Node]:
        """Each model's score, then the policy's profits, then its costs."""
        return [*map(root_of, self.models), *((*self.policy.profit, *self.policy.cost) if self.policy else ())]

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
        """Everyone's offer, where a budget makes it depend on the other customers. That takes a pass of its own over
        the batches, each of which comes with who is suppressed and who is drawn as control.
        Figures are kept in four bytes, since there are two for each customer and offer."""
        if not self.policy or not self.policy.whole_file:
            return None
        count, suppressed, held = len(self.models), [np.zeros(0, bool)], [np.zeros(0, bool)]
        amounts = not columns_of(*self.policy.cost)  # the same for every customer
        profit, cost = bytearray(), bytearray()  # which grow in place, where joining arrays would need twice the memory
        for batch, barred, drawn in batches:
            values = evaluate(self.roots[count:], batch)
            profit += values[:count, ~barred].T.astype(np.float32).tobytes()
            cost += b"" if amounts else values[count:, ~barred].T.astype(np.float32).tobytes()
            suppressed.append(barred)
            held.append(drawn[~barred])
        pa.default_memory_pool().release_unused()
        profits, costs = (np.frombuffer(stored, "f4").reshape(-1, count).T for stored in (profit, cost))
        if amounts:
            costs = np.broadcast_to(evaluate(self.policy.cost, Dataset(pa.table({"row": [0]}))), profits.shape)
        allowed = ~np.concatenate(suppressed)
        picks = np.full(len(allowed), NONE, np.int16)
        picks[allowed] = self.policy.choose(profits, costs, np.concatenate(held))
        return picks

    def decide(self, batch: Dataset, picks: Picks | None) -> tuple[Floats, Ints, Ints, Flags]:
        """Each customer's score and rank for their offer, that offer's place in `models`, and whether they are chosen.
        One who is not chosen shows the offer that would earn most."""
        count, values = len(self.models), evaluate(self.roots, batch)
        ranks = np.array([rank_by(model.cutoffs, line) for model, line in zip(self.models, values, strict=False)])
        offer, everyone = np.zeros(batch.rows, np.intp), np.arange(batch.rows)
        chosen = ranks[0] <= (0 if self.policy else self.project.plan.scoring.top_ranks or self.ranks)
        if self.policy and self.policy.offers:
            profit, cost = values[count : 2 * count], values[2 * count :]
            picks = self.policy.choose(profit, cost) if picks is None else picks
            chosen = picks != NONE
            offer = np.where(chosen, picks, profit.argmax(axis=0))
        return values[offer, everyone], ranks[offer, everyone], offer, chosen


def choice_of(project: Project, model: ModelResult | None) -> Choice:
    """The advice decides once costs are entered, unless the user asks for top ranks or for another model."""
    top, notices = project.plan.scoring.top_ranks, []
    if top is None and not lacking(project.plan):
        advice = advise(project)
        advised = [project.model(terms.model, terms.offer) for terms in advice.terms]
        advised = [own for own in advised if own.offer in advice.rule.offers] or [model or advised[0]]
        if model is None or [(own.name, own.offer) for own in advised] == [(model.name, model.offer)]:
            models = tuple(scoring_model(project, own) for own in advised)
            found = policy(project, {own.offer: root_of(own) for own in models})
            assert found
            return Choice(project, models, found.words[0].upper() + found.words[1:], found)
        text = f"The advice in money is not about '{model.name}' for '{model.offer}' alone, so it was not applied."
        if project.plan.scoring.suppress or project.plan.scoring.control_share:  # the list would then contact everyone
            raise UpliftError(f"{text} Say whom to contact (--top-ranks N), or choose no model to follow the advice.")
        notices.append(Notice(code="advice-unused", text=text, level="warning"))
    rule = None if top is None else "Rank 1" if top == 1 else f"Ranks 1 to {top}"
    return Choice(project, (scoring_model(project, model or project.model()),), rule, None, tuple(notices))
