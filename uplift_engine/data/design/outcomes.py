"""Outcomes that cannot be taken as they stand: those of buyers only, closed to control, or good the other way round."""

import re

import numpy as np

from uplift_engine.data import meaning
from uplift_engine.data.customers import Customers
from uplift_engine.data.dataset import value_key
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.data.guess import PLAIN_CONTROL, response_candidates
from uplift_engine.data.names import mentions
from uplift_engine.messages import Notice, counted, listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Ints
from uplift_engine.validation.claims import claimed_sign
from uplift_engine.validation.differences import difference
from uplift_engine.validation.sample import Sample

# The share without a purchase that full refunds leave in a file of buyers. Staying on can be commoner than buying.
NEXT_TO_NONE = {"sales": 0.02, "response": 0.001}
MANY_LOSSES = 0.2  # the share of negative amounts from which an outcome is a profit rather than a purchase
EXPECTED_RESPONDERS = 10  # in control at the test group's rate, from which their absence is no chance
PASSED_ON = 0.05  # the part of that number who may have used a coupon that was not theirs
USING_THE_OFFER = r"redeem\w*|redemption|coupon|voucher|code|click(ed|s)?|open(ed|s)?|attributed"
NAMED_EXPECTED_RESPONDERS = 3  # the same two, for an outcome that is named like using the offer
NAMED_PASSED_ON = 0.25
NUMBERED_CONTROL = r"(c|cg|h|ho)[ _-]?\d+"


def _is_named_like_control(value: str, control: str) -> bool:
    is_numbered = all(re.fullmatch(NUMBERED_CONTROL, value_key(one)) for one in (value, control))
    return is_numbered or bool(re.search(PLAIN_CONTROL, value_key(value)))


def ask_about_groups(found: Customers) -> None:
    """Ask about a value of the group column that is no offer: a slip of the pen, or a second control group."""
    roles = found.roles
    column = str(roles.group)
    if roles.offers:
        return
    if controls := [name for name in found.offers if _is_named_like_control(name, found.names[0])]:
        others = tuple(name for name in found.offers if name not in controls)
        if others:
            text = f"By its name, {listing(controls)} of '{column}' is a control group too. Is it?"
            merged: dict[str, str | tuple[str, ...]] = {"also_control": tuple(controls)}
            if strata_of_cells(column, [found.names[0], *controls], others):
                text += " Each cell would be compared with its own control, as one offer."
                merged["pool"] = "true"
            answers = (
                Answer(label="Yes, it got no offer", changes=merged),
                Answer(label="No, leave it out", changes={"offers": others}),
                Answer(label="No, it is an offer", changes={"offers": tuple(found.offers)}),
            )
            found.asks.append(Ask(code="second-control", text=text, columns=(column,), answers=answers))
            return
    sizes = dict(zip(found.names[1:], found.sizes[1:].tolist(), strict=True))
    stray = [name for name, size in sizes.items() if size < 2]
    real = tuple(name for name, size in sizes.items() if size >= 2)
    if stray and real:
        text = (
            f"The group {listing(stray)} of '{column}' has {counted(sizes[stray[0]], 'customer')}, too few to compare."
        )
        text += " If that is a slip, mend it in the file, or go on without it."
        answer = Answer(label="Go on without it", changes={"offers": real})
        found.asks.append(Ask(code="stray-group", text=text, columns=(column,), answers=(answer,)))


def ask_if_only_buyers(found: Customers) -> None:
    """An offer that wins more buyers who spend less looks harmful in a file of buyers."""
    roles = found.roles
    if roles.all_customers:
        return
    values = found.outcomes[roles.outcomes[0]][found.rows]
    if (values == 0).mean() > NEXT_TO_NONE[roles.outcomes[0]] or (values < 0).mean() > MANY_LOSSES:
        return
    column = str(roles.response or roles.sales)
    text = (
        f"Everyone has responded by '{column}'." if roles.response else f"Next to nobody has zero sales in '{column}'."
    )
    text += " Does the file hold only those who bought? It then gives the overall effect once the groups' sizes are"
    text += " known, but a model needs a file of all customers."
    sizes = {f"group_sizes.{name}": f"Customers in '{name}'" for name in found.names}
    answers = (
        Answer(label="Yes, only buyers", numbers=sizes),
        Answer(label="No, every customer is here", changes={"all_customers": "true"}),
    )
    found.asks.append(Ask(code="only-buyers", text=text, columns=(column,), answers=answers))


