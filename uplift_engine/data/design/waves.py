"""Several campaigns or waves in one file. Each was a draw of its own, so they are strata and need no question."""

from dataclasses import dataclass

import numpy as np

from uplift_engine.data.columns import codes_of, levels, numbers
from uplift_engine.data.customers import Customers, combined
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.design.chance import falls_unevenly
from uplift_engine.data.names import means, mentions
from uplift_engine.data.patterns import matching
from uplift_engine.records import Ints

WAVE = r"wave|campaign|drop|batch|cycle|flight|mailing|month|week|period|round|phase|experiment|yyyymm|quarter"
SENDING = r"campaign|sen[dt]|mail(ed|ing)?|drop|offer|contact(ed)?|wave|treatment|launch|assign\w*|start"
DAY = r"date|dt|day|on|at|time|timestamp|ts|datum"
BEFORE = r"pre|before|baseline"
MOST_WAVES = 400  # values of a column that is taken for the wave by its name alone


@dataclass(frozen=True, eq=False)
class Waves:
    columns: list[str]  # that tell them apart
    code: Ints  # of each row's wave
    date: str | None  # the column of the campaign's date, chosen or evident, even if there is only one wave

    @classmethod
    def of(cls, data: Dataset, columns: list[str], date: str | None) -> "Waves":
        code = np.zeros(data.rows, np.intp)
        for name in columns:
            code = combined(code, _codes(data, name))
        return cls(columns, code, date)


def campaign_date(data: Dataset) -> str | None:
    """The column that plainly holds the day on which the offer went out, if one does."""
    for name in data.names:
        if data.kind(name) != "date" or not means(name, f"{SENDING}|{DAY}"):
            continue
        if len(np.unique(numbers(data.table[name]))) > MOST_WAVES:  # years of days are a customer's history
            continue
        if mentions(name, SENDING) and not means(name, f"start|{DAY}"):
            return name
        if means(name, "date") and not data.table[name].null_count:
            return name
    return None


def _codes(data: Dataset, name: str) -> Ints:
    """A code per value, or per day. A blank is 0."""
    if data.kind(name) != "date":
        return codes_of(data.table[name]) + 1
    days = numbers(data.table[name])
    blank = np.isnan(days)
    return np.where(blank, 0, np.unique(np.nan_to_num(days), return_inverse=True)[1] + 1)


def _is_named_like_a_wave(name: str) -> bool:
    return mentions(name, WAVE) and means(name, f"{WAVE}|{SENDING}")


def wave_columns(found: Customers, stated: list[str]) -> list[str]:
    """The columns that tell waves apart: those `stated`, and those that are named so.

    Some wave must hold both groups. A send date that control lacks describes the offer instead.
    """
    data = found.data
    after = matching(data, found.roles.known_after)
    others = (name for name in data.names if name not in found.role_columns and _is_named_like_a_wave(name))
    named = [
        name for name in others if len(data.table[name].unique()) <= MOST_WAVES and not data.table[name].null_count
    ]
    group = found.group[found.rows]
    waves = []
    for name in dict.fromkeys(stated + named):
        codes = _codes(data, name)[found.rows]
        shared = np.intersect1d(codes[group == 0], codes[group > 0])
        several = len(codes) and codes.min() < codes.max()
        if name not in after and several and shared.any() and not falls_unevenly(codes == 0, group):
            waves.append(name)
    return waves


def leave_out_earlier_periods(found: Customers, columns: list[str]) -> None:
    """Leave out the rows of a period that is called `pre` or `before`. No offer can have worked on them."""
    for name in columns:
        codes, labels = levels(found.data.table[name])
        earlier = [means(label, f"{BEFORE}|{WAVE}") and mentions(label, BEFORE) for label in labels]
        if any(earlier) and not all(earlier):
            rows = np.array([*earlier, False])[codes]
            found.leave_out(rows, "earlier-period", f"by '{name}', they are from before the campaign")
