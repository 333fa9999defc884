"""Whether test and control were drawn evenly: the questions where they were not, and the weights that undo it."""

from dataclasses import dataclass, field

import numpy as np

from uplift_engine.data.customers import Customers
from uplift_engine.data.design.candidates import Candidate
from uplift_engine.data.design.chance import LEVEL
from uplift_engine.data.design.imbalance import uneven
from uplift_engine.data.design.timing import Timing
from uplift_engine.data.design.weights import chances_given, raked
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Flags, Floats, Ints

STATED_LEVEL = 0.1  # for a wave, or a column that the user named: weighting by it costs no question
ASKED_SINGLY = 3  # columns. Any further ones share a question
SETS_SHOWN = 3
MOST_ONE_SIDED = 2 / 3  # the share of customers that can be left out without asking
NOTABLE = 0.05  # a share of customers, or a gap between shares, that is worth a mention


@dataclass(eq=False)
class Assignment:
    """The chances of the groups given some columns, the drivers. Arrays cover the rows that count."""

    candidates: dict[str, Candidate]
    group: Ints
    sampling: Floats
    unit: Ints | None
    drivers: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.shares = np.bincount(self.group, self.sampling) / self.sampling.sum()
        self.chances: Floats = np.broadcast_to(self.shares, (len(self.group), len(self.shares)))
        self.comparable: Flags = np.ones(len(self.group), bool)
        self.draws: Flags = np.ones(len(self.group), bool)  # one row for each time that a group was drawn
        self.tested = self.candidates
        if self.unit is not None:
            self.draws[:] = False
            self.draws[np.unique(self.unit * len(self.shares) + self.group, return_index=True)[1]] = True
            self.tested = {name: one.by_unit(self.unit) for name, one in self.candidates.items()}

    def uneven(self, names: list[str], among: Flags | None = None, level: float = LEVEL) -> list[str]:
        """Those of these columns that the drivers do not explain, the strongest first."""
        rows = self.draws & self.comparable if among is None else self.draws & self.comparable & among
        tested = {name: self.tested[name] for name in names if name not in self.drivers}
        return uneven(tested, self.group, self.chances, self.sampling, rows, level) if rows.any() else []

    def uneven_waves(self, names: list[str]) -> list[str]:
        """The same for waves, where every row counts: customers who were drawn once may return in unequal numbers."""
        tested = {name: self.candidates[name] for name in names if name not in self.drivers}
        return uneven(tested, self.group, self.chances, self.sampling, self.comparable, STATED_LEVEL)

    def add(self, names: list[str]) -> None:
        self.drivers += names
        drivers = [self.candidates[name] for name in self.drivers]
        self.chances, self.comparable = chances_given(drivers, self.group, self.sampling)

    def weights(self, balanced: list[str]) -> Floats:
        """Share / chance of the customer's own group, raked on these columns. One-sided customers get 0."""
        own = self.chances[np.arange(len(self.group)), self.group]
        weight = np.where(self.comparable, self.sampling * self.shares[self.group] / own.clip(1e-9), 0)
        return raked([self.candidates[name] for name in balanced], self.group, weight, self.sampling)


def even_out(found: Customers, timing: Timing, unit: Ints | None) -> tuple[str, ...]:
    """Weight by the columns that drove the assignment and were known before, and ask about any others that differ.

    Returns the columns weighted by. `unit` covers the rows that count, where several of them were drawn together.
    """
    rows = found.rows
    assignment = Assignment(timing.candidates, found.group[rows], found.weight[rows], unit)
    names = [name for name in timing.candidates if name not in timing.give_aways]
    stated = [name for name in names if name in timing.stated]
    waves = [name for name in names if name in timing.waves]
    at_first = assignment.uneven(names)
    while assignment.comparable.any() and (driver := assignment.uneven_waves(waves)[:1]):
        assignment.add(driver)
    while driver := assignment.uneven(stated, level=STATED_LEVEL)[:1]:
        assignment.add(driver)
    differing = assignment.uneven(names) if assignment.drivers else at_first
    while more := [name for name in differing if name in timing.confirmed]:
        # The strongest column often explains the others, which then would add only noise.
        assignment.add(more[: max(1, len(assignment.drivers))])
        differing = assignment.uneven(names)
    if unit is None:
        # A give-away differs between the groups whenever the offer works. Among non-responders it should not.
        quiet = ~np.any(found.events(), axis=0)
        differing += assignment.uneven([name for name in timing.candidates if name in timing.give_aways], quiet)
    strata = tuple(dict.fromkeys(assignment.drivers + [name for name in at_first if name in timing.confirmed]))
    _ask(found, timing, assignment, differing)
    if assignment.drivers:
        _weight(found, assignment, strata)
    return strata


