"""The list itself: each new customer's score, rank and offer, and whether to contact them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import Dataset, Kind, value_key
from uplift_engine.messages import Notice, counted, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Flags, fingerprint
from uplift_engine.scoring import identity, spellings
from uplift_engine.scoring.choice import choice_of
from uplift_engine.scoring.copies import copy_of, text_types
from uplift_engine.scoring.drift import ColumnDrift, stability
from uplift_engine.scoring.graph import columns_of
from uplift_engine.scoring.identifiers import evident_id
from uplift_engine.scoring.inputs import NewCustomers, cells_as_text
from uplift_engine.scoring.known import reference
from uplift_engine.scoring.opt_outs import opt_out_columns, opted_out
from uplift_engine.scoring.results import RankCount, Scored
from uplift_engine.scoring.suppression import Suppression
from uplift_engine.scoring.unseen import unseen_notices
from uplift_engine.targeting.allocation import Picks

MOST_NOTICES = 50  # about reading the file, since each part of a long one may add its own
SAMPLE = 500  # customers on whom a category's weight in the model is measured
TALLIES = ("customers", "scores", "contact", "control", "suppressed")


@dataclass(frozen=True)
class Batch:
    """Some new customers: their predictors, the cells to copy, and what follows from their IDs."""

    data: Dataset
    cells: pa.Table
    blank: Flags  # no ID
    repeated: Flags  # an earlier row has the same ID
    suppressed: Flags
    drawn: Flags  # control, if chosen

    @property
    def allowed(self) -> Flags:
        """Who may be contacted or held out. A person's first row stands for them."""
        return ~self.suppressed & ~self.repeated


