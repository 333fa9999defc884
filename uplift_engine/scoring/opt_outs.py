"""Customers whom their own file marks as never to be contacted, in a column such as `do_not_contact`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from uplift_engine.data.meaning import YES
from uplift_engine.data.names import means, mentions
from uplift_engine.scoring import spellings
from uplift_engine.scoring.identity import Hashes, people_of
from uplift_engine.scoring.inputs import NewCustomers, cells_as_text

OPTING_OUT = r"opt(ed)? ?out|unsub(scribed?)?|do ?not ?(contact|e?mail|call)|dnc"
BESIDE_IT = r"opt|opted|out|do|not|contact|mail|call|sms|post|marketing|global|date|at|on"


def opt_out_columns(names: Sequence[str]) -> list[str]:
    """The columns whose names say that a customer opted out, and nothing else. `unsub_risk` is not one."""
    return [name for name in names if mentions(name, OPTING_OUT) and means(name, f"{OPTING_OUT}|{BESIDE_IT}")]


def opted_out(customers: NewCustomers, columns: list[str], id_name: str | None) -> Hashes:
    """The people with a yes or a date in any of these columns, in any of their rows, sorted."""
    found = [np.zeros(0, np.uint64)]
    start = 0
    for cells in customers.cells([id_name, *columns] if id_name else columns) if columns else ():
        ids = spellings.plain(cells_as_text(cells[id_name])) if id_name else None
        people = people_of(ids, start, len(cells))
        for name in columns:
            marks = spellings.plain(cells_as_text(cells[name]))
            is_yes = spellings.flags(pc.is_in(marks, pa.array([*YES, "x", "-1"])))  # Access writes yes as -1
            found.append(people[is_yes | spellings.matches(marks, spellings.DATE)])
        start += len(cells)
    return np.unique(np.concatenate(found))
