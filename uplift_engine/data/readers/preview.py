"""What would be read from a file, worked out from its first rows, for a dialog to show and the user to correct."""

from collections.abc import Sequence
from pathlib import Path

from uplift_engine.data.dataset import Dataset, Kind
from uplift_engine.data.readers.categories import cell_text
from uplift_engine.data.readers.formats import opened
from uplift_engine.data.readers.limits import check_size
from uplift_engine.data.readers.missing_codes import likely_codes
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.read import AUTOMATIC, as_paths, combined, without_margins
from uplift_engine.data.readers.rows import customer_rows
from uplift_engine.data.readers.typed import Conversion
from uplift_engine.messages import Notice, Question
from uplift_engine.records import Record

SHOWN_ROWS = 50
SHEET_ROWS = 50_000
_ANSWERS = {"decimal": ("decimal", ("point", "comma")), "date-order": ("date_order", ("dmy", "mdy", "ymd"))}


class PreviewColumn(Record):
    name: str
    label: str
    kind: Kind


class ProposedCode(Record):
    code: float
    columns: tuple[str, ...]


class OpenQuestion(Record):
    """Setting the import option `option` to one of `answers` settles it. Meanwhile the first is shown."""

    code: str
    text: str
    columns: tuple[str, ...]
    option: str
    answers: tuple[str, ...]


class Preview(Record):
    """The layout is that of the first file. What does not apply to its format is None."""

    name: str
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    columns: tuple[PreviewColumn, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    missing_codes: tuple[ProposedCode, ...] = ()
    questions: tuple[OpenQuestion, ...] = ()
    notices: tuple[Notice, ...] = ()


def preview(paths: str | Path | Sequence[str | Path], options: ImportOptions = AUTOMATIC) -> Preview:
    """Raises what `read` would raise for the first rows, except a question, which is returned."""
    layouts: list[Preview] = []

    def start(path: Path, as_text: dict[str, Kind]) -> Dataset:
        with opened(path, options, SHEET_ROWS) as raw:
            check_size(raw.name, raw.least_rows, len(raw.names), raw.least_bytes)
            conversion = Conversion(raw, options, as_text)
            data = conversion.dataset(without_margins(raw, next(customer_rows(raw, raw.names))))
        layout = {key: getattr(raw, key) for key in ("name", "sheets", "sheet", "separator", "encoding", "header_row")}
        layouts.append(
            Preview(**layout, decimal=conversion.style("decimal"), date_order=conversion.style("date-order"))
        )
        return data

    try:
        data = combined(as_paths(paths), start, options, None)
    except Question as asked:
        option, answers = _ANSWERS[asked.code]
        question = OpenQuestion(code=asked.code, text=str(asked), columns=asked.columns, option=option, answers=answers)
        meanwhile = preview(paths, options.changed({option: answers[0]}))
        return meanwhile.model_copy(update={option: None, "questions": (question, *meanwhile.questions)})
    shown = [[cell_text(cell) or "" for cell in column.to_pylist()] for column in data.table[:SHOWN_ROWS].columns]
    found = {
        "name": data.source.name,
        "columns": tuple(PreviewColumn(name=n, label=data.notes(n).label, kind=data.kind(n)) for n in data.names),
        "rows": tuple(zip(*shown, strict=True)),
        "missing_codes": tuple(ProposedCode(code=c, columns=tuple(names)) for c, names in likely_codes(data).items()),
        "notices": data.source.notices,
    }
    return layouts[0].model_copy(update=found)
