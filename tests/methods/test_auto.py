"""`auto`, the meta-learners, the uplift forest and tree, and the outcome models that they share."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import statsmodels.api as sm
from scipy.special import expit

from reports.blocks import Table, Tree
from reports.sections.details import details
from reports.views import Selection
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.design.record import ExperimentDesign
from uplift_engine.data.example import example
from uplift_engine.data.options import Roles
from uplift_engine.data.prepare import prepare
from uplift_engine.methods.adjustment import adjustment
from uplift_engine.methods.expected import capped, expected
from uplift_engine.methods.options import ModelOptions, why_not
from uplift_engine.methods.task import Task, Training
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project
from uplift_engine.scoring import graph
from uplift_engine.scoring.evaluate import evaluate

METHODS = ["auto", "uplift-forest", "uplift-tree", "x-learner", "r-learner", "dr-learner"]
ROLES = Roles(group="group", control="0", response="y", sales="sales")


def planted(seed=0, size=8000, share=0.5, effect=0.25):
    """The offer moves customers in the west whose `a` is above 0. `b` drives response alone."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, size)).round(2)
    region = random.choice(["west", "east", "north"], size, p=[0.6, 0.2, 0.2])
    truth, treated = effect * (a > 0) * (region == "west"), random.random(size) < share
    y = random.random(size) < 0.6 * expit(b - 1) + treated * truth
    columns = {"a": a, "b": b, "c": pa.array(c, mask=c > 1.5), "region": pa.array(region).dictionary_encode()}
    return columns | {"group": treated * 1, "y": y * 1, "sales": y * random.gamma(4, 10, size)}, truth


def training_of(columns, **changes):
    """Every predictor is declared known before, since one campaign in a thousand looks unevenly assigned."""
    roles = ROLES.model_copy(update={"known_before": ("*",), "good": "1", "control_can_respond": True})
    campaign = replace(prepare(Dataset(pa.table(columns)), Plan(roles=roles)), **changes)
    return Training(campaign, np.arange(campaign.own), campaign.predictors, 1)


def fitted(training, method, outcome="response"):
    fit = Task(training, outcome, "boosting" if "learner" in method else None).fit(method)
    return fit, evaluate([fit.score], training.campaign.data)[0]


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_every_method_finds_a_planted_uplift_at_any_test_share(share):
    columns, truth = planted(size=8000 if share == 0.5 else 16_000, share=share)
    training = training_of(columns)
    for method in METHODS:
        for outcome, unit in [("response", 1), ("sales", 40)][: 1 + (share == 0.5)]:
            score = fitted(training, method, outcome)[1] / unit
            assert score.mean() == pytest.approx(truth.mean(), abs=0.03), (method, outcome)
            assert score[truth > 0].mean() - score[truth == 0].mean() == pytest.approx(0.25, abs=0.11), (
                method,
                outcome,
            )


def test_weights_undo_an_offer_that_went_to_the_likeliest_responders():
    columns, _ = planted(size=12_000, effect=0)
    training, chance = training_of(columns), np.where(columns["b"] > 0, 0.8, 0.2)
    treated = np.random.default_rng(1).random(12_000) < chance
    weight = 1 / np.where(treated, chance, 1 - chance)
    campaign = replace(training.campaign, group=treated * 1, design=ExperimentDesign(weight=weight, strata=("b",)))
    assert columns["y"][treated].mean() - columns["y"][~treated].mean() > 0.08
    training = Training(campaign, training.rows, training.predictors, 1)
    for method in METHODS:
        assert fitted(training, method)[1].mean() == pytest.approx(0, abs=0.03), method


def test_auto_is_the_same_on_one_thread_and_whatever_was_fitted_before(monkeypatch):
    columns, _ = planted(size=3000)
    training = training_of(columns)
    fitted(training, "auto")
    first = fitted(training, "auto", "sales")[1]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert np.array_equal(fitted(training_of(columns), "auto", "sales")[1], first)


