"""One file with its roles applied: who counts, in which group, with what outcome."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data import meaning
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.options import Roles
from uplift_engine.messages import Notice, UpliftError, counted
from uplift_engine.questions import Ask
from uplift_engine.records import Flags, Floats, Ints, Outcome

ROLES = ("group", "response", "sales", "id", "date", "campaign", "count", "weight")
MOSTLY = 0.8  # the response rate above which it is the others who stand out


@dataclass(eq=False)
class Customers:
    """A file's rows while its design is being settled. Each step leaves out rows, and adds notices or questions."""

    data: Dataset
    roles: Roles
    group: Ints  # 0 for control, 1 and up for the offers, -1 for a row that is left out
    names: list[str]
    offers: list[str]  # as the file has them, before any pooling
    outcomes: dict[Outcome, Floats]
    good: str | None
    customer: Ints | None  # a code per ID
    weight: Floats
    notices: list[Notice]
    asks: list[Ask]
    chances: Floats | None = None  # [row, group], where they differed between customers
    afterwards: dict[str, str] = field(default_factory=dict)  # columns not known before the campaign, each with why

    @property
    def rows(self) -> Ints:
        """The rows that count."""
        return np.flatnonzero(self.group >= 0)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.group + 1, minlength=len(self.names) + 1)[1:]

    @property
    def role_columns(self) -> set[str]:
        return {name for role in ROLES if (name := getattr(self.roles, role))}

    def events(self) -> list[Flags]:
        """For each outcome, who stands out among the rows that count: the responders, or the buyers.

        Where nearly everyone responds by doing nothing, as with staying on, it is the others.
        """
        found: list[Flags] = []
        for outcome, values in self.outcomes.items():
            event = (values[self.rows] > 0) | np.isnan(values[self.rows])
            if outcome == "response" and not meaning.sounds_good(str(self.roles.response)):
                is_bad = meaning.sounds_bad(str(self.roles.response))
                if event.mean() > (0.5 if is_bad else MOSTLY):
                    event = ~event
            if not any(np.array_equal(event, other) for other in found):
                found.append(event)
        return found

    def leave_out(self, rows: Flags, code: str, reason: str) -> None:
        if count := int((rows & (self.group >= 0)).sum()):
            self.group = np.where(rows, -1, self.group)
            text = f"{counted(count, 'row')} of {self.data.source.name or 'the data'} left out: {reason}."
            self.notices.append(Notice(code=code, text=text, rows=count))

    def require_groups(self) -> None:
        for name, size in zip(self.names, self.sizes, strict=True):
            if size < 2:
                why = "".join(f" {notice.text}" for notice in self.notices if notice.rows)
                raise UpliftError(f"The group '{name}' has {counted(size, 'customer')}, too few to compare.{why}")


def spelled(data: Dataset, roles: Roles) -> Roles:
    """The roles with each column spelled as in the data."""
    found = {role: data.find(name, f" to use as the {role}") for role in ROLES if (name := getattr(roles, role))}
    for role, name in found.items():
        other = next(other for other in found if found[other] == name)
        if other != role and {other, role} != {"date", "campaign"}:
            raise UpliftError(f"'{name}' cannot be both the {other} and the {role}.")
    if "date" in found and data.kind(found["date"]) not in ("date", "number"):
        raise UpliftError(f"'{found['date']}' does not hold dates, so it cannot be the campaign date.")
    if roles.unit:
        found["unit"] = data.find(roles.unit, " to use as what was drawn")
    return roles.model_copy(update=found)


def identities(column: pa.ChunkedArray) -> Ints:
    """A code per distinct value, in sorted order. Each blank is a value of its own."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.string())
    codes = pc.rank(column, tiebreaker="dense").to_numpy().astype(np.intp) - 1
    blank = np.flatnonzero(column.is_null().to_numpy())
    codes[blank] += np.arange(len(blank))
    return np.asarray(codes)


def combined(first: Ints, second: Ints) -> Ints:
    """A code per combination of two codes."""
    return np.unique(first * (int(second.max()) + 1) + second, return_inverse=True)[1]


def customers(data: Dataset, roles: Roles, asks: list[Ask], first: Customers | None = None) -> Customers:
    """The rows of the chosen groups, with their outcomes. `first` is the main file, where this is the second."""
    group, names, offers = meaning.groups(data, roles, first.offers if first else None)
    outcomes: dict[Outcome, Floats] = {}
    good = None
    if roles.response:
        outcomes["response"], good = meaning.responses(data, roles, asks)
    if roles.sales:
        outcomes["sales"] = meaning.sales(data, roles.sales, outcomes.get("response"))
    found = Customers(
        data=data,
        roles=roles,
        group=group.clip(0),
        names=names,
        offers=offers,
        outcomes=outcomes,
        good=good,
        customer=identities(data.table[roles.id]) if roles.id else None,
        weight=np.ones(data.rows),
        notices=list(data.source.notices),
        asks=asks,
    )
    found.leave_out(group == -1, "blank-group", f"'{roles.group}' is blank")
    found.leave_out(group == -2, "other-offer", "their offer was not chosen")
    return found
