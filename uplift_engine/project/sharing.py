"""What of a project's results may go into a copy without customers' rows."""

from typing import Any

from uplift_engine.explore.results import ColumnProfile, Profile
from uplift_engine.project.results import Kept, ModelResult
from uplift_engine.records import RARE
from uplift_engine.scoring.graph import Neighbours, walk
from uplift_engine.scoring.results import Scored


def without_customers(results: dict[str, Kept]) -> dict[str, Kept]:
    return {slot: _anonymous(result) for slot, result in results.items() if result.kind != "evidence"}


def _anonymous(result: Kept) -> Kept:
    if isinstance(result, Profile):
        return result.model_copy(update={"columns": tuple(map(_common_values, result.columns))})
    if isinstance(result, Scored):
        return result.model_copy(update={"drift": tuple(d.model_copy(update={"examples": ()}) for d in result.drift)})
    if not isinstance(result, ModelResult):
        return result
    changes: dict[str, Any] = {"held_out_scores": None}
    if result.model and any(isinstance(node, Neighbours) for node in walk(result.model)):
        changes |= {"model": None, "error": "It is made of customers' rows, so it was not saved with this copy."}
    return result.model_copy(update=changes)


def _common_values(column: ColumnProfile) -> ColumnProfile:
    counts = {value: size for value, size in column.counts.items() if size >= RARE or column.kind != "category"}
    return column.model_copy(update={"counts": counts})
