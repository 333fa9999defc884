"""Writing a file so that a failure leaves the old one whole."""

import errno
import glob
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from uplift_engine.locks import Busy, locked
from uplift_engine.messages import Question, UpliftError

LOCKED = (
    "{} cannot be written: it or its folder is read-only, or it is open in another program. "
    "Close it, or choose another name."
)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
WAIT_SECONDS = 30  # for another writer of the same file, which is long enough to save a large project
STEM_LETTERS = 60  # of a file's name in that of its draft, which must stay within the system's limit
PROBE_BYTES = 1_000_000  # more than the failed write of a full folder leaves free


def check_writable(target: Path, inputs: Iterable[str | Path] = ()) -> None:
    if not target.parent.is_dir():
        raise UpliftError(f"{target.name} cannot be written: there is no folder {target.parent}.")
    if target.exists():
        if not target.is_file():
            raise UpliftError(f"{target} is a folder or a device, not a file. Choose another name.")
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise UpliftError(f"{target.name} is an input and will not be overwritten. Choose another name.")
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise UpliftError(LOCKED.format(target.name))


def stamp(path: Path) -> str:
    """A text that changes when anyone saves the file. It is empty where there is no file."""
    if not path.is_file():
        return ""
    status = path.stat()
    return f"{status.st_mtime_ns}:{status.st_size}"


@contextmanager
def replacing(target: str | Path, inputs: Iterable[str | Path] = (), expected: str = "") -> Iterator[Path]:
    """Yield a draft beside `target` to write to. It is flushed and renamed once the block ends without an error.

    The block must close the draft, since Windows renames no open file. Writers of one target take turns. `expected`
    is the target's `stamp` when it was read: if someone has saved it since, a `Question` keeps their work.
    """
    target = Path(target).resolve()
    try:
        check_writable(target, inputs)
        with _sole_writer(target, WAIT_SECONDS):
            if expected and stamp(target) not in ("", expected):
                text = f"{target.name} was saved by another window or person after you opened it."
                raise Question(text, "changed-on-disk")
            draft = target.with_name(_draft_name(_stem(target), secrets.token_hex(4), target.suffix))
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except Busy:
        raise UpliftError(f"{target.name} is being written by another window or command. Try again later.") from None
    except PermissionError:
        raise UpliftError(LOCKED.format(target.name)) from None
    except OSError as error:
        raise UpliftError(f"{target} could not be written: {_reason(error, target)}. Nothing was changed.") from None


def remove_leftovers(target: Path) -> None:
    """Remove what a killed writer left beside `target`. A living writer's draft stays."""
    with suppress(Busy, OSError), _sole_writer(target.resolve(), wait_seconds=0):
        pass


@contextmanager
def _sole_writer(target: Path, wait_seconds: float) -> Iterator[None]:
    """Keep other writers of `target` out. Any draft that is there before or after the block is then a dead one."""
    with locked(target.with_name(f".{_stem(target)}{target.suffix}.lock"), wait_seconds):
        _remove_drafts(target)
        try:
            yield
        finally:
            _remove_drafts(target)


def _stem(target: Path) -> str:
    return target.stem[:STEM_LETTERS]


def _draft_name(stem: str, token: str, suffix: str) -> str:
    """It ends as the target does, since some libraries choose the format by that."""
    return f".{stem}.{token}.part{suffix}"


def _remove_drafts(target: Path) -> None:
    any_token = "[0-9a-f]" * 8
    pattern = _draft_name(glob.escape(_stem(target)), any_token, glob.escape(target.suffix))
    for draft in target.parent.glob(pattern):
        with suppress(OSError):
            draft.unlink()


def _reason(error: OSError, target: Path) -> str:
    """Why a write failed. A workbook's sheets pass through the temporary folder, which may be on another disk."""
    if error.errno not in NO_ROOM:
        return os.strerror(error.errno) if error.errno else str(error)
    temporary = Path(tempfile.gettempdir())
    if not _has_room(temporary) and _has_room(target.parent):
        return f"there is no room in the temporary folder {temporary}"
    return f"there is no room in the folder {target.parent}"


def _has_room(folder: Path) -> bool:
    """Found by writing, since a disk's free space says nothing of the user's quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))
    except OSError:
        return False
    return True
