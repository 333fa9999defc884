"""Campaigns that were not simple draws of customers, and sound ones that must be left in peace."""

import numpy as np
import pytest

from tests.campaigns import project_of
from tests.designs import DESIGNS, people, sent, settled, sound_campaign
from uplift_engine.api import new_project
from uplift_engine.messages import Question
from uplift_engine.validation.claims import claimed_sign

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("one_thread")]
ROWS = 5000


@pytest.mark.parametrize("name", DESIGNS)
def test_with_no_effect_few_intervals_miss_zero_and_few_rankings_are_reliable(name):
    signs, verdicts = [], []
    for seed in range(1000):
        project = settled(DESIGNS[name](np.random.default_rng(seed), ROWS), "interaction", seed=seed)
        signs.append(project.overview().effects[0].difference.sign)
        if seed < 200 and project.overview().predictors:
            (model,) = project.build()
            verdicts.append(model.qini.verdict)
    raised, lowered, reliable = signs.count(1), signs.count(-1), verdicts.count("reliable")
    print(f"{name}: {raised} above and {lowered} below zero of 1,000; {reliable} of {len(verdicts)} reliable")
    assert raised + lowered <= 70
    assert max(raised, lowered) <= 45
    assert reliable <= 10
    assert len(verdicts) == (0 if name == "only_buyers" else 200)


def test_seven_useless_offers_rarely_give_a_claim():
    claims = 0
    for seed in range(1000):
        random = np.random.default_rng(seed)
        frame, odds = people(random, 8000)
        frame = sent(frame, random, np.ones(8000, bool), odds, 0)
        frame["group"] = random.choice(["control", *"ABDEFGH"], 8000)
        effects = project_of(frame, known_before=["*"]).overview().effects
        claims += any(claimed_sign(effect.difference, 7) for effect in effects)
    print(f"seven offers: a claim in {claims} of 1,000")
    assert claims <= 70


def test_sound_campaigns_rarely_raise_a_question_or_lose_a_predictor():
    troubled = []
    for seed in range(500):
        frame, roles, predictors = sound_campaign(seed)
        try:
            campaign = new_project(frame, **roles).campaign()
            troubled += [(seed, campaign.left_out) for _ in range(not predictors <= set(campaign.predictors))]
        except Question as question:
            troubled.append((seed, str(question)))
    print(f"sound: {len(troubled)} of 500 troubled", *troubled, sep="\n")
    assert len(troubled) <= 5
