"""Refuse quickly what would not fit in memory."""

from functools import cache

import numpy as np

from enet_path.runtime import cgroups

_ALWAYS_FITS = 2**27
_LARGEST_KEPT = 2**25 - 2**16  # Just under the size from which glibc always gives blocks back.


class TooLargeError(MemoryError, ValueError):
    """The job needs more memory than is free."""


@cache
def keep_freed_blocks() -> None:
    """Let glibc reuse freed blocks, so that each batch does not pay for fresh pages.

    It does so for any size up to the largest that it has seen freed. See docs/process.md.
    """
    np.empty(_LARGEST_KEPT, np.uint8)


def available() -> float:
    """Return the bytes that this process could still use."""
    import psutil

    limits = [psutil.virtual_memory().available, cgroups.free_memory()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        used = process.memory_info()
        for resource, size in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            cap, _ = process.rlimit(resource)
            if cap != psutil.RLIM_INFINITY:
                limits.append(cap - size)
    return max(min(limits), 0)


def fits(n_bytes: float) -> bool:
    """Tell whether `n_bytes` more can be allocated."""
    return n_bytes <= _ALWAYS_FITS or n_bytes <= available()


def require(n_bytes: float, what: str, remedy: str = "") -> None:
    """Raise `TooLargeError` unless `n_bytes` more can be allocated."""
    if not fits(n_bytes):
        sizes = f"{n_bytes / 1e9:,.1f} GB of memory, but {available() / 1e9:,.1f} GB is free"
        raise TooLargeError(f"{what} needs {sizes}" + (f"; {remedy}" if remedy else ""))
