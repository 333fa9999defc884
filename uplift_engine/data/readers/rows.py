"""Keep the rows that are customers, and count the others: empty rows, repeated headers, totals and footnotes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from uplift_engine.data.readers.categories import as_text, cell_text
from uplift_engine.data.readers.raw import NoRows, RawFile
from uplift_engine.data.readers.totals import TOTAL, Summary, is_footnote
from uplift_engine.messages import Notice, UpliftError, counted, listing

TAIL_ROWS = 30  # totals and footnotes are looked for among this many last rows
MOST_SUBTOTALS = 200
_REASONS = {
    "empty-rows": "Empty rows",
    "repeated-headers": "Rows that repeat the column names",
    "totals-rows": "Rows of totals",
    "footnote-rows": "Notes under the table",
}


@dataclass
class Rows:
    table: pa.Table
    numbers: NDArray[np.int64]  # where each row stands in the file
    notices: list[Notice] = field(default_factory=list)

    def __getitem__(self, part: slice) -> "Rows":
        return Rows(self.table[part], self.numbers[part])

    def kept(self, keep: NDArray[np.bool_]) -> "Rows":
        return self if keep.all() else Rows(self.table.filter(keep), self.numbers[keep])


def joined(parts: Sequence[Rows]) -> Rows:
    table = pa.concat_tables(_alike([part.table for part in parts]), promote_options="permissive")
    notices = [notice for part in parts for notice in part.notices]
    return Rows(table, np.concatenate([part.numbers for part in parts]), notices)


def _alike(tables: list[pa.Table]) -> list[pa.Table]:
    """The parts of a folder may store a column in types that do not go together. It is then text in them all."""
    if all(table.schema == tables[0].schema for table in tables):
        return tables
    for place, name in enumerate(tables[0].column_names):
        try:
            pa.concat_tables([table.select([place]) for table in tables], promote_options="permissive")
        except pa.ArrowException:
            tables = [table.set_column(place, name, as_text(table[place])) for table in tables]
    return tables


def customer_rows(raw: RawFile, names: list[str]) -> Iterator[Rows]:
    """These columns, part by part. The first part has the file's notices, and the last counts what was left out."""
    dropped: dict[str, list[int]] = {code: [] for code in _REASONS}
    held = None
    notices = [*raw.notices, *_renamed(raw)]
    known_at_start = len(raw.notices)
    for part in _filled_rows(raw, names, dropped):
        if held is not None and len(part.numbers) > TAIL_ROWS < len(held.numbers):
            yield _checked(raw, held, names, notices)
            held, notices = part, []
        else:
            held = part if held is None else joined([held, part])
    if held is not None and raw.header_row is not None:
        held = _without_footer(raw, held, dropped)
    if held is None or not len(held.numbers):
        raise NoRows(f"{raw.name} has no rows of data under its column names.")
    notices += raw.notices[known_at_start:]
    for code, numbers in dropped.items():
        if numbers:
            text = f"{_REASONS[code]} in {raw.name} were left out: {len(numbers):,}, the first in row {min(numbers)}."
            notices.append(Notice(code=code, text=text, rows=len(numbers)))
    yield _checked(raw, held, names, notices)


def _renamed(raw: RawFile) -> list[Notice]:
    pairs = zip(raw.names, (" ".join(header.split()) for header in raw.headers), strict=True)
    renamed = [name for name, header in pairs if header and name != header]
    text = f"{raw.name} repeats column names. The later ones are now {listing(renamed)}."
    return [Notice(code="repeated-names", text=text, level="warning")] if renamed else []


def _filled_rows(raw: RawFile, names: list[str], dropped: dict[str, list[int]]) -> Iterator[Rows]:
    by_hand = raw.header_row is not None  # then any column may show that a row is, or is not, a customer
    names, start = raw.names if by_hand else names, raw.first_row
    places = {name: place for place, name in enumerate(raw.names)}
    finders: dict[str, Callable[[pa.Table], NDArray[np.bool_]]] = {
        "empty-rows": partial(_rows_of, texts=[""] * len(names), padding="-"),
        "repeated-headers": partial(_rows_of, texts=raw.headers),
        "totals-rows": _subtotals,
    }
    for table in raw.parts([places[name] for name in names]):
        rows = Rows(table.rename_columns(names), np.arange(start, start + table.num_rows))
        start += table.num_rows
        if by_hand:
            for code, finder in finders.items():
                matching = finder(rows.table)
                dropped[code] += rows.numbers[matching].tolist()
                rows = rows.kept(~matching)
        yield rows


