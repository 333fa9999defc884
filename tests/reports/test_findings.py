from dataclasses import replace

import numpy as np
import pytest

from reports.sections.findings import Finding
from reports.sections.summary import QUESTIONS, opening
from uplift_engine.validation.claims import best_of, harmed, sign_among
from uplift_engine.validation.results import Assessment, Difference, Qini, Rank

SLOPE = np.linspace(0.09, -0.09, 10)


def difference(uplift, error, **more):
    counts = {"treated": 1000, "control": 1000, "treated_buyers": 300, "control_buyers": 300}
    ends = {"low": uplift - 1.96 * error, "high": uplift + 1.96 * error}
    return Difference(**counts, treated_mean=0.3 + uplift, control_mean=0.3, uplift=uplift, **ends | more)


def finding(uplifts, verdict, error=0.01):
    ranks = []
    for number, uplift in enumerate(uplifts, 1):
        top = difference(float(np.mean(uplifts[:number])), error / number**0.5)
        figures = {"depth": number / len(uplifts), "top": top, "extra": 1000 * number * top.uplift}
        ranks.append(Rank(rank=number, predicted=0, observed=difference(uplift, error), adjusted=None, **figures))
    qini = Qini(value=0, error=0, low=0, high=0, p=0, verdict=verdict, plain=0, q_pct=0, curve=())
    return Finding("response", ranks[-1].top, Assessment(outcome="response", ranks=tuple(ranks), qini=qini))


def everything(found):
    return " ".join([opening("Letter", [found]), *(answer(found) for answer in QUESTIONS.values())]).lower()


@pytest.mark.parametrize("verdict", ["reliable", "unproven", "reversed"])
@pytest.mark.parametrize(("level", "did"), [(0.12, "raised"), (0, "no overall effect"), (-0.12, "lowered")])
def test_the_campaign_and_the_targeting_are_answered_apart(level, did, verdict):
    found = finding(level + SLOPE * {"reliable": 1, "unproven": 0.1, "reversed": -1}[verdict], verdict)
    text = everything(found)
    assert [word for word in ("raised", "no overall effect", "lowered") if word in text] == [did]
    assert ("targeting helps" in text) == (verdict == "reliable")
    assert ("% of the extra" in text) == (verdict == "reliable" and level > 0)
    first = {0.12: "Start" if verdict == "reliable" else "Everyone", -0.12: "Nobody"}
    assert found.contact().startswith(first.get(level, "Only" if verdict == "reliable" else "There is no evidence"))


def test_the_share_of_the_top_ranks_is_their_part_of_the_total():
    found = finding([0.2, 0.2, 0.2, *[0.4 / 7] * 7], "reliable")
    assert "The top 30% of customers bring 60% of the extra responses" in found.targeting()
    assert "% of the extra" not in replace(found, effect=difference(0.01, 0.01)).targeting()


def test_no_share_above_the_whole_is_quoted():
    assert "% of the extra" not in finding(0.012 + SLOPE, "reliable").targeting()


def test_harmful_ranks_are_named_and_left_out():
    found = finding(0.02 + SLOPE, "reliable")
    assert found.harm().startswith("Yes, in ranks 8 to 10")
    assert found.contact().endswith("Leave out ranks 8 to 10.")


def test_one_rank_just_below_zero_is_not_called_harmed():
    assert finding([*[0.05] * 9, -0.022], "reliable").harm().startswith("Not proven")


def test_contact_stops_where_the_gain_does():
    assert finding([0.1, 0.1, 0, 0, 0.001, 0, 0, 0, -0.1, -0.1], "reliable").contact().startswith("Only ranks 1 and 2 ")


def test_an_unproven_ranking_singles_out_no_rank():
    assert not harmed(finding(SLOPE, "unproven").assessment)


def test_harm_is_found_in_harmless_ranks_about_one_time_in_forty():
    draws = np.random.default_rng(1).normal(0, 0.01, (2000, 10))
    alarms = sum(any(sign_among(difference(uplift, 0.01), 10) < 0 for uplift in ranks) for ranks in draws)
    assert 0.015 < alarms / 2000 < 0.035


def test_few_buyers_give_no_firm_claim():
    assert "probably raised" in everything(Finding("sales", difference(0.5, 0.1, rough=True)))
    text = everything(Finding("sales", difference(0.5, 0.1, low=None, high=None)))
    assert "too few buyers" in text
    assert not any(claim in text for claim in ("raised", "lowered", "no overall effect"))


def test_an_offer_is_the_best_only_if_it_clearly_beats_every_other():
    pairs = {("a", "b"): difference(-0.1, 0.01), ("a", "c"): difference(0, 0.01), ("b", "c"): difference(0.1, 0.01)}
    assert best_of(pairs) == "b"
    assert best_of(pairs | {("b", "c"): difference(0.021, 0.01)}) is None  # clear alone, but not as one of three
    assert best_of({}) is None
