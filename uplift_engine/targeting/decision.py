"""The recommendation: a list or a mix of offers where held-out customers prove it, else the better simple choice."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from uplift_engine.data.campaign import Campaign
from uplift_engine.messages import Notice
from uplift_engine.project.options import Plan
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Floats
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node
from uplift_engine.targeting.allocation import Picks, taken
from uplift_engine.targeting.economics import valued
from uplift_engine.targeting.ledger import Ledger, after_selection
from uplift_engine.targeting.lists import Audience, curve
from uplift_engine.targeting.results import Action, Advice, Choice, Estimate, Evidence, Rule, Stage, Terms, Unseen
from uplift_engine.validation.differences import ROUGH
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.units import Z


class Trial:
    """The rows that judge. Each turn's rows meet the rule that its own training rows chose."""

    def __init__(self, audience: Audience, turns: list[Ledger], simple: int) -> None:
        self.audience, self.turns, self.all = audience, turns, Ledger.joined(turns)
        self.fold = np.repeat(np.arange(len(turns)), [len(turn) for turn in turns])
        self.widen = math.sqrt(2) if len(turns) > 1 else 1.0  # the turns share training rows
        self.everyone = self.all.earned[simple] * audience.reach(float(self.all.cost[simple].mean()))

    def picks(self, rules: Sequence[Rule], by_chance: bool = False) -> Picks:
        pairs = zip(rules, self.turns, strict=False)
        return np.concatenate([self.audience.picks(r, own, own.chance if by_chance else None) for r, own in pairs])

    def earned(self, picks: Picks) -> Floats:
        return taken(self.all.earned, picks)

    def choice(self, kind: Any, picks: Picks) -> Choice:
        shares = {offer: float((picks == at).mean()) for at, offer in enumerate(self.audience.offers)}
        options, depth = self.audience.options, sum(shares.values())
        for asked in filter(None, (options.depth, (options.contacts or 0) / self.audience.size)):
            if depth and abs(depth - asked) < len(self.turns) / len(picks):  # a sample can only come this near
                shares = {offer: share * asked / depth for offer, share in shares.items()}
                break
        return Choice(
            kind=kind,
            shares={offer: share for offer, share in shares.items() if share},
            cost=float(taken(self.all.cost, picks).mean()),
            profit=self.all.estimate(self.earned(picks), self.widen),
            gain=self.all.estimate(self.earned(picks) - self.everyone, self.widen),
        )

    def promise(self, choice: Choice, picks: Picks) -> Choice:
        """A list is advised only where it did well, so its profit is marked down by how narrowly it passed."""
        assert choice.gain
        profit, earned = choice.profit, self.earned(picks)
        least = Z * profit.error
        if (together := self.all.covariance(earned, earned - self.everyone) * self.widen**2) > 0:
            least = max(least, profit.value - choice.gain.low * profit.error**2 / together)
        return choice.model_copy(update={"profit": after_selection(profit, least)})

    def curve(self, rules: Sequence[Rule], by_chance: bool = False) -> tuple[Estimate, ...]:
        keys, earned = [], []
        for rule, own in zip(rules, self.turns, strict=False):
            places = self.audience.places(rule)
            by = (own.chance if by_chance else own.profit)[places]
            keys.append(by.max(axis=0))
            earned.append(taken(own.earned[places], by.argmax(axis=0).astype(np.int16)))
        return curve(self.all, np.concatenate(earned), Ranking(np.concatenate(keys), self.fold), self.widen)


def _to_everyone(audience: Audience, ledger: Ledger, at: int) -> Choice:
    cost = float(ledger.cost[at].mean())
    reach = audience.reach(cost)
    whole = ledger.estimate(ledger.earned[at])
    profit = Estimate(**{name: part * reach for name, part in whole})
    return Choice(kind="everyone", shares={audience.offers[at]: reach}, cost=cost * reach, profit=profit)


def _retest(found: Estimate, customers: int) -> int | None:
    """The customers with whom a difference of this size is found four times in five."""
    return math.ceil(customers * ((Z + 0.8416) * found.error / found.value) ** 2) if abs(found.value) > 1e-12 else None


