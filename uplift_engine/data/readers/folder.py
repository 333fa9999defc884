"""A folder of parts: one table that Spark, Hive or a warehouse has written as several files."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from uplift_engine.data.dataset import value_key
from uplift_engine.data.readers.options import PARQUET_SUFFIXES, SUFFIXES, TEXT_SUFFIXES
from uplift_engine.data.readers.raw import NoRows, RawFile, shown_name
from uplift_engine.data.readers.rows import customer_rows
from uplift_engine.messages import Notice, UpliftError, counted, listing

Opener = Callable[[Path], AbstractContextManager[RawFile]]
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_VERSION_LOGS = ("_delta_log", ".hoodie")
_NUMBERED_PART = re.compile(r"part[-._]\d+")


@dataclass(frozen=True)
class Part:
    """One file, with the values that its folders give all its rows, as `region=North` does."""

    path: Path
    partition: dict[str, str | None]


def open_folder(folder: Path, opened: Opener) -> RawFile:
    """All the parts as one table, in the order of their names. They must have the same columns."""
    layouts: list[tuple[Part, RawFile]] = []
    for part in _parts_of(folder):
        with suppress(NoRows), opened(part.path) as layout:
            layouts.append((part, layout))
    if not layouts:
        raise NoRows(f"The files in the folder {folder} are empty.")
    _check_columns(folder, layouts)
    names = _column_names(*layouts[0])

    def tables(places: list[int]) -> Iterator[pa.Table]:
        wanted = [names[place] for place in places]
        for part, _ in layouts:
            with suppress(NoRows), opened(part.path) as file:
                own = {value_key(name): name for name in file.names}
                stored = [own[value_key(name)] for name in wanted if value_key(name) in own]
                for rows in customer_rows(file, stored or file.names[:1]):
                    raw.notices += [notice for notice in rows.notices if _is_news(notice, raw)]
                    yield _with_partition(rows.table, part, wanted)

    first = layouts[0][1]
    raw = RawFile(folder.resolve().name, names, tables, separator=first.separator, decimal=first.decimal)
    raw.least_rows = sum(layout.least_rows for _, layout in layouts)
    raw.least_bytes = sum(layout.least_bytes for _, layout in layouts)
    raw.notices.append(Notice(code="parts", text=f"{raw.name} was read from {counted(len(layouts), 'file')}."))
    return raw


def numbered_parts(path: Path) -> set[Path]:
    """If a file is named like part-00000, all such files in its folder."""
    if not _NUMBERED_PART.match(path.name):
        return set()
    return {other for other in path.parent.glob(f"part*{path.suffix}") if _NUMBERED_PART.match(other.name)}


def lone_part_notices(path: Path) -> list[Notice]:
    """A warning if this file is one of several numbered parts, and so holds only some of the customers."""
    parts = numbered_parts(path)
    if len(parts) < 2:
        return []
    text = f"{shown_name(path.name)} is one of {len(parts):,} parts. To read them all, open their folder."
    return [Notice(code="lone-part", text=text, level="warning")]


def _parts_of(folder: Path) -> list[Part]:
    if any((folder / log).is_dir() for log in _VERSION_LOGS):
        raise UpliftError(
            f"{folder} is a Delta or Hudi table, whose files also hold rows that were deleted or replaced. "
            "Export the table as Parquet or CSV."
        )
    if (folder / "_temporary").is_dir():
        raise UpliftError(f"{folder} is still being written, or its export failed. Wait for it, or export it again.")
    parts = list(_walk(folder, {}))
    suffixes = {part.path.suffix.lower() for part in parts}
    if len(suffixes) != 1 or not suffixes <= {*PARQUET_SUFFIXES, *TEXT_SUFFIXES, ""}:
        raise _not_parts(folder, "does not hold Parquet or text files of one format")
    named_by_hand = [part for part in parts if not part.partition and not re.search(r"\d", part.path.stem)]
    if named_by_hand and len(parts) > 1 and suffixes.isdisjoint(PARQUET_SUFFIXES):
        # Such files are waves or copies. Stacking them keeps the file of each row, which the checks need.
        raise _not_parts(folder, f"holds '{named_by_hand[0].path.name}', which is not numbered")
    return parts


def _walk(folder: Path, partition: dict[str, str | None]) -> Iterator[Part]:
    for path in sorted(folder.iterdir()):
        column, is_partition, value = path.name.partition("=")
        if path.name.startswith(("_", ".")) and not is_partition:  # markers and checksums
            continue
        if path.is_file():
            if path.suffix.lower() in (*SUFFIXES, ""):
                yield Part(path, partition)
        elif is_partition:
            yield from _walk(path, {**partition, column: None if value == _NULL_PARTITION else unquote(value)})
        else:
            raise _not_parts(folder, f"holds another, '{path.name}'")


def _column_names(part: Part, layout: RawFile) -> list[str]:
    stored = set(map(value_key, layout.names))
    return [*layout.names, *(name for name in part.partition if value_key(name) not in stored)]


def _check_columns(folder: Path, layouts: list[tuple[Part, RawFile]]) -> None:
    expected = set(map(value_key, _column_names(*layouts[0])))
    for part, layout in layouts:
        if differing := expected ^ set(map(value_key, _column_names(part, layout))):
            files = f"{layouts[0][1].name} and {layout.name}"
            raise _not_parts(folder, f"holds {files}, of which only one has {listing(sorted(differing))}")


def _with_partition(table: pa.Table, part: Part, names: list[str]) -> pa.Table:
    """These columns, from the file or else from its folders."""
    columns = {
        value_key(name): pa.repeat(pa.scalar(value, pa.string()), len(table)) for name, value in part.partition.items()
    }
    columns |= {value_key(name): table[name] for name in table.column_names}
    return pa.table({name: columns[value_key(name)] for name in names})


def _is_news(notice: Notice, raw: RawFile) -> bool:
    """Rows that were left out are counted for every part. Anything else is said of the first only."""
    if notice.rows:
        return notice not in raw.notices
    return all(notice.code != said.code for said in raw.notices)


def _not_parts(folder: Path, reason: str) -> UpliftError:
    return UpliftError(
        f"The folder {folder} {reason}, so it is not one table in parts. Choose the data files in it themselves."
    )
