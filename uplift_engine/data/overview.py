"""Did the campaign work? Each group's outcomes and each offer's effect, on every row of the main file."""

import numpy as np

from uplift_engine.data.campaign import Campaign
from uplift_engine.data.checks import balance, checks
from uplift_engine.data.predictors import suspects
from uplift_engine.data.results import Check, Effect, Group, HowRun, Overview
from uplift_engine.explore.profile import histogram
from uplift_engine.messages import Notice, counted, listing
from uplift_engine.validation.differences import difference


def overview(campaign: Campaign) -> Overview:
    rows = campaign.rows()
    effects = _effects(campaign)
    done = checks(campaign)
    used = f"{len(rows):,} customers and {counted(len(campaign.predictors), 'predictor')} are used."
    return Overview(
        groups=_groups(campaign, effects),
        effects=tuple(effect for effect in effects if effect.against == campaign.names[0]),
        contrasts=tuple(effect for effect in effects if effect.against != campaign.names[0]),
        good=campaign.design.good,
        predictors=campaign.predictors,
        left_out=campaign.left_out,
        suspects=suspects(list(campaign.predictors), campaign.roles),
        labels={name: notes.label for name, notes in campaign.data.source.columns.items() if notes.label},
        weighted_by=campaign.design.strata,
        sales_histogram=_sales_histogram(campaign),
        balance=balance(campaign),
        checks=done,
        notices=(Notice(code="read", text=used), *campaign.notices, *_warnings(campaign, done)),
        how_run=how_run(campaign),
    )


def how_run(campaign: Campaign) -> HowRun:
    design = campaign.design
    rows = campaign.rows()
    units: tuple[int, ...] = ()
    if design.unit_column and design.unit is not None:
        members = (rows[campaign.group[rows] == number] for number in range(len(campaign.names)))
        units = tuple(len(np.unique(design.unit[own])) for own in members)
    return HowRun(
        row=design.row,
        unit=design.unit_column,
        units=units,
        sampling_weight=design.sampling_weight,
        reached_column=design.reached_column,
    )


def _effects(campaign: Campaign) -> list[Effect]:
    rows = campaign.rows()
    names = campaign.names
    effects = []
    for offer, against in campaign.pairs():
        among = rows[(campaign.group[rows] == offer) | (campaign.group[rows] == against)]
        reached = campaign.design.reached.get(names[offer]) if against == 0 else None
        for outcome in campaign.outcomes:
            found = difference(campaign.sample(among, outcome, offer))
            effects.append(
                Effect(offer=names[offer], against=names[against], outcome=outcome, difference=found, reached=reached)
            )
    return effects


def _groups(campaign: Campaign, effects: list[Effect]) -> tuple[Group, ...]:
    means = {}
    for effect in effects:
        means[effect.offer, effect.outcome] = effect.difference.treated_mean
        means[effect.against, effect.outcome] = effect.difference.control_mean
    sizes = np.bincount(campaign.group[campaign.rows()]).tolist()
    return tuple(
        Group(
            name=name,
            customers=size,
            response_rate=means.get((name, "response")),
            mean_sales=means.get((name, "sales")),
        )
        for name, size in zip(campaign.names, sizes, strict=True)
    )


def _sales_histogram(campaign: Campaign) -> dict[str, int]:
    if "sales" not in campaign.outcomes:
        return {}
    rows = campaign.rows()
    sales = campaign.outcomes["sales"][rows]
    return {"none": int((sales == 0).sum())} | histogram(np.sort(sales[np.abs(sales) > 0]))


def _warnings(campaign: Campaign, done: tuple[Check, ...]) -> list[Notice]:
    """What the checks found that no notice has said, and the predictors that are named like an outcome."""
    said = {notice.text for notice in campaign.notices}
    warnings = [
        Notice(code=check.name.lower().replace(" ", "-"), text=check.text, level="warning")
        for check in done
        if check.status == "warning" and check.text not in said
    ]
    unconfirmed = [name for name in campaign.predictors if name not in campaign.roles.known_before]
    if doubted := suspects(unconfirmed, campaign.roles):
        text = f"By name, {listing(doubted)} may follow from the campaign. Leave out what was not known before it."
        warnings.append(Notice(code="suspect-name", text=text))
    return warnings
