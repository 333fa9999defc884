"""Open a file with the reader for its format."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pyarrow as pa

from uplift_engine.data.readers.delimited import open_delimited
from uplift_engine.data.readers.folder import lone_part_notices, open_folder
from uplift_engine.data.readers.frames import open_parquet
from uplift_engine.data.readers.json_lines import open_json_lines
from uplift_engine.data.readers.markup import open_markup
from uplift_engine.data.readers.options import LABELLED_SUFFIXES, PARQUET_SUFFIXES, WORKBOOK_SUFFIXES, ImportOptions
from uplift_engine.data.readers.raw import NoRows, RawFile, protected, unreadable
from uplift_engine.data.readers.text import TextFile
from uplift_engine.messages import UpliftError

_MARKUP = re.compile(r"\s*<([?!]|(html|head|meta|style|body|div|table|h\d|p|workbook)[\s>])", re.IGNORECASE)
_JSON_LINES = re.compile(r'\s*\{[ \t]*"')
_OTHER_DOCUMENT = re.compile(r'\s*(%PDF|\{\\rtf|MIME-Version:|[\[{]\s*[{"\[])', re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


@contextmanager
def opened(path: Path, options: ImportOptions, most_rows: int | None = None) -> Iterator[RawFile]:
    """A file or a folder of parts, with every failure to read it as one plain message.

    With `most_rows`, later rows may be left out.
    """
    if path.is_dir():
        with _explained(path):
            yield open_folder(path, partial(_opened_file, options=options, most_rows=most_rows))
    else:
        with _opened_file(path, options, most_rows) as raw:
            raw.notices += lone_part_notices(path)
            yield raw


@contextmanager
def _opened_file(path: Path, options: ImportOptions, most_rows: int | None) -> Iterator[RawFile]:
    with _explained(path):
        yield _open(path, options, most_rows)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UpliftError(f"There is no file {path}.") from None
    except NotImplementedError as error:
        raise UpliftError(f"{path.name} cannot be read: {error}. Unpack it, or save it as CSV.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, ParseError, pa.ArrowInvalid) as error:
        if reason := getattr(error, "strerror", None):
            raise UpliftError(f"{path} cannot be opened: {reason}. Close it in other programs, or copy it.") from None
        raise unreadable(path.name, f"a {path.suffix or 'data'} file") from None


def _open(path: Path, options: ImportOptions, most_rows: int | None) -> RawFile:
    with path.open("rb") as file:
        start = file.read(64)
    suffix = path.suffix.lower()
    zipped = start.startswith(b"PK\x03\x04")
    if not start:
        raise NoRows(f"{path.name} is empty.")
    if start.startswith(b"PARE") or b"ENCRYPTEDSAV" in start:
        raise protected(path.name)
    if suffix == ".sas7bcat":
        raise UpliftError(f"{path.name} holds SAS formats, not data. Open the .sas7bdat file that uses them.")
    if suffix in LABELLED_SUFFIXES:
        from uplift_engine.data.readers.labelled import open_labelled

        return open_labelled(path, options)
    if suffix in PARQUET_SUFFIXES or start.startswith(b"PAR1\x15"):
        return open_parquet(path)
    # Reporting tools often call a text file .xls, and people rename workbooks to .csv.
    if (
        start.startswith(b"\xd0\xcf\x11\xe0")
        or (suffix in WORKBOOK_SUFFIXES and suffix != ".xls")
        or (zipped and _is_workbook(path))
    ):
        from uplift_engine.data.readers.workbook import open_workbook

        return open_workbook(path, options, most_rows)
    return _open_text(path, options, zipped, most_rows)


def _open_text(path: Path, options: ImportOptions, zipped: bool, most_rows: int | None) -> RawFile:
    """Text is told by how it starts, whatever the file is called."""
    file = TextFile(path, options.encoding)
    if zipped:
        file.choose_member(options.sheet)
    block = next(file.blocks(1 / 2), bytearray())
    start = block[:4000].decode(errors="ignore")
    if _MARKUP.match(start):
        return open_markup(file, options)
    if _JSON_LINES.match(start):
        raw = open_json_lines(file, most_rows)
    elif _OTHER_DOCUMENT.match(start) or len(_CONTROL_CHARACTER.findall(start)) > len(start) / 50:
        raise UpliftError(
            f"{path.name} is not a table in a known format. Save the data as CSV or as an Excel workbook."
        )
    else:
        raw = open_delimited(file, block, options)
    raw.sheets = file.members
    raw.sheet = file.member
    return raw


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))
