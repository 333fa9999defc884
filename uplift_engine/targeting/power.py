"""How large a control group a test needs, and what holding those customers out costs."""

import math
from bisect import bisect_left
from typing import TYPE_CHECKING

from uplift_engine.data.dataset import value_key
from uplift_engine.messages import UpliftError, listing
from uplift_engine.project.options import Plan
from uplift_engine.records import Outcome, Record
from uplift_engine.targeting.economics import audience, lacking, typical_costs, valued
from uplift_engine.validation.differences import ROUGH
from uplift_engine.validation.results import Difference
from uplift_engine.validation.units import Z

if TYPE_CHECKING:
    from uplift_engine.project.project import Project

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
MOST = 10**13  # customers


class Design(Record):
    """A two-sided test of `effect`. Between ranks, one rank has that uplift and the other none."""

    outcome: Outcome
    effect: float
    level: float  # the control response rate, or the standard deviation of sales
    alpha: float = 0.05
    rank_share: float | None = None  # None to detect the uplift itself

    def power(self, test: float, control: float) -> float:
        """Rates: the pooled z test (Fleiss, Levin and Paik 2003). Sales and ranks: a z test of the difference, whose
        variance is the sum of variance / customers over the two, or four, cells."""
        from statsmodels.stats.power import normal_power_het
        from statsmodels.stats.proportion import power_proportions_2indep

        if self.outcome == "response" and not self.rank_share:
            return float(power_proportions_2indep(self.effect, self.level, test, control / test, self.alpha).power)
        plain, moved = (
            rate * (1 - rate) if self.outcome == "response" else self.level**2
            for rate in (self.level, self.level + self.effect)
        )
        variance = moved / test + plain / control
        if self.rank_share:
            variance = (variance + plain / test + plain / control) / self.rank_share
        return float(normal_power_het(self.effect, 1, self.alpha, math.sqrt(variance)))

    def control(self, customers: int, power: float) -> int | None:
        """The smallest control group, up to half of the customers, from which on that power is reached."""
        sizes = range(2, customers // 2 + 1)
        place = bisect_left(sizes, True, key=lambda size: self.power(customers - size, size) >= power)
        return sizes[place] if place < len(sizes) else None

    def customers(self, power: float) -> int:
        """The fewest, in two equal groups."""
        return 2 * bisect_left(range(MOST), True, 2, key=lambda size: self.power(size, size) >= power)


class Holdout(Record):
    control: int
    share: float
    power: float
    forgone: float | None  # extra responses or sales that the control customers would have brought
    cost: float | None  # the profit that they would have brought; negative where contact loses money


class Sizing(Record):
    design: Design
    customers: int
    wanted: float  # the power
    needed: Holdout | None  # None where even equal groups fall short
    fewest: int  # customers, in two equal groups
    holdouts: tuple[Holdout, ...]  # the usual shares
    curve: tuple[Holdout, ...]  # up to half, or to a few times what is needed
    sturdy: int | None  # for sales, the control customers among whom 30 buyers can be expected
    assumed: bool  # the effect is the one that the project measured


def _design(plan: Plan, outcome: Outcome, known: Difference | None) -> Design:
    options = plan.test_plan
    effect, level = (
        (options.uplift, options.rate) if outcome == "response" else (options.sales_uplift, options.deviation)
    )
    if known and effect is None:
        effect = known.uplift
    if known and level is None and outcome == "response":
        level = known.control_mean
    elif known and level is None and known.low is not None and known.high is not None:
        level = (known.high - known.low) / (2 * Z) / math.sqrt(1 / known.treated + 1 / known.control)
    if not effect or not level:
        what = "the control response rate" if outcome == "response" else "the standard deviation of sales"
        raise UpliftError(f"To plan a test, enter {what}, and an uplift to detect that is not zero.")
    if outcome == "response" and not (0 < level + effect < 1 and level < 1):
        raise UpliftError(f"A control rate of {level:.1%} and an uplift of {effect:.1%} give a rate that cannot be.")
    share = options.rank_share if options.question == "ranks" else None
    return Design(outcome=outcome, effect=effect, level=level, alpha=options.alpha, rank_share=share)


def plan_test(plan: Plan, project: "Project | None" = None, offer: str | None = None) -> Sizing:
    """Whatever the plan leaves open is taken from the project's campaign, for one offer: by default the first."""
    options, known = plan.test_plan, {}
    if project:
        offers = project.overview().offers
        if not (named := [name for name in offers if offer is None or value_key(name) == value_key(offer)]):
            raise UpliftError(f"There is no offer '{offer}'. The offers are {listing(offers)}.")
        offer = named[0]
        known = {effect.outcome: effect.difference for effect in project.overview().effects if effect.offer == offer}
    outcome = options.outcome or valued(plan)[0]
    if not options.outcome and (options.rate, options.uplift) != (None, None):
        outcome = "response"
    elif not options.outcome and (options.deviation, options.sales_uplift) != (None, None):
        outcome = "sales"
    design = _design(plan, outcome, known.get(outcome))
    if not (customers := options.audience or (audience(project) if project else plan.targeting.audience)):
        raise UpliftError("To plan a test, enter the number of customers, test and control together.")
    uplifts = {name: found.uplift for name, found in known.items()}
    if not design.rank_share:
        uplifts[outcome] = design.effect
    profit = _profit(plan, project, offer or "", design, uplifts, known)

    def holdout(control: int) -> Holdout:
        uplift = uplifts.get(outcome)
        return Holdout(
            control=control,
            share=control / customers,
            power=design.power(customers - control, control),
            forgone=None if uplift is None else uplift * control,
            cost=None if profit is None else profit * control,
        )

    needed = design.control(customers, options.power)
    widest, past = min(customers // 2, 4 * (needed or customers)), known.get("sales") if outcome == "sales" else None
    return Sizing(
        design=design,
        customers=customers,
        wanted=options.power,
        needed=holdout(needed) if needed else None,
        fewest=design.customers(options.power),
        holdouts=tuple(map(holdout, sorted({max(2, int(share * customers)) for share in SHARES}))),
        curve=tuple(map(holdout, sorted({max(2, widest * step // 50) for step in range(1, 51)}))),
        sturdy=math.ceil(ROUGH * past.control / past.control_buyers) if past and past.control_buyers else None,
        assumed=(options.uplift if outcome == "response" else options.sales_uplift) is None,
    )


def _profit(
    plan: Plan,
    project: "Project | None",
    offer: str,
    design: Design,
    uplifts: dict[Outcome, float | None],
    known: dict[Outcome, Difference],
) -> float | None:
    """Of contacting one more customer, where the economics allow it to be known."""
    if not project:
        plan = plan.changed({f"roles.{design.outcome}": design.outcome})
    (outcome, worth), costs = valued(plan), plan.targeting.costs(offer)
    if lacking(plan) or worth is None or (uplift := uplifts.get(outcome)) is None:
        return None
    if any(isinstance(cost, str) for cost in costs) and (not project or project.pending()):
        return None
    contact, incentive = typical_costs(project, offer) if project else (float(cost or 0) for cost in costs)
    rates = [found.treated_buyers / found.treated for found in known.values()]
    if design.outcome == "response" and not design.rank_share:
        rates = [design.level + design.effect]
    return None if incentive and not rates else worth * uplift - contact - incentive * (*rates, 0)[0]
