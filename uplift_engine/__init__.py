"""The statistics, and the public Python API. Its names are imported on first use, so that the window starts fast."""

from importlib import import_module
from typing import Any

from uplift_engine import memory

memory.share_heap()

_HOMES = {
    "build": "api",
    "evaluate": "api",
    "new_project": "api",
    "example": "data.example",
    "read": "data.readers.read",
    "load": "project.file",
    "save": "project.file",
    "score_file": "scoring.score",
    "score_table": "scoring.score",
    "score_code": "scoring.code",
    "Plan": "project.options",
    "Project": "project.project",
    "Question": "messages",
    "UpliftError": "messages",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
