"""How far the sheets of an .xlsx workbook reach. A sheet is loaded as a whole rectangle, empty cells included."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from uplift_engine.data.readers import limits
from uplift_engine.messages import UpliftError

MOST_SPARE_CELLS = 2_000_000  # in empty rows and columns; each takes about 45 bytes to load
LEAST_CELL_BYTES = 10  # of XML: a smaller sheet cannot fill the range that it declares
_CHUNK_BYTES = 1 << 22
_DECLARED = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def check_extent(name: str, archive: zipfile.ZipFile, sheets: list[str]) -> None:
    """Refuse, before they are loaded, sheets that are too large or that a stray cell in a far corner makes so."""
    for sheet, entry in _sheet_entries(archive):
        if sheet in sheets and not _is_evidently_compact(archive, entry):
            _check_cells(f"Sheet '{sheet}' of {name}", _filled_cells(archive, entry))


def _sheet_entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Each sheet's name and its XML. Workbooks of other formats have none."""
    entries = {PurePosixPath(entry.filename).name: entry for entry in archive.infolist()}
    if "workbook.xml" not in entries or "workbook.xml.rels" not in entries:
        return
    links = ElementTree.fromstring(archive.read(entries["workbook.xml.rels"]))
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    for sheet in ElementTree.fromstring(archive.read(entries["workbook.xml"])).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if entry := entries.get(targets.get(link, "")):
            yield sheet.get("name", ""), entry


def _is_evidently_compact(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    """Whether the declared range spares a look at every cell. It may be absent, or count cells with only a format."""
    with archive.open(entry) as xml:
        corner = _DECLARED.search(xml.read(4096))
    if not corner:
        return False
    columns = _column_number(corner[1])
    cells = columns * int(corner[2])
    plausible = max(MOST_SPARE_CELLS, entry.file_size // LEAST_CELL_BYTES)
    return columns <= limits.MAX_COLUMNS and cells <= min(plausible, limits.MAX_WORKBOOK_CELLS)


def _filled_cells(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[tuple[bytes, bytes]]:
    """The column letters and the row number of each cell that holds something."""
    rest = b""
    with archive.open(entry) as xml:
        while chunk := xml.read(_CHUNK_BYTES):
            whole_rows, _, rest = (rest + chunk).rpartition(b"row>")
            yield from _FILLED_CELL.findall(whole_rows)


def _check_cells(sheet: str, cells: Iterator[tuple[bytes, bytes]]) -> None:
    lowest: dict[bytes, bytes] = {}  # each column's last filled row
    rows = set()
    for letters, row in cells:
        lowest[letters] = row
        rows.add(row)
    if not rows:
        return
    last_column = max(lowest, key=_column_number)
    longest_column = max(lowest, key=lambda letters: int(lowest[letters]))
    width = _column_number(last_column)
    height = int(lowest[longest_column])
    far_columns = []
    if height > 2 * len(rows):
        far_columns.append(longest_column)
    if width > 2 * len(lowest) and last_column not in far_columns:
        far_columns.append(last_column)
    spare = width * height - len(lowest) * len(rows)
    if far_columns and (spare > MOST_SPARE_CELLS or width > limits.MAX_COLUMNS):
        far_cells = " and ".join((letters + lowest[letters]).decode() for letters in far_columns)
        raise UpliftError(
            f"{sheet} has a value in cell {far_cells}, far from its table. Delete the rows and columns outside the "
            "table, and save the workbook again."
        )
    if width * height > limits.MAX_WORKBOOK_CELLS:
        raise UpliftError(
            f"{sheet} reaches cell {last_column.decode()}{height}; the limit is {limits.MAX_WORKBOOK_CELLS:,} cells. "
            "Delete unused rows and columns, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
