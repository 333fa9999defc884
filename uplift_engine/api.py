"""The few calls that take a script from a file to fitted models."""

from collections.abc import Iterable, Mapping
from typing import Any

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.options import RowFilter
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import read
from uplift_engine.messages import UpliftError
from uplift_engine.methods.options import ModelOptions
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project


def read_alike(source: Any, first: Dataset, options: ImportOptions) -> Dataset:
    """A second file, whose layout is its own but whose columns mean what the first's do."""
    shared = options.model_dump(include={"missing_codes", "date_order", "decimal", "catalog"})
    meaning = ImportOptions(**shared, kinds=first.lenient | options.kinds)
    return read(source, meaning, {name: first.kind(name) for name in first.names})


def new_project(
    data: Any,
    *,
    models: Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    validation_data: Any = None,
    plan: Plan | None = None,
    **roles: Any,
) -> Project:
    """`data` is a path, several paths to stack, or a data frame. `models` are specs such as 'single:forest@sales',
    `settings` any options by dotted key, and the other keywords are roles. Without a group, the roles are guessed."""
    changes: dict[str, Any] = {f"roles.{role}": value for role, value in roles.items()}
    if validation_data is not None:
        changes["validation.method"] = "file"
    if specs := tuple(map(ModelOptions.parse, models)):
        changes["models"] = specs
    changes |= settings or {}
    plan = (plan or Plan()).changed(changes)
    dataset = read(data, plan.source)
    if not plan.roles.group:
        from uplift_engine.data.guess import guess_roles

        cleared = {key: value for key, value in changes.items() if isinstance(value, str) and not value}
        plan = plan.changed({"roles": guess_roles(dataset, plan.roles)}).changed(cleared)
    second = None if validation_data is None else read_alike(validation_data, dataset, plan.source)
    return Project(dataset, plan, second)


def build(data: Any, **choices: Any) -> Project:
    """`new_project`, with its models fitted."""
    project = new_project(data, **choices)
    check_models(project.plan)
    project.build()
    return project


def check_models(plan: Plan) -> None:
    """Refuse a model that cannot be fitted before any time is spent on the others."""
    for model in plan.listed() if plan.roles.outcomes else ():
        if problem := model.problem(plan.roles.outcomes):
            raise UpliftError(problem)
        if plan.validation.method == "all" and model.method != "given":
            raise UpliftError("Validating on every row leaves none to learn from. Choose holdout or cv.")
        plan.fitting_of(model)


def evaluate(data: Any, score: str, **choices: Any) -> Project:
    """Validate a score that was made elsewhere, on every row that has one. Higher scores rank first."""
    project = new_project(data, **choices)
    roles, column = project.plan.roles, project.data.find(score, " to use as the score")
    if column in project.data.find_all(filter(None, (roles.group, roles.response, roles.sales))):
        raise UpliftError(f"'{column}' is the group or an outcome, so it cannot be the score.")
    given = [
        ModelOptions(name=column + f" ({outcome})" * bool(at), method="given", outcome=outcome)
        for at, outcome in enumerate(roles.outcomes)
    ]
    blanks = [RowFilter(column=column, test="is not missing")] * bool(project.data.table[column].null_count)
    changes = {"models": given, "fitting.given.column": column, "roles.filters": [*roles.filters, *blanks]}
    project.plan = project.plan.changed(changes | {"validation.method": "all"})
    if error := project.build()[0].error:
        raise UpliftError(error)
    return project
