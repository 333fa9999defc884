"""The unit that was drawn, where whole stores or households got the offer rather than single customers."""

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data.columns import codes_of, levels, numbers
from uplift_engine.data.customers import Customers
from uplift_engine.data.design.apart import apart_question, is_the_draw
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.data.design.chance import REDRAWN, switching
from uplift_engine.data.ids import is_id, is_named_like_id
from uplift_engine.data.names import CELL, PLACE, mentions
from uplift_engine.data.patterns import matching, named_singly
from uplift_engine.records import Flags, Floats, Ints

TOGETHER = 0.1  # `switching` under which a value's customers were drawn together. A few will have moved since
FEWEST_SWITCHES = 20  # expected of separate draws. Chance gives under a tenth of them less than once in a million times
MANY = 10  # values, from which a column that is named like a place need be only mostly together
MORE_THAN_CELLS = 500  # values, from which a column is a unit whatever its name
FIRST_LOOK = 20_000  # rows. Most columns are ruled out on these alone


def first_rows(found: Customers) -> Ints:
    """One row for each time that a customer's group was drawn."""
    rows = found.rows
    if found.customer is None or np.bincount(found.customer[rows]).max() == 1:
        return rows
    if switching(found.customer[rows], found.group[rows] > 0) > REDRAWN:
        return rows
    return np.sort(rows[np.unique(found.customer[rows] * len(found.names) + found.group[rows], return_index=True)[1]])


def find_unit(found: Customers, wave: Ints) -> str | None:
    """The column whose values were drawn whole. Of several, it is the one with the largest units.

    A column that may as well be a cell code is asked about, and supposed to be one.
    """
    data = found.data
    roles = found.roles
    skipped = found.role_columns | set(found.afterwards)
    skipped |= matching(data, roles.known_after) | named_singly(data, roles.known_before)
    names = [name for name in data.names if name not in skipped and not is_the_draw(name)]
    rows = first_rows(found)
    # Pairs from one household grow with the square of a sample, so it need grow only with the root of the file.
    size = min(len(rows), max(FIRST_LOOK, int(40 * np.sqrt(len(rows)))))
    sample = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))

    def is_together(name: str) -> bool:
        return _drawn_together(found, name, sample, wave) and _drawn_together(found, name, rows, wave)

    units = {}
    unclear = []
    for name in (name for name, together in zip(names, in_parallel(is_together, names), strict=True) if together):
        in_control, in_test = _values_by_group(found, name, rows)
        if min(len(in_control), len(in_test)) < 2 or _is_a_rule_or_cells(found, name, rows, in_control, in_test):
            continue
        if _is_evidently_a_unit(found, name, len(in_control) + len(in_test)):
            units[name] = len(in_control) + len(in_test)
        elif not roles.cells:
            unclear.append(apart_question(name, in_control, in_test))
    if unclear and not units and not wave.any():
        found.asks.append(unclear[0])
        found.afterwards |= {ask.columns[0]: "it may be a cell code" for ask in unclear}
    return min(units, key=lambda name: (not mentions(name, PLACE), units[name]), default=None)


def _drawn_together(found: Customers, name: str, rows: Ints, wave: Ints) -> bool:
    data = found.data
    codes = codes_of(data.table[name].take(rows))
    known = codes >= 0
    treated = found.group[rows][known] > 0
    if treated.all() or not treated.any():
        return False
    ratio = switching(codes[known], treated, wave[rows][known], FEWEST_SWITCHES)
    if TOGETHER <= ratio < REDRAWN:  # as where some customers have moved, or their store is unknown
        is_a_place = mentions(name, PLACE) and len(np.unique(codes)) >= MANY
        return is_a_place or data.kind(name) == "text" or is_id(data, name)
    return ratio < TOGETHER


def _values_by_group(found: Customers, name: str, rows: Ints) -> tuple[list[str], list[str]]:
    """The column's values in control, and in test."""
    codes, labels = levels(found.data.table[name].take(rows))
    treated = found.group[rows] > 0
    in_control = [labels[code] for code in np.unique(codes[~treated]) if code >= 0]
    in_test = [labels[code] for code in np.unique(codes[treated]) if code >= 0]
    return in_control, in_test


def _is_a_rule_or_cells(found: Customers, name: str, rows: Ints, in_control: list[str], in_test: list[str]) -> bool:
    """Whether this is a score with a cut-off, or cell codes that pair up. Both also have each value in one group."""
    if _names_a_place(name):
        return False
    if strata_of_cells(name, in_control, in_test):
        return True
    if found.data.kind(name) not in ("number", "date") or is_named_like_id(name):
        return False
    values = numbers(found.data.table[name])[rows]
    known = ~np.isnan(values)
    return _follows_a_rule(values[known], found.group[rows][known] > 0)


def _follows_a_rule(values: Floats, treated: Flags) -> bool:
    """Whether neighbouring values are in one group far more often than drawn units would be."""
    in_order = treated[np.unique(values, return_index=True)[1]]
    expected = 2 * in_order.var() * len(in_order)
    return bool(np.diff(in_order).sum() < expected / 2)


def _names_a_place(name: str) -> bool:
    return mentions(name, PLACE) and not mentions(name, r"cell|segment|size|tier|format|type|score|band|sales|area")


def _is_evidently_a_unit(found: Customers, name: str, values: int) -> bool:
    if _names_a_place(name) or values >= MORE_THAN_CELLS:
        return True
    is_a_day = found.data.kind(name) == "date"
    return values >= MANY and (is_a_day or is_named_like_id(name)) and not mentions(name, CELL)
