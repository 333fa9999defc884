"""Whom to contact, and what it will earn.

Profit = worth × uplift - contact cost - incentive × chance of responding. Training rows fix the calibration, the offers
and the cut-off of each list. Validation rows only judge them, each list against everyone and nobody on the same
customers. An offer to everyone needs no model, so the whole campaign measures it.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.targeting.economics import advised_offers, audience, cost_nodes, lacking, money_model, valued
from uplift_engine.targeting.results import Advice, Evidence

if TYPE_CHECKING:
    from uplift_engine.data.campaign import Campaign
    from uplift_engine.project.project import Project


def _campaign(project: "Project") -> "Campaign":
    """Without the customers of the offers that get no advice."""
    campaign = project.campaign()
    names = [campaign.names[0], *advised_offers(project)]
    if names == campaign.names:
        return campaign
    number = np.array([*(names.index(name) if name in names else -1 for name in campaign.names), -1])
    design = campaign.design
    if design.chances is not None:
        design = replace(design, chances=design.chances[:, [campaign.names.index(name) for name in names]])
    return replace(campaign, names=names, group=number[campaign.group], design=design)


def evidence(project: "Project") -> Evidence:
    """Slow the first time, and kept whatever the costs."""
    models, outcome = [money_model(project, offer) for offer in advised_offers(project)], valued(project.plan)[0]

    def compute() -> Evidence:
        from uplift_engine.targeting.evidence import gather

        return gather(_campaign(project), project.plan, models, outcome)

    return project.remember("evidence", ([model.fingerprint for model in models], outcome), compute)


def advise(project: "Project") -> Advice:
    plan = project.plan
    if wanted := lacking(plan):
        raise UpliftError(f"For advice in money, enter {wanted}.")
    offers = advised_offers(project)
    models = [money_model(project, offer) for offer in offers]

    def compute() -> Advice:
        from uplift_engine.targeting.decision import decide

        notices = []
        if left := [offer for offer in project.overview().offers if offer not in offers]:
            text = f"The advice leaves out {listing(left)}, for too few customers or for want of a model."
            notices.append(Notice(code="offer-left-out", text=text, level="warning"))
        costs = cost_nodes(project.campaign(), plan, offers, notices)  # a mistyped cost is refused before the slow fits
        return decide(_campaign(project), plan, models, evidence(project), costs, audience(project), notices)

    return project.remember(
        "advice", ([(m.name, m.fingerprint) for m in models], plan.targeting, valued(plan)), compute
    )
