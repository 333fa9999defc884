"""The plan as others may see it: without the analyst's folders, and without the customers that a filter names."""

from pathlib import PureWindowsPath
from typing import Any

from uplift_engine.data.dataset import value_key
from uplift_engine.data.filters import meets
from uplift_engine.data.options import RowFilter
from uplift_engine.messages import UpliftError
from uplift_engine.options import hint
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project
from uplift_engine.records import RARE

HIDDEN = "(hidden)"
OTHER_PATHS = ("source.catalog", "source.sheet")  # options that can hold a path, though no file is picked for them


def shared_plan(project: Project) -> Plan:
    changes: dict[str, Any] = {"roles.filters": [shared_filter(project, one) for one in project.plan.roles.filters]}
    for key, field, value in project.plan.settings():
        if value and (hint(field).picks == "file" or key.endswith(OTHER_PATHS)):
            changes[key] = file_name(value) if isinstance(value, str) else [file_name(path) for path in value]
    return project.plan.changed(changes)


def file_name(path: str) -> str:
    """A path's last part. A project may have been made on Windows, whose paths take either slash."""
    return PureWindowsPath(path).name


def shared_filter(project: Project, condition: RowFilter) -> RowFilter:
    """The filter without the values that pick out single customers, such as the IDs of test accounts."""
    if condition.test not in ("is", "is not") and not _sets_few_apart(project, condition):
        return condition
    values = tuple(HIDDEN if _is_personal(project, condition.column, value) else value for value in condition.values)
    return condition.model_copy(update={"values": values})


def _sets_few_apart(project: Project, condition: RowFilter) -> bool:
    """Whether a limit lies among a column's last few values, as one does that was copied from an outlier."""
    data = project.data
    try:
        filled = meets(data, RowFilter(column=condition.column, test="is not missing"), strict=False)
        kept = meets(data, condition, strict=False)
    except UpliftError:  # the filter does not fit the data, so nothing shows that its limit is harmless
        return True
    return bool(min((filled & kept).sum(), (filled & ~kept).sum()) < RARE)


def _is_personal(project: Project, column: str, value: str) -> bool:
    data = project.data
    try:
        if value_key(column) == value_key(project.plan.roles.id or "") or data.kind(data.find(column)) == "text":
            return True
        if not data.rows:
            return False
        return bool(0 < meets(data, RowFilter(column=column, values=(value,)), strict=False).sum() < RARE)
    except UpliftError:  # the filter does not fit the data, so nothing shows that its value is a common one
        return bool(data.rows)
