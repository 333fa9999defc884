"""The columns of the customers' file as a suppression list sees them: which name a person, and what they look like."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from uplift_engine.data.dataset import value_key
from uplift_engine.records import Flags, Ints
from uplift_engine.scoring import spellings
from uplift_engine.scoring.identity import people_of
from uplift_engine.scoring.inputs import cells_as_text
from uplift_engine.scoring.spellings import flags, matches

SAMPLE = 2_000  # values of a column from each part of the file
MOST_PARTS = 10  # whose samples are kept for a column other than the ID
PERSONAL = 0.8  # the share of different values from which a column tells people apart
SHARED = 0.1  # and under which an address belongs to a branch or an adviser, not to the customer
LONGEST_COUNT = 9  # digits. IDs that are counted up may have grown to this; a longer number is something else.

_IDENTIFIER = re.compile(r"(\b|cust|user|acct?)(id|no|nr|num|key|ref|code)\b|number|nummer|account|card|loyalty|uuid")
_CUSTOMER = re.compile(r"cust|client|kunde|klant|member|subscriber")
_CUSTOMER_NUMBER = re.compile(r"(cust|customer|client|kunden|klant|member|subscriber|user)(id|no|nr|number|nummer|key)")
_PHONE = re.compile(
    r"phone|mobil|\b(tel|cell|fax|gsm|sms)\b|tel[eé]f|t[eé]l[eé]ph|msisdn|handy|celular|whatsapp|contact (no|num)"
)
_DIALLED = r"^\(?\+|^\(\d"  # +44 or (212), as only a phone number starts
_NATIONAL = r"^0[1-9].{8}|^\d{3}[-. ]\d{3}[-. ]\d{4}$"  # 07700 900123 or 212-555-0100, as an account's might too
_PLACE = re.compile(r"zip|post ?(al|code)|plz")
_MARKS = ("[0-9]", r"\pL", r"\s", "-", r"\.", ",", "/", "_", "@", r"[^\pL0-9\s\-.,/_@]")
DIGITS = 1  # the shape of a whole number
LETTERS = 2
SPACES = 4


def words_of(name: str) -> str:
    """A column's name as lower-case words: `CustomerID` and `customer_id` are both `customer id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().lower()


def name_key(name: str) -> str:
    """What the spellings of a column's name share: `E-Mail` is `email`."""
    return words_of(name).replace(" ", "")


def names_a_customer(name: str) -> bool:
    return bool(_CUSTOMER.search(words_of(name)))


def names_a_phone(name: str) -> bool:
    return bool(_PHONE.search(words_of(name)))


def names_an_identifier(name: str) -> bool:
    """Whether a column of this name holds numbers that name something, as `account_no` does and `income` does not."""
    words = words_of(name)
    return bool(_IDENTIFIER.search(words)) and not _PLACE.search(words)


def shapes_of(keys: pa.Array) -> NDArray[np.int64]:
    """Each key's shape: a bit for each kind of character in it."""
    shapes = np.full(len(keys), DIGITS)
    other = ~flags(pc.ascii_is_decimal(keys)) & flags(pc.not_equal(keys, ""))  # 000 has an empty key
    rest = keys.filter(other)
    shapes[other] = sum(matches(rest, mark) * (1 << place) for place, mark in enumerate(_MARKS))
    return shapes


def _prefix_lengths(keys: pa.Array) -> Ints:
    """The letters before the digits of a key such as c123, or -1 for a key of another form."""
    letters = pc.utf8_length(pc.ascii_rtrim(keys, "0123456789")).to_numpy()
    return np.where(matches(keys, r"^[a-z]*\d*$"), letters, -1)


