"""Read a suppression list: every row of every sheet.

A campaign file's reader may take a row for a heading, a total or a footnote. Here that would lose someone who opted
out, so the cells are read as they are stored, and a row is left out only where it names nobody.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.readers.formats import opened
from uplift_engine.data.readers.options import SUFFIXES, ImportOptions
from uplift_engine.data.readers.raw import NoRows, RawFile
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.records import Flags
from uplift_engine.scoring import spellings
from uplift_engine.scoring.identifiers import name_key, names_a_customer, names_a_phone, names_an_identifier
from uplift_engine.scoring.inputs import cells_as_text
from uplift_engine.scoring.spellings import flags, matches

HEADING_ROWS = 20  # how far down the column names are looked for
FOOTER_ROWS = 5
EXACT_DIGITS = 15  # of a number in Excel, SAS or SPSS

_EVERY_ROW = ImportOptions(header_row=0, decimal="point")
_NUMBERED_NAME = re.compile(r"(column|col|var|field|unnamed|v|f|e?-?mail|phone|tel|mobile|id)[_: ]*\d")
_YEAR_OR_DAY = re.compile(r"\b((19|20)\d\d|\d\d?)\b")
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_NAMES_NOBODY = r"^([-=_*+ ]+|e-?mail|phone|mobile|(customer[_ ]?)?id)$"  # a ruled line, or a heading further down
_FOOTER = re.compile(r"\(?[\d,]+ (rows?|row\(s\)|records)\b[^@]*|(grand )?(total|count):?[\d,. ]*|end of \w+")


@dataclass(frozen=True, eq=False)
class ListColumn:
    """A column of a suppression list. Its cells are `written` as in the file, and `plain` for matching."""

    header: str
    written: pa.Array
    plain: pa.Array
    rounded: bool  # it is stored as numbers that are too long to be exact

    @property
    def filled(self) -> Flags:
        return flags(pc.not_equal(self.plain, ""))


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table of a suppression list. `heading` holds the plain cells of its titles and column names."""

    file: str
    tab: str | None  # where the file has several
    columns: tuple[ListColumn, ...]
    heading: tuple[str, ...]
    warnings: tuple[Notice, ...] = ()  # of the reader, such as a doubtful encoding

    @property
    def title(self) -> str:
        if not self.tab:
            return self.file
        part = "file" if self.file.lower().endswith(".zip") else "sheet"
        return f"{part} '{self.tab}' of {self.file}"

    @property
    def filled(self) -> Flags:
        """The rows that hold anything."""
        return np.any([column.filled for column in self.columns], axis=0) if self.columns else np.zeros(0, bool)


def sheets_of(path: Path, customer_names: Collection[str]) -> Iterator[Sheet]:
    """Each sheet of a workbook, hidden ones too, each file of a zip archive or a folder, or else the one table."""
    names = {name_key(name) for name in customer_names} - {""}
    if path.is_file():
        yield from _sheets_of_file(path, names)
        return
    files = [file for file in sorted(path.rglob("[!._]*")) if file.is_file() and file.stat().st_size]
    if not files:
        raise UpliftError(
            f"There is no suppression list {path}. Choose it again. If the project was saved with it and it no longer "
            "applies, remove it (--set scoring.suppress=)."
        )
    for file in files:
        for sheet in _sheets_of_file(file, names):
            yield replace(sheet, warnings=tuple(own for own in sheet.warnings if own.code != "lone-part"))


def _sheets_of_file(path: Path, names: set[str]) -> Iterator[Sheet]:
    with opened(path, _EVERY_ROW, most_rows=HEADING_ROWS) as raw:
        tabs = raw.sheets if len(raw.sheets) > 1 else (None,)
        if path.suffix.lower() == ".zip" and raw.separator:
            _require_only_text(path, raw.sheets)
        if path.suffix.lower() in (".xlsx", ".xlsm") and is_zipfile(path):
            _require_calculated(path)
    for tab in tabs:
        try:
            yield _read(path, tab, names)
        except NoRows:
            if tab is None:
                raise


def _read(path: Path, tab: str | None, names: set[str]) -> Sheet:
    """One table. In a text file of one column, neither the spaces of +44 7700 972251 nor a stray comma separate."""
    options = _EVERY_ROW.model_copy(update={"sheet": tab})
    with opened(path, options) as raw:
        if raw.separator is None or (raw.separator != " " and len(raw.names) > 1):
            return _sheet(raw, tab, names)
    with opened(path, options.model_copy(update={"separator": "tab"})) as raw:
        return _sheet(raw, tab, names)


def _require_only_text(archive: Path, read: Collection[str]) -> None:
    """Only the text files of a zip archive can be read, and a workbook beside them would be passed over."""
    with ZipFile(archive) as opened_archive:
        members = [name for name in opened_archive.namelist() if not PureWindowsPath(name).name.startswith(".")]
    if unread := [name for name in members if name.lower().endswith(SUFFIXES) and name not in read]:
        raise UpliftError(f"{archive.name} also holds {listing(unread)}. Unpack it, and give each file as a list.")


def _require_calculated(workbook: Path) -> None:
    """A formula that a script wrote, such as ="00123", reads as blank until a spreadsheet has run it."""
    with ZipFile(workbook) as archive:
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        if any(_UNCALCULATED.search(archive.read(name)) for name in sheets):
            raise UpliftError(f"{workbook.name} has formulas without their values. Open it in Excel, and save it.")


