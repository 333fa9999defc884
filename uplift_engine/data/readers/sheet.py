"""A grid of cells that someone laid out by hand: a sheet of a workbook, or a table of a web page."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from uplift_engine.data.readers.categories import cell_text
from uplift_engine.data.readers.frames import from_cells
from uplift_engine.data.readers.header import HEAD_ROWS, place_header
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.messages import Notice, listing

Corner = tuple[int, int]  # row and column, counted from 0
Merged = tuple[Corner, Corner]  # the first and the last cell of a merged range


def open_sheet(
    name: str, rows: list[list[Any]], merged: Iterable[Merged], options: ImportOptions, margin: int = 0
) -> RawFile:
    """The table in these rows, which are all as long. The first `margin` columns are empty."""
    raw = RawFile(name, [], lambda _: iter([table]))
    head = [[cell_text(cell) or "" for cell in row[margin:]] for row in rows[: HEAD_ROWS + (options.header_row or 0)]]
    skipped = place_header(raw, head, options.header_row)
    raw.headers = raw.headers or [""] * len(head[0])
    for (top, left), (bottom, right) in merged:  # a cell merged over several customers holds the value of each
        if skipped <= top < len(rows) and left == right < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns = list(zip(*rows[skipped:], strict=True))[margin:] or [()] * len(raw.headers)
    named = zip(raw.names, columns, strict=True)
    table = pa.table({name: from_cells(cells, raw.name, name, options) for name, cells in named})
    return raw


def unread_sheets(raw: RawFile, widths: dict[str, int]) -> list[Notice]:
    """A notice of the other filled sheets. It warns if one is as wide as that read, and so may hold more customers."""
    others = [name for name in widths if name != raw.sheet]
    if not others:
        return []
    text = f"Sheet '{raw.sheet}' of {raw.name} was read, and not {listing(others)}. source.sheet chooses another."
    alike = any(widths[name] == widths[str(raw.sheet)] for name in others)
    return [Notice(code="sheet", text=text, level="warning" if alike else "note")]
