"""Score code as one SQL statement."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uplift_engine.scoring.code.dialect import (
    PREFIX,
    Choice,
    ColumnKind,
    Dialect,
    Items,
    Program,
    Replaced,
    Step,
    Term,
    is_plain,
)
from uplift_engine.scoring.code.spellings import PADDING, one_sigma, small_letters
from uplift_engine.scoring.graph import Trees

ROW = f"{PREFIX}_customer"
KEPT = f"{PREFIX}_kept"  # the ID or the whole row, which every stage passes on
LARGE = 20_000  # characters of formulas, from which an engine must be kept from compiling them in one piece
DECIMAL = "^-?[0-9]+([.][0-9]+|([.][0-9]+)?e[-+]?[0-9]+)$"


class Sql(Dialect):
    """Each stage of the program is a SELECT over the one before, which passes on only what is still needed."""

    double = "DOUBLE"
    string = "VARCHAR"
    quote = '"'

    @abstractmethod
    def matches(self, variable: str, pattern: str) -> str: ...

    def name(self, *parts: str) -> str:
        """A name in quotes. A dialect overrides this, or what uses it, for names that are not ASCII."""
        return ".".join(self.quote + part.replace(self.quote, self.quote * 2) + self.quote for part in parts)

    def column(self, name: str) -> str:
        """A column of the customers' table."""
        return self.name(ROW, name)

    def table(self, name: str) -> str:
        return self.name(*name.split("."))

    def kept(self, id: str | None) -> tuple[str, str]:
        """What goes beside the score: as the first stage takes it from the table, and as the result gives it."""
        if id:
            return self.column(id), f"{KEPT} AS {self.name(id)}"
        return self.whole_row()

    def whole_row(self) -> tuple[str, str]:
        """As `kept`, for every column."""
        return ROW, f"{KEPT}.*"

    def days(self, column: str) -> str:
        return f"CAST({column} AS DATE) - DATE '1970-01-01'"

    def read(self, column: str, kind: ColumnKind) -> Term:
        if kind == "date":
            return f"CAST({self.days(self.column(column))} AS {self.double})"
        text = f"CAST({self.column(column)} AS {self.string})"
        if kind == "category":
            return f"coalesce({text}, '')"
        # A number goes through its spelling, as in the product, or a 4-byte 1.1 would pass a threshold at 1.1.
        return f"CAST(nullif(trim({text}), '') AS {self.double})"

    def spelling(self, key: str) -> str:
        return one_sigma(key)

    def lowered(self, variable: str, keys: Sequence[str]) -> Term:
        text = variable
        single = {}
        for capital, small in small_letters(keys).items():
            if len(small) == 1:
                single[capital] = small
            else:  # the Turkish dotted I becomes two letters
                text = f"replace({text}, {self.text(capital)}, {self.text(small)})"
        if single:
            text = f"translate({text}, {self.text(''.join(single))}, {self.text(''.join(single.values()))})"
        return f"lower({text})"

    def trimmed(self, variable: str) -> str:
        return f"trim(BOTH {self.text(PADDING)} FROM {variable})"

    def decimal(self, variable: str) -> Term:
        return Choice(self.matches(variable, f"'{DECIMAL}'"), f"CAST({variable} AS {self.double})", "NULL")

    def term(self, term: Term) -> str:
        if isinstance(term, str):
            return term
        if isinstance(term, Items):
            return "ARRAY[" + ",\n      ".join(map(self.term, term.terms)) + "]"
        if isinstance(term, Replaced):
            calls = "".join(f", {old}, {new})" for old, new in term.partners.items())
            return "replace(" * len(term.partners) + term.text + calls
        if isinstance(term, Choice):
            branches = []
            while isinstance(term, Choice):
                branches.append(f"WHEN {term.test} THEN {self.term(term.yes)}")
                term = term.no
            return f"CASE {' '.join(branches)} ELSE {self.term(term)} END"
        branches = [f"WHEN {literal} THEN {level}" for literal, level in term.levels.items()]
        return f"CASE {term.variable} {' '.join(branches)} ELSE {term.otherwise} END"

    def formula(self, step: Step) -> str:
        return "\n      + ".join(map(self.term, step.terms))

    def stage(self, columns: list[tuple[str, str]], passed: str, table: str, large: bool) -> str:
        """A SELECT of what is passed on and of new columns, each a formula with a name."""
        return ",\n    ".join([f"  SELECT {passed}", *map(" AS ".join, columns)]) + f"\n  FROM {table}"

    def write(self, program: Program) -> str:
        formulas = {step.name: self.formula(step) for step in program.steps}
        large = sum(map(len, formulas.values())) > LARGE
        last_read = {name: step.stage for step in sorted(program.steps, key=_stage) for name in step.reads}
        taken, given = self.kept(program.id)
        table = f"{self.table(program.table)} AS {self.name(ROW)}"
        passed = f"{taken} AS {KEPT}"
        parts = []
        for stage, steps in groupby(sorted(program.steps, key=_stage), _stage):
            select = self.stage([(formulas[step.name], step.name) for step in steps], passed, table, large)
            table = f"{PREFIX}_stage{stage}"
            parts.append(f"{table} AS (\n{select}\n)")
            live = [step.name for step in program.steps if step.stage <= stage < last_read.get(step.name, 0) - 1]
            passed = ", ".join([KEPT, *live])
        final = f"SELECT {given}, {program.result} AS {program.output}\nFROM {table}\n"
        return "".join(f"-- {line}\n" for line in program.heading) + "WITH " + ",\n".join(parts) + "\n" + final


