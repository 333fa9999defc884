"""The strata that cell codes hide: SEP_MAIL was drawn with SEP_HOLD, and NOV_MAIL with NOV_HOLD."""

import re
from collections.abc import Callable, Hashable, Sequence

from uplift_engine.data.names import CELL, mentions

MOST_CELLS = 1000
Parts = list[tuple[Hashable, str]]  # each with its place in the code, where that matters


def _words(code: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", code.lower())


def _words_in_place(code: str) -> Parts:
    return list(enumerate(_words(code)))


def _words_anywhere(code: str) -> Parts:
    return [(None, word) for word in _words(code)]


def _digits_in_place(code: str) -> Parts:
    """For codes such as 101 and 102."""
    return list(enumerate(code)) if code.isdigit() else []


def strata_of_cells(name: str, control: Sequence[str], test: Sequence[str]) -> dict[str, str]:
    """Each code's stratum in the column `name`, which is what its spelling shares with the other group's codes.

    It is empty unless that gives several strata, each control code has one to itself, and each of these has a test
    code. A test code whose stratum has no control is of a wave that had none.
    """
    if len(control) + len(test) > MOST_CELLS:
        return {}
    is_a_code = mentions(name, CELL)  # digits say something only in a code
    for parts in (
        (_words_in_place, _words_anywhere, _digits_in_place) if is_a_code else (_words_in_place, _words_anywhere)
    ):
        strata = _shared_parts(control, test, parts)
        with_control = {strata[code] for code in control}
        with_test = {strata[code] for code in test}
        paired = len(with_control) == len(control) and with_control <= with_test and "" not in with_control
        if paired and len(with_test) > 1:
            return strata
    return _numbered_in_sets(control, test) if is_a_code else {}


def _numbered_in_sets(control: Sequence[str], test: Sequence[str]) -> dict[str, str]:
    """For codes that were numbered as they came: in their order, the control cell has the same place in every set."""
    codes = sorted((*control, *test), key=lambda code: (len(code), code))
    if len(control) < 2 or len(codes) % len(control) or not all(re.search(r"\d", code) for code in codes):
        return {}
    size = len(codes) // len(control)
    if len({codes.index(code) % size for code in control}) > 1 or size == 1:
        return {}
    return {code: str(place // size) for place, code in enumerate(codes)}


def _shared_parts(control: Sequence[str], test: Sequence[str], parts: Callable[[str], Parts]) -> dict[str, str]:
    in_control = {part for code in control for part in parts(code)}
    in_test = {part for code in test for part in parts(code)}
    shared = in_control & in_test
    return {code: " ".join(part[1] for part in parts(code) if part in shared) for code in (*control, *test)}
