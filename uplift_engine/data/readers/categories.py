"""Words: one spelling for each category, and text that stays as it was written."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import value_key
from uplift_engine.data.readers import limits
from uplift_engine.data.readers.numbers import CELL_ERRORS
from uplift_engine.messages import UpliftError

FEW_VALUES = 20


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Stored values as they would be written in a text file: 3.0 is 3."""
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        digits = pc.if_else(whole, column, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(digits, pc.if_else(pc.or_(whole, pc.is_nan(column)), None, column).cast(pa.string()))
    if pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), r"\.0+$", "")
    return column.cast(pa.string())


def cell_text(cell: object) -> str | None:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:
        cell = int(cell)
    return None if cell is None or cell == "" else str(cell)


@dataclass
class Values:
    """A column of texts as its distinct values, and each row's position among them. Most work is done on the former."""

    distinct: pa.Array
    positions: pa.ChunkedArray

    @classmethod
    def of(cls, texts: pa.ChunkedArray) -> "Values":
        """Without the spaces around a value, or the ="00123" that guards an ID in a spreadsheet. A blank is missing."""
        chunks = texts.dictionary_encode().chunks
        written = chunks[-1].dictionary if chunks else pa.array([], pa.string())
        positions = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
        clean = pc.utf8_trim_whitespace(pc.utf8_rtrim(written, "\0"))  # fixed-width exports pad with either
        if pc.starts_with(clean, '="').true_count:
            clean = pc.replace_substring_regex(clean, r'^="([^"]*)"$', r"\1")
        clean = pc.if_else(pc.is_in(clean, pa.array(["", *map(str.upper, CELL_ERRORS)])), None, clean)
        if clean.equals(written):
            return cls(written, positions)
        merged = clean.dictionary_encode()
        return cls(merged.dictionary, merged.indices.take(positions))

    @property
    def filled(self) -> int:
        return int(len(self.positions) - self.positions.null_count)

    def rows(self, chosen: pa.Array) -> int:
        """How many rows have one of the distinct values that are `chosen`."""
        return int(pc.sum(chosen.take(self.positions)).as_py()) if chosen.true_count else 0


def is_text(values: Values, identifiers: bool) -> bool:
    """Whether values name single customers rather than groups of them."""
    if len(values.distinct) > limits.MAX_CATEGORIES:
        return True
    different, filled = pc.count_distinct(pc.utf8_lower(values.distinct)).as_py(), values.filled
    return bool(2 * different > filled and (identifiers or different > FEW_VALUES or different == filled > 2))


def plain_times(texts: pa.Array) -> pa.Array:
    """0:00:00.000 is 00:00:00, so that a time of day is the same from every format."""
    if not pc.match_substring(texts, ":").true_count:
        return texts
    return pc.replace_substring_regex(
        pc.replace_substring_regex(texts, r"^(\d\d?:\d\d:\d\d)\.0+$", r"\1"), r"^(\d:\d\d:\d\d)$", r"0\1"
    )


def as_category(name: str, values: Values, spellings: dict[str, str]) -> pa.ChunkedArray:
    """Values with one key merge under their commonest spelling, unless `spellings` has one; it learns the new ones."""
    distinct, positions = values.distinct, values.positions
    if len(distinct) > limits.MAX_CATEGORIES:
        raise UpliftError(
            f"Column '{name}' has {len(distinct):,} different values, and a category can have "
            f"{limits.MAX_CATEGORIES:,}. Read it as text, or group its values."
        )
    distinct = pc.utf8_normalize(plain_times(distinct), "NFC")
    written = pc.replace_substring_regex(distinct, r"^(-?\d+)\.0$", r"\1").to_pylist()
    if {value_key(value) for value in written} <= {"true", "false"}:
        written = [value_key(value) for value in written]
    order = {key: place for place, key in enumerate(sorted({value_key(value) for value in written}))}
    counts: Counter[str] = Counter()
    if len(order) < len(written):
        for value, count in zip(written, np.bincount(positions.drop_null().to_numpy()).tolist(), strict=True):
            counts[value] += count
    for value in sorted(written, key=lambda value: (-counts[value], value)):
        spellings.setdefault(value_key(value), value)
    places = pa.array([order[value_key(value)] for value in written], pa.int32())
    dictionary = pa.array([spellings[key] for key in order], pa.string())
    return pa.chunked_array([pa.DictionaryArray.from_arrays(places.take(positions.combine_chunks()), dictionary)])
