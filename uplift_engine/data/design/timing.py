"""Which columns were known before the campaign, as far as their values, their names and the user's answers show.

Every column is looked at, whether or not it may be a predictor. One that is not plainly from afterwards might have
driven who got the offer, and goes to the check on assignment.
"""

from dataclasses import dataclass, field

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data import leaks
from uplift_engine.data.bins import Bins, binned
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.customers import Customers, combined
from uplift_engine.data.dataset import value_key
from uplift_engine.data.design.candidates import Candidate, candidate
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.data.ids import is_id
from uplift_engine.data.names import CHOSEN, OFFER, is_earlier, mentions, words
from uplift_engine.data.patterns import matching, named_singly
from uplift_engine.messages import listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Flags, Ints

BINS = 60
DESCRIBES_THE_OFFER = "it describes the offer"
SAID_AFTERWARDS = "you said that it was known only after the campaign"


@dataclass(eq=False)
class Timing:
    """What is known of the columns without a role."""

    unfit: dict[str, str] = field(default_factory=dict)  # the columns that are no predictors, each with why
    candidates: dict[str, Candidate] = field(default_factory=dict)  # those that might have driven the assignment
    confirmed: set[str] = field(default_factory=set)  # candidates that were known before
    stated: set[str] = field(default_factory=set)  # those of them that are waves, or that the user named outright
    give_aways: set[str] = field(default_factory=set)  # candidates that give the outcome away
    cells: dict[str, dict[str, str]] = field(default_factory=dict)  # for a cell code, each code's stratum
    doubts: dict[str, Ask] = field(default_factory=dict)  # predictors that may hold the campaign's own result


@dataclass(frozen=True, eq=False)
class Column:
    """What one column shows."""

    unfit: str | None = None
    afterwards: bool = False
    candidate: Candidate | None = None
    gives_away: bool = False
    only_in_test: bool = False  # no pattern confirms such a column, since it may as well describe the offer
    cells: dict[str, str] | None = None  # for a cell code, each code's stratum
    question: Ask | None = None
    doubt: Ask | None = None


