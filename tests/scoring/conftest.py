from dataclasses import replace

import pytest

from tests.scoring.engines import ENGINES
from tests.scoring.people import project_maker
from uplift_engine.data.example import example
from uplift_engine.project.project import Project

SERVERS = ("postgres", "spark")  # which .ci/run starts for the long checks


@pytest.fixture(scope="session", params=[pytest.param(n, marks=[pytest.mark.long] * (n in SERVERS)) for n in ENGINES])
def engine(request):
    """A language's name, and the function that runs its code."""
    with ENGINES[request.param]() as run:
        yield request.param, run


@pytest.fixture(scope="session")
def built():
    campaign = example(rows=4000)
    plan = campaign.plan.changed({"models": [{"method": "interaction"}, {"method": "response"}]})
    project = Project(campaign.data, plan)
    project.build()
    return project


@pytest.fixture
def project(built):
    """The simulated example with a regression as its champion, free to be changed."""
    return replace(built, results=dict(built.results))


@pytest.fixture(scope="session")
def new():
    """Customers like the example's, with IDs of their own."""
    frame = example(rows=2000, seed=1).data.table.to_pandas().drop(columns=["group", "responded", "sales"])
    return frame.assign(customer_id=[f"{number:05}" for number in range(len(frame))])


@pytest.fixture(scope="session")
def one_offer():
    return project_maker()


@pytest.fixture(scope="session")
def two_offers():
    return project_maker(("letter", "-10% voucher"))
