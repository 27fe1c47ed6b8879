"""A lasso path on 4 GB of mapped genotypes. It needs that much room for a temporary file."""

import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from benchmarks.report import duration, header, row
from enet_path import fit_path
from enet_path.design.dense import DenseMatrix
from enet_path.runtime import parallel

DEPTH = 0.18


def genotypes(file, n, p, order):
    """Write independent genotypes to a file, and return them mapped, with a response."""
    rng = np.random.default_rng(0)
    X = np.lib.format.open_memmap(file, "w+", np.int8, (n, p), fortran_order=order == "F")
    frequencies, y = rng.integers(13, 128, p, np.uint8), np.zeros(n)
    effects = rng.standard_normal(p) * (rng.random(p) < 1500 / p)
    for start in range(0, p, 10_000):
        part = slice(start, start + 10_000)
        alleles = rng.integers(0, 256, (2, 10_000, n), np.uint8) < frequencies[part, None]
        X[:, part] = block = alleles.sum(axis=0, dtype=np.int8).T
        y += block[:, effects[part] != 0] @ effects[part][effects[part] != 0]
    X.flush()
    return np.load(file, mmap_mode="r"), y / y.std() + rng.standard_normal(n) / 3


def watched(call):
    """Return a call's result, its seconds, its reads of X by kind, and the peak private memory."""
    process, reads, sizes, done = psutil.Process(), Counter(), [], threading.Event()

    def watch():
        while not done.wait(0.02):
            sizes.append((info := process.memory_info()).rss - info.shared)

    def counting(name):
        method = getattr(DenseMatrix, name)
        return lambda *arguments: (reads.update([name]), method(*arguments))[1]

    threading.Thread(target=watch).start()
    methods = {name: counting(name) for name in ("moments", "correlate", "gather", "multiply")}
    with mock.patch.multiple(DenseMatrix, **methods):
        start = time.perf_counter()
        result = call()
        seconds = time.perf_counter() - start
    done.set()
    return result, seconds, reads, max(sizes)


def bare_pass(X):
    """Time reading every byte once, on all cores."""
    words = X.ravel(order="K").view(np.int64)
    start = time.perf_counter()
    parallel.run(lambda part: words[part].sum(), parallel.split(len(words), 16))
    return time.perf_counter() - start


def main(_):
    names = "Time", "Bare pass", "Passes", "Gathers", "Private memory", "Active", "Certified"
    header("10,000 × 400,000 int8", *names)
    with tempfile.TemporaryDirectory() as folder:
        for order, label in ("F", "stored by columns"), ("C", "stored by rows"):
            X, y = genotypes(Path(folder, "X.npy"), 10_000, 400_000, order)
            fit_path(X[:, :5000], y, l1_ratio=1, alpha_min_ratio=0.3)  # Compile.
            bare = min(bare_pass(X), bare_pass(X))
            call = lambda: fit_path(X, y, l1_ratio=1, alpha_min_ratio=DEPTH)  # noqa: B023, E731
            path, seconds, reads, memory = watched(call)
            gathers = reads.pop("gather")
            counts = reads.total(), gathers, f"{memory / 1e9:.2f} GB", f"{path.n_active[-1]:,}"
            row(label, duration(seconds), duration(bare), *counts, f"{path.converged.sum()} of 100")
