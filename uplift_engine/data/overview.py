"""Did the campaign work? Each group's outcomes and each offer's effect, on every row of the main file."""

import numpy as np

from uplift_engine.data.campaign import Campaign
from uplift_engine.data.checks import balance, checks
from uplift_engine.data.predictors import suspects
from uplift_engine.data.results import Effect, Group, Overview
from uplift_engine.explore.profile import histogram
from uplift_engine.messages import Notice, counted, listing
from uplift_engine.validation.differences import difference


def overview(campaign: Campaign) -> Overview:
    rows, names = campaign.rows(), campaign.names
    effects, means = [], {}
    for offer, against in campaign.pairs():
        among = rows[(campaign.group[rows] == offer) | (campaign.group[rows] == against)]
        for outcome in campaign.outcomes:
            found = difference(campaign.sample(among, outcome, offer))
            means[offer, outcome], means[against, outcome] = found.treated_mean, found.control_mean
            effects.append(Effect(offer=names[offer], against=names[against], outcome=outcome, difference=found))
    groups = [
        Group(
            name=names[at],
            customers=size,
            response_rate=means.get((at, "response")),
            mean_sales=means.get((at, "sales")),
        )
        for at, size in enumerate(np.bincount(campaign.group[rows]).tolist())
    ]
    spread = {}
    if "sales" in campaign.outcomes:
        sales = campaign.outcomes["sales"][rows]
        spread = {"none": int((sales == 0).sum())} | histogram(np.sort(sales[np.abs(sales) > 0]))
    done = checks(campaign)
    said = {notice.text for notice in campaign.notices}
    warnings = [
        Notice(code=check.name.lower().replace(" ", "-"), text=check.text, level="warning")
        for check in done
        if check.status == "warning" and check.text not in said
    ]
    if doubted := suspects(
        [name for name in campaign.predictors if name not in campaign.roles.known_before], campaign.roles
    ):
        text = f"By name, {listing(doubted)} may follow from the campaign. Leave out what was not known before it."
        warnings.append(Notice(code="suspect-name", text=text))
    used = f"{len(rows):,} customers and {counted(len(campaign.predictors), 'predictor')} are used."
    return Overview(
        groups=tuple(groups),
        effects=tuple(effect for effect in effects if effect.against == names[0]),
        contrasts=tuple(effect for effect in effects if effect.against != names[0]),
        good=campaign.good,
        predictors=campaign.predictors,
        left_out=campaign.left_out,
        suspects=suspects(list(campaign.predictors), campaign.roles),
        labels={name: notes.label for name, notes in campaign.data.source.columns.items() if notes.label},
        weighted_by=campaign.weighted_by,
        sales_histogram=spread,
        balance=balance(campaign),
        checks=done,
        notices=(Notice(code="read", text=used), *campaign.notices, *warnings),
    )
