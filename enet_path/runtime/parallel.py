"""Threads. BLAS is held to one thread while we work, and the work is split here instead.

NumPy and SciPy each load a BLAS whose idle threads spin and slow the other. Splitting the work
ourselves avoids that, and makes every result independent of the number of threads.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORTHWHILE = 3e-4  # Seconds of work that repay waking a thread.


class _Process:
    """What the threads of one process share. A forked child starts afresh."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(CORES, thread_name_prefix="enet_path")
        self.libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self.lock = threading.Lock()
        self.callers = 0
        self.threads: list[int] = []
        # Once glibc has seen a block this large freed, it stops handing smaller ones back to the
        # system, and so each batch stops paying for fresh pages.
        np.empty(2**25 - 2**16, np.uint8)

    def set_threads(self, counts: list[int]) -> None:
        for library, count in zip(self.libraries, counts, strict=True):
            library.set_num_threads(count)
            if hasattr(library, "clear_controlling_thread"):  # The next caller may be another.
                library.clear_controlling_thread()


_process = cache(lambda pid: _Process())
_thread = threading.local()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread until the last caller has left."""
    process = _process(os.getpid())
    with process.lock:
        if not process.callers:
            process.threads = [library.get_num_threads() for library in process.libraries]
            process.set_threads([1] * len(process.libraries))
        process.callers += 1
    try:
        yield
    finally:
        with process.lock:
            process.callers -= 1
            if not process.callers:
                process.set_threads(process.threads)


def is_worker() -> bool:
    """Tell whether this thread is doing one of several tasks, and so should not split its own."""
    return getattr(_thread, "working", False)


@contextmanager
def working() -> Iterator[None]:
    """Mark this thread as doing one of several tasks."""
    before, _thread.working = is_worker(), True
    try:
        yield
    finally:
        _thread.working = before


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

    pool = _process(os.getpid()).pool
    helpers = [
        pool.submit(copy_context().run, drain)
        for _ in range(min(n_threads or CORES, len(items)) - 1)
    ]
    try:
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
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
    worth = seconds / WORTHWHILE
    return split(length, 1 if worth < 1 else 2 * round(worth**0.5 / 1.5))
