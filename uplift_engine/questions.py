"""What only the user can settle about a campaign, each with the answers that would settle it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from uplift_engine.messages import Question
from uplift_engine.options import Options

# The options that have a flag of their own on the command line. The others are given with --set.
FLAGS = {
    "group": "--group",
    "control": "--control",
    "offers": "--offer",
    "response": "--response",
    "sales": "--sales",
    "id": "--id",
    "date": "--date",
    "unit": "--unit",
    "count": "--count",
    "exclude": "--exclude",
    "include": "--include",
    "known_before": "--known-before",
    "known_after": "--known-after",
}


class Answer(BaseModel):
    """One way to settle a question. Options are named within their group, and a list option gains the values."""

    model_config = ConfigDict(frozen=True)

    label: str
    changes: dict[str, str | tuple[str, ...]] = {}
    numbers: dict[str, str] = {}  # options that the user must fill in, each with its label

    def flags(self, section: str) -> str:
        """The answer as it is typed on the command line."""
        words = []
        for name, value in (self.changes | dict.fromkeys(self.numbers, "N")).items():
            for one in [value] if isinstance(value, str) else value:
                if name in FLAGS and one:
                    words.append(f"{FLAGS[name]} {_quoted(one)}")
                else:
                    words.append(f"--set {_quoted(f'{section}.{name}={one}')}")
        return " ".join(words)


class Ask(BaseModel):
    """One question. `section` is the group of the plan's options that its answers belong to."""

    model_config = ConfigDict(frozen=True)

    code: str
    text: str
    columns: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()
    section: str = "roles"

    def __str__(self) -> str:
        return "\n".join([self.text, *(f"    {one.label}: {one.flags(self.section)}" for one in self.answers)])


def _quoted(word: str) -> str:
    """Double quotes mean the same to cmd.exe and to a POSIX shell."""
    return word if re.fullmatch(r"[\w.=:+-]+", word) else f'"{word}"'


def together(asks: Sequence[Ask]) -> Question:
    """All that is open, as one error. Its code and columns are those of the first question."""
    text = str(asks[0])
    if len(asks) > 1:
        numbered = (f"{number}. {ask}" for number, ask in enumerate(asks, 1))
        text = "\n".join([f"There are {len(asks)} questions about how the campaign was run.", *numbered])
    return Question(text, asks[0].code, asks[0].columns, tuple(asks))


def answered(plan: Options, chosen: Sequence[tuple[Ask, Answer]], numbers: Mapping[str, str] = {}) -> dict[str, Any]:
    """The changes to a plan, by dotted key, that give these answers. `numbers` holds what the user filled in."""
    changes: dict[str, Any] = {}
    for ask, answer in chosen:
        for name, value in answer.changes.items():
            key = f"{ask.section}.{name}"
            if isinstance(value, tuple):
                so_far = changes.get(key, getattr(getattr(plan, ask.section), name))
                changes[key] = tuple(dict.fromkeys((*so_far, *value)))
            else:
                changes[key] = value
        for name in answer.numbers:
            changes[f"{ask.section}.{name}"] = numbers[name]
    return changes
