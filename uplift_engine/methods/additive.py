"""Smooth additive models whose coefficients are shrunk as far as the data says, sparse or dense."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, softmax

from uplift_engine.compiled import in_parallel
from uplift_engine.cut_points import Ordered
from uplift_engine.data.encoding import Feature
from uplift_engine.methods.crossed import Crossed, Frame
from uplift_engine.methods.task import Training
from uplift_engine.records import Floats, Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.kernels import interpolated
from uplift_engine.trees.histogram import Singles

WIDEST, CHUNK = 120, 4096
KNOTS = np.array([0.005, 0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97, 0.995])


@dataclass(frozen=True, eq=False)
class Terms:
    """A constant, each variable made well-behaved, then the squares of those in `bent`."""

    nodes: tuple[graph.Node, ...]
    variable: Ints  # the feature behind each node
    bent: Ints
    matrix: Singles  # a row per customer, without the squares, which would double the memory
    lot: Ints
    folds: int

    @classmethod
    def of(cls, training: Training) -> "Terms":
        return training.shared("terms", lambda: _terms(training))

    def node(self, coefficients: Floats) -> graph.Node:
        size = len(self.nodes)
        squares = np.bincount(self.bent, coefficients[1 + size :], size).astype(float)
        return graph.Linear(
            inputs=self.nodes, weights=coefficients[1 : 1 + size], squares=squares, intercept=coefficients[0]
        )

    def _whole(self, part: Singles) -> Singles:
        return np.concatenate([part, np.square(part.take(1 + self.bent, axis=1))], axis=1)

    def scores(self, coefficients: Floats) -> Singles:
        """A column for each row of `coefficients`."""
        size, parts = self.matrix.shape[1], np.split(self.matrix, range(CHUNK, len(self.lot), CHUNK))
        weights = np.zeros((2, size, len(coefficients)), np.float32)
        weights[0], weights[1, 1 + self.bent] = coefficients[:, :size].T, coefficients[:, size:].T
        return np.concatenate([part @ weights[0] + np.square(part) @ weights[1] for part in parts])

    def moments(self, total: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """X'HX and X'g in each fold."""

        def within(fold: int) -> tuple[Floats, Floats]:
            rows = np.flatnonzero((self.lot % self.folds == fold) & (weight > 0))
            width = self.matrix.shape[1] + len(self.bent)
            gram, right = np.zeros((width, width)), np.zeros(width)
            for start in range(0, len(rows), CHUNK):
                own = rows[start : start + CHUNK]
                part = self._whole(self.matrix.take(own, axis=0))
                right += total[own].astype(np.float32) @ part
                part *= np.sqrt(weight[own], dtype=np.float32)[:, None]
                gram += part.T @ part
            return gram, right

        grams, rights = zip(*in_parallel(within, range(self.folds)), strict=True)
        return np.array(grams), np.array(rights)

    def solve(self, gram: Floats, right: Floats, noise: float, relevance: Floats | None = None) -> Floats:
        """The posterior mean, where `right` has variance noise · gram. `relevance` is by feature."""
        centre = gram[0, 1:] / max(gram[0, 0], 1e-30)
        centred = gram[1:, 1:] - np.outer(centre, gram[0, 1:])
        source = np.append(self.variable, self.variable[self.bent])
        hint = np.ones(len(source)) if relevance is None else relevance[source]
        slopes = _shrunk(centred / noise, (right[1:] - centre * right[0]) / noise, len(self.nodes), hint)
        return np.append(right[0] / max(gram[0, 0], 1e-30) - centre @ slopes, slopes)

    def fit(self, total: Floats, weight: Floats, noise: float, relevance: Floats | None = None) -> Crossed:
        """Minimise the sum of weight · f²/2 - total · f. Folds keep the overall level, since each one's own would
        run against the rows that it leaves out."""
        grams, rights = self.moments(total, weight)
        gram, right = grams.sum(axis=0), rights.sum(axis=0)
        whole = self.solve(gram, right, noise, relevance)
        folds = np.array(
            [self.solve(gram - g, right - r, noise, relevance) for g, r in zip(grams, rights, strict=True)]
        )
        folds[:, 0] += (whole - folds) @ gram[0] / gram[0, 0]
        held = self.scores(folds)[np.arange(len(total)), self.lot % self.folds]
        return Crossed(self.node(whole), held.astype(float))


def _shrunk(precision: Floats, right: Floats, straight: int, hint: Floats) -> Floats:
    """Spike-and-slab priors, one for the `straight` terms and one for the squares, by moment matching (after Minka
    2001): each term gets the normal prior that shrinks it as the mixture would, given the other terms."""
    unit = max(float(np.diag(precision)[:straight].mean()), 1e-30)
    precision, right, prior = precision / unit, right / np.sqrt(unit), np.full(len(right), 1.0)
    for step in range(7):
        covariance = np.linalg.inv(precision + np.diag(1 / prior))
        mean, variance = covariance @ right, np.diag(covariance)
        error = 1 / np.maximum(1 / variance - 1 / prior, 1e-6)  # of the term's own estimate
        estimate = mean / variance * error
        parts = (slice(0, straight), slice(straight, None))
        kept = np.concatenate([_kept(estimate[own], error[own], hint[own]) for own in parts if len(hint[own])])
        wanted = (error * kept / (1 - kept + 1e-9)).clip(1e-4, 1e5)
        prior = np.sqrt(prior * wanted) if step else wanted
    return np.asarray(np.linalg.solve(precision + np.diag(1 / prior), right) / np.sqrt(unit))


def _kept(estimate: Floats, error: Floats, hint: Floats) -> Floats:
    """The share of each estimate that its posterior mean keeps, averaged over the slab's width, its chance, and whether
    that chance follows `hint`. Averaging, unlike choosing the likeliest, never shrinks everything to nothing."""
    slab = np.geomspace(0.25, 16_000, 17)[:, None, None]
    odds = np.array([0.03, 0.12, 0.5, 3, 30])[:, None, None] * np.stack([np.ones(len(hint)), hint / hint.mean()])
    odds = odds.reshape(-1, len(hint))
    wide, narrow = (-(np.log(error + v) + estimate**2 / (error + v)) / 2 for v in (slab, slab / 300))
    either = np.logaddexp(wide + np.log(odds), narrow)
    belief = softmax((either - np.log1p(odds)).sum(axis=2))[:, :, None]
    spike = np.exp(narrow - either)
    return np.asarray(
        (belief * ((1 - spike) * slab / (slab + error) + spike * slab / (slab + 300 * error))).sum((0, 1))
    )


def _tamed(feature: Feature, scaled: Singles, customer: Ints | None) -> tuple[graph.Node, Singles]:
    """With mean 0 and deviation 1, and its ends trimmed. A skewed number is replaced by its normal scores."""
    standard = (feature.node - feature.mean) / feature.deviation
    some = slice(None, None, 1 + len(scaled) // 20_000)
    sample = Ordered.of(scaled[some].astype(float), None if customer is None else customer[some])
    ordered = sample.values.astype(np.float32)
    knots = np.unique(sample.quantiles(KNOTS).astype(np.float32)).astype(float)
    if len(feature.edges) < 2 or len(knots) < 2:  # a rare flag is kept small, or the prior would allow it a huge effect
        return graph.clipped(standard, -3, 3), scaled.clip(-3, 3)
    trimmed = ordered.clip(knots[0], knots[-1])
    if abs(((trimmed - trimmed.mean()) ** 3).mean()) < trimmed.std() ** 3:
        values = knots = knots[[0, -1]]
    else:
        at = knots.astype(np.float32)
        values = ndtri((np.searchsorted(ordered, at) + np.searchsorted(ordered, at, "right")) / (2 * len(ordered)))
    tamed = np.interp(ordered, knots, values)
    values = (values - tamed.mean()) / tamed.std()
    column = interpolated(scaled, knots, values).astype(np.float32)
    return graph.Lookup(inputs=(standard,), breaks=knots, values=values, smooth=True), column


def _terms(training: Training) -> Terms:
    frame = Frame.of(training)
    features, scaled = frame.encoding.features, training.encoding.scaled
    variable = np.arange(len(features))
    if len(features) > WIDEST:  # keep those most correlated with an outcome, or with its uplift
        samples = [training.sample(outcome) for outcome in training.campaign.outcomes]
        targets = [s.weight * (s.y - s.y.mean()) * z for s in samples for z in (1, s.treated - s.share)]
        strength = np.max([abs(scaled @ (t / (t.std() or 1)).astype(np.float32)) for t in targets], axis=0)
        variable = np.sort(np.argsort(-strength, kind="stable")[:WIDEST])
    bent = np.flatnonzero([len(features[at].edges) > 2 for at in variable])
    customer = training.campaign.data.customers(training.rows)
    nodes: list[graph.Node] = []
    matrix = np.ones((len(frame.lot), 1 + len(variable)), np.float32)
    for start in range(0, len(variable), 16):  # a few columns at a time, which bounds the memory
        made, columns = zip(
            *in_parallel(lambda at: _tamed(features[at], scaled[at], customer), variable[start : start + 16]),
            strict=True,
        )
        matrix[:, 1 + start : 17 + start] = np.array(columns).T
        nodes += made
    return Terms((*nodes,), variable, bent, matrix, frame.lot, frame.folds)
