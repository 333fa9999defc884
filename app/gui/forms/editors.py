"""The control for an option, chosen by its declaration."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from app.gui.forms.picker import FilePicker, FilesPicker, Picker
from app.gui.session import Session
from app.gui.widgets import Choice, caption, column, frame, label, refill
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.messages import UpliftError
from uplift_engine.options import Picks, hint
from uplift_engine.targeting.options import Cost

Change = Callable[[object], object]
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Editor:
    field: FieldInfo
    widget: QWidget
    show: Callable[[Any], object]

    def explain(self, error: UpliftError) -> str:
        """Why a value was refused, in the form's words and units."""
        kinds, rules = _kinds(self.field), self.field.metadata
        if not str(error).startswith("Option '"):
            return str(error)
        if str in kinds or not (int in kinds or float in kinds):
            return f"{self.field.title}: {str(error).rpartition(': ')[2]}"
        limits = [(words, getattr(rule, key)) for rule in rules for key, words in _BOUNDS.items() if hasattr(rule, key)]
        said = " and ".join(f"{words} {_text(limit, hint(self.field).percent)}" for words, limit in limits)
        wanted = "a number such as 1234.5" if float in kinds and not limits else "a number"
        return f"Enter {wanted if float in kinds else 'a whole number'}{', ' * bool(said)}{said}."


def editor(field: FieldInfo, session: Session | None, change: Change) -> Editor:
    hints, kinds = hint(field), _kinds(field)
    if kinds == [bool]:
        box = QCheckBox(textwrap.fill(caption(field.title or ""), 28))  # it cannot wrap by itself
        box.clicked.connect(lambda: change(box.isChecked()))
        return Editor(field, box, box.setChecked)
    if hints.picks == "file" and tuple[str, ...] in kinds and session:
        files = FilesPicker(field.title or "", change, session.window.files)
        return Editor(field, files, files.present)
    if hints.picks == "file" and session:
        file = FilePicker(field.title or "", change, session.window.files)
        return Editor(field, file, file.present)
    if get_origin(field.annotation) is dict and Cost in get_args(field.annotation) and session:
        return _by_offer(field, session, change)
    literals = [value for kind in kinds if get_origin(kind) is Literal for value in get_args(kind)]
    if not (literals or hints.choices or (hints.picks and session)):
        return _typed(field, change)

    def items() -> list[tuple[object, str]]:
        if hints.picks and session:
            return [(value, _titled(session, hints.picks, value)) for value in pickable(session, hints.picks)]
        return [*hints.choices.items()] if hints.choices else [(value, str(value).capitalize()) for value in literals]

    if get_origin(field.annotation) is tuple:
        picker = Picker(field.title or "", change, "All" if hints.picks == "group-value" else "None")
        return Editor(field, picker, lambda value: picker.offer([str(item) for item, _ in items()], value))
    choice = Choice(change)
    if float in kinds:  # an amount, or the column that holds it
        choice.setEditable(True)
        choice.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        choice.setCompleter(None)  # type: ignore[arg-type]
        if line := choice.lineEdit():
            line.setPlaceholderText("An amount, or a column")
            line.editingFinished.connect(lambda: line.isModified() and change(_amount(line.text(), hints.percent)))

        def show(value: object) -> None:
            if (text := _text(value, hints.percent)) != choice.currentText() or items() != choice.items:
                choice.offer(items(), None)
                choice.setEditText(text)

        return Editor(field, choice, show)

    def blank() -> str:
        if hints.picks == "response-value" and session and session.status and not session.plan.roles.good:
            return f"(automatic: {session.status.overview.good})" if session.status.overview.good else "(automatic)"
        if hints.picks == "group-value":
            return "(choose)"
        return "(none)" if hints.picks and hints.picks.endswith("column") else "(automatic)"

    return Editor(
        field, choice, lambda value: choice.offer([*[(None, blank())] * (type(None) in kinds), *items()], value)
    )


def pickable(session: Session, picks: Picks) -> list[str]:
    data, roles = session.data, session.plan.roles
    match picks:
        case "group-value" | "response-value":
            return session.values(roles.group if picks == "group-value" else roles.response)
        case "number-column" | "date-column":
            return [name for name in data.names if picks.startswith(data.kind(name))]
        case "model":
            return [model.name for model in session.plan.listed()]
        case "predictor" if session.status:
            return list(session.status.overview.predictors)
    return data.names


def _titled(session: Session, picks: Picks, name: str) -> str:
    notes = session.data.source.columns.get(name) if picks.endswith(("column", "predictor")) else None
    return f"{name} ({notes.label})" if notes and notes.label else name


def _by_offer(field: FieldInfo, session: Session, change: Change) -> Editor:
    """A cost for each offer. One that is left blank has the usual cost."""
    box, lines, costs = column(spacing=3), dict[str, Editor](), dict[str, object]()
    one = FieldInfo.from_annotated_attribute(float | None, None)  # type: ignore[arg-type]

    def changed(offer: str, cost: object) -> None:
        change({name: value for name, value in (costs | {offer: cost}).items() if value != ""})

    def show(value: dict[str, object]) -> None:
        costs.clear()
        costs.update(value)
        offers = list(dict.fromkeys([*(session.status.overview.offers if session.status else ()), *value]))
        if offers != list(lines):
            lines.clear()
            lines.update({offer: _typed(one, partial(changed, offer)) for offer in offers})
            refill(box, *(part for offer in offers for part in (label(offer, "small"), lines[offer].widget)))
        for offer, line in lines.items():
            line.show(value.get(offer))

    return Editor(field, frame(box), show)


def _typed(field: FieldInfo, change: Change) -> Editor:
    percent, line = hint(field).percent, QLineEdit()
    if field.default is None:
        help = field.description or ""
        found = "By default" in help or field in ImportOptions.model_fields.values()
        line.setPlaceholderText("(all)" if "By default, all" in help else "(automatic)" if found else "(not set)")

    def finished() -> None:
        if line.isModified():
            line.setModified(False)
            text = line.text().strip()
            if int in _kinds(field) and re.fullmatch(
                r"\d{1,3}(,\d{3})+", text
            ):  # in an amount, it may be a decimal mark
                text = text.replace(",", "")
            change(_amount(text, percent) if float in _kinds(field) else text)

    def present(value: Any) -> None:
        if (text := _text(value, percent)) != line.text():  # or a selection that is about to be typed over is lost
            line.setText(text)
            line.setCursorPosition(len(text) * (len(text) < 25))  # long text shows its start

    line.editingFinished.connect(finished)
    return Editor(field, line, present)


def _amount(text: str, percent: bool) -> float | str:
    """Text that is not a number is left for the option to accept or refuse."""
    try:
        return round(float(text.strip().removesuffix("%")) / 100, 12) if percent else float(text.strip(" $€£¥"))
    except ValueError:
        return text


def _text(value: object, percent: bool) -> str:
    if isinstance(value, float | int):
        return f"{value * 100:.10g}%" if percent else f"{value:.12g}"
    if isinstance(value, tuple):
        return ", ".join(_text(item, False) for item in value)
    return json.dumps(value) if value and isinstance(value, dict) else str(value or "")


def _kinds(field: FieldInfo) -> list[Any]:
    """The types that an option may have."""

    def members(kind: Any) -> list[Any]:
        if get_origin(kind) in (None, Literal, tuple, dict):
            return [kind]
        return [member for part in get_args(kind) for member in members(part)]

    return members(field.annotation)
