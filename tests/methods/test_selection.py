from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from sklearn.linear_model import lars_path
from threadpoolctl import threadpool_limits

from tests.campaigns import campaign, project_of
from uplift_engine.methods.results import Estimates, Steps
from uplift_engine.scoring.evaluate import evaluate

NAMES = ["a", "b", "c", "d", "e", "kind"]


@pytest.fixture(autouse=True)
def one_thread():
    """Hundreds of small statsmodels fits are much slower on several threads."""
    with threadpool_limits(1):
        yield


def simulated(seed, rows=1500):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.standard_normal((rows, 5)) * [1, 30, 1, 1, 1] + 2, columns=NAMES[:5])
    frame["e"] = frame.a + frame.b / 30 + 0.7 * frame.e  # it enters early, and is later not needed
    frame["kind"] = random.choice(["p", "q", "r"], rows, p=[0.5, 0.3, 0.2])
    treated = random.random(rows) < 0.6
    odds = -2 + 0.5 * frame.a + frame.b / 60 + treated * (0.4 * (frame.c - 2) + 0.7 * (frame.kind == "q"))
    frame["bought"] = (odds + random.logistic(size=rows) > 0) * 1
    return frame.assign(group=np.where(treated, "offer", "control"), spend=50 * (odds + random.normal(15, 2, rows)))


def selected(frame, spec, method, criterion="aic", **more):
    settings = {
        "validation.method": "none",
        "fitting.selection.method": method,
        "fitting.selection.criterion": criterion,
    }
    roles = (
        {"sales": "spend", "response": None, "known_after": ["bought"]} if "@" in spec else {"known_after": ["spend"]}
    )
    project = project_of(frame, spec, settings=settings | more, all_customers=True, **roles)
    return project, project.build()[0]


def columns(frame, effects):
    offer, parts = (frame.group == "offer") * 1.0, {"Intercept": 1.0}
    for effect in effects:
        name, crossed, _ = effect.partition(" × offer")
        own = {f"kind = {v}": (frame.kind == v) * 1.0 for v in "qr"} if name == "kind" else {name: frame[name]}
        parts |= {label + crossed: values * (offer if crossed else 1) for label, values in own.items()}
    return pd.DataFrame(parts | {"Offer": offer})


def refit(frame, effects, sales):
    x = columns(frame, sorted(effects))
    return sm.OLS(frame.spend, x).fit() if sales else sm.Logit(frame.bought, x).fit(disp=False)


def brute_force(frame, method, criterion, sales):
    """Refit every neighbouring model with statsmodels."""
    every = [*NAMES, *(f"{name} × offer" for name in NAMES)]
    now, path = set(every) if method == "backward" else set(), []

    def value(effects):
        return getattr(refit(frame, effects, sales), "aic" if criterion == "aic" else "bic")

    while True:
        path.append(now)
        out = [now - {e} for e in now if f"{e} × offer" not in now and method != "forward"]
        into = [now | {e, e.split()[0]} for e in every if e not in now and method != "backward"]
        better = (best for moves in (out, into) if moves and value(best := min(moves, key=value)) < value(now))
        if (now := next(better, None)) is None:
            return path


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize(("criterion", "sales"), [("aic", False), ("sbc", False), ("aic", True), ("sbc", True)])
def test_every_step_is_the_one_that_refitting_with_statsmodels_takes(method, criterion, sales):
    frame = simulated(len(method) + sales)
    steps = selected(frame, "interaction" + "@sales" * sales, method, criterion)[1].detail(Steps)
    path = brute_force(frame, method, criterion, sales)
    moves = [(new - old, old - new) for old, new in pairwise(path)]
    assert [(set(step.entered), set(step.removed)) for step in steps.steps[1:]] == moves
    assert set(steps.kept) == path[-1]
    last = refit(frame, path[-1], sales)
    constant = len(frame) * (1 + np.log(2 * np.pi)) * sales  # PROC REG leaves it out
    assert steps.steps[-1].criterion == pytest.approx(
        (last.aic if criterion == "aic" else last.bic) - constant, abs=0.01
    )


