"""Score new customers: a file of any length into a file, or a table in memory into another."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from uplift_engine.messages import UpliftError
from uplift_engine.output import replacing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.scoring.contact_list import ContactList
from uplift_engine.scoring.results import Scored
from uplift_engine.scoring.writers import writer_for

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[int], None]  # is told how many customers have been scored so far


def score_file(
    project: Project,
    data_path: str | Path,
    output_path: str | Path,
    model: ModelResult | None = None,
    progress: Progress | None = None,
) -> Scored:
    """Write the list as CSV, Parquet or Excel, in the input's order. Without a model, the Target step's advice or else
    the champion scores. The summary is also kept with the project."""
    target = Path(output_path)
    write = writer_for(target)
    with replacing(target, [data_path, *project.inputs, *project.plan.scoring.suppression_lists]) as draft:
        contacts = ContactList(project, Path(data_path), model, typed=target.suffix.lower() != ".csv")
        write(draft, _batches(contacts, progress))
    project.results["scored"] = scored = contacts.summary(target.name)
    return scored


def score_table(
    project: Project, customers: "pd.DataFrame | pa.Table | str | Path", model: ModelResult | None = None
) -> "pd.DataFrame":
    """The list as a data frame, with the index of the one that was given. The summary is `results["scored"]`."""
    contacts = ContactList(project, customers, model)
    frame: Any = pa.concat_tables(_batches(contacts)).to_pandas(integer_object_nulls=True)
    project.results["scored"] = contacts.summary(None)
    if hasattr(customers, "dtypes") and len(frame) == len(customers):  # type: ignore[arg-type]
        frame.index = customers.index  # type: ignore[union-attr]
    return frame


def _batches(contacts: ContactList, progress: Progress | None = None) -> Iterator[pa.Table]:
    for batch in contacts.batches():
        yield batch
        if progress:
            progress(contacts.rows)
    if not contacts.rows:
        raise UpliftError("There are no customers to score: the data has no rows.")
