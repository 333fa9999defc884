"""A lock between processes, as a file that exists only while it is held. The system frees it if its holder dies."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

RETRY_SECONDS = 0.02


class Busy(Exception):
    """Another process or thread holds the lock."""


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[None]:
    """Hold the lock for the block. Raises `Busy` if it does not come free in time."""
    deadline = time.monotonic() + wait_seconds
    while (file := _take(path)) is None:
        if time.monotonic() >= deadline:
            raise Busy
        time.sleep(RETRY_SECONDS)
    try:
        yield
    finally:
        _release(path, file)


if sys.platform == "win32":

    def _take(path: Path) -> BinaryIO | None:
        """Windows removes no file that is open, so only the lock of a dead process can be removed and made anew."""
        with suppress(OSError):
            path.unlink()
        try:
            return path.open("xb")
        except FileExistsError:
            return None

    def _release(path: Path, file: BinaryIO) -> None:
        file.close()
        with suppress(OSError):  # the next holder has it already
            path.unlink()

else:
    import fcntl
    import os

    def _take(path: Path) -> BinaryIO | None:
        file = path.open("ab")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        except OSError:  # a file system without locks must still take files
            return file
        with suppress(OSError):
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                return file
        file.close()  # its last holder removed it after it was opened here
        return None

    def _release(path: Path, file: BinaryIO) -> None:
        """The file goes first, so that nobody locks it just before it is removed."""
        with suppress(OSError):
            path.unlink()
        file.close()
