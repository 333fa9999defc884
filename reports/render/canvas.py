"""A drawing as shapes and labels, in logical pixels from its top left. A picture or a PDF page is painted from it."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from matplotlib import font_manager

from reports.render.fonts import HOUSE_FONT
from reports.render.palette import Theme

Point = tuple[float, float]
DASHES = (5.6, 4.2)
SIZE = 11  # of ordinary text, in pixels


class Spot(NamedTuple):
    x: float
    y: float
    text: str


class XAxis(NamedTuple):
    """The plot's left and right edges in logical pixels, and the values there."""

    left: float
    right: float
    low: float
    high: float


class Shape(NamedTuple):
    """A line through the points or, with no `width`, the area within them."""

    points: list[Point]
    colour: str
    width: float
    dashed: bool
    opacity: float


class Label(NamedTuple):
    """One line of text. Its baseline passes `drop` below the point, and `anchor` is the share that lies before it."""

    x: float
    y: float
    drop: float
    text: str
    size: float
    colour: str
    bold: bool
    anchor: float
    turn: float  # degrees, anticlockwise


@cache
def advance(letter: str) -> float | None:
    """A letter's width in ems, if the house font has it."""
    font = font_manager.get_font(font_manager.findfont(HOUSE_FONT))
    if not font.get_char_index(ord(letter)):
        return None
    font.set_size(100, 72)
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 6_553_600


def measure(text: str, size: float = SIZE) -> float:
    """The width of the longest line, allowing for hinting. Automatic layout would need a slow trial drawing."""
    return 1.07 * size * max(sum(advance(letter) or 1 for letter in line) for line in text.split("\n"))


def fitted(text: str, room: float, lines: int = 1, size: float = SIZE) -> str:
    """Wrapped to `room` pixels, and cut short with an ellipsis where the lines run out."""
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text[:300]).split())
    letters, wrapped = len(text), text
    while letters > 2 and (width := measure(wrapped, size)) > room:
        letters = max(2, min(letters - 1, int(letters * room / width) + 1))
        parts = textwrap.wrap(text, letters, break_on_hyphens=False) if lines > 1 else [text]
        last = " ".join(parts[lines - 1 :])
        last = last if len(last) <= letters else last[: letters - 1].rstrip() + "…"
        wrapped = "\n".join([*parts[: lines - 1], last]).strip()
    return wrapped


@dataclass
class Canvas:
    """Labels lie above shapes, and later shapes above earlier ones."""

    width: float
    height: float
    theme: Theme
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    x_axis: XAxis | None = None

    def line(self, points: Iterable[Point], colour: str, width: float = 1.1, dashed: bool = False) -> None:
        if len(listed := list(points)) > 1:
            self.shapes.append(Shape(listed, colour, width, dashed, 1))

    def area(self, points: Iterable[Point], colour: str, opacity: float = 1) -> None:
        if len(listed := list(points)) > 2:
            self.shapes.append(Shape(listed, colour, 0, False, opacity))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = SIZE,
        *,
        colour: str = "",
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "centre",
        hang: bool = False,
        turn: float = 0,
    ) -> None:
        """`y` is the text's middle, or its top if it is to `hang`."""
        lines, anchor = text.split("\n"), {"left": 0, "centre": 0.5, "right": 1}[align]
        first = 0.8 if hang else 0.33 - 0.6 * (len(lines) - 1)
        for number, line in enumerate(filter(None, lines)):
            drop = size * (first + 1.2 * number)
            self.labels.append(Label(x, y, drop, line, size, colour or self.theme.muted, bold, anchor, turn))

    def title(self, text: str) -> float:
        """Returns where the room beneath it starts."""
        text = fitted(text, (self.width - 20) / 1.14, 2, 12)  # bold is that much wider
        self.text(10, 9, text, 12, colour=self.theme.ink, bold=True, align="left", hang=True)
        return 30 + 15 * text.count("\n")
