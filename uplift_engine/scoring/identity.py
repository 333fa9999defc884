"""What follows from a customer's ID alone: who they are, whether they were met before, and their draw as control."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from uplift_engine.compiled import compiled
from uplift_engine.data.readers.numbers import SHORTENED, shortened
from uplift_engine.messages import UpliftError
from uplift_engine.records import Flags, Floats
from uplift_engine.scoring.spellings import code_keys, flags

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


def people_of(ids: pa.Array | None, start: int, count: int) -> Hashes:
    """A hash for the person in each row, from their plain ID. Without an ID, each row is a person of its own."""
    rows = np.arange(start, start + count, dtype=np.uint64)
    if ids is None:
        return rows
    return np.where(flags(pc.equal(ids, "")), rows, hashed_text(code_keys(ids)))


def hashed_ids(ids: pa.Array) -> Hashes:
    """The hash of each plain ID by which control is drawn. It must never change, or scoring again would redraw."""
    return hashed_text(pc.ascii_ltrim(ids, "0"))


def uniform(hashes: Hashes, key: str) -> Floats:
    """A draw from [0, 1) per hash, by the SplitMix64 finaliser (Steele, Lea and Flood, 2014) over the hash and a
    hexadecimal key. Draws under different keys are independent."""
    mixed = hashes ^ np.uint64(int(key[:16], 16))
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        mixed ^= mixed >> np.uint64(31)
    return (mixed >> np.uint64(11)) / 2.0**53


def require_whole(ids: pa.ChunkedArray, file: str) -> None:
    """IDs that lost their last digits match nobody, so customers who opted out would be contacted."""
    if shortened(ids.cast(pa.string())):
        raise UpliftError(f"{file} has values that a spreadsheet {SHORTENED}")


def among(hashes: Hashes, listed: Hashes) -> Flags:
    """Which hashes are in `listed`, which is sorted."""
    if not len(listed):
        return np.zeros(len(hashes), bool)
    places = np.searchsorted(listed, hashes).clip(max=len(listed) - 1)
    return np.asarray(listed[places] == hashes)


class SeenIds:
    """The IDs met so far in a file that is read a part at a time, in 8 bytes each.

    They are kept as sorted runs. A run is merged with the next once that is half as long, so there are only a few.
    """

    def __init__(self) -> None:
        self.runs: list[Hashes] = []

    def add(self, hashes: Hashes) -> Flags:
        """Take in the next IDs, and return which of them repeat an earlier one."""
        ordered = np.sort(hashes)
        distinct = np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))
        new = np.ones(len(distinct), bool)
        for run in self.runs:
            new &= ~among(distinct, run)
        self.runs.append(distinct[new])
        while len(self.runs) > 1 and 2 * len(self.runs[-1]) >= len(self.runs[-2]):
            merged = np.concatenate([self.runs.pop(), self.runs.pop()])
            merged.sort()
            self.runs.append(merged)
        if new.sum() == len(hashes):  # the usual case, which needs no slow search for each ID's first row
            return np.zeros(len(hashes), bool)
        _, first = np.unique(hashes, return_index=True)
        repeated = np.ones(len(hashes), bool)
        repeated[first[new]] = False
        return repeated
