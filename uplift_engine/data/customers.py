"""One file with its roles applied: who counts, in which group, with what outcome."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import chdtrc

from uplift_engine.data import meaning
from uplift_engine.data.bins import BLANK
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.filters import meets
from uplift_engine.data.options import Roles
from uplift_engine.messages import Notice, UpliftError, counted, listing
from uplift_engine.records import Flags, Floats, Ints, Outcome

ROLES = ("group", "response", "sales", "id", "date", "campaign")


@dataclass(eq=False)
class Customers:
    data: Dataset
    group: Ints  # 0 for control, 1 and up for the offers, -1 for a row that is left out
    names: list[str]
    offers: list[str]  # as the file has them, before any pooling
    outcomes: dict[Outcome, Floats]
    good: str | None
    customer: Ints | None  # a code per ID
    weight: Floats
    notices: list[Notice]

    def leave_out(self, rows: Flags, code: str, reason: str) -> None:
        if count := int((rows & (self.group >= 0)).sum()):
            self.group = np.where(rows, -1, self.group)
            self.note_left_out(count, code, reason)

    def note_left_out(self, count: int, code: str, reason: str) -> None:
        text = f"{counted(count, 'row')} of {self.data.source.name or 'the data'} left out: {reason}."
        self.notices.append(Notice(code=code, text=text, rows=count))

    def require_groups(self) -> None:
        for name, size in zip(self.names, np.bincount(self.group + 1, minlength=len(self.names) + 1)[1:], strict=True):
            if size < 2:
                why = "".join(f" {notice.text}" for notice in self.notices if notice.rows)
                raise UpliftError(f"The group '{name}' has {counted(size, 'customer')}, too few to compare.{why}")


def settled(data: Dataset, roles: Roles) -> Roles:
    """The roles with each column spelled as in the data."""
    if not roles.group:
        raise UpliftError("Choose the group column (--group), and the value that marks control (--control).")
    if roles.control is None:
        column = data.table[data.find(roles.group, " to use as the group")]
        values = listing([BLANK] * bool(column.null_count) + sorted(levels(column)[1]))
        raise UpliftError(f"Choose the value of '{roles.group}' that marks control (--control). It holds {values}.")
    if not roles.outcomes:
        raise UpliftError("Choose an outcome: a response column, a sales column or both.")
    found = {role: data.find(name, f" to use as the {role}") for role in ROLES if (name := getattr(roles, role))}
    for role, name in found.items():
        other = next(other for other in found if found[other] == name)
        if other != role and {other, role} != {"date", "campaign"}:
            raise UpliftError(f"'{name}' cannot be both the {other} and the {role}.")
    if "date" in found and data.kind(found["date"]) not in ("date", "number"):
        raise UpliftError(f"'{found['date']}' does not hold dates, so it cannot be the campaign date.")
    return roles.model_copy(update=found)


def identities(column: pa.ChunkedArray) -> Ints:
    """A code per distinct value, in sorted order. Each blank is a customer of its own."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.string())
    codes = pc.rank(column, tiebreaker="dense").to_numpy().astype(np.intp) - 1
    blank = np.flatnonzero(column.is_null().to_numpy())
    codes[blank] += np.arange(len(blank))
    return np.asarray(codes)


def switching(customer: Ints, group: Ints) -> float:
    """How often a customer's next row changes between test and control, over the 2e(1 - e) of a fresh draw: near 0
    where rows are repeated, near 1 where the file holds several waves. NaN with too few repeats to tell."""
    rows = np.flatnonzero(group >= 0)
    rows = rows[np.argsort(customer[rows], kind="stable")]
    again, treated = np.diff(customer[rows]) == 0, group[rows] > 0
    expected = 2 * treated.var() * again.sum() if again.any() else 0
    return float(np.diff(treated)[again].sum() / expected) if expected >= 5 else np.nan


