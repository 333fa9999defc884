"""The cross-fitted outcome models that the meta-learners, the trees and `auto` share."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from uplift_engine.methods.additive import Terms
from uplift_engine.methods.crossed import Crossed, Frame
from uplift_engine.methods.task import Training
from uplift_engine.records import Floats, Outcome
from uplift_engine.scoring import graph
from uplift_engine.trees.ensembles import LOTS
from uplift_engine.trees.grower import Growth

Link = Literal["logit", "log", "identity"]
NEWTON_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Expected:
    """E(Y | X). For sales it is the product of two `parts`: the chance of buying, and a buyer's amount."""

    mean: Crossed
    relevance: Floats  # how much each feature matters to it, with mean 1
    parts: tuple["Expected", ...] = ()


def capped(y: Floats, weight: Floats) -> Floats:
    """With the largest 0.7·√n of the n amounts pulled in, and all scaled to keep the total."""
    sizes = np.abs(y[(y != 0) & (weight > 0)])
    if len(sizes) < 3:
        return y
    limit = np.quantile(sizes, 1 - min(0.2, 0.7 / np.sqrt(len(sizes))))
    pulled = y.clip(-limit, limit)
    return np.asarray(pulled * (weight @ np.abs(y)) / (weight @ np.abs(pulled)))


def buying(training: Training) -> tuple[str, Floats]:
    """What comes before sales, with a name: the response if only responders spend, else having any sales."""
    sales = training.sample("sales").y
    if "response" in training.campaign.outcomes and not sales[(y := training.sample("response").y) == 0].any():
        return "response", y
    return "buying", (sales != 0).astype(float)


def expected(training: Training, outcome: Outcome, group: bool | None = None, deep: bool = True) -> Expected:
    """In both groups together, or in one. An additive model, and if `deep`, boosted trees on what it leaves."""
    among = 1 if group is None else training.sample(outcome).treated == group

    def fitted(name: str, y: Floats, weight: Floats, link: Link) -> Expected:
        return training.shared(
            ("expected", name, group, deep), lambda: _fitted(training, (name, group), y, weight, link, deep)
        )

    name, buys = ("response", training.sample(outcome).y) if outcome == "response" else buying(training)
    chance = fitted(name, buys, training.sample("response" if name == "response" else outcome).weight * among, "logit")
    if outcome == "response":
        return chance
    weight = training.sample(outcome).weight * among * buys
    y = capped(training.sample(outcome).y, weight)
    amount = fitted("amount", y, weight, "log" if weight @ y > 0.8 * weight @ np.abs(y) else "identity")
    return Expected(chance.mean * amount.mean, (chance.relevance + amount.relevance) / 2, (chance, amount))


def _slopes(link: Link, score: Any, y: Any, weight: Any) -> tuple[Any, Any]:
    """Of the binomial, Poisson or normal log-likelihood."""
    if link == "identity":
        return weight * (y - score), weight
    if link == "log":
        mean = np.exp(score.clip(-15, 8))
        return weight * (y - mean), weight * mean
    mean = 1 / (1 + np.exp(-score.clip(-15, 15)))
    return weight * (y - mean), weight * mean * (1 - mean)


def _fitted(training: Training, key: Hashable, y: Floats, weight: Floats, link: Link, deep: bool) -> Expected:
    frame, used = Frame.of(training), weight > 0
    width = len(frame.encoding.features)
    if used.sum() < 20 or np.ptp(y[used]) == 0:
        level = float(weight @ y / max(weight.sum(), 1e-30))
        return Expected(Crossed(graph.constant(level), np.full(len(y), level)), np.ones(width))
    unit = 1.0 if link == "logit" else float(weight @ np.abs(y) / weight.sum())
    index, noise, relevance = training.shared(("index", key), lambda: _additive(training, y / unit, weight, link))
    if deep:
        leaf, variables = 20 + int(used.sum()) // 1000, max(8, int(2 * width**0.5))
        grower = frame.grower(used, Growth(4, leaf, 0, variables, stride=2, penalty=30 * noise), relevance)
        parts = index.held, y / unit, weight
        index += frame.boosted(grower, lambda f, start, *rest: _slopes(link, start + f, *rest), parts, 0.1, (0, 300))
    return Expected(
        index.logistic() if link == "logit" else (index.exp() if link == "log" else index) * unit, relevance
    )


def _additive(training: Training, y: Floats, weight: Floats, link: Link) -> tuple[Crossed, float, Floats]:
    """The score on the link's scale, the noise per unit of curvature, and the features' relevance.

    Newton's method gets close on some of the rows. The last step, for each fold and for the whole, takes all of theirs.
    """
    terms, level = Terms.of(training), weight @ y / weight.sum()
    some = weight * (terms.lot * np.count_nonzero(weight) <= LOTS * NEWTON_ROWS)
    some = some if np.count_nonzero(some * y) > 500 else weight
    score = np.full(len(y), level if link == "identity" else np.log(level / (1 - level * (link == "logit"))))
    total, curve = _slopes(link, score, y, weight)
    noise = 1.0 if link == "logit" else float(total @ total / curve.sum())
    for _ in range(8 * (link != "identity")):
        total, curve = _slopes(link, score, y, some)
        grams, rights = terms.moments(total + curve * score, curve)
        coefficients = terms.solve(grams.sum(axis=0), rights.sum(axis=0), noise)
        change = (terms.scores(coefficients[None])[:, 0] - score).clip(-2, 2)
        score = score + change
        total, curve = _slopes(link, score, y, weight)
        noise = max(float(total @ total / curve.sum()), noise / 2)
        if curve @ change**2 < 0.01 * curve.sum():
            break
    index = terms.fit(total + curve * score, curve, noise)
    assert isinstance(index.node, graph.Linear) and index.node.squares is not None
    strength = index.node.weights**2 + 2 * index.node.squares**2
    root = (np.bincount(terms.variable, strength, len(Frame.of(training).encoding.features)) + 1e-20) ** 0.25
    return index, noise, 0.5 + 0.5 * root / root.mean()
