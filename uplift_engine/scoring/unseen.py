"""Categories whose values the model never saw. Where that is most of an important one, the ranking is wrong."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from uplift_engine.data.dataset import Dataset
from uplift_engine.messages import Notice, UpliftError, counted, listing
from uplift_engine.scoring.drift import COMMON, ColumnDrift
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.graph import Node

IMPORTANT = 0.1  # of the variance of the scores, from which losing a column reorders customers across ranks


def unseen_notices(
    columns: Sequence[ColumnDrift], scores: Sequence[Node], sample: pa.Table, refuse: bool
) -> list[Notice]:
    """A notice for each column with unseen values. `sample` holds some of the new customers.

    With `refuse`, an important column that is mostly unseen is an error: it is usually spelled or coded in another way.
    """
    notices = []
    for column in columns:
        if not column.unseen:
            continue
        examples = tuple(column.examples)
        text = f"The model never saw the value of '{column.name}' for {counted(column.unseen, 'customer')}"
        lost = column.unseen >= COMMON and 2 * column.unseen > column.filled
        if not (lost and _share_of_variance(column, scores, sample) >= IMPORTANT):
            notices.append(Notice(code="unseen", text=f"{text}. It was scored as 'other'.", examples=examples))
            continue
        text += ", which is most of them, and it relies on that column."
        if refuse:
            raise UpliftError(
                f"No list was written. {text} The new file has {listing(examples, 3)}, where the campaign had "
                f"{listing(column.known.keys, 3)}. Spell the values as the campaign did, or check the file's encoding. "
                "If they really are new, allow mostly unseen values (--set scoring.allow_unseen=true)."
            )
        text += " Their scores and ranks are not to be trusted."
        notices.append(Notice(code="mostly-unseen", text=text, level="warning", examples=examples))
    return notices


def _share_of_variance(column: ColumnDrift, scores: Sequence[Node], sample: pa.Table) -> float:
    """The share of the scores' variance that the column would explain if it held the known values, for the offer where
    that is largest. This is Sobol's total effect: the mean variance within a customer, over the whole variance."""
    known = column.known
    if len(known.keys) < 2:
        return 0.0
    place = sample.column_names.index(column.name)
    varied = []
    for key in known.keys:
        everyone = pa.repeat(key, len(sample)).dictionary_encode()
        varied.append(evaluate(scores, Dataset(sample.set_column(place, column.name, everyone))))
    values = np.array(varied)  # by key, offer and customer
    weights = known.counts[: len(known.keys)]
    means = np.average(values, axis=0, weights=weights)
    within = np.average((values - means) ** 2, axis=0, weights=weights).mean(axis=1)
    total = within + means.var(axis=1)
    varies = total > 1e-20  # more than rounding leaves of a constant score
    return float((within[varies] / total[varies]).max(initial=0))
