"""Extracts as warehouses really make them. Each gives the clean file's effect, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

from tests.designs import ROLES, Case, best_mailed_more, people, sent, settled
from uplift_engine.api import new_project
from uplift_engine.messages import Question, UpliftError

ROWS = 12_000
SALES = {"response": None, "sales": "spend"}


def clean():
    random = np.random.default_rng(4)
    frame, odds = people(random, ROWS)
    frame = sent(frame, random, random.random(ROWS) < 0.7, odds, 0.05)
    return frame.assign(spend=(frame.bought * random.gamma(4, 15, ROWS)).round(2))


CLEAN = clean()
TREATED = (CLEAN.group == "mail").to_numpy()
LUCK = np.random.default_rng(5).random(ROWS)
ADDRESSES = pd.Series([f"someone{number}@example.com" for number in range(ROWS)])


def uplift(case):
    return settled(case).overview().effects[0].difference.uplift


def repeated(frame, times):
    return frame.loc[frame.index.repeat(times)].reset_index(drop=True)


def leftovers(count=3000):
    """Customers who could never have got the offer, and buy little."""
    return CLEAN[:count].assign(customer_id=np.arange(count) + 900_000, group="control", bought=0, spend=0.0)


def without_an_address_into_control():
    return Case(pd.concat([CLEAN.assign(email=ADDRESSES), leftovers()]))


def suppressed_into_control():
    status = np.where(TREATED, "SELECTED", "HOLDOUT")
    frame = pd.concat([CLEAN.assign(status=status), leftovers().assign(status="SUPPRESSED")])
    return Case(frame, answers={"groups-apart": "The real group"})


def bounces_counted_as_control():
    bounced = TREATED & (LUCK < 0.3) & (CLEAN.bought == 0)
    frame = CLEAN.assign(bounced=bounced * 1, group=CLEAN.group.mask(bounced, "control"))
    return Case(frame, {"known_after": ["bounced"]})


def a_row_per_email_event():
    frame = repeated(CLEAN, 1 + TREATED * (1 + 2 * CLEAN.bought))
    return Case(frame.assign(event=frame.index % 3, device=frame.index % 5, minute=frame.index % 60))


def buyers_repeated_without_an_id():
    frame = repeated(CLEAN.assign(email=ADDRESSES), 1 + TREATED * CLEAN.bought * 2)
    return Case(frame.drop(columns="customer_id"), {"id": None})


def orders_with_their_week():
    frame = repeated(CLEAN.assign(spend=CLEAN.spend / (1 + TREATED)), 1 + TREATED * CLEAN.bought)
    return Case(frame.assign(week=frame.index % 8).drop(columns="bought"), SALES, {"repeated-rows": "An order"})


def rows_from_before_the_campaign():
    return Case(pd.concat([CLEAN.assign(period="Pre", bought=(LUCK < 0.1) * 1), CLEAN.assign(period="Post")]))


def subtotals():
    return Case(pd.concat([CLEAN.drop(columns="bought"), CLEAN.groupby("group", as_index=False).spend.sum()]), SALES)


def nines_for_no_sales():
    frame = CLEAN.assign(spend=CLEAN.spend.where(CLEAN.bought == 1, -99)).drop(columns="bought")
    return Case(frame, SALES, {"sales-code": "A code"})


def blanks_for_some_non_buyers():
    frame = CLEAN.assign(bought=CLEAN.bought.where((CLEAN.bought == 1) | (LUCK < 0.8)))
    return Case(frame, {"sales": "spend"}, {"blank-response": "No response"})


def guests_with_one_id():
    return Case(CLEAN.assign(customer_id=CLEAN.customer_id.mask(LUCK < 0.1, 0)))


def proc_summary_with_its_subtotals():
    cells = CLEAN.assign(age=CLEAN.age // 10).groupby(["group", "age", "bought"]).size().reset_index(name="_FREQ_")
    totals = CLEAN.groupby(["group", "bought"]).size().reset_index(name="_FREQ_")
    return Case(pd.concat([totals.assign(_TYPE_=5), cells.assign(_TYPE_=7)]), {"id": None}, {"counts": "Yes"})


def a_flag_for_those_not_mailed():
    frame = CLEAN.drop(columns="group").assign(not_mailed=~TREATED * 1)
    return Case(frame, dict.fromkeys(ROLES))


@pytest.mark.parametrize(
    "extract",
    [
        without_an_address_into_control,
        suppressed_into_control,
        bounces_counted_as_control,
        a_row_per_email_event,
        buyers_repeated_without_an_id,
        orders_with_their_week,
        rows_from_before_the_campaign,
        subtotals,
        nines_for_no_sales,
        blanks_for_some_non_buyers,
        guests_with_one_id,
        proc_summary_with_its_subtotals,
        a_flag_for_those_not_mailed,
    ],
)
def test_an_extract_gives_the_clean_files_effect(extract):
    case = extract()
    means = CLEAN.groupby("group")["spend" if case.roles == SALES else "bought"].mean()
    assert uplift(case) == pytest.approx(means.mail - means.control)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"email_opt_in": np.where(TREATED, "Y", "N")}, "'email_opt_in' lies wholly"),
        ({"tier": np.where(TREATED, np.where(LUCK < 0.5, "Gold", "Silver"), "Bronze")}, "'tier' lies wholly"),
        ({"window_days": np.where(TREATED, 60, 30)}, "'window_days' lies wholly"),
        ({"promo_club_member": TREATED * (LUCK < 0.2)}, "'promo_club_member'.*only in test"),
        ({"spend": CLEAN.spend * np.where(TREATED, 1, 100)}, "none in cents"),
        ({"spend": -CLEAN.spend}, "as in a ledger"),
    ],
)
def test_groups_that_cannot_be_compared_as_they_stand_give_no_figure(changes, message):
    with pytest.raises(UpliftError, match=message):
        Case(CLEAN.assign(**changes), {"sales": "spend"}).project().overview()


def test_the_newest_customers_as_control_are_noticed_by_their_ids():
    random = np.random.default_rng(0)
    frame, odds = people(random, ROWS)
    place = np.arange(ROWS) / ROWS
    with pytest.raises(Question, match="customer_id"):
        Case(sent(frame, random, place < 0.8, odds - 2 * place, 0)).project().overview()


def test_a_validation_files_own_uneven_draw_is_asked_about():
    second = best_mailed_more(np.random.default_rng(0), ROWS).frame.drop(columns="trips")
    second["customer_id"] += 10**6
    first = CLEAN.drop(columns="spend")
    with pytest.raises(Question, match="--known-before worth"):
        new_project(first, validation_data=second, **ROLES).overview()
    design = new_project(first, validation_data=second, known_before=["worth"], **ROLES).campaign().design
    assert (design.strata, np.ptp(design.weight[:ROWS])) == (("worth",), 0)


def test_a_years_spend_that_includes_the_campaigns_is_no_predictor():
    frame = CLEAN.assign(spend_12m=CLEAN.spend + (LUCK < 0.7) * (300 / (0.72 - LUCK)).round(2))
    assert "includes" in Case(frame, {"sales": "spend"}).project().overview().left_out["spend_12m"]


@pytest.mark.parametrize(
    "changes",
    [
        {"agent_id": TREATED * (1 + CLEAN.index % 24)},
        {"ranuni": np.where(TREATED, 0.3 + 0.7 * LUCK, 0.3 * LUCK)},
        {"offer_status": np.where(TREATED, np.where(CLEAN.bought * LUCK > 0.5, "redeemed", "not redeemed"), None)},
        {"customer_id": np.argsort(np.argsort(TREATED, kind="stable")) + 1000},
        {"weight": 2 + 3 * (CLEAN.index % 4), "points_num": (3000 * LUCK).astype(int)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_sound_campaign_is_left_in_peace(changes):
    overview = Case(CLEAN.assign(**changes)).project().overview()
    assert overview.effects == Case(CLEAN).project().overview().effects
    assert {"weight", "points_num"} & set(changes) <= set(overview.predictors)
