"""How a delimited text file separates and quotes its values."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from uplift_engine.data.readers.header import HEAD_ROWS
from uplift_engine.data.readers.headings import is_figure
from uplift_engine.data.readers.options import SEPARATORS
from uplift_engine.messages import UpliftError

LEAST_AGREEMENT = 0.2  # a character that cuts fewer of the rows alike is only punctuation
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    """A separator, and the habits that go with it."""

    separator: str
    padded: bool  # spaces follow a separator
    columns: int = 0  # a line that is quoted as a whole is a row if it holds this many values

    def rows(self, text: str) -> Iterator[list[str]]:
        """The cells of each row."""
        for row in self._reader(text):
            inner = self._unquoted(row)
            yield inner if len(inner) == self.columns else row

    def with_standard_quotes(self, block: bytearray) -> bytearray:
        r"""The block with "" inside values where Spark and MySQL write \". A value such as "C:\" stays as it is."""
        if b"\\" not in block or b'\\"' not in block or self._is_well_quoted(block):
            return block
        doubled = bytearray(re.sub(rb"\\.", lambda pair: b'""' if pair[0] == b'\\"' else pair[0], block))
        return doubled if self._is_well_quoted(doubled) else block

    def with_quoted_lines(self, head: str) -> "Dialect":
        """The dialect that also reads a table which a spreadsheet held in one column, and so quoted line by line."""
        rows = [self._unquoted(row) for row in islice(self._reader(head), HEAD_ROWS) if any(row)]
        if not rows:
            return self
        columns = Counter(map(len, rows)).most_common(1)[0][0]
        names = next(row for row in rows if len(row) == columns)
        under_one_name = columns == 2 and names is not rows[0]
        if under_one_name or any(map(is_figure, names)):  # one column, of values such as "1,5"
            return self
        return replace(self, columns=columns)

    def _reader(self, text: str, strict: bool = False) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict)

    def _unquoted(self, row: list[str]) -> list[str]:
        """The values inside a row of one cell, unless it is prose such as "Smith, John"."""
        if len(row) != 1 or self.separator == " ":
            return row
        inner = next(self._reader(row[0]), row)
        is_prose = row[0].count(f"{self.separator} ") == row[0].count(self.separator)
        return row if is_prose else inner

    def _is_well_quoted(self, block: bytearray) -> bool:
        try:
            for _ in self._reader(block.decode(), strict=True):
                pass
        except csv.Error:
            return False
        return True


def find_dialect(head: str, chosen: str | None) -> Dialect:
    """The dialect of a file that starts with `head`. `chosen` is the separator that the user gave, if any."""
    separator = _named_separator(chosen) if chosen else _likeliest_separator(head)
    padded = separator == " " or (f'{separator} "' in head and f'{separator}"' not in head)
    return Dialect(separator, padded).with_quoted_lines(head)


def _named_separator(chosen: str) -> str:
    by_name = {name.lower(): mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}
    separator = by_name.get(chosen.lower(), chosen)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise UpliftError(f"The separator must be one character, such as ; or the word tab, not '{chosen}'.")
    return separator


def _likeliest_separator(head: str) -> str:
    """The one that gives the most rows the same number of cells. csv.Sniffer is misled by titles and decimal commas."""
    if declared := re.match(r'"?sep=([,;|\t])', head):
        return declared[1]
    agreement = {separator: _agreement(head, separator) for separator in "\t;|,"}
    best = max(agreement, key=lambda separator: agreement[separator])
    if agreement[best] >= LEAST_AGREEMENT:
        return best
    first_line = head.partition("\n")[0].strip()
    several_names = first_line.count(" ") > 1 or '" "' in first_line
    if several_names and _agreement(head, " ") >= 1:
        return " "
    return ","


def _agreement(head: str, separator: str) -> float:
    """The share of the rows that this separator cuts into the commonest number of cells."""
    dialect = Dialect(separator, padded=True).with_quoted_lines(head)
    rows = [row for row in islice(dialect.rows(head), HEAD_ROWS) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, alike = widths.most_common(1)[0]
    agreeing = float(alike)
    ends_rows = any(len(row) == width and not row[-1] for row in rows)
    if len(rows[0]) == width - 1 or (ends_rows and widths[width - 1]):
        agreeing += 1  # the names have no cell for R's row names, or for what follows the last separator
    if widths[width + 1]:
        agreeing += 0.1  # breaks a tie, where a separator ends only the row of names
    return agreeing / len(rows)
