import numpy as np
import pytest

from tests.campaigns import campaign, project_of
from uplift_engine.learners.options import LEARNERS
from uplift_engine.methods import tuning
from uplift_engine.methods.options import Fitting, ModelOptions
from uplift_engine.methods.results import Tuned
from uplift_engine.methods.task import Task, Training
from uplift_engine.project.build import Experiment
from uplift_engine.scoring import evaluate

FULL = {"fitting.tuning.depth": "full"}


def test_the_full_grid_has_the_245_models_of_table_6():
    sizes = {
        name: len(tuning.candidates(name, "full")) for name in ("logistic", "svm", "knn", "bayes", "sgd", "forest")
    }
    assert sizes == {"logistic": 34, "svm": 42, "knn": 20, "bayes": 1, "sgd": 144, "forest": 4}


@pytest.mark.parametrize("learner", [name for name, own in LEARNERS.items() if own.settings])
def test_every_candidate_is_a_valid_setting_of_its_learner(learner):
    for depth in ("quick", "full"):
        assert len(tried := tuning.candidates(learner, depth)) > 1
        assert len({Fitting().changed(settings) for settings in tried}) == len(tried)
        assert {key.partition(".")[0] for key in tried[0]} <= set(LEARNERS[learner].settings)


def test_the_split_is_40_30_30():
    project = project_of(campaign(7000))
    experiment = Experiment(project.campaign(), project.plan, "offer")
    ((fitting, judging),) = tuning._parts(Task(experiment.final, "response"), [])
    parts = (fitting.rows, judging, experiment.rows)
    assert [len(part) for part in parts] == pytest.approx([2800, 2100, 2100], abs=2)
    assert len(np.unique(np.concatenate(parts))) == 7000


@pytest.mark.parametrize("rows", ["split", "folds"])
def test_validation_outcomes_have_no_say(rows):
    frame, settings = campaign(1500), {"fitting.tuning.depth": "quick", "fitting.tuning.rows": rows}
    first = project_of(frame, "two-model:knn", settings=settings)
    frame = frame.drop(columns="spend")
    frame.loc[first.campaign().held_out()[0], "bought"] ^= 1
    (one,), (other,) = first.build(), project_of(frame, "two-model:knn", settings=settings).build()
    assert one.detail(Tuned) == other.detail(Tuned) is not None
    assert np.array_equal(one.held_out_scores, other.held_out_scores)


def test_tuning_finds_that_many_neighbours_beat_one_with_a_search_per_group(monkeypatch):
    searches, search = [], evaluate.neighbour_means
    monkeypatch.setattr(evaluate, "neighbour_means", lambda *given: searches.append(len(given[2])) or search(*given))
    (model,) = project_of(campaign(5000), "two-model:knn", settings=FULL).build()
    trials = model.detail(Tuned).trials
    assert trials[0].settings["knn.k"] >= 20
    assert trials[0].qini == max(trial.qini for trial in trials)
    assert [size for size in searches if size > 1] == [20, 20]


def test_a_winner_that_is_shrunk_to_nothing_still_estimates_uplift(monkeypatch):
    monkeypatch.setitem(tuning.FULL, "logistic", tuning.PENALISED | {"regression.c": (1e-7, 1e-6)})
    frame = campaign(30_000)
    project = project_of(frame, "interaction", settings=FULL)
    (model,) = project.build()
    truth = 0.2 * (frame.x.to_numpy()[project.campaign().held_out()[0]] > 0)
    assert model.held_out_scores.mean() == pytest.approx(0.1, abs=0.02)
    assert np.polyfit(model.held_out_scores, truth, 1)[0] == pytest.approx(1, abs=0.3)


def test_warm_starts_give_a_model_the_same_scores_alone_and_among_others():
    frame = campaign(600)
    (alone,) = project_of(frame, "reflective", settings=FULL).build()
    *_, among = project_of(frame, "lai", "kane", "reflective", settings=FULL).build()
    assert np.array_equal(alone.held_out_scores, among.held_out_scores)


def test_a_model_keeps_its_own_settings_and_tuning_outdates_only_what_it_can_change():
    project = project_of(campaign(600))
    own = ModelOptions(method="lai", learner="svm", overrides={"svm.c": 0.5})
    project.plan = project.plan.changed({"models": [own, *map(ModelOptions.parse, ("lai:bayes", "sub-area"))]})
    project.build()
    project.plan = project.plan.changed(FULL)
    assert [model.spec for model, _ in project.pending()] == ["lai:svm"]
    assert [list(trial.settings) for trial in project.build()[0].detail(Tuned).trials] == [["svm.calibration"]] * 2


def test_naive_bayes_keeps_its_order_and_gets_the_campaigns_mean_uplift():
    project = project_of(campaign(4000), "interaction:bayes")
    model, prepared = project.build()[0], project.campaign()
    rows = prepared.rows(model.offer, prepared.partition.training())
    task = Task(Training(prepared, rows, prepared.predictors, project.plan.seed), "response", "bayes")
    raw, score = evaluate.evaluate([task.fit("interaction").score, model.model], project.data, rows)
    y, treated = task.sample.y, task.sample.treated
    assert score.mean() == pytest.approx(y[treated].mean() - y[~treated].mean())
    assert raw.mean() > 2 * score.mean() and np.corrcoef(raw, score)[0, 1] == pytest.approx(1)
