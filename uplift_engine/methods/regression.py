"""The interaction regression with its table of estimates.

With a product for every variable, the likelihood splits into a regression per group. So the main effects are
control's, the interaction terms are test's minus control's, and their covariances add: the same figures as one large
fit, in a quarter of the work.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve
from scipy.special import chdtrc

from uplift_engine.compiled import in_parallel
from uplift_engine.data.encoding import Feature
from uplift_engine.learners.design import Basis
from uplift_engine.learners.inference import Inference, independent, least_squares, logit
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.methods.results import Estimates, Fit, Term, WaldTest
from uplift_engine.methods.task import Task
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.scoring.graph import logistic
from uplift_engine.validation.units import Z

SINGULAR = 1e-10  # a variance that is this share of the largest may be only rounding


def require_variation(task: Task) -> None:
    sample = task.sample
    for name, treated in (("control", False), ("test", True)):
        if np.ptp(sample.y[(sample.treated == treated) & (sample.weight > 0)]) == 0:
            raise UpliftError(f"Every {name} customer in the training rows has the same {task.outcome}.")


def natural_steps(features: tuple[Feature, ...]) -> Floats:
    """In standardised units: from off to on for a flag, else one deviation."""
    return np.array([1 / feature.deviation if len(feature.edges) == 1 else 1.0 for feature in features])


def remarks(dropped: list[str], names: list[str], penalised: Flags) -> tuple[Notice, ...]:
    notices = []
    if dropped:
        text = f"Left out of the regression, since other terms explain them fully in a group: {listing(dropped)}."
        notices.append(Notice(code="aliased", text=text))
    if shrunk := [name for name, flag in zip(names, penalised, strict=True) if flag]:
        text = f"Shrunk towards zero, since they separate responders from the others: {listing(shrunk)}."
        notices.append(Notice(code="separation", text=text, level="warning"))
    return tuple(notices)


def interaction_regression(task: Task) -> Fit:
    require_variation(task)
    task.training.make_room("frame", "terms")
    design, sample, binary = task.design(), task.sample, task.outcome == "response"
    features = design.encoding.features
    groups = [(sample.treated == treated) & (sample.weight > 0) for treated in (False, True)]
    wanted = used = np.array([not feature.reference for feature in features])
    for rows in groups:
        used = independent(design.matrix(rows), used)
    names = [feature.name for feature, kept in zip(features, used, strict=True) if kept]
    units = natural_steps(features)[used]

    def fit(rows: np.ndarray) -> Inference:
        x, y, weight = design.matrix(rows).T[used].T, sample.y[rows], sample.weight[rows]
        return logit(x, y, weight, units) if binary else least_squares(x, y, weight)

    fits = [fit(rows) for rows in groups] if task.training.large else in_parallel(fit, groups)
    basis, weights = design.basis(), np.zeros((2, len(features)))
    weights[:, used] = [found.estimates[1:] for found in fits]
    nodes = [basis.linear(own, found.estimates[0]) for own, found in zip(weights, fits, strict=True)]
    control, test = map(logistic, nodes) if binary else nodes

    dropped = [feature.name for feature, gone in zip(features, wanted & ~used, strict=True) if gone]
    notices = remarks(dropped, names, fits[0].penalised | fits[1].penalised)

    raw = _raw(basis, used)
    main, both = fits[0], Inference(*_contrast(*fits), fits[0].fitted, fits[0].penalised)
    terms = _terms(["Intercept", *names], main, raw, False, binary)
    terms += _terms(["Offer", *(f"{name} × offer" for name in names)], both, raw, True, binary)
    tests = [_wald("The offer changes nothing", both.estimates, both.covariance)]
    if names:
        tests.append(_wald("All interaction terms are zero", both.estimates[1:], both.covariance[1:, 1:]))
    order = np.concatenate([np.flatnonzero(rows) for rows in groups])
    fitted = np.concatenate([found.fitted for found in fits])
    statistics = _statistics(sample.y[order], fitted, sample.weight[order], len(terms), binary)
    return Fit(test - control, (Estimates(terms=tuple(terms), statistics=statistics, tests=tuple(tests)),), notices)


def estimates_of(
    fit: Inference, basis: Basis, kept: Ints, names: list[str], y: Floats, weight: Floats, binary: bool
) -> Estimates:
    """Of one regression on some of the columns X, T and X·T. The offer's terms come last."""
    size = len(basis.scale)
    first = 1 + int(np.searchsorted(kept, size))  # the place of the offer
    terms: list[Term] = []
    for offer, own, features in (
        (False, slice(first), kept[kept < size]),
        (True, slice(first, None), kept[kept > size] - size - 1),
    ):
        if len(fit.estimates[own]):
            part = replace(fit, estimates=fit.estimates[own], covariance=fit.covariance[own, own])
            terms += _terms(["Intercept", *names][own], part, _raw(basis, features), offer, binary)
    return Estimates(terms=tuple(terms), statistics=_statistics(y, fit.fitted, weight, len(terms), binary), tests=())


