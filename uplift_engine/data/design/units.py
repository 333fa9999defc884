"""The unit that was drawn, where whole stores or households got the offer rather than single customers."""

import numpy as np

from uplift_engine.compiled import in_parallel
from uplift_engine.data.columns import codes_of, levels, numbers
from uplift_engine.data.customers import Customers, identities
from uplift_engine.data.design.cells import strata_of_cells
from uplift_engine.data.design.chance import switching
from uplift_engine.data.design.repeats import REDRAWN
from uplift_engine.data.ids import is_id, is_named_like_id
from uplift_engine.data.names import PLACE, means, mentions
from uplift_engine.data.patterns import matching
from uplift_engine.records import Flags, Floats, Ints

TOGETHER = 0.1  # `switching` under which a value's customers were drawn together. A few will have moved since
FEWEST_SWITCHES = 20  # expected of separate draws. Chance gives under a tenth of them less than once in a million times
MANY = 10  # values from which an unnamed column is a unit rather than a cell code
CELL = r"cell|segment|group|version|creative|variant|source|key ?code|offer|tier|band|decile|score"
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
    """The column with many values, each wholly in one group. Of several, it is the one with the largest units."""
    data = found.data
    skipped = found.role_columns | matching(data, found.roles.known_after) | set(found.afterwards)
    names = [name for name in data.names if name not in skipped]
    rows = first_rows(found)
    # Pairs from one household grow with the square of a sample, so it need grow only with the root of the file.
    size = min(len(rows), max(FIRST_LOOK, int(40 * np.sqrt(len(rows)))))
    sample = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))

    def unit_count(name: str) -> int | None:
        if not _drawn_together(found, name, sample, wave) or not _drawn_together(found, name, rows, wave):
            return None
        if not _is_like_a_unit(found, name, rows):
            return None
        return int(identities(data.table[name].take(rows)).max()) + 1

    counts = {name: count for name, count in zip(names, in_parallel(unit_count, names), strict=True) if count}
    return min(counts, key=lambda name: (counts[name], not mentions(name, PLACE)), default=None)


def _drawn_together(found: Customers, name: str, rows: Ints, wave: Ints) -> bool:
    data = found.data
    codes = codes_of(data.table[name].take(rows))
    known = codes >= 0
    treated = found.group[rows][known] > 0
    if treated.all() or not treated.any():
        return False
    ratio = switching(codes[known], treated, wave[rows][known], FEWEST_SWITCHES)
    if TOGETHER <= ratio < REDRAWN:  # households that are only mostly together escape every other check
        return data.kind(name) == "text" or is_id(data, name)
    return ratio < TOGETHER


def _is_like_a_unit(found: Customers, name: str, rows: Ints) -> bool:
    """False for what else has each value in one group: an offer's own code, a cell code, or a score with a cut-off."""
    data = found.data
    codes, labels = levels(data.table[name].take(rows))
    known = codes >= 0
    treated = found.group[rows][known] > 0
    sides = [np.unique(codes[known][treated == side]) for side in (False, True)]
    if means(name, PLACE):
        return True
    if min(map(len, sides)) < 2 or mentions(name, CELL):
        return False
    if mentions(name, PLACE) and data.kind(name) != "number":
        return True
    if sum(map(len, sides)) < MANY:
        return False
    if strata_of_cells(*([labels[code] for code in side] for side in sides)):
        return False
    if data.kind(name) in ("number", "date") and not is_named_like_id(name):
        return not _follows_a_rule(numbers(data.table[name])[rows][known], treated)
    return True


def _follows_a_rule(values: Floats, treated: Flags) -> bool:
    """Whether neighbouring values are in one group far more often than drawn units would be."""
    in_order = treated[np.unique(values, return_index=True)[1]]
    expected = 2 * in_order.var() * len(in_order)
    return bool(np.diff(in_order).sum() < expected / 2)
