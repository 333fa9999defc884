"""Which rows train and which validate. No partition reads an outcome."""

import re
from dataclasses import dataclass

import numpy as np

from uplift_engine.data.columns import levels, numbers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.filters import key_of
from uplift_engine.messages import Notice, UpliftError, counted, listing
from uplift_engine.records import Flags, Floats, Ints
from uplift_engine.validation.options import ValidationOptions

TRAIN, UNUSED = -1, -2


def lots(group: Ints, unit: Ints | None, seed: tuple[int, ...]) -> Floats:
    """A random number in [0, 1) per row, evenly spread within each group, and the same for the rows of a drawn unit."""
    if unit is not None:
        _, first, inverse = np.unique(unit, return_index=True, return_inverse=True)
        return lots(group[first], None, seed)[inverse]
    order, drawn = np.random.default_rng(seed).permutation(len(group)), np.empty(len(group))
    for own in (order[group[order] == number] for number in np.flatnonzero(np.bincount(group))):
        drawn[own] = (np.arange(len(own)) + 0.5) / len(own)
    return drawn


@dataclass(frozen=True, eq=False)
class Partition:
    """`fold` says in which turn a row validates, or is TRAIN or UNUSED."""

    fold: Ints
    forward: bool = False  # a fold trains on the earlier ones only

    @property
    def turns(self) -> int:
        return max(0, int(self.fold.max()) + 1)

    def training(self, turn: int | None = None) -> Flags:
        """Of one turn, or of the model that is kept: a single turn's own, else every row."""
        if turn is None and self.turns != 1:
            return np.ones(len(self.fold), bool)
        apart = self.fold < (turn or 0) if self.forward else self.fold != (turn or 0)
        return np.asarray(apart & (self.fold != UNUSED))


def partition(
    data: Dataset, group: Ints, unit: Ints | None, options: ValidationOptions, seed: int, date: str | None, own: int
) -> tuple[Partition, list[Notice]]:
    """The rows from `own` onwards are a second file's."""
    rows, method = np.flatnonzero(group >= 0), options.method
    fold = np.full(len(group), UNUSED)
    if method in ("holdout", "cv"):
        drawn = lots(group[rows], None if unit is None else unit[rows], (seed, 0))
        fold[rows] = drawn * options.folds if method == "cv" else np.where(drawn < options.share, 0, TRAIN)
        return Partition(fold), []
    if method == "time":
        fold[rows] = _periods(data, date, rows, options.folds)
    elif method == "column":
        fold[rows] = _marked(data, options, rows)
    else:
        fold[rows] = np.where((rows < own) & (method != "all"), TRAIN, 0)
    notices = []
    if blank := int((fold[rows] == UNUSED).sum()):
        text = f"{counted(blank, 'row')} left unused: '{date if method == 'time' else options.column}' is blank."
        notices.append(Notice(code="unpartitioned", text=text, rows=blank))
    if unit is not None:
        notices += _keep_apart(fold, group, unit)
    return Partition(fold, method == "time"), notices


def _periods(data: Dataset, date: str | None, rows: Ints, folds: int) -> Ints:
    if not date:
        raise UpliftError("Validation through time needs the campaign date. Choose that column first (--date).")
    days = numbers(data.table[date])[rows]
    known = ~np.isnan(days)
    _, day, sizes = np.unique(days[known], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise UpliftError(f"Validation through time needs several dates, but '{date}' has {len(sizes)}.")
    period = ((sizes.cumsum() - sizes / 2) / sizes.sum() * (folds + 1)).astype(int)
    fold = np.full(len(rows), UNUSED)
    fold[known] = np.unique(period, return_inverse=True)[1][day] - 1
    return fold


def _marked(data: Dataset, options: ValidationOptions, rows: Ints) -> Ints:
    if not options.column:
        raise UpliftError("Choose the partition column (--set validation.column=NAME).")
    column = data.find(options.column, " to partition by")
    codes, labels = levels(data.table[column])
    keys = [value_key(label) for label in labels]
    if options.value is not None:
        held = [key == key_of(data, column, options.value) for key in keys]
    else:  # 1 and yes mean validation only where the column's name says so
        words = r"val|test|hold|v$"
        flagged = bool(re.search(words, column.lower()))
        held = [bool(re.match(words, key)) or (flagged and key in ("1", "y", "yes", "true")) for key in keys]
    fold = np.array([*np.where(held, 0, TRAIN), UNUSED])[codes[rows]]
    if not (fold == 0).any() or not (fold == TRAIN).any():
        raise UpliftError(
            f"Which value of '{column}' marks the validation rows? It holds {listing(sorted(labels))}. Choose one that "
            "marks some rows but not all (--set validation.value=VALUE)."
        )
    return fold


def _keep_apart(fold: Ints, group: Ints, unit: Ints) -> list[Notice]:
    """A drawn unit that trained a model does not validate it, unless the groups were evidently drawn afresh."""
    used = np.flatnonzero(fold != UNUSED)
    used = used[np.argsort(fold[used], kind="stable")]
    _, first, inverse = np.unique(unit[used], return_index=True, return_inverse=True)
    earliest = used[first[inverse]]
    again = fold[used] > fold[earliest]
    if not (count := int(again.sum())):
        return []
    if count <= (fold >= 0).sum() / 2:
        fold[used[again]] = UNUSED
        text = f"{counted(count, 'row')} left out of validation, since the same customers are among the training rows."
        return [Notice(code="seen-in-training", text=text, rows=count)]
    agreement, by_chance = (group[used] == group[earliest])[again].mean(), (np.bincount(group[used]) ** 2).sum()
    if agreement > (1 + by_chance / len(used) ** 2) / 2:
        raise UpliftError(
            "Most validation rows are training customers, or of their stores or households, in the same group again. "
            "They cannot judge the models. Validate on a random share, or by k-fold."
        )
    text = (
        f"{count:,} validation rows have an ID of the training rows. They are kept, as their groups were drawn afresh."
    )
    return [Notice(code="seen-in-training", text=text, level="warning")]