def customers(data: Dataset, roles: Roles, first: Customers | None = None) -> Customers:
    """`first` is the main file, where this is the second."""
    group, names, offers = meaning.groups(data, roles, first.offers if first else None)
    outcomes: dict[Outcome, Floats] = {}
    good = None
    if roles.response:
        outcomes["response"], good = meaning.responses(data, roles)
    if roles.sales:
        outcomes["sales"] = meaning.sales(data, roles.sales, outcomes.get("response"))
    customer = identities(data.table[roles.id]) if roles.id else None
    notices = list(data.source.notices)
    found = Customers(data, group.clip(0), names, offers, outcomes, good, customer, np.ones(data.rows), notices)
    for condition in roles.filters:
        found.leave_out(~meets(data, condition, first is None), "filtered", f"they fail the filter {condition}")
    found.leave_out(group == -1, "blank-group", f"'{roles.group}' is blank")
    found.leave_out(group == -2, "other-offer", "their offer was not chosen")
    if roles.response:
        _without_response(found, roles.response)
    if customer is not None:
        _in_both_groups(found, customer, roles)
    if roles.sales:
        _note_sales(found, roles.sales)
    found.require_groups()
    return found


def _without_response(found: Customers, column: str) -> None:
    """Leaving out blanks is fair only where every group has its share of them (chi-square, p ≥ 0.001)."""
    blank, kept = np.isnan(found.outcomes["response"]), found.group >= 0
    sizes = np.bincount(found.group[kept]).clip(1)
    shares = np.bincount(found.group[kept], blank[kept]) / sizes
    if 10 <= (count := blank[kept].sum()) < kept.sum():
        share = count / kept.sum()
        if chdtrc(len(sizes) - 1, (sizes * (shares - share) ** 2).sum() / (share * (1 - share))) < 0.001:
            most, least = (f"{shares[at]:.1%} of '{found.names[at]}'" for at in (shares.argmax(), shares.argmin()))
            raise UpliftError(
                f"'{column}' is blank for {most} but {least}, so leaving those rows out would distort the uplift. If a "
                f"blank means no response, fill it in. Otherwise keep only rows where '{column}' is not missing "
                "(roles.filters)."
            )
    found.leave_out(blank, "blank-response", f"'{column}' is blank")


def _in_both_groups(found: Customers, customer: Ints, roles: Roles) -> None:
    """Such a customer got the offer, so their control row is none. Where that is common, the file holds several
    waves that were each drawn afresh, and nobody is left out. Nor are they where fresh draws explain their number and
    one group would lose more: a small control group would lose the customers mailed most, which invents an effect."""
    for column in filter(None, (roles.campaign, roles.date)):
        wave = identities(found.data.table[column])
        customer = np.unique(customer * (wave.max() + 1) + wave, return_inverse=True)[1]
    in_control, in_test = (np.bincount(customer, rows) > 0 for rows in (found.group == 0, found.group > 0))
    both = (in_control & in_test)[customer] & (found.group >= 0)
    if not both.any():
        return
    lopsided = abs(both[found.group == 0].mean() - both[found.group > 0].mean()) > 0.002
    if both.sum() <= 0.25 * (found.group >= 0).sum() and not (
        lopsided and 0.5 < switching(customer, found.group) < 1.5
    ):
        found.leave_out(both, "both-groups", "their customer is in both test and control")
    else:
        text = (
            f"{(in_control & in_test).sum():,} customers are in both test and control. They are kept, as if the file "
            "held several campaigns. If it does, choose the campaign column; if not, check the ID column."
        )
        found.notices.append(Notice(code="both-groups", text=text, level="warning"))


def _note_sales(found: Customers, column: str) -> None:
    kept = found.group >= 0
    values, blank = found.outcomes["sales"][kept], np.isnan(numbers(found.data.table[column]))[kept]
    unknown = np.isnan(values)
    for count, code, text in (
        ((blank & ~unknown).sum(), "blank-sales", f"'{column}' is blank, which counts as no sales,"),
        (
            unknown.sum(),
            "unknown-sales",
            f"Other responders stand in where a responder's '{column}' is blank, which is",
        ),
        ((values < 0).sum(), "returns", f"'{column}' is negative, which counts as a return,"),
    ):
        if count:
            found.notices.append(Notice(code=code, text=f"{text} in {counted(count, 'row')}."))
