"""From format 1 to format 2, on the JSON of a project file.

Format 1 quoted customers' values in the text of its notices, and named each range by its least and greatest value.
"""

import re
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np

from uplift_engine.cut_points import round_between
from uplift_engine.data.dataset import Dataset
from uplift_engine.records import RARE

# By a notice's code: the part of its text that quoted values, and what takes its place.
QUOTING = {
    "stray-values": (r"(?<=, but also )(.*)(?= in [\d,]+ of its rows)", "other values"),
    "currencies": (r"(?<= mixes )(.*)(?=\. The amounts were read)", "currencies"),
    "title-rows": (r", from ('.*')(?=\.$)", ""),
    "sheet": (r"(?<= holds )(.*)(?=\. Only ')", "several files"),
}
QUOTED = r"'(.*?)'(?=, '| and '| and [\d,]+ more$|$)"
MEMBER_FOLDERS = r"(?<=\. Only ').*[/\\]"  # of the file that was read from an archive


def upgraded(stored: Any, data: Dataset) -> Any:
    """Any part of the results, or of a dataset's notes, as format 2 has it."""
    if isinstance(stored, list):
        return [upgraded(part, data) for part in stored]
    if not isinstance(stored, dict):
        return stored
    if isinstance(stored.get("text"), str) and stored.get("code") in QUOTING:
        return _notice(stored)
    if isinstance(stored.get("slices"), list) and stored["column"] in data.names:
        kind = data.kind(stored["column"])
        return stored | {"slices": _slices(stored["slices"], kind == "date")} if kind in ("number", "date") else stored
    return {key: upgraded(part, data) for key, part in stored.items()}


def _notice(notice: dict[str, Any]) -> dict[str, Any]:
    """The quoted values become its examples."""
    pattern, words = QUOTING[notice["code"]]
    text = notice["text"]
    quoting = re.search(pattern, text, re.DOTALL)
    if not quoting:
        return notice
    examples = re.findall(QUOTED, quoting[1], re.DOTALL)
    text = text[: quoting.start()] + words + text[quoting.end() :]
    return notice | {"text": re.sub(MEMBER_FOLDERS, "", text), "examples": examples}


def _slices(slices: list[dict[str, Any]], is_date: bool) -> list[dict[str, Any]]:
    """Each range is named by cut points between it and its neighbours, unless it is one value that customers share."""
    from uplift_engine.data.bins import BLANK, shown  # which loads the compiler, so only an old project waits for it

    ranges = [piece for piece in slices if piece["name"] != BLANK]
    try:
        ends = [[_number(end, is_date) for end in piece["name"].split(" to ")] for piece in ranges]
    except ValueError:  # these names hold no values, which is no reason to refuse the project
        return slices
    cuts = [round_between(np.array(lower[-1:]), np.array(upper[:1]))[0] for lower, upper in pairwise(ends)]
    renamed = []
    for at, piece in enumerate(ranges):
        words = []
        if at > 0:
            words.append(f"{'after' if is_date else 'above'} {shown(cuts[at - 1], is_date)}")
        if at < len(cuts):
            words.append(f"up to {shown(cuts[at], is_date)}")
        shared = len(ends[at]) == 1 and piece["observed"]["treated"] + piece["observed"]["control"] >= RARE
        renamed.append(piece if shared else piece | {"name": ", ".join(words) or "any value"})
    return renamed + [piece for piece in slices if piece["name"] == BLANK]


def _number(text: str, is_date: bool) -> float:
    if is_date:
        return float((date.fromisoformat(text) - date(1970, 1, 1)).days)
    return float(text.replace(",", ""))
