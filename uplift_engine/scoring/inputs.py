"""New customers, read the way that the model's own were."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from uplift_engine.data.dataset import Dataset, Kind, value_key
from uplift_engine.data.readers.options import PARQUET_SUFFIXES
from uplift_engine.data.readers.read import read, read_batches
from uplift_engine.project.project import Project

BATCH = 200_000  # customers


def new_customers(project: Project, source: Any, kinds: Mapping[str, Kind]) -> Iterator[Dataset]:
    """Batches of a file or a table in memory, with these columns under these names, whatever their case there.

    The layout is detected afresh. Of the plan's import options, only what values mean carries over, but the project's
    own file is read with them all.
    """
    known, own = project.plan.source, project.plan.scoring.source
    chosen, codes = project.data.lenient | known.kinds | own.kinds, (*known.missing_codes, *own.missing_codes)
    if isinstance(source, str | Path) and str(Path(source).resolve()) in project.data.source.paths:
        own = known.model_copy(update=own.model_dump(exclude_defaults=True))
    options = own.model_copy(update={"kinds": chosen, "missing_codes": codes})
    if isinstance(source, str | Path):
        batches = read_batches(source, kinds, options)
    else:
        wanted = [name for name in _names(source) if value_key(name) in set(map(value_key, kinds))]
        part = (source.select(wanted) if isinstance(source, pa.Table) else source[wanted]) if wanted else source
        batches = iter([read(part, options, kinds)])
    for batch in batches:
        columns = {}
        for name, found in zip(kinds, batch.find_all(kinds, ", which scoring needs"), strict=True):
            columns[name] = batch.table[found]
            if kinds[name] == "category":
                columns[name] = _relabelled(columns[name], project.data.notes(name).codes, batch.notes(found).codes)
        table, notes = pa.table(columns) if columns else batch.table, batch.source
        for start in range(0, len(table), BATCH):
            yield Dataset(table.slice(start, BATCH), notes.model_copy(update={"notices": ()}) if start else notes)


def _names(table: Any) -> list[Any]:
    return list(table.column_names if isinstance(table, pa.Table) else table.columns)


def _relabelled(column: pa.ChunkedArray, known: dict[str, str], own: dict[str, str]) -> pa.ChunkedArray:
    """One file may hold a value's code where the other holds its label."""
    if not known and not own:
        return column
    array, labels = column.combine_chunks(), set(map(value_key, known.values()))
    code_of = {value_key(label): code for code, label in own.items()}
    written = []
    for value in array.dictionary.to_pylist():
        code = code_of.get(value_key(value), value)
        written.append(value if value_key(value) in labels else known.get(value_key(code), value) if known else code)
    return pa.chunked_array([pa.array(written, pa.string()).take(array.indices).dictionary_encode()])


def stored_integers(source: Any) -> dict[str, pa.DataType]:
    """The columns that a typed source holds as whole numbers, by key. An ID goes out as the type that it came in."""
    if isinstance(source, str | Path):
        if Path(source).suffix.lower() not in PARQUET_SUFFIXES or Path(source).is_dir():
            return {}
        from pyarrow import parquet

        schema = parquet.read_schema(source)
    elif isinstance(source, pa.Table):
        schema = source.schema
    else:
        return {value_key(name): pa.int64() for name, kind in source.dtypes.items() if kind.kind == "i"}
    return {value_key(field.name): field.type for field in schema if pa.types.is_integer(field.type)}
