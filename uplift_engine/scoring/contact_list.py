"""The list itself: each new customer's score, rank and offer, and whether to contact them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from uplift_engine.data.dataset import Dataset, Kind, value_key
from uplift_engine.messages import Notice, UpliftError, counted
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Flags, fingerprint
from uplift_engine.scoring import identity
from uplift_engine.scoring.choice import choice_of
from uplift_engine.scoring.drift import ColumnDrift, stability
from uplift_engine.scoring.graph import columns_of
from uplift_engine.scoring.inputs import new_customers, stored_integers
from uplift_engine.scoring.known import reference
from uplift_engine.scoring.results import RankCount, Scored
from uplift_engine.targeting.allocation import Picks

WRITTEN = {"number": pa.float64(), "date": pa.timestamp("us"), "category": pa.string(), "text": pa.string()}


class ContactList:
    """Made a batch at a time, counting as it goes. No customer's line depends on the batches."""

    def __init__(self, project: Project, source: Any, model: ModelResult | None) -> None:
        self.project, self.source, self.options = project, source, project.plan.scoring
        self.choice = choice_of(project, model)
        self.id = project.data.find(project.plan.roles.id) if project.plan.roles.id else None
        self.predictors = columns_of(*self.choice.roots)
        self.kinds = self._kinds()
        self.notices: dict[Notice, None] = {}
        self.listed = self._suppression()
        known = reference(project).columns
        self.drift = [ColumnDrift(name, kind, known[name]) for name, kind in self.predictors.items() if name in known]
        self.decides = bool(self.choice.rule or self.options.suppress or self.options.control_share)
        self.several = len(project.overview().offers) > 1
        self.by_rank = np.zeros((5, self.choice.ranks + 1))  # customers, scores, contact, control, suppressed
        self.offers: Counter[str] = Counter()
        self.rows, self.name, self.blank_ids = 0, "", 0
        self.columns: list[str] = []

    def _kinds(self) -> dict[str, Kind]:
        """The ID, and whatever the project does not know as a number or a date, is copied as text."""
        kinds: dict[str, Kind] = dict(self.predictors)
        data, known = self.project.data, {value_key(name): name for name in self.project.data.names}
        self.carried = list(dict.fromkeys(known.get(value_key(name), name) for name in self.options.carry))
        self.carried = [name for name in self.carried if name != self.id]
        for name in filter(None, [self.id, *self.carried]):
            measure = name != self.id and name in data.names and data.kind(name) in ("number", "date")
            kinds.setdefault(name, data.kind(name) if measure else "text")
        return kinds

    def _suppression(self) -> identity.Hashes | None:
        if not self.options.suppress:
            return None
        if not self.id:
            raise UpliftError("A suppression list is matched by customer ID. Choose the project's ID column (--id).")
        listed, warnings = identity.suppression_list(self.options.suppress, self.id)
        self.notices |= dict.fromkeys(warnings)
        return listed

    def batches(self) -> Iterator[pa.Table]:
        picks, types = self.choice.shared_out(self._read()), None
        for batch, suppressed, drawn in self._read():
            types = types or self._types()
            start, self.rows, self.name = self.rows, self.rows + batch.rows, batch.source.name
            own = self._decided(batch, None if picks is None else picks[start : self.rows], suppressed, drawn)
            copied = [batch.table[name].cast(written, safe=False) for name, written in types.items()]
            first = copied.pop(0) if self.id else np.arange(start, self.rows) + 1
            self.columns = _distinct(self.id or "row", list(own), self.carried)
            for column in self.drift:
                column.add(batch.table[column.name])
            self.notices |= dict.fromkeys(batch.source.notices)
            yield pa.table([first, *own.values(), *copied], self.columns)

    def _types(self) -> dict[str, pa.DataType]:
        """Of the ID and the carried columns, the same in every batch. A category is written as its label."""
        integers, types = stored_integers(self.source), {}
        for name in filter(None, [self.id, *self.carried]):
            stored = None if self.kinds[name] in ("category", "date") else integers.get(value_key(name))
            types[name] = stored or WRITTEN[self.kinds[name]]
        return types

    def _read(self) -> Iterator[tuple[Dataset, Flags, Flags]]:
        """Each batch, with who is on the suppression list and who is drawn as control: by ID, or else by row.

        The draw's key holds the project's data, so a project built on this campaign's results draws afresh.
        """
        key = fingerprint("control", self.project.data.digest, self.project.plan.seed, self.options.draw)
        rows = self.blank_ids = 0
        for batch in new_customers(self.project, self.source, self.kinds):
            suppressed, hashes = np.zeros(batch.rows, bool), np.arange(rows, rows + batch.rows, dtype=np.uint64)
            if self.id and (self.listed is not None or self.options.control_share):
                identity.require_whole(batch.table[self.id], batch.source.name)
                own, blank = identity.hashed_ids(batch.table[self.id])
                hashes = np.where(blank, hashes, own)
                if self.listed is not None:
                    suppressed = blank | identity.among(own, self.listed)
                    self.blank_ids += int(blank.sum())
            rows += batch.rows
            yield batch, suppressed, identity.uniform(hashes, key) < self.options.control_share

    def _decided(self, batch: Dataset, picks: Picks | None, suppressed: Flags, drawn: Flags) -> dict[str, Any]:
        """Only a customer to contact has an `offer`, so a list that is mailed by that column mails nobody else."""
        score, rank, offer, chosen = self.choice.decide(batch, picks)
        # Only customers who would have been contacted are control, so that the two groups are alike.
        control, contact = chosen & ~suppressed & drawn, chosen & ~suppressed & ~drawn
        for counts, weights in zip(self.by_rank, (None, score, contact, control, suppressed), strict=True):
            counts += np.bincount(rank, weights, len(counts))
        names = [model.offer for model in self.choice.models]
        self.offers.update(dict(zip(names, np.bincount(offer[contact], minlength=len(names)).tolist(), strict=True)))
        optional = {
            "scored_for": (pa.array(names).take(offer), self.several),
            "offer": (pa.array(names).take(pa.array(offer, mask=~contact)), self.decides),
            "contact": (contact.astype(np.int8), self.decides),
            "control": (control.astype(np.int8), self.options.control_share),
            "suppressed": (suppressed.astype(np.int8), self.options.suppress),
        }
        return {
            "score" if self.choice.models[0].ranks_only else "uplift": score,
            "rank": rank,
            **{name: values for name, (values, wanted) in optional.items() if wanted},
        }

    def summary(self, output: str | None) -> Scored:
        model, (customers, scores, *flags) = self.choice.models[0], self.by_rank[:, 1:]
        known = self.choice.known_ranks()
        index, shift = stability(known, customers) if known else (None, "stable")
        contact, control, suppressed = (counts.astype(int).tolist() for counts in flags)
        notices = list(self.notices)[:50]
        if self.blank_ids:
            text = f"Suppressed for want of an ID to check against the list: {counted(self.blank_ids, 'customer')}."
            notices.append(Notice(code="blank-ids", text=text, level="warning"))
        if self.listed is not None and sum(suppressed) == self.blank_ids:
            text = f"No customer is on the suppression list. Check that it holds values of '{self.id}'."
            notices.append(Notice(code="none-suppressed", text=text, level="warning"))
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
            ranks=tuple(
                RankCount(
                    rank=place + 1,
                    customers=int(count),
                    known_share=known[place] / sum(known) if known else None,
                    mean_score=scores[place] / count if count else None,
                    contact=contact[place],
                    control=control[place],
                    suppressed=suppressed[place],
                )
                for place, count in enumerate(customers)
            ),
            offers=dict(self.offers),
            stability=index,
            shift=shift,
            drift=tuple(sorted((column.result() for column in self.drift), key=lambda drift: -drift.stability)),
            notices=(*self.choice.notices, *notices),
        )


def _distinct(first: str, own: list[str], carried: list[str]) -> list[str]:
    """The list's own columns keep their names. An ID or a carried column that has one of them gains `_input`."""
    names: list[str] = []
    for name in (first, *carried):
        while value_key(name) in map(value_key, [*own, *names]):
            name += "_input"
        names.append(name)
    return [names[0], *own, *names[1:]]