def decide(
    campaign: Campaign,
    plan: Plan,
    models: Sequence[ModelResult],
    evidence: Evidence,
    costs: Sequence[tuple[Node, Node]],
    size: int,
    notices: list[Notice],
) -> Advice:
    """`costs` has each offer's contact cost and incentive cost, and `size` is that of the audience."""
    options, offers, (outcome, worth) = plan.targeting, campaign.offers, valued(plan)
    assert worth
    unit = None if campaign.design.shared_units(np.flatnonzero(campaign.group >= 0)) is None else campaign.design.unit

    def ledger(stage: Stage, seen: Unseen) -> Ledger:
        paid = evaluate([node for pair in costs for node in pair], campaign.data, seen.rows)
        uplift = np.array([line.mean + line.used * score for line, score in zip(stage.lines, seen.score, strict=True)])
        cost = paid[::2] + paid[1::2] * seen.chance
        earned = worth * seen.gain.astype(float) - paid[::2] - paid[1::2] * seen.redeemed
        buyer = np.where(np.nan_to_num(campaign.outcomes[outcome][seen.rows]) != 0, campaign.group[seen.rows], -1)
        return Ledger(
            profit=worth * uplift - cost,
            cost=cost,
            chance=seen.chance.astype(float),
            earned=earned,
            buyer=buyer,
            treated=campaign.group[seen.rows] > 0,
            unit=None if unit is None else unit[seen.rows],
        )

    trainings = [ledger(stage, stage.training) for stage in evidence.stages]
    turns = [ledger(stage, stage.judged) for stage in evidence.stages if stage.judged]
    judged = np.concatenate([stage.judged.rows for stage in evidence.stages if stage.judged])
    rest = np.isin(evidence.stages[-1].training.rows, judged, invert=True)
    whole = Ledger.joined([trainings[-1][rest], *turns])
    audience = Audience(offers, options, size)
    simple = [_to_everyone(audience, whole, at) for at in range(len(offers))]
    best = max(range(len(offers)), key=lambda at: simple[at].merit)
    trial, limited = Trial(audience, turns, best), simple[best].depth < 1

    rules: dict[Action, list[Rule]] = {"list": [audience.single(training) for training in trainings]}
    if len(offers) > 1:
        rules["mix"] = [audience.rule(offers, training) for training in trainings]
    picks = {kind: trial.picks(own) for kind, own in rules.items()}
    lists = {kind: trial.choice(kind, own) for kind, own in picks.items()}
    proven = [kind for kind, one in lists.items() if one.gain and one.gain.low > 0 and one.profit.low > 0]
    if len(proven) == 2:
        lead = trial.all.estimate(trial.earned(picks["mix"]) - trial.earned(picks["list"]), trial.widen)
        proven = proven[lead.low > 0 :]
    action: Action = proven[0] if proven else "everyone" if simple[best].profit.value > 0 else "nobody"
    plain = [Rule(offers=(offers[best],))] * len(trainings)
    drawn = rules[action] if proven else plain
    rule, advised, retest = drawn[-1], None, None
    if proven:
        advised = trial.promise(lists[action], picks[action])
    elif action == "everyone":
        advised = trial.choice("everyone", trial.picks(plain)) if limited else simple[best]
    else:
        rule = Rule(offers=())
    if close := not proven and simple[best].depth > 0 and not simple[best].profit.sign:
        retest = _retest(simple[best].profit, len(whole))
    elif not proven and (edge := lists["list"].gain if advised else lists["list"].profit) and edge.value > 0:
        retest = _retest(edge, len(trial.all)) if edge.low <= 0 else None

    own = None
    if options.depth is not None:
        cut = [Rule(offers=one.offers, depth=options.depth) for one in drawn]
        rule, own = cut[-1], trial.choice("own", trial.picks(cut))
    depth = (own or lists[action if proven else "list"]).depth
    rival = trial.picks([Rule(offers=(offers[best],), depth=depth)] * len(turns), by_chance=True)
    everyone = [_to_everyone(audience, trial.all, at) for at in range(len(offers))]
    if (buyers := np.bincount(trial.all.buyer + 1, minlength=len(offers) + 2)[1:].min()) < ROUGH:
        text = f"Among the held-out customers, one group's responders number {buyers}, so the intervals are rough."
        notices.append(Notice(code="few-buyers", text=text, level="warning"))
    lines = evidence.stages[-1].lines
    for model, line in zip(models, lines, strict=True):
        if line.slope < 0:
            text = (
                f"Out of fold, higher scores of '{model.name}' for '{model.offer}' went with lower uplift. The ranking"
                " was not turned round: every customer is given the average uplift."
            )
            notices.append(Notice(code="negative-slope", text=text, level="warning"))
    return Advice(
        outcome=outcome,
        worth=worth,
        audience=audience.size,
        terms=tuple(
            Terms(offer=model.offer, model=model.name, line=line, chance=chance, contact=paid[0], incentive=paid[1])
            for model, line, chance, paid in zip(models, lines, evidence.chances, costs, strict=True)
        ),
        action=action,
        advised=advised,
        own=own,
        rule=rule,
        limited=limited,
        close=close,
        retest=retest,
        simple=tuple(simple),
        choices=(*everyone, *lists.values(), trial.choice("response", rival)),
        judges=len(trial.all),
        curve=trial.curve(drawn),
        response_curve=tuple(point.value for point in trial.curve(plain, by_chance=True)),
        notices=tuple(notices),
    )
