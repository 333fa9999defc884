"""A project as others may see it: for a report, or as a copy without customers' rows."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import binned, shown
from uplift_engine.data.columns import numbers
from uplift_engine.data.customers import identities
from uplift_engine.data.dataset import ColumnNotes, Dataset, value_key
from uplift_engine.explore.profile import BARS
from uplift_engine.explore.results import Breakdown, ColumnProfile, Explanation, Profile, Screening
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.project.discretion import discreet, rewritten
from uplift_engine.project.project import Project
from uplift_engine.project.results import Kept, ModelResult
from uplift_engine.project.shared_plan import shared_filter, shared_plan
from uplift_engine.records import RARE, fingerprint
from uplift_engine.scoring.graph import Neighbours, columns_of, walk
from uplift_engine.scoring.identity import hashed_text
from uplift_engine.scoring.results import Bins, Reference, Scored
from uplift_engine.targeting.readout import read_out, readout_inputs
from uplift_engine.targeting.results import Advice, Evidence, Readout


def for_report(project: Project) -> Project:
    """The same data and plan, with results that quote no customer. Only what is worked out so far is covered."""
    filters = {str(condition): str(shared_filter(project, condition)) for condition in project.plan.roles.filters}

    def without_filter_values(record: Any) -> Any:
        if isinstance(record, Notice):
            for typed, hidden in filters.items():
                record = record.model_copy(update={"text": record.text.replace(typed, hidden)})
        return record

    shared = copy.copy(project)
    shared.results = discreet(project.results)
    if filters:
        shared.results = rewritten(shared.results, without_filter_values)
    return shared


def work_out(project: Project) -> None:
    """Keep every result that a report shows. One that fails is skipped here: the report gives the reason."""
    with suppress(UpliftError):
        project.overview()
        project.explain()
    for column in project.plan.breakdown.columns:
        with suppress(UpliftError):
            project.breakdown(column)
    with suppress(UpliftError):
        read_out(project)


def without_customers(project: Project) -> Project:
    """A project with no rows, which shows the same results, exports and scores."""
    work_out(project)
    results = for_report(project).results
    in_use = _columns_in_use(project)
    common = _common_values(project, in_use)
    plan = shared_plan(project)
    second = project.validation_data
    shared = Project(_emptied(project.data, common), plan, _emptied(second, common) if second else None)
    for slot, result in results.items():
        if _may_stay(result, project, in_use):
            shared.results[slot] = _without_rows(result, in_use, common)
    _keep_current(project, shared)
    return shared


def _columns_in_use(project: Project) -> set[str]:
    """The predictors, the columns with a role and those that a model reads. Of any other, only the name is shared."""
    roles = project.plan.roles
    names = [roles.group, roles.response, roles.sales, roles.date, roles.campaign]
    with suppress(UpliftError):
        names += project.overview().predictors
    names += columns_of(*(model.model for model in project.models() if model.model))
    keys = {value_key(name) for name in names if name}
    return {name for name in project.data.names if value_key(name) in keys}


# By column in use, the keys of the values that customers share. None where there are no rows to tell by.
Common = dict[str, set[str] | None]


def _common_values(project: Project, in_use: set[str]) -> Common:
    data = project.data
    if not data.rows:
        return dict.fromkeys(in_use)
    with suppress(UpliftError):
        if project.plan.roles.id:
            data = replace(data, customer=identities(data.table[data.find(project.plan.roles.id)]))
    return {name: set(map(value_key, _shared_labels(data, name))) for name in in_use}


def _shared_labels(data: Dataset, name: str) -> Sequence[str]:
    """As a profile spells them. A number with many distinct values has ranges there instead."""
    if data.kind(name) in ("category", "text"):
        return binned(data, name, np.arange(data.rows), data.rows).labels
    values = numbers(data.table[name])
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > BARS:
        return ()
    shared = distinct[Ordered.of(values, data.customer).shared(distinct)]
    return [shown(value, data.kind(name) == "date") for value in shared]


def _is_common(common: Common, column: str, value: str) -> bool:
    keys = common.get(column, set())
    return keys is None or value_key(value) in keys


def _emptied(data: Dataset, common: Common) -> Dataset:
    """The columns without rows. A slice would keep each category's values."""
    columns: dict[str, ColumnNotes] = {}
    for name, notes in data.source.columns.items():
        codes = {code: label for code, label in notes.codes.items() if _is_common(common, name, label)}
        columns[name] = notes.model_copy(update={"codes": codes})
    source = discreet(data.source).model_copy(update={"paths": (), "columns": columns, "digest": data.digest})
    return Dataset(data.table.schema.empty_table(), source)


