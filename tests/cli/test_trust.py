"""Assessment, held-out predictions and stability selection, as a user would type them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score

import enet_path
from tests.cli.test_commands import DATA, X, table, y

READ = "data.csv -t y --drop id,w,g --n-alphas 8"


@pytest.fixture(autouse=True)
def data_file(run):
    DATA.to_csv("data.csv", index=False)


def test_assessing_new_rows(run):
    run(f"fit {READ} --cv 3 -o fit.npz")
    new = DATA.assign(y=y.mask(y.index == 4) + 0.5).rename(columns=str.upper)
    new.to_csv("new.csv", index=False)
    run("assess fit.npz new.csv", error="--drop-missing")
    printed = run("assess fit.npz new.csv --drop-missing --weights w -o report.csv --plot a.png")
    assert "R²" in printed and "Left out 1 of 60" in run.remarks
    new["predicted"] = enet_path.load("fit.npz").predict(X)
    expected = r2_score(*new.dropna()[["Y", "predicted"]].T.values, sample_weight=new.dropna()["W"])
    assert pd.read_csv("report.csv").values[0].tolist() == ["r2", pytest.approx(expected)]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_nested_assessment_and_held_out_predictions(run):
    DATA.assign(age=X["age"].mask(X.index == 0)).to_csv("data.csv", index=False)
    flags = "--cv 3 --select min --assess-plot a.svg --held-out rows.csv --keep id --drop-missing"
    printed = run(f"fit {READ} {flags} -o fit.npz")
    cv = enet_path.cross_validate(X[1:], y[1:].rename("y"), folds=3, n_alphas=8)
    assert printed == f"{cv}\n\n{cv.assess('min')}\n"
    rows = pd.read_csv("rows.csv")
    assert rows["id"].equals(DATA["id"]) and "<svg" in Path("a.svg").read_text()
    assert_allclose(rows["prediction"], [np.nan, *cv.held_out_predictions("min")])


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("--held-out fit.npz", "two outputs"),
        ("--held-out data.csv", "one of the inputs"),
        ("--assess-plot a.txt", "must end in"),
        ("--keep id", "--held-out"),
        ("--cv 3 --select min", "--assess and --held-out"),
    ],
)
def test_mistakes_are_found_before_fitting(run, flags, error):
    run(f"fit {READ} {flags} -o fit.npz", error=error)


def test_stability_selection(run):
    flags = "--groups g --seed 3 --l1-ratio 1"
    printed = run(f"stability {READ} {flags} --n-subsamples 6 -o stable.npz")
    options = {"groups": DATA["g"], "seed": 3, "l1_ratio": 1, "n_subsamples": 6, "n_alphas": 8}
    stable = enet_path.stability_selection(X, y.rename("y"), **options)
    assert printed == f"{stable}\n"
    listed = table(run("select stable.npz --expected-false 2 --threshold 0.9"))
    pd.testing.assert_frame_equal(listed, stable.to_frame(expected_false=2, threshold=0.9))
    coefs = table(run("coef stable.npz --alpha 0.5 --data data.csv --all"))["coefficient"]
    assert_allclose(coefs[1:], stable.path.at(0.5).coef, atol=1e-6)
    run("plot stable.npz --expected-false 2 -o stable.png")
    run("coef stable.npz", error="holds a stability selection")
    run("select stable.npz --threshold 0.2", error="--threshold must be above 0.5")
    run(f"stability {READ} --n-subsamples 5 -o stable.npz", error="--n-subsamples must be even")
