"""Read campaign data: whole, or in batches for scoring."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from uplift_engine.data.dataset import Dataset, Kind, Source, value_key
from uplift_engine.data.readers.formats import opened
from uplift_engine.data.readers.frames import open_frame
from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.missing_codes import code_warnings
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.data.readers.rows import Rows, customer_rows, joined
from uplift_engine.data.readers.stack import stacked
from uplift_engine.data.readers.typed import Conversion
from uplift_engine.messages import Notice, Question, UpliftError, listing

if TYPE_CHECKING:
    import pandas as pd

AUTOMATIC = ImportOptions()


def read(
    source: "str | Path | Sequence[str | Path] | pd.DataFrame | pa.Table",
    options: ImportOptions = AUTOMATIC,
    like: Mapping[str, Kind] | None = None,
) -> Dataset:
    """Read a file, a stack of files or a table in memory. `like` gives the kinds that columns must have, by name."""
    paths = as_paths(source) if isinstance(source, str | PathLike | Sequence) else []

    def one(path: Path, as_text: dict[str, Kind]) -> Dataset:
        with opened(path, options) as raw:
            return _whole(raw, options, {**(like or {}), **as_text})

    data = combined(paths, one, options, like) if paths else _whole(open_frame(source, options), options, like)
    if like is None:
        for name in options.kinds:
            data.find(name, ", for which source.kinds gives a kind")
    notices = [*data.source.notices, *code_warnings(data)]
    if empty := [name for name in data.names if data.table[name].null_count == data.rows]:
        notices.append(Notice(code="empty-columns", text=f"{data.source.name} has no values in {listing(empty)}."))
    pa.default_memory_pool().release_unused()  # the text that was parsed
    located = tuple(str(path.resolve()) for path in paths)
    return Dataset(data.table, data.source.model_copy(update={"paths": located, "notices": tuple(notices)}))


def read_batches(path: str | Path, like: Mapping[str, Kind], options: ImportOptions = AUTOMATIC) -> Iterator[Dataset]:
    """The columns of `like` with the values that `read` gives, a part at a time, for a file of any length.

    A batch of whole numbers is int64 and one of whole days is date32. A notice comes with the batch that it is about.
    """
    for batch, _ in read_batches_with_cells(path, like, options, ()):
        yield batch


def read_batches_with_cells(
    path: str | Path, like: Mapping[str, Kind], options: ImportOptions, copied: Sequence[str]
) -> Iterator[tuple[Dataset, pa.Table]]:
    """As `read_batches`, and beside each batch the cells of the `copied` columns as the file stores them."""
    with opened(Path(path), options) as raw:
        empty = Dataset(pa.table(dict.fromkeys(raw.names, pa.nulls(0))), Source(name=raw.name))
        wanted = list(dict.fromkeys([*like, *copied]))
        found = dict(zip(wanted, empty.find_all(wanted), strict=True))
        converted = list(dict.fromkeys(found[name] for name in like)) or raw.names[:1]
        conversion = Conversion(raw, options, like or {raw.names[0]: "text"})
        for rows in customer_rows(raw, list(dict.fromkeys([*converted, *found.values()]))):
            cells = pa.table({name: rows.table[found[name]] for name in copied})
            yield _settled(conversion, Rows(rows.table.select(converted), rows.numbers, rows.notices)), cells


def as_paths(source: "str | PathLike[str] | Sequence[str | Path]") -> list[Path]:
    paths = [Path(source)] if isinstance(source, str | PathLike) else [Path(path) for path in source]
    if not paths:
        raise UpliftError("No data file was given.")
    return paths


def combined(
    paths: list[Path],
    one: Callable[[Path, dict[str, Kind]], Dataset],
    options: ImportOptions,
    like: Mapping[str, Kind] | None,
) -> Dataset:
    given = {value_key(name): kind for name, kind in (*options.kinds.items(), *(like or {}).items())}
    return one(paths[0], {}) if len(paths) == 1 else stacked(paths, one, options.source_column, given)


def without_margins(raw: RawFile, rows: Rows) -> Rows:
    """Without the columns that have neither a name nor a value."""
    unnamed = (name for name, header in zip(raw.names, raw.headers, strict=True) if not header.strip())
    blank = [name for name in unnamed if rows.table[name].null_count == len(rows.numbers)]
    return Rows(rows.table.drop_columns(blank), rows.numbers, rows.notices)


def _whole(raw: RawFile, options: ImportOptions, like: Mapping[str, Kind] | None) -> Dataset:
    def parts() -> Iterator[Rows]:
        count = size = 0
        for part in customer_rows(raw, raw.names):
            count, size = count + len(part.numbers), size + part.table.get_total_buffer_size()
            check_size(raw.name, count, len(raw.names), size - 8 * count * len(raw.names))
            yield part

    check_size(raw.name, raw.least_rows, len(raw.names), raw.least_bytes)
    return Conversion(raw, options, like).dataset(without_margins(raw, joined(list(parts()))))


def _settled(conversion: Conversion, rows: Rows) -> Dataset:
    """Where a batch can be read in two ways, another part of the file may settle it."""
    try:
        return conversion.dataset(rows)
    except Question as question:
        scout = Conversion(conversion.raw, conversion.options, None)
        for other in customer_rows(conversion.raw, list(scout.columns)):
            with suppress(Question):
                scout.dataset(other)
            styles = {
                name: scout.columns[name].styles.get(question.code) or scout.style(question.code)
                for name in question.columns
            }
            if all(styles.values()):
                for name, style in styles.items():
                    conversion.columns[name].styles[question.code] = str(style)
                return _settled(conversion, rows)
        raise
