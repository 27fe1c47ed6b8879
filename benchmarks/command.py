"""What the command costs on CSV files, in time and in memory."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.entrant import best_time
from benchmarks.report import duration, header, row

FILES = (400, 10, False), (190_000, 100, False), (190_000, 100, True), (380, 50_000, False)
READER = """
import sys, time
from enet_path.cli import data
from enet_path.cli.arguments import build_parser
from enet_path.inputs.tables import read_cells

arguments = build_parser().parse_args(["fit", sys.argv[1], "-t", "y", "-o", "fit.npz"])
start = time.perf_counter()
read_cells(data.read_for_fit({"target": "y"}, arguments).X)
print(time.perf_counter() - start)
"""
# A child inherits its parent's high-water mark, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def measured(folder, *arguments):
    """Run Python, and return the words that it prints, followed by its peak memory in bytes."""
    call = [sys.executable, "-c", PEAK, *arguments]
    return subprocess.run(call, cwd=folder, check=True, capture_output=True).stdout.split()


def write_table(file, n, p, has_text):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)).round(4)
    table = pl.DataFrame(X).with_columns(y=X[:, :5].sum(axis=1) + rng.normal(size=n))
    if has_text:
        table = table.with_columns(town=rng.choice(["Łódź", "Paris, TX", "Oslo"], n))
    table.write_csv(file)


def megabytes(size):
    return f"{float(size) / 1e6:,.0f} MB"


def main(inputs):
    header("CSV", "Size", "Reading", "Its peak", "`enet-path fit`", "Its peak")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        fit = partial(measured, folder, "-m", "enet_path", "fit", file, "-t", "y", "-o", "fit.npz")
        for rows, p, has_text in FILES:
            write_table(file, n := round(rows * inputs.size), p, has_text)
            reading, peak = measured(folder, "-c", READER, file)
            fitting, words = best_time(fit, patience=np.inf)
            title = f"{n:,} × {p:,}" + ", and a column of quoted text" * has_text
            read = duration(float(reading)), megabytes(peak)
            size = f"{file.stat().st_size / 1e6:.3g} MB"
            row(title, size, *read, duration(fitting), megabytes(words[-1]))
