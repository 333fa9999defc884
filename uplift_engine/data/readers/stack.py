"""Put the customers of several files under each other, matching columns by name."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from uplift_engine.data.dataset import ColumnNotes, Dataset, Kind, Source, value_key
from uplift_engine.data.readers import categories
from uplift_engine.data.readers.columns import Column
from uplift_engine.data.readers.folder import numbered_parts
from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.raw import shown_name
from uplift_engine.messages import Notice, UpliftError, listing


def stacked(
    paths: Sequence[Path], read: Callable[[Path, dict[str, Kind]], Dataset], source_column: str, given: dict[str, Kind]
) -> Dataset:
    """`read` reads one file, with some columns as text. `given` has the kinds that were asked for, by key."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise UpliftError("The same file is listed twice, which would count its customers twice.")
    files: list[Dataset] = []
    for path in paths:
        files.append(read(path, {}))
        check_size("The stack of files", sum(file.rows for file in files), max(len(file.names) for file in files))
    names: dict[str, str] = {}
    for name in (name for file in files for name in file.names):
        names.setdefault(value_key(name), name)
    kinds = {key: {file.kind(name) for file, name in _having(files, key) if _filled(file, name)} for key in names}
    mixed = [key for key in names if len(kinds[key]) > 1 and kinds[key] & {"number", "date"}]
    notes = {names[key]: _notes([file.notes(name) for file, name in _having(files, key)]) for key in names}
    notices = [notice for file in files for notice in file.source.notices]
    if all(numbered_parts(path) <= set(paths) for path in paths):
        notices = [notice for notice in notices if notice.code != "lone-part"]
    if mixed:  # 123 in one file and 00124 in another are both IDs, so their spelling is needed
        files = [read(path, dict.fromkeys(mixed, "text")) for path in paths]
        text = f"The files disagree on the kind of {listing([names[key] for key in mixed])}. All was kept as words."
        notices.append(Notice(code="stack-kinds", text=text, level="warning"))
    columns = {}
    for key, name in names.items():
        pieces = [
            file.table[file.find(name)]
            if _having([file], key) and _filled(file, file.find(name))
            else pa.nulls(file.rows)
            for file in files
        ]
        if kinds[key] <= {"number"} or kinds[key] == {"date"}:
            columns[name] = _joined(pieces, given.get(key))
        else:
            texts = _joined([categories.as_text(piece) for piece in pieces], None)
            kind = given.get(key) or ("category" if kinds[key] == {"category"} or notes[name].codes else None)
            column = Column(name, kind, codes=notes[name].codes if key in mixed else {})
            columns[name] = column.convert(texts) if kind else column.words(categories.Values.of(texts))
    for file in files:
        if lacking := [name for key, name in names.items() if not _having([file], key)]:
            text = f"{file.source.name} has no {listing(lacking)}, so its customers have missing values there."
            notices.append(Notice(code="stack-columns", text=text, level="warning"))
    while value_key(source_column) in names:
        source_column += "_file"
    labels = _labels(paths)
    origins = pa.chunked_array([pa.repeat(label, file.rows) for label, file in zip(labels, files, strict=True)])
    columns[source_column] = Column(source_column, "category").convert(origins)
    name = f"{files[0].source.name} and {len(paths) - 1} more"
    return Dataset(pa.table(columns), Source(name=name, columns=notes, notices=tuple(notices)))


def _labels(paths: Sequence[Path]) -> list[str]:
    """What tells the files apart in the source column. Reports show it, so it is never a whole path."""
    stems = [shown_name(path.stem) for path in paths]
    names = [shown_name(path.name) for path in paths]
    in_folders = [shown_name(f"{path.stem} ({path.absolute().parent.name})") for path in paths]
    for labels in (stems, names, in_folders):
        if len(set(map(value_key, labels))) == len(paths):
            return labels
    return [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]


def _having(files: list[Dataset], key: str) -> list[tuple[Dataset, str]]:
    return [(file, name) for file in files for name in file.names if value_key(name) == key]


def _filled(file: Dataset, name: str) -> bool:
    return bool(file.table[name].null_count < file.rows)


def _joined(pieces: list[pa.ChunkedArray], kind: Kind | None) -> pa.ChunkedArray:
    widest = (pa.string(), pa.timestamp("us"), pa.date32(), pa.float64(), pa.int64())
    stored = next((stored for stored in widest if any(piece.type == stored for piece in pieces)), pa.null())
    joined = pa.concat_tables(pa.table({"values": piece.cast(stored)}) for piece in pieces)["values"]
    return Column("", kind).convert(joined) if stored == pa.null() else joined


def _notes(notes: list[ColumnNotes]) -> ColumnNotes:
    return ColumnNotes(
        label=next((note.label for note in notes if note.label), ""),
        codes={code: label for note in reversed(notes) for code, label in note.codes.items()},
        missing_codes=tuple(sorted({code for note in notes for code in note.missing_codes})),
        strays=any(note.strays for note in notes),
    )
