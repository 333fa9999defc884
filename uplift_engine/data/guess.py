"""A guess at the roles. It takes the evident candidate, and asks where two are plausible."""

import re
from dataclasses import dataclass
from itertools import product

import numpy as np

from uplift_engine.data import meaning
from uplift_engine.data.bins import BLANK
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.design.waves import campaign_date
from uplift_engine.data.ids import customer_id
from uplift_engine.data.meaning import GOOD_WORDS, NO, YES
from uplift_engine.data.names import EARLIER, TRAIT, WINDOW, means, mentions, words
from uplift_engine.data.options import Roles
from uplift_engine.messages import listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Flags

PLAIN_GROUP = r"treat\w*|trt|test|control|ctrl|hold ?out|arm|variant"
GROUP = rf"{PLAIN_GROUP}|group|grp|gruppe|segment|cell|offer|promo\w*|mailed|exposed|contact\w*|cg"
PLAIN_CONTROL = r"control|ctrl|hold.?out|kontroll|untreated|(^|[ _-])(hold|ctl|cg)$"
CONTROL = rf"{PLAIN_CONTROL}|^c$|^none$|^no[ _-]|^not[ _-]"
RESPONSE = rf"({GOOD_WORDS}|{meaning.BAD_WORDS}|outcome|target|renew|retain|upgrad|subscribed|booked|enrol)\w*|exited"
SALES = r"sales|spend|spent|revenue|amount|turnover|gmv|umsatz|\bvalue|\bamt|^rev\b|basket|donation"
WITHHELD = r"hold ?out|not?|non|untreated|suppress\w*|exclu\w*|withheld|cg"  # of a flag whose yes is control
YEAR = r"(19|20)\d\d"
SAMPLE = 20_000  # rows
MOST_GROUPS = 12
MOSTLY = 0.5
MANY_SPENDERS = 0.7  # the share of non-zero amounts from which a column looks like a customer's history
THIN = 0.1  # the part of a funnel's responders under which a later stage is too rare to be the first choice
MOST_ANSWERS = 6


@dataclass(frozen=True, eq=False)
class Flag:
    """A column that may be the group or the response."""

    name: str
    merit: int
    marked: Flags  # the customers of control, or the responders
    control: str | None = None
    evident: bool = True  # it may be taken without asking


