"""Find the column names under whatever titles stand above them, in a text file or a sheet."""

import re
from statistics import median_high

from uplift_engine.data.readers.numbers import MISSING_WORDS
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.messages import Notice, UpliftError

HEAD_ROWS = 200  # how far down the names are looked for
_VALUE = re.compile(r"[-+($€£ ]*\d[-\d.,:/%)$€£ eET]*")


def place_header(raw: RawFile, head: list[list[str]], chosen: int | None) -> int:
    """Give `raw` its headers from the first rows of its file, and return how many rows come before the customers."""
    head = [list(map(str.strip, row)) for row in head]
    filled = [number for number, row in enumerate(head) if any(row)]
    if not filled:
        raise UpliftError(f"{raw.name} is empty.")
    if chosen and chosen - 1 not in filled:
        raise UpliftError(f"Row {chosen} of {raw.name} is empty, so it cannot hold the column names.")
    top = _top_of_table(head, filled) if chosen is None else max(chosen - 1, 0)
    if chosen is None and sum(sum(bool(_VALUE.fullmatch(cell)) for cell in row) > 1 for row in head[:top]) > 2:
        raise UpliftError(
            f"{raw.name} has rows of figures above row {top + 1}, where its table seems to start. Keep one table in "
            "the file, or give the row of column names, as in --set source.header_row=1"
        )
    named = not _is_customer(head[top], head[top + 1 :]) if chosen is None else chosen > 0
    raw.headers = head[top] if named else []
    raw.header_row, raw.first_row = (top + 1) * named, top + named + 1
    if top:
        titles = [" ".join(filter(None, head[number]))[:60] for number in filled if number < top]
        text = f"Rows above the table in {raw.name} were left out: {top}."
        raw.notices.append(Notice(code="title-rows", text=text, rows=top, examples=tuple(titles[:1])))
    if not named and chosen is None:
        text = f"{raw.name} seems to have no column names, so they are numbered. If it has: --set source.header_row="
        raw.notices.append(Notice(code="no-header", text=f"{text}{top + 1}", level="warning"))
    if named and _is_subheading(head[top + 1 :]):
        raw.first_row += 1
        text = f"Row {top + 2} of {raw.name} was left out: it holds units or descriptions of the columns."
        raw.notices.append(Notice(code="units-row", text=text, rows=1))
    return raw.first_row - 1


def _top_of_table(head: list[list[str]], filled: list[int]) -> int:
    """The first row that spans the table and fills most of it."""
    cells = {number: [place for place, cell in enumerate(head[number]) if cell] for number in filled}
    lower = filled[len(filled) // 2 :]
    margin = min(cells[number][0] for number in lower)
    worded = [number for number in filled if not any(map(_VALUE.fullmatch, head[number]))]
    remarks = [number for number in filled if re.match(r"#\s*\S+\s|# ", head[number][cells[number][0]])]
    width = max(
        [median_high(cells[number][-1] + 1 - margin for number in lower)]
        + [len(cells[number]) for number in worded if number not in remarks]
    )
    wide = [number for number in filled if 2 * len(cells[number]) >= width]
    spanning = [number for number in wide if cells[number][-1] + 1 - margin >= width]
    top = next(iter(spanning), filled[0])
    above = [number for number in wide if number < top and number in worded and len(cells[number]) > 1]
    if top not in worded and above and _is_customer(head[top], head[top + 1 :]):
        return above[-1]  # its last names are blank
    # A remark, a band of headings or a line such as `Date: | 2026-04-03` can be as wide as a narrow table.
    for number in spanning[1:]:
        if number in worded and len(worded) < len(filled) and number < lower[0] + 1:
            apart = any(between not in cells for between in range(top, number))
            labelled = top in remarks or head[top][cells[top][0]].endswith(":")
            fresh = not {cell for row in head[number + 1 :] for cell in row if cell} & set(head[number])
            fuller = len(cells[number]) > len(cells[top]) and number == top + 1
            if fresh and (labelled or fuller or (apart and (top not in worded or _is_subheading(head[number:])))):
                return number
    return top


def _is_customer(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has numbers, and words like those under it."""
    if not any(map(_VALUE.fullmatch, row)) or row == [str(place) for place in range(len(row))]:
        return False
    words = [(place, cell) for place, cell in enumerate(row) if cell and not _VALUE.fullmatch(cell)]
    alike = sum(
        _shape(cell) in {_shape(other[place]) for other in below if place < len(other)} for place, cell in words
    )
    return not words or 2 * alike >= len(words)


def _is_subheading(rows: list[list[str]]) -> bool:
    """Whether the first row has words over the columns of numbers, and nothing that any row under it has."""
    if len(rows) < 3 or any(map(_VALUE.fullmatch, rows[0])):
        return False
    over_numbers = []
    for place, cell in enumerate(rows[0]):
        below = [row[place] for row in rows[1:] if place < len(row) and row[place]]
        if below and all(map(_VALUE.fullmatch, below)):
            over_numbers.append(cell == "-" or cell.lower() not in MISSING_WORDS)
        elif cell and _shape(cell) in map(_shape, below):
            return False
    return sum(over_numbers) > max(len(over_numbers) / 2, 1)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)
