"""What may be claimed about an offer and an outcome, in a manager's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from reports.formats import show
from reports.sections.wording import UNITS, amount, between, interval
from uplift_engine.data.results import Effect
from uplift_engine.project.project import Project
from uplift_engine.records import Outcome
from uplift_engine.validation.claims import claimed_sign, enough, harmed, sign_among
from uplift_engine.validation.results import Assessment, Difference, Rank, Verdict

HEADLINE_DEPTH = 0.3  # fixed beforehand, so that no lucky depth is quoted


def headline_rank(assessment: Assessment) -> Rank:
    return min(assessment.ranks, key=lambda rank: abs(rank.depth - HEADLINE_DEPTH))


def top_name(rank: Rank) -> str:
    return f"top {rank.depth:.0%}" if 0.01 <= rank.depth <= 0.99 else f"top {show(rank.depth, 'percent')}"


def rank_names(numbers: Sequence[int]) -> str:
    """Such as "rank 10", "ranks 1 to 4" or "ranks 7, 9 and 10"."""
    if len(numbers) == 1:
        return f"rank {numbers[0]}"
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"ranks {numbers[0]} to {numbers[-1]}"
    return f"ranks {', '.join(map(str, numbers[:-1]))} and {numbers[-1]}"


def gain(assessment: Assessment, effect: Difference | None, currency: str) -> str:
    """The top of a reliable ranking against everyone. A share is given only of a total that is clearly positive,
    both among these customers and in the whole campaign's `effect`."""
    rank, overall, outcome = headline_rank(assessment), assessment.overall, assessment.outcome
    if rank.top.uplift is None or overall.uplift is None or rank.top.uplift <= overall.uplift:
        return "Customers in the higher ranks react better to the offer, on average, than those in the lower ranks."
    compared = f"{amount(rank.top, outcome, currency)}, against {amount(overall, outcome, currency)} for all ranks"
    total = assessment.ranks[-1].extra
    clear = all(one and sign_among(one, 1) > 0 for one in (overall, effect))
    if clear and rank.extra and total and rank.depth < rank.extra / total <= 1:
        share = f"{rank.extra / total:.0%} of the extra {UNITS[outcome].plural}"
        return f"The {top_name(rank)} of customers bring {share}: their uplift is {compared}."
    return f"In the {top_name(rank)} of customers the uplift is {compared}."


