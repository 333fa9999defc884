"""An interpreter of the part of the DATA step that the SAS score code may use. Anything else is an error.

It is written from the language's rules, and proves the emitter's logic. It is no proof of what SAS itself does.
A text is a row of bytes, as in SAS. It is held as a `str` with one letter for each byte.
"""

import math
import re
from datetime import date, datetime, time
from functools import partial

_STRING = r"'(?:[^'\n]|'')*'"
_TOKEN = re.compile(rf"\s+|/\*.*?\*/|({_STRING}[nx]?|\d+\.?\d*(?:E[-+]?\d+)?|\w+|&\w+\.|<=|\|\||\?\?|[-+*/=>(),;:.$])")
_WORDS = {"and": "and", "or": "or", "not": "not", "ne": "!=", "=": "==", "||": "+", ".": "nan", "??": ""}
_ENCODINGS = {"utf-8": "utf-8", "wlatin1": "cp1252", "wlatin2": "cp1250", "shift-jis": "cp932", "us-ascii": "ascii"}
_SYMBOLS = {"<=", ">", "+", "-", "*", "/", "(", ")", ","}


class Aborted(Exception):
    pass


def _missing(value):
    return not value.strip(" ") if isinstance(value, str) else math.isnan(value)


def _input(text, _):
    return float(text) if re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", text.strip()) else math.nan


def _bytes(text, encoding):
    return text.encode(_ENCODINGS[encoding], "replace").decode("latin-1")


def _kcvt(text, source, target):
    return _bytes(text.encode("latin-1").decode(_ENCODINGS[source]), target)


def _unicode(encoding, escaped):
    return _bytes(escaped.encode().decode("unicode_escape"), encoding)


def _session(encoding):
    """The functions whose answer depends on the session's encoding."""
    return {"getoption": {"encoding": encoding}.__getitem__, "unicode": partial(_unicode, encoding)}


_FUNCTIONS = {
    **_session("utf-8"),
    "abs": abs,
    "exp": math.exp,
    "floor": math.floor,
    "missing": _missing,
    "strip": lambda text: text.strip(" "),
    "kcvt": _kcvt,
    "tranwrd": str.replace,
    "verify": lambda text, allowed: next((at for at, letter in enumerate(text, 1) if letter not in allowed), 0),
    "lengthn": lambda text: len(text.rstrip(" ")),
    "substrn": lambda text, start, length: text[max(start - 1, 0) : max(start - 1 + length, 0)],
    "cats": lambda value: value.strip(" ") if isinstance(value, str) else f"{value:.15g}",
    "translate": lambda text, to, old: text.translate(str.maketrans(old, to)),
    "index": lambda text, part: text.find(part) + 1,
    "vformatn": lambda _: "BEST",
    "input": _input,
}


def tokens(code):
    assert not _TOKEN.sub("", code), "outside quotes and comments, only plain tokens may stand"
    return [token for token in _TOKEN.findall(code) if token]


def _name(token):
    return (token[1:-2].replace("''", "'") if token.startswith("'") else token).lower()


def _expression(words):
    parts = []
    for word in " \0".join(words).replace("best32 \0.", "32").split(" \0"):
        if word.endswith("'x"):
            parts.append(repr(bytes.fromhex(word[1:-2]).decode("latin-1")))
        elif word.endswith("'"):
            parts.append(repr(word[1:-1].replace("''", "'")))
        elif word in _WORDS or word in _SYMBOLS or word in _FUNCTIONS or word[0].isdigit():
            parts.append(_WORDS.get(word, word))
        else:
            parts.append(f"row[{_name(word)!r}]")
    return " ".join(parts)


def _stored(value, text, encoding):
    """A value as SAS holds it."""
    if isinstance(value, datetime):
        return (value - datetime(1960, 1, 1)).total_seconds()
    if isinstance(value, date):
        return (value - date(1960, 1, 1)).days
    if isinstance(value, time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if text:
        return " " if value is None else _bytes(str(value), encoding)
    return math.nan if value is None or not math.isfinite(value) else float(value)


def _translated(code):
    """The step as two Python functions, `main` and `model`."""
    words, lines = tokens(code)[::-1], ["def main():"]

    def until(end):
        taken = []
        while (word := words.pop()) != end:
            taken.append(word)
        return taken

    def block(depth):
        while words[-1] != "end":
            statement(depth)
        until(";")

    def statement(depth):
        word, pad = words.pop(), " " * depth
        if word == "if":
            lines.append(f"{pad}if {_expression(until('then'))}:")
            statement(depth + 1)
            if words[-1] == "else":
                lines.append(f"{pad}{words.pop()}:")
                statement(depth + 1)
        elif word == "do":
            until(";")
            block(depth)
        elif word == "select":
            lines.append(f"{pad}chosen, open = same({_expression(until(';'))}), True")
            block(depth)
        elif word in ("when", "otherwise"):
            test = f" and chosen == same{_expression(until(')'))})" if word == "when" else ""
            if test and words[-1] == ")":  # a negative number has its own brackets
                test += words.pop()
            lines.extend([f"{pad}if open{test}:", f"{pad} open = False"])
            statement(depth + 1)
        elif words[-1] == ":":
            lines.append(f"def {until(':') or word}():")
        elif words[-1] == "=":
            lines.append(f"{pad}row[{_name(word)!r}] = {_expression(until(';')[1:])}")
        else:
            rest = until(";")
            simple = {"set": "row.update(customer)", "link": "model()", "return": "return", "output": "output()"}
            simple |= {"abort": "raise Aborted(log)", "put": f"log.append({rest})"}
            declarations = dict.fromkeys(["options", "data", "length", "keep", "drop", "run"], "pass")
            lines.append(pad + (simple | declarations)[word])

    while words:
        statement(1)
    return "\n".join(lines)


def _resolved(code, functions):
    """The last step, with the macro variables filled in that a DATA _NULL_ step before it has set."""
    before, null_step, rest = code.partition("data _null_;")
    if not null_step:
        return code
    calls, _, step = rest.partition("\nrun;")
    words = tokens(calls)
    variables = {}
    while words:
        end = words.index(";")
        assert words[:2] == ["call", "symputx"]
        name, value = eval(_expression(words[2:end]), dict(functions))
        variables[f"&{name}."] = value.strip(" ")
        del words[: end + 1]
    return before + _TOKEN.sub(lambda token: variables[token[0]] if token[0].startswith("&") else token[0], step)


def run_data_step(code, table, encoding="utf-8"):
    """The table with its scores, in a session with that encoding."""
    assert code.isascii()
    functions = _FUNCTIONS | _session(encoding)
    row = {}
    scored = []
    scope = {"row": row, "nan": math.nan, "log": [], "Aborted": Aborted, "output": lambda: scored.append(dict(row))}
    scope |= functions | {"same": lambda value: value.rstrip(" ") if isinstance(value, str) else value}
    exec(_translated(_resolved(code, functions)), scope)
    text = {field.name: str(field.type) in ("string", "bool") for field in table.schema}
    for number, customer in enumerate(table.to_pylist(), 1):
        row.clear()
        row["_n_"] = number
        scope["customer"] = {
            _bytes(name, encoding).lower(): _stored(value, text[name], encoding) for name, value in customer.items()
        }
        scope["main"]()
    outputs = [name for name in ("uplift", "score") if name in row]
    return table.to_pydict() | {name: [customer[name] for customer in scored] for name in outputs}
