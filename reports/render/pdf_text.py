"""Text in a PDF, in any script.

ReportLab sets letters side by side in the house font, which serves most text. Scripts whose letters join, combine or
run right to left, and those of other fonts, are laid out by matplotlib (with HarfBuzz) and drawn as outlines. Unseen
text lies under the outlines, so that they can be searched and copied.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.path import Path
from matplotlib.textpath import TextToPath
from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from reports.render.fonts import HOUSE_FONT, RIGHT_TO_LEFT, RIGHT_TO_LEFT_RUN, directed, families, family_of

OUTLINER = TextToPath()
EM = OUTLINER.FONT_SCALE  # an outline's units in one em
BOLD_STROKE = 0.035 * EM  # thickens the letters of fonts that may have no bold face
UNSEEN = 3  # the PDF's mode for text that is neither filled nor stroked
BOX = "□"  # stands for a letter that no installed font has
JOINERS = "\u200c\u200d"  # not printable, but Persian and Indic spelling needs them
OPERATORS = {int(Path.MOVETO): "m", int(Path.LINETO): "l", int(Path.CURVE3): "c", int(Path.CURVE4): "c"}
colour = cache(HexColor)


@cache
def _font(bold: bool) -> Any:
    """The house font. The letters that are used are embedded."""
    weight = "bold" if bold else "normal"
    font = TTFont(f"uplift-{weight}", str(findfont(FontProperties(family=HOUSE_FONT, weight=weight))))
    pdfmetrics.registerFont(font)
    return font


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() or letter in JOINERS else " " for letter in text)


def _in_house_font(text: str, bold: bool) -> bool:
    return all(ord(letter) in _font(bold).face.charToGlyph for letter in text)


def _is_simple(text: str, bold: bool) -> bool:
    """Whether the house font's letters, side by side from the left, spell it."""
    if text.isascii():
        return True
    combines = any(unicodedata.category(letter) in ("Mn", "Mc", "Cf") for letter in text)
    return _in_house_font(text, bold) and not combines and not RIGHT_TO_LEFT_RUN.search(text)


def _shaping(text: str, bold: bool) -> tuple[str, FontProperties]:
    """What matplotlib needs to lay a text out, at a size of one."""
    drawable = "".join(letter if letter in JOINERS or family_of(letter) else BOX for letter in text)
    weight = "bold" if bold and _in_house_font(text, bold) else "normal"
    return directed(drawable), FontProperties(family=families(text), weight=weight, size=1)


@lru_cache(20_000)
def ems(text: str, bold: bool = False) -> float:
    """A line's width at a size of one."""
    text = _printable(text)
    if _is_simple(text, bold):
        return float(_font(bold).stringWidth(text, 1))
    words = text.strip(" ")
    width, _, _ = OUTLINER.get_text_width_height_descent(*_shaping(words, bold), ismath=False)
    return float(width) + ems(" ", bold) * (len(text) - len(words))


def wrapped(text: str, room: float, bold: bool) -> list[str]:
    """Lines of at most `room` ems. A word that is longer than a line is broken."""
    if ems(text, bold) <= room:
        return [text]
    lines = [""]
    used = 0.0
    for word in text.split(" "):
        for piece in [word + " "] if ems(word, bold) <= room else word + " ":
            starts_a_line = unicodedata.category(piece[0]) not in ("Mn", "Mc")  # an accent stays with its letter
            if used and starts_a_line and used + ems(piece.rstrip(), bold) > room:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += ems(piece, bold)
    return [line.rstrip() for line in lines]


def write(pdf: Any, lines: Iterable[tuple[float, float, str]], size: float, bold: bool, ink: str) -> None:
    """Each line's baseline starts at its own point."""
    pen = pdf.beginText()
    pen.setFillColor(colour(ink))
    pen.setFont(_font(bold).fontName, size)
    outlined = []
    for x, y, line in lines:
        text = _printable(line)
        if _is_simple(text, bold):
            pen.setTextOrigin(round(x, 1), round(y, 1))
            pen.textLine(text)
        else:
            outlined.append((x, y, text))
    pdf.drawText(pen)
    for x, y, text in outlined:
        pdf.saveState()
        pdf.translate(x, y)
        pdf.scale(size / EM, size / EM)
        pdf.doForm(_outlines(pdf, text, bold, ink))
        _write_unseen(pdf, text, ems(text, bold))
        pdf.restoreState()


def _outlines(pdf: Any, text: str, bold: bool, ink: str) -> str:
    """The name of a form that draws the text. A name that a report repeats is stored once."""
    name = hashlib.sha256(f"{bold}{ink}{text}".encode()).hexdigest()[:16]
    if not pdf.hasForm(name):
        shaped, font = _shaping(text, bold)
        points, codes = OUTLINER.get_text_path(font, shaped)
        pdf.beginForm(name, -EM, -EM, (ems(text, bold) + 1) * EM, 2 * EM)
        pdf.setFillColor(colour(ink))
        pdf.setStrokeColor(colour(ink))
        pdf.setLineWidth(BOLD_STROKE)
        if len(codes):
            thicken = bold and font.get_weight() != "bold"
            pdf.addLiteral(f"{_operators(Path(points, codes))} {'B' if thicken else 'f'}")
        pdf.endForm()
    return name


def _operators(outline: Path) -> str:
    """A path in the PDF's words. It has only cubic curves, so quadratic ones are raised to that degree."""
    words = []
    start = np.zeros(2)
    for coordinates, code in outline.iter_segments(simplify=False):
        points = np.reshape(coordinates, (-1, 2))
        if code == Path.CURVE3:
            control, end = points
            points = np.array([(start + 2 * control) / 3, (end + 2 * control) / 3, end])
        if code == Path.CLOSEPOLY:
            words.append("h")
        else:
            words += [*(f"{x:.1f} {y:.1f}" for x, y in points), OPERATORS[int(code)]]
        start = points[-1]
    return " ".join(words)


def _write_unseen(pdf: Any, text: str, width: float) -> None:
    """Readers expect letters in the order that they are seen in. For letters of other fonts they need the spelling."""
    font = _font(False)
    spelled_out = not _in_house_font(text, False)
    letters = "x" * len(text) if spelled_out else RIGHT_TO_LEFT_RUN.sub(_as_seen, text)
    pen = pdf.beginText()
    pen.setTextRenderMode(UNSEEN)
    pen.setFont(font.fontName, EM)
    pen.setHorizScale(100 * width / (font.stringWidth(letters, 1) or 1))
    pen.textLine(letters)
    if spelled_out:
        pdf.addLiteral(f"/Span << /ActualText <feff{text.encode('utf-16-be').hex()}> >> BDC")
    pdf.drawText(pen)
    if spelled_out:
        pdf.addLiteral("EMC")


def _as_seen(run: re.Match[str]) -> str:
    """A right-to-left name from its left end. Its numbers still read from the left."""
    return "".join(reversed(re.findall(rf"[\d.%]+|[{RIGHT_TO_LEFT}]|.", run[0])))
