"""Score code as one SQL statement."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uplift_engine.scoring.code.dialect import PREFIX, Choice, ColumnKind, Dialect, Items, Program, Step, Term
from uplift_engine.scoring.graph import Trees

ROW = f"{PREFIX}_customer"
LARGE = 20_000  # characters of formulas, from which an engine must be kept from compiling them in one piece
PADDING = " \t\n\r\u00a0\u3000"
DECIMAL = "^-?[0-9]+([.][0-9]+|([.][0-9]+)?e[-+]?[0-9]+)$"
_CAPITALS = [letter for letter in map(chr, range(0x80, 0x2D00)) if letter.lower() != letter]


class Sql(Dialect):
    """Each stage of the program is a SELECT over the one before, which passes on only what is still needed."""

    double, string, quote = "DOUBLE", "VARCHAR", '"'
    whole_row, fields = ROW, "{}"

    @abstractmethod
    def matches(self, variable: str, pattern: str) -> str: ...

    def name(self, *parts: str) -> str:
        return ".".join(self.quote + part.replace(self.quote, self.quote * 2) + self.quote for part in parts)

    def text(self, value: str) -> str:
        runs = [(plain, "".join(run)) for plain, run in groupby(value, lambda c: c.isprintable() and c != "\\")]
        pieces = [
            "'" + run.replace("'", "''") + "'" if plain else " || ".join(f"chr({ord(letter)})" for letter in run)
            for plain, run in runs
        ]
        return " || ".join(pieces) or "''"

    def days(self, column: str) -> str:
        return f"CAST({column} AS DATE) - DATE '1970-01-01'"

    def read(self, column: str, kind: ColumnKind) -> Term:
        if kind == "date":
            return f"CAST({self.days(self.name(ROW, column))} AS {self.double})"
        text = f"CAST({self.name(ROW, column)} AS {self.string})"
        # A number goes through its spelling, as in the product, or a 4-byte 1.1 would pass a threshold at 1.1.
        return f"coalesce({text}, '')" if kind == "category" else f"CAST(nullif(trim({text}), '') AS {self.double})"

    def spelling(self, key: str) -> str:
        return key.replace("ς", "σ")

    def key(self, variable: str, keys: Sequence[str]) -> str:
        """What `lower` does beyond ASCII depends on the engine and its locale, so those letters are spelled out."""
        text, letters = f"trim(BOTH {self.text(PADDING)} FROM {variable})", set(self.spelling("".join(keys)))
        if "\u0307" in letters:
            text = f"replace({text}, 'İ', 'i\u0307')"
        small = {c: c.lower() for c in _CAPITALS if c.lower() in letters and not c.lower().isascii()}
        small |= {"ς": "σ"} if "σ" in letters else {}
        if small:
            text = f"translate({text}, {self.text(''.join(small))}, {self.text(''.join(small.values()))})"
        return f"lower({text})"

    def decimal(self, variable: str) -> Term:
        return Choice(self.matches(variable, f"'{DECIMAL}'"), f"CAST({variable} AS {self.double})", "NULL")

    def term(self, term: Term) -> str:
        if isinstance(term, str):
            return term
        if isinstance(term, Items):
            return "ARRAY[" + ",\n      ".join(map(self.term, term.terms)) + "]"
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
        table, kept = f"{self.name(*program.table.split('.'))} AS {self.name(ROW)}", f"{PREFIX}_kept"
        passed, parts = f"{self.name(ROW, program.id) if program.id else self.whole_row} AS {kept}", []
        for stage, steps in groupby(sorted(program.steps, key=_stage), _stage):
            select = self.stage([(formulas[step.name], step.name) for step in steps], passed, table, large)
            table = f"{PREFIX}_stage{stage}"
            parts.append(f"{table} AS (\n{select}\n)")
            live = [step.name for step in program.steps if step.stage <= stage < last_read.get(step.name, 0) - 1]
            passed = ", ".join([kept, *live])
        columns = f"{kept} AS {self.name(program.id)}" if program.id else f"{self.fields.format(kept)}.*"
        final = f"SELECT {columns}, {program.result} AS {program.output}\nFROM {table}\n"
        return "".join(f"-- {line}\n" for line in program.heading) + "WITH " + ",\n".join(parts) + "\n" + final


def _stage(step: Step) -> int:
    return step.stage


class DuckDb(Sql):
    def number(self, value: float) -> str:
        """Without an exponent, a literal is a decimal."""
        text = super().number(value)
        return text if "e" in text else f"{text}e0"

    def matches(self, variable: str, pattern: str) -> str:
        return f"regexp_matches({variable}, {pattern})"


class Postgres(Sql):
    double, string, fields = "float8", "text", "({})"
    widest = 500  # a SELECT has at most 1,664 columns

    def stage(self, columns: list[tuple[str, str]], passed: str, table: str, large: bool) -> str:
        """Either clause keeps the planner from copying a formula into each of its uses. A limit that it cannot see
        also cuts its estimate of the cost to a tenth, which spares a large model many minutes of JIT compilation."""
        return super().stage(columns, passed, table, large) + (" LIMIT (SELECT NULL::bigint)" if large else " OFFSET 0")

    def number(self, value: float) -> str:
        return f"{super().number(value)}::float8"

    def matches(self, variable: str, pattern: str) -> str:
        return f"{variable} ~ {pattern}"


class Spark(Sql):
    string, quote, whole_row = "STRING", "`", "struct(*)"

    def number(self, value: float) -> str:
        return f"{super().number(value)}D"

    def matches(self, variable: str, pattern: str) -> str:
        return f"{variable} RLIKE {pattern}"

    def days(self, column: str) -> str:
        return f"datediff(CAST({column} AS DATE), DATE '1970-01-01')"

    def text(self, value: str) -> str:
        """Spark reads backslashes as escapes, and fills in ${...} before it parses."""
        plain = [c if c.isprintable() and c not in "'\\${;" else f"\\U{ord(c):08X}" for c in value]
        return "'" + "".join(plain).replace("\\U0000", "\\u") + "'"

    def name(self, *parts: str) -> str:
        quoted = super().name(*parts)
        return f"IDENTIFIER({self.text(quoted)})" if "${" in quoted else quoted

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
