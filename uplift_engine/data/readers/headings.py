"""Headings of several rows: bands such as `Profile` over the names, and units or descriptions under them."""

import re
from collections import Counter
from itertools import zip_longest

from uplift_engine.data.readers.numbers import MISSING_WORDS

Row = list[str]
MOST_FURTHER_ROWS = 4  # survey tools write two under the names; a pivot table may have three
_FIGURE = re.compile(r"[-+($€£ ]*\d[-\d.,:/%)$€£ eET]*")
_YEAR = re.compile(r"(19|20)\d\d")


def is_figure(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return bool(_FIGURE.fullmatch(cell))


def shape(cell: str) -> str:
    """What IDs such as C17 and C204 share."""
    return re.sub(r"\d+", "9", cell)


class Body:
    """The first customers under a heading. A row belongs to the heading if it is unlike them."""

    def __init__(self, rows: list[Row]) -> None:
        """`rows` follow a row of names, so they may start with more of the heading."""
        start = 0
        while start < min(MOST_FURTHER_ROWS, len(rows) - 2) and not _has_amounts(rows[start]):
            start += 1
        self.further_rows = rows[:start]
        self.columns = [set(column) - {""} for column in zip_longest(*rows[start:], fillvalue="")]
        self.numeric = [place for place, column in enumerate(self.columns) if _holds_figures(column)]

    def is_description(self, row: Row) -> bool:
        """Whether a row has words over most columns of figures, as units and survey questions do."""
        if any(map(is_figure, row)) or self._shares_a_value(row):
            return False
        return self._headed_figures(row) > max(len(self.numeric) / 2, 1)

    def continues_names(self, upper: list[Row], row: Row) -> bool:
        """Whether a row names the columns that the rows above it leave blank, or gather under one band."""
        if _has_amounts(row) or self._shares_a_value(row):
            return False
        names = joined_names(upper)
        filled = [place for place, cell in enumerate(row) if cell]
        names_an_index = len(self.numeric) > 1 and not any(_cell(names, place) for place in filled)  # as pandas does
        if not self._headed_figures(row) and not names_an_index:
            return False
        if len(set(joined_names([*upper, row])) - {""}) <= len(set(names) - {""}):
            return False
        banded = [place for place in filled if self._is_banded(names, place) or self._is_banded(upper[-1], place)]
        return 2 * len(banded) >= len(filled)

    def leaves_unnamed(self, names: Row) -> bool:
        """Whether a column with values has a blank name, or shares one."""
        used = [_cell(names, place) for place, column in enumerate(self.columns) if column]
        return "" in used or len(set(used)) < len(used)

    def _is_banded(self, row: Row, place: int) -> bool:
        """Whether a cell spans several columns: merged, it is followed by blanks; in a text file it may repeat."""
        cell = _cell(row, place)
        starts_band = place + 1 < len(self.columns) and not _cell(row, place + 1)
        return not cell or row.count(cell) > 1 or starts_band

    def _headed_figures(self, row: Row) -> int:
        cells = [_cell(row, place) for place in self.numeric]
        return sum(cell == "-" or cell.lower() not in MISSING_WORDS for cell in cells)

    def _shares_a_value(self, row: Row) -> bool:
        for place, (cell, column) in enumerate(zip(row, self.columns, strict=False)):
            if _YEAR.fullmatch(cell):
                if not _has_several_years(row) or any(map(_YEAR.fullmatch, column)):
                    return True
            elif cell and place not in self.numeric and shape(cell) in map(shape, column):
                return True
        return False


def joined_names(rows: list[Row]) -> Row:
    """Each column's lowest heading. One that says too little alone, as `Q1` under two bands, follows its band."""
    names: Row = []
    bands: Row = []
    band = ""
    for column in zip_longest(*rows, fillvalue=""):
        *above, name = [cell for cell in column if cell] or [""]
        if above:
            band = above[-1]
        elif not column[-1]:  # a name that is merged down ends the band before it
            band = ""
        names.append(name)
        bands.append(band)
    uses = Counter(names)
    return [
        f"{band} {name}" if band and (uses[name] > 1 or is_figure(name)) else name
        for band, name in zip(bands, names, strict=True)
    ]


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def _has_amounts(row: Row) -> bool:
    """Years do not count, since they also head columns."""
    return any(is_figure(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _has_several_years(row: Row) -> bool:
    return sum(bool(_YEAR.fullmatch(cell)) for cell in row) > 1


def _holds_figures(column: set[str]) -> bool:
    values = [cell for cell in column if cell.lower() not in MISSING_WORDS]
    return bool(values) and all(map(is_figure, values))