def _raw(basis: Basis, features: Ints | Flags) -> sparse.csr_array:
    """From an intercept and standardised terms to the variables' own units."""
    raw = np.diag(np.append(1, basis.scale[features]))
    raw[0, 1:] = basis.offset[features]
    return sparse.csr_array(raw)


def _contrast(control: Inference, test: Inference) -> tuple[Floats, Floats]:
    return test.estimates - control.estimates, test.covariance + control.covariance


def _terms(names: list[str], fit: Inference, raw: sparse.csr_array, offer: bool, binary: bool) -> list[Term]:
    errors = np.sqrt(raw.multiply(raw @ fit.covariance).sum(axis=1))
    terms: list[Term] = []
    for name, estimate, error in zip(names, raw @ fit.estimates, errors, strict=True):
        limits = np.array([estimate, estimate - Z * error, estimate + Z * error])
        terms.append(
            Term(
                name=name,
                part="main" if not offer else "interaction" if terms else "offer",
                estimate=estimate,
                error=error,
                wald=(estimate / error) ** 2,
                p=chdtrc(1, (estimate / error) ** 2),
                low=limits[1],
                high=limits[2],
                odds_ratio=tuple(np.exp(limits)) if binary and (offer or terms) and limits[2] < 100 else None,
            )
        )
    return terms


def _wald(name: str, estimates: Floats, covariance: Floats) -> WaldTest:
    statistic = estimates @ _solved(covariance, estimates)
    return WaldTest(name=name, chi_square=statistic, freedom=len(estimates), p=chdtrc(len(estimates), statistic))


def _solved(covariance: Floats, estimates: Floats) -> Floats:
    """covariance⁻¹ · estimates. Only a singular covariance needs the generalised inverse, which is far slower."""
    with suppress(np.linalg.LinAlgError):
        factor = np.linalg.cholesky(covariance)
        if factor.diagonal().min() ** 2 > SINGULAR * covariance.diagonal().max():
            return np.asarray(cho_solve((factor, True), estimates))
    return np.asarray(np.linalg.lstsq(covariance, estimates)[0], float)


def _statistics(y: Floats, fitted: Floats, weight: Floats, terms: int, binary: bool) -> dict[str, float]:
    size, mean = len(y), np.average(y, weights=weight)
    if not binary:
        residual, total = (weight * (y - fitted) ** 2).sum(), (weight * (y - mean) ** 2).sum()
        return {
            "Customers": size,
            "Root MSE": np.sqrt(residual / max(size - terms, 1)),
            "R-square": 1 - residual / total,
            "Adj R-square": 1 - residual / total * (size - 1) / max(size - terms, 1),
        }
    likelihood = (weight * (y * fitted - np.logaddexp(0, fitted))).sum()
    null = weight.sum() * (mean * np.log(mean) + (1 - mean) * np.log1p(-mean))
    others, responders = np.sort(fitted[y == 0]), np.sort(fitted[y > 0])
    beaten = np.searchsorted(others, responders) + np.searchsorted(others, responders, side="right")
    return {
        "Customers": size,
        "Log likelihood": likelihood,
        "-2 Log L": -2 * likelihood,
        "-2 Log L, intercept only": -2 * null,
        "AIC": 2 * terms - 2 * likelihood,
        "SC": terms * np.log(size) - 2 * likelihood,
        "c (area under ROC)": beaten.mean() / (2 * len(others)),
    }
