"""What the window and a worker say to each other: one line of JSON per request or event."""

import json
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["progress", "done", "failed"]
OUT_OF_MEMORY = "There was not enough memory. Close other programs, or use fewer rows, columns or models."


@dataclass(frozen=True)
class Failure:
    """Why a task did not finish. `code` is a question's, or 'cancelled', 'died' or 'fault'; a fault has a `trace`."""

    text: str
    code: str = ""
    columns: tuple[str, ...] = ()
    trace: str = ""
    asks: tuple[dict[str, Any], ...] = ()  # the questions about how the campaign was run, each an `Ask` as JSON


def line(**fields: Any) -> bytes:
    """Values are plain, or paths, dataclasses and pydantic models."""

    def plain(value: Any) -> Any:
        if hasattr(value, "model_dump"):
            return value.model_dump(mode="json")
        return vars(value) if isinstance(value, Failure) else str(value)

    return json.dumps(fields, default=plain).encode() + b"\n"
