"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from uplift_engine.data.readers import limits
from uplift_engine.data.readers.extent import check_extent
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import NoRows, RawFile, pick_sheet, protected, unreadable
from uplift_engine.data.readers.sheet import Merged, open_sheet, unread_sheets

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def open_workbook(path: Path, options: ImportOptions, most_rows: int | None = None) -> RawFile:
    """The largest visible sheet, unless `options` choose another."""
    ods = b""
    zipped = zipfile.is_zipfile(path)
    if zipped:
        with zipfile.ZipFile(path) as archive:
            limits.check_size(path.name, unpacked=sum(entry.file_size for entry in archive.infolist()))
            ods = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            names = tuple(tab.name for tab in tabs)
            shown = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible] or list(names)
            wanted = [pick_sheet(path.name, names, options.sheet)] if options.sheet else shown
            if zipped:
                with zipfile.ZipFile(path) as archive:
                    check_extent(path.name, archive, wanted)
            loaded = (book.get_sheet_by_name(name, load_merged_cells=not ods) for name in wanted)
            sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes()
        raise protected(path.name) if locked else unreadable(path.name, "a workbook") from None
    if not sheets:
        raise NoRows(f"Sheet '{options.sheet}' of {path.name} is empty." if options.sheet else f"{path.name} is empty.")
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    limits.check_size(path.name, sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False, nrows=most_rows, empty_as_none=True)
    merged = _merged_in_ods(ods, sheet.name) if ods else sheet.merged_cell_ranges or ()
    raw = open_sheet(path.name, rows, merged, options, margin=(sheet.start or (0, 0))[1])
    raw.sheets = names
    raw.sheet = sheet.name
    raw.notices += unread_sheets(raw, {sheet.name: sheet.width for sheet in sheets})
    return raw


def _merged_in_ods(content: bytes, sheet: str) -> Iterator[Merged]:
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
