"""What a method works with: training rows, an outcome and a learner. Fits that methods share are made once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib import import_module
from threading import RLock
from typing import Any, TypeVar, cast

import numpy as np

from uplift_engine.data.campaign import Campaign
from uplift_engine.data.encoding import Encoding, encode
from uplift_engine.learners.design import Design, Learned, Problem
from uplift_engine.learners.options import LEARNERS
from uplift_engine.memory import give_back
from uplift_engine.messages import UpliftError
from uplift_engine.methods.options import METHODS, Fitting
from uplift_engine.methods.results import Fit
from uplift_engine.records import Flags, Floats, Ints, Outcome, fingerprint
from uplift_engine.scoring.graph import Node, clipped
from uplift_engine.validation.sample import Sample

Shared = TypeVar("Shared")
LARGE = 25_000_000  # rows times predictors from which memory matters more than fitting models side by side


def imported(package: str, place: str) -> Any:
    module, function = place.split(":")
    return getattr(import_module(f"uplift_engine.{package}.{module}"), function)


@dataclass(eq=False)
class Training:
    """The training rows of one offer and control. Nothing else of the campaign may be read through it."""

    campaign: Campaign
    rows: Ints
    predictors: tuple[str, ...]
    seed: int
    tuning: bool = False  # the same problems come again with other settings
    _made: dict[Hashable, Any] = field(default_factory=dict)
    _locks: dict[Hashable, RLock] = field(default_factory=dict)

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """Made by the first thread that asks, while others wait for it."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._made:
                self._made[key] = make()
            return cast(Shared, self._made[key])

    @property
    def encoding(self) -> Encoding:
        found = self.shared("encoding", lambda: encode(self.campaign.data, self.predictors, self.rows))
        if not found.features:
            raise UpliftError("No predictor varies among the training customers. Put a column back, or add some.")
        return found

    def sample(self, outcome: Outcome) -> Sample:
        return self.shared(("sample", outcome), lambda: self.campaign.sample(self.rows, outcome))

    def folds(self, count: int, repeat: int = 0) -> Ints:
        """A fold for each training row: stratified by group, with a customer's rows together."""
        return (self.campaign.lots(self.rows, (self.seed, 1 + repeat)) * count).astype(np.intp)

    def make_room(self, *forms: str) -> None:
        """In a large campaign, free some forms of the encoded rows, by default all. They are remade when asked for."""
        if self.large:
            for form in forms or ("encoding", "frame", "terms", "tuning"):
                self._made.pop(form, None)
            give_back()

    @property
    def large(self) -> bool:
        return len(self.rows) * len(self.predictors) > LARGE


@dataclass(frozen=True, eq=False)
class Task:
    training: Training
    outcome: Outcome
    learner: str | None = None
    fitting: Fitting = field(default_factory=Fitting)

    @property
    def sample(self) -> Sample:
        return self.training.sample(self.outcome)

    def fit(self, method: str) -> Fit:
        found: Fit = imported("methods", METHODS[method].fit)(self)
        if self.outcome == "response" and not METHODS[method].ranks_only:
            return Fit(clipped(found.score, -1, 1), found.details, found.notices)
        return found

    def design(self, switch: Floats | None = None, products: bool = False) -> Design:
        return Design(self.training.encoding, LEARNERS[str(self.learner)].binned, switch, products)

    def learn(self, design: Design, y: Floats, weight: Floats, rows: Flags | None = None, *, binary: bool) -> Learned:
        """Fit the learner to `y` on some of the training rows; `y` and `weight` cover all of them."""
        rows = weight > 0 if rows is None else rows & (weight > 0)
        y, weight = y[rows], weight[rows]
        if np.ptp(y) == 0:
            return Learned.constant(y[0])
        learner = LEARNERS[str(self.learner)]
        x = design.matrix(rows, "F" if design.binned else "C", learner.kind)  # or scikit-learn would make a copy
        problem = Problem(x, y, weight / weight.mean(), binary, self.training.seed)
        if self.training.tuning:
            parts = (rows, y, weight, np.empty(0) if design.switch is None else design.switch)
            key = (self.learner, binary, design.products, *(sha256(part.tobytes()).digest() for part in parts))
            problem = replace(problem, memory=self.training.shared(key, dict))
        return cast(Learned, imported("learners", learner.fit)(problem, self.fitting))

    def shared(self, name: Hashable, make: Callable[[], Shared]) -> Shared:
        """A fit that any method with this outcome, learner and settings may reuse."""
        settings = [getattr(self.fitting, group) for group in LEARNERS[str(self.learner)].settings]
        return self.training.shared((name, self.outcome, self.learner, fingerprint(settings)), make)

    def group_model(self, treated: bool) -> Node:
        """The expected outcome in one group."""

        def make() -> Node:
            design, sample = self.design(), self.sample
            rows = sample.treated == treated
            learned = self.learn(design, sample.y, sample.weight, rows, binary=self.outcome == "response")
            return learned.node(design.basis())

        return self.shared(("group", treated), make)
