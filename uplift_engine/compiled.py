"""How loops are compiled and spread over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Answer = TypeVar("Answer")


class OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of machine code. It only saves time, so a disk that refuses it stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, code)


def compiled(function: Function) -> Function:
    """The function compiled with numba, free of the GIL.

    The machine code is kept beside the source, or else in the user's own folder. Where neither can be written, each
    process compiles it anew.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # numba found no folder that it can write to
        dispatcher._cache = OptionalCache(function)  # what cache=True sets; numba has no public way to choose it
    return cast(Function, dispatcher)


def cores() -> int:
    """The cores that this process may use, at most `OMP_NUM_THREADS`."""
    allowed = int(numba.config.NUMBA_DEFAULT_NUM_THREADS)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed, int(limit))) if limit.isdigit() else allowed


def in_parallel(work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """`work` on each item, on threads. Answers keep the items' order, so they never depend on the thread count."""
    items = list(items)
    if len(items) < 2 or cores() == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, items))
