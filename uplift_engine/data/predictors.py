"""Which columns are predictors, and why the others are not. The experiment's design is settled before this."""

from uplift_engine.data.design.settle import Settled
from uplift_engine.data.names import EARLIER, mentions, words
from uplift_engine.data.options import Roles
from uplift_engine.data.patterns import matching
from uplift_engine.messages import UpliftError

AFTERWARDS = r"post|after|opened|clicked|redeemed|outcome|result"
BY_USER = "you left it out"


def suspects(names: list[str], roles: Roles) -> tuple[str, ...]:
    """Names that resemble the outcome's or the group's. A quiet leak passes every test, so they are pointed at."""
    own = [word for role in (roles.group, roles.response, roles.sales) for word in words(role or "")]
    stems = {"respon", *(word[:6] for word in own if len(word) > 3)}
    current = (name for name in names if not mentions(name, f"{EARLIER}|lifetime"))
    return tuple(name for name in current if mentions(name, AFTERWARDS) or any(stem in name.lower() for stem in stems))


def choose(settled: Settled, reserved: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """The predictors, and the other columns without a role, each with why it is left out.

    `reserved` holds the columns that have another job, with that reason. A predictor that may hold the campaign's own
    result is added to the file's questions.
    """
    found = settled.customers
    roles = found.roles
    excluded = matching(found.data, roles.exclude)
    included = matching(found.data, roles.include)
    with_role = found.role_columns - set(reserved)
    if misused := [name for name in roles.include if name in with_role]:
        raise UpliftError(f"'{misused[0]}' has a role, so it cannot be a predictor too.")
    reasons = settled.timing.unfit | reserved | dict.fromkeys(excluded, BY_USER)
    names = [name for name in found.data.names if name not in with_role]
    left_out = {name: reasons[name] for name in names if name in reasons and name not in included}
    asked = {column for ask in found.asks for column in ask.columns}
    settled_already = asked | included | set(left_out)
    found.asks += [ask for name, ask in settled.timing.doubts.items() if name not in settled_already]
    return [name for name in names if name not in left_out], left_out
