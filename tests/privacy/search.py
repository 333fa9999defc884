"""Looking for given values in files, in any usual spelling or binary form."""

import html
import io
import re
import zlib
from dataclasses import dataclass, field
from datetime import date
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?![\w])")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
DAY_ZERO = (date(1970, 1, 1), date(1960, 1, 1), date(1899, 12, 30))  # of Python, SAS and Excel
DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d%b%Y", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")
CLOSE = 1e-12  # two spellings of one number may differ in their last bits


@dataclass
class Content:
    """All that a file says, as text and as numbers."""

    texts: list[str] = field(default_factory=list)
    arrays: list[np.ndarray] = field(default_factory=list)
    digits: tuple[int, ...] = (6, 7, 8)  # a number also counts when it is rounded to so many

    def holds(self, secrets):
        """The names of the secrets that it holds. Each secret is a list of words, numbers or dates."""
        text = "\n".join(self.texts).lower()
        written = NUMBER.findall(text) + NUMBER.findall(THOUSANDS.sub("", text))
        numbers = np.unique(np.abs(np.concatenate([np.array(written, float), *self.arrays])))
        return {name for name, values in secrets.items() if _occurs(values, self.digits, text, numbers)}


def _occurs(values, digits, text, numbers):
    spellings = [spelling for value in values for spelling in _spellings(value, digits)]
    if any(spelling.lower() in text for spelling in spellings if isinstance(spelling, str)):
        return True
    wanted = np.abs([spelling for spelling in spellings if not isinstance(spelling, str)])
    return (np.searchsorted(numbers, wanted * (1 - CLOSE)) < np.searchsorted(numbers, wanted * (1 + CLOSE))).any()


def _spellings(value, digits):
    if isinstance(value, str | int):
        return [value]
    if isinstance(value, date):
        return [*(value.strftime(style) for style in DATE_FORMATS), *((value - zero).days for zero in DAY_ZERO)]
    return [value, float(np.float32(value)), *(float(f"{value:.{count}g}") for count in digits)]


def content_of(path):
    content = Content()
    if path.suffix == ".pdf":
        _read_pdf(path.read_bytes(), content)
    elif path.suffix in (".xlsx", ".uplift"):
        with ZipFile(path) as archive:
            for name in archive.namelist():
                _read_member(name, archive.read(name), content)
    else:
        content.texts.append(path.read_text("utf-8"))
        content.digits = ()  # score code rounds nothing but its random check rows, which would match by chance
    return content


def _read_member(name, member, content):
    content.texts.append(name)
    if name.endswith(".npy"):
        array = np.load(io.BytesIO(member))
        if array.dtype.kind == "f":  # the others number the nodes of trees
            content.arrays.append(array.ravel().astype(float))
    elif name.endswith(".parquet"):
        file = pq.ParquetFile(pa.BufferReader(member))
        content.texts += [value.decode() for value in file.schema_arrow.metadata.values()]
        content.texts += [str(file.metadata.to_dict()), str(file.read().to_pydict())]
        content.texts += [str(value) for column in file.read().columns for value in column.to_pylist()]
    else:
        content.texts.append(html.unescape(member.decode()))


def _read_pdf(pdf, content):
    """The strings of its pages, bookmarks and metadata."""
    stream = re.compile(rb"(?<!end)stream\r?\n(.*?)endstream", re.DOTALL)
    pages = [page for page in map(zlib.decompress, stream.findall(pdf)) if b" Tj" in page]
    for part in (stream.sub(b"", pdf), *pages):
        for string in re.findall(rb"\(((?:\\.|[^\\)])*)\)", part):
            letters = re.sub(rb"\\([0-7]{3})", lambda escape: bytes([int(escape[1], 8)]), string)  # \202 is a minus
            content.texts.append(letters.decode("latin-1"))
