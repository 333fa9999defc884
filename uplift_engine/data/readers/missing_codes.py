"""Numbers such as -999 that stand for a missing value."""

import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import Dataset
from uplift_engine.data.readers.numbers import extremes
from uplift_engine.messages import Notice, counted, listing

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_USUAL_CODES = {-9, *_NINES, *(-code for code in _NINES)}


def likely_codes(data: Dataset) -> dict[float, list[str]]:
    """Each code that is the extreme of a column and far from its other values, with all the columns that have it."""
    columns = {name: data.table[name] for name in data.names if data.kind(name) == "number"}
    codes = set()
    for values in columns.values():
        for code in set(extremes(values)) & _USUAL_CODES:
            others = values.filter(pc.not_equal(values, code))
            repeated = pc.count(values).as_py() - len(others) > 1
            if len(others) and _stands_apart(code, others) and (repeated or code <= -999):
                codes.add(code)
    return {float(code): [name for name in columns if _has(columns[name], code)] for code in sorted(codes)}


def code_warnings(data: Dataset) -> list[Notice]:
    return [
        Notice(
            code="missing-codes",
            level="warning",
            text=f"{code:.0f} looks like a code for a missing value in {counted(len(names), 'column')}: "
            f"{listing(names, 5)}. It is still a number. To make it missing: --set source.missing_codes={code:.0f}",
        )
        for code, names in likely_codes(data).items()
    ]


def without_codes(values: pa.ChunkedArray, codes: tuple[float, ...]) -> tuple[pa.ChunkedArray, tuple[float, ...]]:
    """The column with these codes missing, and which of them it had."""
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        return values, ()
    found = tuple(code for code in codes if _has(values, code))
    for code in found:
        values = pc.if_else(_equal(values, code), None, values)
    return values, found


def _stands_apart(code: float, others: pa.ChunkedArray) -> bool:
    low, high = extremes(others)
    return bool(low >= 0 or (code <= -97 and low > code / 5) if code < 0 else low < high < code / 5)


def _equal(values: pa.ChunkedArray, code: float) -> pa.ChunkedArray:
    return pc.equal(values.cast(pa.float64(), safe=False), float(code))


def _has(values: pa.ChunkedArray, code: float) -> bool:
    """Customer 999 in a column of serial numbers is no code."""
    count = pc.sum(_equal(values, code)).as_py()
    if count == 1 and pa.types.is_integer(values.type) and pc.count_distinct(values).as_py() == len(values):
        return not pc.any(pc.or_(_equal(values, code - 1), _equal(values, code + 1))).as_py()
    return bool(count)
