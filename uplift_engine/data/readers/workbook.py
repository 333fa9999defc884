"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from uplift_engine.data.readers import limits
from uplift_engine.data.readers.categories import cell_text
from uplift_engine.data.readers.frames import from_cells
from uplift_engine.data.readers.header import HEAD_ROWS, place_header
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile, pick_sheet, protected, unreadable
from uplift_engine.messages import Notice, UpliftError, listing

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def open_workbook(path: Path, options: ImportOptions, most_rows: int | None = None) -> RawFile:
    ods = b""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(path, archive)
            ods = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            names = tuple(tab.name for tab in tabs)
            shown = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible] or names
            wanted = [pick_sheet(path.name, names, options.sheet)] if options.sheet else shown
            loaded = (book.get_sheet_by_name(name, load_merged_cells=not ods) for name in wanted)
            sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes()
        raise protected(path.name) if locked else unreadable(path.name, "a workbook") from None
    if not sheets:
        raise UpliftError(
            f"Sheet '{options.sheet}' of {path.name} is empty." if options.sheet else f"{path.name} is empty."
        )
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    limits.check_size(path.name, sheet.height, sheet.width)
    left = (sheet.start or (0, 0))[1]
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=most_rows, empty_as_none=True)
    raw = RawFile(path.name, [], lambda _: iter([table]), sheets=names, sheet=sheet.name)
    head = [[cell_text(cell) or "" for cell in row[left:]] for row in rows[: HEAD_ROWS + (options.header_row or 0)]]
    skipped = place_header(raw, head, options.header_row)
    raw.headers = raw.headers or [""] * len(head[0])
    merged = _merged_in_ods(ods, sheet.name) if ods else sheet.merged_cell_ranges or ()
    for (top, place), (bottom, right) in merged:  # a cell merged over several customers holds the value of each
        if skipped <= top < len(rows) and place == right < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[place] = rows[top][place]
    columns = list(zip(*rows[skipped:], strict=True))[left:] or [()] * len(raw.headers)
    named = zip(raw.names, columns, strict=True)
    table = pa.table({name: from_cells(cells, raw.name, name, options) for name, cells in named})
    if len(sheets) > 1:
        others = [other for other in sheets if other is not sheet]
        unread = listing([other.name for other in others])
        text = f"Sheet '{sheet.name}' of {path.name} was read, and not {unread}. source.sheet chooses another."
        alike = any(other.width == sheet.width for other in others)
        raw.notices.append(Notice(code="sheet", text=text, level="warning" if alike else "note"))
    return raw


def _merged_in_ods(content: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The first and last cell of each merged range, which calamine does not give for this format."""
    if not re.search(rb'number-rows-spanned="(?!1")', content):
        return
    wanted, top, below, left = False, 0, 0, 0
    for _, element in iterparse(io.BytesIO(content), ("start",)):
        if element.tag == f"{_ODS}table":
            wanted, below = element.get(f"{_ODS}name") == sheet, 0
        elif element.tag == f"{_ODS}table-row":
            top, below, left = below, below + _span(element, "rows-repeated"), 0
        elif element.tag in (f"{_ODS}table-cell", f"{_ODS}covered-table-cell"):
            if wanted and (down := _span(element, "rows-spanned") - 1):
                yield (top, left), (top + down, left + _span(element, "columns-spanned") - 1)
            left += _span(element, "columns-repeated")


def _span(element: Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Before loading: one stray cell in a far corner makes a sheet too large to hold."""
    limits.check_size(path.name, unpacked=sum(entry.file_size for entry in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            columns = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > limits.MAX_WORKBOOK_CELLS:
                raise UpliftError(
                    f"A sheet of {path.name} reaches cell {(corner[1] + corner[2]).decode()}; the limit is "
                    f"{limits.MAX_WORKBOOK_CELLS:,} cells. Delete unused rows and columns, or save it as CSV."
                )
