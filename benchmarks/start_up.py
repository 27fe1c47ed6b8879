"""Time a process from starting Python to a small fitted path, with and without compiling."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.entrant import best_time
from benchmarks.report import duration, header, row

SCRIPT = """
import numpy as np
from enet_path import fit_path
from enet_path.datasets import load_diabetes

X, y = map(np.asarray, load_diabetes()[:2])
fit_path(X, {})
"""
MODELS = {
    "Binomial": "y > 140, family='binomial'",
    "Poisson": "y, family='poisson'",
    "Multinomial": "y // 120, family='multinomial'",
    "Several responses": "np.c_[y, y[::-1]]",
    "Groups": "y, feature_groups=np.arange(10) // 2",
    "Cox": "np.c_[y, y % 3 > 0], family='cox'",
    "Gamma": "y, family='gamma'",
    "Tweedie": "y, family='tweedie'",
    "Negative binomial": "y, family='negative_binomial'",
}


def measure(title, arguments, cache):
    command = [sys.executable, "-c", SCRIPT.format(arguments)]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    run = partial(subprocess.run, command, env=environment, check=True)
    first, later = best_time(run, patience=0)[0], best_time(run, budget=0, patience=math.inf)[0]
    row(title, duration(first), duration(later), f"{first - later:.1f} s")


def main(_):
    header("Model", "First process", "A later one", "Compiling")
    with tempfile.TemporaryDirectory() as folder:
        gaussian = Path(folder, "Gaussian")
        measure("Gaussian", "y", gaussian)
        for title, arguments in MODELS.items():
            measure(title, arguments, shutil.copytree(gaussian, Path(folder, title)))
