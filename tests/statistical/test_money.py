"""The promise in money, against planted truth and a public campaign. Run with -s to see the figures."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.targeting.markets import built, market, offers_for, priced, true_profit
from uplift_engine.api import build
from uplift_engine.targeting.advice import advise

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("one_thread")]

FRESH = 20_000
RESPONSE = [{"value": 20, "contact_cost": cost} for cost in (0.5, 1, 2, 3)]
RESPONSE += [{"value": 20, "contact_cost": "postage", "incentive_cost": 2, "budget": 4000}]
SALES = [{"margin": 0.4, "contact_cost": cost} for cost in (1, 2, 3)]
# The market, its effect, how the project is built, and the economics that are tried on it.
MARKETS = {
    "strong": ({}, {}, {}, RESPONSE),
    "weak": ({}, {"lift": 0.08, "base": 0.06}, {}, RESPONSE),
    "the same for all": ({}, {"lift": 0, "base": 0.1}, {}, RESPONSE),
    "sales, 10% control": ({"control": 0.1, "rows": 12_000}, {}, {"model": "interaction@sales"}, SALES),
    "two offers": ({"offers": ("letter", "voucher"), "control": 0.33}, {}, {}, RESPONSE),
    "k-fold": ({"rows": 3000}, {}, {"settings": {"validation.method": "cv", "validation.folds": 3}}, RESPONSE),
    "repeated IDs": ({"repeats": 2, "rows": 4000}, {}, {}, RESPONSE),
    "uneven assignment": ({"uneven": True}, {}, {"known_before": ["*"]}, RESPONSE),
}


def test_the_promised_interval_covers_the_true_profit_of_the_chosen_list(runs=30):
    fresh, found = market(FRESH, seed=10**6), []
    for place, (name, (shape, effect, how, prices)) in enumerate(MARKETS.items()):
        for seed in range(runs):
            project = built(market(seed=1000 * place + seed, **shape, **effect), **how)
            for economics in prices:
                advice = advise(priced(project, audience=FRESH, **economics))
                if advice.advised:  # nobody earns exactly what is promised, which would flatter the count
                    truth, promise = true_profit(project, fresh, **effect), advice.advised.profit
                    covered, excess = promise.low <= truth <= promise.high, (promise.value - truth) / promise.error
                    found.append((name, advice.action, covered, excess))
    table = pd.DataFrame(found, columns=["market", "action", "covered", "excess"])
    for by in ("market", "action"):
        print(table.groupby(by).agg(n=("covered", "size"), covered=("covered", "mean"), excess=("excess", "mean")))
    print(f"covered: {table.covered.mean():.1%} of {len(table)}")
    lists = table[table.action != "everyone"]
    assert len(lists) > 5 * runs
    assert table.covered.mean() >= 0.9
    assert lists.covered.mean() >= 0.9
    assert lists.excess.mean() < 0.25


def test_a_list_is_seldom_advised_where_the_offer_moves_everyone_alike(runs=60):
    """At a cost that equals the gain, every list earns exactly nothing."""
    actions = Counter(
        advise(priced(built(market(3000, seed, lift=0, base=0.1)), value=20, contact_cost=2)).action
        for seed in range(runs)
    )
    print(actions)
    assert actions["list"] <= 0.05 * runs


def test_on_hillstrom_the_advice_earns_no_less_than_the_mens_email_to_everyone(shared):
    """The 30% that measure the advice are kept from the project altogether."""
    customers, gaps, actions = pd.read_csv(shared / "hillstrom.csv"), [], Counter()
    for seed in range(20):
        held = customers.groupby("segment").sample(frac=0.3, random_state=seed)
        project = build(
            customers.drop(held.index),
            settings={"seed": seed, "targeting.margin": 0.4, "targeting.contact_cost": 0.1},
            models=["auto@sales"],
            group="segment",
            control="No E-Mail",
            sales="spend",
            exclude=["visit", "conversion"],
        )
        actions[advise(project).action, *advise(project).rule.offers] += 1
        weighted = 0.4 * held.spend / held.segment.map(held.segment.value_counts(normalize=True))
        advised, mens = (
            np.mean(weighted * (held.segment == np.where(given == "", "No E-Mail", given)) - 0.1 * (given != ""))
            for given in (offers_for(project, held)[0], np.full(len(held), "Mens E-Mail"))
        )
        gaps.append(advised - mens)
    error = np.std(gaps, ddof=1) / np.sqrt(len(gaps))
    print(f"{dict(actions)}: advice less men's e-mail, per customer: {np.mean(gaps):+.4f} (standard error {error:.4f})")
    assert np.mean(gaps) >= -2 * error - 1e-12
