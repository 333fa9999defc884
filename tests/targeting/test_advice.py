from zipfile import ZipFile

import numpy as np
import pytest

from tests.targeting.markets import built, market, offers_for, priced, true_profit
from uplift_engine.api import evaluate
from uplift_engine.messages import UpliftError
from uplift_engine.project.file import load, save
from uplift_engine.scoring.score import score_table
from uplift_engine.targeting.advice import advise, evidence
from uplift_engine.targeting.ledger import Ledger, after_selection
from uplift_engine.targeting.lists import curve
from uplift_engine.targeting.policy import policy
from uplift_engine.targeting.results import Estimate
from uplift_engine.targeting.what_if import what_if
from uplift_engine.validation.ranking import Ranking

FRESH = market(10_000, seed=99)
USUAL = {"value": 20, "contact_cost": 2}


@pytest.fixture(scope="module")
def project():
    return built(market(12_000))


@pytest.fixture(scope="module")
def two():
    return built(market(15_000, offers=("letter", "voucher"), control=0.33))


def test_nothing_is_advised_until_the_economics_are_entered(project):
    assert policy(priced(project)) is None
    with pytest.raises(UpliftError, match="margin on sales or the value of a response, and the cost"):
        advise(project)
    with pytest.raises(UpliftError, match="cost of a contact"):
        advise(priced(project, margin=0.4))


def test_the_list_holds_the_customers_whom_the_offer_moves(project):
    advice = advise(priced(project, **USUAL))
    assert advice.action == "list"
    assert np.mean((offers_for(project, FRESH)[0] != "") == (FRESH.x > 0)) > 0.85
    assert advice.advised.profit.low < true_profit(project, FRESH) < advice.advised.profit.high
    by_kind = {choice.kind: choice.profit.value for choice in advice.choices}
    assert by_kind["list"] > by_kind["everyone"]


@pytest.mark.parametrize(("cost", "action", "share"), [(0, "everyone", 1), (9, "nobody", 0)])
def test_the_simple_choices_are_applied_as_they_are(project, cost, action, share):
    advice = advise(priced(project, value=20, contact_cost=cost))
    assert (advice.action, advice.close) == (action, False)
    assert np.mean(offers_for(project, FRESH)[0] != "") == share


def test_profit_is_as_worked_by_hand_and_the_incentive_also_goes_to_those_who_would_have_bought():
    frame = market(4000)
    project = built(frame, settings={"validation.adjust": False, "validation.method": "cv", "validation.folds": 2})
    means = frame.groupby("group")[["spend", "bought"]].mean()
    by_hand = 0.4 * (means.spend["letter"] - means.spend["control"]) - 0.3 - 5 * means.bought["letter"]
    advice = advise(priced(project, margin=0.4, contact_cost=0.3, incentive_cost=5))
    assert advice.simple[0].profit.value == pytest.approx(by_hand, abs=0.02)
    assert advice.curve[-1].value == pytest.approx(advice.simple[0].profit.value)
    assert advice.curve[0].value == advice.curve[0].high == 0


def test_new_costs_reuse_the_fits(project):
    advise(priced(project, **USUAL))
    kept = evidence(project)
    assert advise(priced(project, value=25, contact_cost="postage", incentive_cost=1, depth=0.2)).own
    assert evidence(project) is kept


def test_validation_outcomes_have_no_say_in_the_list(project):
    frame, held = market(12_000), project.campaign().held_out()[0]
    frame.loc[held, ["bought", "spend"]] = frame.loc[held[::-1], ["bought", "spend"]].to_numpy()
    first, second = (advise(priced(one, **USUAL)) for one in (project, built(frame)))
    assert first.terms[0].line == second.terms[0].line
    assert first.choices[1].shares == second.choices[1].shares
    assert (first.action, second.action != "list") == ("list", True)


def test_the_budget_and_the_number_of_contacts_hold_for_the_file_that_is_scored(project):
    advice = advise(priced(project, value=20, contact_cost="postage", incentive_cost=2, budget=900, audience=10_000))
    assert 890 < offers_for(project, FRESH)[1].sum() <= 900
    assert advice.limited and 880 < advice.advised.cost * 10_000 <= 900
    assert (offers_for(priced(project, **USUAL, contacts=700), FRESH)[0] != "").sum() == 700


def test_the_users_cut_off_overrides_the_advice_and_lies_on_the_curve(project):
    advice = advise(priced(project, value=20, contact_cost=9, depth=0.25))
    assert advice.action == "nobody"
    assert advice.own.profit.value == pytest.approx(advice.curve[25].value)
    assert advice.own.profit.error == pytest.approx(advice.curve[25].error)
    assert (offers_for(project, FRESH)[0] != "").sum() == 2500


def test_each_customer_gets_the_offer_that_moves_them(two):
    assert advise(priced(two, value=20, contact_cost=1)).action == "mix"
    assert np.mean(offers_for(two, FRESH)[0] == np.where(FRESH.x > 0, "letter", "voucher")) > 0.85


def test_an_offer_that_costs_too_much_is_not_sent(two):
    two.plan = priced(two, value=20, contact_cost=0).plan.changed({"targeting.contact_costs.Voucher": "9"})
    assert set(offers_for(two, FRESH)[0]) == {"letter"}
    with pytest.raises(UpliftError, match="cost for 'flyer'"):
        advise(priced(two, **USUAL, contact_costs={"flyer": 1}))
    with pytest.raises(UpliftError, match="for 'voucher' too"):
        advise(priced(two, value=20, contact_costs={"letter": 1}))


def test_a_break_even_offer_is_too_close_to_call_with_the_size_of_a_retest():
    advice = advise(priced(built(market(3000, lift=0, base=0.1)), **USUAL))
    assert advice.close
    assert advice.retest > 3000 * 2


