"""What holds for every valid method, learner and outcome."""

import numpy as np
import pytest

from tests.campaigns import campaign, project_of, uneven_campaign
from uplift_engine import load, read, save
from uplift_engine.learners.options import BOTH, LEARNERS
from uplift_engine.methods.options import METHODS, ModelOptions, why_not
from uplift_engine.scoring.evaluate import evaluate

SPECS = [
    ModelOptions(method=method, learner=learner, outcome=outcome).spec
    for method in METHODS
    for learner in (None, *LEARNERS)
    for outcome in BOTH
    if method != "given" and not why_not(method, learner, outcome)
]
UPLIFTS = [spec for spec in SPECS if "@" not in spec and not METHODS[spec.partition(":")[0]].ranks_only]
SMALL = {"fitting.forest.trees": 4, "fitting.boosting.trees": 8, "fitting.uplift_forest.trees": 8}
every = pytest.mark.parametrize("spec", SPECS)


def built(frame, specs, threads=2, **roles):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", str(threads))
        project = project_of(frame, *specs, settings=SMALL, **roles)
        project.build()
    return project


def by_spec(project):
    return {model.spec: model for model in project.models()}


@pytest.fixture(scope="module")
def frame():
    frame = campaign(1500, share=0.6, lift=0.4)
    frame.loc[::11, "x"], frame.loc[::13, "region"] = np.nan, None
    return frame


@pytest.fixture(scope="module")
def project(frame):
    return built(frame, SPECS, sales="spend")


@pytest.fixture(scope="module")
def models(project):
    return by_spec(project)


@pytest.fixture(scope="module")
def again(frame):
    """On one thread and in the opposite order, so that another method makes each shared fit."""
    return by_spec(built(frame, SPECS[::-1], threads=1, sales="spend"))


@pytest.fixture(scope="module")
def reopened(project, tmp_path_factory):
    save(project, path := tmp_path_factory.mktemp("contract") / "all.uplift")
    return by_spec(load(path))


@pytest.fixture(scope="module")
def strangers(frame):
    """Known customers, then ones with blanks where training had some or none, unseen values and wild numbers."""
    odd = frame.head(60).copy()
    odd.loc[20:29, ["x", "z"]], odd.loc[25:34, "region"], odd.loc[35:44, "region"] = np.nan, None, "Abroad"
    odd.loc[40:49, "x"], odd.loc[45:54, "z"] = 1e12, -1e12
    return read(odd)


@pytest.fixture(scope="module")
def weighted():
    """The offer does nothing, but more of those who respond anyway got it: a plain difference is 7 points."""
    frame = uneven_campaign(8000)
    frame["spend"] = frame.bought * (0.5 + np.random.default_rng(0).random(len(frame)))
    project = built(frame, SPECS, sales="spend", known_before=("segment",))
    assert project.overview().weighted_by
    return by_spec(project)


@every
def test_it_fits_and_tells_customers_apart(models, spec):
    assert models[spec].error is None
    assert np.isfinite(models[spec].held_out_scores).all()
    assert np.ptp(models[spec].held_out_scores) > 0 or models[spec].method == "uplift-tree"


@every
def test_it_is_the_same_on_one_thread_and_in_any_order(models, again, spec):
    assert np.array_equal(models[spec].held_out_scores, again[spec].held_out_scores)


@every
def test_it_scores_missing_and_unseen_values_each_on_their_own(models, strangers, spec):
    scores = evaluate([models[spec].model], strangers)[0]
    assert np.isfinite(scores).all()
    assert np.array_equal(evaluate([models[spec].model], strangers, np.arange(1, 60, 7))[0], scores[1::7])
    assert spec not in UPLIFTS or np.abs(scores).max() <= 1


@every
def test_it_scores_the_same_after_save_and_reopen(project, models, reopened, strangers, spec):
    rows = project.campaign().held_out()[0]
    assert np.array_equal(evaluate([reopened[spec].model], project.data, rows)[0], models[spec].held_out_scores)
    assert np.array_equal(*(evaluate([each[spec].model], strangers) for each in (models, reopened)))


@every
def test_it_takes_weights_and_then_finds_no_effect_where_there_is_none(weighted, spec):
    model = weighted[spec]
    assert model.error is None
    if not model.ranks_only:
        assert abs(model.held_out_scores.mean()) < 0.035
