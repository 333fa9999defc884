"""The plan as a table, read from the declarations of its options."""

from collections.abc import Iterator
from typing import Any

from reports.blocks import Block, Column, Note, Table
from reports.sections.checks import data_notes
from reports.views import Selection
from uplift_engine.data.options import DesignOptions
from uplift_engine.messages import counted
from uplift_engine.options import Hint, Options, hint
from uplift_engine.project.project import Project
from uplift_engine.project.shared_plan import shared_plan

Line = tuple[str, str, str]


def _spelled(value: Any, look: Hint) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_spelled(entry, Hint())}" for key, entry in value.items())
    if isinstance(value, tuple):
        return ", ".join(_spelled(entry, look) for entry in value)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None:
        return ""
    return f"{value * 100:g}%" if look.percent else (look.choices or {}).get(value, str(value))


def _lines(options: Options, part: str, prefix: str, skip: set[str]) -> Iterator[Line]:
    """Each option that matters and has a value, plain options before answers and nested ones."""
    fields = type(options).model_fields
    answers = DesignOptions.model_fields if isinstance(options, DesignOptions) else {}
    for name in sorted(fields, key=lambda name: (isinstance(getattr(options, name), Options), name in answers)):
        value, key, label = getattr(options, name), prefix + name, fields[name].title or name
        if key in skip or not options.applies(name) or (name in answers and not value):
            continue
        if isinstance(value, Options):
            yield from _lines(value, label, f"{key}.", skip)
        elif text := _spelled(value, hint(fields[name])):
            yield f"{part}: {label}" if part else label, text, key


def settings(project: Project, selection: Selection) -> Iterator[Block]:
    plan = shared_plan(project)
    found = project.overview()
    source = project.data.source.name or "the data"
    customers = counted(sum(group.customers for group in found.groups), "customer")
    text = f"With {customers} from {source}, these settings fix every figure in the report."
    yield Note(text=text, style="lead")
    used = {group for model in plan.listed() for group in model.groups}
    skip = {
        "models",
        "scoring",
        "test_plan",
        *(f"fitting.{group}" for group in type(plan.fitting).model_fields if group not in used),
    }
    rows = list(_lines(plan, "", "", skip))
    for model in plan.listed():
        own = [model.spec, *["chosen as champion"] * model.champion, _spelled(model.overrides, Hint())]
        rows.append((f"Model: {model.name}", "; ".join(filter(None, own)), "models"))
    if project.validation_data and plan.validation.method == "file":
        rows.append(("Validation file", project.validation_data.source.name, ""))
    key = Column(title="Key", help="The name to give after --set on the command line.")
    yield Table(columns=(Column(title="Setting"), Column(title="Value"), key), rows=tuple(rows))
    yield Note(text=f"{counted(len(found.predictors), 'predictor')}", style="heading")
    for start in range(0, len(found.predictors), 100):
        yield Note(text=", ".join(found.predictors[start : start + 100]))
    yield from data_notes(project)
