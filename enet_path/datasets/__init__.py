"""Data for trying the library."""

from importlib.resources import files

import numpy as np

from enet_path.records import Floats


def load_diabetes() -> tuple[Floats, Floats, list[str]]:
    """Return the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004), in raw units.

    The copy is scikit-learn's; see `CREDITS.md` beside this file.

    Returns
    -------
    X : ndarray of shape (442, 10)
        Age, sex, body mass index, blood pressure and six blood serum measurements.
    y : ndarray of shape (442,)
        Progression of the disease one year later.
    feature_names : list of str
    """
    header, *rows = files(__name__).joinpath("diabetes.csv").read_text().splitlines()
    table = np.loadtxt(rows, delimiter=",")
    return table[:, :-1].copy(), table[:, -1].copy(), header.split(",")[:-1]
