"""Numbers as people read them. Small values keep two significant digits."""

import math
from collections.abc import Iterable
from datetime import date, timedelta

from reports.blocks import Cell, Format, Table

SCALE = {"percent": 100, "points": 100}
# The usual decimals, the significant digits that are kept, and the most decimals.
DIGITS = {
    "percent": (1, 2, 4),
    "points": (1, 2, 4),
    "money": (2, 2, 5),
    "change": (2, 2, 5),
    "number": (2, 2, 6),
    "precise": (2, 4, 10),
    "p": (4, 0, 4),
}


def is_number(value: Cell) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def decimals(values: Iterable[Cell], format: Format) -> int:
    """The decimals that suit some values shown together, going by the middle one in size."""
    if format not in DIGITS:
        return 0
    usual, significant, most = DIGITS[format]
    sizes = sorted(abs(float(value)) * SCALE.get(format, 1) for value in values if value and is_number(value))
    if not sizes:
        return usual
    middle = sizes[len(sizes) // 2]
    if middle >= 100 and (middle % 1 == 0 if format == "precise" else sizes[-1] >= 1000):
        return 0
    places = max(usual, significant - 1 - math.floor(math.log10(middle)))
    return min(places, most) if middle >= 10.0**-most / 2 else usual


def step_decimals(step: float, format: Format) -> int:
    """The decimals that tell apart an axis's round values, this far from each other."""
    places = max(0, -math.floor(math.log10(step * SCALE.get(format, 1)) + 1e-6))
    return 2 if places == 1 and format in ("money", "change") else places


def show(value: Cell, format: Format, currency: str = "", places: int | None = None) -> str:
    """`places` fixes the decimals, so that a column lines up."""
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if format == "text":
        return f"{value:.12g}"
    if format == "date":
        return (date(1970, 1, 1) + timedelta(days=min(max(math.floor(value), -719_162), 2_932_896))).isoformat()
    if format == "p":
        return "<.0001" if value < 0.0001 else f"{value:.4f}"
    places = decimals([value], format) if places is None else places
    size = abs(value) * SCALE.get(format, 1)
    digits = f"{size:,.{places}f}" if size < 1e15 else f"{size:.3e}"
    sign = "" if not round(size, places) else "−" if value < 0 else "+" * (format in ("points", "change"))
    unit = {"percent": "%", "points": " pts"}.get(format, "")
    return sign + currency * (format in ("money", "change")) + digits + unit


def column_decimals(table: Table) -> list[int | None]:
    """Per column. None where each value finds its own, since estimates of any size stand in one column."""
    lines = [*table.rows, *filter(None, [table.total])]
    # An estimate and its limits are read together, so such columns share their decimals.
    groups: list[str | int] = []
    for at, column in enumerate(table.columns):
        limit = at and column.title.startswith("95% ") and column.format == table.columns[at - 1].format
        groups.append(column.format if column.format in ("points", "change") else groups[-1] if limit else at)
    values = {key: [line[at] for at, own in enumerate(groups) if own == key for line in lines] for key in set(groups)}
    return [
        None if column.format == "precise" else decimals(values[key], column.format)
        for key, column in zip(groups, table.columns, strict=True)
    ]


def show_table(table: Table, currency: str = "") -> list[list[str]]:
    """Every row as text, and then the total."""
    places = column_decimals(table)
    return [
        [show(cell, column.format, currency, n) for cell, column, n in zip(line, table.columns, places, strict=True)]
        for line in (*table.rows, *filter(None, [table.total]))
    ]