def test_auto_on_noise_still_ranks_but_promises_little():
    for seed in range(3):
        fit, score = fitted(training_of(planted(seed, 4000, effect=0)[0]), "auto")
        assert len(np.unique(score)) > 3000 and score.std() < 0.02
        assert min(member.share for member in fit.details[0].members) > 0


def test_auto_promises_no_miracle_for_a_rare_category():
    columns, _ = planted(share=0.9, effect=0)
    stores = pa.array([f"store {row // 8}" if row < 320 else "online" for row in range(8000)]).dictionary_encode()
    score = fitted(training_of(columns | {"store": stores}), "auto")[1]
    assert np.abs(score[:320] - score.mean()).max() < 0.1


def test_the_unit_of_sales_does_not_matter():
    columns, _ = planted(size=3000)
    dollars, cents = (
        fitted(training_of(columns | {"sales": columns["sales"] * k}), "auto", "sales")[1] for k in (1, 2**20)
    )
    assert cents / 2**20 == pytest.approx(dollars, rel=1e-3, abs=1e-3)


def test_one_huge_spender_moves_the_mean_but_hardly_the_ranking():
    columns, _ = planted()
    whale = columns["sales"].copy()
    whale[np.flatnonzero(columns["y"] * columns["group"])[0]] = 40_000
    plain, skewed = (fitted(training_of(columns | {"sales": s}), "auto", "sales")[1] for s in (columns["sales"], whale))
    assert np.corrcoef(plain, skewed)[0, 1] > 0.95
    assert skewed.mean() - plain.mean() == pytest.approx(40_000 / columns["group"].sum(), rel=0.1)


def test_capping_keeps_the_total():
    y = np.random.default_rng(0).lognormal(0, 2, 1000)
    assert capped(y, np.ones(1000)).sum() == pytest.approx(y.sum()) and capped(y, np.ones(1000)).max() < y.max() / 2