class Examiner:
    """Looks at one column after another of a file whose rows are settled."""

    def __init__(self, found: Customers, waves: list[str], wave: Ints, unit: str | None, date: str | None) -> None:
        self.found = found
        self.data = found.data
        self.rows = found.rows
        self.group = found.group[self.rows]
        self.treated = self.group > 0
        self.events = found.events()
        self.wave = wave[self.rows]
        self.unit = unit
        self.sent_on = numbers(self.data.table[date])[self.rows] if date and self.data.kind(date) == "date" else None
        self.date = date
        self.said_after = matching(self.data, found.roles.known_after)
        self.said_before = matching(self.data, found.roles.known_before)
        self.stated = named_singly(self.data, found.roles.known_before) | set(waves)

    def examine(self, name: str) -> Column:
        if name in self.said_after and name not in self.stated:
            return Column(SAID_AFTERWARDS, afterwards=True)
        if name in self.found.afterwards:
            return Column(self.found.afterwards[name], afterwards=True)
        if name == self.unit:
            return Column("it names what was drawn")
        if name not in self.stated and is_id(self.data, name):
            return Column("it is an ID")
        if self.data.kind(name) == "text":
            return Column("it is free text, with a different value for most customers")
        bins = binned(self.data, name, self.rows, BINS, least=1)
        sizes = np.bincount(2 * bins.codes + self.treated, minlength=2 * bins.count).reshape(-1, 2)
        if reason := leaks.nearly_constant(sizes):
            return Column(reason)
        if leaks.tells_groups_apart(sizes):
            return self._apart(name, sizes)
        only_in_test = np.count_nonzero(sizes[:, 0]) == 1
        if only_in_test and name not in self.stated and self._is_the_offers(name, bins):
            return Column(f"it is the same for all of control, so {DESCRIBES_THE_OFFER}", afterwards=True)
        return self._against_the_outcome(bins, candidate(bins, self.rows, self.treated, sizes), only_in_test)

    def _is_the_offers(self, name: str, bins: Bins) -> bool:
        """For a column that varies only in test. By its values alone, a coupon cannot be told from a VIP flag."""
        values_per_group = np.bincount(np.unique(self.group * bins.count + bins.codes) // bins.count)
        if (values_per_group == 1).all():
            return True
        stem = words(str(self.found.roles.group))[:1]
        like_the_group = bool(stem) and len(stem[0]) > 3 and name.lower().startswith(stem[0][:5])
        return (like_the_group or mentions(name, OFFER)) and not mentions(name, CHOSEN) and not is_earlier(name)

    def _against_the_outcome(self, bins: Bins, binned_column: Candidate, only_in_test: bool) -> Column:
        name = bins.column
        is_stated = name in self.stated
        tables = [leaks.Responses.of(bins, self.rows, event) for event in self.events]
        if reason := next(filter(None, (table.gives_away() for table in tables)), None):
            return Column(reason, afterwards=not is_stated, candidate=binned_column, gives_away=not is_stated)
        if is_stated:
            return Column(candidate=binned_column)
        if any(table.is_a_step_to_responding() for table in tables):
            return Column("nobody responded without it, so it seems to follow the offer", afterwards=True)
        if self.sent_on is not None and name != self.date and self.data.kind(name) == "date":
            days = numbers(self.data.table[name])[self.rows]
            if later := leaks.later_share(days, self.sent_on):
                reason = f"it holds dates later than the campaign's ('{self.date}')"
                if later > leaks.NEARLY_ALL and np.isnan(days).any():  # it records something that some did afterwards
                    return Column(reason, afterwards=True)
                return Column(reason, candidate=binned_column)
        doubt = None
        if name not in self.said_before and any(table.may_count_the_response(self.group) for table in tables):
            doubt = _doubt(name, self.data.kind(name) == "date")
        return Column(candidate=binned_column, only_in_test=only_in_test, doubt=doubt)

    def _apart(self, name: str, sizes: Ints) -> Column:
        """A column that tells test from control: the offer's own, a cell code that hides strata, or a rule."""
        unfit = f"it tells test from control, so {DESCRIBES_THE_OFFER}"
        codes, labels = levels(self.data.table[name])
        codes = codes[self.rows]
        if strata := self._strata(codes, labels):
            names = sorted(set(strata.values()))
            places = [names.index(strata[label]) if label in strata else len(names) for label in labels]
            binned_strata = Candidate.of(np.array([*places, len(names)])[codes], len(names) + 1, ordered=False)
            return Column(unfit, candidate=binned_strata, only_in_test=True, cells=strata)
        control = ~self.treated
        one_code_a_wave = combined(self.wave[control], codes[control] + 1).max() < len(np.unique(self.wave[control]))
        if one_code_a_wave or np.count_nonzero(sizes[:, 0]) == 1:
            return Column(unfit, afterwards=True)
        if self.unit:  # another name for the stores, or something that only they differ in
            return Column("it tells the drawn units of test from those of control")
        return Column(unfit, question=_apart_question(name, self._labels(codes, labels, control)))

    def _labels(self, codes: Ints, labels: list[str], rows: Flags) -> list[str]:
        return [labels[code] for code in np.unique(codes[rows]) if code >= 0]

    def _strata(self, codes: Ints, labels: list[str]) -> dict[str, str]:
        control = self._labels(codes, labels, ~self.treated)
        test = self._labels(codes, labels, self.treated)
        stated = {value_key(code): stratum for code, stratum in self.found.roles.cells.items()}
        if control and all(value_key(label) in stated for label in control):
            return {label: stated.get(value_key(label), "") for label in control + test}
        return strata_of_cells(control, test)


def _doubt(name: str, is_date: bool) -> Ask:
    who = f"without a date in '{name}'" if is_date else f"with the lowest value of '{name}'"
    text = (
        f"Nobody {who} responded. Either such customers are dormant, or the column was taken after the campaign and "
        "holds the response itself. Was it known before the campaign?"
    )
    answers = (
        Answer(label="Yes, known before", changes={"known_before": (name,)}),
        Answer(label="No, it was taken afterwards", changes={"known_after": (name,)}),
    )
    return Ask(code="quiet-leak", text=text, columns=(name,), answers=answers)


def _apart_question(name: str, in_control: list[str]) -> Ask:
    text = (
        f"Each value of '{name}' lies wholly in test or in control, which has {listing(in_control, 4)}. What is it? If "
        "a rule on it decided who got the offer, as with a cut-off on a score, the groups are not alike and this file "
        "cannot show an uplift. If its values are cells that were drawn in several waves or segments, give each cell's "
        "wave (--set roles.cells.CODE=WAVE)."
    )
    answers = (
        Answer(label="A label, given after one draw of all customers", changes={"known_after": (name,)}),
        Answer(label="What was drawn by chance, such as a store", changes={"unit": name}),
    )
    return Ask(code="groups-apart", text=text, columns=(name,), answers=answers)


def timing_of(found: Customers, waves: list[str], wave: Ints, unit: str | None, date: str | None) -> Timing:
    """Look at every column. `date` is the campaign's, and `unit` the column of what was drawn."""
    roles = found.roles
    examiner = Examiner(found, waves, wave, unit, date)
    skipped = found.role_columns - {roles.date, roles.campaign}
    if roles.also_control:  # the group column is then a cell code
        skipped.discard(roles.group)
        examiner.stated |= {str(roles.group)} - examiner.said_after
    names = [name for name in found.data.names if name not in skipped]
    timing = Timing()
    for name, column in zip(names, in_parallel(examiner.examine, names), strict=True):
        if column.unfit and name != roles.group:
            timing.unfit[name] = column.unfit
        if column.afterwards:
            found.afterwards[name] = str(column.unfit)
        if column.question:
            found.asks.append(column.question)
        if column.doubt:
            timing.doubts[name] = column.doubt
        if column.candidate:
            timing.candidates[name] = column.candidate
        if column.gives_away:
            timing.give_aways.add(name)
        if column.cells:
            timing.cells[name] = column.cells
        if name in examiner.stated or (column.cells and roles.cells):
            timing.stated.add(name)
        if name in timing.stated or (
            name in examiner.said_before and not column.gives_away and not column.only_in_test
        ):
            timing.confirmed.add(name)
    return timing
