"""Dates as people write them: 2026-04-03, 3/4/26, 03.04.2026, 03APR2026, April 3, 2026, each with or without a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

FIRST_YEAR = 1940  # two-digit years fall in the century that starts here
SECOND = 10**6  # in microseconds
DAY = 86_400 * SECOND
_FARTHEST = 100_000 * 365 * DAY  # beyond the calendar, but within what a timestamp can hold
_CALENDAR_DAYS = (-719_162, 2_932_897)  # from 1970 to the start of the year 1, and to the end of 9999
_UNITS_IN_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_MONTHS = (
    "jan january januar janvier janv ene enero",
    "feb february februar février févr febrero",
    "mar march märz mär mrz mars marzo",
    "apr april avril avr abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet juil julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember décembre déc dic diciembre",
)
_MONTH = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_OFFSET = r"[-+]\d\d?(?::?\d\d)?"
_ZONE = r"z|utc|msk|me[sz]z?|[a-z]{1,4}t|[a-z]+/[a-z_/]+"  # nearly every abbreviation ends in T, for time
_TIME = (
    r"(?:(?:t|:|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    rf" ?(?:{_ZONE})? ?(?:{_OFFSET})?(?: ?[(\[]?(?:{_ZONE})[)\]]?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<year>\d{4}) ?[年년.] ?(?P<month>\d\d?) ?[月월.] ?(?P<day>\d\d?) ?[日일.](?: ?\(\pL\))?",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<name>\pL{{3,10}})\.?,?[-/ ]?{_YEAR}",
    rf"(?P<name>\pL{{3,10}})\.?[-/ ]+(?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]){_YEAR}",
    r"(?P<year>\d{4})[-/ ](?P<name>\pL{3,10})[-/ ](?P<day>\d\d?)",
)
_ORDERS = {
    "dmy": rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
    "mdy": rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}",
    "ymd": r"(?P<year>\d\d)[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)",
}
Moments = NDArray[np.datetime64]


def iso_dates(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The fast path: every value is written as 2026-04-03 or 2026-04-03 14:30:00."""
    try:
        texts.slice(0, 200).cast(pa.timestamp("us"))
        return texts.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None


def as_dates(moments: pa.ChunkedArray) -> pa.ChunkedArray:
    """The clock time where it was recorded, or just the day if every time is midnight."""
    if pa.types.is_date(moments.type):
        return moments.cast(pa.date32(), safe=False)
    moments = (pc.local_timestamp(moments) if moments.type.tz else moments).cast(pa.timestamp("us"), safe=False)
    days = moments.cast(pa.date32())
    return days if days.cast(moments.type).equals(moments) else moments


def beyond_calendar(moments: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which dates or timestamps lie outside the years 1 to 9999, where no program could show them."""
    if pa.types.is_date32(moments.type):
        days = moments.cast(pa.int32())
    else:
        unit = "ms" if pa.types.is_date64(moments.type) else moments.type.unit
        days = pc.divide(moments.cast(pa.int64()), 86_400 * _UNITS_IN_SECOND[unit])
    first, end = _CALENDAR_DAYS
    return pc.or_(pc.less(days, first), pc.greater_equal(days, end))


def counted(counts: pa.Array, zero: str, unit: int, precision: int = 1) -> pa.Array:
    """The moments that lie `counts` times `unit` microseconds after `zero`, to the nearest `precision`."""
    values = np.clip(np.asarray(counts.fill_null(0)), -_FARTHEST / unit, _FARTHEST / unit)
    whole = np.floor(values)  # apart from the fraction, since a float cannot hold every microsecond
    steps = whole.astype(np.int64) * unit + np.rint((values - whole) * unit / precision).astype(np.int64) * precision
    return pa.array(np.datetime64(zero, "us") + steps.astype("m8[us]"), mask=np.asarray(counts.is_null()))


class WrittenDates:
    """Texts, read in each order of day, month and year."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts = texts
        lower = pc.utf8_lower(pc.replace_substring_regex(texts, r"\p{Zs}+", " "))
        # Java and Unix put the year last: Fri Jun 07 10:00:00 CET 2024.
        lower = pc.replace_substring_regex(lower, r"^(\pL.* \d\d?) (\d\d:\d\d:\d\d.*) (\d{4})$", r"\1 \3 \2")
        lower = pc.if_else(pc.match_substring_regex(lower, r"^(\d\.\d+|\d+\.\d)\.\d\d$"), None, lower)  # version 1.2.10
        self.sure: Moments = np.full(len(texts), "NaT", "M8[us]")
        for spelling in _SPELLINGS:
            self.sure = np.fmax(self.sure, _moments(lower, spelling))
        self.ordered = {order: _moments(lower, spelling) for order, spelling in _ORDERS.items()}

    def possible_orders(self) -> list[str]:
        """The orders that read the most values. Year first is rare, so it must also give the closest dates."""
        read = {order: found[~np.isnat(found)] for order, found in self.ordered.items()}
        most = max(map(len, read.values()))
        orders = [order for order, found in read.items() if len(found) == most]
        if most and "ymd" in orders[1:] and np.ptp(read["ymd"]) >= min(np.ptp(read[order]) for order in orders[:-1]):
            orders.remove("ymd")
        return orders

    def doubtful(self) -> str | None:
        """A value such as 03/04/2026, which the possible orders read differently."""
        first, *others = (self.ordered[order].view(np.int64) for order in self.possible_orders())
        differing = np.flatnonzero(np.any([first != other for other in others], axis=0))
        return str(self.texts[int(differing[0])]) if len(differing) else None

    def half_converted(self, order: str) -> bool:
        """A spreadsheet that expects the other order converts days 1 to 12, wrongly, and leaves the rest as text."""
        stored, typed = (
            pc.day(pa.array(found[~np.isnat(found)])).to_pylist() for found in (self.sure, self.ordered[order])
        )
        return min(len(stored), len(typed)) >= 5 and max(stored) <= 12 < min(typed)

    def values(self, order: str) -> pa.Array:
        """Null where a text is not a date."""
        moments = np.fmax(self.sure, self.ordered[order])
        return pa.array(moments, mask=np.isnat(moments))


def _moments(texts: pa.Array, spelling: str) -> Moments:
    found = pc.extract_regex(texts, f"^{_WEEKDAY}{spelling}{_TIME}$")
    moments: Moments = np.full(len(texts), "NaT", "M8[us]")
    matched = found.is_valid().to_numpy(zero_copy_only=False)
    part = dict(zip(found.type.names, found.drop_null().flatten(), strict=True))

    def number(name: str) -> NDArray[np.float64]:
        return np.asarray(pc.utf8_lpad(part[name], 1, "0").cast(pa.float64()))

    year, day, hour, minute, second = map(number, ("year", "day", "hour", "minute", "second"))
    if "name" in part:
        position = pc.index_in(part["name"], pa.array(list(_MONTH)))
        month = np.asarray(pa.array(list(_MONTH.values())).take(position).fill_null(0))
    else:
        month = number("month")
    year = np.where(np.asarray(pc.utf8_length(part["year"])) == 2, FIRST_YEAR + (year - FIRST_YEAR) % 100, year)
    half = part["half"].to_numpy(zero_copy_only=False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months) & (hour < 24) & (minute < 60)
    clock = np.rint((hour * 3600 + minute * 60 + second) * 1e6).astype("m8[us]")
    moments[matched] = np.where(valid, days + clock, np.datetime64("NaT", "us"))
    return moments
