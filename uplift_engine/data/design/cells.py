"""The strata that cell codes hide: SEP_MAIL was drawn with SEP_HOLD, and NOV_MAIL with NOV_HOLD."""

import re
from collections.abc import Callable, Hashable, Sequence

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


def strata_of_cells(control: Sequence[str], test: Sequence[str]) -> dict[str, str]:
    """Each code's stratum, which is what its spelling shares with the other group's codes.

    It is empty unless that gives several strata, each control code has one to itself, and each of these has a test
    code. A test code whose stratum has no control is of a wave that had none.
    """
    if len(control) + len(test) > MOST_CELLS:
        return {}
    for parts in (_words_in_place, _words_anywhere, _digits_in_place):
        strata = _shared_parts(control, test, parts)
        with_control = {strata[code] for code in control}
        with_test = {strata[code] for code in test}
        paired = len(with_control) == len(control) and with_control <= with_test and "" not in with_control
        if paired and len(with_test) > 1:
            return strata
    return {}


def _shared_parts(control: Sequence[str], test: Sequence[str], parts: Callable[[str], Parts]) -> dict[str, str]:
    in_control = {part for code in control for part in parts(code)}
    in_test = {part for code in test for part in parts(code)}
    shared = in_control & in_test
    return {code: " ".join(part[1] for part in parts(code) if part in shared) for code in (*control, *test)}