def _rows_of(table: pa.Table, texts: list[str], padding: str = "") -> NDArray[np.bool_]:
    """The rows that hold these texts, whatever spaces and `padding` surround them."""
    padding += " \t\xa0\ufeff"
    matching = np.ones(table.num_rows, bool)
    for column, text in zip(table.columns, texts, strict=True):
        cells = as_text(column if matching.all() else column.filter(matching))
        matching[matching] = pc.equal(pc.utf8_trim(cells, padding), text.strip(padding)).fill_null(not text).to_numpy()
        if not matching.any():  # usually after the first column
            break
    return matching


def _without_footer(raw: RawFile, rows: Rows, dropped: dict[str, list[int]]) -> Rows:
    def above(number: int) -> Iterator[pa.Table]:
        for part in _filled_rows(raw, [], {code: [] for code in _REASONS}):
            yield part.table.filter(part.numbers < number)

    # A footer can have several lines (total, average, source), and none of them is part of the sums.
    end = len(rows.numbers)
    footer: dict[int, Summary | None] = {}
    for position in range(end - 1, max(end - TAIL_ROWS, 0), -1):
        cells, body = _cells(rows.table, position), rows.table[:position]
        if is_footnote(cells, body[: max(position - TAIL_ROWS, position // 2, 1)]):
            footer[position] = None
        elif (summary := Summary(cells, body)).possible:
            footer[position] = summary
        else:
            break
    for first in sorted(footer):
        lines = {int(rows.numbers[position]): footer[position] for position in range(first, end)}
        if all(line is None or line.evident or line.sums_up(above(min(lines))) for line in lines.values()):
            for number, line in lines.items():
                dropped["totals-rows" if line else "footnote-rows"].append(number)
            return rows[:first]
    return rows


def _subtotals(table: pa.Table) -> NDArray[np.bool_]:
    """Evident totals anywhere in the table, such as a first row or one after each group."""
    labelled = np.zeros(table.num_rows, bool)
    if not any(column.null_count for column in table.columns):
        return labelled
    for column in table.columns[:3]:
        if pa.types.is_string(column.type) and _has_letters(column):
            labelled |= pc.match_substring_regex(column, f"(?i)(^| )({TOTAL})($|[ :])").fill_null(False).to_numpy()
    if not 0 < labelled.sum() <= min(MOST_SUBTOTALS, table.num_rows / 3):
        return np.zeros_like(labelled)
    body = table[-2000:].filter(~labelled[-2000:])
    labelled[labelled] = [
        Summary(_cells(table, position), body).evident for position in np.flatnonzero(labelled).tolist()
    ]
    return labelled


def _has_letters(texts: pa.ChunkedArray) -> bool:
    """A look at the bytes, which is many times as quick as a search."""
    return any(np.frombuffer(chunk.buffers()[2] or b"", np.uint8).max(initial=0) >= ord("A") for chunk in texts.chunks)


def _cells(table: pa.Table, position: int) -> list[str]:
    return [(cell_text(column[position].as_py()) or "").strip() for column in table.columns]


def _checked(raw: RawFile, rows: Rows, names: list[str], notices: list[Notice]) -> Rows:
    if raw.ragged and len(short := np.intersect1d(rows.numbers, list(raw.ragged))):
        raise ragged_row(raw, int(short[0]), raw.ragged[int(short[0])])
    return Rows(rows.table.select(names), rows.numbers, notices)


def ragged_row(raw: RawFile, number: int, values: int) -> UpliftError:
    cause = "The file may be cut off" if values < len(raw.headers) else "A value may hold the separator without quotes"
    return UpliftError(
        f"Row {number} of {raw.name} has {counted(values, 'value')} for {counted(len(raw.headers), 'column')}. {cause}."
        " Correct the row or export the file again; or set source.separator or source.header_row, if they are wrong."
    )
