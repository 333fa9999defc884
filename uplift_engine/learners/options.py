"""The base learners: what each can do, and its options."""

from dataclasses import dataclass
from typing import Literal

from uplift_engine.options import Options, option
from uplift_engine.records import Outcome


@dataclass(frozen=True)
class Learner:
    label: str
    help: str
    fit: str  # module:function in this package, imported when first used
    outcomes: tuple[Outcome, ...] = ("response",)
    linear: bool = False
    regresses: bool = False  # also fits a target that is not 0 or 1
    binned: bool = False  # takes bin numbers rather than standardised values
    kind: str = "f4"  # the floats that its library works in
    settings: tuple[str, ...] = ()  # the groups of `Fitting` that it reads


BOTH: tuple[Outcome, ...] = ("response", "sales")
REGRESSIONS = ("logistic", "linear")  # the learners that can select their variables, and give a table of estimates

LEARNERS = {
    "logistic": Learner(
        "Logistic regression",
        "SAS: PROC LOGISTIC.",
        "linear:fit_logistic",
        linear=True,
        regresses=True,
        settings=("regression",),
    ),
    "linear": Learner(
        "Linear regression",
        "SAS: PROC REG.",
        "linear:fit_linear",
        ("sales",),
        linear=True,
        regresses=True,
        settings=("regression",),
    ),
    "forest": Learner(
        "Random forest",
        "SAS: PROC HPFOREST.",
        "forest:fit_forest",
        BOTH,
        regresses=True,
        binned=True,
        settings=("forest",),
    ),
    "boosting": Learner(
        "Gradient boosting",
        "SAS: PROC GRADBOOST.",
        "boosting:fit_boosting",
        BOTH,
        regresses=True,
        binned=True,
        kind="f8",
        settings=("boosting",),
    ),
    "svm": Learner(
        "Support vector machine",
        "Linear, and calibrated to give chances (SAS: PROC HPSVM).",
        "margins:fit_svm",
        linear=True,
        settings=("svm",),
    ),
    "sgd": Learner(
        "Stochastic gradient descent",
        "A linear classifier fitted customer by customer, and calibrated.",
        "margins:fit_sgd",
        linear=True,
        settings=("sgd",),
    ),
    "bayes": Learner(
        "Naive Bayes",
        "Takes the variables as independent, so its uplift is rescaled on held-out training rows.",
        "bayes:fit_bayes",
        kind="f8",
        linear=True,
    ),
    "knn": Learner(
        "Nearest neighbours",
        "The mean of similar customers, among a sample of at most 5,000 by default (SAS: Memory-Based Reasoning). "
        "The model holds those customers' rows, so it has no score code and is left out of a copy saved without rows.",
        "neighbours:fit_knn",
        settings=("knn",),
    ),
}


class RegressionOptions(Options):
    c: float = option(
        1.0,
        "Inverse penalty (C)",
        "Smaller values shrink the coefficients more.",
        gt=0,
        advanced=True,
    )
    penalty: Literal["l2", "l1"] = option(
        "l2", "Penalty", "How coefficients are shrunk.", choices={"l2": "Ridge (L2)", "l1": "Lasso (L1)"}, advanced=True
    )
    interaction: bool = option(
        False,
        "Penalise the interaction regression too",
        "It then has no table of estimates. Tuning turns this on.",
        advanced=True,
    )


class ForestOptions(Options):
    trees: int = option(100, "Trees", "More trees give steadier scores.", ge=1, le=2000)
    depth: int = option(8, "Depth", "The most splits from root to leaf.", ge=1, le=30)
    leaf: int = option(200, "Customers per leaf", "The fewest in a leaf; less in a small campaign.", ge=1)
    variables: int = option(8, "Variables per split", "How many are tried at each split.", ge=1, advanced=True)
    rows: int = option(40_000, "Customers per tree", "The most that one tree draws.", ge=100, advanced=True)


class BoostingOptions(Options):
    trees: int = option(100, "Trees", "Each tree corrects those before it. Too many fit noise.", ge=1, le=2000)
    depth: int = option(3, "Depth", "The most splits from root to leaf.", ge=1, le=12)
    rate: float = option(0.08, "Learning rate", "The share of each correction that is kept.", gt=0, le=1)
    leaf: int = option(200, "Customers per leaf", "The fewest in a leaf; less in a small campaign.", ge=1)


class SvmOptions(Options):
    c: float = option(1.0, "Inverse penalty (C)", "Smaller values shrink the coefficients more.", ge=1e-10, le=1e10)
    calibration: Literal["sigmoid", "isotonic"] = option(
        "sigmoid", "Calibration", "How margins become chances. Isotonic steps tie many customers."
    )


class SgdOptions(Options):
    loss: Literal["log_loss", "modified_huber", "hinge", "perceptron"] = option(
        "log_loss",
        "Loss",
        "What a wrong prediction costs.",
        choices={
            "log_loss": "Logistic",
            "modified_huber": "Modified Huber",
            "hinge": "Hinge",
            "perceptron": "Perceptron",
        },
    )
    penalty: Literal["l2", "l1", "elasticnet"] = option(
        "l2",
        "Penalty",
        "How coefficients are shrunk.",
        choices={"l2": "Ridge (L2)", "l1": "Lasso (L1)", "elasticnet": "Elastic net"},
    )
    alpha: float = option(1e-4, "Strength of the penalty", "Larger values shrink the coefficients more.", gt=0)
    schedule: Literal["invscaling", "optimal"] = option(
        "invscaling",
        "Learning rate",
        "How the steps shrink as the fit goes on.",
        choices={"invscaling": "With the root of the step", "optimal": "With the step (Bottou)"},
    )


class KnnOptions(Options):
    k: int = option(200, "Neighbours", "Customers as near as the last one count too. At most 4/5 of the sample.", ge=1)
    rows: int = option(
        5000,
        "Customers searched",
        "A random sample of this size stands in for the training rows. More is slower.",
        ge=10,
    )


class SelectionOptions(Options):
    method: Literal["none", "forward", "backward", "stepwise", "lasso"] = option(
        "none",
        "Select variables",
        "A category's values enter together, and an interaction keeps its main effect. The selected regression is "
        "fitted without a penalty (SAS: Selection Method).",
        choices={
            "none": "No: use them all",
            "forward": "Forward",
            "backward": "Backward",
            "stepwise": "Stepwise",
            "lasso": "Lasso",
        },
    )
    criterion: Literal["aic", "sbc", "significance"] = option(
        "aic",
        "Criterion",
        "SBC keeps fewer variables than AIC. The lasso has no significance tests, and uses AIC in their place "
        "(SAS: Selection Criterion).",
        choices={"aic": "AIC", "sbc": "SBC", "significance": "Significance"},
    )
    entry: float = option(0.05, "Level to enter", "A term enters if its p is below this (SAS: SLENTRY).", gt=0, lt=1)
    stay: float = option(0.05, "Level to stay", "A term leaves if its p is above this (SAS: SLSTAY).", gt=0, lt=1)

    @property
    def tested(self) -> bool:
        """Whether significance tests decide."""
        return self.criterion == "significance" and self.method not in ("none", "lasso")

    def applies(self, name: str) -> bool:
        return {
            "criterion": self.method != "none",
            "entry": self.tested and self.method != "backward",
            "stay": self.tested and self.method != "forward",
        }.get(name, True)
