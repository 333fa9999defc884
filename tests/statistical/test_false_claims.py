"""How often the product claims what is not there, over many simulated campaigns."""

import numpy as np
import pytest

from tests.campaigns import campaign, project_of, uneven_campaign
from uplift_engine.data.example import example
from uplift_engine.messages import Question
from uplift_engine.project.project import Project
from uplift_engine.scoring.evaluate import evaluate

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("one_thread")]


@pytest.mark.parametrize("method", ["holdout", "cv"])
@pytest.mark.parametrize(("spec", "share"), [("interaction", 0.5), ("sub-area@sales", 0.9), ("two-model@sales", 0.9)])
def test_campaigns_with_no_effect_are_rarely_reliable(method, spec, share):
    reliable = 0
    for seed in range(400):
        frame = campaign(3000, seed, share, lift=0)
        settings = {"validation.method": method, "seed": seed}
        project = project_of(frame, spec, sales="spend", known_before=["*"], settings=settings)
        reliable += project.build()[0].qini.verdict == "reliable"
    print(f"{spec}, {method}: {reliable} of 400 reliable")
    assert reliable <= 20


def test_rank_intervals_cover_the_planted_truth():
    plain, adjusted = [], []
    for seed in range(250):
        frame = campaign(8000, seed, 0.34)
        project = project_of(frame, "interaction", known_before=["*"])
        model, rows = project.build()[0], project.campaign().held_out()[0]
        above = (evaluate([model.model], project.data, rows)[0][:, None] < np.array(model.cutoffs)).sum(axis=1)
        for rank in model.validation["response"].ranks:
            truth = 0.2 * (frame.x.to_numpy()[rows][above == rank.rank - 1] > 0).mean()
            plain.append(rank.observed.low <= truth <= rank.observed.high)
            if rank.adjusted.low is not None:
                adjusted.append(rank.adjusted.low <= truth <= rank.adjusted.high)
    print(f"coverage of {len(plain)} intervals: {np.mean(plain):.3f}; adjusted {np.mean(adjusted):.3f}")
    assert len(plain) >= 2000
    assert 0.93 <= np.mean(plain) <= 0.97
    assert 0.93 <= np.mean(adjusted) <= 0.97


def test_a_confirmed_uneven_assignment_fools_neither_effect_nor_ranking():
    covered = reliable = 0
    for seed in range(200):
        project = project_of(uneven_campaign(10_000, seed), "interaction", known_before=["segment"])
        covered += project.overview().effects[0].difference.sign == 0
        reliable += project.build()[0].qini.verdict == "reliable"
    print(f"uneven: {covered} of 200 cover zero, {reliable} reliable")
    assert covered >= 180
    assert reliable <= 12


def test_even_campaigns_rarely_raise_the_question():
    asked = 0
    for seed in range(500):
        made = example(4000, seed, share=(0.34, 0.5, 0.9, 0.95)[seed % 4])
        try:
            Project(made.data, made.plan).campaign()
        except Question:
            asked += 1
    print(f"even: asked in {asked} of 500")
    assert asked <= 5
