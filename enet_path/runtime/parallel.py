"""Threads. BLAS is held to one thread while we work, and the work is split here instead.

NumPy and SciPy each load a BLAS whose idle threads spin and slow the other. Splitting the work
ourselves avoids that, and makes every result independent of the number of threads.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeVar

from enet_path import costs
from enet_path.runtime import blas_threads, cgroups, memory

Item = TypeVar("Item")
Result = TypeVar("Result")

_VISIBLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = math.ceil(min(_VISIBLE or 1, cgroups.cores()))

# OpenBLAS and MKL read their own variables, and are asked directly.
_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_allowed: ContextVar[int | None] = ContextVar("allowed", default=None)
_thread = threading.local()


@contextmanager
def limit(n_jobs: int | None = None) -> Iterator[None]:
    """Compute on at most `n_jobs` threads, BLAS's included. This also serves as a decorator.

    As in joblib, -1 is every core and -2 all but one. None keeps an enclosing limit, or else the
    least that the caller has set for numerical threads, by a variable or through threadpoolctl.
    """
    asked = _allowed.get() if n_jobs is None else _count(n_jobs)
    memory.keep_freed_blocks()
    changes, own_counts = blas_threads.hold_this_thread()
    shared_counts = blas_threads.shared.acquire()
    token = _allowed.set(asked or min(CORES, *own_counts, *shared_counts, _variables_allow()))
    try:
        yield
    finally:
        _allowed.reset(token)
        blas_threads.shared.release()
        blas_threads.restore(changes)


def threads() -> int:
    """Return how many threads may compute at once."""
    return _allowed.get() or CORES


def _count(n_jobs: Any) -> int:
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral):
        raise TypeError(f"n_jobs must be a whole number or None, not {n_jobs!r}")
    if (count := int(n_jobs)) == 0:
        raise ValueError("n_jobs must not be 0: give a number of threads, or -1 for every core")
    return min(count, CORES) if count > 0 else max(CORES + 1 + count, 1)


def _variables_allow() -> int:
    # OpenMP's may be a list, with a number for each level of nesting.
    texts = (os.environ.get(name, "").partition(",")[0].strip() for name in _VARIABLES)
    return min((int(text) or CORES for text in texts if text.isdecimal()), default=CORES)


@cache
def _pool(pid: int) -> ThreadPoolExecutor:
    """Return a process's helper threads. A forked child has none of its parent's."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="enet_path")


def is_worker() -> bool:
    """Tell whether this thread is doing one of several tasks, and so should not split its own."""
    return getattr(_thread, "working", False)


@contextmanager
def working() -> Iterator[None]:
    """Mark this thread as doing one of several tasks."""
    changes, _ = blas_threads.hold_this_thread()
    before, _thread.working = is_worker(), True
    try:
        yield
    finally:
        _thread.working = before
        blas_threads.restore(changes)


def run(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    n_threads: int | None = None,
    on_failure: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Return `task(item)` for every item. `on_failure` should make running tasks end soon."""
    if len(items) < 2 or is_worker():
        return [task(item) for item in items]
    results: list[Any] = [None] * len(items)
    queue = enumerate(items)
    failures: list[BaseException] = []

    def fail(error: BaseException) -> None:
        failures.append(error)
        on_failure()

    def drain() -> None:
        with working():
            for index, item in queue:
                if failures:
                    return
                try:
                    results[index] = task(item)
                except BaseException as error:
                    fail(error)

    def assist(busy: Any) -> None:
        with busy:
            drain()

    helpers = [threading.Lock() for _ in range(min(n_threads or CORES, threads(), len(items)) - 1)]
    try:
        # The pool refuses once the main thread has ended, or if the system has no thread to spare.
        with suppress(RuntimeError):
            for busy in helpers:
                _pool(os.getpid()).submit(copy_context().run, assist, busy)
        drain()
        for busy in helpers:
            with busy:  # A helper that has yet to start will find nothing left.
                pass
    except KeyboardInterrupt as interrupt:
        fail(interrupt)
    if failures:
        raise failures[0]
    return results


def split(length: int, parts: float) -> list[slice]:
    """Cut `range(length)` into about `parts` equal slices, and at least one."""
    if (parts := min(round(parts), length)) <= 1:
        return [slice(0, length)]
    return [slice(*ends) for ends in pairwise(length * i // parts for i in range(parts + 1))]


def shares(length: int, seconds: float) -> list[slice]:
    """Cut work of the given estimated duration into parts that are each worth a thread."""
    worth = seconds / costs.THREAD
    return split(length, 1 if worth < 1 else 2 * round(worth**0.5 / 1.5))
