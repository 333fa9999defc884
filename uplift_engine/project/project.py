"""A project: data, a plan, and the results that they give. Each result is worked out once and then kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, cast

from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.results import Overview
from uplift_engine.explore.results import Breakdown, Explanation, Profile, Screening
from uplift_engine.messages import Question, UpliftError, listing
from uplift_engine.methods.options import ModelOptions
from uplift_engine.project import earlier_design
from uplift_engine.project.options import Plan
from uplift_engine.project.results import Kept, Leaderboard, ModelResult, Overlaps
from uplift_engine.records import Outcome, Result, fingerprint
from uplift_engine.validation.results import Verdict

if TYPE_CHECKING:
    from uplift_engine.data.campaign import Campaign

Remembered = TypeVar("Remembered", bound=Result)


@dataclass(eq=False)
class Project:
    """Replace `plan` freely: results that it outdates are recomputed when next asked for, models by `build`.

    The statistical libraries are imported only by the calls that compute something.
    """

    data: Dataset
    plan: Plan = field(default_factory=Plan)
    validation_data: Dataset | None = None
    results: dict[str, Kept] = field(default_factory=dict)  # by slot; a slot keeps its newest result
    _campaign: tuple[str, Campaign] | None = field(default=None, init=False, repr=False)

    def remember(self, slot: str, inputs: object, compute: Callable[[], Remembered]) -> Remembered:
        """The result in `slot` if it came from these inputs, else a new one."""
        key = fingerprint(inputs)
        if slot not in self.results or self.results[slot].fingerprint != key:
            self.results[slot] = cast(Kept, compute().model_copy(update={"fingerprint": key}))
        return cast(Remembered, self.results[slot])

    @property
    def basis(self) -> str:
        """The fingerprint of the campaign: its data, roles and partition."""
        plan, second = self.plan, self.validation_data
        digest = second.digest if second and plan.validation.method == "file" else None
        partition = plan.validation.model_dump(exclude={"ranks", "adjust"}, exclude_defaults=True)
        basis = fingerprint(self.data.digest, digest, plan.roles, partition, plan.seed)
        return self.data.source.same_basis.get(basis, basis)

    @property
    def inputs(self) -> list[str]:
        """The files that the data came from, which no output may overwrite."""
        return [path for data in (self.data, self.validation_data) if data for path in data.source.paths]

    def require_rows(self) -> None:
        if not self.data.rows:
            raise UpliftError("This project was saved without customers' rows. Open the data file to do that.")

    def require_non_buyers(self) -> None:
        """A file of buyers only gives the overall effect, but no model, however often it is built."""
        if self.plan.roles.group_sizes and not self.models():
            raise UpliftError(
                "This project has no model, since its data holds only buyers. To choose whom to contact, build one "
                "from a file that also has the customers who did not buy."
            )

    def campaign(self) -> Campaign:
        """The data with its roles applied. Raises a `Question` where only the user can settle something."""
        if self._campaign is None or self._campaign[0] != self.basis:
            self.require_rows()
            self._campaign = self.basis, self._prepared()
        return self._campaign[1]

    def _prepared(self) -> Campaign:
        from threadpoolctl import threadpool_limits

        from uplift_engine.data.prepare import prepare

        saved = self.results.get("overview")
        if not isinstance(saved, Overview) or saved.fingerprint != fingerprint(self.basis) or saved.how_run:
            saved = None
        try:
            with threadpool_limits(1):  # its matrix products are small, and idle library threads spin
                campaign = prepare(self.data, self.plan, self.validation_data)
        except Question as question:
            raise earlier_design.with_rebuild(question) if saved else question from None
        if saved:
            earlier_design.require_same_reading(saved, campaign)
        return campaign

    def profile(self) -> Profile:
        from uplift_engine.explore.profile import profile

        return self.remember("profile", self.data.digest, lambda: profile(self.data))

    def overview(self) -> Overview:
        def compute() -> Overview:
            from uplift_engine.data.overview import overview

            return overview(self.campaign())

        return self.remember("overview", self.basis, compute)

    def breakdown(self, column: str) -> Breakdown:
        cuts = self.plan.breakdown.cuts.get(column, ())

        def compute() -> Breakdown:
            from uplift_engine.explore.breakdown import breakdown

            return breakdown(self.campaign(), column, cuts)

        return self.remember(f"breakdown/{column}", (self.basis, cuts), compute)

    def screening(self, offer: str, outcome: Outcome) -> Screening:
        """On the training rows of the model that is kept."""
        options = self.plan.screening

        def compute() -> Screening:
            from uplift_engine.explore.screening import screen

            campaign = self.campaign()
            rows, apart = campaign.rows(offer, campaign.partition.training()), campaign.partition.turns == 1
            other = campaign.held_out(offer)[0] if apart and options.against_validation else None
            return screen(campaign, rows, outcome, options.bins, self.plan.seed, other)

        inputs = self.basis, options.bins, options.against_validation
        return self.remember(f"screening/{offer}/{outcome}", inputs, compute)

    def explanation(self, model: ModelResult) -> Explanation:
        def compute() -> Explanation:
            from uplift_engine.explore.explanation import explain

            if model.outdated:
                raise UpliftError(f"'{model.name}' is out of date. Build the project to have it explained.")
            return explain(self.campaign(), model, self.plan.validation.ranks, self.plan.seed)

        return self.remember(f"explanation/{model.name}/{model.offer}", model.fingerprint, compute)

    def model_fingerprint(self, model: ModelOptions, offer: str) -> str:
        settings = model.fitted_with(self.plan.fitting)
        settings += filter(None, [self.plan.screening.selecting])
        return fingerprint(self.basis, self.plan.validation, model.spec, settings, offer)

    @property
    def scoring_fingerprint(self) -> str:
        """Of all that decides a contact list, but the new customers."""
        options = self.plan.scoring.model_dump(exclude={"table", "allow_unseen"})  # neither changes a list
        if not options["ignore_opt_outs"]:  # which format 1 lacks
            del options["ignore_opt_outs"]
        return fingerprint(
            options, [(m.fingerprint, m.champion) for m in self.models()], self.plan.goal, self.plan.targeting
        )

    def pending(self) -> list[tuple[ModelOptions, str]]:
        """The models, each with an offer, that `build` would fit."""
        known = {result.fingerprint for result in self.results.values()}
        pairs = [(model, offer) for offer in self.overview().offers for model in self.plan.listed()]
        return [pair for pair in pairs if self.model_fingerprint(*pair) not in known]

    def require_built(self) -> None:
        if pending := list(dict.fromkeys(model.name for model, _ in self.pending())):
            verb = "is" if len(pending) == 1 else "are"
            raise UpliftError(f"{listing(pending)} {verb} out of date or not built yet. Build the project first.")

    def building(self) -> Iterator[ModelResult]:
        """Fit what is missing or outdated, keeping and yielding each model as it finishes."""
        if pending := self.pending():
            from uplift_engine.project.build import fit_models

            self.tidy()
            for result in fit_models(self.campaign(), self.plan, pending):
                model = next(model for model, _ in pending if model.name == result.name)
                result = result.model_copy(update={"fingerprint": self.model_fingerprint(model, result.offer)})
                self.results[f"model/{result.name}/{result.offer}"] = result
                yield result
        for offer in self.overview().offers:
            self.overlaps(offer)
            self.leaderboard(offer)
        self.explain()

    def explain(self) -> None:
        """Keep the explanations and the screening that a report shows, so that it needs no rows."""
        for model in self.models() if self.data.rows else ():
            if model.champion:
                self.explanation(model)
            for outcome in self.plan.roles.outcomes if self.plan.screening.keep else ():
                self.screening(model.offer, outcome)
        with suppress(UpliftError):  # until costs are entered; the advice's own view gives any other reason
            from uplift_engine.targeting.advice import advise

            advise(self)

    def build(self) -> list[ModelResult]:
        for _ in self.building():
            pass
        return self.models()

    def tidy(self) -> None:
        """Keep each model under its present name, and drop those that the plan no longer lists."""
        listed = {f"model/{m.name}/{m.offer}": m for m in self.models(outdated=True)}
        self.results = {slot: r for slot, r in self.results.items() if not isinstance(r, ModelResult)} | listed

    def models(self, outdated: bool = False) -> list[ModelResult]:
        """The plan's fitted (or failed) models, by offer and then as listed. Outdated ones only if asked for."""
        kept = [result for result in self.results.values() if isinstance(result, ModelResult)]
        current = {result.fingerprint: result for result in kept}
        older = {(result.name, result.offer): result for result in kept}
        listed, found = self.plan.listed(), []
        line = [[model.name for model in self.plan.succession(outcome)] for outcome in self.plan.roles.outcomes]
        for offer in sorted({result.offer for result in kept}, key=value_key):
            own = {}
            for model in listed:
                if result := current.get(self.model_fingerprint(model, offer)):
                    own[model.name] = result.model_copy(update={"name": model.name, "outdated": False})
                elif outdated and (result := older.get((model.name, offer))):
                    own[model.name] = result.model_copy(update={"outdated": True})
            champions = [next((n for n in names if n not in own or not own[n].error), None) for names in line]
            found += [result.model_copy(update={"champion": name in champions}) for name, result in own.items()]
        return found

    def model(self, which: str | None = None, offer: str | None = None, outcome: Outcome | None = None) -> ModelResult:
        """One current model, by name or spec; by default the champion for the project's goal."""
        self.require_non_buyers()
        found = [m for m in self.models() if offer is None or value_key(m.offer) == value_key(offer)]
        if found and all(m.error for m in found):
            raise UpliftError(f"No model could be fitted for '{found[0].offer}'. {found[0].error}")
        models = [m for m in self.models() if not m.error]
        if not models:
            raise UpliftError("The project has no up-to-date model. Build it first.")
        found = [m for m in found if not m.error and outcome in (None, m.outcome)]
        if which is None:
            found = [m for m in found if m.champion] or found
            found = [m for m in found if m.outcome == self.plan.goal] or found
        elif named := [m for m in found if m.name == which]:
            found = named
        else:
            wanted, spec = ModelOptions(method=which), None
            with suppress(UpliftError):
                wanted = ModelOptions.parse(which)
                spec = wanted.settled((outcome,) if outcome else self.plan.roles.outcomes).spec
            alike = [m for m in found if m.method == wanted.method and wanted.learner in (None, m.learner)]
            found = [m for m in alike if m.spec == spec] or [m for m in alike if wanted.outcome in (None, m.outcome)]
        if len(found) != 1:
            choices = "; ".join(f"'{m.name}' for offer '{m.offer}'" for m in found or models)
            start = "Several models match" if found else "No model matches. The project has"
            raise UpliftError(f"{start}: {choices}. Choose one by its name and offer.")
        return found[0]

    def rankings(self, offer: str) -> int:
        """How many verdicts could be reported: one per offer, outcome and model. Models that rank alike are one."""
        judged = [one for m in self.models() if m.offer == offer for one in m.validation.values()]
        return max(1, len({(one.outcome, one.qini.value) for one in judged if one.qini})) * len(self.overview().offers)

    def rivals(self, model: ModelResult, outcome: Outcome) -> int:
        """The rankings that a verdict allows for, its own included. A champion is fixed beforehand, so its rivals are
        only the other offers' champions. Any other ranking is noticed for being the best of many."""
        is_champion = model.champion and model.outcome == outcome
        return len(self.overview().offers) if is_champion else self.rankings(model.offer)

    def verdict(self, model: ModelResult, outcome: Outcome) -> Verdict | None:
        """The verdict that is reported."""
        if outcome not in model.validation or not (qini := model.validation[outcome].qini):
            return None
        return qini.verdict if qini.verdict == "unproven" else qini.among(self.rivals(model, outcome))[0]

    def leaderboard(self, offer: str) -> Leaderboard:
        """Of the up-to-date models that have been validated so far."""
        judged = [m for m in self.models() if m.offer == offer and m.qini]

        def compute() -> Leaderboard:
            from uplift_engine.project.boards import leaderboard

            if not judged:
                return Leaderboard(boards={})
            return leaderboard(self.campaign(), self.plan, offer, judged, self.rankings(offer))

        return self.remember(f"leaderboard/{offer}", [(m.name, m.fingerprint, m.champion) for m in judged], compute)

    def overlaps(self, offer: str) -> Overlaps:
        fitted = [m for m in self.models() if m.offer == offer and m.validation]
        chosen = [m for m in fitted if m.method == "response" and not m.champion][:1]
        chosen += [m for m in fitted if m.champion]

        def compute() -> Overlaps:
            from uplift_engine.validation.overlap import overlaps

            scores = {m.name: m.held_out_scores for m in chosen if m.held_out_scores is not None}
            return Overlaps(pairs=overlaps(scores, self.campaign().held_out(offer)[1]) if scores else ())

        return self.remember(f"overlaps/{offer}", [(m.name, m.fingerprint) for m in chosen], compute)
