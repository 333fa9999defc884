"""glibc's allocator keeps what is freed, for each thread. That is a quarter of a build's memory."""

import ctypes
import platform

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8


def share_heap() -> None:
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)
