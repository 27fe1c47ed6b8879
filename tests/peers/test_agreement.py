"""Agreement with R's glmnet: stored paths from version 5.0, and fresh ones if it is installed."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import io, sparse

from benchmarks.peers import PROGRAMS
from enet_path import fit_path
from enet_path.glmnet import from_glmnet
from tests.oracle import Oracle, assert_certified

HERE = Path(__file__).parent
DATA, REFERENCE = pd.read_csv(HERE / "data.csv"), pd.read_csv(HERE / "reference.csv")
CASES = {
    "plain": {},
    "raw": {"standardize": False},
    "origin": {"fit_intercept": False},
    "weights": {"sample_weight": DATA["weights"]},
    "offset": {"offset": DATA["offset"]},
    "factors": {"penalty_factor": [0, 0.5, 1, 2, 3, 1]},
    "bounds": {"lower": [-np.inf, -0.1, 0, 0, -1, -1], "upper": [0.3, 1, np.inf, 1, 0, 1]},
}
CASES["all"] = CASES["weights"] | CASES["offset"] | CASES["factors"] | CASES["bounds"]


@pytest.mark.parametrize("mixing", [1, 0.4, 0])
@pytest.mark.parametrize("case", CASES)
def test_stored_paths(case, mixing, family):
    rows = REFERENCE.query("family == @family and case == @case and alpha == @mixing")
    X, y, options = DATA.loc[:, "x1":"x6"], DATA[family], CASES[case] | {"family": family}
    scaling = {k: v for k, v in options.items() if k not in ("standardize", "lower", "upper")}
    alphas, l1_ratio = from_glmnet(rows["lambda"], mixing, y, **scaling)
    path = fit_path(X, y, alphas=alphas, l1_ratio=l1_ratio, **options)
    assert_allclose(
        np.column_stack([path.intercepts, path.coefs]), rows.loc[:, "intercept":], atol=1e-5
    )


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize(
    ("name", "family"),
    [
        *((name, "binomial") for name in ("leukemia", "khan", "movie_review", "glmnet_binomial")),
        ("glmnet_poisson", "poisson"),
    ],
)
def test_real_classes_and_counts(real_data, name, family, l1_ratio, tmp_path):
    X, y, _ = real_data(name)
    path = fit_path(X, y, family=family, l1_ratio=l1_ratio)
    assert len(path) == 100
    assert_certified(path, X, y, family=family)
    if not PROGRAMS["glmnet"].exists():
        pytest.skip("certified, but R's glmnet is not installed to compare with")

    # On the reviews, glmnet is too slow to converge this tightly over the path's second half.
    points = slice(9, 50 if name == "movie_review" else None, 10)
    alphas = path.alphas[points]
    io.mmwrite(tmp_path / "X.mtx", sparse.coo_array(X, dtype=float), symmetry="general")
    np.savetxt(tmp_path / "y.txt", y)
    np.savetxt(tmp_path / "lambda.txt", alphas)
    command = [PROGRAMS["glmnet"], HERE / "solve.R", family, str(l1_ratio)]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=600)
    theirs = np.fromfile(tmp_path / "coefs").reshape(len(alphas), -1)

    # Copies of a column may share their coefficient in any way, so the fits are compared.
    linear = X @ theirs[:, 1:].T + theirs[:, 0]
    assert_allclose(path.predict(X, "linear")[:, points], linear, atol=1e-3 * np.abs(linear).max())
    verdict = Oracle(X, y, family=family).judge(alphas, l1_ratio, theirs[:, 1:], theirs[:, 0])
    assert_allclose(path.objectives[points], verdict.objectives, rtol=1e-6)
