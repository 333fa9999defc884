"""A score that was made elsewhere, and stands in a column."""

from uplift_engine.data.bins import number_node
from uplift_engine.messages import UpliftError, counted
from uplift_engine.methods.results import Fit
from uplift_engine.methods.task import Task


def given(task: Task) -> Fit:
    campaign = task.training.campaign
    if not task.fitting.given.column:
        raise UpliftError("Choose the column that holds the score.")
    column = campaign.data.find(task.fitting.given.column, " to use as the score")
    if campaign.data.kind(column) != "number":
        raise UpliftError(f"The score '{column}' must be a column of numbers.")
    if blank := campaign.data.table[column].filter(campaign.group >= 0).null_count:
        raise UpliftError(
            f"'{column}' is blank in {counted(blank, 'row')}. Keep only the rows where it is not missing."
        )
    score = number_node(campaign.data, column, 0)
    return Fit(score * -1.0 if task.fitting.given.lowest_first else score)
