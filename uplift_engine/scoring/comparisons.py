"""Which entries of a suppression list are compared with which column of the customers' file.

Two errors are possible. An entry that is compared with nothing lets someone who opted out be contacted, so such an
entry stops the list. An entry that is compared with the wrong column suppresses strangers, so a bare number is compared
only with columns that name a person.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from uplift_engine.records import Flags, Ints
from uplift_engine.scoring import spellings
from uplift_engine.scoring.identifiers import (
    DIGITS,
    CustomerColumn,
    name_key,
    names_a_customer,
    names_a_phone,
    names_an_identifier,
    shapes_of,
    words_of,
)
from uplift_engine.scoring.identity import Hashes, hashed_text
from uplift_engine.scoring.spellings import flags, matches
from uplift_engine.scoring.suppression_files import ListColumn, Sheet

Form = Literal["code", "email", "phone"]
# When a match counts: always; unless the entry is a customer's ID; or only if most of the list's column matches.
Trust = Literal["always", "unless-id", "if-most"]

COUNTRY_DIGITS = 3  # the most that a country's code adds to a phone number
NATIONAL_DIGITS = 8  # the fewest that must agree where one number has that code and the other has not
REPETITIVE = 0.2  # the share of different values under which a list's column describes people, and does not name them
_SHORTENED = np.uint64(1 << 63)  # marks a phone number that lost its first digits
# Two IDs, a range of them, or a row number and an ID. Few phone numbers are written so, without a + or a 0 in front.
_NUMBERS_IN_A_ROW = r"^[1-9]\d*( {2,}\d|[ /\-–]+\d{5})"
_DESCRIPTION = re.compile(r"reason|why|date|time|source|channel|note|comment|remark|status|type|grund|datum|\bby\b")


def keys_of(form: Form, texts: pa.Array, listed: bool) -> tuple[Ints, Hashes]:
    """The hashes by which plain texts are matched, and the row of each. `listed` says that they are a list's."""
    if form == "email":
        rows, addresses = spellings.emails(texts)
        return rows, hashed_text(addresses)
    if form == "phone":
        return _phone_keys(texts, listed)
    rows = flags(pc.not_equal(texts, "")).nonzero()[0]
    return rows, hashed_text(spellings.code_keys(texts))[rows]