def _control_cannot(name: str, happened: Ints, group: Ints) -> bool:
    expected = happened[group > 0].mean() * (group == 0).sum()
    in_control = happened[group == 0].sum()
    if mentions(name, USING_THE_OFFER):
        return bool(expected >= NAMED_EXPECTED_RESPONDERS and in_control <= NAMED_PASSED_ON * expected)
    return bool(expected >= EXPECTED_RESPONDERS and in_control <= PASSED_ON * expected)


def ask_if_control_can_respond(found: Customers) -> None:
    """Redeeming a coupon is no uplift, since control had none to redeem."""
    roles = found.roles
    rows = found.rows
    group = found.group[rows]
    happened = {outcome: (values[rows] != 0).astype(np.intp) for outcome, values in found.outcomes.items()}
    closed = [outcome for outcome in happened if _control_cannot(getattr(roles, outcome), happened[outcome], group)]
    if not closed:
        return
    columns = tuple(getattr(roles, outcome) for outcome in closed)
    if roles.control_can_respond:
        text = f"Next to nobody in control responded by {listing(columns)}. The uplift holds only if they could have."
        found.notices.append(Notice(code="silent-control", text=text, level="warning"))
        return
    shown = happened[closed[0]]
    text = (
        f"{shown[group == 0].sum():,} of {(group == 0).sum():,} control customers responded by {listing(columns)}, "
        f"against {shown[group > 0].mean():.1%} of the others. Could control respond at all? If this records the use "
        "of a coupon or a link that only the offer held, it cannot show what the offer added. That takes an outcome "
        "that both groups can have, such as any purchase: add one to the file, and choose it (--response COL)."
    )
    dropped: dict[str, str | tuple[str, ...]] = dict.fromkeys(closed, "")
    others = [name for name in response_candidates(found.data, roles) if name not in found.role_columns]
    found.afterwards |= dict.fromkeys(others, "it may be the outcome")
    answers = [
        Answer(label=f"No, use '{name}'", changes=dropped | {"response": name, "known_after": columns})
        for name in others
    ]
    if open_to_all := [getattr(roles, outcome) for outcome in happened if outcome not in closed]:
        answers.append(Answer(label=f"No, use '{open_to_all[0]}' alone", changes=dropped | {"known_after": columns}))
    answers.append(Answer(label="Yes, control could respond", changes={"control_can_respond": "true"}))
    found.asks.append(Ask(code="control-cannot-respond", text=text, columns=columns, answers=tuple(answers)))


def ask_before_claiming_harm(found: Customers, unit: Ints | None) -> None:
    """An offer that cuts leaving looks harmful if leaving is taken for good. `unit` is that of the rows that count."""
    column = found.roles.response
    if not column or found.roles.good is not None or any(ask.code == "good-value" for ask in found.asks):
        return
    if meaning.sounds_good(column) or meaning.sounds_good(str(found.good)):
        return
    rows = found.rows
    group = found.group[rows]
    everyone = Sample("response", group > 0, found.outcomes["response"][rows], found.weight[rows], unit=unit)
    offers = range(1, len(found.names))
    effects = (difference(everyone[(group == 0) | (group == offer)]) for offer in offers)
    if any(claimed_sign(effect, len(offers)) < 0 for effect in effects):
        text = f"The offer made '{found.good}' rarer in '{column}'. That is harm if '{found.good}' is good, and success"
        text += " if it is not. Which value should the offer bring about?"
        answers = meaning.good_answers(meaning.response_values(found.data, column))
        found.asks.append(Ask(code="good-value", text=text, columns=(column,), answers=answers))