@dataclass(frozen=True)
class Finding:
    """What one offer did to one outcome, and how well its champion ranks the customers."""

    outcome: Outcome
    effect: Difference  # on all customers
    assessment: Assessment | None = None  # the champion's, on validation rows
    absent: str = ""  # why there is none
    currency: str = ""
    offers: int = 1  # in the campaign. Any of them could have been reported, so each claim allows for them all
    reached: float | None = None  # the share of its customers whom the offer reached, where it missed some
    per_reached: Difference | None = None

    @property
    def sign(self) -> int:
        """1 or -1 where the offer is shown to have raised or lowered the outcome, else 0."""
        return claimed_sign(self.effect, self.offers)

    @property
    def verdict(self) -> Verdict | None:
        qini = self.assessment.qini if self.assessment else None
        if qini is None:
            return None
        return qini.verdict if self.offers == 1 else qini.among(self.offers)[0]

    @property
    def did(self) -> str:
        """As it continues "The offer ..." and is continued by the outcome."""
        if self.effect.low is None:
            return "has too little data to judge its effect on"
        verb = {1: "raised", 0: "showed no overall effect on", -1: "lowered"}[self.sign]
        return f"probably {verb}" if self.effect.rough and self.sign else verb

    def worked(self) -> str:
        effect, unit = self.effect, UNITS[self.outcome]
        if effect.uplift is None:
            return "Cannot tell: there are too few customers."
        test, control = (show(mean, unit.level, self.currency) for mean in (effect.treated_mean, effect.control_mean))
        mean, uplift = "the " * (self.outcome == "response") + unit.mean, amount(effect, self.outcome, self.currency)
        if self.sign:
            start = "Yes" if self.sign > 0 else "No, it did harm"
            start = "There are too few buyers to be sure" if effect.rough else start
            return f"{start}. It {self.did} {mean} from {control} to {test} ({uplift}).{self.among_reached()}"
        start = "Cannot tell: there are too few buyers" if effect.low is None else "No overall effect was found"
        text = f"{start}. The difference in {mean} ({test} with the offer, {control} without) could be chance"
        if effect.sign:
            text += f", as one of {self.offers} offers"
        return f"{text}.{self.among_reached()}"

    def among_reached(self) -> str:
        """A sentence to add where the offer missed some of its customers."""
        if self.per_reached is None:
            return ""
        uplift = amount(self.per_reached, self.outcome, self.currency)
        ends = interval(self.per_reached, self.outcome, self.currency)
        return f" It reached {self.reached:.0%} of its customers. Per customer reached, that is {uplift} ({ends})."

    def targeting(self) -> str:
        if self.assessment is None or self.verdict is None:
            return f"Not tested: {self.absent or 'there are too few customers to judge a ranking'}."
        if self.verdict == "reliable":
            return f"Yes, targeting helps. {gain(self.assessment, self.effect, self.currency)}"
        if self.verdict == "reversed":
            return "No. The ranking is reversed: it did worse than choosing customers at random. Do not use it."
        return "Unproven. The ranking could not be told apart from choosing customers at random."

    def contact(self) -> str:
        sign = self.sign
        if self.assessment is None or self.verdict != "reliable":
            why = "Do not choose by this ranking" if self.verdict == "reversed" else "Nothing shows whom to prefer"
            return {
                1: f"Everyone, if the gain covers the cost. {why}.",
                0: "There is no evidence that contacting anyone pays. Test again with more customers.",
                -1: "Nobody, with this offer.",
            }[sign]
        ranks, harm = self.assessment.ranks, harmed(self.assessment)
        last = enough(self.assessment)
        top = f"{rank_names(range(1, last.rank + 1))} (the {top_name(last)})" if last else ""
        if sign > 0:
            text = "Start with rank 1, and go down the ranks for as long as the gain covers the cost."
            text += f" Nearly all of the gain came from {top}." * bool(last)
            return text + (f" Leave out {rank_names([rank.rank for rank in harm])}." if harm else "")
        if last:
            return f"Only {top}, if the gain covers the cost. Going further added little or nothing."
        if any(sign_among(rank.top, len(ranks)) > 0 for rank in ranks):
            return "Start with rank 1, and go down the ranks with care: it is not clear where the gain ends."
        return "Nobody yet: even the top ranks show no clear gain. If you test again, start with them."

    def harm(self) -> str:
        if self.assessment and self.verdict != "unproven" and (ranks := harmed(self.assessment)):
            sizes = sorted(rank.observed.uplift or 0 for rank in ranks)
            format = UNITS[self.outcome].uplift
            size = between(sizes[-1], sizes[0], format, self.currency)
            size = size if len(ranks) > 1 else show(sizes[0], format, self.currency)
            names = rank_names([rank.rank for rank in ranks])
            return f"Yes, in {names}: contact lowers {UNITS[self.outcome].plural} there ({size})."
        if self.sign < 0:
            return f"{'Probably' if self.effect.rough else 'Yes'}, on average. No rank can be singled out."
        if not (self.assessment and self.verdict):
            return "Not tested by rank."
        if doubtful := [rank.rank for rank in self.assessment.ranks if rank.observed.sign < 0]:
            return f"Not proven. The uplift is below zero in {rank_names(doubtful)}, but that could be chance."
        return "No rank shows clear harm."

    def sureness(self) -> str:
        text = f"Overall uplift: {interval(self.effect, self.outcome, self.currency)}."
        if self.assessment and self.verdict:
            overall = self.assessment.overall
            text += f" The ranking is {self.verdict} on {overall.treated + overall.control:,} validation customers."
        return text


def finding_of(project: Project, effect: Effect, assessment: Assessment | None = None, absent: str = "") -> Finding:
    return Finding(
        outcome=effect.outcome,
        effect=effect.difference,
        assessment=assessment,
        absent=absent,
        currency=project.plan.report.currency,
        offers=len(project.overview().offers),
        reached=effect.reached,
        per_reached=effect.per_reached,
    )
