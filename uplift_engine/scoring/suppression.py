"""Who is on the suppression lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from uplift_engine.messages import Notice, UpliftError, counted, listing
from uplift_engine.records import Flags
from uplift_engine.scoring import spellings
from uplift_engine.scoring.comparisons import Comparison, Form, SheetMatch, keys_of, sheet_match
from uplift_engine.scoring.identifiers import CustomerColumn, customer_columns
from uplift_engine.scoring.identity import Hashes, among, people_of, require_whole
from uplift_engine.scoring.inputs import NewCustomers, cells_as_text
from uplift_engine.scoring.suppression_files import Sheet, is_evident_entry, sheets_of

NO_HASHES = np.zeros(0, np.uint64)
SENTENCE = 5  # words, from which a cell is a remark and not a name
LONGEST_NOTES = 50  # rows of a sheet that only explains the others
MOST_SHARERS = 4  # of a family's e-mail address. More share a stand-in, such as none@example.com.
_NOTES_TAB = re.compile(r"(?i)^(notes?|read ?me|info|about|cover|instructions|legend)$")


class Search:
    """Looks for a list's entries in one column of the customers' file, and keeps who had which."""

    def __init__(self, form: Form, wanted: Hashes) -> None:
        self.form = form
        self.wanted = np.sort(wanted)
        self.hashes = [NO_HASHES]
        self.people = [NO_HASHES]

    def add(self, texts: pa.Array, people: Hashes) -> None:
        rows, hashes = keys_of(self.form, texts, listed=False)
        found = among(hashes, self.wanted)
        self.hashes.append(hashes[found])
        self.people.append(people[rows[found]])

    def found(self, hashes: Hashes) -> Flags:
        """Which of these entries some customer has."""
        return among(hashes, np.sort(np.concatenate(self.hashes)))

    def owners(self, hashes: Hashes) -> Hashes:
        """The people who have one of these entries."""
        return np.concatenate(self.people)[among(np.concatenate(self.hashes), np.sort(hashes))]


class Suppression:
    """The people on the suppression lists, whichever column of the customers' file shows it.

    Lists of IDs are applied while the customers are scored. Any other list takes a pass over the customers first, since
    a person's later row may be the one that has their address. Raises an error if an entry is like no column.
    """

    def __init__(self, paths: Sequence[str], customers: NewCustomers, id_name: str | None) -> None:
        self.customers = customers
        self.id_name = id_name
        columns = customer_columns(islice(customers.cells(), 1), id_name)
        names = [column.name for column in columns]
        mailboxes = [column.name for column in columns if column.has_emails and not column.is_id]
        sheets = [sheet for path in paths for sheet in sheets_of(Path(path), names)]
        self.remarks = [warning for sheet in sheets for warning in sheet.warnings]
        self.matches = self._matches(self._without_notes(sheets), columns)
        self.searches = self._searches()
        self.matched: dict[Comparison, Flags] = {}  # which of its hashes suppress someone
        listed = [comparison.hashes for comparison in self._comparisons() if comparison.by_id]
        if any(not own.by_id for own in self._comparisons()) or any(map(_has_unlike_rows, self.matches)):
            self._search()
            for match in self.matches:
                listed += self._settle(match)
        # A heading that is a customer's ID was no heading.
        headings = pa.array([cell for sheet in sheets for cell in sheet.heading], pa.string())
        self.people = np.sort(np.concatenate([*listed, keys_of("code", headings, listed=True)[1]]))
        self.met = [NO_HASHES]
        if mailboxes:
            self._add_address_sharers(mailboxes)

    def barred(self, people: Hashes) -> Flags:
        """Which of these people are never to be contacted."""
        found = among(people, self.people)
        self.met.append(people[found])
        return found

    def notices(self) -> list[Notice]:
        """What each sheet matched, once every customer has been through `barred`."""
        met = np.sort(np.concatenate(self.met))
        return [*self.remarks, *(self._outcome(match, met) for match in self.matches)]

    def _comparisons(self) -> Iterator[Comparison]:
        for match in self.matches:
            yield from match.comparisons

    def _without_notes(self, sheets: list[Sheet]) -> list[Sheet]:
        """Without a workbook's blank sheets and those that only explain it, if it has others."""
        books = {sheet.file for sheet in sheets if sheet.columns and not _holds_only_notes(sheet)}
        kept = []
        for sheet in sheets:
            if sheet.tab is None or sheet.file not in books or (sheet.columns and not _holds_only_notes(sheet)):
                kept.append(sheet)
            elif sheet.columns:
                text = f"The {sheet.title} was left out: it holds notes, and no ID or address."
                self.remarks.append(Notice(code="notes-sheet", text=text, level="warning"))
        return kept

    def _matches(self, sheets: list[Sheet], columns: list[CustomerColumn]) -> list[SheetMatch]:
        """The first customers usually show what each column holds. Where they may not, the whole file is sampled."""
        matches = [sheet_match(sheet, columns) for sheet in sheets]
        only_ids = all(own.by_id and own.source.header for match in matches for own in match.comparisons)
        only_ids &= all(len(sheet.columns) <= 1 for sheet in sheets)
        blank_so_far = any(not len(column.values) for column in columns)
        if any(map(_has_unlike_rows, matches)) or (blank_so_far and not only_ids):
            columns = customer_columns(self.customers.cells(), self.id_name)
            matches = [sheet_match(sheet, columns) for sheet in sheets]
        for match in matches:
            _require_whole_keys(match)
        return matches

    def _searches(self) -> dict[tuple[str, Form], Search]:
        wanted: dict[tuple[str, Form], list[Hashes]] = {}
        for comparison in self._comparisons():
            wanted.setdefault((comparison.target.name, comparison.form), []).append(comparison.hashes)
        return {(name, form): Search(form, np.concatenate(hashes)) for (name, form), hashes in wanted.items()}

    def _search_for(self, comparison: Comparison) -> Search:
        return self.searches[comparison.target.name, comparison.form]

    def _search(self) -> None:
        """The pass over the customers."""
        names = list(dict.fromkeys(filter(None, [self.id_name, *(name for name, _ in self.searches)])))
        relied_on = {own.target.name for own in self._comparisons() if own.trust == "always"}
        start = 0
        for cells in self.customers.cells(names) if self.searches else ():
            texts = {}
            for name in names:
                written = cells_as_text(cells[name])
                if name in relied_on:
                    require_whole(written, f"Column '{name}' of {self.customers.name}")
                texts[name] = spellings.plain(written)
            people = people_of(texts[self.id_name] if self.id_name else None, start, len(cells))
            for (name, _), search in self.searches.items():
                search.add(texts[name], people)
            start += len(cells)

    def _add_address_sharers(self, mailboxes: list[str]) -> None:
        """Suppress whoever has a suppressed person's e-mail address, since mail to them reaches that person."""
        addresses, owners = self._addresses(mailboxes)
        wanted = np.sort(addresses[among(owners, self.people)])
        held = among(addresses, wanted)
        addresses, owners = np.unique([addresses[held], owners[held]], axis=1)
        _, address, holders = np.unique(addresses, return_inverse=True, return_counts=True)
        sharers = np.unique(owners[(holders[address] <= MOST_SHARERS) & ~among(owners, self.people)])
        if len(sharers):
            self.people = np.union1d(self.people, sharers)
            count = counted(len(sharers), "customer")
            text = f"Also suppressed, for sharing an e-mail address with someone on a list: {count}."
            self.remarks.append(Notice(code="shared-address", text=text))

    def _addresses(self, mailboxes: list[str]) -> tuple[Hashes, Hashes]:
        """Every e-mail address in these columns of the customers' file, and whose each is."""
        addresses = [NO_HASHES]
        owners = [NO_HASHES]
        start = 0
        for cells in self.customers.cells([self.id_name, *mailboxes] if self.id_name else mailboxes):
            ids = spellings.plain(cells_as_text(cells[self.id_name])) if self.id_name else None
            people = people_of(ids, start, len(cells))
            for name in mailboxes:
                rows, hashes = keys_of("email", spellings.plain(cells_as_text(cells[name])), listed=False)
                addresses.append(hashes)
                owners.append(people[rows])
            start += len(cells)
        return np.concatenate(addresses), np.concatenate(owners)

    def _settle(self, match: SheetMatch) -> list[Hashes]:
        """The people whom a sheet names, after the pass. Every row that names someone must be accounted for."""
        accounted = np.zeros(len(match.required), bool)
        people = []
        for comparison in match.comparisons:
            search = self._search_for(comparison)
            matched = self._trusted(match, comparison)
            if matched is None:
                continue
            self.matched[comparison] = matched
            people.append(search.owners(comparison.hashes[matched]))
            accounted |= comparison.alike
            rows = comparison.rows[matched]
            accounted[rows] |= comparison.vouches[rows]
        unlike = match.required & ~accounted
        if unlike.any():
            raise self._refusal(match, unlike)
        return people

    def _trusted(self, match: SheetMatch, comparison: Comparison) -> Flags | None:
        """Which of a comparison's hashes suppress someone, or None if its column is not what the list is about."""
        found = self._search_for(comparison).found(comparison.hashes)
        if comparison.trust == "always":
            return found
        is_an_id = np.zeros(len(match.required), bool)
        for own in match.comparisons:
            if own.by_id and own.source is comparison.source:
                is_an_id[own.rows[self._search_for(own).found(own.hashes)]] = True
        rows = np.unique(comparison.rows)
        hits = len(np.unique(comparison.rows[found]))
        ids = int(is_an_id[rows].sum())
        if comparison.trust == "if-most":
            return found if hits > ids and 2 * hits >= len(rows) else None
        if hits > ids:
            return found
        if hits and hits == ids and not comparison.target.is_id:
            text = (
                f"The numbers in {match.sheet.title} were taken as values of '{self.id_name}', but fit "
                f"'{comparison.target.name}' as well. If they are those, write that name above them."
            )
            self.remarks.append(Notice(code="two-columns-fit", text=text, level="warning"))
        return found & ~is_an_id[comparison.rows]

    def _refusal(self, match: SheetMatch, unlike: Flags) -> UpliftError:
        row = int(unlike.argmax())
        example = next(own.written[row].as_py() for own in (*match.keys, *match.sheet.columns) if own.filled[row])
        entries = _entries(int(unlike.sum()))
        verb = "is" if unlike.sum() == 1 else "are"
        if "@" in example:
            way_out = "Add the customers' e-mail addresses to their file, or put those people's IDs in the list."
        else:
            way_out = (
                "Write each entry as the customers' file does, under the name of that column, or add such a column to "
                "the customers' file. Remove any row that names nobody."
            )
        return UpliftError(
            f"No list was written, since someone who opted out could be contacted. In {match.sheet.title}, {entries} "
            f"{verb} like no column of {self.customers.name}, such as '{example.strip()}'. {way_out}"
        )

    def _outcome(self, match: SheetMatch, met: Hashes) -> Notice:
        matched = np.zeros(len(match.required), bool)
        title = match.sheet.title
        columns = []
        for comparison in match.comparisons:
            found = among(comparison.hashes, met) if comparison.by_id else self.matched.get(comparison)
            if found is not None and found.any():
                matched[comparison.rows[found]] = True
                columns.append(comparison.target.name)
        entries = _entries(int((match.required | matched).sum()))
        if columns:
            on = listing(list(dict.fromkeys(columns)))
            return Notice(code="suppressed", text=f"In {title}, {matched.sum():,} of {entries} matched on {on}.")
        text = f"No customer is among the {entries} of {title}. Check that it is the right suppression list."
        return Notice(code="none-suppressed", text=text, level="warning")


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"


