"""What `memory.keep_freed_blocks` gains on glibc: `python -m benchmarks.allocator`."""

import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import numpy as np

from enet_path import fit_path
from enet_path.runtime import memory

SHAPES = (200, 10_000), (1000, 1000), (10_000, 100)
PROCESSES, FITS = 5, 20


def seconds(shape, keep):
    """Return the median time of a lasso path. The allocator's state needs a fresh process."""
    if not keep:
        memory.keep_freed_blocks = lambda: None
    rng = np.random.default_rng(0)
    X = rng.standard_normal(shape)
    y = X[:, :10].sum(axis=1) + 2 * rng.standard_normal(len(X))
    times = []
    for _ in range(FITS):
        began = time.perf_counter()
        fit_path(X, y, l1_ratio=1)
        times.append(time.perf_counter() - began)
    return median(times)


def main():
    print("| X | Without | With |\n|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for shape in SHAPES:
            times = list(pool.map(seconds, [shape] * 2 * PROCESSES, [False, True] * PROCESSES))
            without, kept = (f"{1000 * median(times[first::2]):.1f} ms" for first in (0, 1))
            print(f"| {shape[0]:,} × {shape[1]:,} | {without} | {kept} |", flush=True)


if __name__ == "__main__":
    main()
