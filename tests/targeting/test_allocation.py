import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from uplift_engine.targeting import allocation
from uplift_engine.targeting.allocation import NONE, allocate, taken
from uplift_engine.targeting.policy import pick
from uplift_engine.targeting.results import Rule


def exact(profit, cost, budget, contacts):
    offers, size = profit.shape
    lines = np.vstack([np.tile(np.eye(size), offers), cost.ravel(), np.ones(offers * size)])
    limits = LinearConstraint(lines, ub=[*[1] * size, *(np.inf if x is None else x for x in (budget, contacts))])
    return -milp(-profit.ravel(), constraints=limits, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0}).fun


@pytest.mark.parametrize("limits", ["budget", "contacts", "both"])
@pytest.mark.parametrize("tied", [False, True])
def test_the_allocation_is_within_one_customers_profit_of_an_exact_solver(limits, tied):
    random = np.random.default_rng(len(limits) + tied)
    for _ in range(50):
        offers, size = random.integers(1, 4), random.integers(1, 25)
        profit, cost = random.normal(1, 2, (offers, size)), random.exponential(1.5, (offers, size))
        if tied:
            profit, cost = profit.round(), cost.round()
        budget = None if limits == "contacts" else random.uniform(0, size)
        contacts = None if limits == "budget" else int(random.integers(0, size + 1))
        picks = allocate(profit, cost, budget, contacts, np.ones(size, bool))
        assert budget is None or taken(cost, picks).sum() <= budget + 1e-9
        assert contacts is None or (picks != NONE).sum() <= contacts
        slack = 0 if budget is None else max(profit.max(), 0)
        assert taken(profit, picks).sum() >= exact(profit, cost, budget, contacts) - slack - 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_narrowing_the_search_to_undecided_customers_changes_no_pick(seed, monkeypatch):
    random = np.random.default_rng(seed)
    profit, cost, counted = (
        random.normal(1, 2, (3, 4000)),
        random.exponential(1.5, (3, 4000)),
        random.random(4000) < 0.9,
    )
    whole = allocate(profit, cost, 1500, None, counted)
    monkeypatch.setattr(allocation, "PART", 50)
    assert (allocate(profit, cost, 1500, None, counted) == whole).all()


def test_a_cheaper_offer_goes_to_more_customers_when_the_budget_is_tight():
    profit, cost = np.repeat([[3.0], [2.0]], 10, axis=1), np.repeat([[5.0], [1.0]], 10, axis=1)
    counts = [
        np.bincount(allocate(profit, cost, budget, None, np.ones(10, bool)) + 1, minlength=3) for budget in (6, 18)
    ]
    assert [list(count) for count in counts] == [[4, 0, 6], [0, 2, 8]]


@pytest.mark.parametrize("limit", [{"budget": 100.0}, {"contacts": 100}])
def test_equal_customers_are_drawn_by_lot_and_fill_the_limit(limit):
    chosen = np.flatnonzero(pick(Rule(offers=("a",)), np.ones((1, 1000)), np.ones((1, 1000)), **limit) == 0)
    assert len(chosen) == 100
    assert 400 < chosen.mean() < 600


@pytest.mark.parametrize("limit", [{"budget": 500.0}, {"contacts": 500}])
def test_a_new_control_group_is_picked_by_the_same_rule_and_uses_nothing_up(limit):
    random = np.random.default_rng(0)
    profit, held = random.random((1, 4000)), random.random(4000) < 0.2
    chosen = pick(Rule(offers=("a",), floor=0), profit, np.ones((1, 4000)), held=held, **limit) == 0
    assert (chosen & ~held).sum() == 500
    assert (chosen & held).sum() > 90
    assert profit[0, chosen].min() > profit[0, ~chosen].max()


def test_everyone_means_everyone_although_the_line_predicts_a_loss():
    profit, cost = np.array([[-3.0, 0.0, 2.0]]), np.ones((1, 3))
    assert list(pick(Rule(offers=("a",)), profit, cost, budget=10)) == [0, 0, 0]
    assert list(pick(Rule(offers=("a",)), profit, cost, budget=2)) == [NONE, 0, 0]
    assert list(pick(Rule(offers=("a",), floor=0), profit, cost)) == [NONE, NONE, 0]
    assert list(pick(Rule(offers=()), profit[:0], cost[:0])) == [NONE] * 3
