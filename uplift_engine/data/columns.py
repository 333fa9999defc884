"""A dataset's columns as numpy arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import value_key
from uplift_engine.records import Floats, Ints


def numbers(column: pa.ChunkedArray) -> Floats:
    """A number column, or a date column as whole days since 1970-01-01, with NaN for missing. Do not write to it."""
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.date32(), safe=False).cast(pa.int32())
    return np.asarray(column.to_numpy(), dtype=np.float64)


def _encoded(column: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    if not pa.types.is_dictionary(column.type):
        column = pc.dictionary_encode(column)
    array = column.combine_chunks()
    return array.indices.cast(pa.int64()).fill_null(-1).to_numpy(), array.dictionary


def codes_of(column: pa.ChunkedArray) -> Ints:
    """Any column as a code per row, with -1 for missing."""
    return _encoded(column)[0]


def levels(column: pa.ChunkedArray) -> tuple[Ints, list[str]]:
    """Any column as a code per row (-1 for missing) and the label of each code. A label may be unused."""
    codes, values = _encoded(column)
    return codes, [value if isinstance(value, str) else value_key(value) for value in values.to_pylist()]
