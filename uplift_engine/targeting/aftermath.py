"""The results file of a targeted campaign, as groups, outcomes and ranks."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from uplift_engine.api import read_alike
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.customers import Customers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.design.settle import Settled, settle
from uplift_engine.data.meaning import NO, YES
from uplift_engine.data.options import DesignOptions, Roles
from uplift_engine.data.partition import TRAIN, Partition
from uplift_engine.data.patterns import present
from uplift_engine.messages import Question, UpliftError, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.questions import Ask, together
from uplift_engine.records import Flags, Ints
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.formulas import unescaped
from uplift_engine.scoring.graph import columns_of
from uplift_engine.targeting.options import ReadoutOptions
from uplift_engine.validation.ranking import rank_by

GROUP = "(contact or control)"
CONTACT = "(contact)"
CONTROL = "(control)"
NEITHER = "(neither)"


def named(data: Dataset, name: str | None) -> str | None:
    return next((own for own in data.names if name and value_key(own) == value_key(name)), None)


def holds(data: Dataset, column: str, keys: set[str]) -> Flags:
    codes, labels = levels(data.table[column])
    return np.array([*(value_key(label) in keys for label in labels), False])[codes]


def _from_list(data: Dataset) -> Dataset:
    """Customers who were not chosen are no control group: only those who were chosen and then drawn out are."""
    flags = []
    for column in (data.find("contact"), data.find("control")):
        if not (holds(data, column, YES | NO) | data.table[column].is_null().to_numpy()).all():
            raise UpliftError(f"'{column}' of {data.source.name} must hold 1 or 0, as in the scored list.")
        flags.append(holds(data, column, YES))
    contact, control = flags
    if (contact & control).any() or not contact.any() or not control.any():
        raise UpliftError(f"{data.source.name} needs some customers with 1 in 'contact', and others in 'control'.")
    group = np.where(contact, CONTACT, np.where(control, CONTROL, NEITHER))
    return Dataset(data.table.append_column(GROUP, pa.array(group, pa.string()).dictionary_encode()), data.source)


def _roles(project: Project, data: Dataset) -> Roles:
    """The results file's outcomes and ID, with the project's answers about columns that it has too."""
    own = project.plan.roles
    options = project.plan.readout
    outcomes = {role: getattr(options, role) or named(data, getattr(own, role)) for role in ("response", "sales")}
    outcomes = {role: None if name in options.known_after else name for role, name in outcomes.items()}
    if options.count:
        outcomes["sales"] = None
    if not any(outcomes.values()):
        wanted = " or ".join(f"'{name}'" for name in (own.response, own.sales) if name)
        raise UpliftError(f"{data.source.name} has no column {wanted}. Join the outcomes to it, or name their column.")
    answers = options.model_dump(include=set(DesignOptions.model_fields))
    answers["known_before"] = (*present(data, own.known_before), *options.known_before)
    answers["known_after"] = (*present(data, own.known_after), *options.known_after)
    answers["cells"] = own.cells | options.cells
    columns = {role: named(data, getattr(own, role)) for role in ("id", "date", "campaign")}
    return Roles(**outcomes, **columns, **answers, good=options.good or own.good, pool=own.pool)


def results_of(project: Project, path: str) -> Campaign:
    """The results file, with the same checks of its design as a campaign that is built on.

    The groups are the scored list's `contact` and `control` where it has them, else the group column's.
    """
    own = project.plan.roles
    options = project.plan.readout
    offers = project.overview().offers
    data = read_alike(path, project.data, project.plan.source)
    roles = _roles(project, data)
    is_list = not options.group and named(data, "contact") and named(data, "control")
    if is_list:
        # The list chose each customer's offer, and chance decided only between that offer and control.
        data = _from_list(data)
        roles = roles.changed({"group": GROUP, "control": CONTROL, "offers": [CONTACT]})
    elif options.group or named(data, own.group):
        roles = roles.changed({"group": options.group or own.group, "control": options.control or own.control})
        roles = roles.changed({"also_control": options.also_control or (() if options.group else own.also_control)})
    else:
        raise UpliftError(
            f"{data.source.name} has no control group: neither the list's 'contact' and 'control' nor '{own.group}'. "
            "Customers who were not chosen cannot stand in for one. Set one aside when you score the next list."
        )
    settled = _settled(data, roles)
    people = settled.customers
    group, names = _by_offer(people) if is_list and len(offers) > 1 else (people.group, people.names)
    if len(offers) == len(names) - 1 == 1:
        names = [names[0], *offers]
    elif not (set(map(value_key, names[1:])) & set(map(value_key, offers))):
        raise UpliftError(f"{data.source.name} has the offers {listing(names[1:])}, not {listing(offers)}.")
    return Campaign(
        data=people.data,
        own=people.data.rows,
        roles=people.roles,
        names=names,
        group=group,
        outcomes=people.outcomes,
        design=replace(settled.design, chances=None),  # which only a ranking's verdict needs
        predictors=(),
        left_out={},
        partition=Partition(np.full(people.data.rows, TRAIN)),
        notices=tuple(notice for notice in people.notices if notice.code != "other-offer"),
    )


def _settled(data: Dataset, roles: Roles) -> Settled:
    """Questions are raised with the read-out's own options as their answers."""
    try:
        settled = settle(data, roles)
        asks = settled.customers.asks
    except Question as question:
        asks = list(question.asks)
    if asks:
        raise together([_for_readout(ask) for ask in asks])
    return settled


def _for_readout(ask: Ask) -> Ask:
    if ask.code == "only-buyers":
        text = "Everyone in the results file bought. If it holds only buyers, join the outcomes to the whole list."
        return ask.model_copy(update={"section": "readout", "text": text, "answers": ask.answers[1:]})
    possible = tuple(answer for answer in ask.answers if set(answer.changes) <= set(ReadoutOptions.model_fields))
    return ask.model_copy(update={"section": "readout", "answers": possible})


def _by_offer(people: Customers) -> tuple[Ints, list[str]]:
    """The groups of a list with several offers, and their names."""
    column = people.data.table[people.data.find("scored_for", ", which the scored list had")]
    codes, labels = levels(unescaped(column.cast(pa.string())))
    contacted = people.group > 0
    sent = sorted(np.unique(codes[contacted & (codes >= 0)]).tolist(), key=labels.__getitem__)
    number = np.full(len(labels) + 1, -1)
    number[sent] = np.arange(1, len(sent) + 1)
    return np.where(contacted, number[codes], people.group), [CONTROL, *(labels[code] for code in sent)]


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
