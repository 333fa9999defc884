"""The arguments that several commands share, and how a command prints."""

import inspect
import json
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from app.cli.reads import among

if TYPE_CHECKING:
    from reports.blocks import Page
    from uplift_engine.messages import Notice
    from uplift_engine.project.project import Project

Command = Callable[..., None]
Chosen = dict[str, Any]
FITTED = ("source", "roles", "seed", "screening", "fitting", "validation")  # only a build can follow these


def option(metavar: str, text: str, *names: str, panel: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def output(metavar: str, text: str) -> Any:
    return option(metavar, text, "-o", "--output")


def _role(text: str, metavar: str = "COL") -> Any:
    return option(metavar, text, panel="Roles")


DataFiles = Annotated[list[Path], typer.Argument(metavar="DATA...", help="A campaign file, or several to stack.")]
ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="A saved .uplift project.")]
Settings = Annotated[list[str] | None, option("KEY=VALUE", "Any other option; see 'uplift options'.", "--set")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, for scripts.")]
WhichModel = Annotated[str | None, option("NAME|SPEC", "By default, the champion.")]
WhichOffer = Annotated[str | None, option("VALUE", "The offer, where there are several.")]
WhichOutcome = Annotated[str | None, option("response|sales", "By default, the project's goal.")]

HOW_RUN = "How the campaign was run"
KnownBefore = Annotated[
    list[str] | None, option("COL", "Known beforehand, and may have decided who got the offer.", panel=HOW_RUN)
]
KnownAfter = Annotated[
    list[str] | None, option("COL", "Describes the offer, or may have been changed by it.", panel=HOW_RUN)
]
Unit = Annotated[str | None, option("COL", "What was drawn, such as a store or a household.", panel=HOW_RUN)]
Count = Annotated[str | None, option("COL", "In a table of counts, the customers in each row.", panel=HOW_RUN)]


def roles(
    group: Annotated[
        str | None, _role("The column that says who got an offer. Without it, the roles are guessed.")
    ] = None,
    control: Annotated[str | None, _role("The group that got no offer.", "VALUE")] = None,
    offer: Annotated[list[str] | None, _role("An offer to model. By default, every other group.", "VALUE")] = None,
    response: Annotated[str | None, _role("The yes/no outcome.")] = None,
    sales: Annotated[str | None, _role("The amount spent.")] = None,
    id: Annotated[str | None, _role("The customer's ID.")] = None,
    date: Annotated[str | None, _role("When the offer went out.")] = None,
    exclude: Annotated[list[str] | None, _role("Not a predictor: a name, or a pattern such as 'treat_*'.")] = None,
    include: Annotated[list[str] | None, _role("Put back a column that a check left out.")] = None,
    known_before: KnownBefore = None,
    known_after: KnownAfter = None,
    unit: Unit = None,
    count: Count = None,
) -> Chosen:
    chosen = given(group=group, control=control, offers=offer, response=response, sales=sales, id=id, date=date)
    chosen |= given(exclude=exclude, include=include)
    return chosen | given(known_before=known_before, known_after=known_after, unit=unit, count=count)


def taking(shared: Callable[..., Chosen]) -> Callable[[Command], Command]:
    """Give a command the options of `shared`, in place of its parameter of that name, which receives their result."""
    theirs, name = inspect.signature(shared).parameters, shared.__name__

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            chosen = shared(**{key: values.pop(key) for key in theirs})
            command(**values, **{name: chosen})

        own = inspect.signature(command).parameters.values()
        merged = [one for mine in own for one in (theirs.values() if mine.name == name else [mine])]
        run.__dict__["__signature__"] = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in merged])
        return run

    return decorate


def refuse(text: str) -> NoReturn:
    from uplift_engine.messages import UpliftError

    raise UpliftError(text)


def changes(settings: list[str] | None, *used: str) -> Chosen:
    """What `--set` asks for, by dotted key. If the command reads only some options or groups, any other is refused."""
    from uplift_engine.messages import listing
    from uplift_engine.project.options import Plan

    found = {}
    for setting in settings or ():
        if "=" not in setting:
            refuse(f"--set takes KEY=VALUE, but got '{setting}'.")
        key, _, value = setting.partition("=")
        key, group = key.strip(), key.strip().partition(".")[0]
        if used and group in Plan.model_fields and not among(key, used):
            text = f"This command has no use for '{key}'."
            if group in FITTED and "source" not in used:
                text += " A saved project is not read again or refitted."
                refuse(f"{text} Give it to 'uplift build DATA --like PROJECT'.")
            refuse(f"{text} It takes the options under {listing(used, len(used))}.")
        found[key] = value
    return found


def given(under: str = "", /, **values: Any) -> Chosen:
    """The values that the user gave, keyed under a group of options."""
    return {f"{under}.{name}".lstrip("."): value for name, value in values.items() if value is not None}


def opened(path: Path, chosen: Chosen) -> "Project":
    from uplift_engine.project.file import load

    project = load(path)
    project.plan = project.plan.changed(chosen)
    return project


def check_output(path: Path | None, inputs: Iterable[Path], *suffixes: str) -> None:
    """Before the work rather than after it."""
    from uplift_engine.output import check_writable

    if path and suffixes and path.suffix.lower() not in suffixes:
        refuse(f"The output cannot be '{path.name}'. End its name with {' or '.join(suffixes)}.")
    if path:
        check_writable(path, inputs)


def progress(text: str) -> None:
    typer.echo(text, err=True)


def log(notices: Iterable["Notice"]) -> None:
    for notice in notices:
        progress(f"{notice.level.upper()}: {notice.with_examples}")


def show(*pages: "Page") -> None:
    from reports.render.terminal import print_page

    for page in pages:
        print_page(page)


def print_json(content: dict[str, Any]) -> None:
    """Anything that is not a finite number becomes null."""
    typer.echo(json.dumps(json.loads(json.dumps(content), parse_constant=lambda _: None), indent=1))
