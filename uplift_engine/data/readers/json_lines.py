"""JSON lines: one customer a line, as an object whose keys are the columns."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.raw import PART_CELLS, NoRows, RawFile
from uplift_engine.data.readers.text import TextFile
from uplift_engine.messages import UpliftError

# Numbers keep their spelling, so that columns get their kinds as in any text file and no long ID is rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def open_json_lines(file: TextFile, most_rows: int | None) -> RawFile:
    """A line may leave out a key whose value is missing, so all lines are looked at for the names."""
    keys: dict[str, None] = {}
    rows = 0
    for customer in islice(_customers(file), most_rows):
        keys.update(dict.fromkeys(customer))
        rows += 1
        check_size(file.path.name, columns=len(keys))
    names = list(keys)

    def parts(places: list[int]) -> Iterator[pa.Table]:
        wanted = [names[place] for place in places]
        customers = islice(_customers(file), most_rows)
        # A cell takes about ten times the memory here that it takes in a table.
        while part := list(islice(customers, PART_CELLS // (10 * len(names)) + 1)):
            columns = [pa.array([customer.get(name) for customer in part], pa.string()) for name in wanted]
            yield pa.table(columns, wanted)

    if not names:
        raise NoRows(f"{file.path.name} is empty.")
    return RawFile(file.path.name, names, parts, rows, notices=file.notices, encoding=file.encoding, decimal="point")


def _customers(file: TextFile) -> Iterator[dict[str, str | None]]:
    lines = (line for block in file.blocks(1) for line in block.splitlines())
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            customer = _DECODER.decode(line.decode())
        except json.JSONDecodeError:
            customer = None
        if not isinstance(customer, dict):
            raise UpliftError(
                f"Line {number} of {file.path.name} is not a whole JSON object. The file may be cut off. "
                "Export it again with one customer a line, or as CSV."
            )
        yield dict(_cells(customer))


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """Each column's name and text. {"home": {"city": ...}} gives the column home.city."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif value is None or isinstance(value, str):
            yield prefix + key, value
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)
