"""From data and a plan to a campaign."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import levels
from uplift_engine.data.customers import Customers, identities
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.design.record import ExperimentDesign
from uplift_engine.data.design.settle import Settled, settle
from uplift_engine.data.options import Roles
from uplift_engine.data.partition import partition
from uplift_engine.data.patterns import matching, present
from uplift_engine.data.predictors import choose
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.questions import together
from uplift_engine.records import Floats

if TYPE_CHECKING:
    from uplift_engine.project.options import Plan

MOST_CAMPAIGNS = 200


def prepare(data: Dataset, plan: "Plan", second: Dataset | None = None) -> Campaign:
    """The campaign in this data. All that only the user can settle about it is raised as one `Question`."""
    source = plan.source.source_column if len(data.source.paths) > 1 else None
    settled = settle(data, _for_main_file(plan.roles, data, second), source if source in data.names else None)
    main = settled.customers
    roles = main.roles
    predictors, left_out = choose(settled, _reserved(settled, plan, source))
    if main.asks:
        raise together(main.asks)
    files = [main]
    whole = main.data
    design = settled.design
    if plan.validation.method == "file":
        other = _second_file(settled, second, plan.roles, predictors)
        files.append(other.customers)
        whole = _stacked(main, other.customers, predictors)
        design = _over_both(settled, other, whole)
    group = np.concatenate([file.group for file in files])
    parts, notices = partition(whole, group, design.unit, plan.validation, plan.seed, roles.date, main.data.rows)
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, why in left_out.items() if why == reason]
        subject = f"Each of {listing(names, 12)}" if len(names) > 1 else listing(names)
        notices.append(Notice(code="left-out", text=f"{subject} is left out: {reason}."))
    patterns = (*roles.exclude, *roles.include, *roles.known_before, *roles.known_after)
    if idle := [pattern for pattern in patterns if not matching(data, (pattern,))]:
        notices.append(Notice(code="no-match", text=f"No column matches {listing(idle)}.", level="warning"))
    if design.customer is not None and np.bincount(design.customer).max() > 1:
        whole = replace(whole, customer=design.customer)  # so that one customer's rows do not pass for a shared value
    return Campaign(
        data=whole,
        own=main.data.rows,
        roles=roles,
        names=main.names,
        group=group,
        outcomes={outcome: np.concatenate([file.outcomes[outcome] for file in files]) for outcome in roles.outcomes},
        design=design,
        predictors=tuple(predictors),
        left_out=left_out,
        partition=parts,
        notices=(*dict.fromkeys(notice for file in files for notice in file.notices), *notices),
    )


def _for_main_file(roles: Roles, data: Dataset, second: Dataset | None) -> Roles:
    """The roles without the answers about columns that only the validation file has."""
    answers = {}
    for name in ("known_before", "known_after") if second else ():
        given = getattr(roles, name)
        elsewhere = set(present(second or data, given)) - set(present(data, given))
        answers[name] = tuple(pattern for pattern in given if pattern not in elsewhere)
    return roles.model_copy(update=answers)


def _reserved(settled: Settled, plan: "Plan", source: str | None) -> dict[str, str]:
    """The columns that describe the experiment, each with why it is no predictor."""
    data = settled.customers.data
    campaign = settled.customers.roles.campaign
    if campaign and (count := len(data.table[campaign].unique())) > MOST_CAMPAIGNS:
        raise UpliftError(f"'{campaign}' has {count:,} values. A campaign column may have {MOST_CAMPAIGNS}.")
    reasons = {
        source: "it names the file that the row came from",
        settled.date: "it is the campaign date",
        campaign: "it names the campaign",
    }
    if plan.validation.method == "column" and plan.validation.column:
        reasons[data.find(plan.validation.column, " to partition by")] = "it is the partition column"
    return {name: reason for name, reason in reasons.items() if name and name in data.names}


def _second_file(first: Settled, second: Dataset | None, given: Roles, predictors: list[str]) -> Settled:
    """The validation file's customers. It gets the same checks and answers, but has no say in the predictors."""
    main = first.customers
    if second is None:
        raise UpliftError("Choose the second file to validate on (--validation-data).")
    if second.digest == main.data.digest:
        raise UpliftError(
            "The validation file holds the same rows as the training file, so it cannot judge the models."
        )
    own = {value_key(name): name for name in main.data.names}
    renamed = second.table.rename_columns([own.get(value_key(name), name) for name in second.names])
    second = Dataset(renamed, second.source)
    needed = {*predictors, *main.role_columns, first.design.unit_column} - {main.roles.date}
    if absent := [name for name in main.data.names if name in needed and name not in second.names]:
        raise UpliftError(f"The validation file has no column {listing(absent)}.")
    roles = main.roles
    answers = {
        "date": roles.date if roles.date in second.names else None,
        "good": main.good,
        "unit": first.design.unit_column,
        "known_before": present(second, given.known_before),
        "known_after": present(second, (*given.known_after, *main.afterwards)),
    }
    other = settle(second, roles.model_copy(update=answers), first=main)
    if other.customers.asks:
        start = f"In {second.source.name or 'the validation file'}: "
        raise together([ask.model_copy(update={"text": start + ask.text}) for ask in other.customers.asks])
    return other


def _stacked(main: Customers, other: Customers, predictors: list[str]) -> Dataset:
    needed = {*predictors, main.roles.id, main.roles.campaign}
    columns = {name: _joined(main.data, other.data, name, name in needed) for name in main.data.names}
    return Dataset(pa.table(columns), main.data.source)


def _chances(file: Customers) -> Floats:
    """Each row's chance of each group. In an evenly drawn file, those are the groups' shares."""
    return np.tile(file.sizes / file.sizes.sum(), (file.data.rows, 1)) if file.chances is None else file.chances


def _over_both(first: Settled, second: Settled, whole: Dataset) -> ExperimentDesign:
    """The main file's design, with a value for each row of both files."""
    design = first.design
    files = [first.customers, second.customers]
    strata = tuple(dict.fromkeys((*design.strata, *second.design.strata)))
    id_column = files[0].roles.id
    customer = identities(whole.table[id_column]) if id_column else None
    return replace(
        design,
        weight=np.concatenate([file.weight for file in files]),
        chances=np.concatenate(list(map(_chances, files))) if strata else None,
        strata=strata,
        customer=customer,
        unit=identities(whole.table[design.unit_column]) if design.unit_column else customer,
    )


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
