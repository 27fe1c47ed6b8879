"""Let many fits share each pass over an X that is not in memory.

Every fit runs in its own thread and sees an ordinary matrix. Its requests wait until all the
fits are waiting, and are then answered together.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from enet_path.design.matrix import Gathered, Matrix, Moments, Product
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress

Result = TypeVar("Result")


def run_sharing(
    tasks: Sequence[Callable[[Matrix], Result]],
    matrix: Matrix,
    progress: Progress,
) -> list[Result]:
    """Run tasks that read `matrix`."""
    if matrix.in_memory or len(tasks) < 2:
        return parallel.run(lambda task: task(matrix), tasks, on_failure=progress.cancel)
    slots = threading.Semaphore(parallel.threads())
    clients = [_Client(matrix, task, slots) for task in tasks]
    try:
        while waiting := [client for client in clients if client.wait()]:
            # Fits meet at their correlations, and at the very end at their predictions.
            kind = min((client.kind for client in waiting), key=list(_SERVICES).index)
            served = [client for client in waiting if client.kind == kind]
            answers = _SERVICES[kind](matrix, [client.request for client in served])
            for client, answer in zip(served, answers, strict=True):
                client.answer(answer)
    except BaseException:
        progress.cancel()
        for client in clients:
            client.answer(None)
        raise
    return [client.result for client in clients]


def _gather(matrix: Matrix, requests: list[Indices]) -> list[Gathered]:
    union = np.unique(np.concatenate(requests))
    table = matrix.gather(union)
    return [table[np.searchsorted(union, columns)] for columns in requests]


def _correlate(matrix: Matrix, requests: list[Floats]) -> list[Floats]:
    ends = np.cumsum([len(vectors) for vectors in requests])
    return np.split(matrix.correlate(np.vstack(requests)), ends[:-1])


def _multiply(matrix: Matrix, requests: list[Sequence[Product]]) -> list[list[Floats]]:
    answers = iter(matrix.multiply([product for products in requests for product in products]))
    return [[next(answers) for _ in products] for products in requests]


_SERVICES: dict[str, Callable[[Matrix, list[Any]], list[Any]]] = {
    "gather": _gather,
    "correlate": _correlate,
    "multiply": _multiply,
}


class _Client(Matrix):
    """One task, its thread, and the matrix as that task sees it."""

    def __init__(
        self, matrix: Matrix, task: Callable[[Matrix], Any], slots: threading.Semaphore
    ) -> None:
        self.shape, self.stored, self.in_memory = matrix.shape, matrix.stored, False
        self.array = matrix.array
        self.kind = ""
        self.request: Any = None
        self.result: Any = None
        self._answers: list[Any] = []
        self._error: BaseException | None = None
        self._slots, self._answered, self._idle = slots, threading.Semaphore(0), threading.Event()
        threading.Thread(target=self._run, args=(task,), daemon=True).start()

    def wait(self) -> bool:
        """Wait until the task has a request or has ended. Return whether it has a request."""
        self._idle.wait()
        if self._error:
            raise self._error
        return bool(self.kind)

    def answer(self, answer: Any) -> None:
        """Let the task go on, or with None make it stop."""
        self._answers.append(answer)
        self._idle.clear()
        self._answered.release()

    def moments(self, weights: Floats, probes: Floats) -> Moments:
        raise TypeError("moments are taken before the fits start, for all of them at once")

    def correlate(self, vectors: Floats) -> Floats:
        return self._ask("correlate", vectors)

    def gather(self, columns: Indices) -> Gathered:
        return self._ask("gather", columns)

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        return self._ask("multiply", products)

    def _run(self, task: Callable[[Matrix], Any]) -> None:
        try:
            with self._slots, parallel.working():
                self.result = task(self)
        except BaseException as error:
            self._error = error
        self.kind, self.request = "", None
        self._idle.set()

    def _ask(self, kind: str, request: Any) -> Any:
        self.kind, self.request = kind, request
        self._slots.release()
        self._idle.set()
        self._answered.acquire()
        self._slots.acquire()
        if (answer := self._answers.pop(0)) is None:
            raise KeyboardInterrupt
        return answer
