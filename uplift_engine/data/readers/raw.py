"""What each format's reader hands over: cells as the file stores them, before any column has a kind."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from uplift_engine.data.dataset import value_key
from uplift_engine.messages import Notice, UpliftError, listing

PART_CELLS = 3_000_000  # about how much is held at a time while streaming


class NoRows(UpliftError):
    """A file without customers. That is an error, unless it is one part of a folder."""


@dataclass
class RawFile:
    name: str
    headers: list[str]
    # Each call starts again from the first row. Formats that store columns apart read only the positions asked for.
    parts: Callable[[list[int]], Iterator[pa.Table]]
    least_rows: int = 0  # known before reading, so that too large a file is refused at once
    least_bytes: int = 0
    labels: dict[int, str] = field(default_factory=dict)  # by column position
    value_labels: dict[int, dict[str, str]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    decimal: str | None = None  # the decimal mark, where the format prescribes one
    # The rest is for text files and workbooks, which people lay out by hand.
    header_row: int | None = None
    first_row: int = 1
    ragged: dict[int, int] = field(default_factory=dict)  # rows that were padded, with how many values they had
    separator: str | None = None
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    def __post_init__(self) -> None:
        self.name = shown_name(self.name)

    @cached_property
    def names(self) -> list[str]:
        """Headers on one line each. A blank one becomes column_3, and a repeated one name_2."""
        written = [" ".join(header.replace("\ufeff", "").split()) for header in self.headers]
        reserved, taken, names = {value_key(name) for name in written}, set(), []
        for position, header in enumerate(written, 1):
            name = stem = header or f"column_{position}"
            copy = 1
            while value_key(name) in taken or (name != header and value_key(name) in reserved):
                copy += 1
                name = f"{stem}_{copy}"
            taken.add(value_key(name))
            names.append(name)
        return names


def shown_name(name: str) -> str:
    """A file's name as text that can be saved and printed, even if its bytes on the disk are not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", name)


def pick_sheet(name: str, sheets: tuple[str, ...], wanted: str) -> str:
    found = [sheet for sheet in sheets if value_key(sheet) == value_key(wanted)]
    if not found:
        raise UpliftError(f"{name} holds no '{wanted}'. Set source.sheet to one of {listing(sheets, 15)}.")
    return found[0]


def unreadable(name: str, expected: str) -> UpliftError:
    return UpliftError(f"{name} cannot be read: it is cut off, damaged or not {expected}. Export or copy it again.")


def protected(name: str) -> UpliftError:
    return UpliftError(f"{name} is protected by a password. Save a copy without one, and open that.")
