"""The uplift methods: what each needs, its options, and a model as outcome x method x learner."""

import re
from dataclasses import dataclass
from typing import Any, Literal, Self

from uplift_engine.learners import options as learners
from uplift_engine.learners.options import BOTH, LEARNERS, REGRESSIONS
from uplift_engine.messages import UpliftError
from uplift_engine.options import Options, option
from uplift_engine.records import Outcome


@dataclass(frozen=True)
class Method:
    label: str
    help: str
    fit: str  # module:function in this package, imported when first used
    learner: str | None = "logistic"  # the default; None where the method takes no learner
    outcomes: tuple[Outcome, ...] = BOTH
    ranks_only: bool = False  # its score is not an uplift
    nonlinear: bool = False  # needs a learner that finds interactions by itself
    regression: bool = False  # its learner fits a target that is not 0 or 1
    settings: tuple[str, ...] = ()  # the groups of `Fitting` that it reads


METHODS = {
    "auto": Method(
        "Automatic",
        "A calibrated blend of forests, boosting and regressions, weighted by cross-validation. The usual best choice.",
        "auto:auto",
        None,
    ),
    "response": Method(
        "Response",
        "Who responds when contacted, whether or not the offer is the cause. The baseline that uplift must beat.",
        "outcome_models:response",
        ranks_only=True,
        settings=("selection",),
    ),
    "interaction": Method(
        "Interaction",
        "One model with the offer and its products with every variable (SAS: combined model).",
        "outcome_models:interaction",
        settings=("selection",),
    ),
    "single": Method(
        "Single model",
        "One model with the offer as a variable, scored with and without it. It tends to understate uplift.",
        "outcome_models:single",
        "forest",
        nonlinear=True,
    ),
    "two-model": Method(
        "Two models",
        "A model per group, subtracted (SAS: difference score).",
        "outcome_models:two_model",
        settings=("selection",),
    ),
    "two-part": Method(
        "Two-part sales",
        "In each group, the chance of buying times a buyer's sales; subtracted (SAS: incremental sales model).",
        "two_part:two_part",
        outcomes=("sales",),
        settings=("selection", "regression"),
    ),
    "modified-covariates": Method(
        "Modified covariates",
        "One model with the centred variables times +1/2 for test and -1/2 for control (Tian; TCIA).",
        "transforms:modified_covariates",
    ),
    "class-transform": Method(
        "Class transformation",
        "One model of being a test responder or a control non-responder (Jaskowski; CVT).",
        "transforms:class_transform",
        outcomes=("response",),
    ),
    "lai": Method(
        "Lai's weighted",
        "The class transformation, weighted by the classes' shares (LWUM). It ranks customers the same.",
        "transforms:lai",
        outcomes=("response",),
        ranks_only=True,
    ),
    "kane": Method(
        "Kane's four classes",
        "The chances of being a responder or not, in test or control (LGWUM).",
        "transforms:kane",
        outcomes=("response",),
    ),
    "reflective": Method(
        "Reflective",
        "Models the group among responders and among the others (Shaar). It ranks relative lift.",
        "transforms:reflective",
        outcomes=("response",),
        ranks_only=True,
    ),
    "pessimistic": Method(
        "Pessimistic",
        "The mean of Lai's and the reflective score (Shaar).",
        "transforms:pessimistic",
        outcomes=("response",),
        ranks_only=True,
    ),
    "sub-area": Method(
        "Sub-area",
        "Cuts the one variable that best orders uplift into a few areas.",
        "sub_area:sub_area",
        None,
        settings=("sub_area",),
    ),
    "x-learner": Method(
        "X-learner",
        "Models each group's gap from what the other group would have done (Künzel).",
        "meta_learners:x_learner",
        "boosting",
        regression=True,
    ),
    "r-learner": Method(
        "R-learner",
        "Models what the offer explains once the expected outcome is taken out (Nie and Wager).",
        "meta_learners:r_learner",
        "boosting",
        regression=True,
    ),
    "dr-learner": Method(
        "Doubly robust learner",
        "Models an unbiased measure of each customer's uplift (Kennedy).",
        "meta_learners:dr_learner",
        "boosting",
        regression=True,
    ),
    "uplift-tree": Method(
        "Uplift tree",
        "A few areas in several variables, each a rule with its own interval. Every split passes a test.",
        "uplift_tree:uplift_tree",
        None,
        settings=("uplift_tree",),
    ),
    "uplift-forest": Method(
        "Uplift forest",
        "The mean of many trees that split on uplift rather than on the outcome.",
        "uplift_forest:uplift_forest",
        None,
        settings=("uplift_forest",),
    ),
    "given": Method(
        "A score from elsewhere",
        "Ranks customers by a column, such as the score of a SAS model. Nothing is fitted.",
        "given:given",
        None,
        ranks_only=True,
        settings=("given",),
    ),
}