def test_stepwise_removes_a_stand_in_once_the_real_variables_are_in():
    steps = selected(simulated(0, 4000), "interaction", "stepwise", "sbc")[1].detail(Steps)
    assert steps.steps[1].entered == ("e",)
    assert "e" not in steps.kept


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_significance_steps_are_statsmodels_score_and_wald_tests(method):
    frame = simulated(3)
    steps = selected(frame, "interaction", method, "significance")[1].detail(Steps)
    now = set(steps.kept)
    for step in reversed(steps.steps[1:]):
        before = (now - set(step.entered)) | set(step.removed)
        x = columns(frame, sorted(before))
        fit = sm.GLM(frame.bought, x, sm.families.Binomial()).fit()
        moved = columns(frame, step.entered + step.removed).drop(columns=["Intercept", "Offer"])
        if step.entered:
            expected = fit.score_test(exog_extra=moved.to_numpy())[0].item()
        else:
            expected = fit.wald_test(np.eye(x.shape[1])[x.columns.isin(moved.columns)], scalar=True).statistic
        assert step.chi_square == pytest.approx(expected, rel=0.005, abs=0.005)
        assert (chi2.sf(expected, moved.shape[1]) < 0.05) == bool(step.entered)
        now = before
    assert len(steps.steps) > 3


@pytest.mark.parametrize("sales", [False, True])
def test_the_selected_models_estimates_and_scores_are_statsmodels(sales):
    frame = simulated(5)
    project, model = selected(frame, "interaction" + "@sales" * sales, "stepwise")
    kept = sorted(model.detail(Steps).kept)
    fit, terms = refit(frame, kept, sales), model.detail(Estimates).terms
    assert {term.name: term.estimate for term in terms} == pytest.approx(fit.params.to_dict(), rel=1e-3)
    errors = fit.HC1_se if sales else fit.bse
    assert {term.name: term.error for term in terms} == pytest.approx(errors.to_dict(), rel=1e-3)
    test, control = (fit.predict(columns(frame.assign(group=group), kept)) for group in ("offer", "control"))
    assert evaluate([model.model], project.data)[0] == pytest.approx(test - control, abs=1e-3)


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise", "lasso"])
def test_an_interaction_keeps_its_main_effect_and_a_category_all_its_values(method):
    model = selected(simulated(1, 8000), "interaction", method, "sbc")[1]
    names = {term.name for term in model.detail(Estimates).terms}
    assert {"c × offer", "kind = q × offer", "kind = r × offer", "Offer"} <= names
    assert all(name.removesuffix(" × offer") in names for name in names)
    assert "d × offer" not in names


def test_the_lasso_takes_variables_in_the_order_of_scikit_learns_path():
    frame = simulated(2).drop(columns="kind")
    steps = selected(frame, "response@sales", "lasso")[1].detail(Steps)
    x, y = frame.loc[frame.group == "offer", NAMES[:5]], frame.spend[frame.group == "offer"]
    order = lars_path(((x - x.mean()) / x.std()).to_numpy(), (y - y.mean()).to_numpy(), method="lasso")[2] != 0
    active, now = [{*x.columns[used]} for used in order.T], set()
    for step in steps.steps:
        now = (now | set(step.entered)) - set(step.removed)
        assert now in active
    assert {"a", "b", "c"} <= now


def test_two_models_select_in_each_group_apart():
    model = selected(simulated(4, 6000), "two-model", "stepwise", "sbc")[1]
    kept = {detail.of: set(detail.kept) for detail in model.details if isinstance(detail, Steps)}
    assert kept == {"Test group": {"a", "b", "c", "kind"}, "Control group": {"a", "b"}}


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise", "lasso"])
def test_a_duplicate_and_a_separating_column_are_named_and_do_not_stop_selection(method):
    frame = simulated(6).assign(twice=lambda f: 2 * f.a)
    frame["never"] = ((frame.bought == 0) & (frame.index % 25 == 0)) * 1
    model = selected(frame, "two-model", method)[1]
    said = {notice.code: notice.text for notice in model.notices}
    assert "'twice'" in said["aliased"]
    assert "'never'" in said["separation"]
    assert "c" in model.detail(Steps).kept


def test_backward_selection_on_too_few_customers_says_what_to_do():
    frame = simulated(0, 80).join(pd.DataFrame(np.random.default_rng(1).random((80, 12))).add_prefix("n"))
    assert "Use forward or stepwise" in selected(frame, "interaction", "backward")[1].error
    assert not selected(frame, "interaction", "forward")[1].error


def test_selection_outdates_only_the_regressions():
    project = project_of(campaign(1000), "two-model:forest", "two-model", "sub-area")
    project.build()
    project.plan = project.plan.changed({"fitting.selection.method": "lasso"})
    assert [model.name for model, _ in project.pending()] == ["two-model:logistic"]
