"""A simulated loyalty-card campaign with a known true uplift, shaped like that of Cao, Xu and Gu (2017).

Frequent, recent shoppers respond most, but would have come anyway. The offer moves those who have drifted away, have
credit to spare and like coupons. It also enlarges the basket, in step with `obs_sales_avg`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from uplift_engine.data.dataset import Dataset, Source
from uplift_engine.data.options import Roles
from uplift_engine.project.options import Plan, ReportOptions
from uplift_engine.records import Floats

NAME = "Simulated loyalty campaign"
DEPARTMENTS = ("living", "bedroom", "dining", "kitchen", "bath", "lighting", "rugs", "outdoor", "decor", "office")
ROLES = Roles(group="group", control="Control", response="responded", sales="sales", id="customer_id")


@dataclass(frozen=True, eq=False)
class Example:
    data: Dataset
    plan: Plan
    response_uplift: Floats  # each customer's true uplift
    sales_uplift: Floats


def example(rows: int = 100_000, seed: int = 0, share: float = 0.34, effect: float = 1.0) -> Example:
    """`share` get the offer. `effect` scales what it does, and at 0 it does nothing."""
    random = np.random.default_rng(seed)
    active, wealth, thrift, drift, basket = random.standard_normal((5, rows))

    def noisy(signal: Floats | float, spread: float) -> Floats:
        return signal + random.normal(0, spread, rows)

    def amount(log: Floats, decimals: int = 0, blank: float = 0.0) -> Any:
        values = np.exp(log).round(decimals)
        return pa.array(values if decimals > 0 else values.astype(np.int64), mask=random.random(rows) < blank)

    def category(values: list[str], chances: list[float]) -> Any:
        return pa.DictionaryArray.from_arrays(random.choice(len(values), rows, p=chances).astype(np.int32), values)

    recency = np.exp(3.9 - 0.35 * active + 0.55 * drift).clip(1, 365).round()
    trips = random.poisson(np.exp(1.3 + 0.55 * active))
    observed = np.exp(4.2 + 0.7 * basket + 0.15 * wealth).clip(0, 900).round(2)
    used = 1 / (1 + np.exp(-noisy(-0.8 - 0.2 * wealth, 1.0)))
    limit = np.exp(noisy(8.2 + 0.45 * wealth, 0.25)).round(-2).clip(300)
    coupons, tenure = random.poisson(np.exp(0.1 + 0.6 * thrift)), random.integers(3, 180, rows)
    columns: dict[str, Any] = {
        "customer_id": 10_000_001 + np.arange(rows),
        "recency_days": recency.astype(np.int64),
        "tenure_months": tenure,
        "obs_sales_avg": observed,
        "last_year_trips": trips,
        "last_year_sales": (trips * np.exp(noisy(4.2 + 0.25 * basket, 0.6))).round(2),
        "last_year_returns": random.binomial(trips, 0.07),
        "last_year_coupons": coupons,
        "last_quarter_trips": random.binomial(trips, 0.25),
        "prior_year_trips": random.poisson(np.exp(1.2 + 0.4 * active + 0.2 * drift)),
        "credit_limit": limit.astype(np.int64),
        "card_balance": (limit * used).round(2),
        "credit_used": used.round(4),
        "credit_score": noisy(700 + 20 * wealth, 45).clip(420, 850).astype(np.int64),
        "late_payments": random.poisson(0.3, rows),
        "income": amount(noisy(11.1 + 0.4 * wealth, 0.25), -2, blank=0.08),
        "home_value": amount(noisy(12.6 + 0.35 * wealth, 0.35), -3, blank=0.15),
        "age": noisy(47, 13).clip(18, 90).astype(np.int64),
        "household_size": 1 + random.poisson(1.5, rows),
        "children": random.poisson(0.7, rows),
        "homeowner": (noisy(wealth, 1.5) > -0.7).astype(np.int64),
        "years_at_address": random.exponential(8, rows).round(1),
        "store_distance_km": amount(noisy(2.3 - 0.15 * active, 0.7), 1),
        "points_balance": amount(noisy(6 + 0.4 * active, 0.8)),
        "web_sessions": random.poisson(np.exp(1 + 0.3 * active)),
        "email_open_rate": random.beta(2, 5, rows).round(3),
        "has_app": random.binomial(1, 0.3, rows),
        "catalog_subscriber": random.binomial(1, 0.45, rows),
        "discount_share": (1 / (1 + np.exp(-noisy(thrift * 0.6 - 1, 0.7)))).round(3),
        "weekend_share": random.beta(3, 3, rows).round(3),
        "items_per_trip": amount(noisy(0.8 + 0.1 * basket, 0.4), 1),
        "service_calls": random.poisson(0.4, rows),
        "region": category(["Northeast", "Midwest", "South", "West"], [0.22, 0.26, 0.3, 0.22]),
        "card_tier": category(["Standard", "Silver", "Gold"], [0.6, 0.28, 0.12]),
        "channel": category(["Store", "Web", "Both"], [0.55, 0.2, 0.25]),
        "gender": category(["Female", "Male"], [0.64, 0.36]),
        "address_checked": pa.array((20_400 - random.integers(0, 1500, rows)).astype("datetime64[D]")),
    }
    columns |= {f"share_{name}": random.beta(1, 9, rows).round(3) for name in DEPARTMENTS}

    away, often = np.log(recency) - 3.9, (np.log1p(trips) - 1.5) / 0.6
    odds = -2.85 + 0.85 * often - 0.5 * away + 0.002 * (tenure - 90)
    push = 0.6 + 0.42 * away - 0.33 * often - 1.1 * (used - 0.33) + 0.15 * (coupons.clip(0, 6) - 1.3)
    chance, tempted = (1 / (1 + np.exp(-(odds + lift))) for lift in (0, effect * push))
    usual, larger = 40 + 0.6 * observed, 40 + (0.6 + 0.55 * effect) * observed
    treated = random.random(rows) < share
    responded = random.random(rows) < np.where(treated, tempted, chance)
    columns["group"] = pa.DictionaryArray.from_arrays(treated.astype(np.int32), ["Control", "Gift card"])
    columns["responded"] = responded.astype(np.int64)
    columns["sales"] = (responded * np.where(treated, larger, usual) * random.gamma(4, 0.25, rows)).round(2)
    plan = Plan(roles=ROLES, report=ReportOptions(title="Loyalty gift card (simulated example)", currency="$"))
    data = Dataset(pa.table(columns), Source(name=NAME))
    return Example(data, plan, tempted - chance, tempted * larger - chance * usual)
