"""What scoring keeps with a project."""

from typing import Literal

from uplift_engine.messages import Notice
from uplift_engine.records import Array, Outcome, Record, Result

Shift = Literal["stable", "moved", "changed"]


class Bins(Record):
    """How the known customers spread over one column: a count per bin, the missing ones last.

    Numbers are cut at `edges`. A category has a bin for each of `keys` and one for all its other values.
    """

    counts: tuple[int, ...]
    edges: tuple[float, ...] = ()
    mean: float | None = None
    keys: tuple[str, ...] = ()
    seen: Array | None = None  # a hash of every value of a category, so that no rare value is kept


class Reference(Result):
    """The customers that the models knew, without their rows."""

    kind: Literal["reference"] = "reference"
    columns: dict[str, Bins]
    ranks: dict[str, tuple[int, ...]]  # customers per rank, by the model's fingerprint


class Drift(Record):
    column: str
    kind: Literal["number", "date", "category"]
    stability: float  # the population stability index
    shift: Shift
    known_mean: float | None
    mean: float | None
    known_missing: float  # a share
    missing: int
    unseen: int = 0
    examples: tuple[str, ...] = ()  # of unseen values


class RankCount(Record):
    rank: int
    customers: int
    known_share: float | None
    mean_score: float | None
    contact: int
    control: int
    suppressed: int


class Scored(Result):
    """What the last scoring wrote. It holds no customer's row."""

    kind: Literal["scored"] = "scored"
    source: str
    output: str | None
    model: str
    outcome: Outcome
    ranks_only: bool
    refitted: bool
    rule: str | None  # who is contacted, in words; None where the list does not say
    columns: tuple[str, ...]
    ranks: tuple[RankCount, ...]
    offers: dict[str, int]  # customers contacted with each
    stability: float | None  # of the score, over its ranks; None with several offers
    shift: Shift
    drift: tuple[Drift, ...]  # the largest first
    notices: tuple[Notice, ...]
    repeats: int = 0  # rows whose ID an earlier row has. The ranks count them as customers.

    def total(self, count: str) -> int:
        return sum(getattr(rank, count) for rank in self.ranks)
