"""The results file of a targeted campaign, as groups, outcomes and ranks."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from uplift_engine.api import read_alike
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.customers import customers, settled
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.meaning import NO, YES
from uplift_engine.data.options import Roles
from uplift_engine.data.partition import TRAIN, Partition
from uplift_engine.messages import UpliftError, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Flags, Ints
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.formulas import unescaped
from uplift_engine.scoring.graph import columns_of
from uplift_engine.validation.ranking import rank_by

GROUP, CONTROL, NEITHER = "(contact or control)", "(control)", "(neither)"


def named(data: Dataset, name: str | None) -> str | None:
    return next((own for own in data.names if name and value_key(own) == value_key(name)), None)


def holds(data: Dataset, column: str, keys: set[str]) -> Flags:
    codes, labels = levels(data.table[column])
    return np.array([*(value_key(label) in keys for label in labels), False])[codes]


def _from_list(data: Dataset, offers: list[str]) -> Dataset:
    """Customers who were not chosen are no control group: only those who were chosen and then drawn out are."""
    flags = []
    for column in (data.find("contact"), data.find("control")):
        if not (holds(data, column, YES | NO) | data.table[column].is_null().to_numpy()).all():
            raise UpliftError(f"'{column}' of {data.source.name} must hold 1 or 0, as in the scored list.")
        flags.append(holds(data, column, YES))
    contact, control = flags
    if (contact & control).any() or not contact.any() or not control.any():
        raise UpliftError(f"{data.source.name} needs some customers with 1 in 'contact', and others in 'control'.")
    offer = pa.repeat(offers[0], data.rows)
    if len(offers) > 1:
        offer = unescaped(data.table[data.find("scored_for", ", which the scored list had")].cast(pa.string()))
    group = np.where(contact, offer.to_numpy(zero_copy_only=False), np.where(control, CONTROL, NEITHER))
    return Dataset(data.table.append_column(GROUP, pa.array(group, pa.string()).dictionary_encode()), data.source)


def results_of(project: Project, path: str) -> Campaign:
    """The groups are the scored list's `contact` and `control` where it has them, else the group column's."""
    own, options, offers = project.plan.roles, project.plan.readout, project.overview().offers
    data = read_alike(path, project.data, project.plan.source)
    found = {role: getattr(options, role) or named(data, getattr(own, role)) for role in ("response", "sales")}
    if not any(found.values()):
        wanted = " or ".join(f"'{name}'" for name in (own.response, own.sales) if name)
        raise UpliftError(f"{data.source.name} has no column {wanted}. Join the outcomes to it, or name their column.")
    roles = Roles(**found, good=own.good, id=named(data, own.id), pool=own.pool)
    if not options.group and named(data, "contact") and named(data, "control"):
        data = _from_list(data, offers)
        sent = sorted(set(levels(data.table[GROUP])[1]) - {CONTROL, NEITHER})
        roles = roles.changed({"group": GROUP, "control": CONTROL, "offers": sent})
    elif options.group or named(data, own.group):
        roles = roles.changed({"group": options.group or own.group, "control": options.control or own.control})
    else:
        raise UpliftError(
            f"{data.source.name} has no control group: neither the list's 'contact' and 'control' nor '{own.group}'. "
            "Customers who were not chosen cannot stand in for one. Set one aside when you score the next list."
        )
    roles = settled(data, roles)
    people = customers(data, roles)
    names = people.names
    if len(offers) == len(names) - 1 == 1:
        names = [names[0], *offers]
    elif not (set(map(value_key, names[1:])) & set(map(value_key, offers))):
        raise UpliftError(f"{data.source.name} has the offers {listing(names[1:])}, not {listing(offers)}.")
    kept = people.group >= 0
    return Campaign(
        data=data,
        own=data.rows,
        roles=roles,
        names=names,
        group=people.group,
        outcomes=people.outcomes,
        good=people.good,
        weight=people.weight,
        weighted_by=(),
        customer=people.customer,
        repeats=people.customer is not None and np.bincount(people.customer[kept]).max() > 1,
        predictors=(),
        left_out={},
        partition=Partition(np.full(data.rows, TRAIN)),
        notices=tuple(notice for notice in people.notices if notice.code != "other-offer"),
    )


def rows_of(results: Campaign, offer: str, several: bool) -> Ints:
    """Where the file says which offer a control customer would have had, they count for that offer alone."""
    rows, column = results.rows(offer), named(results.data, "scored_for") or named(results.data, "offer")
    if several and column and column != results.roles.group:
        meant = holds(results.data, column, {value_key(offer), value_key(f"'{offer}")})[rows]  # as a CSV list has it
        if results.roles.group == GROUP or meant[results.group[rows] == 0].any():
            return np.asarray(rows[meant | (results.group[rows] > 0)])
    return rows


def ranker(project: Project, results: Campaign, usual: ModelResult) -> ModelResult:
    """The model whose cut-offs turn the list's scores into its ranks. Another's ranks promised something else."""
    data, rows = results.data, np.flatnonzero(results.group == results.number(usual.offer))
    columns = named(data, "uplift") or named(data, "score"), named(data, "rank")
    if not all(column and data.kind(column) == "number" for column in columns):
        return usual
    score, rank = (numbers(data.table[column])[rows] for column in columns)
    models = [usual, *(model for model in project.models() if model.offer == usual.offer and model.model)]
    return next((model for model in models if (rank_by(model.cutoffs, score) == rank).mean() > 0.99), usual)


def ranks_of(project: Project, results: Campaign, model: ModelResult, rows: Ints) -> Ints:
    """From 1: the list's own `rank`, else the model's."""
    data, count = results.data, len(model.cutoffs) + 1
    assert model.model
    needed = columns_of(model.model)
    if (column := named(data, "rank")) and (results.roles.group == GROUP or not named(project.data, "rank")):
        rank = numbers(data.table[column])[rows] if data.kind(column) == "number" else np.zeros(1)
        if not np.isin(rank, np.arange(1, count + 1)).all():
            raise UpliftError(f"'{column}' must hold the ranks of '{model.name}', 1 to {count}, as in the scored list.")
        return rank.astype(np.intp)
    if absent := [name for name in needed if not named(data, name)]:
        raise UpliftError(f"{data.source.name} needs the list's 'rank', or the model's columns {listing(absent)}.")
    table = pa.table({name: data.table[data.find(name)] for name in needed}) if needed else data.table
    return rank_by(model.cutoffs, evaluate([model.model], replace(data, table=table), rows)[0])
