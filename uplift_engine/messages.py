"""What the engine tells its user: errors that they can mend, questions and notices."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from uplift_engine.questions import Ask


class UpliftError(Exception):
    """Something that the user can mend. The message is plain, names the column or value, and says what to do."""


class Question(UpliftError):
    """The data cannot settle something, so the user must. `code` says which question, `columns` what it is about.

    Questions about how a campaign was run come together, and `asks` then holds each with its answers.
    """

    def __init__(self, text: str, code: str, columns: tuple[str, ...] = (), asks: tuple["Ask", ...] = ()) -> None:
        super().__init__(text)
        self.code = code
        self.columns = columns
        self.asks = asks


class Notice(BaseModel):
    """A line of the log and of the workbook's notes. `rows` counts the rows that it left out, if any.

    `text` goes into reports, so it never quotes a customer's value or a path. Such things go in `examples`, which only
    the analyst sees.
    """

    model_config = ConfigDict(frozen=True)

    code: str
    text: str
    level: Literal["note", "warning"] = "note"
    rows: int = 0
    examples: tuple[str, ...] = ()

    @property
    def with_examples(self) -> str:
        """The text for the analyst's own screen and log."""
        if not self.examples:
            return self.text
        return f"{self.text} For example: {listing(self.examples)}."


def listing(names: list[str] | tuple[str, ...], most: int = 8) -> str:
    """Names as they stand in a sentence: 'a', 'b' and 'c'."""
    shown = [f"'{name}'" for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    """1 customer, 1,234 customers."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"
