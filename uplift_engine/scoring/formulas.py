"""Text that a spreadsheet would run as a formula when it opens a CSV file."""

import pyarrow as pa
import pyarrow.compute as pc

_STARTS = ("=", "+", "-", "@", "\t", "\r")
_FORMULA = r"(?s)^[\t\r]*[=+@-].*[^-+\s]"
_NUMBER = r"[-+] ?\p{Sc}? ?[\d.,]*\d[\d.,' ]*([eE][-+]?\d+)? ?(%|\p{Sc})?"
_PHONE = r"\+[ (]*(\d[ ()./-]*){7,}((x|ext\.?) ?\d+)?"
_HARMLESS = rf"^({_NUMBER}|{_PHONE})\s*$"


def escaped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Texts with an apostrophe before each formula. A signed number or a phone number is none."""
    if not pc.any(pc.is_in(pc.utf8_slice_codeunits(texts, 0, 1), pa.array(_STARTS))).as_py():
        return texts
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)


def unescaped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Texts of a list that was read back, without those apostrophes."""
    return pc.replace_substring_regex(texts, r"^'([\t\r]*[=+@-])", r"\1")
