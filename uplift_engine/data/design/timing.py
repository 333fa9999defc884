"""Which columns were known before the campaign, as far as their values, their names and the user's answers show.

Every column is looked at, whether or not it may be a predictor. One that is not plainly from afterwards might have
driven who got the offer, and goes to the check on assignment.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data import leaks
from uplift_engine.data.bins import Bins, binned
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.customers import Customers, combined
from uplift_engine.data.dataset import value_key
from uplift_engine.data.design.apart import apart_question, is_named_like_the_offer, is_the_draw, is_the_offers
from uplift_engine.data.design.candidates import Candidate, candidate
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.data.design.chance import differs_within
from uplift_engine.data.design.waves import Waves
from uplift_engine.data.ids import is_id, is_named_like_id
from uplift_engine.data.names import AMOUNT, FUNNEL, means, mentions
from uplift_engine.data.patterns import matching, named_singly
from uplift_engine.questions import Answer, Ask

BINS = 60
ID_RANGES = 20
DESCRIBES_THE_OFFER = "it describes the offer"
SAID_AFTERWARDS = "you said that it was known only after the campaign"


@dataclass(eq=False)
class Timing:
    """What is known of the columns without a role."""

    waves: list[str]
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
    needs_naming: bool = False  # no pattern confirms it, as where it may as well describe the offer
    cells: dict[str, str] | None = None  # for a cell code, each code's stratum
    question: Ask | None = None
    doubt: Ask | None = None


class Examiner:
    """Looks at one column after another of a file whose rows are settled."""

    def __init__(self, found: Customers, waves: Waves, unit: str | None) -> None:
        self.found = found
        self.data = found.data
        self.rows = found.rows
        self.group = found.group[self.rows]
        self.treated = self.group > 0
        self.events = found.events()
        self.wave = waves.code[self.rows]
        self.unit = unit
        self.date = waves.date
        self.sent_on = None
        if self.date and self.data.kind(self.date) == "date":
            self.sent_on = numbers(self.data.table[self.date])[self.rows]
        self.said_after = matching(self.data, found.roles.known_after)
        self.said_before = matching(self.data, found.roles.known_before)
        self.stated = named_singly(self.data, found.roles.known_before) | set(waves.columns)

    def examine(self, name: str) -> Column:
        if name in self.said_after and name not in self.stated:
            return Column(SAID_AFTERWARDS, afterwards=True)
        if name in self.found.afterwards:
            return Column(self.found.afterwards[name], afterwards=True)
        if name == self.unit:
            return Column("it names what was drawn")
        if name not in self.stated and is_id(self.data, name):
            return self._as_filled_or_blank(name, "it is an ID")
        if self.data.kind(name) == "text":
            return self._as_filled_or_blank(name, "it is free text, with a different value for most customers")
        bins = binned(self.data, name, self.rows, BINS, least=1)
        return self._in_bins(bins, candidate(bins, self.rows, self.treated))

    def _in_bins(self, bins: Bins, binned_column: Candidate) -> Column:
        name = bins.column
        sizes = binned_column.sizes(self.treated)
        if reason := leaks.nearly_constant(sizes):
            return Column(reason)
        if leaks.tells_groups_apart(sizes):
            return self._apart(name, binned_column)
        only_in_test = np.count_nonzero(sizes[:, 0]) == 1
        may_be_the_offers = only_in_test and name not in self.stated
        if may_be_the_offers and (is_named_like_the_offer(name) or self._follows_the_group(bins)):
            return Column(f"it is the same for all of control, so {DESCRIBES_THE_OFFER}", afterwards=True)
        return self._against_the_outcome(bins, binned_column, only_in_test)

    def _as_filled_or_blank(self, name: str, unfit: str) -> Column:
        """An address is no predictor, but those who have none may all have landed in control."""
        blank = self.data.table[name].is_null().to_numpy()[self.rows]
        if not blank.any():
            return Column(unfit)
        bins = Bins(self.data, name, 2 * blank.astype(np.intp), labels=("filled",))
        column = self._in_bins(bins, Candidate.of(bins.codes, bins.count, ordered=False))
        return replace(column, unfit=unfit, doubt=None)

    def id_order(self) -> Candidate | None:
        """The customers' IDs in ranges, if the outcome changes along them, as it does where older IDs are lower.

        Otherwise their order cannot bias anything, and files are often numbered group by group.
        """
        customer = self.found.customer
        if customer is None or self.found.roles.id in self.said_after or self.unit:
            return None
        ranges = customer[self.rows] * ID_RANGES // (customer.max() + 1)
        ranges[self.data.table[self.found.roles.id].is_null().to_numpy()[self.rows]] = ID_RANGES
        if differs_within(ranges, self.events[0], combined(self.wave, self.group)):
            return Candidate.of(ranges, ID_RANGES + 1, ordered=True)
        return None

    def _follows_the_group(self, bins: Bins) -> bool:
        """Whether each offer has one value, as with a discount that one of them lacks."""
        values_per_group = np.bincount(np.unique(self.group * bins.count + bins.codes) // bins.count)
        return bool((values_per_group == 1).all())

    def _against_the_outcome(self, bins: Bins, binned_column: Candidate, only_in_test: bool) -> Column:
        name = bins.column
        is_stated = name in self.stated
        tables = [leaks.Responses.of(bins, self.rows, event) for event in self.events]
        if reason := next(filter(None, (table.gives_away() for table in tables)), None):
            return Column(reason, afterwards=not is_stated, candidate=binned_column, gives_away=not is_stated)
        if is_stated:
            return Column(candidate=binned_column)
        is_a_gate = any(table.is_a_gate() for table in tables)
        if is_a_gate and means(name, FUNNEL):
            return Column("nobody responded without it, so it seems to follow the offer", afterwards=True)
        sales = self.found.outcomes.get("sales")
        is_an_amount = self.data.kind(name) == "number" and mentions(name, AMOUNT)
        if is_an_amount and sales is not None and leaks.includes_the_sales(numbers(self.data.table[name]), sales):
            return Column("it includes the campaign's own sales, so it is known only afterwards", afterwards=True)
        if self.sent_on is not None and name != self.date and self.data.kind(name) == "date":
            days = numbers(self.data.table[name])[self.rows]
            if later := leaks.later_share(days, self.sent_on):
                reason = f"it holds dates later than the campaign's ('{self.date}')"
                if later > leaks.NEARLY_ALL and np.isnan(days).any():  # it records something that some did afterwards
                    return Column(reason, afterwards=True)
                return Column(reason, candidate=binned_column)
        doubt = None
        may_leak = is_a_gate or any(table.may_count_the_response(self.group) for table in tables)
        if may_leak and name not in self.said_before:
            doubt = _doubt(name, self.data.kind(name) == "date")
        return Column(candidate=binned_column, needs_naming=only_in_test, doubt=doubt)

    def _apart(self, name: str, binned_column: Candidate) -> Column:
        """A column that tells test from control: the offer's own, a cell code that hides strata, or a rule."""
        unfit = f"it tells test from control, so {DESCRIBES_THE_OFFER}"
        codes, labels = levels(self.data.table[name])
        codes = codes[self.rows]
        in_control = [labels[code] for code in np.unique(codes[~self.treated]) if code >= 0]
        in_test = [labels[code] for code in np.unique(codes[self.treated]) if code >= 0]
        if strata := self._strata(name, in_control, in_test):
            names = sorted(set(strata.values()))
            places = [names.index(strata[label]) if label in strata else len(names) for label in labels]
            binned_strata = Candidate.of(np.array([*places, len(names)])[codes], len(names) + 1, ordered=False)
            return Column(unfit, candidate=binned_strata, needs_naming=True, cells=strata)
        if name in self.stated and name != self.found.roles.group:  # a rule on it leaves nobody to compare
            return Column(unfit, candidate=binned_column)
        if self.found.roles.count and len(in_control) > 1:
            return Column("it describes a row of the table of counts, and no customer")
        if is_the_draw(name):
            return Column("it is the random number that the groups were drawn by")
        if self.unit and len(in_control) > 1:  # another name for the stores, or something in which they all differ
            is_a_trait = binned_column.ordered and not is_named_like_id(name)
            return Column(candidate=binned_column) if is_a_trait else Column("it names what was drawn")
        control_waves = self.wave[~self.treated]
        one_code_a_wave = combined(control_waves, codes[~self.treated] + 1).max() < len(np.unique(control_waves))
        if one_code_a_wave and (len(in_control) > 1 or is_the_offers(name, in_control, in_test)):
            return Column(unfit, afterwards=True)
        return Column(unfit, question=apart_question(name, in_control, in_test))

    def _strata(self, name: str, in_control: list[str], in_test: list[str]) -> dict[str, str]:
        stated = {value_key(code): stratum for code, stratum in self.found.roles.cells.items()}
        if in_control and all(value_key(label) in stated for label in in_control):
            return {label: stated.get(value_key(label), "") for label in in_control + in_test}
        return strata_of_cells(name, in_control, in_test)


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


def timing_of(found: Customers, waves: Waves, unit: str | None) -> Timing:
    """Look at every column. `unit` is the column of what was drawn."""
    roles = found.roles
    examiner = Examiner(found, waves, unit)
    skipped = found.role_columns - {roles.date, roles.campaign}
    if roles.also_control:  # the group column is then a cell code
        skipped.discard(roles.group)
        examiner.stated |= {str(roles.group)} - examiner.said_after
    names = [name for name in found.data.names if name not in skipped]
    timing = Timing(waves.columns)
    columns = dict(zip(names, in_parallel(examiner.examine, names), strict=True))
    if roles.id:
        columns[roles.id] = Column(candidate=examiner.id_order(), needs_naming=True)
    for name, column in columns.items():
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
        is_confirmed_by_pattern = name in examiner.said_before and not column.gives_away and not column.needs_naming
        if name in timing.stated or is_confirmed_by_pattern:
            timing.confirmed.add(name)
    return timing