def _stage(step: Step) -> int:
    return step.stage


class DuckDb(Sql):
    """A name cannot be escaped here, so one that is not ASCII is given as text to a function that looks it up."""

    def text(self, value: str) -> str:
        pieces = []
        for plain, letters in groupby(value, lambda letter: is_plain(letter) and letter != "\\"):
            if plain:
                pieces.append("'" + "".join(letters).replace("'", "''") + "'")
            else:
                pieces += [f"chr({ord(letter)})" for letter in letters]
        return " || ".join(pieces) or "''"

    def column(self, name: str) -> str:
        if is_plain(name):
            return super().column(name)
        return f"struct_extract({ROW}, {self.text(name)})"

    def table(self, name: str) -> str:
        if is_plain(name):
            return super().table(name)
        return f"query_table({self.text(super().table(name))})"

    def kept(self, id: str | None) -> tuple[str, str]:
        if not id or is_plain(id):
            return super().kept(id)
        pattern = "".join(f"\\x{{{ord(letter):X}}}" for letter in id)
        return f"struct_pack(*COLUMNS('(?i)^{pattern}$'))", f"{KEPT}.*"

    def number(self, value: float) -> str:
        """Without an exponent, a literal is a decimal."""
        text = super().number(value)
        return text if "e" in text else f"{text}e0"

    def matches(self, variable: str, pattern: str) -> str:
        return f"regexp_matches({variable}, {pattern})"


class Postgres(Sql):
    """A database's encoding may lack a letter that the model knows, and naming that letter would be an error. So a
    category is compared as its UTF-8 bytes, spelled in ASCII: in any database, München is M\\303\\274nchen."""

    double = "float8"
    string = "text"
    widest = 500  # a SELECT has at most 1,664 columns

    def name(self, *parts: str) -> str:
        return ".".join(map(self._part, parts))

    def _part(self, name: str) -> str:
        quoted = super().name(name)
        if is_plain(name):
            return quoted
        letters = quoted.replace("\\", "\\\\")
        return "U&" + "".join(letter if is_plain(letter) else f"\\+{ord(letter):06X}" for letter in letters)

    def whole_row(self) -> tuple[str, str]:
        return ROW, f"({KEPT}).*"

    def text(self, value: str) -> str:
        """Of an ASCII text. The E form reads backslashes alike whatever `standard_conforming_strings` is."""
        letters = value.replace("\\", "\\\\").replace("'", "''")
        escaped = "".join(letter if is_plain(letter) else f"\\x{ord(letter):02x}" for letter in letters)
        return f"E'{escaped}'" if "\\" in escaped else f"'{escaped}'"

    def read(self, column: str, kind: ColumnKind) -> Term:
        value = super().read(column, kind)
        if kind == "category":
            return f"encode(convert_to({value}, 'UTF8'), 'escape')"
        return value

    def spelling(self, key: str) -> str:
        return _escaped_bytes(super().spelling(key))

    def lowered(self, variable: str, keys: Sequence[str]) -> Term:
        """In the C collation, since a Turkish database lowers I to a letter without its dot."""
        partners = {
            self.text(_escaped_bytes(capital)): self.text(_escaped_bytes(small))
            for capital, small in small_letters(keys).items()
        }
        return Replaced(f'lower({variable} COLLATE "C")', partners)

    def trimmed(self, variable: str) -> str:
        space = "|".join(_escaped_bytes(letter).replace("\\", "[\\\\]") for letter in PADDING)
        return f"regexp_replace({variable}, {self.text(f'^({space})+|({space})+$')}, '', 'g')"

    def stage(self, columns: list[tuple[str, str]], passed: str, table: str, large: bool) -> str:
        """Either clause keeps the planner from copying a formula into each of its uses. A limit that it cannot see
        also cuts its estimate of the cost to a tenth, which spares a large model many minutes of JIT compilation."""
        return super().stage(columns, passed, table, large) + (" LIMIT (SELECT NULL::bigint)" if large else " OFFSET 0")

    def number(self, value: float) -> str:
        return f"{super().number(value)}::float8"

    def matches(self, variable: str, pattern: str) -> str:
        return f"{variable} ~ {pattern}"


