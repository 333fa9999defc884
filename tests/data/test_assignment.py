import numpy as np
import pytest

from tests.campaigns import campaign, project_of, uneven_campaign
from uplift_engine.messages import Question


def effect(project):
    return project.overview().effects[0].difference


def test_an_uneven_segment_is_named_and_once_confirmed_is_weighted_away():
    frame = uneven_campaign(40_000)
    with pytest.raises(Question) as asked:
        project_of(frame).overview()
    assert (asked.value.code, asked.value.columns) == ("uneven", ("segment",))
    project = project_of(frame, known_before=["segment"])
    rates = frame.pivot_table("bought", "segment", "group")
    by_hand = ((rates.offer - rates.control) * frame.segment.value_counts(normalize=True)).sum()
    assert effect(project).uplift == pytest.approx(by_hand, abs=5e-4)
    assert effect(project).sign == 0
    balance = next(row for row in project.overview().balance if row.column == "segment")
    assert abs(balance.difference) > 0.9
    assert abs(balance.weighted) < 0.01


def test_confirming_another_column_does_not_answer_the_question():
    with pytest.raises(Question, match="segment"):
        project_of(uneven_campaign(), known_before=["x"]).overview()


@pytest.mark.parametrize("in_control", [0, 0.1])
def test_a_column_that_the_offer_changed_never_alters_the_effect_unasked(in_control):
    frame = campaign()
    chance = np.where(frame.group == "offer", 0.3 + 0.4 * frame.bought, in_control)
    opened = frame.assign(opened=(np.random.default_rng(3).random(len(frame)) < chance).astype(int))
    if in_control:
        with pytest.raises(Question, match="opened"):
            project_of(opened).overview()
        with pytest.raises(Question, match="--known-after opened"):
            project_of(opened, exclude=["opened"]).overview()
    assert effect(project_of(opened, known_after=["opened"] if in_control else [])) == effect(project_of(frame))


def test_a_second_cause_is_asked_about_in_the_same_breath_but_a_mere_correlate_is_not():
    frame, random = uneven_campaign(20_000), np.random.default_rng(5)
    frame["opened"] = (random.random(20_000) < np.where(frame.group == "offer", 0.4, 0.1)).astype(int)
    frame["trips"] = random.poisson(np.where(frame.segment == "loyal", 6, 3))
    with pytest.raises(Question) as asked:
        project_of(frame).overview()
    assert [ask.columns for ask in asked.value.asks] == [("segment",), ("opened",)]
    with pytest.raises(Question, match="'opened'"):
        project_of(frame, known_before=["segment"]).overview()
    overview = project_of(frame, known_before=["segment"], known_after=["opened"]).overview()
    assert (overview.weighted_by, overview.predictors) == (("segment",), ("segment", "x", "trips"))


def test_assignment_by_a_smooth_score_is_undone():
    frame, random = campaign(60_000, lift=0), np.random.default_rng(7)
    frame["group"] = np.where(random.random(60_000) < 1 / (1 + np.exp(-frame.z - frame.x / 2)), "offer", "control")
    assert effect(project_of(frame, known_after=["x", "z"])).uplift > 0.05
    assert effect(project_of(frame, known_before=["*"])).uplift == pytest.approx(0, abs=0.008)


def test_many_slight_differences_are_found_together():
    frame, random = campaign(6000), np.random.default_rng(7)
    for n in range(60):
        frame[f"v{n}"] = random.standard_normal(6000) + 0.035 * (frame.group == "offer")
    with pytest.raises(Question):
        project_of(frame).overview()


@pytest.mark.parametrize(("share", "asks"), [(0.03, False), (0.2, False), (0.8, True)])
def test_one_sided_customers_are_counted_and_asked_about_where_they_are_most(share, asks):
    frame = uneven_campaign(20_000)
    frame.loc[: 20_000 * share - 1, ["segment", "group"]] = "staff", "offer"
    if asks:
        with pytest.raises(Question, match="80% of customers"):
            project_of(frame, known_before=["segment"]).overview()
    notices = project_of(frame, known_before=["segment"], accept_one_sided=asks).overview().notices
    assert [notice.rows for notice in notices if notice.code == "one-sided"] == [20_000 * share]
