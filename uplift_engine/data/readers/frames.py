"""Tables whose columns already have types: Parquet files, data frames, and the cells of a sheet."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import pyarrow as pa

from uplift_engine.data.readers.categories import cell_text
from uplift_engine.data.readers.numbers import Unsettled, WrittenNumbers
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import PART_CELLS, RawFile
from uplift_engine.data.readers.typed import question

IN_MEMORY = "The data"


def open_parquet(path: Path) -> RawFile:
    from pyarrow import parquet

    # Python opens the file, since Arrow takes only names in UTF-8.
    with path.open("rb") as stream, parquet.ParquetFile(stream) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        rows = file.metadata.num_rows

    def parts(places: list[int]) -> Iterator[pa.Table]:
        wanted = [names[place] for place in places]
        with path.open("rb") as stream, parquet.ParquetFile(stream, buffer_size=1 << 18, pre_buffer=False) as file:
            for batch in file.iter_batches(PART_CELLS // max(len(wanted), 10), columns=wanted):
                yield pa.Table.from_batches([batch]).select(wanted)

    return RawFile(path.name, names, parts, least_rows=rows)


def open_frame(frame: Any, options: ImportOptions) -> RawFile:
    """A pandas or Arrow table. A named index becomes a column."""
    if not isinstance(frame, pa.Table):
        if all(frame.index.names) and not set(frame.index.names) & set(frame.columns):
            frame = frame.reset_index()
        names = [str(name) for name in frame.columns]
        frame = pa.table([_from_series(frame.iloc[:, at], name, options) for at, name in enumerate(names)], names)
    return RawFile(IN_MEMORY, frame.column_names, lambda places: iter([_copied(frame.select(places))]), frame.num_rows)


def _copied(table: pa.Table) -> pa.Table:
    """Arrow borrows the memory of a frame's numbers, so without a copy a later edit there would change the project."""
    memory = pa.default_cpu_memory_manager()
    columns = []
    for column in table.columns:
        columns.append(pa.chunked_array([chunk.copy_to(memory) for chunk in column.chunks], column.type))
    return pa.table(columns, table.column_names)


def _from_series(series: Any, name: str, options: ImportOptions) -> pa.Array:
    if series.dtype.name == "category":
        words = from_cells(series.cat.categories.tolist(), IN_MEMORY, name, options)
        return pa.DictionaryArray.from_arrays(
            pa.array(series.cat.codes.to_numpy(), mask=series.isna().to_numpy()), words
        )
    if series.dtype.name == "object" or series.dtype.name.startswith(("period", "interval", "Sparse", "complex")):
        return from_cells(series.astype(object).where(series.notna(), None).tolist(), IN_MEMORY, name, options)
    return pa.array(series, from_pandas=True)


def from_cells(cells: Sequence[Any], file: str, name: str, options: ImportOptions) -> pa.Array:
    """One stored type if the cells share it; otherwise text, to be read like a text file's."""
    types = set(map(type, cells)) - {type(None)}
    if types == {date, datetime}:
        return pa.array([datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells])
    if len(types) <= 1 or types == {int, float}:
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):
            pass
    texts = [cell_text(cell) for cell in cells]
    if float in types and str in types:
        # Stored numbers are spelled with the mark of the typed ones around them, and never as doubtfully as 1.234.
        typed = WrittenNumbers(pa.array([cell.strip() for cell in cells if isinstance(cell, str)]))
        mark = typed.evident_mark() or options.decimal
        if not mark and (example := typed.doubtful()):
            raise question(file, [name], Unsettled("decimal", example))
        for place, cell in enumerate(cells):
            if isinstance(cell, float):
                text = re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", str(texts[place]))
                texts[place] = text.replace(".", ",") if mark == "comma" else text
    return pa.array(texts, pa.string())