@dataclass(frozen=True, eq=False)
class CustomerColumn:
    """A column of the customers' file, known by a sample of its filled values, in plain spelling."""

    name: str
    is_id: bool
    values: pa.Array

    @cached_property
    def variety(self) -> float:
        """The share of its values that are different."""
        return len(self.values.unique()) / max(len(self.values), 1)

    @cached_property
    def has_emails(self) -> bool:
        _, addresses = spellings.emails(self.values)
        return len(addresses.unique()) > SHARED * len(addresses)

    @cached_property
    def has_phones(self) -> bool:
        """By its name, or else by how its values are written: bare digits may as well be account numbers."""
        rows, numbers = spellings.phones(self.values)
        if len(numbers.unique()) <= SHARED * len(numbers):
            return False
        if names_a_phone(self.name):
            return True
        written = self.values.take(rows)
        dialled = matches(written, _DIALLED)
        if not names_an_identifier(self.name):
            dialled = dialled | matches(written, _NATIONAL)
        return bool(dialled.mean() > 0.5)

    @cached_property
    def shortest_phone(self) -> int:
        """The fewest digits among its phone numbers."""
        return int(pc.min(pc.binary_length(spellings.phones(self.values)[1])).as_py() or 0)

    @cached_property
    def personal(self) -> bool:
        """Whether nearly every customer has a value of their own. An income may, and an age or a city does not."""
        return self.variety >= PERSONAL and matches(self.values, spellings.DATE).mean() < 0.5

    @cached_property
    def has_codes(self) -> bool:
        """Whether it is the ID, or evidently another number of the customer's, such as that of a loyalty card."""
        if self.is_id:
            return True
        if not self.personal or self.has_emails or _PLACE.search(words_of(self.name)):
            return False
        lettered = (self._shapes & (DIGITS | LETTERS | SPACES)) == (DIGITS | LETTERS)
        return names_an_identifier(self.name) or bool(lettered.mean() > 0.5)

    @cached_property
    def _keys(self) -> pa.Array:
        return spellings.code_keys(self.values)

    @cached_property
    def _shapes(self) -> NDArray[np.int64]:
        return shapes_of(self._keys)

    def resembles(self, keys: pa.Array, shapes: NDArray[np.int64], named: bool) -> Flags:
        """Which of a list's keys could be values of this column, whether or not a customer has them today.

        They have the same kinds of character, a prefix of the same length, and about as many digits. Far shorter
        numbers pass as old IDs if the list is `named` after this column, or most of its numbers fit.
        """
        alike = np.isin(shapes, self._shapes)
        own_prefixes = _prefix_lengths(self._keys)
        if alike.any() and (own_prefixes >= 0).all():
            alike &= np.isin(_prefix_lengths(keys), own_prefixes)
        numbers = alike & (shapes == DIGITS)
        if numbers.any():
            own_digits = pc.binary_length(self._keys).to_numpy()[self._shapes == DIGITS]
            digits = pc.binary_length(keys).to_numpy()
            unfit = numbers & (digits > max(own_digits.max() + 1, LONGEST_COUNT))
            short = numbers & (digits < own_digits.min() - 2)
            if not named and 2 * short.sum() > numbers.sum():
                unfit |= short
            alike &= ~unfit
        return alike


def customer_columns(parts: Iterable[pa.Table], id_name: str | None) -> list[CustomerColumn]:
    """The columns of these parts of the customers' file, from an even sample of each part."""
    samples: dict[str, list[pa.Array]] = defaultdict(list)
    own_id = None
    for part in parts:
        own_id = next((name for name in part.column_names if id_name and value_key(name) == value_key(id_name)), None)
        for name in part.column_names:
            if name == own_id or sum(map(len, samples[name])) < MOST_PARTS * SAMPLE:
                samples[name].append(_sample(part[name], part[own_id] if own_id else None))
    return [CustomerColumn(name, name == own_id, pa.concat_arrays(values)) for name, values in samples.items()]


def evident_id(parts: Iterable[pa.Table]) -> str | None:
    """The column that is named as the customer's number, such as `customer_id`, if just one is."""
    found = []
    for column in customer_columns(parts, None):
        if _CUSTOMER_NUMBER.fullmatch(name_key(column.name)) and column.variety > SHARED:
            found.append(column.name)
    return found[0] if len(found) == 1 else None


def _sample(cells: pa.ChunkedArray, ids: pa.ChunkedArray | None) -> pa.Array:
    """Some filled values, one for each person, since a row per order would make every column look shared."""
    filled = flags(cells.is_valid().combine_chunks()).nonzero()[0]
    rows = filled[:: len(filled) // SAMPLE + 1]
    values = spellings.plain(cells_as_text(cells.take(rows)))
    kept = flags(pc.not_equal(values, "")).nonzero()[0]
    if ids is not None:
        people = people_of(spellings.plain(cells_as_text(ids.take(rows[kept]))), 0, len(kept))
        kept = kept[np.unique(people, return_index=True)[1]]
    return values.take(kept)
