"""Delimited text: find the names, and cut the rows into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from uplift_engine.data.readers.columns import CODE_NAME
from uplift_engine.data.readers.dialect import Dialect, find_dialect
from uplift_engine.data.readers.header import HEAD_ROWS, place_header
from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.data.readers.rows import ragged_row
from uplift_engine.data.readers.text import TextFile, count
from uplift_engine.messages import Notice, UpliftError

BLOCKS_IN_PART = 8


def open_delimited(file: TextFile, start: bytearray, options: ImportOptions) -> RawFile:
    """The table in a text file, whose first block is `start`."""
    lines = start.splitlines(keepends=True)
    head = bytearray().join(lines[: 2 * HEAD_ROWS + (options.header_row or 0)])
    dialect = find_dialect(head.decode(), options.separator)
    text = dialect.with_standard_quotes(head).decode()
    rows = list(islice(dialect.rows(text), HEAD_ROWS + (options.header_row or 0)))
    if rows and re.fullmatch(r"sep=.?", dialect.separator.join(rows[0])):
        rows[0] = []
    raw = RawFile(file.path.name, [], lambda _: _parts(raw, file, dialect, skipped, width), notices=file.notices)
    skipped = place_header(raw, rows, options.header_row)
    body = [row for row in rows[skipped:] if any(row)]
    if _has_row_names(raw, body, dialect, text):
        raw.headers.insert(0, "")
        said = f"Each row of {raw.name} starts with a row name, as R writes them. That column is '{raw.names[0]}'."
        raw.notices.append(Notice(code="row-names", text=said))
    # A separator may end every row, or only the row of names.
    widths = Counter(map(len, body))
    width = max(widths, key=widths.__getitem__, default=1)
    while len(raw.headers) > width and not raw.headers[-1]:
        raw.headers.pop()
    raw.headers = raw.headers or [""] * width
    check_size(raw.name, columns=len(raw.headers))
    raw.separator = dialect.separator
    raw.encoding = file.encoding
    raw.least_bytes = file.size * 2 // 3  # the first rows may be shorter, or pack tighter, than the rest
    raw.least_rows = raw.least_bytes * len(lines) // len(start)
    return raw


def _has_row_names(raw: RawFile, body: list[list[str]], dialect: Dialect, text: str) -> bool:
    """Whether each row starts with a value that has no column name, as in R's write.table.

    The extra value could also be the last, or come from a separator inside a value. Where the file does not rule that
    out it is refused, since every column would get its neighbour's name.
    """
    if not raw.headers or {len(row) for row in body} != {len(raw.headers) + 1}:
        return False
    if 2 * sum(bool(row[-1].strip()) for row in body) <= len(body):  # a separator ends the rows
        return False
    row_names = [row[0] for row in body]
    distinct = len(set(row_names)) == len(body)
    quoted = all(f'"{name}"{dialect.separator}' in text for name in row_names)
    numbered = row_names == [str(number) for number in range(1, len(body) + 1)]
    ids_would_repeat = CODE_NAME.search(raw.headers[0]) and 2 * len({row[1] for row in body}) <= len(body)
    if distinct and not ids_would_repeat and (quoted or (numbered and dialect.separator != ",")):
        return True
    raise UpliftError(
        f"Row {raw.first_row} of {raw.name} and those after it have {len(raw.headers) + 1} values for "
        f"{len(raw.headers)} columns. A column may lack its name, as R's row names do, or a value may hold the "
        "separator without quotes. Add the name or export the file again; or set source.separator or "
        "source.header_row, if they are wrong."
    )


def _parts(raw: RawFile, file: TextFile, dialect: Dialect, skipped: int, width: int) -> Iterator[pa.Table]:
    columns = len(raw.headers)
    number = raw.first_row

    def parse(block: bytearray) -> pa.Table | None:
        return None if dialect.padded else _regular(block, dialect.separator, max(width, columns))

    blocks = map(dialect.with_standard_quotes, file.blocks(min(columns // 200 + 1, 4)))
    tables = []
    for block, table in _ahead(_without_top(blocks, skipped, dialect), parse):
        if table is None or any(extra.null_count < len(extra) for extra in table.columns[columns:]):
            table = _irregular(raw, dialect.rows(block.decode()), number)
        if b'"' in block:
            _check_quotes(raw, table, block, number)
        raw.encoding = file.encoding
        number += table.num_rows
        tables.append(table.select(range(columns)))
        if len(tables) == BLOCKS_IN_PART:
            yield pa.concat_tables(tables)
            tables = []
    if tables:
        yield pa.concat_tables(tables)


def _without_top(blocks: Iterator[bytearray], skipped: int, dialect: Dialect) -> Iterator[bytearray]:
    for block in blocks:
        if skipped:
            lines = block[: 2 << 20].splitlines(keepends=True)
            texts = map(bytearray.decode, lines)
            above = csv.reader(texts, delimiter=dialect.separator, skipinitialspace=dialect.padded)
            skipped -= len(list(islice(above, skipped)))
            del block[: sum(map(len, lines[: above.line_num]))]
        if block:
            yield block


def _ahead(blocks: Iterator[bytearray], parse: Callable[[bytearray], pa.Table]) -> Iterator[tuple[bytearray, pa.Table]]:
    """Each block with its table, in order, while other threads parse the next few."""
    threads = min(pa.cpu_count(), 8)
    with ThreadPoolExecutor(threads) as pool:
        started = ((block, pool.submit(parse, block)) for block in blocks)
        waiting = deque(islice(started, threads + 1))
        while waiting:
            block, table = waiting.popleft()
            yield block, table.result()
            waiting.extend(islice(started, 1))


def _regular(block: bytearray, separator: str, width: int) -> pa.Table | None:
    """The fast path: every row has the same number of cells."""
    names, quoted = [str(place) for place in range(width)], b'"' in block
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator, quote_char=quoted and '"', newlines_in_values=quoted, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _irregular(raw: RawFile, cells: Iterator[list[str]], first: int) -> pa.Table:
    """Short rows are padded and noted: they are an error, unless they turn out to be totals or footnotes."""
    rows, width = list(cells), len(raw.headers)
    for number, row in enumerate(rows, first):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise ragged_row(raw, number, len(row))
        if len(row) < width:
            raw.ragged[number] = len(row)
            row += [""] * (width - len(row))
    return pa.table({str(at): pa.array([row[at] or None for row in rows], pa.string()) for at in range(width)})


def _check_quotes(raw: RawFile, table: pa.Table, block: bytearray, first: int) -> None:
    """A quote that is never closed swallows the rows after it, or shows that the file is cut off."""
    row, separator = -1, str(raw.separator)
    if count(block, "\n") > table.num_rows:
        swallowed = rf"\n([^\n{separator}]*[{separator}]){{{min(max(table.num_columns - 1, 2), 500)}}}"
        for column in table.columns:
            if pc.any(broken := pc.match_substring(column, "\n")).as_py():
                suspects = pc.match_substring_regex(pc.if_else(broken, column, None), swallowed + r"[^\n]*\n")
                row = max(row, pc.index(suspects, True).as_py())
    opening = b'"' + (table.columns[-1][-1].as_py() or "").replace('"', '""').encode()
    if row < 0 and block.endswith(separator.encode() + opening) and count(block, '"') % 2:
        row = table.num_rows - 1
    if row >= 0:
        raise UpliftError(
            f"Row {first + row} of {raw.name} opens a quote that it does not close. The file may be cut off. "
            "Correct the row, or export the file again."
        )
