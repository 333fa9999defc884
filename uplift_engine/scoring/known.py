"""What scoring takes from a project: the model, refitted if asked, and a picture of the customers that it knew."""

from dataclasses import replace

import numpy as np

from uplift_engine.data.partition import TRAIN, UNUSED, Partition
from uplift_engine.messages import UpliftError
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Ints
from uplift_engine.scoring import graph
from uplift_engine.scoring.drift import bins_of
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.results import Reference
from uplift_engine.validation.ranking import rank_by

SAMPLE = 20_000  # known customers, enough to place a cut-off


def root_of(model: ModelResult) -> graph.Node:
    if model.model is None or model.outdated:
        raise UpliftError(f"'{model.name}' cannot score customers. {model.error or 'Build the project again.'}")
    return model.model


def scoring_model(project: Project, model: ModelResult) -> ModelResult:
    """The model itself, or with `scoring.refit` the same recipe fitted on training and validation rows together."""
    root = root_of(model)
    if not project.plan.scoring.refit or project.plan.validation.method in ("none", "cv", "all"):
        return model
    from uplift_engine.project.build import fit_models

    campaign = project.campaign()
    everyone = replace(campaign, partition=Partition(np.where(campaign.group >= 0, TRAIN, UNUSED)))
    options = next(options for options in project.plan.listed() if options.name == model.name)
    (refit,) = fit_models(everyone, project.plan, [(options, model.offer)])
    # An ensemble spreads its own training rows wider than new customers, so it keeps the held-out cut-offs,
    # each moved to the score that has the same place among the training rows now.
    ensemble = any(
        isinstance(node, graph.Neighbours) or (isinstance(node, graph.Trees) and len(node.roots) > 1)
        for node in graph.walk(root)
    )
    if ensemble:
        rows = _sample(campaign.rows(model.offer, campaign.partition.training()))
        before, after = np.sort(evaluate([root, root_of(refit)], campaign.data, rows))
        cutoffs = np.interp(model.cutoffs, before, after)
        return model.model_copy(update={"model": root_of(refit), "cutoffs": tuple(cutoffs.tolist())})
    return model.model_copy(update={"model": root_of(refit), "cutoffs": refit.cutoffs, "held_out_scores": None})


def _sample(rows: Ints) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE])


def rank_counts(project: Project, model: ModelResult) -> tuple[int, ...]:
    """How the model's cut-offs divide known customers: held-out ones, where the model itself scored some."""
    campaign, scores = project.campaign(), model.held_out_scores
    if scores is None or campaign.partition.turns != 1:
        scores = evaluate([root_of(model)], campaign.data, _sample(campaign.rows(model.offer)))[0]
    return tuple(np.bincount(rank_by(model.cutoffs, scores), minlength=len(model.cutoffs) + 2)[1:].tolist())


def reference(project: Project) -> Reference:
    """Kept with the results, so that a project saved without rows can still compare new customers."""
    if not project.data.rows and isinstance(kept := project.results.get("reference"), Reference):
        return kept
    models = [model for model in project.models() if model.model]

    def compute() -> Reference:
        campaign = project.campaign()
        kinds, rows = graph.columns_of(*map(root_of, models)), campaign.rows()
        table, customer = campaign.data.table, campaign.data.customers(rows)
        return Reference(
            columns={name: bins_of(table[name].take(rows), kinds[name] == "category", customer) for name in kinds},
            ranks={model.fingerprint: rank_counts(project, model) for model in models},
        )

    return project.remember("reference", sorted(model.fingerprint for model in models), compute)
