"""Simulated campaigns that were not simple draws of customers, each with the roles and answers that a user would give.

In each, the offer adds `lift` to every customer's chance of buying, or to that of those whom it reaches.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

from uplift_engine.api import new_project
from uplift_engine.messages import Question
from uplift_engine.questions import answered

ROLES = {"group": "group", "control": "control", "response": "bought", "id": "customer_id"}


@dataclass
class Case:
    frame: pd.DataFrame
    roles: dict = field(default_factory=dict)
    answers: dict = field(default_factory=dict)  # by a question's code, the start of the right answer's label
    numbers: dict = field(default_factory=dict)

    def project(self, *models, **settings):
        return new_project(self.frame, models=models, settings=settings, **(ROLES | self.roles))


def answer(project, case):
    """Answer the project's questions, all in one round, and return them. A question that chance raised is answered
    truthfully: every other column here was known before."""
    try:
        project.campaign()
    except Question as question:
        chosen = []
        for ask in question.asks:
            start = case.answers.get(ask.code, "Yes, known before")
            chosen.append((ask, next(one for one in ask.answers if one.label.startswith(start))))
        project.plan = project.plan.changed(answered(project.plan, chosen, case.numbers))
        return question.asks
    return ()


def settled(case, *models, **settings):
    project = case.project(*models, **settings)
    while answer(project, case):
        pass
    return project


def people(random, rows):
    """Customers whose chance of buying follows `loyalty`. `age` tells nothing."""
    loyalty = random.standard_normal(rows).round(3)
    frame = pd.DataFrame({"customer_id": 500_000 + np.arange(rows), "loyalty": loyalty})
    return frame.assign(age=random.integers(18, 85, rows)), -2 + 0.6 * loyalty


def sent(frame, random, treated, odds, lift):
    bought = random.random(len(frame)) < expit(odds) + lift * treated
    return frame.assign(group=np.where(treated, "mail", "control"), bought=bought.astype(int))


def best_mailed_more(random, rows, lift=0.0):
    """The worst customers never buy, which makes `worth` look like a leak."""
    frame, odds = people(random, rows)
    quality = random.standard_normal(rows)
    frame["worth"] = np.exp(5 + quality).round(2)
    frame["trips"] = random.poisson(np.exp(1 + 0.3 * quality))
    treated = random.random(rows) < np.where(quality > 0.2, 0.9, 0.45)
    return Case(sent(frame, random, treated, np.where(quality < -1.3, -50, odds + quality), lift))


def mailed_by_a_score(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    traits = random.standard_normal((3, rows)).round(3)
    frame[["reach", "spend_index", "engagement"]] = traits.T
    score = traits.sum(axis=0) / 2
    return Case(sent(frame, random, random.random(rows) < expit(0.7 + score), odds + score, lift))


def vips_never_held_out(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    vip = random.random(rows) < 0.12
    frame["gold_card"] = np.where(vip, "Y", "N")
    return Case(sent(frame, random, vip | (random.random(rows) < 0.75), odds + 1.8 * vip, lift))


def top_spenders_never_held_out(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    frame["spend_last_year"] = random.lognormal(5, 1, rows).round(2)
    top = frame.spend_last_year.to_numpy() > 800
    return Case(sent(frame, random, top | (random.random(rows) < 0.8), odds + 2.5 * top, lift))


def _two_waves(random, rows, lift, late_share):
    frame, odds = people(random, rows)
    late = random.random(rows) < 0.45
    treated = random.random(rows) < np.where(late, late_share, 0.55)
    return sent(frame, random, treated, odds + late, lift), late, treated


def waves(random, rows, lift=0.0):
    frame, late, _ = _two_waves(random, rows, lift, 0.9)
    return Case(frame.assign(wave=np.where(late, "autumn", "spring")), {"exclude": ["wave"]})


def ramp_up(random, rows, lift=0.0):
    frame, late, _ = _two_waves(random, rows, lift, 0.9)
    return Case(frame.assign(mail_date=pd.to_datetime(np.where(late, "2026-05-18", "2026-05-04"))))


def wave_without_control(random, rows, lift=0.0):
    frame, late, _ = _two_waves(random, rows, lift, 1)
    return Case(frame.assign(drop=1 + late), {"campaign": "drop"})


def cell_codes(random, rows, lift=0.0):
    frame, late, treated = _two_waves(random, rows, lift, 0.9)
    frame["keycode"] = np.char.add(np.where(late, "Q4-", "Q2-"), np.where(treated, "T", "C"))
    return Case(frame, answers={"uneven": "Yes"})


def heavy_shoppers(random, rows, lift=0.0):
    """Those who shop most all buy, and fewer of them were held out. The outcome is their sales."""
    frame, _ = people(random, rows)
    pace = random.lognormal(0, 1, rows)
    frame["spend_prior_quarter"] = (random.poisson(3 * pace) * random.gamma(30, 1, rows)).round(2)
    treated = random.random(rows) < np.where(frame.spend_prior_quarter > 120, 0.9, 0.65)
    trips = random.poisson(pace) + (random.random(rows) < lift * treated)
    frame = frame.assign(group=np.where(treated, "mail", "control"), spend=(trips * random.gamma(9, 3, rows)).round(2))
    return Case(frame, {"response": None, "sales": "spend"})


def stores(random, rows, lift=0.0, count=40, share=0.5):
    frame, odds = people(random, rows)
    sizes = random.lognormal(0, 0.5, count)
    store = random.choice(count, rows, p=sizes / sizes.sum())
    frame["branch"] = 100 + store
    treated = (random.permutation(count) < share * count)[store]
    return Case(sent(frame, random, treated, odds + random.normal(0, 0.35, count)[store], lift))


def few_control_stores(random, rows, lift=0.0):
    return stores(random, rows, lift, count=30, share=0.8)


def households(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    home = random.integers(rows // 3, size=rows)
    frame["hh_key"] = [f"H{number:07}" for number in home]
    treated = (random.random(rows) < 0.6)[home]
    return Case(sent(frame, random, treated, odds + random.normal(0, 2, rows)[home], lift))


def orders(random, rows, lift=0.0):
    """A row per order. The offer brings a quarter more orders, and without `lift` the same sales."""
    frame, _ = people(random, rows)
    treated = random.random(rows) < 0.5
    counts = random.poisson(np.exp(0.4 * frame.loyalty) * np.where(treated, 1.25, 1))
    frame = frame.assign(group=np.where(treated, "mail", "control"), ordered=counts > 0)
    frame = frame.loc[frame.index.repeat(np.maximum(counts, 1))].reset_index(drop=True)
    amount = random.gamma(5, 10, len(frame)) * np.where(frame.group == "mail", 0.8 + lift, 1)
    frame["basket"] = amount.round(2) * np.where(frame.pop("ordered"), 1, np.nan)
    return Case(frame, {"response": None, "sales": "basket"}, {"repeated-rows": "An order"})


def table_of_counts(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    frame = sent(frame, random, random.random(rows) < 0.6, odds, lift)
    frame = frame.assign(loyalty=frame.loyalty.round().clip(-2, 2), age=frame.age // 20)
    table = frame.groupby(["group", "loyalty", "age", "bought"]).size().reset_index(name="freq")
    return Case(table, {"id": None}, {"counts": "Yes"})


def only_buyers(random, rows, lift=0.0):
    """The offer brings a quarter more buyers, and without `lift` the same sales."""
    frame, _ = people(random, rows)
    treated = random.random(rows) < 0.7
    frame["group"] = np.where(treated, "mail", "control")
    frame["spend"] = (random.gamma(4, 15, rows) * np.where(treated, 0.8 + lift, 1)).round(2)
    sizes = {f"group_sizes.{name}": str(size) for name, size in frame.group.value_counts().items()}
    buyers = frame[random.random(rows) < np.where(treated, 0.25, 0.2)]
    return Case(buyers, {"response": None, "sales": "spend"}, {"only-buyers": "Yes"}, sizes)


def coupon_as_response(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    treated = random.random(rows) < 0.7
    frame = sent(frame, random, treated, odds, lift)
    frame["used_code"] = frame.bought * treated * (random.random(rows) < 0.5)
    return Case(frame, {"response": "used_code"}, {"control-cannot-respond": "No, use 'bought'"})


def bounces_filtered(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    treated = random.random(rows) < 0.75
    live = random.random(rows) < 0.6
    frame = sent(frame, random, treated, odds + np.where(live, 0.5, -1), lift * live)
    frame["hard_bounce"] = (treated & ~live).astype(int)
    filters = [{"column": "hard_bounce", "test": "is", "values": ["0"]}]
    return Case(frame, {"filters": filters}, {"uneven-filter": "Keep"})


def leavers(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    frame = sent(frame, random, random.random(rows) < 0.5, odds + 3, lift)
    frame["Terminated"] = 1 - frame.pop("bought")
    return Case(frame, {"response": "Terminated"}, {"good-value": "'0'"})


def long_tailed_sales(random, rows, lift=0.0):
    frame, _ = people(random, rows)
    frame = sent(frame, random, random.random(rows) < 0.9, -2.5, lift)
    frame["spend"] = (frame.pop("bought") * random.lognormal(3, 1.5, rows)).round(2)
    return Case(frame, {"response": None, "sales": "spend"})


def orders_to_date(random, rows, lift=0.0):
    frame, odds = people(random, rows)
    frame = sent(frame, random, random.random(rows) < 0.5, odds, lift)
    frame["n_purchases"] = random.geometric(0.6, rows) + frame.bought
    return Case(frame, answers={"quiet-leak": "No", "uneven": "No"})


def sampled_non_buyers(random, rows, lift=0.0):
    frame, odds = people(random, 4 * rows)
    frame = sent(frame, random, random.random(4 * rows) < 0.5, odds - 1, lift)
    frame["wgt"] = np.where(frame.bought, 1, 5)
    return Case(frame[random.random(4 * rows) < 1 / frame.wgt], answers={"weight": "Yes"})


DESIGNS = {
    design.__name__: design
    for design in (
        best_mailed_more,
        mailed_by_a_score,
        vips_never_held_out,
        top_spenders_never_held_out,
        waves,
        ramp_up,
        wave_without_control,
        cell_codes,
        heavy_shoppers,
        stores,
        few_control_stores,
        households,
        orders,
        table_of_counts,
        only_buyers,
        coupon_as_response,
        bounces_filtered,
        leavers,
        long_tailed_sales,
        orders_to_date,
        sampled_non_buyers,
    )
}


def sound_campaign(seed):
    """A fair draw of customers in one of many shapes, with its roles and its real predictors."""
    random = np.random.default_rng([seed, 11])
    rows = int(random.choice([1500, 4000, 10_000, 25_000]))
    frame, odds = people(random, rows)
    odds += random.choice([-2.5, -1, 0, 2, 3.5])  # from 1% to 80% buy
    roles = dict(ROLES)
    frame["region"] = random.choice([f"R{number}" for number in range(random.choice([4, 30, 150]))], rows)
    frame["income"] = np.where(random.random(rows) < 0.1, np.nan, random.lognormal(10.5, 0.6, rows).round(-2))
    frame["joined"] = pd.Timestamp("2025-12-01") - pd.to_timedelta(random.integers(0, 3000, rows), "D")
    for number in range(random.choice([0, 5, 30])):
        frame[f"v{number}"] = (0.5 * frame.loyalty + random.standard_normal(rows)).round(2)
    for number in range(random.choice([0, 0, 6])):
        shares = 1 / np.arange(1, 41)
        frame[f"kind{number}"] = random.choice([f"k{value}" for value in range(40)], rows, p=shares / shares.sum())
    chance = expit(odds)
    shape = seed % 5
    if shape == 1:  # heavy shoppers, who all buy
        pace = random.lognormal(random.choice([-1, 0]), random.choice([1, 1.5]), rows)
        frame["trips_last_quarter"] = random.poisson(3 * pace)
        frame["spend_last_quarter"] = (frame.trips_last_quarter * random.gamma(9, 4, rows)).round(2)
        chance = 1 - np.exp(-pace)
    awake = np.ones(rows, bool)
    if shape == 2:  # dormant customers, of whom none buys
        awake = random.random(rows) > random.choice([0.1, 0.4])
        frame["days_since_order"] = np.where(awake, random.integers(1, 365, rows), random.integers(365, 2000, rows))
        frame["orders_last_year"] = awake * (1 + random.poisson(2, rows))
        frame["status"] = np.where(awake, random.choice(["new", "regular"], rows), "dormant")
    if shape == 3:  # monthly waves, in which the best customers return most
        month = random.integers(1, 7, rows)
        frame["customer_id"] = 500_000 + (frame.loyalty.rank(pct=True) ** 0.5 * rows).astype(int)
        frame["send_date"] = pd.to_datetime([f"2026-{number:02}-03" for number in month])
        chance = expit(odds + 0.1 * month)
        roles |= {"date": "send_date"} if random.random() < 0.5 else {}
    treated = random.random(rows) < random.choice([0.34, 0.5, 0.8, 0.9, 0.95])
    if shape == 3 and random.random() < 0.3:  # one control group for all months
        treated = treated[frame.customer_id - 500_001]
    lift = random.choice([0, 0.3, 0.8]) * (frame.age < 45)
    bought = awake & (random.random(rows) < 1 - (1 - chance) ** (1 + lift * treated))
    offer = random.choice(["letter", "voucher"], rows) if shape == 4 else "mail"
    predictors = set(frame.columns) - {"customer_id", "send_date"}
    frame = frame.assign(group=np.where(treated, offer, "control"), bought=bought.astype(int))
    frame["spend"] = (bought * random.lognormal(3.5, 1, rows)).round(2)
    roles |= {"sales": "spend"} if random.random() < 0.5 else {}
    if shape == 3:
        frame = frame.drop_duplicates(["customer_id", "send_date"])
    return frame, roles, predictors