class SubAreaOptions(Options):
    variable: str | None = option(None, "Variable", "By default, the one that orders uplift best.", picks="predictor")
    areas: int = option(5, "Areas", "How many areas the variable is cut into.", ge=2, le=20)
    smallest: int = option(30, "Smallest group", "The fewest test, and control, customers in an area.", ge=2)


class GivenOptions(Options):
    column: str | None = option(None, "Score column", "The score that was made elsewhere.", picks="number-column")
    lowest_first: bool = option(False, "Low values are best", "As with deciles, where 1 is the top.")


class UpliftTreeOptions(Options):
    depth: int = option(3, "Depth", "The most conditions in a rule.", ge=1, le=6)
    share: float = option(0.05, "Smallest area", "Its least share of all customers.", gt=0, le=0.5, percent=True)
    smallest: int = option(30, "Smallest group", "The fewest test, and control, customers that measure an area.", ge=2)
    level: float = option(
        0.05, "Significance level", "The chance of splitting an area on noise.", gt=0, lt=1, percent=True, advanced=True
    )


class UpliftForestOptions(Options):
    trees: int = option(100, "Trees", "More trees give steadier scores.", ge=1, le=2000)
    depth: int = option(8, "Depth", "The most splits from root to leaf.", ge=1, le=30)
    leaf: int = option(200, "Customers per leaf", "The fewest in a leaf; less in a small campaign.", ge=1)
    smallest: int = option(10, "Smallest group", "The fewest test, and control, customers in a leaf.", ge=1)
    variables: int = option(8, "Variables per split", "How many are tried at each split.", ge=1, advanced=True)


class TuningOptions(Options):
    depth: Literal["none", "quick", "full"] = option(
        "none",
        "Tuning",
        "Tries several settings of the learner, and keeps those with the best Qini. Validation rows take no part.",
        choices={"none": "None", "quick": "Quick: a few settings", "full": "Full: Gubela's whole grid"},
    )
    rows: Literal["split", "folds"] = option(
        "split",
        "Tune on",
        "Which training rows judge the settings. With 30% held out for validation, 3/7 of the rest makes 40/30/30.",
        choices={"split": "3/7 of the training rows (40/30/30)", "folds": "All training rows, in three folds"},
    )

    def applies(self, name: str) -> bool:
        return name == "depth" or self.depth != "none"


class Fitting(Options):
    """The options of every method and learner."""

    regression: learners.RegressionOptions = option(learners.RegressionOptions(), "Regression", "")
    selection: learners.SelectionOptions = option(learners.SelectionOptions(), "Variable selection", "")
    forest: learners.ForestOptions = option(learners.ForestOptions(), "Random forest", "")
    boosting: learners.BoostingOptions = option(learners.BoostingOptions(), "Gradient boosting", "")
    svm: learners.SvmOptions = option(learners.SvmOptions(), "Support vector machine", "")
    sgd: learners.SgdOptions = option(learners.SgdOptions(), "Stochastic gradient descent", "")
    knn: learners.KnnOptions = option(learners.KnnOptions(), "Nearest neighbours", "")
    tuning: TuningOptions = option(TuningOptions(), "Tuning", "")
    sub_area: SubAreaOptions = option(SubAreaOptions(), "Sub-area", "")
    uplift_tree: UpliftTreeOptions = option(UpliftTreeOptions(), "Uplift tree", "")
    uplift_forest: UpliftForestOptions = option(UpliftForestOptions(), "Uplift forest", "")
    given: GivenOptions = option(GivenOptions(), "A score from elsewhere", "")


def why_not(method: str, learner: str | None, outcome: Outcome) -> str | None:
    """Why the three do not go together, or None if they do."""
    if method not in METHODS:
        return f"There is no method '{method}'. The methods are {', '.join(METHODS)}."
    needs = METHODS[method]
    if outcome not in needs.outcomes:
        if outcome == "sales":
            return f"'{method}' needs a yes/no response, so it cannot model sales."
        return f"'{method}' models sales, not a yes/no response: write {method}@sales."
    if needs.learner is None:
        return f"'{method}' takes no learner." if learner else None
    if learner not in LEARNERS:
        return f"There is no learner '{learner}'. The learners are {', '.join(LEARNERS)}."
    if outcome not in LEARNERS[learner].outcomes and method != "two-part":  # its learner tells who buys
        fitting = ", ".join(name for name, other in LEARNERS.items() if outcome in other.outcomes)
        what = "needs a yes/no response, so it cannot model sales" if outcome == "sales" else "is for sales"
        return f"'{learner}' {what}. Use one of {fitting}."
    if needs.regression and not LEARNERS[learner].regresses:
        fitting = ", ".join(name for name, other in LEARNERS.items() if other.regresses and outcome in other.outcomes)
        return f"'{method}' fits amounts, and '{learner}' only tells yes from no. Use one of {fitting}."
    if needs.nonlinear and LEARNERS[learner].linear:
        return f"With a linear learner, '{method}' only tracks response. Use 'interaction:{learner}' instead."
    return None


