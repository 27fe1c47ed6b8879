"""Relaxed cross-validation against stored results of `cv.glmnet(relax = TRUE)`."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from enet_path import cross_validate

HERE = Path(__file__).parent


def test_every_gamma_has_glmnets_loss(family):
    data = pd.read_csv(HERE / "data.csv")
    theirs = pd.read_csv(HERE / "relaxed.csv").query("family == @family")
    losses, errors = (theirs[name].to_numpy().reshape(5, -1) for name in ("loss", "error"))
    options = {"alphas": theirs["lambda"].unique(), "folds": np.arange(len(data)) % 4}
    X = data.loc[:, "x1":"x6"]
    cv = cross_validate(X, data[family], family=family, l1_ratio=1, relax=True, **options)
    # glmnet takes a gamma of 0 as 1e-5.
    assert_allclose(cv.study.curves[0].relaxation.mean_losses, losses, rtol=1e-4)
    assert_allclose(cv.standard_error, errors[(4 * cv.gammas).astype(int), range(4)], rtol=1e-3)
