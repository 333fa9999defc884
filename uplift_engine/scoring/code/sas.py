"""Score code as one SAS DATA step, in the small part of the language that docs/scoring.md lists. Untested on SAS."""

import re
import string
import textwrap
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby

from uplift_engine.messages import UpliftError
from uplift_engine.scoring.code.check_rows import Value, check_rows
from uplift_engine.scoring.code.dialect import (
    PREFIX,
    Choice,
    ColumnKind,
    Dialect,
    Match,
    Program,
    Replaced,
    Step,
    Term,
    is_plain,
)
from uplift_engine.scoring.code.spellings import PADDING, one_sigma, sas_numbers, small_letters
from uplift_engine.scoring.code.steps import graph_keys

LONGEST_NAME = 32  # bytes, which are letters in an encoding such as WLATIN1
LONGEST_TEXT = 32_767  # bytes
SESSION_ENCODING = "getoption('encoding')"
DAYS_BEFORE_1970 = 3653  # SAS counts from 1960
LAST_DATE = 3_000_000  # just past the year 9999; anything larger counts seconds
_PLAIN_NAME = re.compile(r"(?!(not|and|or|in|eq|ne|lt|le|gt|ge|of)$)[a-z_][a-z0-9_]*", re.IGNORECASE | re.ASCII)
_RESERVED = {"_n_", "_error_", "_all_", "_numeric_", "_character_", "_null_", "_data_", "_last_"}


class Sas(Dialect):
    """A missing number is below every other in SAS, so each is replaced before any comparison.

    A category is turned from the session's encoding into UTF-8, and from there on is treated as bytes.
    """

    differs = "ne"  # <> is the maximum

    def number(self, value: float) -> str:
        text = super().number(value).upper()
        return f"({text})" if text.startswith("-") else text

    def present(self, variable: str) -> str:
        return f"not missing({variable})"

    def text(self, value: str) -> str:
        """The value's UTF-8 bytes: in single quotes, where & and % start no macro, or else in hexadecimal. A long
        value is split, to keep lines short."""
        pieces = []
        for plain, letters in groupby(value, is_plain):
            for run in re.findall(".{1,25}", "".join(letters), re.DOTALL):
                pieces.append(_quoted(run) if plain else f"'{run.encode().hex()}'x")
        return "\n      || ".join(pieces) or "' '"

    def name(self, name: str) -> str:
        """A name literal has no escapes, so a name that is not ASCII comes from a macro variable."""
        if len(name) > LONGEST_NAME or not name.isprintable() or name.lower() in _RESERVED:
            raise UpliftError(
                f"SAS cannot have the name '{name}': a name has at most {LONGEST_NAME} bytes, on one line, and is not "
                "one of SAS's own. Give the column the name that it has in SAS, and build again."
            )
        if _PLAIN_NAME.fullmatch(name):
            return name
        return f"{_quoted(name)}n" if name.isascii() else f"&{_macro_variable(name)}."

    def read(self, column: str, kind: ColumnKind) -> Term:
        name = self.name(column)
        if kind == "category":
            return Choice(f"missing({name})", "' '", _in_utf8(f"cats({name})"))
        if kind == "number":
            return name
        seconds = f"abs({name}) > {LAST_DATE} or index(vformatn({name}), 'DATETIME') > 0"
        days = Choice(seconds, f"floor({name} / 86400) - {DAYS_BEFORE_1970}", f"floor({name}) - {DAYS_BEFORE_1970}")
        return Choice(f"missing({name})", ".", days)

    def spelling(self, key: str) -> str:
        return one_sigma(key)

    def stored_as(self, key: str) -> list[str]:
        return super().stored_as(key) + sas_numbers(key)

    def lowered(self, variable: str, keys: Sequence[str]) -> Term:
        """Not by LOWCASE, which would take the bytes for letters of the session's encoding."""
        partners = {self.text(capital): self.text(small) for capital, small in small_letters(keys).items()}
        return Replaced(f"translate({variable}, '{string.ascii_lowercase}', '{string.ascii_uppercase}')", partners)

    def trimmed(self, variable: str) -> str:
        """STRIP removes only blanks. So the ends are found in a copy that has a blank for each byte of padding."""
        blanked = variable
        for space in PADDING.replace(" ", ""):
            blanked = f"tranwrd({blanked}, {self.text(space)}, '{' ' * len(space.encode())}')"
        return f"substrn({variable},\n      verify({blanked}, ' '),\n      lengthn(strip({blanked})))"

    def decimal(self, variable: str) -> Term:
        return Choice(f"index({variable}, '.') > 0", f"input({variable}, ?? best32.)", ".")

    def write(self, program: Program) -> str:
        reading = [step for step in program.steps if step.column is not None]
        columns = list(dict.fromkeys(filter(None, [program.id, *(step.column for step in reading)])))
        if program.output in (column.lower() for column in columns):
            raise UpliftError(f"The score would replace the column '{program.output}'. Rename it, and build again.")
        table_parts = program.table.split(".")
        table = ".".join(map(self.name, table_parts))

        lines = [f"/* {line} */" for heading in program.heading for line in textwrap.wrap(heading, 110)]
        lines += self._declare_names([*columns, *table_parts])
        lines += ["data scored;", *self._lengths(program), *self._checks(program, reading), f"  set {table};"]
        if columns:
            lines += ["  /* An absent column is an error, rather than a missing value. */"]
            lines += [f"  if 0 then set {table}(keep=", *(f"    {self.name(column)}" for column in columns), "  );"]
        lines += [line for step in reading for line in _step(step)]
        lines += ["  link model;", f"  {program.output} = {program.result};", "  output;", "  return;", "model:"]
        lines += [line for step in program.steps if step.column is None for line in _step(step)]
        lines.append("  return;")
        lines.append(f"  keep {self.name(program.id)} {program.output};" if program.id else f"  drop {PREFIX}:;")
        return "\n".join([*lines, "run;", ""])

    def _declare_names(self, names: list[str]) -> Iterator[str]:
        """What must come before the DATA step for it to use these names."""
        if not all(map(_PLAIN_NAME.fullmatch, names)):
            yield "options validvarname=any validmemname=extend;"
        if foreign := [name for name in names if not name.isascii()]:
            yield "/* Names with letters beyond ASCII, put into the encoding of this session. */"
            yield "data _null_;"
            for name in foreign:
                literal = f"kcvt({self.text(_quoted(name) + 'n')}, 'utf-8', {SESSION_ENCODING})"
                yield f"  call symputx('{_macro_variable(name)}', {literal});"
            yield "run;"

    def _lengths(self, program: Program) -> list[str]:
        """Texts are longer than any known value, so that a longer value is not cut down to a known one."""
        matches = [term for step in program.steps for term in step.terms if isinstance(term, Match)]
        longest = max((len(literal) for match in matches for literal in match.levels), default=0)
        width = min(LONGEST_TEXT, 200 + longest)
        return [f"  length {step.name} $ {width};" for step in program.steps if step.text]

    def _checks(self, program: Program, reading: list[Step]) -> Iterator[str]:
        yield "  /* Made-up customers with the scores that they must get. If one differs, nobody is scored. */"
        yield "  if _n_ = 1 then do;"
        if keys := [key for own in graph_keys(program.root).values() for key in own]:
            # Every regional encoding has the section sign. A session in plain ASCII can still score plain values.
            letter = "A" if all(key.isascii() for key in keys) else "§"
            converted = _in_utf8(f"unicode('\\u{ord(letter):04X}')")
            yield from _stop_if(f"{converted} ne {self.text(letter)}", "This session cannot turn text into UTF-8.")
        for row, (values, expected) in enumerate(check_rows(program.root), 1):
            for step in reading:
                yield f"    {step.name} = {self._literal(values[str(step.column)], step.text)};"
            yield "    link model;"
            gap = f"abs({program.result} - {self.number(expected)})"
            allowed = self.number(1e-6 * max(1, abs(expected)))
            differs = f"missing({program.result}) or {gap} > {allowed}"
            yield from _stop_if(differs, f"Check row {row} should score {expected!r}.")
        yield "    put 'NOTE: Every check row has its expected score.';"
        yield "  end;"

    def _literal(self, value: Value, text: bool) -> str:
        if text:
            return self.text(str(value or ""))
        return "." if value is None else self.number(float(value))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _macro_variable(name: str) -> str:
    return f"{PREFIX}_name_{sha256(name.encode()).hexdigest()[:12]}"


