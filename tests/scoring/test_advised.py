"""The list under the advice in money."""

import numpy as np
import pandas as pd
import pytest

from uplift_engine import build, load, save
from uplift_engine.messages import UpliftError
from uplift_engine.project.project import Project
from uplift_engine.scoring import inputs
from uplift_engine.scoring.score import score_table

COSTS = {"targeting.value": 10, "targeting.contact_cost": 1}


def customers(rows, seed):
    """The letter moves the old by 40 points, the voucher the young, and nothing those between."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": np.arange(rows), "age": random.choice(["young", "middle", "old"], rows)})
    frame["postage"] = random.choice([0.5, 1.5], rows)
    frame["sent"] = random.choice(["none", "letter", "voucher"], rows)
    suits = frame.sent == frame.age.map({"old": "letter", "young": "voucher"})
    return frame.assign(bought=(random.random(rows) < 0.1 + 0.4 * suits).astype(int))


@pytest.fixture(scope="module")
def offers():
    roles = {"group": "sent", "control": "none", "response": "bought", "id": "id", "exclude": ("postage",)}
    built = build(customers(9000, 0), models=["interaction"], **roles)
    return lambda changes: Project(built.data, built.plan.changed(changes), results=built.results)


def test_several_offers_without_advice_are_an_error_that_lists_them(offers):
    with pytest.raises(UpliftError, match=r"Several models match.*'letter'.*'voucher'"):
        score_table(offers({}), customers(10, 1))


@pytest.mark.parametrize("refit", [False, True])
def test_each_customer_gets_the_offer_that_moves_them_or_none(offers, refit):
    new = customers(900, 1)
    found = score_table(offers(COSTS | {"scoring.refit": refit}), new)
    assert found.offer.fillna("none").equals(new.age.map({"old": "letter", "young": "voucher", "middle": "none"}))
    assert found.uplift[found.contact == 1].between(0.3, 0.5).all()


@pytest.mark.parametrize("cost", [1, "postage"])
def test_the_budget_is_spent_on_those_contacted_whatever_the_batches(offers, cost, tmp_path, monkeypatch):
    new = customers(3000, 1)
    new.id[:500].to_csv(never := tmp_path / "never.csv", index=False)
    limits = {"targeting.contact_cost": cost, "targeting.budget": 400}
    project = offers(COSTS | limits | {"scoring.control_share": 0.2, "scoring.suppress": str(never)})
    found = score_table(project, new)
    assert 398 <= (found.contact * new.get(cost, cost)).sum() <= 400
    assert found.control.sum() / (found.contact + found.control).sum() == pytest.approx(0.2, abs=0.04)
    assert not (found.contact + found.control)[(new.id < 500) | (new.age == "middle")].any()
    monkeypatch.setattr(inputs, "BATCH", 700)
    save(project, tmp_path / "bare.uplift", rows=False)
    bare = load(tmp_path / "bare.uplift")
    bare.plan = bare.plan.changed({"scoring.suppress": never})  # a copy for sharing keeps no folder
    pd.testing.assert_frame_equal(score_table(bare, new), found)


def test_nobody_is_contacted_where_nothing_pays(offers):
    assert not score_table(offers(COSTS | {"targeting.contact_cost": 9}), customers(100, 1)).contact.any()


def test_one_offers_own_list_does_not_pass_for_the_advice(offers):
    project = offers(COSTS)
    found = score_table(project, customers(100, 1), project.model(offer="letter"))
    assert list(found) == ["id", "uplift", "rank", "scored_for"]
    assert [notice.code for notice in project.results["scored"].notices] == ["advice-unused"]


def test_a_list_that_sets_the_advice_aside_does_not_contact_everyone(offers):
    project = offers(COSTS | {"scoring.control_share": 0.1})
    with pytest.raises(UpliftError, match="--top-ranks"):
        score_table(project, customers(100, 1), project.model(offer="letter"))