def _escaped_bytes(text: str) -> str:
    """A text's UTF-8 bytes as PostgreSQL's `encode(bytes, 'escape')` spells them."""
    doubled = text.replace("\\", "\\\\")
    return "".join(chr(byte) if byte < 0x80 else f"\\{byte:03o}" for byte in doubled.encode())


class Spark(Sql):
    string = "STRING"
    quote = "`"

    def whole_row(self) -> tuple[str, str]:
        return "struct(*)", f"{KEPT}.*"

    def number(self, value: float) -> str:
        return f"{super().number(value)}D"

    def matches(self, variable: str, pattern: str) -> str:
        return f"{variable} RLIKE {pattern}"

    def days(self, column: str) -> str:
        return f"datediff(CAST({column} AS DATE), DATE '1970-01-01')"

    def text(self, value: str) -> str:
        """Spark reads backslashes as escapes, and fills in ${...} before it parses."""
        plain = [c if is_plain(c) and c not in "'\\${;" else f"\\U{ord(c):08X}" for c in value]
        return "'" + "".join(plain).replace("\\U0000", "\\u") + "'"

    def name(self, *parts: str) -> str:
        quoted = super().name(*parts)
        if is_plain(quoted) and "${" not in quoted:
            return quoted
        return f"IDENTIFIER({self.text(quoted)})"

    def stage(self, columns: list[tuple[str, str]], passed: str, table: str, large: bool) -> str:
        """Spark compiles all stages into one Java method, of at most 64 KB, but not one that holds `zip_with`."""
        (formula, name), *rest = columns
        first = f"zip_with(array({formula}), array(0), (x, y) -> x)[0]" if large else formula
        return super().stage([(first, name), *rest], passed, table, large)

    def walker(self, trees: Trees, inputs: Sequence[str]) -> str | None:
        """Spark compiles CASE to Java, which runs out of memory on a forest. Text cast to an array is one constant."""
        if len(trees.value) < 200:
            return None
        roots, feature, threshold, value = trees.roots, trees.feature.clip(0), trees.threshold, trees.value
        # A leaf is its own child, so every customer takes as many steps as the deepest tree has.
        children = np.where(trees.feature < 0, np.arange(len(value)), [trees.left, trees.right]).T
        depth, level = 0, roots
        while len(level := children[level[trees.feature[level] >= 0]].ravel()):
            depth += 1

        def array(values: NDArray[Any]) -> str:
            written = ",".join(map(repr, values.tolist())).replace("inf", "Infinity")
            return f"CAST(split('{written}', ',') AS ARRAY<{'DOUBLE' if values.dtype.kind == 'f' else 'INT'}>)"

        side = f"IF(x[{array(feature)}[at]] > {array(threshold.astype(float))}[at], 1, 0)"
        down = f"(at, step) -> {array(children.ravel())}[at + at + {side}]"
        leaf = f"aggregate(array_repeat(0, {max(depth, 1)}), root,\n      {down})"
        total = f"aggregate({array(roots)}, 0D,\n      (total, root) -> total + {array(value.astype(float))}[{leaf}])"
        return f"transform(array(array({', '.join(inputs)})), x -> {total})[0]"
