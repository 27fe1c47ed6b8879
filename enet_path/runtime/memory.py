"""Refuse quickly what would not fit in memory."""

from pathlib import Path

_ALWAYS_FITS = 2**27


class TooLargeError(MemoryError, ValueError):
    """The job needs more memory than is free."""


def available() -> float:
    """Return the bytes that this process could still use."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    limits = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS"):
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        limits += [cap - used.vms] if cap != psutil.RLIM_INFINITY else []
        container = Path("/sys/fs/cgroup/memory.max")
        if container.exists() and (text := container.read_text().strip()).isdigit():
            limits.append(int(text) - (used.rss - used.shared))
    return max(min(limits), 0)


def fits(n_bytes: float) -> bool:
    """Tell whether `n_bytes` more can be allocated."""
    return n_bytes <= _ALWAYS_FITS or n_bytes <= available()


def require(n_bytes: float, what: str, remedy: str = "") -> None:
    """Raise `TooLargeError` unless `n_bytes` more can be allocated."""
    if not fits(n_bytes):
        sizes = f"{n_bytes / 1e9:,.1f} GB of memory, but {available() / 1e9:,.1f} GB is free"
        raise TooLargeError(f"{what} needs {sizes}" + (f"; {remedy}" if remedy else ""))
