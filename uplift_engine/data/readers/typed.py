"""Turn a file's stored cells into a dataset. What one column shows of the file's spelling settles it for the others."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from uplift_engine.data.dataset import ColumnNotes, Dataset, Kind, Source, value_key
from uplift_engine.data.readers.columns import Column, Misfit
from uplift_engine.data.readers.missing_codes import without_codes
from uplift_engine.data.readers.numbers import Unsettled
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile
from uplift_engine.data.readers.rows import Rows
from uplift_engine.messages import Question, UpliftError, listing

RELEASED_CELLS = 11_000_000  # after so many, the memory of their text goes back to the system
_QUESTIONS = {
    "decimal": "Is that mark a decimal mark, or does it separate thousands? Say which mark the file uses for decimals: "
    "--set source.decimal=point or --set source.decimal=comma",
    "date-order": "Does the day or the month come first? Say which: --set source.date_order=dmy or "
    "--set source.date_order=mdy (or ymd, if the year does)",
}


def question(file: str, names: list[str], doubt: Unsettled) -> Question:
    text = f"In {file}, values of {listing(names)} such as {doubt.example} can be read in two ways. "
    return Question(text + _QUESTIONS[doubt.code], doubt.code, tuple(names))


class Conversion:
    """Converts the rows of one file, all at once or part by part."""

    def __init__(self, raw: RawFile, options: ImportOptions, like: Mapping[str, Kind] | None) -> None:
        self.raw, self.options = raw, options
        chosen = {value_key(name): kind for name, kind in options.kinds.items()}
        expected = {value_key(name): kind for name, kind in (like or {}).items()}
        self.columns: dict[str, Column] = {}
        self.labels: dict[str, str] = {}
        for position, name in enumerate(raw.names):
            kind = expected.get(value_key(name)) or chosen.get(value_key(name))
            strict = kind != chosen.get(value_key(name))
            self.columns[name] = Column(name, kind, strict, raw.value_labels.get(position, {}))
            self.labels[name] = raw.labels.get(position, "")

    def style(self, code: str) -> str | None:
        """The decimal mark or date order that the user chose, or that all columns agree on."""
        shown = {column.styles[code] for column in self.columns.values() if code in column.styles}
        chosen = self.options.decimal if code == "decimal" else self.options.date_order
        return chosen or (shown.pop() if len(shown) == 1 else None)

    def dataset(self, rows: Rows) -> Dataset:
        """Unless the caller keeps `rows`, each column's text is freed as soon as it has its values."""
        found = dict(zip(rows.table.column_names, rows.table.columns, strict=True))
        numbers, notices = rows.numbers, list(rows.notices)
        del rows
        releasing = set(list(found)[:: RELEASED_CELLS // len(numbers) + 1][1:])

        def convert(name: str) -> Unsettled | None:
            column = self.columns[name]
            column.notices = []
            if name in releasing:  # only the threads that freed the text can release it
                pa.default_memory_pool().release_unused()
            try:
                found[name] = column.convert(found[name])
            except Unsettled as doubt:
                return doubt
            except Misfit as misfit:
                raise UpliftError(
                    f"Column '{name}' of {self.raw.name} must hold {column.kind}s, but row {numbers[misfit.position]} "
                    f"has '{misfit.value}'. Correct it, or let such values be converted or read as missing with "
                    + column.setting(str(column.kind))
                ) from None
            return None

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            doubts = {name: doubt for name, doubt in zip(found, pool.map(convert, found), strict=True) if doubt}
        styles = {name: self.style(doubt.code) or self._customary(doubt) for name, doubt in doubts.items()}
        if unsettled := [name for name in doubts if not styles[name]]:
            first = doubts[unsettled[0]]
            raise question(self.raw.name, [name for name in unsettled if doubts[name].code == first.code], first)
        for name, doubt in doubts.items():
            self.columns[name].styles[doubt.code] = str(styles[name])
            convert(name)
        notes: dict[str, ColumnNotes] = {}
        for name in found:
            column = self.columns[name]
            found[name], missing = without_codes(found[name], self.options.missing_codes)
            codes = column.codes if pa.types.is_dictionary(found[name].type) else {}
            strays = any(notice.code == "stray-values" for notice in column.notices)
            if self.labels[name] or codes or missing or strays:
                notes[name] = ColumnNotes(label=self.labels[name], codes=codes, missing_codes=missing, strays=strays)
            notices += column.notices
        return Dataset(pa.table(found), Source(name=self.raw.name, columns=notes, notices=tuple(notices)))

    def _customary(self, doubt: Unsettled) -> str | None:
        """Commas between values go with decimal points, semicolons with decimal commas, dotted dates with day first."""
        if doubt.code == "date-order":
            day = doubt.example.split()[0]
            return "dmy" if day.count(".") == 2 and day[-4:].isdigit() else None
        if self.raw.decimal:
            return self.raw.decimal
        if self.raw.separator == ";" and "," in doubt.example and not doubt.beside_whole_numbers:
            return "comma"
        return "point" if self.raw.separator == "," else None
