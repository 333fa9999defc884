from dataclasses import replace

import pytest

from app.cli.as_json import results
from reports.blocks import Note, Table
from reports.document import document
from reports.sections.ranks import rank_table
from reports.views import VIEWS, Selection
from uplift_engine.api import evaluate
from uplift_engine.data.readers.read import read
from uplift_engine.project.options import Plan
from uplift_engine.project.project import Project

OWN = "profiles profile checks overview breakdown moving-average sales models details summary ranks qini comparison"
OWN = [*OWN.split(), "overlap", "training", "settings"]


def words(project, view, **picked):
    return VIEWS[view].page(project, Selection(**picked)).model_dump_json()


def assert_all_open_with_a_sentence(project):
    for page in [*(VIEWS[view].page(project, Selection()) for view in OWN), *document(project)]:
        assert page.blocks[0].style == "lead", page.title
        assert page.blocks[0].text.endswith("."), page.title
        for block in page.blocks:
            assert not isinstance(block, Note) or " nan" not in block.text.lower()
            assert not isinstance(block, Table) or all(len(row) == len(block.columns) for row in block.rows)


def test_every_view_opens_with_a_sentence(built):
    assert_all_open_with_a_sentence(built)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"validation.method": "none"}, 900),
        ({"validation.method": "cv", "validation.folds": 2}, 900),
        ({"roles.sales": None, "roles.exclude": "spend"}, 900),
        ({"roles.response": None, "roles.exclude": "bought"}, 900),
        ({}, 70),
    ],
)
def test_every_view_copes_with_a_thin_project(campaign, options, rows):
    project = campaign(options, rows=rows, offers=("Letter",))
    project.build()
    assert_all_open_with_a_sentence(project)
    if options.get("validation.method") == "none":
        assert "Targeting was not tested" in words(project, "summary")


@pytest.mark.parametrize("variable", ["loyalty", "region", "joined"])
@pytest.mark.parametrize("view", ["profile", "breakdown", "moving-average"])
def test_any_kind_of_variable_can_be_shown(built, view, variable):
    assert f"'{variable}'" in words(built, view, variable=variable)


def test_a_score_that_only_ranks_is_never_called_an_uplift(built):
    assert "Predicted uplift" in words(built, "ranks", model="interaction:logistic")
    for view in ("ranks", "training"):
        assert "Predicted uplift" not in words(built, view, model="response:logistic")


def test_a_score_made_elsewhere_is_reported_without_training_rows(campaign):
    data = campaign(rows=3000, offers=("Letter",)).data.table
    project = evaluate(data, "loyalty", group="group", control="none", response="bought", sales="spend")
    assert_all_open_with_a_sentence(project)
    assert "Targeting helps" in words(project, "summary") and "made elsewhere" in words(project, "summary")
    assert not any("training" in page.title for page in document(project))


def test_a_rank_without_control_customers_says_so(built):
    model = built.models()[1]
    found = model.validation["response"]
    gone = found.ranks[0].observed.model_copy(update=dict.fromkeys(["uplift", "low", "high", "control_mean"]))
    ranks = (found.ranks[0].model_copy(update={"observed": gone}), *found.ranks[1:])
    assert "Too few customers" in rank_table(found.model_copy(update={"ranks": ranks}), "").rows[0]


def test_a_promoted_champion_is_disclosed_and_alone_gives_the_verdict(built):
    models = [model.model_copy(update={"champion": model.method == "response"}) for model in built.plan.models]
    promoted = replace(built, plan=built.plan.changed({"models": models}), results=dict(built.results))
    assert "became champion" not in words(built, "summary")
    assert "'response:logistic' became champion" in words(promoted, "summary")
    assert "interaction:logistic" not in words(promoted, "summary")


def test_a_verdict_that_the_number_of_models_changes_is_explained_wherever_it_stands(built):
    slot, model = next((k, m) for k, m in built.results.items() if getattr(m, "method", "") == "response")
    lucky = model.qini.model_copy(update={"value": 0.0022, "error": 0.001, "p": 0.014, "verdict": "reliable"})
    judged = model.validation | {"response": model.validation["response"].model_copy(update={"qini": lucky})}
    project = replace(built, results=built.results | {slot: model.model_copy(update={"validation": judged})})
    picked = {"model": model.name, "offer": model.offer}
    assert "is unproven. Alone it would count as reliable" in words(project, "ranks", **picked)
    assert "not shown to be reliable" in words(project, "drivers", **picked)
    for view in ("models", "qini", "comparison"):
        assert "Unproven (reliable alone)" in words(project, view, **picked)
        assert "before allowing for the number of models" in words(project, view, **picked)
    printed = next(one for one in results(project)["models"] if (one["name"], one["offer"]) == (*picked.values(),))
    assert (printed["verdict"], printed["verdict_among_models"]) == ("reliable", "unproven")


def test_the_summary_warns_of_predictors_that_are_named_like_an_outcome(built):
    suspicious = built.overview().model_copy(update={"suspects": ("region",)})
    assert "By name, 'region'" in words(replace(built, results=built.results | {"overview": suspicious}), "summary")


def test_weighting_is_disclosed(built):
    weighted = built.overview().model_copy(update={"weighted_by": ("region",)})
    project = replace(built, results=built.results | {"overview": weighted})
    for view in ("summary", "overview", "ranks", "comparison", "checks"):
        assert "depended on 'region'" in words(project, view)


def test_outdated_results_say_so(built):
    project = replace(built, plan=built.plan.changed({"validation.ranks": 5}), results=dict(built.results))
    for view in ("summary", "ranks", "qini", "details", "models"):
        assert "Out of date" in words(project, view)


def test_the_insurance_summary_finds_no_overall_effect_but_that_targeting_helps(shared):
    roles = {"group": "TREATMENT", "control": "0", "response": "PURCHASE", "id": "UNIQUE_ID"}
    plan = Plan(roles=roles, validation={"method": "file"}, models=[{"method": "interaction"}])
    project = Project(read(shared / "insurance_train.csv.gz"), plan, read(shared / "insurance_valid.csv.gz"))
    project.build()
    text = words(project, "summary")
    assert "no overall effect on responses. Targeting helps" in text
    assert "% of the extra" not in text


def test_the_mens_email_raised_sales_although_its_ranking_is_unproven(shared):
    roles = {"group": "segment", "control": "No E-Mail", "response": "visit", "sales": "spend"}
    project = Project(read(shared / "hillstrom.csv"), Plan(roles=roles | {"offers": ["Mens E-Mail"]}))
    project.plan = project.plan.changed({"models": [project.plan.succession("sales")[0].model_dump()]})
    project.build()
    assert "'Mens E-Mail' raised responses and sales. The ranking is unproven for sales." in words(project, "summary")
