"""One progress bar for a job, which is also how its threads learn that it was interrupted."""

import sys
import threading
import time
from functools import cache
from typing import Any, Self

PATIENCE = 1.0  # Seconds before work counts as long.


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@cache
def announce_compiling() -> None:
    """Explain the wait to anyone who is watching, once in a process."""
    if _is_watched():
        from tqdm import tqdm

        notice = "enet_path is compiling its solver for this machine; later runs will reuse it."
        tqdm.write(notice, file=sys.stderr)  # Above any bar.


class Progress:
    """Counts solved points. With `show=None`, a bar appears if the job is long and watched."""

    def __init__(self, total: int = 0, show: bool | None = False) -> None:
        self.total, self.done = total, 0
        self._show = show
        self._due = time.monotonic() + (0 if show else PATIENCE)
        self._bar: Any = None
        self._lock = threading.Lock()
        self._cancelled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def uncounted(self) -> "Progress":
        """Return a stand-in for side work, whose points do not count but which can be cancelled."""
        return _Uncounted(self)

    def cancel(self) -> None:
        """Make every later call of `advance` raise."""
        self._cancelled = True

    def advance(self, points: int = 0, working_on: int = 0) -> None:
        """Record certified points. Long loops call this often, even with none to record.

        `working_on` counts points that are solved but not yet certified, which the bar shows too.
        """
        if self._cancelled:
            raise KeyboardInterrupt
        with self._lock:
            self.done += points
            if self._bar is not None:
                self._bar.total = self.total
                self._bar.update(max(min(self.done + working_on, self.total) - self._bar.n, 0))
            elif self._show is not False and time.monotonic() >= self._due:
                self._open()

    def _open(self) -> None:
        self._show = self._show or _is_watched()
        if self._show:
            from tqdm import tqdm

            self._bar = tqdm(
                desc="Solving", total=self.total, initial=self.done, unit=" points", miniters=0
            )


class _Uncounted(Progress):
    def __init__(self, job: Progress) -> None:
        super().__init__()
        self._job = job

    def advance(self, points: int = 0, working_on: int = 0) -> None:
        self._job.advance()
