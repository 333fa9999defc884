"""The ways in which one value of a category can be written or stored.

The product reads them all as one key. Score code meets them as they are in the engine, so it lists them.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from functools import cache

from uplift_engine.data.dataset import value_key

PADDING = " \t\n\r\u00a0\u3000"  # what is trimmed from a value: also the no-break and the ideographic space
SAS_DAY_ZERO = datetime(1960, 1, 1)
FRACTION_DIGITS = (1, 3, 6, 7, 9)  # that programs write after the seconds of a time

_CLOCK = re.compile(
    r"(?P<sign>-?)(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)(:(?P<seconds>[0-5]\d(\.\d{1,9})?))? ?(?P<half>[ap]m)?",
    re.ASCII,
)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?", re.ASCII)


def other_texts(key: str) -> list[str]:
    """The texts that stand for a key: with its accents as separate marks, or as engines write a time or a date."""
    texts = [unicodedata.normalize("NFD", key)]
    if (clock := _clock(key)) is not None:
        texts += _clock_texts(clock)
    if (moment := _moment(key)) is not None:
        texts += [str(moment), _without_last_zeros(str(moment))]
    return [text for text in dict.fromkeys(texts) if text != key]


def sas_numbers(key: str) -> list[str]:
    """The numbers in which SAS stores a key: a time as seconds, and a date as days or seconds since 1960."""
    numbers = []
    if (clock := _clock(key)) is not None:
        numbers.append(clock.total_seconds())
    if (moment := _moment(key)) is not None:
        numbers.append((moment - SAS_DAY_ZERO).total_seconds())
        if moment.time() == time():
            numbers.append((moment - SAS_DAY_ZERO).days)
    return [value_key(number) for number in numbers]


def one_sigma(key: str) -> str:
    """Greek has a second small sigma for the end of a word, which lowering letter by letter cannot choose."""
    return key.replace("ς", "σ")


def small_letters(keys: Iterable[str]) -> dict[str, str]:
    """The small form of each letter beyond ASCII that must be lowered for a value to match one of `keys`.

    What an engine's own function does to these depends on its locale and encoding, so score code spells them out.
    """
    letters = set(one_sigma("".join(keys)))
    if all(letter.isascii() for letter in letters):
        return {}
    return {capital: small for capital, small in _lowering().items() if letters.issuperset(small)}


@cache
def _lowering() -> dict[str, str]:
    pairs = ((letter, one_sigma(letter.lower())) for letter in map(chr, range(0x80, sys.maxunicode + 1)))
    return {letter: small for letter, small in pairs if small != letter and not small.isascii()}


def _clock(key: str) -> timedelta | None:
    """The time since midnight of a key such as 18:00:00, 18:00 or 6:00 pm. A duration may pass 24 hours."""
    parts = _CLOCK.fullmatch(key)
    if not parts:
        return None
    hours = int(parts["hours"])
    if parts["half"]:
        hours = hours % 12 + (12 if parts["half"] == "pm" else 0)
    clock = timedelta(hours=hours, minutes=int(parts["minutes"]), seconds=float(parts["seconds"] or 0))
    return -clock if parts["sign"] else clock


def _clock_texts(clock: timedelta) -> list[str]:
    """With and without a leading zero, and with any usual number of decimals."""
    sign = "-" if clock < timedelta() else ""
    minutes, seconds = divmod(int(abs(clock).total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f"{abs(clock).microseconds:06}".rstrip("0")
    endings = [f".{fraction}" if fraction else ""]
    endings += [f".{fraction.ljust(digits, '0')}" for digits in FRACTION_DIGITS]
    return [f"{sign}{hour}:{minutes:02}:{seconds:02}{ending}" for hour in (f"{hours:02}", hours) for ending in endings]


def _moment(key: str) -> datetime | None:
    try:
        return datetime.fromisoformat(key) if _MOMENT.fullmatch(key) else None
    except ValueError:  # such as 0000-00-00
        return None


def _without_last_zeros(text: str) -> str:
    return text.rstrip("0") if "." in text else text
