"""One customer has a value of their own in every column. Nothing that is made for sharing may hold any of them."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from reports.blocks import Column, Note, Page, Table
from reports.export import export, write_pages
from reports.views import VIEWS, Selection
from tests.privacy.search import content_of
from uplift_engine.api import new_project
from uplift_engine.messages import UpliftError
from uplift_engine.project.file import load, save
from uplift_engine.scoring.code import write_code
from uplift_engine.scoring.options import LANGUAGES
from uplift_engine.scoring.score import score_file, score_table
from uplift_engine.targeting.readout import read_out

FOLDER = "jmarlowe-private"
DEFAULT = ("response", "interaction", "single:forest@sales", "sub-area@sales", "auto@response", "auto@sales")
TREES = ("uplift-tree", "uplift-forest", "two-model:boosting", "two-part@sales", "x-learner")
COMPARISON = ("kane:bayes", "class-transform:svm", "lai:sgd", "modified-covariates:forest", "two-model:knn")
PLANTED = {
    "customer_id": "ZQ-PLANTED",
    "account": 7_318_462_957,
    "income": 987_654.321,  # the highest
    "balance": -86_421.937,  # the lowest
    "credit": 31_207.7319,  # in mid-range
    "children": 4_731_829,  # beside a few common values
    "joined": date(1931, 3, 17),  # the earliest
    "renews": date(2097, 8, 23),  # the latest
    "last_seen": date(2021, 5, 2),  # in mid-range
    "town": "Zzyzxville",
    "remark": "Owns a quokka called Xerxes",
    "visits": "ask-qwendolyn",  # a stray word among numbers
    "mobile": "quill@secret.example",  # a stray word in a column that is left out
    "rating": 59_371.8247,
    "spend": 76_543.219,
}


def days(random, rows):
    """Dates that end in 0 as days since 1970, so that no cut point between two is the planted 2 May 2021."""
    return [date(1970, 1, 1) + timedelta(days=10 * int(step)) for step in random.integers(1500, 2100, rows)]


def own_amounts(random, rows):
    """Every customer has an amount of their own, and a round number lies between any two."""
    return (20_013 + 40 * random.permutation(rows) + random.uniform(0.11, 0.89, rows)).round(3)


def customers(seed, rows):
    """The customers, and by name the values that must stay private."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "customer_id": [f"K-{number:06}" for number in range(rows)],
            "account": 7_000_000_000 + random.choice(10**8, rows, replace=False),
            **{name: own_amounts(random, rows) for name in ("income", "balance", "credit", "rating")},
            "children": random.integers(0, 4, rows),
            **{name: days(random, rows) for name in ("joined", "renews", "last_seen")},
            "town": random.choice(["Northby", "Southam", "Eastleigh"], rows),
            "remark": [f"Rang about order {number} again" for number in range(rows)],
            "visits": random.integers(0, 60, rows).astype(object),
            "mobile": (447_700_000_000 + random.choice(10**6, rows, replace=False)).astype(object),
            "faith": random.choice(["Jedi-order", "Pastafarian"], rows),
            "group": random.choice(["offer", "control"], rows),
        }
    )
    frame.loc[frame.index[:4], "town"] = "Fourfolk"
    persuadable = (frame.group == "offer") & (frame.income > frame.income.median())
    frame["bought"] = (random.random(rows) < 0.25 + 0.4 * persuadable).astype(int)
    frame["spend"] = frame.bought * (own_amounts(random, rows) / 10).round(4)
    planted = int(random.integers(4, rows))
    for name, value in (PLANTED | {"bought": 1}).items():
        frame.loc[planted, name] = value
    secrets = {name: [value] for name, value in PLANTED.items()}
    secrets |= {f"any {name}": frame[name].tolist() for name in ("income", "balance", "credit", "rating", "account")}
    secrets["any spend"] = frame.spend[frame.bought == 1].tolist()
    secrets |= {"any ID": ["K-00"], "any mobile": frame.mobile.tolist(), "any remark": ["Rang about"]}
    secrets |= {"a town of four": ["Fourfolk"], "a left-out column": ["Jedi-order", "Pastafarian"], "folder": [FOLDER]}
    return frame, secrets


def in_waves(frame, count, seed):
    """The same customers again and again, with groups and outcomes drawn afresh."""
    random = np.random.default_rng(seed)
    waves = [frame.assign(wave="wave 0")]
    for number in range(1, count):
        drawn = frame[["group", "bought", "spend"]].sample(frac=1, random_state=random).reset_index(drop=True)
        waves.append(frame.assign(**drawn, wave=f"wave {number}"))
    return pd.concat(waves, ignore_index=True)


