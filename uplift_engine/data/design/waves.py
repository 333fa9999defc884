"""Several campaigns or waves in one file. Each was a draw of its own, so they are strata and need no question."""

import numpy as np

from uplift_engine.data.columns import codes_of, numbers
from uplift_engine.data.customers import Customers, combined
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.design.chance import falls_unevenly
from uplift_engine.data.names import means, mentions
from uplift_engine.data.patterns import matching
from uplift_engine.records import Ints

WAVE = r"wave|campaign|drop|batch|cycle|flight|mailing|month|week|period|round|phase|experiment"
SENDING = r"campaign|sen[dt]|mail(ed|ing)?|drop|offer|contact(ed)?|wave|treatment|launch|assign\w*|start"
DAY = r"date|dt|day|on|at|time|timestamp|ts|datum"
MOST_WAVES = 400  # values of a column that is taken for the wave by its name alone


def campaign_date(data: Dataset) -> str | None:
    """The column that plainly holds the day on which the offer went out, if one does."""
    for name in data.names:
        if data.kind(name) != "date" or not means(name, f"{SENDING}|{DAY}"):
            continue
        if mentions(name, SENDING) and not means(name, f"start|{DAY}"):
            return name
        if means(name, "date") and not data.table[name].null_count and len(data.table[name].unique()) <= MOST_WAVES:
            return name
    return None


def _codes(data: Dataset, name: str) -> Ints:
    """A code per value, or per day. A blank is 0."""
    if data.kind(name) != "date":
        return codes_of(data.table[name]) + 1
    days = numbers(data.table[name])
    blank = np.isnan(days)
    return np.where(blank, 0, np.unique(np.nan_to_num(days), return_inverse=True)[1] + 1)


def wave_columns(found: Customers, stated: list[str]) -> list[str]:
    """The columns that tell waves apart: those `stated`, and those that are named so.

    Some wave must hold both groups. A send date that control lacks describes the offer instead.
    """
    data = found.data
    after = matching(data, found.roles.known_after)
    others = (name for name in data.names if name not in found.role_columns and means(name, WAVE))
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


def wave_of(data: Dataset, columns: list[str]) -> Ints:
    """A code for each row's wave."""
    wave = np.zeros(data.rows, np.intp)
    for name in columns:
        wave = combined(wave, _codes(data, name))
    return wave
