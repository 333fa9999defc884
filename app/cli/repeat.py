"""The command that repeats a build, for the log."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_jsonable_python

from uplift_engine import questions
from uplift_engine.methods.options import ModelOptions
from uplift_engine.project.options import Plan

FLAGS = {f"roles.{role}": flag for role, flag in questions.FLAGS.items()}
FLAGS |= {"validation.method": "--validation", "seed": "--seed"}


def build_command(
    plan: Plan, data: Iterable[str | Path], project: str | Path | None, validation_data: str | Path | None = None
) -> str:
    words = ["uplift", "build", *map(str, data)]
    defaults = {key: value for key, _, value in Plan().settings()}
    for key, _, value in plan.settings():
        if value == defaults[key]:
            continue
        if key == "validation.method" and value == "file":
            words += ["--validation-data", str(validation_data or "FILE")]
        elif key in FLAGS:
            words += [
                word for one in (value if isinstance(value, tuple) else [value]) for word in (FLAGS[key], str(one))
            ]
        elif key == "models" and value and (specs := _specs(plan)):
            words += [word for spec in specs for word in ("--model", spec)]
        else:
            words += setting(key, value)
    return shlex.join([*words, "-o", str(project or "campaign.uplift")])


def setting(key: str, value: object) -> list[str]:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(to_jsonable_python(value))
    return ["--set", f"{key}={text}"]


def _specs(plan: Plan) -> list[str]:
    """The models as specs, if those say all that there is to say of them."""
    specs = [model.spec for model in plan.listed()]
    plain = plan.model_copy(update={"models": tuple(map(ModelOptions.parse, specs))})
    return specs if plain.listed() == plan.listed() else []
