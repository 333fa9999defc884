"""A column whose every value lies in one group. It is the offer's own, or else shows how the groups came about."""

import re

from uplift_engine.data.dataset import value_key
from uplift_engine.data.guess import CONTROL, PLAIN_CONTROL
from uplift_engine.data.meaning import NO, YES
from uplift_engine.data.names import OFFER, RANDOM, TRAIT, is_earlier, mentions
from uplift_engine.messages import listing
from uplift_engine.questions import Answer, Ask

ASSIGNMENT = r"group|grp|arm|cell|test|control|ctrl|hold ?out|campaign|channel|cost|source|file|weight|prob\w*"
NOTHING = {*NO, "-1", "-", "n/a", "na", "null", "default", "standard", "bau"}
MOST_QUOTED = 12  # values. A column with more is described without them


def is_named_like_the_offer(name: str) -> bool:
    return mentions(name, OFFER) and not mentions(name, TRAIT) and not is_earlier(name)


def is_the_offers(name: str, in_control: list[str], in_test: list[str]) -> bool:
    """Whether a column with at most one value in control only says who got which offer.

    The other possibility is that control is a kind of customer, such as those who never opted in.
    """
    keys = set(map(value_key, in_control))
    if any(re.search(CONTROL, key) for key in keys) or is_named_like_the_offer(name):
        return True
    if mentions(name, TRAIT) or is_earlier(name):
        return False
    is_a_flag = len(in_test) == 1 and all(len(key) == 1 or key in YES | NO for key in (*keys, value_key(in_test[0])))
    return keys <= NOTHING or is_a_flag or mentions(name, ASSIGNMENT)


def is_the_draw(name: str) -> bool:
    """Whether this is named like the random number that the groups were drawn by."""
    return mentions(name, RANDOM)


def apart_question(name: str, in_control: list[str], in_test: list[str]) -> Ask:
    text = f"Each value of '{name}' lies wholly in test or in control."
    if 0 < len(in_control) <= MOST_QUOTED:
        text += f" Control has {listing(in_control, 4)}."
    text += " What is it?"
    if len(in_control) > 1:
        text += " If its values are cells of several waves or segments, give each cell's wave"
        text += " (--set roles.cells.CODE=WAVE)."
    answers = [
        Answer(label="A label, given after one draw of all customers", changes={"known_after": (name,)}),
        Answer(label="What was drawn by chance, such as a store", changes={"unit": name}),
        Answer(label="Something known before, which decided who got the offer", changes={"known_before": (name,)}),
    ]
    held_out = [value for value in in_control if re.search(PLAIN_CONTROL, value_key(value))]
    if len(held_out) == 1 and len(in_control) > 1 and 0 < len(in_test) <= MOST_QUOTED:
        changes: dict[str, str | tuple[str, ...]] = {"group": name, "control": held_out[0], "offers": tuple(in_test)}
        answers.insert(0, Answer(label=f"The real group, in which only '{held_out[0]}' is control", changes=changes))
    return Ask(code="groups-apart", text=text, columns=(name,), answers=tuple(answers))
