"""Columns that name single customers or rows."""

from collections.abc import Collection

import numpy as np

from uplift_engine.data.columns import numbers
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.names import AMOUNT, CUSTOMER, PLACE, means, mentions, words

ID_WORDS = {"id", "key", "uid", "uuid", "guid", "urn", "custid", "customerid"}
NUMBER_WORDS = {"no", "nr", "nbr", "num", "number"}  # these also end the names of counts
ROW_NUMBER = r"column|unnamed|index|idx|level|row|rownum|rowid|rownames?|obs|line|seq|record|x|v|var"
NOT_A_CUSTOMER = (
    rf"{PLACE}|orders?|transactions?|txn|invoice|basket|product|item|sku|session|event|coupon|phone|mobile|cell"
)
HEAD = 20_000  # rows, enough to recognise an ID
FEWEST_ROWS = 20
MOSTLY_DISTINCT = 0.1  # the share of distinct values from which a column can be an ID, if customers repeat
NEARLY_ALL_DISTINCT = 0.9


def is_named_like_id(name: str) -> bool:
    said = words(name)
    return "id" in said or bool(said and said[-1] in ID_WORDS | NUMBER_WORDS)


def is_id(data: Dataset, name: str) -> bool:
    """Mostly distinct values under a name like an ID's, or distinct whole numbers that count or are all as long."""
    head = data.table[name].slice(0, HEAD).drop_null()
    if data.kind(name) == "date" or len(head) < FEWEST_ROWS:
        return False
    if data.kind(name) == "number" and (numbers(head) % 1).any():
        return False
    distinct = len(head.unique()) / len(head)
    if is_named_like_id(name):
        may_count = words(name)[-1] in NUMBER_WORDS and not mentions(name, f"{CUSTOMER}|{PLACE}|order|card")
        return bool(distinct > (NEARLY_ALL_DISTINCT if may_count and data.kind(name) == "number" else MOSTLY_DISTINCT))
    if data.kind(name) != "number" or distinct < 1 or mentions(name, f"{AMOUNT}|dttm|datetime|timestamp|ts"):
        return False
    values = numbers(head)
    counting = np.ptp(values) < 2 * data.rows or (np.diff(values) > 0).all()
    equally_long = values.min() >= 1e6 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    return bool(counting or equally_long)


def _is_row_number(data: Dataset, name: str) -> bool:
    """Such as the index that pandas, R or SAS writes before the data. It need not be in order any more."""
    if means(name, ROW_NUMBER) or name.upper() == "_N_":
        return True
    if is_named_like_id(name) or mentions(name, CUSTOMER) or data.kind(name) != "number":
        return False
    values = numbers(data.table[name])
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def customer_id(data: Dataset, taken: Collection[str | None]) -> str | None:
    """The column that most plainly names the customer, if any does."""
    ids = [name for name in data.names if name not in taken and is_id(data, name) and not _is_row_number(data, name)]
    named = [name for name in ids if mentions(name, CUSTOMER) and not mentions(name, NOT_A_CUSTOMER)]
    plain = [name for name in ids if not mentions(name, NOT_A_CUSTOMER)]
    single = [name for name in ids if mentions(name, PLACE) and len(data.table[name].unique()) == data.rows]
    return next(iter(named + plain + single), None)
