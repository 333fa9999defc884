"""The statistics, and the public Python API. Its names are imported on first use, so that the window starts fast."""

import ctypes
import platform
from importlib import import_module
from typing import Any

if platform.libc_ver()[0] == "glibc":  # it gives each thread a heap, and keeps the peak of each: a third more memory
    ctypes.CDLL(None).mallopt(-8, 1)  # M_ARENA_MAX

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
