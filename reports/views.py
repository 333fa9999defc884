"""Every view that the window can show. A new result needs a section and a line here, and no Qt code."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from reports.blocks import Page
from uplift_engine.records import Outcome, Record

if TYPE_CHECKING:
    from uplift_engine.project.project import Project

Step = Literal["data", "explore", "models", "validate", "target", "score"]
Selector = Literal["offer", "outcome", "model", "variable", "second_variable"]


class Selection(Record):
    """What the user picked above a view. A section takes a sensible default for whatever is None."""

    offer: str | None = None
    outcome: Outcome | None = None
    model: str | None = None  # a model's name
    variable: str | None = None
    second_variable: str | None = None


@dataclass(frozen=True)
class View:
    step: Step
    title: str
    section: str  # module:function in `sections`, taking (project, selection) and giving blocks
    selectors: tuple[Selector, ...] = ()
    needs: Literal["data", "roles", "models"] = "models"
    options: str = ""  # the dotted key of the plan's options that belong beside this view

    def page(self, project: "Project", selection: Selection) -> Page:
        module, function = self.section.split(":")
        blocks = getattr(import_module(f"reports.sections.{module}"), function)(project, selection)
        return Page(title=self.title, blocks=tuple(blocks), currency=project.plan.report.currency)


VIEWS: dict[str, View] = {
    "profiles": View("data", "Columns", "variables:profiles", needs="data"),
    "profile": View("data", "One column", "variables:profile", ("variable",), "data"),
    "how-run": View("data", "How it was run", "how_run:how_run", needs="roles", options="roles"),
    "checks": View("data", "Checks", "checks:checks", needs="roles"),
    "overview": View("explore", "Overview", "overview:overview", needs="roles"),
    "breakdown": View("explore", "Uplift by a column", "overview:breakdown", ("variable",), "roles", "breakdown"),
    "screening": View("explore", "Screening", "screening:screening", ("offer", "outcome"), "roles", "screening"),
    "evidence": View(
        "explore", "Weight of evidence", "screening:evidence", ("offer", "outcome", "variable"), "roles", "screening"
    ),
    "heat-map": View(
        "explore", "Heat map", "screening:heat_map", ("offer", "outcome", "variable", "second_variable"), "roles"
    ),
    "moving-average": View(
        "explore", "Moving average", "variables:moving_average", ("offer", "outcome", "variable"), "roles"
    ),
    "sales": View("explore", "Sales", "variables:sales", needs="roles"),
    "models": View("models", "Models", "comparison:models"),
    "details": View("models", "Details", "details:details", ("offer", "model")),
    "drivers": View("models", "Drivers", "explanation:drivers", ("offer", "model", "variable")),
    "who": View("models", "Who is in the ranks", "explanation:who", ("offer", "model")),
    "summary": View("validate", "Summary", "summary:summary"),
    "ranks": View("validate", "Ranks", "ranks:ranks", ("offer", "model")),
    "predicted": View("validate", "Predicted, observed", "explanation:predicted", ("offer", "model")),
    "qini": View("validate", "Qini curves", "comparison:qini", ("offer", "outcome")),
    "comparison": View("validate", "Side by side", "comparison:side_by_side", ("offer",)),
    "leaderboard": View("validate", "Leaderboard", "leaderboard:leaderboard", ("offer", "outcome")),
    "strategies": View("validate", "Strategy by learner", "strategies:strategies", ("offer", "outcome")),
    "campaigns": View("validate", "Per campaign", "strategies:campaigns", ("offer", "model")),
    "overlap": View("validate", "Overlap", "comparison:overlap", ("offer",)),
    "training": View("validate", "Training rows", "ranks:training", ("offer", "model")),
    "settings": View("validate", "Settings", "settings:settings", needs="roles", options="report"),
    "targeting": View("target", "Whom to contact", "targeting:targeting", options="targeting"),
    "test-plan": View("target", "Plan a test", "test_plan:sizing", ("offer",), "roles", "test_plan"),
    "list": View("score", "The list", "scoring:contact_list", options="scoring"),
    "drift": View("score", "New against known", "scoring:drift", options="scoring"),
    "readout": View("score", "Read-out", "readout:readout", options="readout"),
}
