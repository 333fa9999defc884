"""New customers, read the way that the model's own were."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from uplift_engine.data.dataset import Dataset, Kind, Source, value_key
from uplift_engine.data.readers.columns import Column
from uplift_engine.data.readers.formats import opened
from uplift_engine.data.readers.frames import IN_MEMORY, open_frame
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.data.readers.read import read, read_batches_with_cells
from uplift_engine.data.readers.rows import customer_rows
from uplift_engine.project.project import Project

BATCH = 200_000  # customers
_NEEDED = ", which scoring needs"


def cells_as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Stored cells of any type as a text file would have them: 3.0 is 3, and text keeps even its padding."""
    if pa.types.is_decimal(cells.type):
        return cells.cast(pa.string())
    return Column("", "text").convert(cells)


class NewCustomers:
    """A file or a table in memory, which can be read any number of times. Names match whatever their case there."""

    def __init__(self, project: Project, source: Any) -> None:
        self.project = project
        self.path = Path(source) if isinstance(source, str | Path) else None
        self.table = None if self.path else source
        self.name = self.path.name if self.path else IN_MEMORY.lower()
        self.options = self._options()

    def _options(self) -> ImportOptions:
        """The layout is detected afresh. Of the plan's import options, only what values mean carries over, but the
        project's own file is read with them all."""
        known = self.project.plan.source
        own = self.project.plan.scoring.source
        kinds = self.project.data.lenient | known.kinds | own.kinds
        codes = (*known.missing_codes, *own.missing_codes)
        if self.path and str(self.path.resolve()) in self.project.data.source.paths:
            own = known.model_copy(update=own.model_dump(exclude_defaults=True))
        return own.model_copy(update={"kinds": kinds, "missing_codes": codes})

    def batches(self, kinds: Mapping[str, Kind], copied: Sequence[str]) -> Iterator[tuple[Dataset, pa.Table]]:
        """Each batch with the columns of `kinds` as values, and beside it the stored cells of the `copied` ones."""
        for batch, cells in self._parts(kinds, copied):
            columns = {}
            for name, found in zip(kinds, batch.find_all(kinds, _NEEDED), strict=True):
                columns[name] = batch.table[found]
                if kinds[name] == "category":
                    known = self.project.data.notes(name).codes
                    columns[name] = _relabelled(columns[name], known, batch.notes(found).codes)
            table = pa.table(columns) if columns else batch.table
            if self.path and self.path.is_dir():  # whose parts may store a column in different types
                cells = pa.table({name: cells_as_text(cells[name]) for name in copied})
            source = batch.source
            for start in range(0, len(table), BATCH):
                yield Dataset(table.slice(start, BATCH), source), cells.slice(start, BATCH)
                source = source.model_copy(update={"notices": ()})

    def cells(self, names: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The stored cells of these columns, or of all, a part at a time."""
        if self.path:
            with opened(self.path, self.options) as raw:
                yield from _cells(raw, names)
        else:
            yield from _cells(open_frame(self._narrowed(names or ()), self.options), names)

    def _parts(self, kinds: Mapping[str, Kind], copied: Sequence[str]) -> Iterator[tuple[Dataset, pa.Table]]:
        if self.path:
            yield from read_batches_with_cells(self.path, kinds, self.options, copied)
            return
        needed: dict[str, Kind] = {name: kinds.get(name, "text") for name in [*kinds, *copied]}
        batch = read(self._narrowed(list(needed)), self.options, needed)
        batch.find_all(needed, _NEEDED)
        yield batch, next(self.cells(copied)) if copied else pa.table({})

    def _narrowed(self, names: Sequence[str]) -> Any:
        """The table in memory with only these of its columns, or whole if it has none of them."""
        keys = set(map(value_key, names))
        if isinstance(self.table, pa.Table):
            wanted = [name for name in self.table.column_names if value_key(name) in keys]
            return self.table.select(wanted) if wanted else self.table
        assert self.table is not None
        wanted = [name for name in self.table.columns if value_key(name) in keys]
        return self.table[wanted] if wanted else self.table


def _cells(raw: RawFile, names: Sequence[str] | None) -> Iterator[pa.Table]:
    names = names or raw.names
    empty = Dataset(pa.table(dict.fromkeys(raw.names, pa.nulls(0))), Source(name=raw.name))
    found = empty.find_all(names, _NEEDED)
    for rows in customer_rows(raw, list(dict.fromkeys(found))):
        yield pa.table([rows.table[name] for name in found], list(names))


def _relabelled(column: pa.ChunkedArray, known: dict[str, str], own: dict[str, str]) -> pa.ChunkedArray:
    """One file may hold a value's code where the other holds its label. `known` and `own` map codes to labels."""
    if not known and not own:
        return column
    array = column.combine_chunks()
    known_labels = set(map(value_key, known.values()))
    code_of = {value_key(label): code for code, label in own.items()}
    written = []
    for value in array.dictionary.to_pylist():
        code = code_of.get(value_key(value), value)
        if value_key(value) in known_labels:
            written.append(value)
        elif known:
            written.append(known.get(value_key(code), value))
        else:
            written.append(code)
    return pa.chunked_array([pa.array(written, pa.string()).take(array.indices).dictionary_encode()])
