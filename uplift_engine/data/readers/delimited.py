"""Delimited text: find the separator, and cut the rows into cells."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path, PureWindowsPath

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from uplift_engine.data.readers.header import HEAD_ROWS, place_header
from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.options import SEPARATORS, ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.data.readers.rows import ragged_row
from uplift_engine.data.readers.text import TextFile, count
from uplift_engine.messages import Notice, UpliftError

BLOCKS_IN_PART = 8
csv.field_size_limit(2**31 - 1)
_NOT_A_TABLE = re.compile(r'\s*(%PDF|\{\\rtf|<[?!]|<html|<table|[\[{]\s*[{"\[])', re.IGNORECASE)


def open_text(path: Path, options: ImportOptions, zipped: bool) -> RawFile:
    file = TextFile(path, options.encoding)
    if zipped:
        file.choose_member(options.sheet)
    lines = next(file.blocks(1 / 2), b"").splitlines(keepends=True)
    head = b"".join(lines[: 2 * HEAD_ROWS + (options.header_row or 0)]).decode()
    if _NOT_A_TABLE.match(head) or len(re.findall(r"[\x00-\x08\x0e-\x19]", head[:4000])) > len(head[:4000]) / 50:
        raise UpliftError(
            f"{path.name} is not a table in a known format. Save the data as CSV or as an Excel workbook."
        )
    separator = _separator(head, options.separator)
    padded = separator == " " or (f'{separator} "' in head and f'{separator}"' not in head)
    rows = list(islice(_cells(head, separator, padded), HEAD_ROWS + (options.header_row or 0)))
    if rows and re.fullmatch(r"sep=.?", separator.join(rows[0])):
        rows[0] = []
    raw = RawFile(path.name, [], lambda _: _parts(raw, file, skipped, width, padded), separator=separator)
    skipped = place_header(raw, rows, options.header_row)
    # A separator may end every row, or only the row of names.
    widths = Counter(len(row) for row in rows[skipped:] if any(row))
    width = max(widths, key=widths.__getitem__, default=1)
    while len(raw.headers) > width and not raw.headers[-1]:
        raw.headers.pop()
    raw.headers = raw.headers or [""] * width
    check_size(raw.name, columns=len(raw.headers))
    raw.encoding, raw.sheets, raw.sheet = file.encoding, file.members, file.member
    raw.least_bytes = file.size * 2 // 3  # the first rows may be shorter, or pack tighter, than the rest
    raw.least_rows = raw.least_bytes * len(lines) // sum(map(len, lines))
    if len(file.members) > 1 and not options.sheet:
        # An archive may keep the folders of the disk that it was made on.
        chosen = PureWindowsPath(str(file.member)).name
        others = tuple(member for member in file.members if member != file.member)
        text = f"Only '{chosen}' of the {len(file.members)} files in {raw.name} was read. source.sheet chooses another."
        raw.notices.append(Notice(code="sheet", text=text, level="warning", examples=others))
    return raw


def _cells(text: str, separator: str, padded: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)


def _separator(head: str, chosen: str | None) -> str:
    """The one that gives the most rows the same number of cells. csv.Sniffer is misled by titles and decimal commas."""
    if chosen:
        chosen = {"\\t": "\t", **{name.lower(): mark for mark, name in SEPARATORS.items()}}.get(chosen.lower(), chosen)
        if len(chosen) != 1 or not chosen.isascii() or chosen in '"\r\n':
            raise UpliftError(f"The separator must be one character, such as ; or the word tab, not '{chosen}'.")
        return chosen
    if declared := re.match(r'"?sep=([,;|\t])', head):
        return declared[1]

    def agreeing(separator: str) -> float:
        rows = [row for row in islice(_cells(head, separator, True), HEAD_ROWS) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, alike = widths.most_common(1)[0] if widths else (0, 0)
        ended = any(len(row) == width and not row[-1] for row in rows)
        return (alike + ended * bool(widths[width - 1]) + 0.1 * bool(widths[width + 1])) / max(len(rows), 1)

    scores = {separator: agreeing(separator) for separator in "\t;|,"}
    best = max(scores, key=lambda separator: scores[separator])
    if scores[best] < 0.2:
        return " " if agreeing(" ") >= 1 and head.partition("\n")[0].strip().count(" ") > 1 else ","
    return best


def _parts(raw: RawFile, file: TextFile, skipped: int, width: int, padded: bool) -> Iterator[pa.Table]:
    separator, columns, number = str(raw.separator), len(raw.headers), raw.first_row
    blocks = _without_top(file.blocks(min(columns // 200 + 1, 4)), skipped, separator, padded)
    tables = []
    for block, table in _ahead(
        blocks, lambda block: None if padded else _regular(block, separator, max(width, columns))
    ):
        if table is None or any(extra.null_count < len(extra) for extra in table.columns[columns:]):
            table = _irregular(raw, _cells(block.decode(), separator, padded), number)
        if b'"' in block:
            _check_quotes(raw, table, block, number)
        raw.encoding, number = file.encoding, number + table.num_rows
        tables.append(table.select(range(columns)))
        if len(tables) == BLOCKS_IN_PART:
            yield pa.concat_tables(tables)
            tables = []
    if tables:
        yield pa.concat_tables(tables)


def _without_top(blocks: Iterator[bytearray], skipped: int, separator: str, padded: bool) -> Iterator[bytearray]:
    for block in blocks:
        if skipped:
            lines = block[: 2 << 20].splitlines(keepends=True)
            above = csv.reader(map(bytearray.decode, lines), delimiter=separator, skipinitialspace=padded)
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