def _in_utf8(text: str) -> str:
    return f"kcvt({text}, {SESSION_ENCODING}, 'utf-8')"


def _stop_if(test: str, reason: str) -> Iterator[str]:
    yield f"    if {test} then do;"
    yield f"      put 'ERROR: {reason} Nobody was scored.';"
    yield "      abort;"
    yield "    end;"


def _step(step: Step) -> Iterator[str]:
    for place, term in enumerate(step.terms):
        if isinstance(term, Replaced):
            yield f"  {step.name} = {term.text};"
            for old, new in term.partners.items():
                yield f"  {step.name} = tranwrd({step.name}, {old}, {new});"
        else:
            assign = f"{step.name} = {step.name} + " if place else f"{step.name} = "
            yield from _statements(term, assign, "  ")


def _statements(term: Term, assign: str, indent: str, start: str = "") -> Iterator[str]:
    """Every IF has its ELSE, so each ELSE belongs to the nearest open IF and no DO is needed."""
    if isinstance(term, str):
        yield f"{indent}{start}{assign}{term};"
    elif isinstance(term, Choice):
        yield f"{indent}{start}if {term.test} then"
        yield from _statements(term.yes, assign, indent + " ")
        yield from _statements(term.no, assign, indent, "else ")
    elif isinstance(term, Match):
        yield f"{indent}select ({term.variable});"
        yield from (f"{indent}  when ({literal}) {assign}{level};" for literal, level in term.levels.items())
        yield from (f"{indent}  otherwise {assign}{term.otherwise};", f"{indent}end;")
