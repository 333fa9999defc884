"""Numbers as people write them: 1,234.50  1.234,50  1 234  $12  (12)  12-  12%."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

CELL_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#nv")
MISSING_WORDS = (
    *("", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "(null)", "[null]", "none", "\\n", "(blank)"),
    *("missing", "unknown", "?", "-", "--", "–", "—", ".", "._", "0000-00-00", "0000-00-00 00:00:00", *CELL_ERRORS),
    *(f".{letter}" for letter in string.ascii_lowercase),
)
LONGEST_NUMBER = 1e15  # whole numbers from here on are identifiers: a spreadsheet or a float would round them
SHORTENED = "cut short, as in 1.23457E+11. If they are IDs, export the file again with that column as text."
_CURRENCY = (
    r"(?:US|[ACRS]|AU|CA|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|CZK|BRL"
    r"|(?:kr|Rs|руб|грн)\.?|zł|Kč|Ft|lei|円|元|원"
)
_NUMBER = (
    rf"^(?P<lead>[-+(]?) *(?P<before>{_CURRENCY}|) *(?P<sign>[-(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?)"
    rf"(?P<power>[eE][-+]?\d+|) *(?P<after>{_CURRENCY}|%|) *(?P<trail>[-)]?)$"
)
_WHOLE = r"\d*|[1-9]\d{0,2}(G\d{3})+|[1-9]\d?(G\d\d)+G\d{3}|[1-9]\d{0,2}([ ']\d{3})+"  # G: the thousands mark
_MARKS = {"point": (".", ","), "comma": (",", ".")}


class Unsettled(Exception):
    """The values of a column can be read in two ways. `code` is the question's."""

    def __init__(self, code: str, example: str, beside_whole_numbers: bool = False) -> None:
        self.code, self.example, self.beside_whole_numbers = code, example, beside_whole_numbers


def plain_numbers(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The fast path: every value is written as a program would write it."""
    if (flags := _single_digits(texts)) is not None:
        return flags
    for stored in (pa.int64(), pa.float64()):
        try:
            texts.slice(0, 200).cast(stored)  # fails at a fraction of the cost
            return texts.cast(stored)
        except pa.ArrowInvalid:
            continue
    return None


def _letters(chunk: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each text starts and the last one ends, in their bytes. Searching those is several times as quick."""
    _, offsets, letters = chunk.buffers()
    return np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset), np.frombuffer(letters or b"", np.uint8)


