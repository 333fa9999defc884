"""A text file, perhaps gzipped or zipped, as blocks of whole rows in UTF-8."""

import codecs
import gzip
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from uplift_engine.data.readers.encodings import encoding_notices, encoding_of
from uplift_engine.data.readers.options import JSON_SUFFIXES, SUFFIXES, TEXT_SUFFIXES
from uplift_engine.data.readers.raw import pick_sheet, protected, shown_name
from uplift_engine.messages import Notice, UpliftError

BLOCK_BYTES = 2 << 20


@dataclass
class TextFile:
    path: Path
    encoding: str | None  # None for as long as all is ASCII
    member: str | None = None
    members: tuple[str, ...] = ()
    size: int = 0  # unpacked; for gzip, estimated from what has been read
    notices: list[Notice] = field(default_factory=list)  # that of the encoding comes with the first accent

    def choose_member(self, wanted: str | None) -> None:
        with zipfile.ZipFile(self.path) as archive:
            files = {
                entry.filename: entry
                for entry in archive.infolist()
                if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
            }
        self.members = tuple(name for name in files if Path(name).suffix.lower() in (*TEXT_SUFFIXES, ""))
        # Beside a delimited file, JSON only describes it.
        delimited = tuple(name for name in self.members if Path(name).suffix.lower() not in JSON_SUFFIXES)
        self.members = delimited or self.members
        if not self.members:
            advice = "Unpack it, and open the data file." if any(n.endswith(SUFFIXES) for n in files) else ""
            raise UpliftError(f"{self.path.name} is not a workbook, and holds no delimited text file. {advice}".strip())
        largest = max(self.members, key=lambda name: files[name].file_size)
        self.member = pick_sheet(self.path.name, self.members, wanted) if wanted else largest
        self.size = files[self.member].file_size
        if files[self.member].flag_bits & 1:
            raise protected(self.path.name)
        others = tuple(name for name in self.members if name != self.member)
        if others and not wanted:
            chosen = PureWindowsPath(self.member).name  # an archive may keep the folders of the disk it was made on
            text = f"Only '{chosen}' in {shown_name(self.path.name)} was read. source.sheet chooses another."
            self.notices.append(Notice(code="sheet", text=text, level="warning", examples=others))

    def blocks(self, scale: float) -> Iterator[bytearray]:
        """Each of about `scale` times the usual size."""
        block, decoder = bytearray(), None
        with self._stream() as (file, stream):
            while more := stream.read(int(scale * BLOCK_BYTES)):
                self.size = self.size or self.path.stat().st_size * stream.tell() // max(file.tell(), 1)
                if not self.encoding and (not more.isascii() or b"\0" in more[:1000]):
                    sample = bytes(block) + more + stream.peek(3)  # with the rest of the words that the block cuts
                    self.encoding = encoding_of(sample)
                    self.notices += encoding_notices(shown_name(self.path.name), self.encoding, sample)
                if self.encoding:
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                    more = decoder.decode(more, not stream.peek(1)).removeprefix("\ufeff").encode()
                block += more
                if end := _end_of_rows(block):
                    rows, block = block, block[end:]
                    del rows[end:]
                    yield rows
                elif len(block) > 32 * BLOCK_BYTES:
                    raise UpliftError(f"{self.path.name} has no line ends, so it is not a table of customers.")
        if block := block.rstrip(b"\x1a"):  # the end-of-file mark of old Windows programs
            yield block

    @contextmanager
    def _stream(self) -> Iterator[tuple[Any, Any]]:
        """The file, and its unpacked bytes."""
        try:
            with self.path.open("rb") as file:
                if self.member:
                    with zipfile.ZipFile(file) as archive, archive.open(self.member) as stream:
                        yield file, stream
                else:
                    yield file, gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except LookupError:
            raise UpliftError(f"There is no encoding '{self.encoding}'. Try utf-8 or cp1252.") from None
        except UnicodeError:
            raise UpliftError(
                f"{self.path.name} is cut off, or is not text in {self.encoding} throughout. Save it as CSV in "
                "UTF-8, or name its encoding, as in --set source.encoding=cp1250"
            ) from None


def count(block: bytearray, letter: str) -> int:
    """Several times as quick as the block's own method, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(letter)))


def _end_of_rows(block: bytearray) -> int:
    """Just after the last line end that is outside quotes; or after the very last, if quotes do not pair up."""
    line_end = b"\n" if b"\n" in block else b"\r"
    last = end = block.rfind(line_end) + 1
    quotes = count(block, '"') - block.count(b'"', end) if b'"' in block else 0
    for _ in range(1000):
        if quotes % 2 == 0 or not end:
            break
        earlier = block.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - block.count(b'"', earlier, end), earlier
    return end if end and quotes % 2 == 0 else last
