"""From data and a plan to a campaign."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from uplift_engine.data import assignment, leaks
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import levels
from uplift_engine.data.customers import Customers, customers, identities, settled, switching
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.options import Roles
from uplift_engine.data.partition import partition
from uplift_engine.data.predictors import Predictors, choose, matching
from uplift_engine.messages import Notice, UpliftError, listing

if TYPE_CHECKING:
    from uplift_engine.project.options import Plan

MOST_CAMPAIGNS = 200


def prepare(data: Dataset, plan: "Plan", second: Dataset | None = None) -> Campaign:
    roles, options = settled(data, plan.roles), plan.validation
    files = [customers(data, roles)]
    design = _design(data, plan, roles)
    predictors = choose(files[0], roles, design)
    spare = [name for name in predictors.left_out if name not in design]
    if not roles.id and options.method != "file" and (name := _unnamed_id(files[0], spare)):
        found = prepare(data, plan.changed({"roles.id": name}))
        text = f"'{name}' is taken for the customer ID, since rows with one value of it are in the same group."
        return replace(found, notices=(*found.notices, Notice(code="id-found", text=text)))
    weighted_by = assignment.even_out(files[0], predictors, roles, plan.seed)
    whole, customer = data, files[0].customer
    if options.method == "file":
        whole, other = _with_second(files[0], second, roles, predictors, plan)
        files.append(other)
        customer = identities(whole.table[roles.id]) if roles.id else None
    group = np.concatenate([file.group for file in files])
    parts, notices = partition(whole, group, customer, options, plan.seed, roles.date, data.rows)
    for reason in dict.fromkeys(predictors.left_out.values()):
        names = [name for name, why in predictors.left_out.items() if why == reason]
        text = f"{'Each of ' * (len(names) > 1)}{listing(names, 12)} is left out: {reason}."
        notices.append(Notice(code="left-out", text=text, level="warning" if reason == leaks.GATE else "note"))
    if idle := [name for name in (*roles.exclude, *roles.include, *roles.known_before) if not matching(data, (name,))]:
        notices.append(Notice(code="no-match", text=f"No column matches {listing(idle)}.", level="warning"))
    if customer is not None and np.bincount(customer).max() > 1:
        whole = replace(whole, customer=customer)  # so that one customer's rows do not pass for a shared value
    return Campaign(
        data=whole,
        own=data.rows,
        roles=roles,
        names=files[0].names,
        group=group,
        outcomes={outcome: np.concatenate([file.outcomes[outcome] for file in files]) for outcome in roles.outcomes},
        good=files[0].good,
        weight=np.concatenate([file.weight for file in files]),
        weighted_by=weighted_by,
        customer=customer,
        repeats=any(f.customer is not None and np.bincount(f.customer[f.group >= 0]).max() > 1 for f in files),
        predictors=tuple(predictors.names),
        left_out=predictors.left_out,
        partition=parts,
        notices=(*(notice for file in files for notice in file.notices), *notices),
    )


def _unnamed_id(found: Customers, names: list[str]) -> str | None:
    """An ID that repeats within a group. Unheeded, the same customers would both train a model and judge it."""
    data = found.data
    ids = (name for name in names if leaks.is_id(data, name))
    repeated = (name for name in ids if len(data.table[name].unique()) < data.rows)
    return next((name for name in repeated if switching(identities(data.table[name]), found.group) < 0.5), None)


def _design(data: Dataset, plan: "Plan", roles: Roles) -> dict[str, str]:
    """The columns that describe the experiment. They are no predictors, but may have driven the assignment."""
    if roles.campaign and (count := len(data.table[roles.campaign].unique())) > MOST_CAMPAIGNS:
        raise UpliftError(f"'{roles.campaign}' has {count:,} values. A campaign column may have {MOST_CAMPAIGNS}.")
    design = {roles.date: "it is the campaign date", roles.campaign: "it names the campaign"}
    if plan.validation.method == "column" and plan.validation.column:
        design[data.find(plan.validation.column, " to partition by")] = "it is the partition column"
    if len(data.source.paths) > 1:
        design.setdefault(plan.source.source_column, "it names the file that the row came from")
    return {name: reason for name, reason in design.items() if name in data.names and name}


def _with_second(
    first: Customers, second: Dataset | None, roles: Roles, predictors: Predictors, plan: "Plan"
) -> tuple[Dataset, Customers]:
    """The validation file's customers, and both files as one table. The second file has no say in the predictors."""
    if second is None:
        raise UpliftError("Choose the second file to validate on (--validation-data).")
    if second.digest == first.data.digest:
        raise UpliftError(
            "The validation file holds the same rows as the training file, so it cannot judge the models."
        )
    needed = {*predictors.names, roles.group, roles.id, roles.campaign, roles.response, roles.sales}
    own = {value_key(name): name for name in first.data.names}
    renamed = second.table.rename_columns([own.get(value_key(name), name) for name in second.names])
    second = Dataset(renamed, second.source)
    if absent := [name for name in first.data.names if name in needed and name not in second.names]:
        raise UpliftError(f"The validation file has no column {listing(absent)}.")
    roles = roles.model_copy(update={"date": roles.date if roles.date in second.names else None})
    other = customers(second, roles, first)
    rest = tuple(name for name in second.names if name not in predictors.candidates)
    own_roles = roles.model_copy(update={"exclude": rest, "include": (), "known_before": ()})
    checked = choose(other, own_roles, {})
    checked.confirmed = predictors.confirmed
    assignment.even_out(other, checked, roles, plan.seed)
    outcomes = {roles.group, roles.response, roles.sales}
    columns = {name: _joined(first.data, second, name, name in needed - outcomes) for name in first.data.names}
    return Dataset(pa.table(columns), first.data.source), other


def _joined(first: Dataset, second: Dataset, name: str, needed: bool) -> pa.ChunkedArray:
    top = first.table[name]
    if name not in second.names or (first.kind(name) != second.kind(name) and not needed):
        return pa.chunked_array([*top.chunks, pa.nulls(second.rows, top.type)])
    bottom, kind = second.table[name], first.kind(name)
    if kind == "category":
        (codes, labels), (more, others) = levels(top), levels(bottom)
        spelled = {value_key(label): label for label in labels}
        spelled |= {value_key(label): label for label in others if value_key(label) not in spelled}
        place = {key: index for index, key in enumerate(spelled)}
        both = np.append(codes, np.array([*(place[value_key(label)] for label in others), -1])[more]).astype(np.int32)
        values = pa.array(spelled.values(), pa.string())
        return pa.chunked_array([pa.DictionaryArray.from_arrays(both, values, mask=both < 0)])
    if kind != "text" and second.kind(name) != kind and bottom.null_count < len(bottom):
        raise UpliftError(f"'{name}' holds {kind}s in the training file, but not in the validation file.")
    common = (
        top.type if top.type == bottom.type or kind == "text" else pa.float64() if kind == "number" else pa.date32()
    )
    return pa.chunked_array([chunk for part in (top, bottom) for chunk in part.cast(common, safe=False).chunks], common)
