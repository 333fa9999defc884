"""The ID and the carried columns, copied into the list as they were written."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.readers.columns import Column
from uplift_engine.scoring.inputs import NewCustomers, cells_as_text

MOMENT = pa.timestamp("us")
_TRIED = {"number": (pa.int64(), pa.float64()), "date": (pa.date32(),)}


def fits(texts: pa.ChunkedArray, target: pa.DataType) -> bool:
    """Whether texts would be written just the same as values of this type. 43 would, and 02134, +44 and 1.50 not."""
    for some in (texts.slice(0, 20), texts):  # a cast that fails is slow
        try:
            written = some.cast(target).cast(pa.string())
        except pa.ArrowInvalid:
            return False
        if not pc.all(pc.equal(written, some), min_count=0).as_py():
            return False
    return True


def text_types(customers: NewCustomers, known: Dataset, names: Sequence[str]) -> dict[str, pa.DataType]:
    """The type for each carried column of text that the project knows as numbers or dates, where no value is changed
    by it. A workbook or a Parquet file has one type for a whole column, so this takes a pass over the customers."""
    possible = {name: _TRIED[known.kind(name)] for name in names if name in known.names and known.kind(name) in _TRIED}
    for cells in customers.cells(list(possible)) if possible else ():
        for name, types in possible.items():
            is_text = pa.types.is_string(cells[name].type) or pa.types.is_large_string(cells[name].type)
            possible[name] = tuple(own for own in types if is_text and fits(cells[name].cast(pa.string()), own))
        if not any(possible.values()):
            break
    return {name: types[0] for name, types in possible.items() if types}


def copy_of(cells: pa.ChunkedArray, text_type: pa.DataType | None = None) -> pa.ChunkedArray:
    """Stored numbers and dates as they are, and anything else as text, or as `text_type`."""
    if text_type is not None:
        cells = cells.cast(text_type)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return Column("", "date").convert(cells).cast(MOMENT)
    return cells_as_text(cells)
