"""What a language supplies to the walk of the graph, and the few shapes that a program is made of."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from uplift_engine.scoring.code.spellings import other_texts
from uplift_engine.scoring.graph import Node, Trees

PREFIX = "_uw"  # of the program's own variables
ColumnKind = Literal["number", "date", "category"]


@dataclass(frozen=True)
class Choice:
    test: str
    yes: "Term"
    no: "Term"


@dataclass(frozen=True)
class Match:
    """The level whose literal equals the variable, else `otherwise`."""

    variable: str
    levels: dict[str, int]
    otherwise: str


@dataclass(frozen=True)
class Items:
    """An array whose first place is 1, only for a dialect that has a `widest`."""

    terms: Sequence["Term"]


@dataclass(frozen=True)
class Replaced:
    """A text in which each literal is replaced by its partner, in turn. Only for a dialect whose `lowered` gives it."""

    text: str
    partners: dict[str, str]


Term: TypeAlias = str | Choice | Match | Items | Replaced


@dataclass(frozen=True)
class Step:
    """A variable: the sum of its terms, from left to right. Its `stage` is later than that of all that it reads."""

    name: str
    terms: Sequence[Term]
    reads: frozenset[str]
    stage: int
    text: bool = False
    column: str | None = None  # for a step that reads the customers' table


@dataclass(frozen=True)
class Program:
    root: Node
    steps: Sequence[Step]
    result: str  # the variable that holds the score
    output: str  # the name of the score's column
    table: str
    id: str | None
    heading: Sequence[str]  # lines that are safe inside any language's comment


def is_plain(text: str) -> bool:
    """Whether a text has only the visible letters of ASCII and spaces, and so can stand in a program as it is."""
    return text.isascii() and text.isprintable()


class Dialect(ABC):
    """Sums, products, `<=`, `and`, `abs` and `exp` are spelled alike in every language. This is the rest.

    All that a dialect writes is ASCII, so that no editor, client or session can read it in the wrong encoding.
    """

    differs = "<>"
    widest = math.inf  # the most encoded variables that can stand side by side; more go into an SQL array

    def number(self, value: float) -> str:
        return repr(float(value))

    def present(self, variable: str) -> str:
        """False for a null, an infinity and NaN, which SQL engines sort above every number."""
        return f"abs({variable}) <= {self.number(1.7e308)}"

    def spelling(self, key: str) -> str:
        """A category's key as `lowered` and `trimmed` give it."""
        return key

    def stored_as(self, key: str) -> list[str]:
        """The other keys that a category's value can have in this language."""
        return other_texts(key)

    def walker(self, trees: Trees, inputs: Sequence[str]) -> str | None:
        """An expression that walks these trees as arrays, where nested choices would be too much for the engine."""
        return None

    @abstractmethod
    def text(self, value: str) -> str:
        """A literal that stays data, whatever it holds."""

    @abstractmethod
    def read(self, column: str, kind: ColumnKind) -> Term:
        """A column as a number, as days since 1970-01-01, or as text that is empty where it is missing."""

    @abstractmethod
    def lowered(self, variable: str, keys: Sequence[str]) -> Term:
        """Text in lower case, at least where it then is one of `keys`."""

    @abstractmethod
    def trimmed(self, variable: str) -> str:
        """Text without its padding."""

    @abstractmethod
    def decimal(self, variable: str) -> Term:
        """The value of a key such as 2.50 or 1.0e7, which is how engines spell stored numbers; else missing."""

    @abstractmethod
    def write(self, program: Program) -> str:
        """The whole program."""
