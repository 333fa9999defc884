"""How a cell looks, and how a value gets into it: a number stays a number, and text stays text."""

import math
import re
import textwrap
from copy import copy
from typing import Any
from weakref import WeakKeyDictionary

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from rich.cells import cell_len

from reports.blocks import Cell, Format
from reports.formats import decimals, is_number, show
from reports.render.palette import LIGHT

ILLEGAL = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
EPOCH = 25_569  # 1970-01-01 as Excel counts days
BORDERS = {
    "rule": Border(bottom=Side("thin", color=LIGHT.grid[1:])),
    "head": Border(left=Side("thin", color=LIGHT.muted[1:])),
    "card": Border(left=Side("thick", color="FFFFFF")),
    "box": Border(*[Side("thin", color=LIGHT.muted[1:])] * 4),
}


def clean(text: str) -> str:
    """Without what XML cannot hold, and within a cell's limit."""
    return ILLEGAL.sub(" ", text)[:32_000]


def sheet_name(wanted: str, taken: list[str]) -> str:
    """Excel allows 31 characters, none of []:*?/\\, and no two names alike."""
    base = " ".join(re.sub(r"[\[\]:*?/\\']", " ", clean(wanted)).split()) or "Sheet"
    used, count = {name.lower() for name in [*taken, "History"]}, 1
    while True:
        end = f" ({count})" * (count > 1)
        name = base.encode("utf-16-le")[: 2 * (31 - len(end))].decode("utf-16-le", "ignore").rstrip() + end
        if name.lower() not in used:
            return name
        count += 1


def number_format(format: Format, places: int, currency: str = "") -> str:
    """Points are stored as the fractions that they are, so that test minus control gives the uplift's cell."""
    fixed = {"text": "General", "date": "yyyy-mm-dd", "p": '[<0.0001]"<.0001";0.0000'}
    if format in fixed:
        return fixed[format]
    code = "#,##0" + ("." + "0" * places) * (places > 0) + "%" * (format in ("percent", "points"))
    if format in ("money", "change"):
        code = "".join(f"\\{letter}" for letter in clean(currency)) + code
    return f"+{code};-{code};{code}" if format in ("points", "change") else code


def heading(title: str, format: Format) -> str:
    """A cell can show points only with a percent sign, so its heading tells them from a relative change."""
    return f"{title} (%\u00a0points)" if format == "points" else title


def put(cell: Any, value: Cell, format: Format = "text", currency: str = "", places: int | None = None) -> None:
    if format == "date" and isinstance(value, int | float):
        value = value + EPOCH if value + EPOCH > 60 else show(value, format)  # Excel's dates start in March 1900
    if is_number(value):
        cell.value = value
        cell.number_format = number_format(format, decimals([value], format) if places is None else places, currency)
    elif text := clean(show(value, format)):
        cell.value = text
        cell.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error
        cell.quotePrefix = text[0] in "=+-@"  # nor does editing the cell turn it into one


_DRESSED: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()  # by workbook: the style that each look gave


def dress(
    cell: Any,
    size: float = 10,
    bold: bool = False,
    colour: str = LIGHT.ink,
    ground: str = "",
    align: str = "left",
    vertical: str = "center",
    indent: bool = False,
    border: str = "",
) -> None:
    """openpyxl hashes a whole style at each assignment, so a look that was met before is copied instead."""
    known = _DRESSED.setdefault(cell.parent.parent, {})
    look = (*(cell._style or ()), size, bold, colour, ground, align, vertical, indent, border)
    if look not in known:
        cell.font = Font("Calibri", size, bold, color=colour[1:])
        cell.alignment = Alignment(align, vertical, wrap_text=True, indent=int(indent))
        if ground:
            cell.fill = PatternFill("solid", fgColor=ground[1:])
        if border:
            cell.border = BORDERS[border]
        known[look] = copy(cell._style)
    cell._style = copy(known[look])


def text_height(text: str, width: float, size: float = 10, bold: bool = False) -> float:
    """Points for text wrapped in columns of this width. Excel never fits merged cells to their text by itself."""
    letters = (width - 1) * 11 / size * (1.03 if bold else 1.08) * (len(text) or 1) / (cell_len(text) or 1)
    lines = (
        1
        if len(text) < letters and "\n" not in text
        else sum(len(textwrap.wrap(part, max(math.floor(letters), 1))) or 1 for part in text.split("\n"))
    )
    return min(lines * size * 1.3 + 4, 409)
