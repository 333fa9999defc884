"""The `uplift` command. Each command imports what it needs when it runs, so that the window and --help are quick."""

import atexit
import errno
import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import typer

STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # a request to end, a closed terminal, and Ctrl+Break on Windows
STOP_SECONDS = 5  # to remove unfinished files, after which fits that still run on threads are not waited for


def commands() -> "typer.Typer":
    import typer

    from app.cli import build, reference, score, target

    app = typer.Typer(
        help="Uplift models for test/control campaigns. 'uplift' opens the window, and 'uplift FILE' opens it on "
        "data or a project.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (
        build.demo,
        build.inspect,
        build.build,
        build.report,
        build.evaluate,
        target.target,
        score.score,
        score.code,
        target.plan_test,
        target.readout,
        reference.options,
    ):
        app.command()(command)
    return app


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Without `arguments` it is the process's own, and ends with it."""
    owns_process = arguments is None
    words = sys.argv[1:] if arguments is None else arguments
    if not words or (len(words) == 1 and Path(words[0]).suffix and not words[0].startswith("-")):
        from app.gui.launch import launch

        return launch(Path(words[0]) if words else None)
    if owns_process:
        _prepare_process()
    try:
        return _run(words)
    except Exception as error:
        message = _message(error)
        if message is None:
            raise
        if owns_process:
            _silence_repeats()
    with suppress(OSError):  # the log may be on the full disk too, and the status still tells
        print(f"ERROR: {message}", file=sys.stderr)
    return 2


def _run(words: list[str]) -> int:
    if words == ["--version"]:
        from importlib.metadata import version

        print(f"Uplift Workbench {version('uplift-workbench')}", flush=True)
        return 0
    return int(commands()(words, prog_name="uplift", standalone_mode=False) or 0)


def _message(error: Exception) -> str | None:
    """What to tell the user, or None for a fault of the program's own."""
    from uplift_engine.messages import UpliftError

    if isinstance(error, UpliftError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Use fewer rows or columns."
    if hasattr(error, "format_message"):  # Typer's, about the arguments; its class differs between versions
        return f"{error.format_message().rstrip('.')}. See --help.".replace("?.", "?")
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        # Files are written through `replacing`, which reports its own failures. That leaves what is printed.
        return f"The printed output could not be written to where it was sent: {error.strerror}."
    return None


def _prepare_process() -> None:
    gc.set_threshold(200_000)  # searching the libraries for garbage is slow, and the process is short-lived
    atexit.register(gc.freeze)
    for name in STOP_SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # under nohup, SIGHUP stays ignored
            signal.signal(number, _stop)


def _stop(number: int, _frame: object) -> NoReturn:
    """End by an exception, so that drafts and temporary files, which hold customers' rows, are removed."""
    status = 128 + number  # as a shell reports a signal
    deadline = threading.Timer(STOP_SECONDS, os._exit, [status])
    deadline.daemon = True
    deadline.start()
    sys.exit(status)


def _silence_repeats() -> None:
    """Keep a failure to its one message. A half-written workbook or a full standard output would fail again, with a
    traceback, when Python closes it."""
    sys.unraisablehook = lambda _: None
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