def _ask(found: Customers, timing: Timing, assignment: Assignment, differing: list[str]) -> None:
    """Ask about the strongest column, suppose that it drove the assignment, and ask about what it does not explain."""
    for _ in range(ASKED_SINGLY):
        if not differing:
            return
        name, *others = differing
        text = _how_it_differs(name, timing, assignment)
        assignment.add([name])
        differing = assignment.uneven(others)
        if explained := [other for other in others if other not in differing]:
            text += f" {listing(explained, 4)} differ{'s' if len(explained) == 1 else ''} along with it."
        found.asks.append(_question([name], text, timing, assignment))
    if differing:
        text = f"Test and control also differ in {listing(differing)}."
        found.asks.append(_question(differing, text, timing, assignment))


def _how_it_differs(name: str, timing: Timing, assignment: Assignment) -> str:
    candidate = assignment.candidates[name]
    treated = assignment.group > 0
    if name in timing.cells:
        sets: dict[str, list[str]] = {}
        for code, stratum in timing.cells[name].items():
            sets.setdefault(stratum, []).append(code)
        shown = "; ".join(listing(codes, 3) for codes in list(sets.values())[:SETS_SHOWN])
        more = "; and so on" if len(sets) > SETS_SHOWN else ""
        return f"The codes of '{name}' seem to form sets with different shares of control: {shown}{more}."
    one_sided = candidate.one_sided(treated.astype(np.intp))
    if one_sided.any():
        side = {1: "test", 0: "control"}.get(treated[one_sided].mean(), "one group")
        start = f"Some values of '{name}', held by {one_sided.sum():,} customers, occur only in {side}."
        return f"{start} If they were known before, those customers have nobody to be compared with, and are left out."
    codes = candidate.pooled(len(treated) / 10 if candidate.ordered else 100)
    sizes = np.bincount(codes)
    shares = (np.bincount(codes, treated) / sizes.clip(1))[sizes >= min(100, sizes.max())]
    text = f"Test and control differ in '{name}' by more than chance"
    if np.ptp(shares) < NOTABLE:
        return f"{text}."
    return f"{text}: depending on it, from {shares.min():.0%} to {shares.max():.0%} of customers got an offer."


def _question(names: list[str], text: str, timing: Timing, assignment: Assignment) -> Ask:
    before: dict[str, str | tuple[str, ...]] = {"known_before": tuple(names)}
    if 1 - assignment.comparable.mean() > MOST_ONE_SIDED:
        before["accept_one_sided"] = "true"
    if names[0] in timing.cells:
        text += " Was each set drawn by itself?"
        labels = ("Yes, compare within each set", "No, the codes only describe the offer")
    else:
        text += f" Was '{names[0]}'" if len(names) == 1 else " Were they"
        text += " known before the campaign?"
        labels = ("Yes, known before", "No, it describes the offer or may follow from it")
    answers = (Answer(label=labels[0], changes=before), Answer(label=labels[1], changes={"known_after": tuple(names)}))
    return Ask(code="uneven", text=text, columns=tuple(names), answers=answers)


def _weight(found: Customers, assignment: Assignment, strata: tuple[str, ...]) -> None:
    """Leave out the one-sided customers and weight the rest. While a question is open, this is only supposed."""
    rows = found.rows
    drivers = listing(assignment.drivers)
    lost = 1 - assignment.comparable.mean()
    if len(np.unique(assignment.group[assignment.comparable])) < len(found.names):
        if found.asks:
            return
        advice = " If the offers ran apart, model one at a time (--offer VALUE)." if len(found.names) > 2 else ""
        raise UpliftError(
            f"Given {drivers}, nobody could have been in every group, so there is nothing to compare. Uplift needs a "
            f"control group that was drawn by chance from the same customers.{advice}"
        )
    if lost > MOST_ONE_SIDED and not found.roles.accept_one_sided and not found.asks:
        text = f"Given {drivers}, {lost:.0%} of customers could only ever be in one group, so nothing shows what the"
        text += " offer does for them."
        answer = Answer(label="Go on without them", changes={"accept_one_sided": "true"})
        found.asks.append(Ask(code="one-sided", text=text, columns=tuple(assignment.drivers), answers=(answer,)))
    found.weight[rows] = assignment.weights(list(strata or assignment.drivers))
    found.chances = np.ones((len(found.group), len(found.names)))
    found.chances[rows] = assignment.chances.clip(1e-9)
    one_sided = np.zeros(len(found.group), bool)
    one_sided[rows[~assignment.comparable]] = True
    found.leave_out(one_sided, "one-sided", f"given {drivers}, they could only ever be in one group")
    text = f"The offer was not given evenly. Every result is weighted to make the groups alike in {listing(strata)}."
    if lost > NOTABLE:
        text += f" Results do not cover the {lost:.0%} of customers who could only ever be in one group."
    found.notices.append(Notice(code="weighted", text=text, level="warning"))
