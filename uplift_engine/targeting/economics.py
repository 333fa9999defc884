"""What the user has said about money: what an outcome is worth, what an offer costs, and which models it rests on."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from uplift_engine.data.dataset import value_key
from uplift_engine.messages import Notice, UpliftError, counted, listing
from uplift_engine.project.options import Plan
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.scoring.graph import Node, Number, clipped, constant, walk
from uplift_engine.targeting.results import Advice
from uplift_engine.validation.results import Assessment

if TYPE_CHECKING:
    from uplift_engine.data.campaign import Campaign
    from uplift_engine.project.project import Project

FEWEST = 100  # customers of an offer, under which its profit cannot be measured on folds


def valued(plan: Plan) -> tuple[Outcome, float | None]:
    """The outcome that money is counted in, and the profit from one unit of it. Of two, the plan's goal decides."""
    worth = {"sales": plan.targeting.margin, "response": plan.targeting.value}
    outcomes: tuple[Outcome, ...] = plan.roles.outcomes or ("response",)
    outcome = min(outcomes, key=lambda outcome: (worth[outcome] is None, outcome != plan.goal))
    return outcome, worth[outcome]


def lacking(plan: Plan) -> str | None:
    """What must still be entered before any claim about money."""
    options, wanted = plan.targeting, []
    if valued(plan)[1] is None:
        words = {"sales": "the margin on sales", "response": "the value of a response"}
        wanted.append(" or ".join(words[outcome] for outcome in reversed(plan.roles.outcomes)))
    if options.costs("") == (None, None) and not options.contact_costs and not options.incentive_costs:
        wanted.append("the cost of a contact, even if it is 0")
    return ", and ".join(wanted) if wanted else None


def modelled_offers(project: "Project") -> list[str]:
    """Without those for which every model failed, unless that is all of them."""
    offers, models = project.overview().offers, project.models()
    failed = {model.offer for model in models} - {model.offer for model in models if not model.error}
    return [offer for offer in offers if offer not in failed] or list(offers)


def advised_offers(project: "Project") -> list[str]:
    """A tiny offer does not hold up the advice on the others."""
    offers, sizes = modelled_offers(project), {group.name: group.customers for group in project.overview().groups}
    return [offer for offer in offers if sizes[offer] >= FEWEST] or offers


def money_model(project: "Project", offer: str) -> ModelResult:
    """The user's choice, else the champion for the outcome that is valued, else for the other."""
    if project.plan.targeting.model:
        return project.model(project.plan.targeting.model, offer)
    outcome = valued(project.plan)[0]
    models = [model for model in project.models() if model.offer == offer and not model.error]
    if not models:
        failed = [model.error for model in project.models() if model.offer == offer]
        why = f"{failed[0]} Mend that, or build without this offer." if failed else "Build the project first."
        raise UpliftError(f"There is no up-to-date model for '{offer}'. {why}")
    return min(models, key=lambda model: (not model.champion, model.outcome != outcome))


def cost_nodes(campaign: "Campaign", plan: Plan, offers: list[str], notices: list[Notice]) -> list[tuple[Node, Node]]:
    """Each of these offers' contact cost and incentive cost."""
    options, known = plan.targeting, [value_key(offer) for offer in campaign.offers]
    for name in (*options.contact_costs, *options.incentive_costs):
        if value_key(name) not in known:
            raise UpliftError(f"There is a cost for '{name}', but the offers are {listing(campaign.offers)}.")
    costs = [options.costs(offer) for offer in offers]
    if free := [offer for offer, own in zip(offers, costs, strict=True) if own == (None, None)]:
        raise UpliftError(f"Enter the cost of a contact for {listing(free)} too, even if it is 0.")
    nodes = {
        cost: _column(campaign, cost, notices) if isinstance(cost, str) else constant(cost or 0.0)
        for cost in dict.fromkeys(cost for own in costs for cost in own)
    }
    return [(nodes[contact], nodes[incentive]) for contact, incentive in costs]


