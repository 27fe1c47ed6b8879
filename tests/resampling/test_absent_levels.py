"""A fold predicts a level that it lacks as a fit on its training rows alone would."""

import numpy as np
import pandas as pd
import pytest

from enet_path import cross_validate, fit_path

FOLDS = np.arange(90) % 3


@pytest.mark.parametrize("rare", ["a", "z"])  # The first is the reference, if there is one.
@pytest.mark.parametrize("n_responses", [1, 2])
@pytest.mark.parametrize("options", [{"penalty_factor": {"site": 0}}, {"fit_intercept": False}])
def test_an_absent_level_is_predicted_as_unseen(rare, n_responses, options):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"site": rng.choice(list("bcd"), 90), "dose": rng.normal(size=90)})
    X.loc[[0, 3, 6], "site"] = rare
    signal = X["site"].map({rare: 4, "b": 1, "c": 5, "d": 9}).to_numpy(float) + X["dose"].to_numpy()
    y = (signal[:, None] + rng.normal(size=(90, n_responses))).squeeze()
    options = options | {"l1_ratio": 1, "alphas": [0.05], "tol": 1e-10}

    expected, losses = np.empty_like(y), []
    for fold in range(3):
        test = fold == FOLDS
        path = fit_path(X[~test], y[~test], **options)
        expected[test] = path.predict(X[test], unseen="ignore")[..., 0]
        losses.append(np.mean((expected[test] - y[test]) ** 2))

    cv = cross_validate(X, y, folds=FOLDS, **options)
    np.testing.assert_allclose(cv.held_out_predictions(), expected, atol=1e-6)
    np.testing.assert_allclose(cv.mean_loss.ravel(), np.mean(losses), rtol=1e-6)
