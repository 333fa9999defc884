"""A form made from the declarations of a set of options."""

from collections.abc import Collection, Mapping
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QVBoxLayout, QWidget

from app.gui.forms.editors import Editor, editor
from app.gui.session import Session
from app.gui.widgets import button, column, frame, label, tip
from uplift_engine.messages import UpliftError
from uplift_engine.options import Options, hint

Drafted = TypeVar("Drafted", bound=Options)
# Options that are hidden where the campaign lacks their outcome.
NEEDS = dict.fromkeys(("targeting.margin", "test_plan.deviation", "test_plan.sales_uplift"), "sales")
NEEDS |= dict.fromkeys(("targeting.value", "test_plan.rate", "test_plan.uplift", "roles.good"), "response")
NEEDS["roles.sales_nines"] = "sales"


class Draft(QObject, Generic[Drafted]):
    """Options being edited in a dialog. To a form it is as a session, which it leaves unchanged."""

    edited = Signal()

    def __init__(self, session: Session | None, value: Drafted) -> None:
        super().__init__()
        self.session, self.value = session, value

    def option(self, key: str) -> Any:
        return reduce(getattr, filter(None, key.split(".")), self.value)

    def change(self, changes: Mapping[str, Any]) -> None:
        self.value = self.value.changed(changes)
        self.edited.emit()


class Form(QFrame):
    """The options under `key`. Advanced ones are folded away, and those that do not apply are hidden."""

    def __init__(
        self,
        source: Session | Draft[Any],
        key: str,
        only: Collection[str] | None = None,
        skip: Collection[str] = (),
        fold: bool = True,
    ) -> None:
        super().__init__()
        self.source, self.key = source, key
        self.editors: dict[str, Editor] = {}
        self._rows: dict[str, QWidget] = {}
        self._advanced: list[str] = []
        self.error = label(tone="bad")
        self.folded = frame(column(spacing=10))
        self.more = button("", self._unfold, "link")
        layout = column(spacing=10)
        for name, field in type(source.option(key)).model_fields.items():
            if name in skip or (only is not None and name not in only):
                continue
            title, change = field.title or name, partial(self._change, name)
            if isinstance(source.option(f"{key}.{name}"), Options):
                inner = Form(source, f"{key}.{name}".strip("."), skip=skip, fold=fold and not hint(field).advanced)
                repeated = any(made.field.title == title for made in inner.editors.values())
                box = column(*[label(title, "heading")] * (not repeated), inner)
            else:
                session = source if isinstance(source, Session) else source.session
                made = self.editors[name] = editor(field, session, change)
                made.widget.setAccessibleName(title)
                titled = not isinstance(made.widget, QCheckBox)
                box = column(*[label(title, "muted")] * titled, made.widget, spacing=3)
            self._rows[name] = frame(box)
            self._rows[name].setToolTip(tip(field.description or ""))
            self._advanced += [name] * (fold and hint(field).advanced)
            place = self.folded.layout() if name in self._advanced else layout
            if place is not None:
                place.addWidget(self._rows[name])
        for part in (self.error, self.more, self.folded):
            layout.addWidget(part)
        self.setLayout(layout)
        self._unfold(False)
        source.edited.connect(self.refresh)
        if isinstance(source, Session):
            source.updated.connect(self._refill)
        self.refresh()

    def refresh(self) -> None:
        for name, line in self._rows.items():
            line.setVisible(self._applies(name))
        self._fill()
        self.more.setVisible(any(map(self._applies, self._advanced)))
        self.error.hide()

    def _applies(self, name: str) -> bool:
        outcome = NEEDS.get(f"{self.key}.{name}")
        return self.source.option(self.key).applies(name) and bool(
            not outcome or self.source.option(f"roles.{outcome}")
        )

    def _fill(self) -> None:
        for name, made in self.editors.items():
            made.show(self.source.option(f"{self.key}.{name}"))

    def _refill(self) -> None:
        """Lists of predictors, models and offers follow the results. What is being typed is left alone."""
        if not any(line.isModified() for line in self.findChildren(QLineEdit)):
            self._fill()

    def _unfold(self, shown: bool | None = None) -> None:
        self.folded.setVisible(self.folded.isHidden() if shown is None else shown)
        self.more.setText("▸ Advanced" if self.folded.isHidden() else "▾ Advanced")

    def _change(self, name: str, value: object) -> None:
        try:
            self.source.change({f"{self.key}.{name}".strip("."): value})
            self.refresh()
        except UpliftError as error:
            self.refresh()
            self.error.setText(self.editors[name].explain(error))
            if isinstance(box := self._rows[name].layout(), QVBoxLayout):
                box.addWidget(self.error)
            self.error.show()
