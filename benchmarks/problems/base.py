"""What a problem is, and where the real data are."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

import enet_path

DATA = Path(os.environ.get("ENET_PATH_DATA", Path(__file__).parents[3] / "shared" / "data"))


class Problem(NamedTuple):
    """One call of `fit_path`, or of `cross_validate` if the options have `folds`."""

    X: np.ndarray | sparse.csc_array
    y: np.ndarray
    options: dict
    about: str = ""

    @property
    def family(self):
        return self.options.get("family", "gaussian")

    @property
    def l1_ratio(self):
        return self.options.get("l1_ratio")

    @property
    def alphas(self):
        return self.options.get("alphas")

    def changed(self, **options):
        return self._replace(options=self.options | options)

    def fit(self, **changes):
        options = self.options | changes
        function = enet_path.cross_validate if "folds" in options else enet_path.fit_path
        return function(self.X, self.y, **options)


def real(name, response="y"):
    """Return a data set's X and response. That of survival data is (time, event)."""
    with np.load(DATA / f"{name}.npz") as file:
        y = np.c_[file["y"], file["event"]] if "event" in file else file[response]
        if "X" in file:
            return file["X"], y
        parts = file["data"], file["indices"], file["indptr"]
        return sparse.csc_array(parts, shape=tuple(file["shape"])), y