class Guesser:
    """The candidates for each role, from names and from a sample of the values."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.sample = data.table.take(np.arange(0, data.rows, max(1, data.rows // SAMPLE)))
        self.said = {name: " ".join(words(f"{name} {data.notes(name).label}")) for name in data.names}
        self.values: dict[str, list[str]] = {}  # of the columns that have few
        for name in data.names:
            held = self.sample[name].drop_null().unique()
            if 1 <= len(held) <= MOST_GROUPS and data.kind(name) != "date":
                self.values[name] = [one if isinstance(one, str) else value_key(one) for one in held.to_pylist()]
        self.current = [name for name, said in self.said.items() if not mentions(said, f"{EARLIER}|lifetime")]

    def _holding(self, name: str, keys: set[str]) -> Flags:
        codes, labels = levels(self.sample[name])
        return np.asarray(np.array([*(value_key(label) in keys for label in labels), False])[codes])

    def _as_group(self, name: str) -> Flag:
        """A value that says control counts most, then a name that says test or control and nothing else."""
        said = self.said[name]
        values = sorted(self.values[name])
        plain = [value for value in values if re.search(PLAIN_CONTROL, value_key(value))]
        hinted = [value for value in values if re.search(CONTROL, value_key(value))]
        flag_values = NO
        if mentions(said, WITHHELD) or mentions(said, "control|ctrl"):
            says_both = mentions(said, r"test|treat\w*") and not mentions(said, WITHHELD)
            flag_values = set() if says_both else YES
        flagged = [value for value in values if value_key(value) in flag_values]
        control = next(iter(plain + hinted + flagged), None)
        if plain:
            merit = 5 if mentions(said, GROUP) else 4
        elif mentions(said, PLAIN_GROUP) and control is not None:
            merit = 3 if means(name, GROUP) else 2
        elif mentions(said, GROUP):
            merit = 2 if hinted else 1
        else:
            merit = 0
        evident = bool(plain) or means(name, f"{GROUP}|{WITHHELD}|ab|campaign|email|mail|assign\\w*|status|type")
        return Flag(name, merit, self._holding(name, {value_key(control)}), control, evident)

    def groups(self) -> list[Flag]:
        """The best candidates for the group. Those that pick the same control customers count once."""
        found = [self._as_group(name) for name in self.current if len(self.values.get(name, ())) > 1]
        found.sort(key=lambda flag: (-flag.merit, len(self.said[flag.name])))
        best: list[Flag] = []
        for flag in found:
            is_rival = flag.merit == found[0].merit or (flag.merit >= 3 and mentions(self.said[flag.name], GROUP))
            # Where a column marks all of a better one's control and more, it picks out one of the offers.
            is_new = not any(other.control is not None and flag.marked[other.marked].all() for other in best)
            if flag.merit and is_rival and is_new:
                best.append(flag)
        return best

    def responses(self, group: str | None, control: Flags) -> list[Flag]:
        """The yes/no columns that are named like an outcome, the most evident first."""
        found = []
        for name in self.current:
            keys = set(map(value_key, self.values.get(name, ())))
            said = self.said[name]
            if name == group or not 0 < len(keys) <= 2 or not (mentions(said, RESPONSE) or said == "y"):
                continue
            responded = self._holding(name, {str(meaning.good_value(name, keys)), *YES})
            mostly_blank = len(keys) == 2 and self.sample[name].null_count > MOSTLY * len(responded)
            closed_to_control = control.any() and responded.any() and not responded[control].any()
            merit = 3 if means(name, r"respon\w*") else 2
            if (
                mostly_blank
                or closed_to_control
                or mentions(said, f"{WINDOW}|{YEAR}|{TRAIT}")
                or meaning.sounds_bad(said)
            ):
                merit = 1
            found.append(Flag(name, merit, responded))
        return sorted(found, key=lambda flag: (-flag.merit, -flag.marked.sum()))

    def best_responses(self, group: str | None, control: Flags) -> list[Flag]:
        """The equally plausible responses. A copy of one counts once, as does a rare later stage of its funnel."""
        found = self.responses(group, control)
        best: list[Flag] = []
        for flag in found:
            wider = [other.marked.sum() for other in best if flag.marked.any() and other.marked[flag.marked].all()]
            follows = any(size == flag.marked.sum() or flag.marked.sum() < THIN * size for size in wider)
            if flag.merit == found[0].merit and not follows:
                best.append(flag)
        return best

    def sales(self, group: str | None, response: Flag | None) -> list[str]:
        """The equally plausible amounts: named like sales, and better still zero for all who did not respond."""
        others = ~response.marked if response else np.zeros(len(self.sample), bool)
        merits = {}
        for name in self.current:
            is_flag = len(self.values.get(name, "many")) <= 2
            if self.data.kind(name) != "number" or name == group or is_flag:
                continue
            spent = np.nan_to_num(numbers(self.sample[name])) != 0
            said = self.said[name]
            named = bool(re.search(SALES, said)) and (spent.mean() < MANY_SPENDERS or len(said.split()) == 1)
            only_responders = bool(others.any() and spent.any() and not spent[others].any())
            if others.any() and spent[others].mean() > THIN:
                named = False  # non-responders spent it too, so it is from before
            merits[name] = 2 * named + only_responders - (named and mentions(said, YEAR))
        best = max(merits.values(), default=0)
        return sorted((name for name in merits if best and merits[name] == best), key=len)

    def amounts(self) -> list[str]:
        """The numbers that are named like sales, whatever their values."""
        return [name for name in self.current if self.data.kind(name) == "number" and re.search(SALES, self.said[name])]

    def control_of(self, roles: Roles) -> Flags:
        if not roles.group or roles.control is None:
            return np.zeros(len(self.sample), bool)
        return self._holding(self.data.find(roles.group, " to use as the group"), {value_key(roles.control)})

    def outcomes(self, roles: Roles) -> list[tuple[str | None, str | None]]:
        """The plausible pairs of a response and sales."""
        pairs: list[tuple[str | None, str | None]] = []
        responses: list[Flag | None] = [*self.best_responses(roles.group, self.control_of(roles))]
        for response in responses or [None]:
            amounts: list[str | None] = [*self.sales(roles.group, response)]
            pairs += product([response.name if response else None], amounts or [None])
        return [pair for pair in pairs if any(pair)]


def guess_roles(data: Dataset, given: Roles | None = None) -> Roles:
    """The given roles, with the evident candidate for each that is missing. What is not evident stays empty."""
    roles = given or Roles()
    guesser = Guesser(data)
    guessed: dict[str, str | None] = {}
    if len(groups := guesser.groups()) == 1 and groups[0].evident:
        guessed = {"group": groups[0].name, "control": groups[0].control}
    roles = _filled(roles, guessed)
    pairs = guesser.outcomes(roles)
    if roles.outcomes:
        pairs = [pair for pair in pairs if roles.response in (None, pair[0]) and roles.sales in (None, pair[1])]
    if len(pairs) == 1:
        roles = _filled(roles, {"response": pairs[0][0], "sales": pairs[0][1]})
    taken = (roles.group, roles.response, roles.sales, roles.unit)
    return _filled(roles, {"id": customer_id(data, taken), "date": campaign_date(data)})


def _filled(roles: Roles, guessed: dict[str, str | None]) -> Roles:
    return roles.model_copy(update={role: name for role, name in guessed.items() if getattr(roles, role) is None})


def response_candidates(data: Dataset, roles: Roles) -> list[str]:
    """The other columns that could be the response, and that control has too."""
    guesser = Guesser(data)
    control = guesser.control_of(roles)
    return [flag.name for flag in guesser.responses(roles.group, control) if flag.marked[control].any()][:MOST_ANSWERS]


def role_questions(data: Dataset, roles: Roles) -> list[Ask]:
    """A question for each role that no analysis can do without, with the plausible columns as its answers."""
    if roles.group and roles.control is not None and roles.outcomes:
        return []
    guesser = Guesser(data)
    asks = []
    if not roles.group:
        asks.append(_group_question(guesser.groups()[:MOST_ANSWERS]))
    elif roles.control is None:
        asks.append(_control_question(data, data.find(roles.group, " to use as the group")))
    if not roles.outcomes:
        pairs = guesser.outcomes(roles) or [(None, name) for name in guesser.amounts()]
        asks.append(_outcome_question(pairs[:MOST_ANSWERS]))
    return asks


def _group_question(groups: list[Flag]) -> Ask:
    names = tuple(flag.name for flag in groups)
    text = "Choose the group column (--group), and the value that marks control (--control)."
    if len(groups) > 1:
        text = f"Which column says who was drawn to get the offer? {listing(names)} are plausible, and they disagree."
    answers = []
    for flag in groups:
        if flag.control is None:
            answers.append(Answer(label=f"'{flag.name}'", changes={"group": flag.name}))
        else:
            label = f"'{flag.name}', with '{flag.control}' as control"
            answers.append(Answer(label=label, changes={"group": flag.name, "control": flag.control}))
    return Ask(code="group", text=text, columns=names, answers=tuple(answers))


def _control_question(data: Dataset, column: str) -> Ask:
    values = sorted(levels(data.table[column])[1])
    if data.table[column].null_count:
        values.insert(0, BLANK)
    text = f"Choose the value of '{column}' that marks control (--control). It holds {listing(values)}."
    answers = tuple(Answer(label=f"'{value}' is control", changes={"control": value}) for value in values)
    return Ask(code="control", text=text, columns=(column,), answers=answers if len(answers) <= MOST_ANSWERS else ())


def _outcome_question(pairs: list[tuple[str | None, str | None]]) -> Ask:
    names = tuple(dict.fromkeys(name for pair in pairs for name in pair if name))
    text = "Choose an outcome: a response column (--response), a sales column (--sales) or both."
    if len(pairs) > 1:
        text = f"Which outcome should the offer bring about? {listing(names)} are plausible."
    answers = []
    for response, sales in pairs:
        chosen = {role: name for role, name in (("response", response), ("sales", sales)) if name}
        label = ", with ".join(f"'{name}' as the {role}" for role, name in chosen.items())
        answers.append(Answer(label=label, changes={**chosen}))
    return Ask(code="outcome", text=text, columns=names, answers=tuple(answers))
