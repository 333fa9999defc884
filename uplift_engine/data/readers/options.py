"""How a data file is read. Everything is worked out from the file unless it is set here."""

from typing import Literal

from uplift_engine.data.readers.encodings import CODE_PAGES
from uplift_engine.options import Options, option

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".psv")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TEXT_SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, ".gz", ".zip")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LABELLED_SUFFIXES = (".sas7bdat", ".xpt", ".sav", ".zsav", ".dta")
PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES + LABELLED_SUFFIXES + PARQUET_SUFFIXES

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
ENCODINGS = ("utf-8", "utf-16", *CODE_PAGES, "mac-roman")


class ImportOptions(Options):
    sheet: str | None = option(
        None, "Sheet", "The sheet of a workbook, or the file in a zip archive. By default, the largest."
    )
    catalog: str | None = option(
        None,
        "SAS format catalog",
        "The .sas7bcat file with the value labels. By default, one of the same name, or the only one in the folder.",
        advanced=True,
    )
    separator: str | None = option(None, "Separator", "The character between the values of a text file, or `tab`.")
    encoding: str | None = option(
        None, "Encoding", "The character set, such as cp1250. By default, it is worked out from the letters."
    )
    header_row: int | None = option(
        None, "Header row", "The row with the column names, counted from 1. 0 means that there is none.", ge=0
    )
    decimal: Literal["point", "comma"] | None = option(
        None,
        "Decimal mark",
        "Whether one and a half is written 1.5 or 1,5.",
        choices={"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"},
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = option(
        None,
        "Date order",
        "How to read a date such as 03/04/26.",
        choices={"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    )
    kinds: dict[str, Literal["number", "category", "date", "text"]] = option(
        {}, "Column kinds", "The kind of a column, by its name. Values that do not fit become missing, and are counted."
    )
    missing_codes: tuple[float, ...] = option((), "Missing codes", "Numbers that stand for a missing value, as -999.")
    source_column: str = option(
        "source", "Source column", "When files are stacked, the column that names each row's file.", advanced=True
    )
