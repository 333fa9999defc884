"""The encoding of a file that does not name its own."""

import codecs
import re

from uplift_engine.messages import Notice

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_WORD = re.compile(rb"[@-~\x80-\xff]+")  # the second byte of a Japanese letter can be any from @ on
_MONEY_SIGNS = ("£".encode("cp1252"), "€".encode("cp1252"))


def encoding_of(content: bytes) -> str:
    """Python's name for the likeliest encoding of these bytes."""
    import chardet

    # chardet knows languages, and figures drown them, so it is shown the words. UTF-16 cannot be cut into any.
    sample = content if b"\0" in content else b" ".join(accented_words(content))
    found = chardet.detect(sample, include_encodings=(*UNICODE, *CODE_PAGES), empty_input_encoding="cp1252")
    return codecs.lookup(found["encoding"] or "utf-8").name


def accented_words(content: bytes) -> list[bytes]:
    """Each word with a letter beyond ASCII, once."""
    words = dict.fromkeys(_WORD.findall(content))
    return [word for word in words if not word.isascii() and word not in _MONEY_SIGNS]


def encoding_notices(name: str, encoding: str, content: bytes) -> list[Notice]:
    """A few words can fit several code pages, so the analyst is shown what was made of them."""
    words = [word.decode(encoding, "replace") for word in accented_words(content)[:3]]
    if encoding not in CODE_PAGES or not words:
        return []
    text = f"{name} was read as {CODE_PAGES[encoding]} ({encoding}). If its letters look wrong, set source.encoding."
    return [Notice(code="encoding", text=text, examples=tuple(words))]
