"""What a view shows where the user has picked nothing, or something that is no longer there."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from reports.views import Selection
from uplift_engine.messages import UpliftError
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome


def unless_rowless(project: Project) -> AbstractContextManager[None]:
    """A project saved without rows cannot work out what has changed since, such as a new champion. That is skipped."""
    return nullcontext() if project.data.rows else suppress(UpliftError)


def pick_offer(project: Project, selection: Selection) -> str:
    offers = project.overview().offers
    return selection.offer if selection.offer and selection.offer in offers else offers[0]


def pick_outcome(project: Project, selection: Selection) -> Outcome:
    outcomes = project.plan.roles.outcomes
    return selection.outcome if selection.outcome and selection.outcome in outcomes else outcomes[0]


def pick_variable(project: Project, selection: Selection) -> str:
    """By default the variable that a sub-area model chose, else the first predictor."""
    chosen = [getattr(detail, "variable", None) for model in project.models() for detail in model.details]
    for name in (selection.variable, *chosen, *project.overview().predictors):
        if name and name in project.data.names:
            return name
    raise UpliftError("There is no predictor to show. Put a column back, or pick one.")


def fitted(project: Project, offer: str) -> list[ModelResult]:
    """An offer's models that did not fail, outdated ones too, champions first."""
    models = [model for model in project.models(outdated=True) if model.offer == offer and not model.error]
    return sorted(models, key=lambda model: not model.champion)


def pick_model(
    project: Project, selection: Selection, prefer: Callable[[ModelResult], object] = lambda model: True
) -> ModelResult:
    """The named model, else the champion for the outcome. A named model that failed says why."""
    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    for model in project.models(outdated=True):
        if (model.name, model.offer) == (selection.model, offer):
            if model.error:
                raise UpliftError(f"'{model.name}' could not be fitted. {model.error}")
            return model
    if not (models := fitted(project, offer)):
        raise UpliftError(f"There is no model for '{offer}' yet. Build the project first.")
    return min(models, key=lambda model: (not prefer(model), model.outcome != outcome))
