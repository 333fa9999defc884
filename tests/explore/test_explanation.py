import numpy as np
import pyarrow as pa
import pytest

from reports.blocks import Note, Table
from reports.document import document
from reports.views import VIEWS, Selection
from tests.campaigns import campaign, project_of
from uplift_engine.data.bins import number_node
from uplift_engine.data.dataset import Dataset
from uplift_engine.explore.explanation import drivers
from uplift_engine.messages import UpliftError
from uplift_engine.project.file import load, save
from uplift_engine.scoring import graph
from uplift_engine.validation.claims import customer_type
from uplift_engine.validation.differences import difference
from uplift_engine.validation.sample import Sample


@pytest.fixture(scope="module")
def built():
    frame = campaign(20_000)
    project = project_of(frame, "two-model:forest", "response", "sub-area", settings={"screening.keep": 3})
    project.build()
    return frame, project


def blocks(project, view, kind, **selection):
    return [block for block in VIEWS[view].page(project, Selection(**selection)).blocks if isinstance(block, kind)]


def test_a_driver_of_a_linear_score_is_its_slope_times_the_mean_distance_between_customers(built):
    data = built[1].data
    score = number_node(data, "x", 0) * 3 + number_node(data, "z", 0) * -1
    distance = 2 / np.sqrt(np.pi)  # between two standard normal values
    assert drivers(score, data, np.arange(data.rows), 1) == pytest.approx({"x": 3 * distance, "z": distance}, rel=0.03)


def test_a_few_drivers_are_found_among_hundreds_of_variables():
    values = np.random.default_rng(0).normal(size=(400, 2000))
    data, weights = Dataset(pa.table({f"x{at}": own for at, own in enumerate(values)})), np.full(400, 0.01)
    weights[[399, 7, 200]] = 4, 2, 1
    found = drivers(
        graph.weighted_sum([graph.Number(column=name) for name in data.names], weights), data, np.arange(2000), 1
    )
    assert list(found)[:3] == ["x399", "x7", "x200"] and len(found) == 150
    assert found["x399"] == pytest.approx(4 * 2 / np.sqrt(np.pi), rel=0.2)


def test_the_planted_variable_drives_the_uplift_and_sets_the_top_ranks_apart(built):
    _, project = built
    found = project.explanation(project.model())
    assert next(iter(found.drivers)) == found.contrasts[0].column == "x"
    assert found.contrasts[0].top > 0 > found.contrasts[0].bottom
    assert list(project.explanation(project.model("sub-area")).drivers) == ["x"]


def test_uplift_along_a_variable_is_observed_on_validation_rows(built):
    frame, project = built
    model = project.model()
    held = frame.iloc[project.campaign().held_out()[0]].assign(score=model.held_out_scores)
    means = held.groupby(["region", "group"]).bought.mean().unstack()
    rows = blocks(project, "drivers", Table, variable="region")[0].rows
    assert {row[1]: row[6] for row in rows} == pytest.approx((means.offer - means.control).to_dict())
    assert {row[1]: row[-1] for row in rows} == pytest.approx(held.groupby("region").score.mean().to_dict())


@pytest.mark.parametrize(
    ("size", "test", "control", "expected"),
    [
        (2000, 0.3, 0.2, "Persuadables"),
        (2000, 0.1, 0.2, "Do-not-disturbs"),
        (2000, 0.6, 0.6, "Sure things"),
        (2000, 0.03, 0.03, "Lost causes"),
        (2000, 0.2, 0.2, None),
        (30, 0.6, 0.6, None),
        (30, 0.3, 0.2, None),
    ],
)
def test_a_customer_type_is_named_only_where_the_interval_allows(size, test, control, expected):
    y = np.concatenate([np.arange(size) < rate * size for rate in (test, control)])
    found = difference(Sample.of(np.arange(2 * size) < size, y))
    assert customer_type(found, found, 0.2, 10) == expected


def test_an_unproven_ranking_is_flagged_and_singles_out_no_rank():
    project = project_of(campaign(lift=0), "two-model:forest")
    project.build()
    assert [row[:2] for row in blocks(project, "who", Table)[-1].rows] == [("All", "Cannot be told")]
    assert any("not shown to be reliable" in note.text for note in blocks(project, "drivers", Note))


def test_an_overfitted_model_is_said_to_overstate_its_top_rank():
    settings = {"fitting.forest.leaf": 1, "fitting.forest.depth": 20, "fitting.forest.trees": 10}
    project = project_of(campaign(lift=0), "two-model:forest", settings=settings)
    project.build()
    assert "overstates the uplift of rank" in blocks(project, "predicted", Note)[0].text


def test_a_score_that_only_ranks_is_never_called_an_uplift(built):
    _, project = built
    assert "predicts no uplift" in blocks(project, "predicted", Note, model="response:logistic")[0].text
    assert blocks(project, "drivers", Table, model="response:logistic")[0].columns[-1].title == "Mean score"


def test_a_project_saved_without_rows_still_reports_its_screening_and_drivers(built, tmp_path):
    _, project = built
    save(project, tmp_path / "shared.uplift", rows=False)
    whole, bare = ({page.tab: page for page in document(one)} for one in (project, load(tmp_path / "shared.uplift")))
    for tab in ("Response drivers", "Screening"):
        assert bare[tab] == whole[tab]


def test_an_outdated_model_is_not_explained_on_other_rows():
    project = project_of(campaign(), "two-model", "response")
    project.build()
    project.plan = project.plan.changed({"seed": 2})
    with pytest.raises(UpliftError, match="out of date"):
        blocks(project, "drivers", Note, model="response:logistic")
