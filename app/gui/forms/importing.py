"""The import preview: what was understood of a file, for the user to correct."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from app.gui.dialogs import Sheet
from app.gui.forms.form import Draft, Form
from app.gui.link import Job
from app.gui.results.banner import banner
from app.gui.results.cells import Cells
from app.gui.results.table import TableView
from app.gui.widgets import Choice, column, frame, label, refill, row, scrolling
from app.jobs.events import Failure
from reports.blocks import Column, Table
from uplift_engine.data.dataset import Kind
from uplift_engine.data.readers.options import ENCODINGS, LABELLED_SUFFIXES, SEPARATORS, TEXT_SUFFIXES, ImportOptions
from uplift_engine.messages import Notice
from uplift_engine.options import hint

if TYPE_CHECKING:
    from app.gui.window import Window

MOST_BANNERS = 3  # more would push the rows out of sight; the log has them all after the import


class ImportSheet(Sheet):
    def __init__(
        self,
        window: "Window",
        paths: list[Path],
        source: ImportOptions | None,
        accepted: Callable[[ImportOptions], object],
    ) -> None:
        title = f"Import {paths[0].name}" + f" and {len(paths) - 1} more, stacked" * (len(paths) > 1)
        super().__init__(window, title, "Import", lambda: accepted(self.draft.value))
        self.link, self.paths = window.queries, paths
        self.draft = Draft(None, source or ImportOptions())
        self.found: dict[str, Any] = {}
        self.lists = {name: Choice(partial(self._set, name), name) for name in ("sheet", "separator", "encoding")}
        fields = ImportOptions.model_fields
        self.rows = {
            name: frame(column(label(fields[name].title or "", "muted"), made, spacing=3))
            for name, made in self.lists.items()
        }
        skip = [*self.lists, "kinds"] + ["source_column"] * (len(paths) == 1)
        skip += ["catalog"] * (paths[0].suffix.lower() != ".sas7bdat")
        side = scrolling(
            frame(column(*self.rows.values(), Form(self.draft, "", skip=skip, fold=False), None, spacing=10))
        )
        side.setFixedWidth(230)
        self.table, self.banners = TableView(), column()
        self.column, self.kind = Choice(self._show_kind, "Column"), Choice(self._set_kind, "Kind")
        self.table.clicked.connect(lambda index: self._pick(index.column()))
        self.table.horizontalHeader().sectionClicked.connect(self._pick)
        kinds = row(label("Read the column", wrap=False), self.column, label("as", wrap=False), self.kind, None)
        for made in (self.column, self.kind):
            made.setMinimumWidth(180)
        self.draft.edited.connect(self._ask)
        self.present(row(side, column(self.banners, kinds, self.table), spacing=18), width=1000, height=600)
        self._list()
        self._ask()

    def _set(self, name: str, value: object) -> None:
        self.draft.change({name: value})

    def _ask(self) -> None:
        self.ok.setEnabled(False)
        arguments = {"paths": self.paths, "source": self.draft.value}
        self.link.submit(Job(self, "preview", arguments, self._show, self._refuse), "Reading the first rows")

    def _list(self) -> None:
        """Each list starts with what the reader found by itself."""
        suffix = self.paths[0].suffix.lower()
        is_text = suffix in TEXT_SUFFIXES or bool(self.found.get("separator"))
        sheets = {name: name for name in self.found.get("sheets", ())}
        choices = {"sheet": sheets, "separator": SEPARATORS, "encoding": {name: name for name in ENCODINGS}}
        applies = {
            "sheet": len(sheets) > 1,
            "separator": is_text,
            "encoding": is_text or suffix in LABELLED_SUFFIXES or bool(self.found.get("encoding")),
        }
        for name, made in self.lists.items():
            chosen = self.draft.option(name)
            found = self.found.get(name)
            automatic = f"(found: {choices[name].get(found, found)})" if found and not chosen else "(automatic)"
            made.offer([(None, automatic), *choices[name].items()], chosen)
            self.rows[name].setVisible(applies[name] or bool(chosen))

    def _refuse(self, failure: Failure) -> None:
        refill(self.banners, banner(failure.text, "bad"))
        self._list()

    def _show(self, found: dict[str, Any]) -> None:
        self.found, notes = found, []
        for question in found["questions"]:
            labels = hint(ImportOptions.model_fields[question["option"]]).choices or {}
            answers = {labels[value]: partial(self._set, question["option"], value) for value in question["answers"]}
            notes.append(banner(question["text"], "warning", answers))
        for proposal in found["missing_codes"]:
            code, names = proposal["code"], proposal["columns"]
            where = f"'{names[0]}'" if len(names) == 1 else f"{len(names)} columns"
            accept = partial(self._set, "missing_codes", (*self.draft.value.missing_codes, code))
            text = f"{code:.0f} looks like a code for a missing value in {where}."
            notes.append(banner(text, "warning", {f"Read {code:.0f} as missing": accept}))
        notices = [Notice.model_validate(notice) for notice in found["notices"]]
        for notice in sorted(notices, key=lambda notice: notice.level != "warning"):
            notes.append(banner(notice.with_examples, "warning" if notice.level == "warning" else ""))
        refill(self.banners, *notes[:MOST_BANNERS])
        columns = tuple(Column(title=f"{c['name']}\n{c['kind']}", help=c["label"]) for c in found["columns"])
        self.table.present(Cells(Table(columns=columns, rows=found["rows"]), ""))
        self._list()
        self._pick(min(max(self.column.currentIndex(), 0), len(columns) - 1))
        self.ok.setEnabled(not found["questions"])

    def _pick(self, index: int) -> None:
        names = [entry["name"] for entry in self.found["columns"]]
        self.column.offer([(name, name) for name in names], names[index])
        self._show_kind(names[index])

    def _show_kind(self, name: object) -> None:
        kind = next(entry["kind"] for entry in self.found["columns"] if entry["name"] == name)
        self.kind.offer([(kind, kind.capitalize()) for kind in get_args(Kind)], kind)

    def _set_kind(self, kind: object) -> None:
        self._set("kinds", {**self.draft.value.kinds, str(self.column.value): kind})
