import numpy as np
import pandas as pd
import pytest

from tests.campaigns import campaign, project_of
from uplift_engine.api import new_project
from uplift_engine.data.example import ROLES, example
from uplift_engine.data.guess import guess_roles
from uplift_engine.messages import Question, UpliftError

FRAME = campaign()
TRUTH = FRAME.groupby("group")[["bought", "spend"]].mean().diff().iloc[1]


def uplift(project, outcome="response"):
    return next(effect.difference.uplift for effect in project.overview().effects if effect.outcome == outcome)


def left_out_rows(project):
    return {notice.code: notice.rows for notice in project.overview().notices if notice.rows}


def test_the_examples_roles_are_guessed():
    assert guess_roles(example(2000).data) == ROLES


def test_a_holdout_flag_is_guessed_the_right_way_round():
    frame = FRAME.assign(is_holdout=(FRAME.group == "control").astype(int)).drop(columns="group")
    assert uplift(new_project(frame)) == pytest.approx(TRUTH.bought)


@pytest.mark.parametrize(
    ("yes", "no"),
    [("Y", "N"), (True, False), ("Responded", "Did not respond"), ("buyer", "non-buyer"), ("Y", None), (1, -1)],
)
def test_plain_responses_need_no_question(yes, no):
    frame = FRAME.assign(bought=[yes if value else no for value in FRAME.bought])
    assert uplift(project_of(frame)) == pytest.approx(TRUTH.bought)


def test_spellings_of_one_value_are_one():
    random = np.random.default_rng(0)
    frame = FRAME.assign(
        group=[random.choice([g, g.upper(), g + " "]) for g in FRAME.group],
        bought=[random.choice(["Yes", "yes ", "YES", "y"] if b else ["No", "n"]) for b in FRAME.bought],
    )
    assert uplift(project_of(frame, control="Control")) == pytest.approx(TRUTH.bought)


@pytest.mark.parametrize(("column", "values", "good"), [("bought", (2, 1), "1"), ("churned", (1, 0), "0")])
def test_an_unclear_response_is_asked_about(column, values, good):
    frame = FRAME.drop(columns="bought").assign(**{column: np.take(values, FRAME.bought)})
    with pytest.raises(Question, match=column):
        project_of(frame, response=column).overview()
    assert uplift(project_of(frame, response=column, good=good)) == pytest.approx(TRUTH.bought)


@pytest.mark.parametrize(
    ("control", "offer", "typed"), [("None", "NA", "None"), (None, "A", "(blank)"), ("0%", "10%", "0%")]
)
def test_control_may_have_any_name(control, offer, typed):
    frame = FRAME.assign(group=[control if g == "control" else offer for g in FRAME.group])
    assert uplift(project_of(frame, control=typed)) == pytest.approx(TRUTH.bought)


def test_every_row_left_out_is_counted_once():
    frame = FRAME.astype({"bought": float})
    frame.loc[:9, "group"], frame.loc[5:24, "bought"], frame.loc[25:59, "group"] = None, np.nan, "other"
    frame.loc[:59, "region"] = "North"
    project = project_of(frame, offers=["offer"], filters=[{"column": "region", "test": "is not", "values": ["east"]}])
    east = (frame.region == "East").sum()
    assert left_out_rows(project) == {"filtered": east, "blank-group": 10, "blank-response": 15, "other-offer": 35}
    assert sum(group.customers for group in project.overview().groups) == len(frame) - east - 60


def test_blank_sales_are_zero_for_others_and_unknown_for_responders():
    frame = pd.DataFrame(
        {"group": ["offer"] * 4 + ["control"] * 4, "bought": [1, 1, 1, 0, 1, 1, 0, 0], "x": range(8)}
    ).assign(spend=[10, 30, None, None, 50, -10, None, 0])
    overview = project_of(frame, sales="spend").overview()
    assert [group.mean_sales for group in overview.groups] == pytest.approx([40 / 4, 3 * 20 / 4])
    assert {"blank-sales", "unknown-sales", "returns"} <= {notice.code for notice in overview.notices}


