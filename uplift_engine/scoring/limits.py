"""The budget and the number of contacts, for a list that one model ranks without the advice in money."""

from dataclasses import dataclass

import numpy as np

from uplift_engine.messages import UpliftError
from uplift_engine.project.project import Project
from uplift_engine.records import Flags, Floats
from uplift_engine.scoring.graph import Node, constant
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.allocation import NONE, Picks, best_first, top
from uplift_engine.targeting.economics import cost_nodes, lacking


@dataclass(frozen=True, eq=False)
class Limits:
    """`cost` is that of contacting a customer, and `depth` the top share of the customers that may be contacted."""

    cost: Node
    budget: float | None
    contacts: int | None
    depth: float | None

    def choose(self, score: Floats, cost: Floats, held: Flags) -> Picks:
        """The highest scores within the limits, as picks of the only offer. Those `held` as control use up nothing."""
        wanted = np.ones(len(score), bool)
        if self.depth is not None:
            wanted = top(score, round(self.depth * len(score)), wanted)
        wanted &= best_first(score, cost, self.budget, self.contacts, ~held)
        return np.where(wanted, np.int16(0), np.int16(NONE))


def limits_of(project: Project, offer: str) -> Limits | None:
    """None if nothing limits the list. Top ranks take the place of the user's own cut-off, and of no other limit."""
    options = project.plan.targeting
    depth = options.depth if project.plan.scoring.top_ranks is None else None
    if options.budget is None and options.contacts is None and depth is None:
        return None
    cost = constant(0.0) if options.budget is None else _cost(project, offer)
    return Limits(cost, options.budget, options.contacts, depth)


def _cost(project: Project, offer: str) -> Node:
    """The contact cost, plus the incentive times the chance of responding."""
    contact, incentive = project.plan.targeting.costs(offer)
    if contact is None and incentive is None:
        raise UpliftError(
            f"The budget cannot be kept, since '{offer}' has no cost. Enter the cost of a contact "
            "(--set targeting.contact_cost=AMOUNT), or clear the budget."
        )
    if not incentive and project.data.rows:
        return cost_nodes(project.campaign(), project.plan, [offer], [])[0][0]
    if not incentive and not isinstance(contact, str):
        return constant(contact or 0.0)
    # Only the advice knows each customer's chance of responding, and keeps a cost column without the rows.
    if wanted := lacking(project.plan):
        raise UpliftError(f"The budget cannot be kept until the costs can be predicted. Enter {wanted}.")
    for terms in advise(project).terms:
        if terms.offer == offer:
            return terms.contact + terms.incentive * terms.chance
    raise UpliftError(f"The budget cannot be kept: '{offer}' has too few customers to predict its cost. Clear it.")
