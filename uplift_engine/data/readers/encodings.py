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
_VOWEL = "[aeiouyáéíóúý]"
_CONSONANT = "[b-df-hj-np-tv-xz]"
# Accents where Western European languages put them. The same bytes are ń, č, ň, ř and ć in Central Europe, where they
# stand in other places: Gdańsk, Poreč, Plzeň, Přerov, Petrović.
_WESTERN_ACCENT = re.compile(
    "[áâäåçéëíîóôöúüß]"
    f"|ñ(?={_VOWEL})"  # España
    f"|(?<={_CONSONANT})[àèìòù](?![a-z])"  # Cefalù
    f"|(?<!{_VOWEL})[æø](?!{_VOWEL})"  # Bodø, Næstved
)


def encoding_of(content: bytes) -> str:
    """Python's name for the likeliest encoding of these bytes."""
    import chardet

    # chardet knows languages, and figures drown them, so it is shown the words. UTF-16 cannot be cut into any.
    words = accented_words(content)
    sample = content if b"\0" in content else b" ".join(words)
    # A few names say little about their language, so Western spelling rules out the other code pages.
    code_pages = ["cp1252"] if all(map(_looks_western, words)) else list(CODE_PAGES)
    found = chardet.detect(sample, include_encodings=(*UNICODE, *code_pages), empty_input_encoding="cp1252")
    return codecs.lookup(found["encoding"] or "utf-8").name


def _looks_western(word: bytes) -> bool:
    """Whether a word has plain letters and, read as cp1252, only accents in their usual places."""
    rest = _WESTERN_ACCENT.sub("", word.decode("cp1252", "replace").lower())
    return rest.isascii() and any(map(str.isalpha, rest))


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
