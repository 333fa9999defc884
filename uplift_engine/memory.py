"""glibc's allocator, set for large arrays.

By default it keeps what is freed for each thread, which is a quarter of a build's memory. And it gets each array over
32 MB fresh from the system, which is a tenth of the time at four million rows.
"""

import ctypes
import platform

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8


def share_heap() -> None:
    if GLIBC:
        for setting, value in ((M_ARENA_MAX, 1), (M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, 2**29)):
            GLIBC.mallopt(setting, value)


def give_back() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)
