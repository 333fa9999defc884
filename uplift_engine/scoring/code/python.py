"""Score code as a Python module that needs only the standard library."""

from collections.abc import Sequence

from uplift_engine.data.readers.numbers import MISSING_WORDS
from uplift_engine.scoring.code.dialect import Choice, ColumnKind, Dialect, Match, Program, Term

_HELPERS = '''
def _text(value):
    """Empty for None, NaN and the missing values of pandas."""
    blank = value is None or (not isinstance(value, str) and str(value) in ("nan", "NaN", "NaT", "<NA>"))
    return "" if blank else str(value).strip()


def _number(value):
    text = _text(value)
    return nan if text.lower() in MISSING_WORDS else float(text)


def _date(value):
    text = _text(value)
    return nan if text.lower() in MISSING_WORDS else (date.fromisoformat(text[:10]) - date(1970, 1, 1)).days


def _decimal(key):
    return float(key) if re.fullmatch(r"-?[0-9]+([.][0-9]+|([.][0-9]+)?e[-+]?[0-9]+)", key) else nan
'''

_MAIN = """
if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    encoding = sys.argv[2] if len(sys.argv) == 3 else "utf-8-sig"
    with open(sys.argv[1], newline="", encoding=encoding) as file:
        sys.stdout.reconfigure(encoding="utf-8", newline="")
        writer = csv.writer(sys.stdout, lineterminator="\\n")
        writer.writerow([ID or "row", OUTPUT])
        for row, customer in enumerate(csv.DictReader(file), 1):
            writer.writerow([customer[ID] if ID else row, score(customer)])
"""


class Python(Dialect):
    differs = "!="

    def text(self, value: str) -> str:
        return ascii(value)

    def read(self, column: str, kind: ColumnKind) -> Term:
        return f"_{'text' if kind == 'category' else kind}(customer[{self.text(column)}])"

    def lowered(self, variable: str, keys: Sequence[str]) -> Term:
        return f"{variable}.lower()"

    def trimmed(self, variable: str) -> str:
        return f"{variable}.strip()"

    def decimal(self, variable: str) -> Term:
        return f"_decimal({variable})"

    def write(self, program: Program) -> str:
        tables: list[str] = []

        def spelled(term: Term) -> str:
            if isinstance(term, str):
                return term
            if isinstance(term, Choice):
                return f"({spelled(term.yes)} if {term.test} else {spelled(term.no)})"
            assert isinstance(term, Match)
            entries = ", ".join(f"{literal}: {level}" for literal, level in term.levels.items())
            tables.append(f"LEVELS{len(tables) + 1} = {{{entries}}}")
            return f"LEVELS{len(tables)}.get({term.variable}, {term.otherwise})"

        body = [
            f"    {step.name} {'+=' if place else '='} {spelled(term)}"
            for step in program.steps
            for place, term in enumerate(step.terms)
        ]
        lines = [
            '"""Call score(customer) with a dict of column values, or run: python THIS_FILE customers.csv > scores.csv',
            "If the file is not in UTF-8, name its encoding after it, such as cp1252.",
            '"""',
            *(f"# {line}" for line in program.heading),
            "\nimport csv\nimport re\nimport sys\nfrom datetime import date\nfrom math import exp, nan\n",
            f"ID, OUTPUT = {program.id!a}, {program.output!a}",
            f"MISSING_WORDS = {sorted({'', *MISSING_WORDS})!a}",
            *tables,
            f"\n{_HELPERS}\n\ndef score(customer):",
            *body,
            f"    return {program.result}\n\n{_MAIN}",
        ]
        return "\n".join(lines)