def _has_unlike_rows(match: SheetMatch) -> bool:
    """Whether some row is accounted for only if a customer turns out to match it."""
    unlike = match.required.copy()
    for comparison in match.comparisons:
        if comparison.trust != "if-most":
            unlike &= ~comparison.alike
    return bool(unlike.any())


def _require_whole_keys(match: SheetMatch) -> None:
    """Numbers that lost their last digits match nobody, or somebody else."""
    for column in match.keys:
        require_whole(pa.chunked_array([column.written]), match.sheet.file)
        if column.rounded:
            raise UpliftError(
                f"{match.sheet.file} stores IDs of 16 digits or more as numbers, which lose their last digits. "
                "Export it again with that column as text."
            )


def _holds_only_notes(sheet: Sheet) -> bool:
    """Whether a sheet is a few sentences, or is called Notes, and has nothing that could be an entry."""
    if sheet.tab is None or len(sheet.filled) > LONGEST_NOTES:
        return False
    cells = [cell for column in sheet.columns for cell in column.plain.to_pylist() if cell]
    if any(map(is_evident_entry, cells)):
        return False
    under_the_title = cells[1:] or cells
    return bool(_NOTES_TAB.match(sheet.tab)) or all(len(cell.split()) >= SENTENCE for cell in under_the_title)