def _single_digits(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Campaign data is full of 0/1 flags, and these need no parser: each byte is a value."""
    chunks = []
    for chunk in filter(len, texts.chunks):
        offsets, letters = _letters(chunk)
        if chunk.null_count or offsets[-1] - offsets[0] != len(chunk) or (offsets[1:] == offsets[:-1]).any():
            return None
        chunks.append(letters[offsets[0] : offsets[-1]] - np.uint8(ord("0")))
        if chunks[-1].max() > 9:
            return None
    return pa.chunked_array([np.concatenate(chunks, dtype=np.int64)] if chunks else [], pa.int64())


def has_identifiers(texts: pa.ChunkedArray) -> bool:
    """Whether reading these whole numbers would lose something, as with 00123 or 19 digits."""
    for chunk in filter(len, texts.chunks):
        offsets, letters = _letters(chunk)
        lengths = offsets[1:] - offsets[:-1]
        if (longest := lengths.max()) > 1:
            zero_first = (letters.take(offsets[:-1], mode="clip") == ord("0")) & (lengths > 1)
            suspect = longest >= 16 or zero_first.any()
            if suspect and pc.match_substring_regex(chunk, r"^(0[\dxX][\da-fA-F]*|-?\d{16,})$").true_count:
                return True
    return False


def shortened(texts: pa.ChunkedArray) -> bool:
    """Whether some are long IDs as Excel saves them in a text file, with only their first six digits."""
    found = texts.filter(pc.match_substring(texts, "E+"))
    return bool(len(found) and pc.any(pc.match_substring_regex(found, r"^\d[.,]\d{1,5}E\+[12]\d$")).as_py())


def shows_decimal_point(texts: pa.ChunkedArray) -> bool:
    """Whether some plain number, unlike 1.234, has a point that cannot stand between thousands."""
    sure = r"\.(\d{0,2}|\d{4,}|\d*[eE].*)$|^[-+]?(0\d*|\d{4,}|)\."
    return any(pc.any(pc.match_substring_regex(part, sure)).as_py() for part in (texts.slice(0, 200), texts))


class WrittenNumbers:
    """Texts, taken apart so that they can be read with either decimal mark."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts = texts
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            texts = pc.utf8_normalize(texts, "NFKC")
            for odd, usual in (("[−–]", "-"), ("’", "'")):
                texts = pc.replace_substring_regex(texts, odd, usual)
        # An accounting format shows zero as a dash beside the currency.
        texts = pc.replace_substring_regex(texts, rf"^(({_CURRENCY}) *-|- *({_CURRENCY}))$", "0")
        texts = pc.replace_substring_regex(texts, r" ?/-$", "")  # in India, it closes an amount: Rs. 500/-
        found = pc.extract_regex(texts, _NUMBER)
        self.part = dict(zip(found.type.names, found.flatten(), strict=True))
        self.fits = {
            mark: pc.match_substring_regex(
                self.part["digits"], rf"^({_WHOLE.replace('G', f'[{group}]')})([{decimal}]\d*)?$"
            ).fill_null(False)
            for mark, (decimal, group) in _MARKS.items()
        }

    def evident_mark(self) -> str | None:
        """The decimal mark, if some value can be read with only one."""
        point, comma = (self.fits[mark].true_count for mark in _MARKS)
        return None if point == comma else "point" if point > comma else "comma"

    def needs(self, mark: str) -> bool:
        """Whether some value can be read with this mark alone."""
        return bool(self.fits[mark].true_count > pc.and_(*self.fits.values()).true_count)

    def doubtful(self) -> str | None:
        """A value such as 1,234, which either mark reads, each in its own way."""
        marked = pc.match_substring_regex(self.part["digits"], "[.,]")
        found = self.texts.filter(pc.and_(pc.and_(*self.fits.values()), marked))
        return str(found[0]) if len(found) else None

    def currencies(self) -> list[str]:
        signs = {sign for side in ("before", "after") for sign in pc.unique(self.part[side]).to_pylist()}
        return sorted(signs - {None, "", "%"})

    def values(self, mark: str) -> pa.Array:
        """Null where a text is not a number. A percentage becomes a fraction, as in a spreadsheet."""
        part, (decimal, group) = self.part, _MARKS[mark]
        digits = pc.replace_substring(pc.replace_substring_regex(part["digits"], f"[{group} ']", ""), decimal, ".")
        signs = pc.binary_join_element_wise(part["lead"], part["sign"], part["trail"], "")
        negative = pc.is_in(signs, pa.array(["-", "()"]))
        percent = pc.and_(pc.equal(part["after"], "%"), pc.equal(part["power"], ""))
        written = pc.binary_join_element_wise(digits, pc.if_else(percent, "e-2", part["power"]), "")
        fits = pc.and_(self.fits[mark], pc.or_(negative, pc.is_in(signs, pa.array(["", "+"]))))
        values = pc.if_else(fits, written, None).cast(pa.float64())
        if 2 * percent.true_count > fits.true_count:  # a bare 15 among percentages could be either
            values = pc.if_else(pc.or_(percent, pc.less_equal(pc.abs(values), 1)), values, None)
        return pc.if_else(negative, pc.subtract(0.0, values), values)


def extremes(numbers: pa.ChunkedArray) -> tuple[float, float]:
    """The least and the greatest, or zeros if all are missing. numpy finds them in a third of Arrow's time."""
    chunks = [chunk.to_numpy() for chunk in numbers.drop_null().chunks if len(chunk)]
    return min((c.min().item() for c in chunks), default=0), max((c.max().item() for c in chunks), default=0)


def narrowed(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers as int64, however they were stored."""
    if pa.types.is_floating(numbers.type):
        try:
            numbers.slice(0, 200).cast(pa.int64())
            return numbers.cast(pa.int64())
        except pa.ArrowInvalid:
            pass
    return numbers
