"""Hold BLAS to one thread, and give the caller's own setting back afterwards.

Most builds have one setting for the whole process, which the first caller in takes and the last
one out restores. MKL and OpenBLAS on OpenMP have one for each thread.
"""

import os
import threading
from functools import cache
from importlib import import_module

from threadpoolctl import LibController, ThreadpoolController

# Each library that we changed, and the number of threads that it had.
Changes = list[tuple[LibController, int]]

_OPENMP_OPENBLAS = ("openblas", "openmp")


@cache
def _libraries(per_thread: bool) -> list[LibController]:
    """Return the loaded libraries of one kind. A build without threads has no setting to read."""
    import_module("scipy.linalg")  # Its BLAS must be loaded to be found.
    found = []
    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        layer = getattr(library, "threading_layer", None)
        own = library.internal_api == "mkl" or (library.internal_api, layer) == _OPENMP_OPENBLAS
        if layer not in ("disabled", "sequential") and own == per_thread:
            found.append(library)
    return found


def _set(library: LibController, count: int) -> None:
    library.set_num_threads(count)
    if library.internal_api == "openblas":  # Or threadpoolctl would obey no other thread.
        library.clear_controlling_thread()


def _hold(libraries: list[LibController]) -> tuple[Changes, list[int]]:
    """Set each library to one thread. Return what that changed, and the numbers they all had."""
    counts = [library.get_num_threads() for library in libraries]
    changes = []
    for library, count in zip(libraries, counts, strict=True):
        if count > 1:
            _set(library, 1)
            if library.get_num_threads() == 1:  # Not while another thread's own limit is in force.
                changes.append((library, count))
    return changes, counts


def restore(changes: Changes) -> None:
    """Give libraries their numbers of threads back."""
    for library, count in changes:
        _set(library, count)


def hold_this_thread() -> tuple[Changes, list[int]]:
    """Hold the libraries whose setting belongs to a thread; return the changes and old numbers."""
    return _hold(_libraries(True))


class _SharedHold:
    """The hold on the libraries whose setting belongs to the process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: list[int] = []
        self._changes: Changes = []
        self._counts: list[int] = []

    def acquire(self) -> list[int]:
        """Join the hold, and return the numbers of threads from before it began."""
        with self._lock:
            if not self._holders:
                self._changes, self._counts = _hold(_libraries(False))
            self._holders.append(threading.get_ident())
            return self._counts

    def release(self) -> None:
        """Leave the hold, which ends with its last holder."""
        with self._lock:
            self._holders.remove(threading.get_ident())
            self._end_if_unheld()

    def after_fork(self) -> None:
        """Forget the threads that a forked child does not have."""
        self._lock = threading.Lock()
        self._holders = [holder for holder in self._holders if holder == threading.get_ident()]
        self._end_if_unheld()

    def _end_if_unheld(self) -> None:
        if not self._holders:
            restore(self._changes)
            self._changes = []


shared = _SharedHold()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=shared.after_fork)
