"""Which installed fonts draw a text, and which way it runs."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager

HOUSE_FONT = "DejaVu Sans"  # matplotlib brings it along. It has Latin, Greek, Cyrillic, Hebrew and Arabic letters.
# Tried first for other letters: the usual fonts of Windows, macOS and Linux.
PREFERRED = (
    *("Segoe UI", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    *("Arial Unicode MS", "PingFang SC"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Droid Sans Fallback"),
)
PLACEHOLDER_FONT = "Last Resort"  # matplotlib's, which has a box for every letter
# Scripts by the first word of their letters' Unicode names, where that word is not the script's usual name.
SCRIPTS = {"CJK": "Chinese or Japanese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}

# The Unicode blocks from Hebrew to extended Arabic, and the presentation forms of both.
RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
# A name in such a script, which may hold spaces and numbers, up to the punctuation of the sentence around it.
RIGHT_TO_LEFT_RUN = re.compile(rf"[{RIGHT_TO_LEFT}](?:[^A-Za-z'\",:;()·]*[{RIGHT_TO_LEFT}\d%])?")
LEFT_TO_RIGHT_MARK = "\u200e"
EMBED_RIGHT_TO_LEFT = "\u202b"
END_EMBEDDING = "\u202c"


@cache
def family_of(letter: str) -> str | None:
    """The first font family that has this letter, or None if no installed font has it."""
    if _has(HOUSE_FONT, letter):
        return HOUSE_FONT
    return next((family for family in _installed() if _has(family, letter)), None)


def _has(family: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError, ValueError):  # a font may be damaged, or removed since it was listed
        path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        return bool(font_manager.get_font(path).get_char_index(ord(letter)))
    return False


@cache
def _installed() -> list[str]:
    """The font families, the preferred ones first. matplotlib lists them only once, so newer ones are added here."""
    manager = font_manager.fontManager
    listed = {font.fname for font in manager.ttflist}
    for path in set(font_manager.findSystemFonts()) - listed:
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    regular = [font for font in manager.ttflist if (font.weight, font.style, font.stretch) == (400, "normal", "normal")]
    names = {font.name for font in regular if not font.name.startswith(PLACEHOLDER_FONT)}
    return [name for name in PREFERRED if name in names] + sorted(names - set(PREFERRED))


def families(text: str) -> list[str]:
    """The families that together draw a text, in the order to try them.

    Letters join only within one font. So one that has an Arabic letter which the house font lacks comes first.
    """
    joining = [family_of(letter) for letter in re.findall(f"[{RIGHT_TO_LEFT}]", text)]
    others = [family_of(letter) for letter in text if letter.isprintable()]
    ordered = [*(family for family in joining if family != HOUSE_FONT), HOUSE_FONT, *others]
    return list(dict.fromkeys(filter(None, ordered)))


def directed(text: str) -> str:
    """The text with marks that keep an English sentence running left to right around its Arabic or Hebrew names."""
    if not RIGHT_TO_LEFT_RUN.search(text) or not re.search("[A-Za-z]", text):
        return text
    embedded = rf"{EMBED_RIGHT_TO_LEFT}\g<0>{END_EMBEDDING}{LEFT_TO_RIGHT_MARK}"
    return LEFT_TO_RIGHT_MARK + RIGHT_TO_LEFT_RUN.sub(embedded, text)


def missing_scripts(letters: Iterable[str]) -> list[str]:
    """The names of the scripts of those letters that no installed font has."""
    missing = [letter for letter in set(letters) if letter.isprintable() and family_of(letter) is None]
    words = {unicodedata.name(letter, "unnamed").replace("-", " ").split()[0] for letter in missing if letter.isalpha()}
    scripts = sorted({SCRIPTS.get(word, word.capitalize()) for word in words})
    return scripts or (["symbols"] if missing else [])
