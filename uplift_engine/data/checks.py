"""Whether the experiment can carry its results."""

from dataclasses import replace

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data.bins import binned
from uplift_engine.data.campaign import Campaign
from uplift_engine.data.columns import numbers
from uplift_engine.data.results import Balance, Check
from uplift_engine.messages import counted, listing
from uplift_engine.records import Floats
from uplift_engine.validation.differences import difference

FEW = 100  # responders in a group under which models learn little
HUGE = 5  # the biggest spenders whose part in the sales effect is checked


def balance(campaign: Campaign) -> tuple[Balance, ...]:
    """(test mean - control mean) / sqrt of the mean of their variances (Austin 2009). Blanks and a category's values
    count as 0/1 variables, and a column shows its largest difference."""
    rows, data, width = campaign.rows(), campaign.data, len(campaign.names)
    group = campaign.group[rows]
    members = [np.flatnonzero(group == number) for number in range(width)]
    weightings = [None, campaign.design.weight[rows]] if campaign.design.strata else [None]

    def largest(name: str) -> list[Floats]:
        ordered = data.kind(name) in ("number", "date")
        values = numbers(data.table[name])[rows] if ordered else binned(data, name, rows, 50, least=1).codes
        codes, found = np.isnan(values) if ordered else values, []
        for weight in weightings:
            counts = np.bincount(codes * width + group, weight, (int(codes.max()) + 1) * width).reshape(-1, width)
            means = counts / counts.sum(axis=0)
            variances = means * (1 - means)
            known = [own[codes[own] == 0] for own in members] if ordered else []
            if known and all(map(len, known)):
                moments = [_moments(values[own], None if weight is None else weight[own]) for own in known]
                means[0], variances[0] = np.transpose(moments)
            gaps = (means[:, 1:] - means[:, :1]) / np.sqrt((variances[:, 1:] + variances[:, :1]) / 2 + 1e-300)
            found.append(gaps[np.abs(gaps).argmax(axis=0), np.arange(width - 1)].clip(-99, 99))
        return found

    names = list(dict.fromkeys((*campaign.design.strata, *campaign.predictors)))
    each = dict(zip(names, in_parallel(largest, names), strict=True))
    return tuple(
        Balance(offer=offer, column=name, difference=gaps[0][at], weighted=gaps[1][at] if len(gaps) > 1 else None)
        for at, offer in enumerate(campaign.offers)
        for name, gaps in each.items()
    )


def _moments(values: Floats, weight: Floats | None) -> tuple[float, float]:
    mean = float(np.average(values, weights=weight))
    return mean, float(np.average((values - mean) ** 2, weights=weight))


def checks(campaign: Campaign) -> tuple[Check, ...]:
    return _assignment(campaign), _repeats(campaign), _both_groups(campaign), _responders(campaign), _spenders(campaign)


def _check(name: str, problem: str | None, fine: str) -> Check:
    return Check(name=name, status="warning" if problem else "passed", text=problem or fine)


def _noticed(campaign: Campaign, code: str) -> str | None:
    return next((notice.text for notice in campaign.notices if notice.code == code), None)


def _assignment(campaign: Campaign) -> Check:
    fine = "Test and control differ by no more than chance in all that may have been known before."
    return Check(name="Groups alike", status="passed", text=_noticed(campaign, "weighted") or fine)


def _repeats(campaign: Campaign) -> Check:
    if campaign.design.customer is None:
        return Check(name="Repeated IDs", status="skipped", text="There is no ID column, so each row is a customer.")
    codes = ("repeated-ids", "orders", "copies")
    text = next(filter(None, (_noticed(campaign, code) for code in codes)), "Every customer has one row.")
    return Check(name="Repeated IDs", status="passed", text=text)


def _both_groups(campaign: Campaign) -> Check:
    if campaign.design.customer is None:
        return Check(name="Customers in both groups", status="skipped", text="There is no ID column to tell by.")
    return _check("Customers in both groups", _noticed(campaign, "both-groups"), "Nobody is in both test and control.")


def _responders(campaign: Campaign) -> Check:
    rows, thin = campaign.rows(), []
    for outcome, values in campaign.outcomes.items():
        counts = np.bincount(campaign.group[rows], values[rows] > 0)
        who = "buyer" if outcome == "sales" else "responder"
        if outcome == "response" and values[rows].mean() > 0.5:
            counts, who = np.bincount(campaign.group[rows]) - counts, "non-responder"
        few = {name: round(count) for name, count in zip(campaign.names, counts, strict=True) if count < FEW}
        thin += [f"'{name}' has {counted(count, who)}" for name, count in few.items()]
    problem = f"Too few to learn much from: {'; '.join(thin)}. Expect wide intervals, and prefer k-fold validation."
    return _check("Enough responders", problem if thin else None, f"Every group has at least {FEW} to learn from.")


def _spenders(campaign: Campaign) -> Check:
    """A few customers carry the effect when capping them at the next one's sales moves it by over a quarter, and by
    more than half of its margin of error."""
    if "sales" not in campaign.outcomes:
        return Check(name="Huge spenders", status="skipped", text="There is no sales column.")
    carried = []
    for offer in campaign.offers:
        sample = campaign.sample(campaign.rows(offer), "sales")
        cap = np.sort(np.abs(sample.y))[-HUGE - 1 :][0]
        whole = difference(sample)
        capped = difference(replace(sample, y=sample.y.clip(-cap, cap)))
        if whole.uplift is not None and capped.uplift is not None:
            margin = 0 if capped.high is None else capped.high - capped.uplift
            if abs(whole.uplift - capped.uplift) > max(abs(whole.uplift) / 4, margin / 2):
                carried.append((offer, f"from {whole.uplift:+,.2f} to {capped.uplift:+,.2f}"))
    problem = (
        f"A few huge spenders carry the sales effect of {listing([offer for offer, _ in carried])}. Capping the {HUGE} "
        f"largest would move it {' and '.join(change for _, change in carried)} per customer."
    )
    return _check(
        "Huge spenders", problem if carried else None, f"No sales effect rests on the {HUGE} largest spenders."
    )
