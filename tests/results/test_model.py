"""One model as a table and as a file, and what saving and drawing may cost."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import Model, fit_path, fit_sweep, load
from enet_path.design.dense import DenseMatrix
from enet_path.runtime import parallel
from tests.synthetic import regression


def table_fit(family):
    X, y = regression(90, 3, family)
    table = pd.DataFrame(
        {
            "dose": X[:, 0],
            "sex": np.where(X[:, 1] > 0, "M", "F"),
            "site": np.repeat(["east", "north", "west"], [20, 30, 40]),
            "void": 0.0,
        }
    )
    return table, fit_path(table, y, family=family, l1_ratio=1e-6, alphas=[0.1, 0.01])


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_the_table_of_a_model(family, backend):
    table, path = table_fit(family)
    model = path.at(0.01)
    frame = model.to_frame(backend)
    frame = frame if backend == "pandas" else frame.to_pandas()
    ratios = {"gaussian": [], "binomial": ["odds_ratio", "class"], "poisson": ["rate_ratio"]}[
        family
    ]
    assert list(frame) == ["feature", "coefficient", "per_sd", *ratios, "n_rows", "reference"]
    assert frame.feature.tolist() == ["(intercept)", *model.feature_names[:-1]]
    assert_array_equal(frame.coefficient, [model.intercept, *model.coef[:-1]])
    assert_allclose(frame.per_sd[:2], [np.nan, model.coef[0] * table.dose.std(ddof=0)])
    assert_array_equal(frame.n_rows, [np.nan, np.nan, (table.sex == "M").sum(), 20, 30, 40])
    assert frame.reference.dropna().to_dict() == {2: "F"}
    for name in ratios[:1]:
        assert_allclose(np.log(frame[name]), frame.coefficient)
    assert len(model.to_frame(backend, zeros=True)) == 7


def test_the_table_of_a_model_without_features():
    X, y = regression(30, 3)
    frame = fit_path(X, y, alphas=[1e3], l1_ratio=1).at(1e3).to_frame("pandas")
    assert list(frame) == ["feature", "coefficient", "per_sd"]
    assert (frame.coefficient.tolist(), frame.per_sd.dtype) == ([pytest.approx(y.mean())], float)


@pytest.mark.parametrize(
    "choose",
    [
        lambda path: path.at(0.05),
        lambda path: path.at(1e6),
        lambda path: path.at(0.05, interpolate=True),
        lambda path: path.at(0.1).relax(0.5),
    ],
)
def test_a_model_is_saved_alone(family, choose, tmp_path):
    table, path = table_fit(family)
    model = choose(path)
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert (type(loaded), repr(loaded)) == (Model, repr(model))
    assert loaded.response_scale == path.study.response_scale
    assert loaded.to_frame("pandas").equals(model.to_frame("pandas"))
    assert_array_equal(loaded.predict(table), model.predict(table))
    with pytest.raises(ValueError, match="needs the training data"):
        loaded.relax()


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("active_set", [0, 1, 2, 3, 6]),
        ("active_set", [-1, 1, 2, 3, 4]),
        ("active_set", [0, 0, 2, 3, 4]),
        ("values", [1.0]),
        ("intercept", np.nan),
        ("l1_ratio", 2.0),
    ],
)
def test_a_damaged_model_is_refused(name, damaged, tmp_path):
    file = tmp_path / "model.npz"
    table_fit("gaussian")[1].at(0.01).save(file)
    with np.load(file) as stored:
        arrays = dict(stored)
    np.savez(file, **arrays | {f"model/{name}": damaged})
    with pytest.raises(ValueError, match=r"model\.npz is damaged"):
        load(file)


@pytest.mark.parametrize("shape", [(60, 5), (20, 40)])
def test_saving_and_drawing_count_degrees_of_freedom(family, shape, tmp_path, monkeypatch):
    def fit():
        return fit_sweep(*regression(*shape, family), family=family, l1_ratios=[1, 0], n_alphas=4)

    fit().save(file := tmp_path / "fit.npz")
    for ratio in 1, 0:
        assert_array_equal(load(file)[ratio].criterion("bic"), fit()[ratio].criterion("bic"))
    monkeypatch.setattr("enet_path.plots.draw", lambda study, kind, **options: study)
    assert_array_equal(fit().plot().paths[1].degrees_of_freedom, fit()[0].degrees_of_freedom)


def test_a_path_whose_x_has_changed_still_saves(tmp_path):
    X, y = regression(20, 40)
    path = fit_path(X, y, n_alphas=4)
    X *= 2
    path.save(file := tmp_path / "fit.npz")
    assert_array_equal(load(file).coefs, path.coefs)
    with pytest.raises(ValueError, match=r"degrees of freedom.*with_data"):
        load(file).select("bic")


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "use",
    [
        lambda path, X, y, **jobs: path.at(0.0123, **jobs),
        lambda path, X, y, **jobs: path.select("bic", **jobs),
        lambda path, X, y, **jobs: path.select(l1_norm=0.2, **jobs),
        lambda path, X, y, **jobs: path.select(n_features=2, **jobs),
        lambda path, X, y, **jobs: path.criterion("aic", **jobs),
        lambda path, X, y, **jobs: path.events(**jobs),
        lambda path, X, y, **jobs: path.predict(X, **jobs),
        lambda path, X, y, **jobs: path.with_data(X, y, **jobs),
        lambda path, X, y, **jobs: path.at(path.alphas[1]).relax(**jobs),
        lambda path, X, y, **jobs: path.at(path.alphas[1]).score(X, y, **jobs),
    ],
)
def test_whatever_reads_x_keeps_to_n_jobs(use, n_jobs, monkeypatch):
    X, y = regression(60, 5, "poisson")
    path, allowed = fit_path(X, y, family="poisson", n_alphas=2), set()
    real = DenseMatrix.tile
    monkeypatch.setattr(
        DenseMatrix, "tile", lambda *a, **k: allowed.add(parallel.threads()) or real(*a, **k)
    )
    use(path, X, y, n_jobs=n_jobs)
    assert allowed == {min(n_jobs, parallel.CORES)}
