"""How new customers are scored."""

import json
from contextlib import suppress
from os import PathLike, fspath
from typing import Annotated, Literal

from pydantic import BeforeValidator

from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.options import Options, option

Language = Literal["sas", "python", "duckdb", "postgres", "spark"]
# Each language's label and file suffix.
LANGUAGES: dict[Language, tuple[str, str]] = {
    "sas": ("SAS (untested on SAS)", ".sas"),
    "python": ("Python", ".py"),
    "duckdb": ("DuckDB SQL", ".sql"),
    "postgres": ("PostgreSQL", ".sql"),
    "spark": ("Spark SQL", ".sql"),
}


def _paths(value: object) -> object:
    """Several paths as a tuple, and one as text, which is how projects have always saved it.

    Text is one path, whatever commas it holds, unless it is a JSON list.
    """
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, str | PathLike):
        value = [value]
    if not isinstance(value, list | tuple):
        return value
    written = (fspath(path) if isinstance(path, PathLike) else path for path in value)
    paths = tuple(dict.fromkeys(str(path) for path in written if path))
    if len(paths) > 1:
        return paths
    return paths[0] if paths else None


Paths = Annotated[str | tuple[str, ...] | None, BeforeValidator(_paths)]


class ScoringOptions(Options):
    refit: bool = option(
        False, "Refit on all customers", "Fit the model again on training and validation rows together, then score."
    )
    carry: tuple[str, ...] = option(
        (),
        "Columns to carry along",
        "Columns of the new file to copy into the list (SAS: ID statement).",
        picks="column",
    )
    top_ranks: int | None = option(
        None,
        "Contact the top ranks",
        "Contact this many ranks, from rank 1, in place of the Target step's advice.",
        ge=1,
    )
    suppress: Paths = option(
        None,
        "Suppression lists",
        "Files with the IDs, e-mail addresses or phone numbers of customers never to contact.",
        picks="file",
    )
    control_share: float = option(
        0.0,
        "New control group",
        "The share of customers to hold out at random, so that this campaign can be measured too.",
        percent=True,
        ge=0,
        le=0.9,
    )
    draw: int = option(
        1, "Control draw", "Another number holds out other customers. Raise it for each campaign.", ge=1, advanced=True
    )
    allow_unseen: bool = option(
        False,
        "Allow mostly unseen values",
        "Choose whom to contact although the model never saw most values of a category that it relies on.",
        advanced=True,
    )
    ignore_opt_outs: bool = option(
        False,
        "Ignore opt-out columns",
        "Contact customers although a column such as do_not_call marks them, as when the offer goes by post.",
        advanced=True,
    )
    table: str = option(
        "customers",
        "Table in score code",
        "The table that SQL and SAS score code reads. A dot separates it from its schema or library.",
        pattern=r"^[^.\x00]+(\.[^.\x00]+){0,2}$",
        advanced=True,
    )
    source: ImportOptions = option(ImportOptions(), "Reading the new file", "", advanced=True)

    @property
    def suppression_lists(self) -> tuple[str, ...]:
        if isinstance(self.suppress, str):
            return (self.suppress,)
        return self.suppress or ()