class ContactList:
    """The list, made a batch at a time and counted as it goes. No customer's line depends on the batches.

    With `typed`, it is for a format whose columns have types, and carried text becomes numbers where nothing is lost.
    """

    def __init__(self, project: Project, source: Any, model: ModelResult | None, typed: bool = True) -> None:
        self.project = project
        self.options = project.plan.scoring
        self.customers = NewCustomers(project, source)
        self.choice = choice_of(project, model)
        self.decides = bool(self.choice.rule or self.options.suppress or self.options.control_share)
        self.id = project.data.find(project.plan.roles.id) if project.plan.roles.id else None
        first_part = list(islice(self.customers.cells(), 1)) if self.decides else []
        self.person = self.id or evident_id(first_part)  # the column that tells who is who
        heeds_opt_outs = first_part and not self.options.ignore_opt_outs
        self.opt_out_columns = opt_out_columns(first_part[0].column_names) if heeds_opt_outs else []
        self.opted_out = opted_out(self.customers, self.opt_out_columns, self.person)
        self.predictors: dict[str, Kind] = dict(columns_of(*self.choice.roots))
        self.carried = self._carried()
        self.text_types = text_types(self.customers, project.data, self.carried) if typed else {}
        self.suppression = None
        if self.options.suppress:
            self.suppression = Suppression(self.options.suppression_lists, self.customers, self.person)
        known = reference(project).columns
        self.drift = [
            ColumnDrift(name, kind, known[name])
            for name, kind in columns_of(*self.choice.roots).items()
            if name in known
        ]
        self.several_offers = len(project.overview().offers) > 1
        self.by_rank = {name: np.zeros(self.choice.ranks + 1) for name in TALLIES}
        self.offers: Counter[str] = Counter()
        self.reading_notices: dict[Notice, None] = {}
        self.unseen_notices: list[Notice] = []
        self.rows = 0
        self.blank_ids = 0
        self.repeats = 0
        self.name = ""
        self.columns: list[str] = []

    def _carried(self) -> list[str]:
        """The columns to carry, each once and spelled as the project spells it."""
        known = {value_key(name): name for name in self.project.data.names}
        names = {value_key(name): known.get(value_key(name), name) for name in self.options.carry}
        return [name for name in names.values() if name != self.id]

    def batches(self) -> Iterator[pa.Table]:
        """The lines of the list. An error may come after the last of them, so none is final until then."""
        picks = self.choice.shared_out((batch.data, batch.allowed, batch.drawn) for batch in self._read())
        sample = None
        for batch in self._read():
            start = self.rows
            self._count(batch)
            if sample is None:
                sample = batch.data.table.take(np.arange(0, batch.data.rows, batch.data.rows // SAMPLE + 1))
            own = self._decided(batch, None if picks is None else picks[start : self.rows])
            first = self._ids(batch) if self.id else np.arange(start, self.rows) + 1
            carried = [self._copied(batch, name) for name in self.carried]
            self.columns = _distinct(self.id or "row", list(own), self.carried)
            yield pa.table([first, *own.values(), *carried], self.columns)
        if sample is not None:
            refuse = self.decides and not self.options.allow_unseen
            self.unseen_notices = unseen_notices(self.drift, self.choice.scores, sample, refuse)

    def _count(self, batch: Batch) -> None:
        self.rows += batch.data.rows
        self.blank_ids += int(batch.blank.sum())
        self.repeats += int(batch.repeated.sum())
        self.name = batch.data.source.name
        self.reading_notices |= dict.fromkeys(batch.data.source.notices)
        for column in self.drift:
            column.add(batch.data.table[column.name])

    def _ids(self, batch: Batch) -> pa.ChunkedArray:
        """Whole numbers if they were stored as such, and otherwise text."""
        cells = batch.cells[self.id]
        return cells if pa.types.is_integer(cells.type) else cells_as_text(cells)

    def _copied(self, batch: Batch, name: str) -> pa.ChunkedArray:
        if self.predictors.get(name) == "category" and batch.data.notes(name).codes:
            return batch.data.table[name].cast(pa.string())  # its value labels
        return copy_of(batch.cells[name], self.text_types.get(name))

    def _read(self) -> Iterator[Batch]:
        """Each batch, with who is suppressed, who is repeated and who is drawn as control: by ID, or else by row.

        The draw's key holds the project's data, so a project built on this campaign's results draws afresh.
        """
        key = fingerprint("control", self.project.data.digest, self.project.plan.seed, self.options.draw)
        copied = list(dict.fromkeys(filter(None, [self.person, *self.carried])))
        seen = identity.SeenIds()
        start = 0
        for data, cells in self.customers.batches(self.predictors, copied):
            blank = np.zeros(data.rows, bool)
            drawn = np.zeros(data.rows, bool)
            ids = None
            if self.person:
                written = cells_as_text(cells[self.person])
                if self.decides:
                    identity.require_whole(written, data.source.name)
                ids = spellings.plain(written)
                blank = spellings.flags(pc.equal(ids, ""))
            people = identity.people_of(ids, start, data.rows)
            repeated = seen.add(people) if self.person else np.zeros(data.rows, bool)
            suppressed = identity.among(people, self.opted_out)
            if self.suppression:
                suppressed |= blank | self.suppression.barred(people)
            if self.options.control_share:
                hashes = np.arange(start, start + data.rows, dtype=np.uint64)
                if self.id:
                    hashes = np.where(blank, hashes, identity.hashed_ids(ids))
                drawn = identity.uniform(hashes, key) < self.options.control_share
            start += data.rows
            yield Batch(data, cells, blank, repeated, suppressed, drawn)

    def _decided(self, batch: Batch, picks: Picks | None) -> dict[str, Any]:
        """The list's own columns. Only a customer to contact has an `offer`, so mailing by that column is safe."""
        score, rank, offer, chosen = self.choice.decide(batch.data, picks)
        # Only customers who would have been contacted are control, so that the two groups are alike.
        control = chosen & batch.allowed & batch.drawn
        contact = chosen & batch.allowed & ~batch.drawn
        for name, weights in zip(TALLIES, (None, score, contact, control, batch.suppressed), strict=True):
            self.by_rank[name] += np.bincount(rank, weights, self.choice.ranks + 1)
        names = [model.offer for model in self.choice.models]
        contacts = np.bincount(offer[contact], minlength=len(names))
        self.offers.update(dict(zip(names, contacts.tolist(), strict=True)))

        columns = {"score" if self.choice.models[0].ranks_only else "uplift": score, "rank": rank}
        if self.several_offers:
            columns["scored_for"] = pa.array(names).take(offer)
        if self.decides:
            columns["offer"] = pa.array(names).take(pa.array(offer, mask=~contact))
            columns["contact"] = contact.astype(np.int8)
        if self.options.control_share:
            columns["control"] = control.astype(np.int8)
        if self.suppression or self.opt_out_columns:
            columns["suppressed"] = batch.suppressed.astype(np.int8)
        return columns

    def _notices(self) -> Iterator[Notice]:
        yield from self.choice.notices
        yield from list(self.reading_notices)[:MOST_NOTICES]
        if self.suppression:
            yield from self.suppression.notices()
        if self.suppression and self.blank_ids:
            text = f"Suppressed for want of an ID to check against the list: {counted(self.blank_ids, 'customer')}."
            yield Notice(code="blank-ids", text=text, level="warning")
        if self.opt_out_columns:
            text = f"Suppressed by {listing(self.opt_out_columns)}: {counted(len(self.opted_out), 'customer')}."
            yield Notice(code="opt-out-column", text=text)
        if self.repeats:
            verb = "repeats" if self.repeats == 1 else "repeat"
            text = f"{counted(self.repeats, 'row')} {verb} the ID of an earlier row."
            if self.decides:
                text += " Only a customer's first row can be contacted or held out."
            yield Notice(code="repeated-ids", text=text, level="warning")
        yield from self.unseen_notices

    def _rank_counts(self, known: Sequence[int] | None) -> Iterator[RankCount]:
        for rank in range(1, self.choice.ranks + 1):
            tally = {name: counts[rank] for name, counts in self.by_rank.items()}
            yield RankCount(
                rank=rank,
                customers=int(tally["customers"]),
                known_share=known[rank - 1] / sum(known) if known else None,
                mean_score=tally["scores"] / tally["customers"] if tally["customers"] else None,
                contact=int(tally["contact"]),
                control=int(tally["control"]),
                suppressed=int(tally["suppressed"]),
            )

    def summary(self, output: str | None) -> Scored:
        """What is kept with the project, once every batch has been made."""
        model = self.choice.models[0]
        known = self.choice.known_ranks()
        index, shift = stability(known, self.by_rank["customers"][1:].tolist()) if known else (None, "stable")
        drift = sorted((column.result() for column in self.drift), key=lambda column: -column.stability)
        return Scored(
            fingerprint=self.project.scoring_fingerprint,
            source=self.name,
            output=output,
            model=", ".join(dict.fromkeys(own.name for own in self.choice.models)),
            outcome=model.outcome,
            ranks_only=model.ranks_only,
            refitted=self.options.refit,
            rule=self.choice.rule or ("Every customer" if self.decides else None),
            columns=tuple(self.columns),
            ranks=tuple(self._rank_counts(known)),
            offers=dict(self.offers),
            stability=index,
            shift=shift,
            drift=tuple(drift),
            notices=tuple(self._notices()),
            repeats=self.repeats,
        )


def _distinct(first: str, own: list[str], carried: list[str]) -> list[str]:
    """The list's own columns keep their names. An ID or a carried column that has one of them gains `_input`."""
    names: list[str] = []
    for name in (first, *carried):
        while value_key(name) in map(value_key, [*own, *names]):
            name += "_input"
        names.append(name)
    return [names[0], *own, *names[1:]]
