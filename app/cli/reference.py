"""The reference of every option, from the options' own declarations."""

import json
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import typer

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


def options() -> None:
    """List every option that --set reaches, as a Markdown table."""
    typer.echo(reference())


def reference() -> str:
    from uplift_engine.project.options import Plan

    lines = ["| Key | In the window | Default | Values | Meaning |", "|---|---|---|---|---|"]
    for key, field, default in Plan().settings():
        shown = "" if default in (None, "", (), {}) else f"`{json.dumps(default).strip(chr(34))}`"
        lines.append(f"| `{key}` | {field.title} | {shown} | {_values(field)} | {field.description} |")
    return "\n".join(lines)


def _values(field: "FieldInfo") -> str:
    def choices(annotation: Any) -> list[str]:
        if get_origin(annotation) is Literal:
            return [f"`{value}`" for value in get_args(annotation)]
        return [choice for part in get_args(annotation) for choice in choices(part)]

    words = {"ge": "from", "gt": "above", "le": "up to", "lt": "below"}
    bounds = [f"{words[k]} {getattr(item, k):,}" for item in field.metadata for k in words if hasattr(item, k)]
    return ", ".join(choices(field.annotation) + bounds)