def two_part_learners(learner: str) -> tuple[str, str]:
    """The learners of who buys and of what a buyer spends, in two-part sales."""
    buys = "logistic" if learner == "linear" else learner
    spends = learner if "sales" in LEARNERS[learner].outcomes else "linear"
    return buys, spends


class ModelOptions(Options):
    """One entry of the list of models. It is fitted once for each offer."""

    name: str = option("", "Name", "What reports call the model.")
    outcome: Outcome | None = option(None, "Outcome", "By default the response, or sales where there is none.")
    method: str = option("interaction", "Method", "How uplift is estimated.")
    learner: str | None = option(None, "Learner", "The kind of model that the method fits.")
    champion: bool = option(False, "Champion", "The model that the summary and the scores use for this outcome.")
    overrides: dict[str, Any] = option({}, "Options", "Fitting options that differ for this model, by dotted key.")

    @classmethod
    def parse(cls, spec: str) -> Self:
        """From METHOD[:LEARNER][@sales]."""
        parts = re.fullmatch(r"([\w-]+)(?::([\w-]+))?(?:@(sales|response))?", spec.strip().lower())
        if not parts:
            raise UpliftError(f"'{spec}' is not a model. Write METHOD[:LEARNER][@sales], such as single:forest@sales.")
        return cls.model_validate(dict(zip(("method", "learner", "outcome"), parts.groups(), strict=True)))

    def settled(self, outcomes: tuple[Outcome, ...]) -> Self:
        """With the defaults for outcome, learner and name filled in. `problem` says whether it can be fitted."""
        method = METHODS.get(self.method)
        possible = [outcome for outcome in outcomes if not method or outcome in method.outcomes]
        outcome = self.outcome or (*possible, *outcomes, "response")[0]
        learner = self.learner or (method and method.learner)
        if learner == "logistic" and outcome == "sales" and not (self.learner and self.outcome):
            learner = "linear"
        model = self.model_copy(update={"outcome": outcome, "learner": learner})
        return model.model_copy(update={"name": self.name.strip() or model.spec})

    def problem(self, outcomes: tuple[Outcome, ...]) -> str | None:
        if self.outcome is None or self.outcome not in outcomes:
            return f"'{self.spec}' needs a {self.outcome} column. Choose one, or model the other outcome."
        return why_not(self.method, self.learner, self.outcome)

    @property
    def spec(self) -> str:
        return self.method + (f":{self.learner}" if self.learner else "") + "@sales" * (self.outcome == "sales")

    @property
    def learners(self) -> tuple[str, ...]:
        """The learners that a fit uses. In two-part sales, a regression stands in for the part that the model's own
        learner cannot fit."""
        if self.learner is None or self.learner not in LEARNERS:
            return ()
        if self.method == "two-part":
            return two_part_learners(self.learner)
        return (self.learner,)

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of `Fitting` that this model reads."""
        groups = list(METHODS[self.method].settings) if self.method in METHODS else []
        if "selection" in groups and not set(self.learners) & set(REGRESSIONS):
            groups.remove("selection")
        if self.learner in LEARNERS:
            groups += LEARNERS[self.learner].settings
        if self.tunable or self.tempered:
            groups.append("tuning")
        return tuple(dict.fromkeys(groups))

    @property
    def tunable(self) -> bool:
        """Whether its learner has settings for tuning to try."""
        return self.learner in LEARNERS and bool(LEARNERS[self.learner].settings)

    @property
    def tempered(self) -> bool:
        """Whether its uplift is rescaled on the tuning rows, though there is nothing to tune."""
        return self.learner == "bayes" and self.method in METHODS and not METHODS[self.method].ranks_only

    def fitted_with(self, shared: Fitting) -> list[object]:
        """All that a fit reads of the project's fitting options and the model's own, for its fingerprint.

        Saved projects hold these fingerprints. So what a model reads only by way of a second learner, of tempering or
        of tuning is listed only where it changes the fit, and the models that it does not touch stay current.
        """
        fitting = shared.changed(self.overrides) if self.overrides else shared
        read: dict[str, object] = {group: getattr(fitting, group) for group in self.groups}
        if self.learner not in REGRESSIONS and "selection" in read and fitting.selection.method == "none":
            del read["selection"]
        if self.tempered:
            del read["tuning"]
            if fitting.tuning.rows != TuningOptions().rows:
                read["tuning rows"] = fitting.tuning.rows
        if self.tunable and fitting.tuning.depth != "none":
            # Tuning leaves a model's own settings alone, even those that equal the project's and so do not show above.
            unchanged = {key for key, _, value in shared.settings() if (key, value) in self.overrides.items()}
            tuned_groups = LEARNERS[str(self.learner)].settings
            if fixed := sorted(key for key in unchanged if key.partition(".")[0] in tuned_groups):
                read["not tuned"] = fixed
        return list(read.values())
