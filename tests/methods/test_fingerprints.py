"""A model is out of date as soon as an option that its fit reads has changed, and not otherwise."""

from dataclasses import replace
from typing import Literal, get_args, get_origin

import pytest

from tests.campaigns import campaign, project_of
from uplift_engine.learners.options import BOTH, LEARNERS
from uplift_engine.methods.options import METHODS, Fitting, ModelOptions, why_not
from uplift_engine.project.build import Experiment, fitting
from uplift_engine.records import fingerprint

MODELS = [
    ModelOptions(method=method, learner=learner, outcome=outcome).settled(BOTH)
    for method in METHODS
    for learner in (None, *LEARNERS)
    for outcome in BOTH
    if not why_not(method, learner, outcome)
]
SMALL = {"forest.trees": 2, "boosting.trees": 2, "uplift_forest.trees": 2, "given.column": "x"}
BRANCHES = {  # the options that decide which others are read
    "plain": {},
    "selecting": {"selection.method": "stepwise", "selection.criterion": "significance"},
    "penalised": {"regression.interaction": True},
    "tuning": {"tuning.depth": "quick"},
}


@pytest.fixture(scope="module")
def project():
    """With enough buyers in each group for two-part sales to fit what they spend."""
    frame = campaign(1200, lift=0.4)
    frame["spend"] = frame.spend.where(frame.index % 3 > 0, 5 + frame.index % 7)
    frame["bought"] = (frame.spend > 0).astype(int)
    return project_of(frame, sales="spend")


def changed(project, settings):
    return replace(project, plan=project.plan.changed({f"fitting.{key}": value for key, value in settings.items()}))


def options_read(project, model):
    """The dotted keys of the fitting options that a fit of the model reads."""
    read = set()

    def recording(group):
        def get(options, name):
            if name in type(options).model_fields:
                read.add(f"{group}.{name}")
            return object.__getattribute__(options, name)

        return get

    declared = list(project.plan.fitting.settings())
    experiment = Experiment(project.campaign(), project.plan, "offer")
    with pytest.MonkeyPatch.context() as patch:
        for group, field in Fitting.model_fields.items():
            patch.setattr(field.annotation, "__getattribute__", recording(group))
        patch.setattr(Fitting, "settings", lambda _: declared)  # tuning's copies list every option, which is no read
        experiment.fit(experiment.final, model)
    return read


def another(field, value):
    """A valid value of an option that differs from this one."""
    if get_origin(field.annotation) is Literal:
        return next(choice for choice in get_args(field.annotation) if choice != value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    return value / 2 if isinstance(value, float) else "z"


@pytest.mark.parametrize("branch", ["plain", "selecting", "penalised", pytest.param("tuning", marks=pytest.mark.long)])
def test_every_option_that_a_fit_reads_is_in_its_fingerprint(project, branch):
    project = changed(project, SMALL | BRANCHES[branch])
    shared = project.plan.fitting
    others = {key: shared.changed({key: another(field, value)}) for key, field, value in shared.settings()}
    seen = set()
    with fitting():
        for model in MODELS:
            read = options_read(project, model)
            before = fingerprint(model.fitted_with(shared))
            unnoticed = {key for key in read if fingerprint(model.fitted_with(others[key])) == before}
            assert not unnoticed, model.spec
            assert {key.partition(".")[0] for key in read} <= set(model.groups), model.spec
            seen |= read
    assert {key.partition(".")[0] for key in seen} == set(Fitting.model_fields)


@pytest.mark.parametrize(
    ("spec", "settings", "outdated"),
    [
        ("two-part:svm@sales", {"selection.method": "stepwise"}, True),
        ("two-model:bayes", {"tuning.rows": "folds"}, True),
        ("two-model:bayes", {"tuning.depth": "quick"}, False),
        ("two-model:svm", {"selection.method": "stepwise"}, False),
        ("two-part:forest@sales", {"selection.method": "stepwise"}, False),
    ],
)
def test_a_change_outdates_only_the_models_that_read_it(project, spec, settings, outdated):
    model = ModelOptions.parse(spec).settled(BOTH)
    before = project.model_fingerprint(model, "offer")
    assert (changed(project, settings).model_fingerprint(model, "offer") != before) == outdated


def test_keeping_a_setting_from_tuning_outdates_the_model():
    tuning = Fitting().changed({"tuning.depth": "quick"})
    free = ModelOptions(method="two-model", learner="forest")
    fixed = free.model_copy(update={"overrides": {"forest.depth": tuning.forest.depth}})
    assert fixed.fitted_with(tuning) != free.fitted_with(tuning)
    assert fixed.fitted_with(Fitting()) == free.fitted_with(Fitting())


def format_1_groups(model):
    """The groups whose options the first release put into a model's fingerprint, in its order."""
    learner = LEARNERS[model.learner].settings if model.learner else ()
    groups = dict.fromkeys([*METHODS[model.method].settings, *learner, *(["tuning"] if learner else [])])
    return [group for group in groups if group != "selection" or model.learner in ("logistic", "linear")]


@pytest.mark.parametrize("settings", [{}, {"tuning.depth": "full", "selection.criterion": "sbc", "svm.c": 2}])
def test_the_fingerprints_in_saved_projects_still_hold(settings):
    shared = Fitting().changed(settings)
    for model in MODELS:
        assert model.fitted_with(shared) == [getattr(shared, group) for group in format_1_groups(model)], model.spec
