"""What `--json` prints."""

from typing import Any

from uplift_engine.data.results import Effect, Overview
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.economics import lacking
from uplift_engine.targeting.results import Advice, Choice, Estimate
from uplift_engine.validation.claims import claimed_sign
from uplift_engine.validation.results import Rank

INTERVAL = {"uplift", "low", "high"}
CLAIMS = {1: "raised", 0: "unproven", -1: "lowered"}


def columns(project: Project) -> dict[str, Any]:
    listed = [
        column.model_dump(include={"name", "label", "kind", "missing", "distinct"})
        | {"mean": column.mean if column.kind == "number" else None}
        for column in project.profile().columns
    ]
    notices = [notice.model_dump() for notice in project.data.source.notices]
    return {"rows": project.profile().rows, "columns": listed, "notices": notices}


def results(project: Project) -> dict[str, Any]:
    overview, models = project.overview(), project.models()
    notices = [notice.model_dump() for notice in (*overview.notices, *(n for m in models for n in m.said))]
    return {
        "groups": [group.model_dump() for group in overview.groups],
        "effects": [_effect(effect) | _claim(effect, len(overview.offers)) for effect in overview.effects],
        "contrasts": [_effect(effect) for effect in overview.contrasts],
        "design": design(overview),
        "predictors": overview.predictors,
        "left_out": overview.left_out,
        "notices": notices,
        "models": [_model(project, model) for model in models if not model.error],
        "advice": None if lacking(project.plan) else advice(advise(project)),
    }


def design(overview: Overview) -> dict[str, Any]:
    how_run = overview.how_run.model_dump() if overview.how_run else {}
    return how_run | {"weighted_by": overview.weighted_by, "good": overview.good}


def advice(found: Advice) -> dict[str, Any]:
    """Money is in totals for the audience. The first figures are those of the user's cut-off, else of the advice."""
    size, steps = found.audience, len(found.curve) - 1

    def totals(choice: Choice | None) -> dict[str, Any]:
        if choice is None:
            return {"depth": 0, "contacts": 0, "offers": {}, "cost": 0, "profit": 0, "low": 0, "high": 0, "gain": None}
        return {
            "depth": choice.depth,
            "contacts": round(choice.depth * size),
            "offers": {offer: round(share * size) for offer, share in choice.shares.items()},
            "cost": choice.cost * size,
            **_money(choice.profit, size),
            "gain": choice.gain and _money(choice.gain, size),
        }

    return {
        **found.model_dump(include={"action", "close", "retest", "outcome", "audience", "notices"}),
        "own_cut_off": bool(found.own),
        **totals(found.chosen),
        "slopes": [{"offer": one.offer, "model": one.model, "slope": one.line.slope} for one in found.terms],
        "choices": [{"kind": choice.kind, **totals(choice)} for choice in found.choices],
        "curve": [{"depth": step / steps, **_money(point, size)} for step, point in enumerate(found.curve)],
    }


def _money(found: Estimate, size: int) -> dict[str, float]:
    return {"profit": found.value * size, "low": found.low * size, "high": found.high * size}


def _effect(effect: Effect) -> dict[str, Any]:
    per_reached = effect.per_reached and effect.per_reached.model_dump(include=INTERVAL)
    interval = effect.difference.model_dump(include=INTERVAL)
    return effect.model_dump(exclude={"difference"}) | interval | {"per_reached": per_reached}


def _claim(effect: Effect, offers: int) -> dict[str, str]:
    return {"claim": CLAIMS[claimed_sign(effect.difference, offers)]}


def _model(project: Project, model: ModelResult) -> dict[str, Any]:
    figures = {"qini": "value", "low": "low", "high": "high", "verdict": "verdict", "plain_qini": "plain"}
    own = model.validation.get(model.outcome)
    return (
        model.model_dump(include={"name", "spec", "offer", "outcome", "champion"})
        | {key: model.qini and getattr(model.qini, name) for key, name in (figures | {"q_pct": "q_pct"}).items()}
        | {"verdict_among_models": project.verdict(model, model.outcome)}
        | {"ranks": [_rank(rank) for rank in own.ranks] if own else []}
        | {"details": [detail.model_dump(mode="json") for detail in model.details]}
    )


def _rank(rank: Rank) -> dict[str, Any]:
    return {
        "rank": rank.rank,
        "predicted": rank.predicted,
        "observed": rank.observed.uplift,
        **rank.observed.model_dump(exclude={"uplift"}),
        "adjusted": rank.adjusted and rank.adjusted.model_dump(include=INTERVAL),
    }
