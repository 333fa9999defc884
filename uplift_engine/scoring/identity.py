"""What follows from a customer's ID alone: whether it is suppressed, and whether it falls in the new control group."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from uplift_engine.compiled import compiled
from uplift_engine.data.readers.formats import opened
from uplift_engine.data.readers.numbers import SHORTENED, shortened
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import read_batches
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.records import Flags, Floats

Hashes: TypeAlias = NDArray[np.uint64]


def hashed_text(texts: "Sequence[str] | pa.Array") -> Hashes:
    array = pa.array(texts, pa.string()) if isinstance(texts, Sequence) else texts
    _, offsets, letters = array.buffers()
    ends = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    return _fnv(ends, np.frombuffer(letters or b"", np.uint8))


@compiled
def _fnv(ends: NDArray[np.int32], letters: NDArray[np.uint8]) -> Hashes:
    """64-bit FNV-1a of each text, which is the same on every machine and in every version."""
    hashes = np.full(len(ends) - 1, np.uint64(0xCBF29CE484222325))
    for row in range(len(hashes)):
        for at in range(ends[row], ends[row + 1]):
            hashes[row] = (hashes[row] ^ np.uint64(letters[at])) * np.uint64(0x100000001B3)
    return hashes


def hashed_ids(ids: pa.ChunkedArray) -> tuple[Hashes, Flags]:
    """A hash of each ID, and whether it is blank. Case, padding, leading zeros and a trailing .0 do not count, since
    a list that went through a spreadsheet has lost or gained them."""
    keys = pc.utf8_lower(pc.utf8_trim_whitespace(ids.cast(pa.string()).fill_null(""))).combine_chunks()
    blank = pc.equal(keys, "").to_numpy(zero_copy_only=False)
    if pc.any(pc.or_(pc.ends_with(keys, ".0"), pc.starts_with(keys, '="'))).as_py():
        keys = pc.replace_substring_regex(keys, r'^="(.*)"$|^(\d+)\.0$', r"\1\2")
    return hashed_text(pc.ascii_ltrim(keys, "0")), blank


def uniform(hashes: Hashes, key: str) -> Floats:
    """A draw from [0, 1) per hash, by the SplitMix64 finaliser (Steele, Lea and Flood, 2014) over the hash and a
    hexadecimal key. Draws under different keys are independent."""
    mixed = hashes ^ np.uint64(int(key[:16], 16))
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        mixed ^= mixed >> np.uint64(31)
    return (mixed >> np.uint64(11)) / 2.0**53


def suppression_list(path: str | Path, id_column: str) -> tuple[Hashes, list[Notice]]:
    """The sorted hashes of a file's IDs, and its warnings. In a file of one column, every line counts as an ID."""
    with opened(Path(path), ImportOptions()) as raw:
        single = len(raw.names) == 1
    options = ImportOptions(header_row=0 if single else None)
    found, warnings = [], []
    for batch in read_batches(path, {"column_1" if single else id_column: "text"}, options):
        require_whole(batch.table[0], batch.source.name)
        hashes, blank = hashed_ids(batch.table[0])
        found.append(hashes[~blank])
        warnings += [notice for notice in batch.source.notices if notice.level == "warning"]
    return np.sort(np.concatenate(found)), warnings


def require_whole(ids: pa.ChunkedArray, file: str) -> None:
    """IDs that lost their last digits match nobody, so customers who opted out would be contacted."""
    if shortened(ids.cast(pa.string())):
        raise UpliftError(f"{file} has values that a spreadsheet {SHORTENED}")


def among(hashes: Hashes, listed: Hashes) -> Flags:
    return np.asarray(np.searchsorted(listed, hashes, "right") > np.searchsorted(listed, hashes))