def _may_stay(result: Kept, project: Project, in_use: set[str]) -> bool:
    """An older result can rest on a column that has been left out since."""
    match result:
        case Evidence():  # it has a line per customer
            return False
        case Breakdown():
            asked_for = map(value_key, project.plan.breakdown.columns)
            return result.column in in_use or value_key(result.column) in asked_for
        case Screening():
            return {variable.column for variable in result.variables} <= in_use
        case Explanation():
            return {*result.drivers, *(contrast.column for contrast in result.contrasts)} <= in_use
        case ModelResult():
            return result.model is None or set(columns_of(result.model)) <= in_use
        case Advice():
            return set(columns_of(*(terms.chance for terms in result.terms))) <= in_use
    return True


def _without_rows(result: Kept, in_use: set[str], common: Common) -> Kept:
    changes: dict[str, Any] = {}
    match result:
        case Profile():
            changes["columns"] = tuple(_profile(column, in_use, common) for column in result.columns)
        case Reference():
            kept = [name for name in result.columns if name in in_use]
            changes["columns"] = {name: _reference(result.columns[name], common.get(name)) for name in kept}
        case Scored():
            changes["drift"] = tuple(column for column in result.drift if column.column in in_use)
        case ModelResult():
            changes["held_out_scores"] = None
            if result.model and any(isinstance(node, Neighbours) for node in walk(result.model)):
                changes["model"] = None
                changes["error"] = "It is made of customers' rows, so it was not saved with this copy."
    return result.model_copy(update=changes)


def _profile(column: ColumnProfile, in_use: set[str], common: Common) -> ColumnProfile:
    """Quartiles are single customers' values. Beside the counts of all other values, a mean gives a rare one away."""
    bare = column.model_copy(update={"mean": None, "deviation": None, "quartiles": (), "counts": {}})
    if column.name not in in_use:
        return bare
    if column.kind == "category" or column.distinct <= BARS:  # each bar is one value
        bars = column.counts.items()
        counts = {value: size for value, size in bars if size >= RARE and _is_common(common, column.name, value)}
        if counts != column.counts:
            return bare.model_copy(update={"counts": counts})
    return column.model_copy(update={"quartiles": ()})


def _reference(bins: Bins, common: set[str] | None) -> Bins:
    """A category's rare values go among the others. Their hashes go too, since a guess at one could be tested."""
    if common is None or bins.seen is None:
        return bins
    *named, others, missing = bins.counts
    sizes = {key: size for key, size in zip(bins.keys, named, strict=True) if key in common}
    counts = (*sizes.values(), others + sum(named) - sum(sizes.values()), missing)
    seen = np.intersect1d(bins.seen, hashed_text(list(common)))
    return bins.model_copy(update={"keys": tuple(sizes), "counts": counts, "seen": seen})


def _keep_current(project: Project, shared: Project) -> None:
    """Hiding folders and filter values changes the plan, but must not outdate what was current."""
    if shared.basis != project.basis:
        source = shared.data.source.model_copy(update={"same_basis": {shared.basis: project.basis}})
        shared.data = replace(shared.data, source=source)
    scored = shared.results.get("scored")
    if scored and scored.fingerprint == project.scoring_fingerprint:
        shared.results["scored"] = scored.model_copy(update={"fingerprint": shared.scoring_fingerprint})
    readout = shared.results.get("readout")
    with suppress(UpliftError):  # without its models, a read-out is out of date anyway
        if isinstance(readout, Readout) and readout.fingerprint == fingerprint(readout_inputs(project, readout.stamp)):
            current = fingerprint(readout_inputs(shared, readout.stamp))
            shared.results["readout"] = readout.model_copy(update={"fingerprint": current})
