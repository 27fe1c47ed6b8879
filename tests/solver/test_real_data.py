import numpy as np
import pytest
from numpy.testing import assert_allclose

from enet_path import fit_path
from tests.oracle import assert_certified

DATA_SETS = [
    *("diabetes", "diabetes_lars", "diabetes64", "prostate", "hitters", "crime"),
    *("glmnet_quickstart", "glmnet_sparse", "glmnet_binomial", "glmnet_poisson"),
    *("riboflavin", "leukemia", "khan", "wheat", "mice", "gasoline", "cookie"),
    *("we8there", "movie_review"),
]


def test_no_data_set_is_left_out(data_folder):
    assert {file.stem for file in data_folder.glob("*.npz")} == set(DATA_SETS)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0.05, 0])
@pytest.mark.parametrize("name", DATA_SETS)
def test_every_point_converges_at_default_settings(real_data, name, l1_ratio):
    X, y, _ = real_data(name)
    path = fit_path(X, y, l1_ratio=l1_ratio)
    assert len(path) == 100
    assert_certified(path, X, y)


def test_glmnets_vignette(real_data):
    X, y, names = real_data("glmnet_quickstart")
    path = fit_path(X, y, l1_ratio=1, feature_names=names)
    model = path.at(0.1)
    published = {"V1": 1.320597, "V3": 0.675110, "V5": -0.817412, "V6": 0.521437, "V7": 0.004829}
    published |= {"V8": 0.319416, "V11": 0.142499, "V14": -1.059979, "V20": -1.021874}
    assert path.alpha_max == pytest.approx(1.631, abs=5e-4)
    assert model.intercept == pytest.approx(0.150928, abs=1e-4)
    assert {names[j]: model.coef[j] for j in model.active_set} == pytest.approx(published, abs=1e-4)


def test_table_3_3_of_the_elements_of_statistical_learning(real_data, data_folder):
    X, y, names = real_data("prostate")
    with np.load(data_folder / "prostate.npz") as file:
        train = file["train"].astype(bool)
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    model = fit_path(X[train], y[train], l1_ratio=1).at(0.2092)
    published = {"lcavol": 0.533, "lweight": 0.169, "lbph": 0.002, "svi": 0.094}
    assert {names[j]: model.coef[j] for j in model.active_set} == pytest.approx(published, abs=1e-3)
    error = np.mean((model.predict(X[~train]) - y[~train]) ** 2)
    assert_allclose([model.intercept, error], [2.468, 0.479], atol=1e-3)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0.05, 0])
@pytest.mark.parametrize("joint", [True, False])
@pytest.mark.parametrize(("name", "response"), [("khan", "labels"), ("models/digits", "y")])
def test_every_point_of_several_classes_converges(data_folder, name, response, joint, l1_ratio):
    with np.load(data_folder / f"{name}.npz") as file:
        X, y = file["X"], file[response]
    path = fit_path(X, y, family="multinomial", joint=joint, l1_ratio=l1_ratio)
    assert len(path) == 100
    assert_certified(path, X, y, family="multinomial", joint=joint)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0.05, 0])
@pytest.mark.parametrize(("name", "n_alphas"), [("metastasis", 100), ("flchain", 8)])
def test_every_point_of_survival_converges(data_folder, name, n_alphas, l1_ratio):
    with np.load(data_folder / "models" / f"{name}.npz") as file:
        X, y = file["X"], np.column_stack([file["y"], file["event"]])
    path = fit_path(X, y, family="cox", l1_ratio=l1_ratio, n_alphas=n_alphas)
    assert_certified(path, X, y, family="cox")