def _phone_keys(texts: pa.Array, listed: bool) -> tuple[Ints, Hashes]:
    """Two numbers match if they are equal, or if one is the other with a country's code in front.

    Each side also offers its numbers without their first digits. Those are marked so that they meet only the other
    side's whole numbers: 212 555 0100 is not 312 555 0100.
    """
    rows, digits = spellings.phones(texts)
    whole = digits.cast(pa.uint64()).to_numpy()
    length = pc.binary_length(digits).to_numpy()
    all_rows = [rows]
    keys = [whole]
    if listed:
        all_rows.append(rows)
        keys.append(whole | _SHORTENED)
    for dropped in range(1, COUNTRY_DIGITS + 1):
        modulus = 10 ** (length - dropped).astype(np.uint64)
        rest = whole % modulus
        national = (length - dropped >= NATIONAL_DIGITS) & (rest >= modulus // 10)
        all_rows.append(rows[national])
        keys.append(rest[national] if listed else rest[national] | _SHORTENED)
    return np.concatenate(all_rows), np.concatenate(keys)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Some entries of a list's column, to be looked for in one column of the customers' file.

    `rows` has the list's row for each of `hashes`. `alike` marks the rows that are accounted for even if no customer
    matches them, since they look like values of that column. A row outside `vouches` is not, even by a match.
    """

    source: ListColumn
    target: CustomerColumn
    form: Form
    rows: Ints
    hashes: Hashes
    alike: Flags
    vouches: Flags
    trust: Trust

    @property
    def by_id(self) -> bool:
        return self.target.is_id and self.form == "code"


class Entries:
    """A list's column, with what its cells look like."""

    def __init__(self, column: ListColumn, customers: Sequence[CustomerColumn]) -> None:
        self.column = column
        self.header = column.header
        self.filled = column.filled
        self.customers = customers
        key = name_key(column.header)
        unnamed = not key or re.fullmatch(r"(unnamed|column)\d+", key)
        self.named = None if unnamed else next((own for own in customers if name_key(own.name) == key), None)
        self.vouches = np.ones(len(self.filled), bool)  # the rows that this column's cell can account for
        self._alike: dict[CustomerColumn, Flags] = {}

    @cached_property
    def readings(self) -> list[pa.Array]:
        """The cells as they stand and, if that differs, without remarks and thousands marks."""
        plain = self.column.plain
        bare = spellings.without_grouping(spellings.without_remarks(plain))
        return [plain] if bare.equals(plain) else [plain, bare]

    @cached_property
    def _shaped(self) -> list[tuple[pa.Array, NDArray[np.int64]]]:
        return [(keys, shapes_of(keys)) for keys in map(spellings.code_keys, self.readings)]

    @property
    def shapes(self) -> NDArray[np.int64]:
        return self._shaped[-1][1]

    @cached_property
    def emails(self) -> Flags:
        return self._marked(spellings.emails(self.column.plain)[0])

    @cached_property
    def phones(self) -> Flags:
        """The cells that could be phone numbers, as any long number could."""
        return self._marked(spellings.phones(self.column.plain)[0])

    @cached_property
    def several_numbers(self) -> Flags:
        """The cells that may as well be several IDs as one phone number."""
        if names_a_phone(self.header) or (self.named and self.named.has_phones):
            return np.zeros(len(self.filled), bool)
        return matches(self.column.plain, _NUMBERS_IN_A_ROW)

    @cached_property
    def addresses(self) -> Flags:
        """The cells that are evidently e-mail addresses or phone numbers."""
        if names_a_phone(self.header):
            return self.emails | self.phones
        punctuated: Flags = self.shapes != DIGITS
        return self.emails | (self.phones & punctuated)

    @cached_property
    def describes(self) -> bool:
        """Whether the column says something about its rows, such as a date or a reason, and not who they are."""
        values = self.column.plain.filter(self.filled)
        if len(values.unique()) < REPETITIVE * len(values) or self.mostly(matches(self.column.plain, spellings.DATE)):
            return True
        return bool(_DESCRIPTION.search(words_of(self.header))) and not self.mostly(self.addresses)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it runs 1, 2, 3 or 0, 1, 2, as a table's row numbers do."""
        values = self.column.plain
        if len(values) < 2 or values[0].as_py() not in ("0", "1") or names_a_customer(self.header):
            return False
        return bool(values.equals(pa.array(np.arange(len(values)) + int(values[0].as_py())).cast(pa.string())))

    @cached_property
    def recognised(self) -> Flags:
        """The cells that look like an address, or like one of the customers' own numbers."""
        codes = [self.like(own) for own in self.customers if own.has_codes]
        dialled = self.phones & any(own.has_phones for own in self.customers)
        return np.asarray(np.any([self.addresses, dialled, *codes], axis=0))

    def like(self, target: CustomerColumn) -> Flags:
        if target not in self._alike:
            alike = [target.resembles(keys, shapes, target is self.named) for keys, shapes in self._shaped]
            self._alike[target] = np.any(alike, axis=0) & self.filled
        return self._alike[target]

    def mostly(self, cells: Flags) -> bool:
        return bool(2 * cells.sum() >= self.filled.sum())

    def compared(
        self, target: CustomerColumn, form: Form, cells: Flags, trust: Trust = "always", alike: Flags | bool = True
    ) -> Iterator[Comparison]:
        """The comparison of these cells with a column, if there are any. `alike` says which of them resemble it."""
        if not cells.any():
            return
        places = cells.nonzero()[0]
        readings = self.readings if form == "code" else [self.column.plain]
        keys = [keys_of(form, texts.take(places), listed=True) for texts in readings]
        rows = np.concatenate([places[own] for own, _ in keys])
        hashes = np.concatenate([own for _, own in keys])
        yield Comparison(self.column, target, form, rows, hashes, cells & alike & self.vouches, self.vouches, trust)

    def _marked(self, rows: Ints) -> Flags:
        marked = np.zeros(len(self.filled), bool)
        marked[rows] = True
        return marked


@dataclass(frozen=True, eq=False)
class SheetMatch:
    """How one sheet is matched. Each of its `required` rows must be accounted for by one of the comparisons."""

    sheet: Sheet
    comparisons: tuple[Comparison, ...]
    required: Flags
    keys: tuple[ListColumn, ...]  # the columns that name people


def sheet_match(sheet: Sheet, customers: Sequence[CustomerColumn]) -> SheetMatch:
    columns = [Entries(column, customers) for column in sheet.columns]
    keys = _key_columns(columns)
    comparisons: list[Comparison] = []
    for entries in columns:
        entries.vouches = _vouches(entries, columns, keys)
        for target in customers:
            if entries.emails.any() and target.has_emails:
                comparisons += entries.compared(target, "email", entries.emails)
        if entries in keys:
            comparisons += _number_comparisons(entries, customers)
    # An entry under the ID's own name that is like no column is excused only by a real match elsewhere in its row.
    for entries in keys:
        if entries.named and entries.named.is_id:
            fitting = [own.alike for own in comparisons if own.source is entries.column and own.trust != "if-most"]
            garbled = entries.filled & ~np.any(fitting, axis=0)
            comparisons = [replace(own, alike=own.alike & ~garbled) for own in comparisons]
    naming = [entries.filled for entries in columns if not keys or entries in keys or not _beside_the_point(entries)]
    required = np.any(naming, axis=0) if naming else sheet.filled
    return SheetMatch(sheet, tuple(comparisons), required, tuple(entries.column for entries in keys))


def _vouches(entries: Entries, columns: list[Entries], keys: list[Entries]) -> Flags:
    """The rows that a column's cell can account for.

    An address in a remark may be an agent's. A number under an unknown heading may be anything, so it does not excuse
    an address beside it that cannot be checked.
    """
    vouches = np.full(len(entries.filled), entries in keys)
    if entries.header and not entries.named and not _sounds_personal(entries.header):
        for other in columns:
            if other is not entries:
                vouches &= entries.addresses | ~other.addresses
    return vouches


def _beside_the_point(entries: Entries) -> bool:
    """Whether a row that has only this cell filled names nobody."""
    return entries.describes or entries.counts_rows


def _sounds_personal(header: str) -> bool:
    return names_an_identifier(header) or names_a_customer(header)


def _key_columns(columns: list[Entries]) -> list[Entries]:
    """The columns of a sheet that name people. An age, a date or a row number beside them does not."""
    if len(columns) == 1:
        return columns
    named = [own for own in columns if own.named and _names_people(own.named)]
    unknown = [own for own in columns if not own.named and not own.counts_rows]
    unknown = [own for own in unknown if not own.describes or _sounds_personal(own.header)]
    addresses = [own for own in unknown if own.mostly(own.addresses) or names_a_phone(own.header)]
    numbers = [own for own in unknown if own not in addresses and own.mostly(own.recognised)]
    has_the_id = any(own.named and own.named.is_id for own in named)
    if has_the_id or any(names_a_customer(own.header) and _like_the_id(own) for own in numbers):
        numbers = [own for own in numbers if names_a_customer(own.header) or not _like_the_id(own)]
    else:
        numbers = (
            [own for own in numbers if _sounds_personal(own.header)]
            or [own for own in numbers if matches(own.column.plain, r"\D|\d{3}").any()]  # unlike an age
            or numbers
        )
    if named or addresses or numbers:
        return [*named, *addresses, *numbers]
    # Nothing names a person for certain, so a household's number or a full name must do.
    return [own for own in columns if own.named and (own.named.personal or names_an_identifier(own.header))]


def _names_people(column: CustomerColumn) -> bool:
    return column.has_codes or column.has_emails or column.has_phones


def _like_the_id(entries: Entries) -> bool:
    return any(own.is_id and entries.mostly(entries.like(own)) for own in entries.customers)


def _number_comparisons(entries: Entries, customers: Sequence[CustomerColumn]) -> Iterator[Comparison]:
    """Those of a key column's cells that are not e-mail addresses. They are read as its heading says, else as IDs."""
    cells = entries.filled & ~entries.emails
    first = _first_choice(entries)
    explained = np.zeros(len(cells), bool)
    if first is not None:
        explained = entries.like(first) & cells
        yield from entries.compared(first, "code", entries.filled if first.is_id else cells, alike=explained)
    for target in customers:
        if entries.phones.any() and target.has_phones:
            phones = entries.phones & ~explained
            yield from entries.compared(target, "phone", phones, alike=~entries.several_numbers)
            yield from entries.compared(target, "phone", phones & entries.several_numbers, "if-most")
            long_enough = pc.binary_length(entries.column.plain).to_numpy() >= target.shortest_phone - COUNTRY_DIGITS
            yield from entries.compared(target, "phone", entries.phones & explained & long_enough, "unless-id")
    if first is entries.named:  # what the heading explains is looked for nowhere else
        cells = cells & ~explained
    if not cells.any():
        return
    doubtful = explained & (entries.shapes == DIGITS)
    for target in customers:
        if target is first:
            continue
        if target.has_codes:
            alike = entries.like(target) & cells
            yield from entries.compared(target, "code", alike & ~doubtful, alike=not names_a_phone(entries.header))
            yield from entries.compared(target, "code", alike & doubtful, "unless-id")
        elif target.personal and not _names_people(target):
            yield from entries.compared(target, "code", entries.like(target) & cells, "if-most")


def _first_choice(entries: Entries) -> CustomerColumn | None:
    """The column that the heading names, or else the ID, unless the heading says that these are phone numbers."""
    if entries.named and not entries.named.has_emails:
        return entries.named
    if names_a_phone(entries.header):
        return None
    return next((own for own in entries.customers if own.is_id), None)
