"""Write a list of customers, a batch at a time."""

import codecs
import math
import re
from collections.abc import Callable, Iterable
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.readers.categories import as_text
from uplift_engine.messages import UpliftError
from uplift_engine.scoring.copies import fits
from uplift_engine.scoring.formulas import escaped

SHEET_ROWS = 1_048_575  # beneath the header
LONG_NUMBER = 1e9  # from about here, Arrow and Excel would show a phone or account number as 4.477e+11
EXCEL_DIGITS = 15
Writer = Callable[[Path, pa.Schema, Iterable[pa.Table]], None]
# What XML cannot hold, and what Excel would take for an escape of it.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def writer_for(target: Path) -> Callable[[Path, Iterable[pa.Table]], None]:
    """A function that writes at least one batch to a path, in the format that the target's suffix names."""
    writers: dict[str, Writer] = {".csv": _csv, ".parquet": _parquet, ".xlsx": _excel}
    if (suffix := target.suffix.lower()) not in writers:
        raise UpliftError(f"The list cannot be written as '{target.name}'. End the name in .csv, .parquet or .xlsx.")

    def write(path: Path, batches: Iterable[pa.Table]) -> None:
        rest = iter(batches)
        first = next(rest)
        writers[suffix](path, first.schema, chain([first], rest))

    return write


def _csv(path: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    from pyarrow import csv

    names = escaped(pa.chunked_array([schema.names])).to_pylist()
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel reads the file in the computer's own code page
        for place, batch in enumerate(batches):
            ids, *others = batch.columns
            columns = [escaped(ids) if pa.types.is_string(ids.type) else ids, *map(_for_csv, others)]
            options = csv.WriteOptions(include_header=not place, batch_size=16_384)
            csv.write_csv(pa.table(columns, names), file, options)


def _for_csv(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column as it is to be written. Text is quoted, so text that is a plain number goes out as a number."""
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), r"( 00:00:00)?\.0+$", "")
    if pa.types.is_floating(column.type) and _has_long_numbers(column):
        column = as_text(column)
    if not pa.types.is_string(column.type):
        return column
    for number in (pa.int64(), pa.float64()):
        if fits(column, number):
            return column.cast(number)
    return escaped(column)


def _has_long_numbers(column: pa.ChunkedArray) -> bool:
    return bool((pc.max(pc.abs(column)).as_py() or 0) >= LONG_NUMBER)


def _parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(path, schema) as file:
        for batch in batches:
            file.write_table(batch)


def _excel(path: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    held = []
    rows = 0
    for batch in batches:
        held.append(batch)
        if (rows := rows + len(batch)) > SHEET_ROWS:
            raise UpliftError(f"A sheet holds {SHEET_ROWS:,} customers, and there are more. Write .csv or .parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Customers")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(schema))}{rows + 1}"
    for place, name in enumerate(schema.names, 1):
        sheet.column_dimensions[get_column_letter(place)].width = max(22 if place == 1 else 14, len(name) + 4)

    def cell(value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            return None
        if isinstance(value, int | float) and abs(value) >= LONG_NUMBER and value == int(value):
            if abs(value) < 10**EXCEL_DIGITS:
                number = WriteOnlyCell(sheet, value)
                number.number_format = "0"
                return number
            value = str(int(value))
        if isinstance(value, date) and value.year < 1900:  # Excel has no earlier dates
            value = str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        text.data_type = "s"
        if value.startswith(("=", "+", "-", "@")):
            text.quotePrefix = True
        return text

    header = [cell(name) for name in schema.names]
    for title in header:
        title.font = Font(bold=True)
    sheet.append(header)
    for part in (part for batch in held for part in batch.to_batches(10_000)):
        for row in zip(*(column.to_pylist() for column in part.columns), strict=True):
            sheet.append([cell(value) for value in row])
    book.save(path)
