"""Which columns are predictors, and why the others are not."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from uplift_engine.compiled import in_parallel
from uplift_engine.data import leaks
from uplift_engine.data.bins import binned
from uplift_engine.data.customers import ROLES, Customers
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.options import Roles
from uplift_engine.messages import UpliftError

AFTERWARDS = {"post", "after", "opened", "clicked", "redeemed", "outcome", "result"}
BEFORE = {"pre", "prior", "prev", "previous", "last", "past", "obs", "history", "hist", "before", "ly", "lifetime"}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column that might have driven who got the offer, in bins, for the rows that count."""

    codes: NDArray[np.uint8]
    count: int
    ordered: bool


@dataclass(eq=False)
class Predictors:
    names: list[str]
    left_out: dict[str, str]
    candidates: dict[str, Candidate]
    confirmed: set[str]  # known before the campaign


def matching(data: Dataset, patterns: tuple[str, ...]) -> set[str]:
    """The columns with these names or patterns, in any case. A plain name that matches nothing is a slip."""
    found = set()
    for pattern in patterns:
        if pattern in data.names or not set(pattern) & set("*?["):
            found.add(data.find(pattern))
        else:
            found |= {name for name in data.names if fnmatchcase(name.lower(), pattern.lower())}
    return found


def suspects(names: list[str], roles: Roles) -> tuple[str, ...]:
    """Names that resemble the outcome's or the group's. A quiet leak passes every test, so the user is asked."""
    own = [word for role in (roles.group, roles.response, roles.sales) for word in leaks.words(role or "")]
    stems = {"respon", *(word[:6] for word in own if len(word) > 3)}
    return tuple(
        name
        for name in names
        if not BEFORE & (said := set(leaks.words(name)))
        and (said & AFTERWARDS or any(stem in name.lower() for stem in stems))
    )


def choose(found: Customers, roles: Roles, design: dict[str, str]) -> Predictors:
    """`design` holds the columns that describe the experiment, each with why it is no predictor."""
    data, rows = found.data, np.flatnonzero(found.group >= 0)
    group, with_role = found.group[rows], {getattr(roles, role) for role in ROLES}
    events = [(values[rows] > 0) | np.isnan(values[rows]) for values in found.outcomes.values()]
    events = events[:1] if np.array_equal(events[0], events[-1]) else events
    excluded, included, confirmed = (
        matching(data, each) for each in (roles.exclude, roles.include, roles.known_before)
    )
    by_name = {name.lower() for name in roles.known_before}

    def examined(name: str) -> tuple[str | None, Candidate | None]:
        if name in excluded - confirmed - included:
            return "you left it out", None
        if name not in design and leaks.is_id(data, name):
            reason = "it is an ID"
        elif data.kind(name) == "text":
            reason = "it is free text, with a different value for most customers"
        else:
            bins = binned(data, name, rows, 60, least=1)
            reasons = (leaks.outcome_leak(bins, rows, group, event) for event in events)
            reason = leaks.group_leak(bins, group) or next(filter(None, reasons), "")
            # These two also fit a column that drove the assignment, so the user's word on it settles them.
            if not reason or (reason in (leaks.OFFER, leaks.GATE) and name.lower() in by_name):
                unwanted = "you left it out" if name in excluded else design.get(name)
                candidate = Candidate(bins.codes.astype(np.uint8), bins.count, bins.edges is not None)
                return None if name in included else unwanted, candidate
        return None if name in included else reason, None

    names = [name for name in data.names if name not in with_role or name in design]
    if misused := [name for name in roles.include if name in with_role - set(design)]:
        raise UpliftError(f"'{misused[0]}' has a role, so it cannot be a predictor too.")
    verdicts = dict(zip(names, in_parallel(examined, names), strict=True))
    return Predictors(
        [name for name, (reason, _) in verdicts.items() if not reason],
        {name: reason for name, (reason, _) in verdicts.items() if reason},
        {name: candidate for name, (_, candidate) in verdicts.items() if candidate},
        confirmed,
    )
