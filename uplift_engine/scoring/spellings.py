"""What the spellings of one ID, e-mail address or phone number share."""

import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.readers.numbers import MISSING_WORDS
from uplift_engine.records import Flags, Ints

DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)?\d\d|\d\d?[- ]?\pL{3,9}[- ]?(19|20)\d\d)($|[ t:])"
PREFIXED = r"^([a-z]+)[-_ ]?0*(\d+)$"  # such as C-00123
PHONE_DIGITS = (7, 15)  # a local number has at least 7, and E.164 allows 15

_PADDING = " \t\r\n\u200b\u200e\u200f\u202a\u202c\u202d\ufeff"  # with the invisible marks that come with pasted text
_EMAIL = r"^[^@]+@[^@]+\.[^@]+$"
_AROUND_EMAILS = r'(mailto:|[\s<>,;:|"()\[\]])+'
_BESIDE_EMAILS = "'./\\?!*%"  # with the wildcards, so that *@example.com does not pass for one person's address
_PHONE = r"^\(?\+?[\d ()./\-‐–]+$"
_AMOUNT = r"^-|^\d+\.\d+$"
_BETWEEN_PHONES = r"\s*[;|,\n]\s*| / | or "
_AROUND_PHONE = r"^(tel|phone|mobile)[.:]* *|\(0\)| *(x|ext\.?|#) *\d{1,5}$"
# A remark has no digit and no @, so that it cannot hide a second customer.
_REMARK = r"\s*\(\pL[^\d@]*\)$|\s+[-–#] \pL[^\d@]*$"


def flags(conditions: pa.Array) -> Flags:
    """An Arrow condition as an array, false where it is missing."""
    found: Flags = conditions.fill_null(False).to_numpy(zero_copy_only=False)
    return found


def matches(texts: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, pattern))


def plain(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Lower-case text without what a spreadsheet adds: padding, a leading apostrophe, ="00123" and 123.0.

    A missing value, such as NULL, is the empty text.
    """
    texts = texts.cast(pa.string()).fill_null("")
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if not pc.string_is_ascii(texts).false_count:
        texts = pc.ascii_lower(texts)
    else:
        texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    texts = pc.utf8_trim(texts, _PADDING)
    if not pc.ascii_is_alnum(texts).false_count:  # the usual IDs, which need no search
        return _without_missing(texts)
    texts = pc.utf8_trim(texts, _PADDING + "'‘’{}")  # Windows puts braces around a GUID
    if pc.ends_with(texts, ".0").true_count or pc.ends_with(texts, ".00").true_count:
        texts = pc.replace_substring_regex(texts, r"^(\d+)\.00?$", r"\1")
    if pc.ends_with(texts, '"').true_count:
        texts = pc.replace_substring_regex(texts, r'^=?"(.*)"$', r"\1")
    return _without_missing(texts)


def _without_missing(texts: pa.Array) -> pa.Array:
    missing = pc.is_in(texts, pa.array(MISSING_WORDS))
    return pc.if_else(missing, "", texts) if missing.true_count else texts


def without_remarks(texts: pa.Array) -> pa.Array:
    """Plain texts without a remark at their end, as in `100041 (asked by phone)`."""
    if not pc.ends_with(texts, ")").true_count and not pc.match_substring(texts, " ").true_count:
        return texts
    return plain(pc.replace_substring_regex(texts, _REMARK, ""))


def without_grouping(texts: pa.Array) -> pa.Array:
    """Plain texts with numbers that a spreadsheet formatted, such as 100,041 and 100041,00, as digits alone."""
    if not pc.ascii_is_alnum(texts).false_count:
        return texts
    whole = pc.replace_substring_regex(texts, r"^(\d{4,}|\d{1,3}([,. ']\d{3})+)([.,]00?|\.0{4,})$", r"\1")
    whole = pc.replace_substring_regex(whole, r"^(\d{4,})[.,]0+$|^(\d+),00?$", r"\1\2")
    grouped = pc.match_substring_regex(whole, r"^\d{1,3}([,. ']\d{3})+$")
    return pc.if_else(grouped, pc.replace_substring_regex(whole, r"\D", ""), whole)


def code_keys(texts: pa.Array) -> pa.Array:
    """Plain IDs without leading zeros, also after a prefix: 00123 is 123, and C-00123 is C123."""
    keys = pc.ascii_ltrim(texts, "0")
    if pc.ascii_is_decimal(texts).false_count:
        keys = pc.replace_substring_regex(keys, PREFIXED, r"\1\2")
    return keys


def emails(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """The e-mail addresses in plain texts, and the row of each. `Ann <a@x.com>; b@x.com` has two."""
    rows = flags(pc.match_substring(texts, "@")).nonzero()[0]
    texts = texts.take(rows)
    if matches(texts, _AROUND_EMAILS).any():
        texts = pc.replace_substring_regex(texts, r"\s*@\s*", "@")
        words = pc.split_pattern_regex(texts, _AROUND_EMAILS)
        rows = rows[pc.list_parent_indices(words).to_numpy()]
        texts = words.flatten()
    texts = pc.replace_substring(texts, "’", "'")  # as Word and Outlook type O'Neil
    texts = pc.utf8_trim(texts, _BESIDE_EMAILS)
    found = matches(texts, _EMAIL)
    return rows[found], texts.filter(found)


def phones(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """The phone numbers in plain texts, as digits without the zeros that are dialled first, and the row of each."""
    rows = flags(pc.not_equal(texts, "")).nonzero()[0]
    texts = pc.ascii_ltrim(texts.take(rows), "+")
    if pc.ascii_is_decimal(texts).false_count:
        numbers = pc.split_pattern_regex(without_remarks(texts), _BETWEEN_PHONES)
        rows = rows[pc.list_parent_indices(numbers).to_numpy()]
        texts = pc.replace_substring_regex(numbers.flatten(), _AROUND_PHONE, "")
        found = matches(texts, _PHONE) & ~matches(texts, f"{DATE}|{_AMOUNT}")
        rows = rows[found]
        texts = pc.replace_substring_regex(texts.filter(found), r"\D+", "")
    digits = pc.ascii_ltrim(texts, "0")
    length = pc.binary_length(digits).to_numpy()
    fewest, most = PHONE_DIGITS
    found = (length >= fewest) & (length <= most)
    return rows[found], digits.filter(found)
