"""Open a file with the reader for its format."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from uplift_engine.data.readers.delimited import open_text
from uplift_engine.data.readers.frames import open_parquet
from uplift_engine.data.readers.options import LABELLED_SUFFIXES, PARQUET_SUFFIXES, WORKBOOK_SUFFIXES, ImportOptions
from uplift_engine.data.readers.raw import RawFile, protected, unreadable
from uplift_engine.messages import UpliftError


@contextmanager
def opened(path: Path, options: ImportOptions, most_rows: int | None = None) -> Iterator[RawFile]:
    """The file, with every failure to read it as one plain message. With `most_rows`, later rows may be left out."""
    try:
        yield _open(path, options, most_rows)
    except FileNotFoundError:
        raise UpliftError(f"There is no file {path}.") from None
    except NotImplementedError as error:
        raise UpliftError(f"{path.name} cannot be read: {error}. Unpack it, or save it as CSV.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowInvalid) as error:
        if reason := getattr(error, "strerror", None):
            raise UpliftError(f"{path} cannot be opened: {reason}. Close it in other programs, or copy it.") from None
        raise unreadable(path.name, f"a {path.suffix or 'data'} file") from None


def _open(path: Path, options: ImportOptions, most_rows: int | None) -> RawFile:
    if path.is_dir():
        raise UpliftError(f"{path} is a folder. Choose the data file in it.")
    with path.open("rb") as file:
        start = file.read(64)
    suffix, zipped = path.suffix.lower(), start.startswith(b"PK\x03\x04")
    if not start:
        raise UpliftError(f"{path.name} is empty.")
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
    return open_text(path, options, zipped)


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))
