"""Find the column names under whatever titles stand above them, in a text file or a sheet."""

import re
from itertools import takewhile
from statistics import median_high

from uplift_engine.data.readers.headings import Body, Row, is_figure, joined_names, shape
from uplift_engine.data.readers.numbers import MISSING_WORDS
from uplift_engine.data.readers.raw import NoRows, RawFile
from uplift_engine.messages import Notice, UpliftError

HEAD_ROWS = 200  # how far down the names are looked for


def place_header(raw: RawFile, head: list[Row], chosen: int | None) -> int:
    """Give `raw` its headers from the first rows of its file, and return how many rows come before the customers.

    `chosen` is the row of names that the user gave, counted from 1, or 0 for none.
    """
    head = [list(map(str.strip, row)) for row in head]
    filled = [number for number, row in enumerate(head) if any(row)]
    if not filled:
        raise NoRows(f"{raw.name} is empty.")
    if chosen and chosen - 1 not in filled:
        raise UpliftError(f"Row {chosen} of {raw.name} is empty, so it cannot hold the column names.")
    if chosen is None:
        name_rows = _find_name_rows(raw, head, filled)
    elif chosen:
        name_rows = range(chosen - 1, chosen)
    else:
        name_rows = range(0)
    if top := name_rows.start:
        titles = [" ".join(filter(None, head[number]))[:60] for number in filled if number < top]
        text = f"Rows above the table in {raw.name} were left out: {top}."
        raw.notices.append(Notice(code="title-rows", text=text, rows=top, examples=tuple(titles[:1])))
    if len(name_rows) > 1:
        text = f"The column names of {raw.name} were taken from rows {top + 1} to {name_rows.stop} together."
        raw.notices.append(Notice(code="name-rows", text=text))
    skipped = name_rows.stop
    if name_rows:
        skipped += _count_descriptions(raw, head, name_rows.stop)
    elif chosen is None:
        text = f"{raw.name} seems to have no column names, so they are numbered. If it has: --set source.header_row="
        raw.notices.append(Notice(code="no-header", text=f"{text}{top + 1}", level="warning"))
    raw.headers = joined_names(head[top : name_rows.stop])
    raw.header_row = name_rows.stop if name_rows else 0
    raw.first_row = skipped + 1
    return skipped


def _find_name_rows(raw: RawFile, head: list[Row], filled: list[int]) -> range:
    """The rows that name the columns. If there are none, the range is empty and lies at the first customer."""
    top = _top_of_table(head, filled)
    if sum(sum(map(is_figure, row)) > 1 for row in head[:top]) > 2:
        raise UpliftError(
            f"{raw.name} has rows of figures above row {top + 1}, where its table seems to start. Keep one table in "
            "the file, or give the row of column names, as in --set source.header_row=1"
        )
    body = Body(head[top + 1 :])
    under_bands = top > 0 and _is_row_of_bands(head[top - 1]) and body.continues_names([head[top - 1]], head[top])
    if not under_bands and _is_customer(head[top], head[top + 1 :]):
        return range(top, top)
    start = top
    end = top + 1
    for row in body.further_rows:
        if not body.continues_names(head[start:end], row):
            break
        end += 1
    while start and _is_row_of_bands(head[start - 1]) and body.leaves_unnamed(joined_names(head[start:end])):
        if joined_names(head[start - 1 : end]) == joined_names(head[start:end]):
            break
        start -= 1
    return range(start, end)


def _is_row_of_bands(row: Row) -> bool:
    """Whether a row has several headings, unlike a title or a line such as `Made by: | Marketing`."""
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and not cells[0].endswith(":") and not cells[0].startswith("#")


def _count_descriptions(raw: RawFile, head: list[Row], start: int) -> int:
    """How many rows of units or descriptions follow the names. They get a notice."""
    body = Body(head[start:])
    count = len(list(takewhile(body.is_description, body.further_rows)))
    if count == 1:
        text = f"Row {start + 1} of {raw.name} was left out: it holds units or descriptions of the columns."
        raw.notices.append(Notice(code="units-row", text=text, rows=1))
    elif count:
        text = f"Rows {start + 1} to {start + count} of {raw.name} were left out: they describe the columns."
        raw.notices.append(Notice(code="units-row", text=text, rows=count))
    return count


def _top_of_table(head: list[list[str]], filled: list[int]) -> int:
    """The first row that spans the table and fills most of it."""
    cells = {number: [place for place, cell in enumerate(head[number]) if cell] for number in filled}
    lower = filled[len(filled) // 2 :]
    margin = min(cells[number][0] for number in lower)
    worded = [number for number in filled if not any(map(is_figure, head[number]))]
    remarks = [number for number in filled if re.match(r"#\s*\S+\s|# ", head[number][cells[number][0]])]
    width = max(
        [median_high(cells[number][-1] + 1 - margin for number in lower)]
        + [len(cells[number]) for number in worded if number not in remarks]
    )
    wide = [number for number in filled if 2 * len(cells[number]) >= width]
    spanning = [number for number in wide if cells[number][-1] + 1 - margin >= width]
    top = next(iter(spanning), filled[0])
    above = [number for number in wide if number < top and number in worded and len(cells[number]) > 1]
    if top not in worded and above:
        lacks_one_name = above[-1] == top - 1 and len(head[top - 1]) == len(head[top]) - 1  # as from R
        if lacks_one_name or _is_customer(head[top], head[top + 1 :]):
            return above[-1]  # its last names are blank
    # A remark, a band of headings or a line such as `Date: | 2026-04-03` can be as wide as a narrow table.
    for number in spanning[1:]:
        if number in worded and len(worded) < len(filled) and number < lower[0] + 1:
            apart = any(between not in cells for between in range(top, number))
            labelled = top in remarks or head[top][cells[top][0]].endswith(":")
            fresh = not {cell for row in head[number + 1 :] for cell in row if cell} & set(head[number])
            fuller = len(cells[number]) > len(cells[top]) and number == top + 1
            fresh = fresh and not any(cell.lower() in MISSING_WORDS for cell in head[number] if cell)
            names_again = top not in worded or Body(head[number + 1 :]).is_description(head[number])
            if fresh and (labelled or fuller or (apart and names_again)):
                return number
    return top


def _is_customer(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has numbers, and words like those under it."""
    if not any(map(is_figure, row)) or row == [str(place) for place in range(len(row))]:
        return False
    words = [(place, cell) for place, cell in enumerate(row) if cell and not is_figure(cell)]
    alike = sum(shape(cell) in {shape(other[place]) for other in below if place < len(other)} for place, cell in words)
    return not words or 2 * alike >= len(words)
