import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.campaigns import campaign, project_of
from uplift_engine import UpliftError, save
from uplift_engine.methods.benchmark import COMPARED, STRATEGIES, gubela_models
from uplift_engine.methods.task import Task
from uplift_engine.project.file import load
from uplift_engine.project.options import Plan
from uplift_engine.scoring.evaluate import evaluate

RATES = {"a": (0.30, 0.10), "b": (0.20, 0.25)}  # in test, in control


def scores(frame, *specs):
    project = project_of(frame, *specs, settings={"validation.method": "none", "fitting.regression.c": 1e6})
    return {model.method: evaluate([model.model], project.data)[0] for model in project.build()}


@pytest.mark.parametrize(("test", "control"), [(200, 1800), (1000, 1000), (1800, 200)])
def test_each_formula_gives_the_value_worked_by_hand_at_any_test_share(test, control):
    frame = pd.DataFrame(
        (kind, group, int(row < round(rate * size)))
        for kind, rates in RATES.items()
        for group, size, rate in zip(("offer", "control"), (test, control), rates, strict=True)
        for row in range(size)
    ).set_axis(["kind", "group", "bought"], axis=1)
    p1, p0 = np.array([RATES[kind] for kind in frame.kind]).T
    tr, cr = p1.mean() / 2, p0.mean() / 2
    tn, cn, z, u, v = 0.5 - tr, 0.5 - cr, (p1 + 1 - p0) / 2, p1 / (p1 + p0), (1 - p1) / (2 - p1 - p0)
    lai, reflective = (tr + cn) * z - (tn + cr) * (1 - z), u * tr + (1 - v) * cn - v * tn - (1 - u) * cr
    wanted = dict.fromkeys(("two-model", "modified-covariates", "class-transform", "kane"), p1 - p0)
    wanted |= {"lai": lai, "reflective": reflective, "pessimistic": (lai + reflective) / 2}
    for method, found in scores(frame, *wanted).items():
        assert found == pytest.approx(wanted[method], abs=1e-3), method


def test_kane_by_nested_models_follows_a_four_class_regression():
    frame = campaign(6000, share=0.3)
    x, treated = pd.get_dummies(frame[["x", "z", "region"]]), frame.group == "offer"
    model = LogisticRegression(C=1e6).fit(x, 2 * treated + frame.bought, np.abs(treated - treated.mean()))
    wanted, found = model.predict_proba(x) @ [1, -1, -1, 1], scores(frame, "kane")["kane"]
    assert np.abs(found - wanted).mean() < 0.05 * wanted.std()


def test_nine_strategies_need_seven_fits(monkeypatch):
    fits, learn = [], Task.learn
    monkeypatch.setattr(
        Task, "learn", lambda task, *more, **named: fits.append(task.learner) or learn(task, *more, **named)
    )
    project_of(campaign(600), *(f"{method}:sgd" for method in STRATEGIES)).build()
    assert fits.count("sgd") == 7


@pytest.mark.parametrize("specs", [(), ("sub-area", "two-model:svm"), ("response", "single:forest@sales", "kane")])
def test_the_comparison_adds_each_pair_once_and_keeps_the_champions(specs):
    plan = project_of(campaign(50), *specs, sales="spend").plan
    wider = gubela_models(plan)
    listed = [model.spec for model in wider.listed()]
    assert {f"{method}:{learner}" for method in STRATEGIES for learner in COMPARED} <= set(listed)
    assert len(listed) == len(set(listed))
    assert all(plan.succession(o)[:1] == wider.succession(o)[:1] for o in ("response", "sales"))
    assert gubela_models(wider) == wider


def test_with_sales_alone_the_comparison_has_the_pairs_that_model_sales():
    plan = gubela_models(project_of(campaign(50), "sub-area", response=None, sales="spend").plan)
    assert [model.problem(("sales",)) for model in plan.listed()] == [None] * (1 + 4 * 3)
    with pytest.raises(UpliftError, match="response column"):
        gubela_models(Plan())


def test_a_copy_without_rows_holds_no_neighbours(tmp_path):
    project = project_of(campaign(600), "two-model", "two-model:knn")
    project.build()
    save(project, tmp_path / "bare.uplift", rows=False)
    assert [model.model is None for model in load(tmp_path / "bare.uplift").models()] == [False, True]


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_trees_on_both_groups_keep_the_mean_uplift_when_one_group_is_small(share):
    frame = campaign(4000, share=share, lift=0.1)
    specs = [f"{method}:forest" for method in ("interaction", "modified-covariates", "class-transform", "kane")]
    project = project_of(frame, *specs, settings={"validation.method": "none", "fitting.forest.trees": 5})
    found = evaluate([model.model for model in project.build()], project.data).mean(axis=1)
    assert found == pytest.approx([frame.groupby("group").bought.mean().diff().iloc[1]] * 4)
