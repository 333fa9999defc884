"""What the values of the group, response and sales columns mean."""

import re

import numpy as np

from uplift_engine.data.bins import BLANK
from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.filters import key_of
from uplift_engine.data.names import mentions
from uplift_engine.data.options import Roles
from uplift_engine.messages import UpliftError, listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Floats, Ints

MOST_OFFERS = 30
MOST_RESPONSES = 10  # values that a response column may hold
YES = {"1", "y", "yes", "t", "true", "ja", "j", "oui", "si", "sí", "sim", "wahr", "vrai"}
NO = {"0", "n", "no", "f", "false", "nein", "non", "nee", "não", "falsch", "faux"}
GOOD_WORDS = r"respon|buy|bought|purchas|conver|redeem|accept|visit|click|order|donat|gave|success|won|sale"
BAD_WORDS = r"churn|attrit|cancel|unsub|laps|default|opt.?out|complain|defect"
BAD_WHOLE_WORDS = (  # as parts of words, these would match good names too
    r"exit(ed|s)?|left|leaver?s?|leaving|lost|loss|closed|closure|terminat\w*|inactive|dormant|quit|drop(ped)? ?outs?"
    r"|no ?shows?|non\w*|not|no|never|didnt|switched|disconnect\w*|deactivat\w*|abandon\w*|delinquent|arrears|fraud"
    r"|refund\w*|reject\w*|declined|failed|missed|expired|bad"
)
NEGATION = r"(did ?n.?t|did not|not|non|no|never|un)[ _-]*"


def groups(data: Dataset, roles: Roles, known: list[str] | None = None) -> tuple[Ints, list[str], list[str]]:
    """Each row's group (0 is control, -1 is blank, -2 is an offer that was not chosen), the names of the groups, and
    the offers' own values. `known` gives those values, for a second file."""
    column, control = str(roles.group), str(roles.control)
    codes, labels = levels(data.table[column])
    present = np.bincount(codes + 1, minlength=len(labels) + 1) > 0
    named = {value_key(label): label for label, used in zip(labels, present[1:], strict=True) if used}
    wanted = key_of(data, column, control) or BLANK
    if wanted == BLANK and present[0]:
        named[BLANK] = BLANK
    if len(named) > MOST_OFFERS + 1 and not roles.offers and not roles.pool:
        raise UpliftError(
            f"'{column}' has {len(named):,} values, too many to be the group. Choose the column that tells test from "
            "control, or choose the offers to model."
        )
    controls = {wanted, *(key_of(data, column, value) for value in roles.also_control)}
    chosen = {key_of(data, column, offer) for offer in known or roles.offers} or set(named) - controls
    if absent := [key for key in (*sorted(controls), *sorted(chosen)) if key not in named]:
        where = f"'{column}' of {data.source.name or 'the data'}"
        raise UpliftError(f"{where} has no value {listing(absent)}. It holds {listing(sorted(named.values()))}.")
    if controls & chosen or not chosen:
        raise UpliftError(f"'{column}' needs an offer beside the control value '{named[wanted]}'.")
    offers = [named[key] for key in sorted(chosen)]
    number = {key: 1 if roles.pool else place for place, key in enumerate(sorted(chosen), 1)}
    number |= dict.fromkeys(controls, 0)
    group = np.array([*(number.get(value_key(label), -2) for label in labels), number.get(BLANK, -1)])[codes]
    control = named[wanted] if len(controls) == 1 else "All controls"
    return group, [control, *(["All offers"] if roles.pool and len(offers) > 1 else offers)], offers


def _sense(key: str) -> str:
    return "1" if key in YES else "0" if key in NO else key


def sounds_bad(name: str) -> bool:
    """Whether a name is like that of something that an offer should prevent, such as leaving."""
    return bool(re.search(BAD_WORDS, name.lower())) or mentions(name, BAD_WHOLE_WORDS)


def sounds_good(name: str) -> bool:
    return mentions(name, rf"({GOOD_WORDS})\w*") and not sounds_bad(name)


def good_value(column: str, keys: set[str]) -> str | None:
    """The key that plainly means a response, if one does."""
    senses = set(map(_sense, keys))
    if sounds_bad(column) or re.search(BAD_WORDS, " ".join(keys)):
        return None
    if senses <= {"0", "1"} or senses == {"-1", "1"}:
        return "1"
    plain = [key for key in keys if not re.match(NEGATION, key) and _sense(key) != "0"]
    return plain[0] if len(keys) <= 2 and len(plain) == 1 and re.match(GOOD_WORDS, plain[0]) else None


def response_values(data: Dataset, column: str) -> list[str]:
    """The values of a response column, the rarest first, each in one of its spellings."""
    codes, labels = levels(data.table[column])
    sizes = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    by_sense = {_sense(value_key(labels[code])): labels[code] for code in np.argsort(sizes) if sizes[code]}
    return list(by_sense.values())


def good_answers(values: list[str]) -> tuple[Answer, ...]:
    """An answer for each value. In a column with one value, a blank is the other one."""
    choices = sorted(values) if len(values) > 1 else [*values, BLANK]
    return tuple(Answer(label=f"'{value}' is good", changes={"good": value}) for value in choices)


def responses(data: Dataset, roles: Roles, asks: list[Ask]) -> tuple[Floats, str]:
    """1, 0 or NaN for each row, and the good value. Where that has to be asked, the rarest value stands in."""
    column = str(roles.response)
    values = response_values(data, column)
    senses = {_sense(value_key(value)): value for value in values}
    held = listing(sorted(values))
    if not values:
        raise UpliftError(f"The response '{column}' is blank throughout.")
    if len(values) > MOST_RESPONSES:
        raise UpliftError(
            f"The response '{column}' has {len(values):,} values, but must say yes or no. An amount goes under sales."
        )
    if roles.good is None:
        good = good_value(column, set(map(value_key, values)))
    else:
        good = key_of(data, column, roles.good) or BLANK
        if len(values) > 1 and _sense(good) not in senses:
            raise UpliftError(f"'{column}' has no value '{roles.good}' to be the good one. It holds {held}.")
    if good is None:
        text = f"Which value of '{column}' is the response that the offer should bring about? It holds {held}."
        if len(values) > 2:
            text += " No other value will count as a response, so a number of orders goes under sales."
        asks.append(Ask(code="good-value", text=text, columns=(column,), answers=good_answers(values)))
        good = value_key(values[0])
    codes, labels = levels(data.table[column])
    marks = [float(_sense(value_key(label)) == _sense(good)) for label in labels]
    blank = float(_sense(good) not in senses)
    if len(values) > 1:
        blank = 0.0 if roles.blank_response == "no" else np.nan
    return np.array([*marks, blank])[codes], senses.get(_sense(good), BLANK)


def sales(data: Dataset, column: str, response: Floats | None) -> Floats:
    """A blank is zero, except for a responder, whose sales are then unknown (NaN)."""
    if data.kind(column) != "number":
        examples = listing(levels(data.table[column].slice(0, 1000))[1], 4)
        raise UpliftError(f"Sales must be numbers, but '{column}' holds values such as {examples}.")
    values = numbers(data.table[column])
    return np.where(np.isnan(values) & (True if response is None else response != 1), 0.0, values)