def _sheet(raw: RawFile, tab: str | None, names: set[str]) -> Sheet:
    tab = tab and PureWindowsPath(tab).name  # an archive may keep the folders of the disk that it was made on
    parts = list(raw.parts(list(range(len(raw.names)))))
    if not any(map(len, parts)):
        return Sheet(raw.name, tab, (), ())
    stored = pa.concat_tables(parts, promote_options="permissive").columns
    written = [cells_as_text(cells).combine_chunks() for cells in stored]
    plain = [spellings.plain(cells) for cells in written]
    kept = np.ones(len(plain[0]), bool)
    headers = raw.headers
    heading: list[str] = []
    if not any(headers):  # a text file or a sheet, where the names are a row like any other
        top = _rows(plain, 0, HEADING_ROWS)
        header_row = _header_row(top, names)
        if header_row is not None:
            headers = [cells[header_row].as_py() or "" for cells in written]
            heading = [cell for row in top[: header_row + 1] for cell in row if cell]
            kept[: header_row + 1] = False
            kept &= ~np.all([flags(pc.equal(cells, cells[header_row])) for cells in plain], axis=0)  # stacked lists
        kept[_footer(plain)] = False
    columns = []
    for header, cells, texts, keys in zip(headers, stored, written, plain, strict=True):
        keys = pc.if_else(matches(keys, _NAMES_NOBODY), "", keys)
        column = ListColumn(header.strip(), texts.filter(kept), keys.filter(kept), _rounded(cells, raw))
        if column.filled.any():
            columns.append(column)
    warnings = tuple(notice for notice in raw.notices if notice.level == "warning" and notice.code != "sheet")
    return Sheet(raw.name, tab, tuple(columns), tuple(heading), warnings)


def _rows(columns: list[pa.Array], start: int, count: int) -> list[tuple[str, ...]]:
    return list(zip(*(cells.slice(start, count).to_pylist() for cells in columns), strict=True))


def _header_row(top: list[tuple[str, ...]], names: set[str]) -> int | None:
    """The row of column names, which is among the rows above the first evident entry."""
    above = []
    for number, row in enumerate(top):
        if any(name_key(cell) not in names and is_evident_entry(cell) for cell in row):
            break
        if any(row):
            above.append(number)
    if not above:
        return None
    evidence = {number: sum(_as_a_name(cell, names) for cell in top[number]) for number in above}
    if any(evidence.values()):
        return max(reversed(above), key=evidence.__getitem__)
    if above[-1] == max(number for number, row in enumerate(top) if any(row)):
        return None  # all are words, such as people's names, so the first is no different
    widest = max(sum(map(bool, top[number])) for number in above)
    wide = [number for number in above if sum(map(bool, top[number])) == widest]
    under_a_gap = [number for number in wide if number > above[0] and not any(top[number - 1])]
    return (under_a_gap or wide)[0]


def is_evident_entry(cell: str) -> bool:
    """Whether a plain cell has an @ or a number, other than the date in a title or the 2 of `phone2`."""
    if "@" in cell:
        return True
    if _NUMBERED_NAME.fullmatch(cell) or matches(pa.array([cell]), spellings.DATE)[0]:
        return False
    if " " in cell and re.match(r"\W*[^\W\d]", cell):
        cell = _YEAR_OR_DAY.sub("", cell)
    return any(map(str.isdigit, cell))


def _as_a_name(cell: str, names: set[str]) -> int:
    """How sure it is that a cell is a column's name: 2 if the customers' file has it, 1 if it sounds like one."""
    if name_key(cell) in names:
        return 2
    sounds = bool(re.search(r"mail|name\b|address", cell))
    sounds = sounds or names_an_identifier(cell) or names_a_customer(cell) or names_a_phone(cell)
    return int(sounds and len(cell.split()) <= 3)


def _footer(columns: list[pa.Array]) -> list[int]:
    """The last rows, where they count the others, as `(25 rows affected)` does."""
    start = max(len(columns[0]) - FOOTER_ROWS, 0)
    found = []
    for number, row in reversed(list(enumerate(_rows(columns, start, FOOTER_ROWS), start))):
        text = " ".join(filter(None, row))
        if text and not _FOOTER.fullmatch(text):
            break
        found.append(number)
    return found


def _rounded(cells: pa.ChunkedArray, raw: RawFile) -> bool:
    """Whether a column holds numbers with more digits than their program keeps."""
    if pa.types.is_floating(cells.type):
        return bool((pc.max(pc.abs(cells)).as_py() or 0) >= 10.0**EXACT_DIGITS)
    if raw.sheet is None or raw.separator is not None:
        return False
    # Under a row of names, a sheet's numbers arrive as text, and only their last digits show what they were.
    texts = cells_as_text(cells).combine_chunks()
    long = texts.filter(matches(texts, rf"^[1-9]\d{{{EXACT_DIGITS},30}}$")).to_pylist()
    return len(long) > 2 and all(map(_could_be_rounded, long))


def _could_be_rounded(digits: str) -> bool:
    """Whether a long number ends in Excel's zeros, or is one of the few that a float of its size can hold."""
    number = int(digits)
    return not digits[EXACT_DIGITS:].strip("0") or (number > 2**53 and int(float(number)) == number)