def used_project(folder, frame, models, settings, **roles):
    """A project that has been built, looked at, scored and read out."""
    folder.mkdir()
    frame.to_csv(folder / "campaign.csv", index=False)
    people = frame.drop_duplicates("customer_id")
    people.assign(town=people.town.replace("Eastleigh", "Newtown")).to_csv(folder / "next.csv", index=False)
    people.customer_id[:30].to_csv(folder / "opted-out.csv", index=False)
    usual = {
        "source.catalog": str(folder / "formats.sas7bcat"),
        "roles.filters": [{"column": "customer_id", "test": "is not", "values": ["K-000007"]}],
        "breakdown.columns": ["income", "children", "joined", "town"],
        "screening.keep": 20,
        "fitting.given.column": "rating",
        "targeting.margin": 0.3,
        "targeting.contact_cost": 1,
        "scoring.suppress": str(folder / "opted-out.csv"),
        "scoring.control_share": 0.3,
        "scoring.top_ranks": 5,
        "readout.file": str(folder / "results.csv"),
    }
    roles |= {"group": "group", "control": "control", "response": "bought", "sales": "spend", "id": "customer_id"}
    project = new_project(
        folder / "campaign.csv", models=models, settings=usual | settings, exclude=["mobile", "faith"], **roles
    )
    assert [model.error for model in project.build()] == [None] * len(models)
    project.profile()
    project.breakdown("faith")
    score_file(project, folder / "next.csv", folder / "list.csv")
    outcomes = people[["customer_id", "bought", "spend"]]
    pd.read_csv(folder / "list.csv").merge(outcomes).to_csv(folder / "results.csv", index=False)
    read_out(project)
    return project


def shared_files(project, folder):
    """The reports, the copy and its reports, and each model's score code in each language."""
    folder.mkdir()
    save(project, folder / "copy.uplift", rows=False)
    export(project, folder / "report.xlsx")
    export(project, folder / "report.pdf")
    export(load(folder / "copy.uplift"), folder / "from-copy.xlsx")
    for number, model in enumerate(project.models()):
        for language, (_, suffix) in LANGUAGES.items():
            try:
                write_code(project, model, language, folder / f"{number}-{model.method}-{language}{suffix}")
            except UpliftError:
                assert model.learner == "knn"
    return sorted(folder.iterdir())


def leaks(files, secrets):
    found = {path.name: content_of(path).holds(secrets) for path in files}
    return {name: sorted(held) for name, held in found.items() if held}


@dataclass
class Case:
    frame: pd.DataFrame
    secrets: dict
    project: object
    folder: object


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    frame, secrets = customers(seed=0, rows=900)
    models = ("interaction", "sub-area@sales", "uplift-tree", "two-part@sales", "auto", "given")
    project = used_project(folder / FOLDER, frame, models, {"fitting.sub_area.variable": "income"})
    return Case(frame, secrets, project, folder)


def test_nothing_that_is_made_for_sharing_holds_a_value_of_one_customer(case):
    assert leaks(shared_files(case.project, case.folder / "shared"), case.secrets) == {}


def test_the_search_finds_every_value_in_the_full_project(case):
    save(case.project, case.folder / "full.uplift")
    assert content_of(case.folder / "full.uplift").holds(case.secrets) == set(case.secrets)


@pytest.mark.parametrize("suffix", [".xlsx", ".pdf"])
def test_the_search_finds_values_that_are_put_into_a_report(case, suffix):
    columns = (Column(title="Income", format="money"), Column(title="Joined", format="date"))
    table = Table(columns=columns, rows=((PLANTED["income"], (PLANTED["joined"] - date(1970, 1, 1)).days),))
    write_pages([Page(title=FOLDER, blocks=(Note(text=PLANTED["town"]), table))], case.folder / f"open{suffix}")
    found = content_of(case.folder / f"open{suffix}").holds(case.secrets)
    assert found == {"income", "any income", "joined", "town", "folder"}


def test_a_copy_shows_the_same_current_results_and_scores_alike(case):
    save(case.project, case.folder / "copy.uplift", rows=False)
    copy = load(case.folder / "copy.uplift")
    assert copy.pending() == []
    assert copy.results["scored"].fingerprint == copy.scoring_fingerprint
    assert read_out(copy).offers[0].total == read_out(case.project).offers[0].total
    for view in ("summary", "overview", "comparison", "targeting"):
        assert VIEWS[view].page(copy, Selection()) == VIEWS[view].page(case.project, Selection())
    for view in ("profiles", "profile", "settings", "drivers", "screening", "list", "drift", "readout"):
        assert VIEWS[view].page(copy, Selection(variable="income")).blocks
    with pytest.raises(UpliftError, match=r"opted-out\.csv"):  # rather than a list with those who opted out
        score_table(copy, case.folder / FOLDER / "next.csv")
    copy.plan = copy.plan.changed({"scoring.suppress": case.project.plan.scoring.suppress})
    lists = [score_table(project, case.folder / FOLDER / "next.csv") for project in (copy, case.project)]
    pd.testing.assert_frame_equal(*lists)


@pytest.mark.long
@pytest.mark.parametrize(
    ("seed", "rows", "waves", "models", "settings"),
    [
        (1, 2000, 1, DEFAULT, {}),
        (2, 1200, 1, TREES, {"validation.method": "cv", "validation.folds": 2}),
        (3, 1000, 1, COMPARISON, {"screening.keep": None}),
        (4, 260, 1, ("interaction", "two-part@sales", "single:boosting", "given"), {"validation.ranks": 20}),
        (5, 300, 6, ("auto", "sub-area@sales", "uplift-tree"), {"fitting.sub_area.variable": "credit"}),
        (6, 900, 1, ("given", "sub-area"), {"targeting.model": "given", "fitting.sub_area.variable": "last_seen"}),
    ],
)
def test_no_model_or_design_lets_a_value_of_one_customer_out(tmp_path, seed, rows, waves, models, settings):
    frame, secrets = customers(seed, rows)
    roles = {}
    if waves > 1:
        frame = in_waves(frame, waves, seed)
        roles = {"campaign": "wave"}
    project = used_project(tmp_path / FOLDER, frame, models, settings, **roles)
    assert leaks(shared_files(project, tmp_path / "shared"), secrets) == {}