AWKWARD = {
    "tiny": lambda c: {name: values[:50] for name, values in c.items()},
    "no control responder": lambda c: c | {"y": c["y"] * c["group"], "sales": c["sales"] * c["group"]},
    "one buyer": lambda c: c | {"sales": np.where(np.arange(600) == c["y"].argmax(), 50.0, 0)},
    "one price": lambda c: c | {"sales": c["y"] * 9.99},
    "everyone spends": lambda c: c | {"sales": c["sales"] + 100 + np.arange(600) % 7},
    "losses": lambda c: c | {"sales": c["sales"] - 40 * c["y"]},
    "only losses": lambda c: c | {"sales": -c["sales"]},
    "one flag": lambda c: {name: c[name] for name in ("group", "y", "sales")} | {"a": (c["a"] > 0) * 1},
    "copies and an outlier": lambda c: c | {"twin": c["a"], "c": np.where(np.arange(600) == 3, 1e12, c["b"])},
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_campaigns_get_scores_near_their_overall_effect(name):
    training = training_of(AWKWARD[name](planted(size=600)[0]))
    for outcome in ("response", "sales"):
        sample = training.sample(outcome)
        overall = sample.y[sample.treated].mean() - sample.y[~sample.treated].mean()
        for method in METHODS[:4]:
            score = fitted(training, method, outcome)[1]
            assert score.mean() == pytest.approx(overall, abs=6 * sample.y.std() / len(score) ** 0.5), (method, outcome)
        assert np.isfinite(evaluate([adjustment(training, outcome)], training.campaign.data)).all()


def test_the_adjustment_is_the_mean_without_predictors_or_responders():
    columns, _ = planted(size=500)
    bare = training_of(columns, predictors=())
    assert evaluate([adjustment(bare, "sales")], bare.campaign.data) == pytest.approx(columns["sales"].mean())
    silent = training_of(columns, outcomes={"response": np.zeros(500), "sales": np.zeros(500)})
    assert not evaluate([adjustment(silent, outcome) for outcome in ("response", "sales")], silent.campaign.data).any()


def test_the_adjustment_leans_to_the_smaller_groups_outcome():
    columns, truth = planted(size=30_000, share=0.85)
    training = training_of(columns)
    found = evaluate([adjustment(training, "response")], training.campaign.data)[0]
    ideal = 0.6 * expit(columns["b"] - 1) + 0.15 * truth
    assert np.abs(found - ideal).mean() < 0.025


def test_on_ample_data_the_additive_stage_is_the_logistic_regression():
    random = np.random.default_rng(3)
    x = random.integers(0, 2, (20_000, 3))
    y = (random.random(20_000) < expit(x @ [1, -1, 2] - 2)) * 1
    training = training_of(
        {f"x{at}": x[:, at] for at in range(3)} | {"group": np.arange(20_000) % 2, "y": y, "sales": y * 3.0}
    )
    found = evaluate([expected(training, "response", deep=False).mean.node], training.campaign.data)[0]
    assert found == pytest.approx(sm.Logit(y, sm.add_constant(x)).fit(disp=0).predict(), abs=0.003)


def test_the_trees_rules_pick_out_exactly_the_customers_that_it_scores_alike():
    columns, _ = planted(size=20_000)
    fit, score = fitted(training_of(columns), "uplift-tree")
    best = max(fit.details[0].areas, key=lambda area: area.measured.uplift)
    rule = {condition.column: condition.words for condition in best.rule}
    assert rule.keys() == {"a", "region"} and rule["region"] == "is west"
    assert graph.columns_of(fit.score).keys() == {"a", "region"}
    cut = float(rule["a"].removeprefix("above "))
    assert abs(cut) < 0.2 and best.measured.low < 0.25 < best.measured.high
    assert np.array_equal(score == score.max(), (columns["a"] > cut) & (np.array(columns["region"]) == "west"))
    assert best.measured.treated + best.measured.control == pytest.approx(0.4 * best.share * 20_000, rel=0.05)


def test_a_rule_says_where_blanks_go():
    columns, _ = planted(size=20_000, effect=0.35)
    blank = np.arange(20_000) % 20 == 0
    fit, score = fitted(training_of(columns | {"a": pa.array(columns["a"], mask=blank)}), "uplift-tree")
    west = np.array(columns["region"]) == "west"
    said = {a.measured.uplift for a in fit.details[0].areas if any(c.words.endswith("or blank") for c in a.rule)}
    assert set(score[blank & west]) <= said


def test_meta_learners_refuse_a_learner_that_only_classifies():
    assert "only tells yes from no" in why_not("x-learner", "svm", "response")
    assert why_not("r-learner", "logistic", "response") is None


def test_auto_is_the_champion_with_a_modest_graph_and_the_report_shows_members_and_rules():
    found = example(12_000)
    assert [found.plan.succession(outcome)[0].spec for outcome in ("response", "sales")] == ["auto", "auto@sales"]
    models = tuple(map(ModelOptions.parse, ["auto@sales", "uplift-tree"]))
    project = Project(found.data, found.plan.model_copy(update={"models": models}))
    list(project.build())
    blend, tree = sorted(project.models(), key=lambda model: model.name)
    assert sum((node.feature < 0).sum() for node in graph.walk(blend.model) if isinstance(node, graph.Trees)) < 25_000
    assert np.corrcoef(evaluate([blend.model], found.data)[0], found.sales_uplift)[0, 1] > 0.6
    members = next(block for block in details(project, Selection(model=blend.name)) if isinstance(block, Table))
    assert sum(row[1] for row in members.rows) == pytest.approx(1)
    shown = details(project, Selection(model=tree.name))
    drawn, rules = (block for block in shown if isinstance(block, Tree | Table))
    assert len(drawn.nodes) == 2 * len(rules.rows) - 1 and sum(row[1] for row in rules.rows) == pytest.approx(1)
