"""How a campaign was run: each design gets the planted effect, at once or after one round of questions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reports.views import VIEWS, Selection
from tests import designs
from tests.campaigns import campaign, project_of
from tests.designs import DESIGNS, Case, answer, settled
from uplift_engine.api import evaluate, new_project
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.messages import Question, UpliftError

# Each design's questions, and the true uplift with a `lift` of 0.1.
EXPECTED = {
    "best_mailed_more": (["uneven"], 0.1),
    "mailed_by_a_score": (["uneven"] * 3, 0.1),
    "vips_never_held_out": (["uneven"], 0.1),
    "top_spenders_never_held_out": (["uneven"], 0.1),
    "waves": ([], 0.1),
    "ramp_up": ([], 0.1),
    "wave_without_control": ([], 0.1),
    "cell_codes": (["uneven"], 0.1),
    "heavy_shoppers": (["uneven"], 0.1 * 27),
    "stores": ([], 0.1),
    "few_control_stores": ([], 0.1),
    "households": ([], 0.1),
    "orders": (["repeated-rows"], np.exp(0.08) * 50 * (1.25 * 0.9 - 1)),
    "table_of_counts": (["counts"], 0.1),
    "only_buyers": (["only-buyers"], 60 * (0.25 * 0.9 - 0.2)),
    "coupon_as_response": (["control-cannot-respond"], 0.1),
    "bounces_filtered": (["uneven-filter"], 0.06),
    "leavers": (["good-value"], 0.1),
    "long_tailed_sales": ([], 0.1 * np.exp(3 + 1.5**2 / 2)),
    "orders_to_date": (["uneven"], 0.1),
    "sampled_non_buyers": (["weight"], 0.1),
}


def made(design, rows=20_000, lift=0.0, seed=0):
    return design(np.random.default_rng(seed), rows, lift)


def effect(project):
    return project.overview().effects[0].difference


def text_of(project, view):
    return " ".join(str(block) for block in VIEWS[view].page(project, Selection()).blocks)


def asked(project):
    with pytest.raises(Question) as question:
        project.overview()
    return question.value


@pytest.mark.parametrize("name", DESIGNS)
def test_one_round_of_answers_gives_the_planted_effect(name):
    codes, truth = EXPECTED[name]
    found = []
    for seed in range(4):
        case = made(DESIGNS[name], lift=0.1, seed=seed)
        project = case.project()
        assert [ask.code for ask in answer(project, case)] == codes
        found.append(effect(project))
    error = np.mean([one.high - one.low for one in found]) / 3.92 / np.sqrt(len(found))
    assert np.mean([one.uplift for one in found]) == pytest.approx(truth, abs=3 * error)


@pytest.mark.parametrize("design", [designs.best_mailed_more, designs.vips_never_held_out, designs.heavy_shoppers])
def test_leaving_a_column_out_does_not_excuse_it_from_the_check(design):
    case = made(design)
    (column,) = asked(case.project()).columns
    case.roles["exclude"] = [column]
    assert f"--known-before {column}" in str(asked(case.project()))
    overview = settled(case).overview()
    assert (overview.weighted_by, column in overview.predictors) == ((column,), False)


def test_confirming_the_correlates_does_not_stand_in_for_the_cause():
    case = made(designs.best_mailed_more)
    case.roles["known_before"] = ["trips"]
    assert asked(case.project()).columns == ("worth",)


def test_waves_give_the_post_stratified_effect():
    case = made(designs.waves)
    rates = case.frame.pivot_table("bought", "wave", "group")
    by_hand = ((rates.mail - rates.control) * case.frame.wave.value_counts(normalize=True)).sum()
    assert effect(case.project()).uplift == pytest.approx(by_hand)


def test_stores_stay_whole_in_the_partition_and_widen_the_interval():
    case = made(designs.stores)
    project = case.project("interaction")
    assert (pd.Series(project.campaign().partition.fold).groupby(case.frame.branch).nunique() == 1).all()
    means = case.frame.groupby(["group", "branch"]).bought.mean()
    welch = stats.ttest_ind(means["mail"], means["control"], equal_var=False).confidence_interval()
    assert effect(project).high - effect(project).low == pytest.approx(welch.high - welch.low, rel=0.25)
    assert "20 in test and 20 in control" in text_of(project, "how-run")
    ranks = project.build()[0].validation["response"].ranks
    held = project.campaign().held_out()[0]
    whole = designs.new_project(case.frame.iloc[held], **designs.ROLES)
    assert (ranks[-1].top.low, ranks[-1].top.high) == pytest.approx((effect(whole).low, effect(whole).high))


def test_one_store_against_another_proves_nothing():
    frame = campaign().assign(store=lambda frame: np.where(frame.group == "offer", "Leeds", "York"))
    assert asked(project_of(frame)).code == "groups-apart"
    assert effect(project_of(frame, unit="store")).low is None


def test_orders_are_added_up_by_customer_and_their_own_columns_are_no_predictors():
    case = made(designs.orders, 4000)
    case.frame["channel"] = np.random.default_rng(1).choice(["web", "shop"], len(case.frame))
    by_hand = case.frame.groupby(["group", "customer_id"]).basket.sum().groupby("group").mean()
    project = settled(case)
    assert effect(project).uplift == pytest.approx(by_hand.mail - by_hand.control)
    assert project.overview().predictors == ("loyalty", "age")


def test_a_table_of_customers_and_responders_is_counted_out():
    table = pd.DataFrame({"group": ["offer", "control"] * 2, "tier": list("aabb")})
    table = table.assign(mailed=[1000, 500, 3000, 1500], bought=[150, 50, 330, 90])
    project = project_of(table)
    answer(project, Case(table, answers={"counts": "Yes"}))
    assert [group.customers for group in project.overview().groups] == [2000, 4000]
    assert effect(project).uplift == pytest.approx(480 / 4000 - 140 / 2000)


@pytest.mark.parametrize("filtered", [True, False])
def test_the_effect_is_also_given_per_customer_reached(filtered):
    case = made(designs.bounces_filtered, 40_000, lift=0.1)
    case.roles["filters"] *= filtered
    project = settled(case, "interaction")
    found = project.overview().effects[0]
    assert found.reached == pytest.approx(1 - case.frame.hard_bounce[case.frame.group == "mail"].mean())
    assert found.per_reached.uplift == pytest.approx(0.1, abs=0.02)
    assert "Per customer reached" in text_of(project, "summary")


def test_harm_is_claimed_only_once_the_good_value_is_known():
    frame = campaign(lift=-0.09).rename(columns={"bought": "flag7"})
    assert asked(project_of(frame, response="flag7")).code == "good-value"
    assert effect(project_of(frame, response="flag7", good="1")).sign == -1
    assert effect(project_of(campaign(lift=-0.09))).sign == -1
    assert "'bought' = 1" in text_of(project_of(campaign()), "summary")


@pytest.mark.parametrize("name", ["left", "Lost", "is_closed", "did_not_renew", "non_renewal", "DroppedOut", "no_show"])
def test_an_outcome_that_sounds_bad_is_asked_about(name):
    assert asked(project_of(campaign(500).rename(columns={"bought": name}), response=name)).code == "good-value"


def test_one_lucky_offer_of_seven_is_no_finding():
    group = np.repeat(["control", *"ABDEFGH"], 2000)
    bought = np.arange(16_000) % 2000 < np.where(group == "A", 245, 200)
    project = project_of(pd.DataFrame({"group": group, "bought": bought * 1}))
    assert effect(project).sign == 1
    assert "raised" not in text_of(project, "summary") + text_of(project, "overview")
    assert "as one of 7 offers" in text_of(project, "summary")


def test_questions_come_together_with_the_options_that_answer_them():
    case = made(designs.vips_never_held_out)
    case.frame["n_purchases"] = np.random.default_rng(1).geometric(0.6, len(case.frame)) + case.frame.bought
    case.frame["sample_wgt"] = 1 + case.frame.index % 2
    question = asked(case.project())
    assert [ask.code for ask in question.asks] == ["weight", "uneven", "quiet-leak"]
    for flags in ("--set roles.weight=sample_wgt", "--known-before gold_card", "--known-after n_purchases"):
        assert flags in str(question)


def test_last_quarters_spend_stays_and_later_dates_go():
    case = made(designs.heavy_shoppers)
    random = np.random.default_rng(2)
    days = pd.to_timedelta(random.integers(1, 30, len(case.frame)), "D")
    sent_on = pd.Timestamp("2026-04-01")
    case.frame = case.frame.assign(send_date=sent_on, joined=sent_on - days, last_login=sent_on + days - days.mean())
    overview = settled(case).overview()
    assert {"spend_prior_quarter", "joined"} <= set(overview.predictors)
    assert "later than the campaign's" in overview.left_out["last_login"]


@pytest.mark.parametrize(
    ("control", "test", "sets"),
    [
        (["SEP_HOLD", "NOV_HOLD"], ["SEP_MAIL", "NOV_MAIL"], 2),
        (["W1_0", "W2_0"], ["W1_1", "W1_2", "W2_1"], 2),
        (["100", "200", "300"], ["101", "201", "301"], 3),
        (["gold ctl"], ["gold letter", "silver letter"], 2),
        (["none"], ["SAVE10", "SAVE20"], 0),
        (["4303", "4418"], ["4302", "4417"], 2),
        (["S01", "S04", "S05"], ["S02", "S03", "S06"], 0),
    ],
)
def test_cell_codes_are_paired_by_their_spelling(control, test, sets):
    assert len(set(strata_of_cells("cell", control, test).values())) == sets


def test_cell_codes_that_share_nothing_are_paired_by_the_user():
    case = made(designs.cell_codes)
    expected = effect(settled(case))
    case.frame["keycode"] = case.frame.keycode.map({"Q2-T": "ant", "Q2-C": "bee", "Q4-T": "cat", "Q4-C": "dog"})
    assert "roles.cells.CODE=WAVE" in str(asked(case.project()))
    case.roles["cells"] = {"ant": "1", "bee": "1", "cat": "2", "dog": "2"}
    assert effect(case.project()).uplift == pytest.approx(expected.uplift)


def test_a_cell_code_can_be_the_group():
    case = made(designs.cell_codes)
    expected = effect(settled(case))
    frame = case.frame.drop(columns="group")
    frame["keycode"] = frame.keycode.str.replace("-C", " holdout")
    project = settled(Case(frame, {"group": "keycode", "control": "Q2 holdout"}, {"second-control": "Yes"}))
    assert effect(project).uplift == pytest.approx(expected.uplift)


@pytest.mark.parametrize("column", ["z", "decile"])
def test_a_cut_off_on_a_score_is_never_taken_for_an_experiment(column):
    frame = campaign(lift=0).drop(columns="spend")
    frame = frame.assign(group=np.where(frame.z > frame.z.median(), "offer", "control"))
    frame[column] = pd.qcut(frame.pop("z"), 10, labels=False) if column == "decile" else frame.z
    assert asked(project_of(frame)).columns == (column,)
    with pytest.raises(UpliftError):
        project_of(frame, known_before=[column]).overview()


def test_the_evident_roles_are_taken_and_rivals_are_asked_about():
    frame = campaign().drop(columns="spend")
    random = np.random.default_rng(0)
    frame = frame.assign(segment=random.choice(list("ABC"), 4000), treatment=(frame.pop("group") == "offer") * 1)
    frame["renewed"] = np.where(frame.bought, random.choice(["Y", "N"], 4000), None)
    frame = frame.assign(order_no=random.permutation(4000), member_no=700_000 + random.permutation(4000))
    roles = new_project(frame.reset_index()).plan.roles
    assert (roles.group, roles.control, roles.response, roles.id) == ("treatment", "0", "bought", "member_no")
    rivals = frame.assign(holdout=random.integers(2, size=4000), donated=random.integers(2, size=4000))
    group, outcome = asked(new_project(rivals)).asks
    assert (set(group.columns), set(outcome.columns)) == ({"treatment", "holdout"}, {"bought", "donated"})
    assert new_project(frame.drop(columns=["member_no", "order_no"]).reset_index()).plan.roles.id is None


def test_a_score_whose_low_values_are_best_is_pointed_out_and_can_be_turned():
    frame = campaign().assign(decile=lambda frame: 10 - pd.qcut(frame.x, 10, labels=False))
    roles = {"group": "group", "control": "control", "response": "bought"}
    assert "--lowest-first" in text_of(evaluate(frame, "decile", **roles), "summary")
    turned = evaluate(frame, "decile", settings={"fitting.given.lowest_first": True}, **roles)
    assert turned.model().qini.verdict == "reliable"


def test_waves_are_weighted_although_their_customers_were_drawn_only_once():
    random = np.random.default_rng(0)
    frame, odds = designs.people(random, 10_000)
    treated = random.random(10_000) < 0.8
    spring = designs.sent(frame, random, treated, odds, 0).assign(campaign="spring")
    winter = designs.sent(frame, random, treated, odds + 1.5, 0).assign(campaign="winter")
    both = pd.concat([spring, winter[~treated | (random.random(10_000) < 0.3)]])
    rates = both.pivot_table("bought", "campaign", "group")
    by_hand = ((rates.mail - rates.control) * both.campaign.value_counts(normalize=True)).sum()
    assert effect(Case(both).project()).uplift == pytest.approx(by_hand)


def test_a_file_of_buyers_says_why_it_has_no_model():
    (model,) = settled(made(designs.only_buyers, 4000), "interaction").build()
    assert "only buyers" in model.error