def test_offers_are_compared_with_control_and_each_other_or_pooled():
    frame = FRAME.assign(group=np.where((FRAME.group == "offer") & (FRAME.index % 2 == 0), "coupon", FRAME.group))
    means, overview = frame.groupby("group").bought.mean(), project_of(frame).overview()
    assert overview.offers == ["coupon", "offer"]
    assert overview.contrasts[0].difference.uplift == pytest.approx(means.coupon - means.offer)
    assert uplift(project_of(frame, pool=True)) == pytest.approx(TRUTH.bought)


def test_customers_in_both_groups_are_left_out_and_repeats_reported():
    frame = FRAME.assign(key=np.arange(len(FRAME)))
    crossed = frame[frame.group == "offer"][:20].assign(group="control")
    project = project_of(pd.concat([frame, crossed, frame[-7:]]), id="key")
    assert left_out_rows(project) == {"both-groups": 40, "copies": 7}
    assert any("they repeat another row" in check.text for check in project.overview().checks)


def test_huge_spenders_and_thin_groups_are_pointed_out():
    def warnings(frame):
        return {check.name for check in project_of(frame, sales="spend").overview().checks if check.status == "warning"}

    whale = FRAME.copy()
    whale.loc[whale[(whale.group == "offer") & (whale.bought == 1)].index[:2], "spend"] = 20_000
    assert (warnings(FRAME), warnings(whale)) == (set(), {"Huge spenders"})
    assert "Enough responders" in warnings(FRAME[:300])


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"control": "holdout"}, "no value 'holdout'. It holds 'control' and 'offer'"),
        ({"response": "spend"}, "must say yes or no"),
        ({"sales": "region"}, "Sales must be numbers"),
        ({"sales": "bought"}, "both the response and the sales"),
        ({"response": "boughtt"}, "no column 'boughtt'"),
        ({"exclude": ["regoin"]}, "no column 'regoin'"),
        ({"response": None}, "Choose an outcome"),
        ({"filters": [{"column": "x", "test": "above", "values": ["99"]}]}, "has 0 customers"),
    ],
)
def test_a_slip_is_named(roles, message):
    with pytest.raises(UpliftError, match=message):
        project_of(FRAME, **roles).overview()


def test_waves_with_a_small_control_group_invent_no_effect():
    random, key = np.random.default_rng(0), np.r_[:4000, :2000]  # the loyal half is in both waves
    bought = random.random(6000) < np.where(key < 2000, 0.4, 0.05)
    group = np.where(random.random(6000) < 0.9, "offer", "control")
    project = project_of(pd.DataFrame({"key": key, "group": group, "bought": bought * 1}), id="key")
    assert not left_out_rows(project)
    assert project.overview().effects[0].difference.sign == 0


def test_blank_responses_that_fall_on_one_group_are_not_dropped_unasked():
    frame = FRAME.assign(
        bought=FRAME.bought.mask((FRAME.group == "control") & (FRAME.bought == 0) & (FRAME.index < 900))
    )
    with pytest.raises(UpliftError, match=r"of 'control' but 0.0% of 'offer'"):
        project_of(frame).overview()
    kept = project_of(frame, filters=[{"column": "bought", "test": "is not missing"}])
    assert left_out_rows(kept) == {"filtered": frame.bought.isna().sum()}


def test_the_questions_on_roles_say_what_can_be_chosen():
    with pytest.raises(Question, match="a number of orders goes under sales"):
        project_of(FRAME.assign(bought=FRAME.index % 4)).overview()
    frame = FRAME.assign(group=FRAME.group.where(FRAME.group == "offer"))
    with pytest.raises(UpliftError, match="marks control") as error:
        project_of(frame, control=None).overview()
    assert uplift(project_of(frame, control=str(error.value).split("'")[3])) == pytest.approx(TRUTH.bought)
