"""The manager's what-if: profit by rank from the held-out rank table, simple enough to follow in a spreadsheet."""

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from uplift_engine.data.dataset import value_key
from uplift_engine.records import Outcome, Record
from uplift_engine.targeting.economics import (
    advised_offers,
    audience,
    lacking,
    money_model,
    response_rates,
    typical_costs,
    valued,
)

if TYPE_CHECKING:
    from uplift_engine.project.project import Project

PLACEHOLDERS = {"sales": 0.3, "response": 10.0, "contact": 0.5}


class RankMoney(Record):
    customers: float
    cost: float
    profit: float
    roi: float | None  # profit over cost
    depth: float  # this and the following count the ranks above as well
    total: float
    total_roi: float | None


class WhatIf(Record):
    """Four inputs, and each rank's share of customers, uplift and response rate when contacted."""

    outcome: Outcome
    worth: float
    contact: float
    incentive: float
    audience: float
    placeholders: tuple[str, ...] = ()  # the inputs that are not the user's
    shares: tuple[float, ...]
    uplifts: tuple[float, ...]
    rates: tuple[float, ...]
    whole: tuple[float, float]  # the uplift and response rate of the whole campaign, which need no model

    def everyone(self) -> float:
        """The profit from contacting everyone, by the whole campaign: surer than the sum of the held-out ranks."""
        return self.audience * (self.worth * self.whole[0] - self.contact - self.incentive * self.whole[1])

    def ranks(self) -> list[RankMoney]:
        customers = [self.audience * share for share in self.shares]
        costs = [n * (self.contact + self.incentive * rate) for n, rate in zip(customers, self.rates, strict=True)]
        profits = [n * self.worth * uplift - c for n, uplift, c in zip(customers, self.uplifts, costs, strict=True)]
        lines = zip(customers, costs, profits, *map(accumulate, (self.shares, costs, profits)), strict=True)
        return [
            RankMoney(
                customers=count,
                cost=cost,
                profit=profit,
                roi=profit / cost if cost else None,
                depth=depth,
                total=total,
                total_roi=total / spent if spent else None,
            )
            for count, cost, profit, depth, spent, total in lines
        ]

    def best(self) -> RankMoney | None:
        """The last rank worth contacting, if any is."""
        found = max(self.ranks(), key=lambda rank: rank.total)
        return found if found.total > 0 else None


def what_if(project: "Project", offer: str) -> WhatIf | None:
    """None without advice on the offer, or held-out customers. A rank that lacks a group counts with no uplift."""
    if value_key(offer) not in map(value_key, advised_offers(project)):
        return None
    plan, model = project.plan, money_model(project, offer)
    outcome, worth = valued(plan)
    if outcome not in model.validation:
        return None
    entered = plan.targeting.costs(offer)
    unknown = entered == (None, None) or (bool(lacking(plan)) and any(isinstance(cost, str) for cost in entered))
    contact, incentive = (PLACEHOLDERS["contact"], 0.0) if unknown else typical_costs(project, offer)
    ranks = model.validation[outcome].ranks
    effects = {e.outcome: e.difference for e in project.overview().effects if e.offer == model.offer}
    first = next(iter(effects.values()))
    rate = first.treated_mean if "response" in effects else first.treated_buyers / first.treated
    return WhatIf(
        outcome=outcome,
        worth=worth or PLACEHOLDERS[outcome],
        contact=contact,
        incentive=incentive,
        audience=audience(project),
        placeholders=("worth",) * (worth is None) + ("contact", "incentive") * unknown,
        shares=tuple(end - start for start, end in pairwise([0.0, *(rank.depth for rank in ranks)])),
        uplifts=tuple(rank.observed.uplift or 0.0 for rank in ranks),
        rates=tuple(response_rates(model.validation)),
        whole=(effects[outcome].uplift or 0.0, rate or 0.0),
    )
