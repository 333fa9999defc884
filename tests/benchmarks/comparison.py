"""Gubela's 9 x 6 comparison against the 54 pairs in plain scikit-learn, and agreement with scikit-uplift.

python tests/benchmarks/comparison.py [HILLSTROM.csv] [--tuning quick|full]

scikit-uplift is installed into a folder of its own, apart from the product.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from uplift_engine import new_project
from uplift_engine.methods.benchmark import STRATEGIES, gubela_models
from uplift_engine.methods.task import Training
from uplift_engine.scoring.evaluate import evaluate

PEER = Path(os.environ.get("UPLIFT_PEERS") or user_cache_path("uplift-peers")) / "scikit-uplift"
ROLES = {"group": "segment", "control": "No E-Mail", "response": "visit", "exclude": ("conversion", "spend")}
# The product's own settings, except that the library's knn searches every training row.
LEARNERS = {
    "logistic": LogisticRegression(max_iter=300, tol=1e-5),
    "bayes": GaussianNB(var_smoothing=1e-3),
    "sgd": SGDClassifier("log_loss", learning_rate="invscaling", eta0=0.5, average=10_000, max_iter=20, random_state=1),
    "svm": CalibratedClassifierCV(LinearSVC(dual=False), ensemble=False),
    "forest": RandomForestClassifier(100, max_depth=8, min_samples_leaf=200, max_features=8, random_state=1),
    "knn": KNeighborsClassifier(200),
}


@contextmanager
def timed(name, times):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    times[name] = np.array([time.perf_counter() - wall, time.process_time() - cpu])
    print(f"{name:48}{times[name][0]:6.1f} s{times[name][1]:7.1f} s of CPU", flush=True)


def matrices(project):
    """Training predictors, groups and responses, and the validation predictors, encoded as the product does."""
    campaign = project.campaign()
    rows = campaign.rows(campaign.offers[0], campaign.partition.training())
    training = Training(campaign, rows, campaign.predictors, 1)
    features, sample = training.encoding.features, training.sample("response")
    mean, deviation = np.array([(feature.mean, feature.deviation) for feature in features]).T
    x, new = (evaluate(training.encoding.nodes, campaign.data, own).T for own in (rows, campaign.held_out()[0]))
    return (x - mean) / deviation, sample.treated, sample.y.astype(int), (new - mean) / deviation


def plain(method, learner, x, t, y, new):
    """The validation scores of one pair."""

    def chance(rows, target):
        return clone(learner).fit(x[rows], target[rows]).predict_proba(new)[:, 1]

    def switched(switch, on, off):
        def wide(x, d):
            return np.column_stack([x, d, x * d[:, None]])

        model = clone(learner).fit(wide(x, switch), y)
        return np.subtract(*(model.predict_proba(wide(new, np.full(len(new), d)))[:, 1] for d in (on, off)))

    def lai():
        return chance(slice(None), t == y) - np.mean(t != y)

    def reflective():
        return chance(y == 1, t) * y.mean() - chance(y == 0, t) * (1 - y.mean())

    return {
        "response": lambda: chance(t, y),
        "two-model": lambda: chance(t, y) - chance(~t, y),
        "interaction": lambda: switched(t * 1.0, 1, 0),
        "modified-covariates": lambda: switched(t - 0.5, 0.5, -0.5),
        "class-transform": lambda: 2 * chance(slice(None), t == y) - 1,
        "lai": lai,
        "kane": lambda: clone(learner).fit(x, 2 * t + y).predict_proba(new) @ [1, -1, -1, 1],
        "reflective": reflective,
        "pessimistic": lambda: (lai() + reflective()) / 2,
    }[method]()


def comparison(frame, tuning="none"):
    project = new_project(frame, settings={"models": (), "fitting.tuning.depth": tuning}, **ROLES)
    plan = gubela_models(project.plan)
    project.plan = plan.changed({"models": [model for model in plan.models if model.learner in LEARNERS]})
    assert [model.error for model in project.build()] == [None] * 54
    return project


def speed(frame):
    comparison(frame.sample(600, random_state=0))  # imports and compiled loops
    times, scores = {}, {}
    with timed("The product: fit, validate, leaderboard", times):
        project = comparison(frame)
    data = matrices(project)
    with timed("scikit-learn, pair by pair: fit and score", times):
        for name, learner in LEARNERS.items():
            with timed(f"  {name}", {}):
                scores |= {(method, name): plain(method, learner, *data) for method in STRATEGIES}
    ours, theirs = times.values()
    print("Ratio: {:.1f}x in time, {:.1f}x in CPU (goal: 3x in time, and under 60 s)".format(*theirs / ours))
    print("Correlation of the scores with plain scikit-learn's:")
    alike = {
        (m.method, m.learner): np.corrcoef(m.held_out_scores, scores[m.method, m.learner])[0, 1]
        for m in project.models()
    }
    print(pd.Series(alike).unstack().round(3).to_string())


def agreement(frame):
    """On exactly equal groups. A forest is random, so it is held to how well two of the peer's own seeds agree."""
    if not (PEER / "sklift").exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", PEER, "scikit-uplift"]
        subprocess.run(install, check=True)
    sys.path.append(str(PEER))
    from sklift.models import ClassTransformation, SoloModel, TwoModels

    peers = {
        "two-model": lambda learner: TwoModels(clone(learner), clone(learner)),
        "single": lambda learner: SoloModel(clone(learner)),
        "class-transform": lambda learner: ClassTransformation(clone(learner)),
    }
    specs = [f"{method}:{name}" for method in peers for name in ("logistic", "bayes", "knn", "forest")]
    specs = [spec for spec in specs if spec not in ("single:logistic", "single:bayes")]
    frame = frame.groupby("segment").head(8000)
    frame = frame.assign(history=frame.history + np.random.default_rng(0).random(len(frame)) * 20)  # no tied distances
    project = new_project(frame, models=specs, settings={"fitting.knn.rows": len(frame)}, **ROLES)
    x, t, y, new = matrices(project)
    agreed = True
    print(f"\n{'Against scikit-uplift':28}{'mean gap':>10}{'largest':>10}{'correlation':>13}{'its own seeds':>15}")
    for model in project.build():
        learner = LEARNERS[model.learner]
        theirs = peers[model.method](learner).fit(x, y, t.astype(int)).predict(new)
        if model.learner == "bayes":  # whose uplift we rescale by a straight line
            theirs = np.polyval(np.polyfit(theirs, model.held_out_scores, 1), theirs)
            agreed &= np.corrcoef(model.held_out_scores, theirs)[0, 1] > 0.9999
        gaps, alike, own = np.abs(model.held_out_scores - theirs), np.corrcoef(model.held_out_scores, theirs)[0, 1], ""
        if model.learner == "forest":
            again = peers[model.method](clone(learner).set_params(random_state=2)).fit(x, y, t.astype(int)).predict(new)
            agreed &= gaps.mean() < 2 * np.abs(again - theirs).mean()
            own = f"{np.corrcoef(again, theirs)[0, 1]:.4f}"
        else:
            agreed &= gaps.mean() < 1e-4
        print(f"{model.spec:28}{gaps.mean():10.1e}{gaps.max():10.1e}{alike:13.4f}{own:>15}")
    print("They agree." if agreed else "THEY DIFFER.")
    return agreed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=Path(__file__).resolve().parents[3] / "shared/data/hillstrom.csv")
    parser.add_argument("--tuning", choices=("quick", "full"), help="time the tuned comparison instead")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    womens = pd.read_csv(arguments.data).query("segment != 'Mens E-Mail'")
    if arguments.tuning:
        with timed(f"The product with {arguments.tuning} tuning", {}):
            comparison(womens, arguments.tuning)
    else:
        speed(womens)
        with threadpool_limits(1):
            sys.exit(not agreement(womens))
