"""A project's model as score code."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from uplift_engine.messages import UpliftError, listing
from uplift_engine.output import replacing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.scoring.code.dialect import Dialect, Program
from uplift_engine.scoring.code.python import Python
from uplift_engine.scoring.code.sas import Sas
from uplift_engine.scoring.code.sql import DuckDb, Postgres, Spark
from uplift_engine.scoring.code.steps import Steps
from uplift_engine.scoring.graph import Node
from uplift_engine.scoring.known import root_of, scoring_model

DIALECTS: dict[str, Dialect] = {
    "sas": Sas(),
    "python": Python(),
    "duckdb": DuckDb(),
    "postgres": Postgres(),
    "spark": Spark(),
}


def graph_code(
    root: Node,
    language: str,
    *,
    output: str = "uplift",
    table: str = "customers",
    id: str | None = None,
    heading: Sequence[str] = (),
    codes: Mapping[str, Mapping[str, str]] | None = None,
    missing_codes: Sequence[float] = (),
) -> str:
    """The program that gives a graph's value as the column `output`, beside the ID or else every column."""
    if language not in DIALECTS:
        raise UpliftError(f"There is no score code for '{language}'. The languages are {listing(list(DIALECTS))}.")
    steps = Steps(root, DIALECTS[language], codes or {}, missing_codes)
    comments = [_comment(line) for line in heading]
    return DIALECTS[language].write(Program(root, steps.needed(), steps.result, output, table, id, comments))


def _comment(line: str) -> str:
    """A line in ASCII that no language takes for the end of a comment or for a macro. Other letters become <U+00E9>."""
    harmless = re.sub(r"[^\w .,:@()+-]", "?", line)
    return "".join(letter if letter.isascii() else f"<U+{ord(letter):04X}>" for letter in harmless)


def score_code(project: Project, model: ModelResult, language: str) -> str:
    """A program that gives the scores that `score_file` gives, preprocessing included."""
    model = scoring_model(project, model)
    data = project.data
    plan = project.plan
    output = "score" if model.ranks_only else "uplift"
    heading = [
        f"Uplift Workbench score code. Model: {model.name}. Offer: {model.offer}. Outcome: {model.outcome}.",
        f"The lowest {output} of each rank, from rank 1 down: {', '.join(map(repr, model.cutoffs)) or 'one rank only'}",
    ]
    return graph_code(
        root_of(model),
        language,
        output=output,
        table=plan.scoring.table,
        id=data.find(plan.roles.id) if plan.roles.id else None,
        heading=heading,
        codes={name: notes.codes for name, notes in data.source.columns.items()},
        missing_codes=plan.source.missing_codes,
    )


def write_code(project: Project, model: ModelResult, language: str, path: str | Path) -> None:
    """Save the program as a file."""
    code = score_code(project, model, language)
    with replacing(path, project.inputs) as draft:
        draft.write_text(code, "ascii", newline="\n")
