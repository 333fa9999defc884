"""Give one column its kind and its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.dataset import Kind, value_key
from uplift_engine.data.readers import categories, dates, numbers
from uplift_engine.data.readers.categories import FEW_VALUES, Values, as_text
from uplift_engine.data.readers.numbers import MISSING_WORDS, Unsettled
from uplift_engine.messages import Notice

STRAY_SHARE = 0.2  # with more words than this, a column is not one of numbers or dates
MOST_EXAMPLES = 5  # enough to recognise the stray values of a column by
_DATE_NAME = re.compile(r"date|datum|fecha|day|(^|[_ ])(dt|dob|on|at)($|[_ ])", re.IGNORECASE)
# Stricter, for numbers that could as well be amounts: not `days_active`, nor `sales_to_date`.
_SURE_DATE_NAME = re.compile(r"(?<!to[_ ])(?<!to)date($|[_ ]?time)|^date|datum|fecha|(^|[_ ])(dt|dob|on|at)$", re.I)
_EXCEL_1910 = 3_654  # Excel's count of days to the start of each year
_EXCEL_2000 = 36_526
_EXCEL_2050 = 54_789
_SAS_1990 = 10_958
_AMOUNT_WITH_UNIT = r"^\pL{1,4}\.? ?-?\d[\d ]*[.,][\d., ]*\d$|^-?\d[\d., ]* \pL{1,6}\.?$"
CODE_NAME = re.compile(r"(?i:(^|[_ ])id($|[_ ])|(id|key|no|nr|num|number|code)$|zip|post|phone)")


class Misfit(Exception):
    """The value at this position cannot have the kind that is required."""

    def __init__(self, position: int, value: str) -> None:
        self.position, self.value = position, value


@dataclass
class Column:
    """How a column is read. What its first rows settle holds for all later ones."""

    name: str
    kind: Kind | None = None
    strict: bool = False  # a value of another kind is an error, rather than missing
    codes: dict[str, str] = field(default_factory=dict)
    styles: dict[str, str] = field(default_factory=dict)  # the decimal mark and date order, by their question's code
    relies_on_mark: bool = False  # a value such as 1,234 was met, so the other decimal mark cannot be let in
    spellings: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def convert(self, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        """The stored cells as values of this column's kind, which they settle if it has none."""
        return self._within_calendar(self._converted(self._within_calendar(stored)))

    def _within_calendar(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        if not (pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)):
            return values
        beyond = dates.beyond_calendar(values)
        if not (count := pc.sum(beyond).as_py()):
            return values
        text = f"has a date outside the years 1 to 9999 in {count:,} of its rows. Those were read as missing."
        self._warn("far-dates", text)
        return pc.if_else(beyond, None, values)

    def _converted(self, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_dictionary(stored.type):
            stored, self.kind = stored.cast(stored.type.value_type), self.kind or "category"
        stored = _simplest(stored)
        if self.codes and self.kind in (None, "category") and (labelled := self._labelled(stored)) is not None:
            return labelled
        if self.kind == "text":  # which keeps even the spaces around it
            texts = as_text(stored)
            return pc.if_else(pc.equal(texts, ""), None, texts)
        if self.kind == "category":
            return self.words(Values.of(as_text(stored)))
        if pa.types.is_integer(stored.type) or pa.types.is_floating(stored.type):
            return self._from_numbers(stored)
        if pa.types.is_temporal(stored.type) and self.kind != "number":
            return stored
        return self._from_texts(as_text(stored))

    def words(self, values: Values, identifiers: bool = False) -> pa.ChunkedArray:
        """Text or a category. `identifiers` are digits that cannot be read as numbers without loss."""
        if self.kind is None and categories.is_text(values, identifiers):
            return categories.plain_times(values.distinct).take(values.positions)
        if identifiers and not CODE_NAME.search(self.name):
            text = f"Column '{self.name}' has leading zeros or very long numbers, so its values were read as codes."
            self.notices.append(Notice(code="number-codes", text=f"{text} For amounts: {self.setting('number')}"))
        return categories.as_category(self.name, values, self.spellings)

    def setting(self, kind: str) -> str:
        setting = f"source.kinds.{self.name}={kind}"
        return f'--set "{setting}"' if " " in setting else f"--set {setting}"

    def _labelled(self, stored: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """A category of labels, unless this is a measure with labels on only some of its values."""
        values = Values.of(as_text(stored))
        codes = values.distinct.to_pylist()
        if self.kind is None and not pa.types.is_string(stored.type) and not set(codes) <= set(self.codes):
            return None
        labels = pa.array([self.codes.get(value_key(code), code) for code in codes], pa.string())
        return categories.as_category(self.name, Values(labels, values.positions), self.spellings)

    def _from_numbers(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_floating(values.type) and not pc.all(finite := pc.is_finite(values), min_count=0).as_py():
            if infinite := pc.sum(pc.is_inf(values)).as_py():
                self._warn("infinite", f"is infinite in {infinite:,} of its rows. Those were read as missing.")
            values = pc.if_else(finite, values, None)
        if self.kind == "date":
            return self._from_texts(as_text(values))
        rounded, values = pa.types.is_floating(values.type), numbers.narrowed(values)
        if self.kind is None and pa.types.is_integer(values.type):
            low, high = numbers.extremes(values)
            if max(-low, high) >= numbers.LONGEST_NUMBER:
                if rounded:
                    self._warn("long-numbers", "has numbers of 16 digits or more, stored rounded. Export IDs as text.")
                return self.words(Values.of(as_text(values)), identifiers=True)
            if 19000101 <= low <= high <= 20991231 and (days := self._compact_dates(values)) is not None:
                return days
        if self.kind is None and _SURE_DATE_NAME.search(self.name):
            return self._serial_dates(values)
        return values

    def _serial_dates(self, counts: pa.ChunkedArray) -> pa.ChunkedArray:
        """Numbers under a name that says date: dates if only Excel's count fits them, and otherwise as they are."""
        if _are_excel_days(counts) and (days := self._counted_days(counts)) is not None:
            return days
        if _SAS_1990 <= numbers.extremes(counts)[1] < _EXCEL_2050:
            remedy = f"If they count days as SAS or Excel does: {self.setting('date')}"
            self._warn("serial-dates", f"is named like a date, but holds numbers. {remedy}")
        return counts

    def _compact_dates(self, stored: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """20260403 is a date if every value is one, and the name or the number of values rules out chance."""
        values = Values.of(as_text(stored))
        days = dates.WrittenDates(values.distinct).values("ymd")
        convincing = len(days) > 31 or _DATE_NAME.search(self.name)
        return dates.as_dates(days.take(values.positions)) if convincing and not days.null_count else None

    def _counted_days(self, counts: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """Dates that lost their format. Excel counts 46,023 days to 2026 and SAS 24,107, so the size tells which."""
        latest = pc.max(counts).as_py()
        if latest is None:
            return counts.cast(pa.string()).cast(pa.date32())
        if not 0 < latest < 100_000 or (self.strict and not _are_excel_days(counts)):
            return None
        zero = self.styles.setdefault("day-zero", "1899-12-30" if latest > 30_000 else "1960-01-01")
        self._warn("counted-days", f"was read as days since {zero}, as {'Excel' if zero < '1900' else 'SAS'} counts.")
        moments = dates.counted(counts.cast(pa.float64()), zero, dates.DAY, dates.SECOND)
        return dates.as_dates(pa.chunked_array([moments]))

    def _from_texts(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        if (found := self._plain(texts)) is not None:
            return found
        values = Values.of(texts)
        written = pc.if_else(pc.is_in(pc.utf8_lower(values.distinct), pa.array(MISSING_WORDS)), None, values.distinct)
        if self.kind is None:
            only_words = written.null_count == len(written) and pc.utf8_is_alpha(values.distinct).true_count
            if only_words or not _mostly(written, r"\d"):
                return self.words(values)
            if _none_is_an_offer(values, written):
                text = f"Column '{self.name}' has 'None' beside a few numbers, so it is a category with that value."
                self.notices.append(Notice(code="none-kept", text=text))
                return self.words(values)
        found = self._plain(written.take(values.positions), values)
        for kind, parse in (("number", self._numbers), ("date", self._dates)):
            if found is None and self.kind in (None, kind):
                found = parse(written, values)
        if found is None:
            self._warn_of_unknown_spelling(written)
            return self.words(values)
        dashes = values.rows(pc.is_in(values.distinct, pa.array(["-", "–", "—"])))
        if dashes and found.type in (pa.int64(), pa.float64()):
            self._warn("dashes", f"has a dash in {dashes:,} of its rows, read as missing. If it means zero, write 0.")
        return found

    def _warn_of_unknown_spelling(self, written: pa.Array) -> None:
        """Amounts or dates that stay words are of no use to a model, so that must not pass in silence."""
        if self.notices or len(written) <= FEW_VALUES or CODE_NAME.search(self.name):
            return
        if _SURE_DATE_NAME.search(self.name):
            looks = "dates"
            remedy = "Write them as 2026-04-25."
        elif 2 * pc.match_substring_regex(written[:500], _AMOUNT_WITH_UNIT).true_count > len(written[:500]):
            looks = "amounts"
            remedy = "Write them without their unit."
        else:
            return
        text = f"seems to hold {looks} in a spelling that is not known, so it stays words. {remedy}"
        self._warn("unknown-spelling", text, written.drop_null()[:1].to_pylist())

    def _plain(self, texts: pa.ChunkedArray, values: Values | None = None) -> pa.ChunkedArray | None:
        if (found := numbers.plain_numbers(texts)) is not None:
            if self.kind == "date":
                return self._counted_days(found)
            if pa.types.is_floating(found.type):
                if self.kind is None and numbers.shortened(texts[:200]):
                    self._warn("long-numbers", f"has values that a spreadsheet {numbers.SHORTENED}")
                if self.styles.get("decimal") != "point" and not numbers.shows_decimal_point(texts):
                    return None
                if self.styles.setdefault("decimal", "point") != "point":
                    return None
            elif self.kind is None and numbers.has_identifiers(texts):
                return self.words(values or Values.of(texts), identifiers=True)
            return self._from_numbers(found)
        moments = dates.iso_dates(texts) if self.kind != "number" else None
        return None if moments is None else dates.as_dates(moments)

    def _numbers(self, written: pa.Array, values: Values) -> pa.ChunkedArray | None:
        if self.kind is None and not _mostly(written, r"^[^\pL]*\d[^\pL]*\pL{0,3}.?$|^\pL{1,3}[^\pL]*\d[^\pL]*$"):
            return None
        spelled = numbers.WrittenNumbers(written)
        mark = self.styles.get("decimal") or spelled.evident_mark()
        infinite = pc.match_substring_regex(written, r"(?i)^[-+]?(inf|infinity|∞)$")
        found = pc.if_else(infinite, float("inf"), spelled.values(mark or "point"))
        example, other = spelled.doubtful(), "point" if mark == "comma" else "comma"
        self.relies_on_mark |= example is not None
        if spelled.needs(other):
            self._warn("decimal-marks", "has both decimal points and decimal commas.")
            if not self.relies_on_mark:
                found = pc.coalesce(found, spelled.values(other))
        if self.kind is None and not mark and numbers.has_identifiers(pa.chunked_array([written])):
            return self.words(values, identifiers=True)
        if not self._accepts("number", found, written, values):
            return None
        if example and not mark:
            whole = pc.match_substring_regex(written, r"^[^.,]*[1-9][^.,]*$").true_count
            raise Unsettled("decimal", example, beside_whole_numbers=whole > 0)
        if mark:
            self.styles["decimal"] = mark
        if len(signs := spelled.currencies()) > 1:
            self._warn("currencies", "mixes currencies. The amounts were read as they stand, not converted.", signs)
        return self._from_numbers(found.take(values.positions))

    def _dates(self, written: pa.Array, values: Values) -> pa.ChunkedArray | None:
        if self.kind is None and not _mostly(written, r"\d.*[-/. \pL].*\d\d|^\d{4}[-/. \pL]+\d"):
            return None
        spelled = dates.WrittenDates(written)
        orders = spelled.possible_orders()
        order = self.styles.get("date-order") or orders[0]
        found = spelled.values(order)
        if not self._accepts("date", found, written, values):
            return None
        if "date-order" not in self.styles and (example := spelled.doubtful()):
            raise Unsettled("date-order", example)
        if spelled.half_converted(order):
            self._warn("swapped-dates", "may have day and month swapped up to the 12th, by a spreadsheet. Check it.")
        if len(orders) == 1:
            self.styles["date-order"] = order
        return dates.as_dates(found.take(values.positions))

    def _accepts(self, kind: str, found: pa.Array, written: pa.Array, values: Values) -> bool:
        """Whether the column has this kind, although some of what is written in it has not."""
        stray = pc.and_(found.is_null(), written.is_valid())
        if not (count := values.rows(stray)):
            return True
        if self.strict:
            first = pc.index(stray.take(values.positions), True).as_py()
            raise Misfit(first, str(written[values.positions[first].as_py()]))
        strays = written.filter(stray)
        examples = strays[:MOST_EXAMPLES].sort().to_pylist()
        text = f"holds {kind}s, but also other values in {count:,} of its rows"
        if self.kind is None:
            measure = len(found) - found.null_count > FEW_VALUES
            words = not pc.match_substring_regex(strays, r"\d").true_count
            rare = count <= STRAY_SHARE * values.rows(written.is_valid())
            if not (measure and words and (rare or len(strays) <= 3)):
                # '5+', 'A123' or a group called 'control' says something that would be lost.
                if rare:
                    remedy = f"Use {self.setting(kind)} to drop those values."
                    self._warn("stray-values", f"{text}, so it stays words. {remedy}", examples)
                return False
        self._warn("stray-values", f"{text}. Those were read as missing.", examples)
        return True

    def _warn(self, code: str, text: str, examples: Sequence[str] = ()) -> None:
        """Add a warning about this column. Values from its cells belong in `examples`, never in `text`."""
        text = f"Column '{self.name}' {text}"
        self.notices.append(Notice(code=code, text=text, level="warning", examples=tuple(examples)))


def _simplest(stored: pa.ChunkedArray) -> pa.ChunkedArray:
    """One type for each family of stored types."""
    types, kept = pa.types, stored.type
    if types.is_null(kept) or (types.is_integer(kept) and not types.is_uint64(kept)):
        return stored.cast(pa.int64())
    if types.is_float32(kept) or (types.is_decimal(kept) and kept.scale > 0):
        return stored.cast(pa.string()).cast(pa.float64())  # by the shortest spelling, or 1.1 becomes 1.10000002
    if types.is_floating(kept):
        return stored.cast(pa.float64())
    if types.is_timestamp(kept) or types.is_date(kept):
        return dates.as_dates(stored)
    if types.is_duration(kept):
        microseconds = stored.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return pc.divide(microseconds.cast(pa.float64(), safe=False), float(dates.DAY))
    try:
        return as_text(stored)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and bytes
        return pa.chunked_array([list(map(categories.cell_text, stored.to_pylist()))], pa.string())


def _are_excel_days(counts: pa.ChunkedArray) -> bool:
    """Whether these are likely dates as Excel counts them. As SAS counts, the latest would lie after 2060."""
    earliest, latest = numbers.extremes(counts)
    return earliest >= _EXCEL_1910 and _EXCEL_2000 <= latest < _EXCEL_2050


def _mostly(written: pa.Array, pattern: str) -> bool:
    """A quick look at an even sample, to spare columns of names the full parse."""
    written = written.drop_null()
    sample = written.take(pa.array(range(0, len(written), len(written) // 500 + 1), pa.int64()))
    return bool(10 * pc.match_substring_regex(sample, pattern).true_count >= len(sample))


def _none_is_an_offer(values: Values, written: pa.Array) -> bool:
    """In None, 10%, 20% the first is the control group: a common value that takes the place of zero."""
    offers = written.drop_null()
    if len(offers) > 5 or values.filled < 100:
        return False
    amounts = all(re.fullmatch(r"\W?(?=.*[1-9])\d+([.,]\d+)? ?\W?", offer) for offer in offers.to_pylist())
    return amounts and values.rows(pc.equal(pc.utf8_lower(values.distinct), "none")) >= values.filled / 50