def _column(campaign: "Campaign", name: str, notices: list[Notice]) -> Node:
    """A cost that tells the groups apart would put them in different ranks, where they cannot be compared."""
    from uplift_engine.data.bins import number_node
    from uplift_engine.data.columns import numbers

    data, rows = campaign.data, campaign.rows(among=campaign.group >= 0)
    name = data.find(name, " to take a cost from (an amount is written like 0.25)")
    if data.kind(name) != "number" or name in (campaign.roles.sales, campaign.roles.response, campaign.roles.group):
        raise UpliftError(f"'{name}' cannot be a cost. Choose a column of amounts known before the campaign.")
    values = numbers(data.table[name])[rows]
    group = campaign.group[rows]
    weight = campaign.design.weight[rows]
    blank = np.isnan(values)
    if blank.all() or (values < 0).any():
        raise UpliftError(f"'{name}' cannot be a cost: it {'is blank' if blank.all() else 'has negative values'}.")
    if blank[campaign.own <= rows].all() and campaign.own < data.rows:
        raise UpliftError(f"The validation file has no costs in '{name}'. Add that column to it.")
    fill = float(values[~blank].mean())
    for part in (np.where(blank, fill, values), blank * 1.0, (values == 0) * 1.0):
        sizes = np.bincount(group, weight)
        means, errors = np.bincount(group, weight * part) / sizes, np.bincount(group, weight**2) / sizes**2
        if (unit := campaign.design.shared_units(rows)) is not None:
            errors *= len(rows) / len(np.unique(unit))
        if (abs(means - means[0]) > 5 * part.std() * np.sqrt(errors + errors[0]) + 1e-9 * fill).any():
            raise UpliftError(
                f"'{name}' differs between the groups, so it holds what was spent. A cost column must hold what each "
                "customer would cost if contacted, control customers too. Fill it in for them, or enter an amount."
            )
    if blank.any():
        text = f"'{name}' is blank for {counted(int(blank.sum()), 'customer')}. Its mean, {fill:,.4g}, is used there."
        notices.append(Notice(code="blank-cost", text=text, level="warning"))
    return clipped(number_node(data, name, fill), 0, 1e15)


def typical_costs(project: "Project", offer: str) -> tuple[float, float]:
    """The contact cost and the incentive cost. For a column it is the mean, which the advice keeps to fill blanks."""
    costs = project.plan.targeting.costs(offer)
    if any(isinstance(cost, str) for cost in costs):
        from uplift_engine.targeting.advice import advise

        if not (terms := next((terms for terms in advise(project).terms if terms.offer == offer), None)):
            raise UpliftError(f"'{offer}' has too few customers to take its cost from a column. Enter an amount.")
        leaves = (walk(node)[0] for node in (terms.contact, terms.incentive))
        means = [leaf.fill if isinstance(leaf, Number) else cost for leaf, cost in zip(leaves, costs, strict=True)]
        costs = means[0], means[1]
    return float(costs[0] or 0), float(costs[1] or 0)


def audience(project: "Project") -> int:
    """The customers to choose from next time. By default as many as this time, where repeated rows count once."""
    found, kept = project.overview(), project.results.get("advice")
    if project.plan.targeting.audience or all(notice.code != "repeated-ids" for notice in found.notices):
        return project.plan.targeting.audience or sum(group.customers for group in found.groups)
    if not project.data.rows:
        return kept.audience if isinstance(kept, Advice) else sum(group.customers for group in found.groups)
    campaign = project.campaign()
    assert campaign.design.customer is not None
    return len(np.unique(campaign.design.customer[campaign.rows()]))


def response_rates(assessments: Mapping[Outcome, Assessment]) -> list[float]:
    """Each rank's share of responders, or with sales alone of buyers, among its test customers."""
    if "response" in assessments:
        return [rank.observed.treated_mean or 0.0 for rank in assessments["response"].ranks]
    return [rank.observed.treated_buyers / max(rank.observed.treated, 1) for rank in assessments["sales"].ranks]
