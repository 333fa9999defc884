"""The `uplift` command. Each command imports what it needs when it runs, so that the window and --help are quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typer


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
    words = sys.argv[1:] if arguments is None else arguments
    if words == ["--version"]:
        from importlib.metadata import version

        print(f"Uplift Workbench {version('uplift-workbench')}")
        return 0
    if not words or (len(words) == 1 and Path(words[0]).suffix and not words[0].startswith("-")):
        from app.gui.launch import launch

        return launch(Path(words[0]) if words else None)
    if arguments is None:  # the process ends with the command, and searching its libraries for garbage is slow
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        return int(commands()(words, prog_name="uplift", standalone_mode=False) or 0)
    except MemoryError:
        message = "There was not enough memory. Use fewer rows or columns."
    except Exception as error:
        from uplift_engine.messages import UpliftError

        if hasattr(error, "format_message"):  # Typer's, about the arguments; its class differs between versions
            message = f"{error.format_message().rstrip('.')}. See --help.".replace("?.", "?")
        elif isinstance(error, UpliftError):
            message = str(error)
        else:
            raise
    print(f"ERROR: {message}", file=sys.stderr)
    return 2