def test_a_score_that_runs_backwards_is_reported_and_never_turned_round():
    frame = market(6000).assign(score=lambda frame: -frame.x)
    project = evaluate(frame, "score", group="group", control="control", response="bought", exclude=["spend", "id"])
    advice = advise(priced(project, **USUAL, depth=0.3))
    assert advice.terms[0].line.slope < 0
    assert advice.action != "list"
    assert "negative-slope" in [notice.code for notice in advice.notices]
    assert FRESH.x[offers_for(project, FRESH.assign(score=-FRESH.x))[0] != ""].max() < 0


@pytest.mark.parametrize(
    "how",
    [
        {"settings": {"validation.method": "none"}},
        {"settings": {"validation.method": "cv", "validation.folds": 2}},
        {"settings": {"validation.method": "time", "validation.folds": 2}, "date": "day"},
        {"validation_data": market(6000, seed=7, lift=0.4).assign(id=lambda frame: frame.id + 10**6, day=0)},
        {"model": "sub-area"},
        {"model": "lai"},
        {"sales": None},
        {"response": None, "model": "interaction@sales"},
    ],
    ids=["none", "cv", "time", "file", "tied scores", "ranks only", "response only", "sales only"],
)
def test_every_kind_of_project_finds_the_list_and_promises_its_true_profit(how):
    project = built(market(12_000, lift=0.4).assign(day=np.arange(12_000) % 3), **how)
    worth = {"margin": 0.4} if "response" in how else {"value": 20}
    promise = advise(priced(project, **worth, contact_cost=3.5, incentive_cost=2)).advised
    assert promise.kind == "list"
    assert abs(promise.profit.value - true_profit(project, FRESH.assign(day=1), lift=0.4)) < 3 * promise.profit.error


@pytest.mark.parametrize(
    ("cost", "said"),
    [("spent", "differs between the groups"), ("spend", "cannot be a cost"), ("x", "negative"), ("0,5", "no column")],
)
def test_a_column_that_cannot_be_a_cost_is_refused_by_name(cost, said):
    project = built(market(1000).assign(spent=lambda frame: frame.postage.where(frame.group != "control")))
    with pytest.raises(UpliftError, match=said):
        advise(priced(project, value=20, contact_cost=cost))


@pytest.mark.parametrize("rows", [True, False])
def test_a_saved_project_picks_the_same_customers_and_without_rows_keeps_none(project, tmp_path, rows):
    before = offers_for(priced(project, value=20, contact_cost="postage", budget=3000), FRESH)[0]
    save(project, tmp_path / "saved.uplift", rows=rows)
    assert (offers_for(load(tmp_path / "saved.uplift"), FRESH)[0] == before).all()
    largest = max(one.file_size for one in ZipFile(tmp_path / "saved.uplift").infolist() if "arrays/" in one.filename)
    assert (largest > 3600) == rows


def test_the_band_counts_a_customers_rows_once():
    random = np.random.default_rng(0)
    customer, score = random.integers(0, 60, 200), random.permutation(200).astype(float)
    earned = random.normal(size=60)[customer]
    ledger = Ledger(*[earned[None]] * 4, np.full(200, -1), customer % 2 == 0, customer)
    chosen = earned * (score >= 120)
    by_hand = np.sqrt(np.square(np.bincount(customer, chosen - chosen.mean())).sum()) / 200
    assert 1.02 < ledger.widening < 1.08  # Student's t for about 45 effective units, and G / (G - 1)
    by_hand *= ledger.widening
    assert ledger.estimate(chosen).error == pytest.approx(by_hand)
    assert curve(ledger, earned, Ranking(score), 1)[40].error == pytest.approx(by_hand, rel=0.05)


def test_an_estimate_that_only_just_passed_is_marked_down_and_a_clear_one_is_not():
    found = Estimate(value=2.0, error=1.0, low=0.04, high=3.96)
    assert after_selection(found, 2.0).value == pytest.approx(2 - np.sqrt(2 / np.pi))
    assert after_selection(found, 1.9).low < -0.7
    assert dict(after_selection(found, -8)) == pytest.approx(dict(found), abs=1e-3)


@pytest.mark.parametrize(("size", "validation"), [(4, "holdout"), (16, "holdout"), (16, "cv"), (16, "none")])
def test_a_tiny_offer_is_left_out_of_the_advice_on_the_others(size, validation):
    frame = market(6000, lift=0.4)
    frame.loc[: size - 1, "group"] = "gift"
    project = priced(
        built(frame, settings={"validation.method": validation, "validation.folds": 2}), value=10, contact_cost=2
    )
    advice = advise(project)
    assert (advice.action, advice.rule.offers, advice.audience) == ("list", ("letter",), 6000)
    assert "'gift'" in advice.notices[0].text
    assert set(score_table(project, FRESH[:500]).offer.dropna()) == {"letter"}
    assert what_if(project, "gift") is None


def test_a_small_offer_that_was_lucky_does_not_displace_one_whose_profit_is_proven():
    frame = market(8000, lift=0, base=0.095)
    frame.loc[frame.index[frame.group == "control"][:120], "group"] = "gift"
    frame.loc[frame.group == "gift", "bought"] = [1, 0, 0, 0] * 27 + [1, 0] * 6
    frame["spend"] = 50 * frame.bought
    advice = advise(priced(built(frame), value=20, contact_cost=1))
    gift, letter = (choice.profit for choice in advice.simple)
    assert gift.low < 0 < letter.low < letter.value < gift.value
    assert (advice.rule.offers, advice.close) == (("letter",), False)


def test_the_what_if_and_the_advice_count_a_repeated_customer_once():
    project = priced(built(market(2000, repeats=2)), **USUAL)
    assert what_if(project, "letter").audience == advise(project).audience == 2000
