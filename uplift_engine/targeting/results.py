"""What targeting keeps with a project. Money is per customer of the audience, contacted or not."""

from typing import Literal

from uplift_engine.messages import Notice
from uplift_engine.records import Array, Outcome, Record, Result
from uplift_engine.scoring.graph import Graph

Action = Literal["nobody", "everyone", "list", "mix"]


class Unseen(Record):
    """Customers as seen by fits that never saw them. But for `rows`, an array has a line per offer."""

    rows: Array
    score: Array  # centred; the percentile, for a method that only ranks
    chance: Array  # of responding to the offer
    gain: Array  # an unbiased and very noisy measure of the customer's uplift
    redeemed: Array  # the same of their chance of responding


class Line(Record):
    """An offer's calibration: uplift = mean + slope * (score - centre)."""

    mean: float
    slope: float  # as fitted, so it may be negative
    error: float  # of the slope
    used: float  # the slope, or next to nothing in place of a negative one, which keeps the model's order
    centre: float = 0.0
    percentiles: tuple[Array, Array] | None = None  # scores and their percentiles, for a method that only ranks


class Stage(Record):
    """Some training rows out of fold, the lines that they give, and the rows that judge what they choose."""

    training: Unseen
    lines: tuple[Line, ...]
    judged: Unseen | None


class Evidence(Result):
    """The slow part of the advice, which no cost changes. The last stage is that of the models that are kept."""

    kind: Literal["evidence"] = "evidence"
    stages: tuple[Stage, ...]
    chances: tuple[Graph, ...]  # the response model of each offer


class Estimate(Record):
    """With its standard error and 95% interval."""

    value: float
    error: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        return (self.low > 0) - (self.high < 0)


class Rule(Record):
    """Each customer's best of `offers`, if its predicted profit is above `floor` and within the top `depth`."""

    offers: tuple[str, ...]
    floor: float | None = None
    depth: float | None = None


class Choice(Record):
    """One way to run the campaign, and what it earns over contacting nobody."""

    kind: Literal["everyone", "list", "mix", "response", "own"]
    shares: dict[str, float]  # of the audience, by the offer that they get
    cost: float
    profit: Estimate
    gain: Estimate | None = None  # over the best offer to everyone, on the same customers

    @property
    def depth(self) -> float:
        return sum(self.shares.values())

    @property
    def merit(self) -> tuple[bool, float]:
        """A proven profit goes before a higher one that may be luck, as a small offer's often is."""
        return self.profit.low > 0, self.profit.value


class Terms(Record):
    """What turns an offer's score into money."""

    offer: str
    model: str
    line: Line
    chance: Graph
    contact: Graph
    incentive: Graph


class Advice(Result):
    kind: Literal["advice"] = "advice"
    outcome: Outcome
    worth: float  # the profit from one unit of the outcome
    audience: int
    terms: tuple[Terms, ...]
    action: Action
    advised: Choice | None  # None for nobody
    own: Choice | None  # the user's cut-off, which overrides the advice
    rule: Rule  # of the user's cut-off, else of the advice
    limited: bool  # the budget or the number of contacts does not stretch to everyone
    close: bool  # everyone against nobody is too close to call
    retest: int | None  # the customers that would settle that, or else whether the list beats the simple choice
    simple: tuple[Choice, ...]  # each offer to everyone, or to a random pick within the limits; on the whole campaign
    choices: tuple[Choice, ...]  # on the rows that judge
    judges: int  # how many those are
    curve: tuple[Estimate, ...]  # on them: the profit of the top 0%, 1%, ..., 100% by predicted profit
    response_curve: tuple[float, ...]  # the same by the chance of responding
    notices: tuple[Notice, ...]

    @property
    def chosen(self) -> Choice | None:
        return self.own or self.advised

    @property
    def best_simple(self) -> Choice:
        return max(self.simple, key=lambda choice: choice.merit)


class Range(Record):
    """With its 95% interval, where there are enough customers for one."""

    value: float
    low: float | None = None
    high: float | None = None


class Comparison(Record):
    """Per contacted customer. `gap` is realised less promised, and its interval counts the chance in both."""

    promised: Range | None
    realised: Range | None
    gap: Range | None


class RankReadout(Record):
    rank: int | None  # None for all ranks together, each counting by its contacted customers
    contacted: int
    control: int
    measures: dict[Outcome | Literal["profit"], Comparison]
    rough: bool = False


class OfferReadout(Record):
    offer: str
    model: str
    ranks: tuple[RankReadout, ...]
    total: RankReadout


class Readout(Result):
    kind: Literal["readout"] = "readout"
    source: str
    stamp: str  # the file's size and time
    offers: tuple[OfferReadout, ...]
    notices: tuple[Notice, ...]
