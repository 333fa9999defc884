"""The contact lists that training rows choose, and their profit at every depth."""

from dataclasses import dataclass

import numpy as np

from uplift_engine.records import Floats
from uplift_engine.targeting.allocation import NONE, Picks, taken
from uplift_engine.targeting.ledger import Ledger
from uplift_engine.targeting.options import TargetingOptions
from uplift_engine.targeting.policy import pick
from uplift_engine.targeting.results import Estimate, Rule
from uplift_engine.validation.ranking import Ranking
from uplift_engine.validation.units import Z

DEPTHS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Audience:
    """Applies rules to samples of an audience, with the limits scaled to the sample."""

    offers: list[str]
    options: TargetingOptions
    size: int

    def places(self, rule: Rule) -> list[int]:
        return [self.offers.index(offer) for offer in rule.offers]

    def picks(self, rule: Rule, ledger: Ledger, by: Floats | None = None) -> Picks:
        """Places among all offers. `by` ranks in place of the predicted profit."""
        places, scale = self.places(rule), len(ledger) / self.size
        budget = None if self.options.budget is None else self.options.budget * scale
        contacts = None if self.options.contacts is None else round(self.options.contacts * scale)
        found = pick(rule, (ledger.profit if by is None else by)[places], ledger.cost[places], budget, contacts)
        return np.array([*places, NONE], np.int16)[found]

    def reach(self, cost: float) -> float:
        """The share of the audience that the limits allow, at this cost per contact."""
        budget, contacts = self.options.budget, self.options.contacts
        paid = np.inf if budget is None or not cost else budget / cost
        return min(self.size, paid, np.inf if contacts is None else contacts) / self.size

    def rule(self, offers: list[str], training: Ledger) -> Rule:
        """Contact where the calibrated profit is positive. The line may be the wrong shape, so another cut-off
        replaces that one where, out of fold, it earns more by over two standard errors."""
        places = [self.offers.index(offer) for offer in offers]
        profit = training.profit[places]
        best, earned = profit.max(axis=0), taken(training.earned[places], profit.argmax(axis=0).astype(np.int16))
        floors = np.unique([0.0, *np.quantile(best, DEPTHS[5:-1:5], method="lower")])
        step, zero = floors.searchsorted(best), floors.searchsorted(0)
        sums, squares = (np.bincount(step, part, len(floors) + 1).cumsum()[:-1] for part in (earned, earned**2))
        margin = sums[zero] - sums - 2 * np.sqrt(abs(squares - squares[zero]) + training.unseen_buyers)
        return Rule(offers=tuple(offers), floor=floors[margin.argmax()] if margin.max() > 0 else 0.0)

    def single(self, training: Ledger) -> Rule:
        """The list of one offer that earns most out of fold."""
        rules = [self.rule([offer], training) for offer in self.offers]
        if len(rules) == 1:
            return rules[0]
        return max(rules, key=lambda rule: float(taken(training.earned, self.picks(rule, training)).sum()))


def curve(ledger: Ledger, earned: Floats, ranking: Ranking, widen: float) -> tuple[Estimate, ...]:
    """The profit of the top 0%, 1%, ..., 100%. It runs straight across ties, as a draw among them would."""
    size, ends = len(ledger), np.append(0, ranking.sizes.cumsum()) / len(ledger)
    squares = earned**2
    if ledger.unit is not None:  # each row adds what it adds to the square of its unit's sum so far
        order = np.lexsort((ranking.block, ledger.unit))
        before = earned[order].cumsum() - earned[order]
        owner = ledger.unit[order]
        squares[order] += 2 * earned[order] * (before - before[owner.searchsorted(owner)])
    value, square = (
        np.interp(DEPTHS, ends, np.append(0, np.bincount(ranking.block, part).cumsum())) / size
        for part in (earned, squares)
    )
    error = (
        widen
        * ledger.widening
        * np.sqrt(((square - value**2).clip(0) + ledger.unseen_buyers * (DEPTHS > 0) / size) / size)
    )
    return tuple(Estimate(value=v, error=e, low=v - Z * e, high=v + Z * e) for v, e in zip(value, error, strict=True))
