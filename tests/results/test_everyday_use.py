"""Small things that users do with results, and the words that they get back."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from enet_path import ConvergenceWarning, cross_validate, fit_path, fit_sweep, load
from enet_path.datasets import load_diabetes

X, y, NAMES = load_diabetes()
TABLE = pd.DataFrame(X, columns=NAMES).assign(sex=np.where(X[:, 1] == 1, "f", "m"))


@pytest.mark.parametrize("options", [{"max_features": 3}, {"alphas": [1e5]}])
def test_select_follows_the_path_past_its_end(options):
    model = fit_path(X, y, l1_ratio=1, **options).select(n_features=7)
    knots = [event.alpha for event in fit_path(X, y, l1_ratio=1).events()]
    assert model.n_active == 7
    assert knots[6] > model.alpha >= knots[7]


def test_a_size_that_no_model_has_is_refused():
    with pytest.raises(ValueError, match="at most 4 on this path"):
        fit_path(X[:5], y[:5], l1_ratio=1).select(n_features=5)


def test_constant_columns_are_not_candidates_for_the_criteria():
    padded = np.c_[X, np.ones((len(y), 300))]
    expected = fit_path(X, y).criterion("ebic")
    assert_allclose(fit_path(padded, y).criterion("ebic"), expected, atol=1e-3)


def test_ridge_degrees_of_freedom_on_a_short_grid():
    factors, hessian = np.arange(1.0, 11), np.corrcoef(X.T)
    path = fit_path(X, y, l1_ratio=0, alphas=[3, 0.1], penalty_factor=factors)
    traces = [np.trace(np.linalg.solve(hessian + a * np.diag(factors), hessian)) for a in (3, 0.1)]
    assert_allclose(path.degrees_of_freedom, traces)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_keep_their_data(duplicate):
    path = fit_path(X, y)
    assert duplicate(duplicate(path).at(0.123)).relax().converged


@pytest.mark.parametrize(("data", "key"), [(X, 9), (pd.DataFrame(X, columns=range(10, 20)), 19)])
def test_a_number_can_name_a_feature(data, key):
    assert fit_path(data, y, penalty_factor={key: 0}).active_sets[0].tolist() == [9]


def test_a_mistyped_option_gets_a_suggestion():
    with pytest.raises(TypeError, match="did you mean 'l1_ratios'"):
        fit_sweep(X, y, l1_ratio=1)


def test_a_row_without_a_group_is_refused():
    with pytest.raises(ValueError, match="groups has no label at row 441"):
        cross_validate(X, y, groups=[*"abcdefg" * 63, None], folds=3)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(ConvergenceWarning) as caught:
        fit_path(X, y > 140, family="binomial", alphas=[1e-3], max_iter=1).at(1e-5)
    assert [warning.filename for warning in caught] == [__file__] * 2


def test_the_summary_rounds_a_loss_to_its_error():
    cv = cross_validate(X, y)
    best = cv.mean_loss.argmin()
    assert f"{cv.mean_loss[best]:,.0f} ± {cv.standard_error[best]:.0f} " in repr(cv)


def test_a_table_fit_works_after_loading(tmp_path):
    cv = cross_validate(TABLE, y, folds=3)
    cv.save(tmp_path / "first.npz")
    load(tmp_path / "first.npz").save(tmp_path / "second.npz")
    loaded = load(tmp_path / "second.npz")
    assert repr(loaded) == repr(cv)
    assert loaded.explore().html == cv.explore().html
    figure = loaded.plot(highlight="sex", file=tmp_path / "path.png")
    assert "sex=m" in {line.get_label() for line in figure.axes[0].lines}
    assert_allclose(loaded.select().predict(TABLE.iloc[:, ::-1]), cv.select().predict(TABLE))
    assert_allclose(loaded.with_data(TABLE, y).path.at(0.3).coef, cv.path.at(0.3).coef, rtol=1e-4)
    with pytest.raises(ValueError, match="not the data"):
        loaded.with_data(TABLE, y + 3 * (np.arange(len(y)) == 0))


@pytest.mark.parametrize(
    "change", [{"columns": [["age", "numeric", []]]}, {"l1_ratios": [2]}, {"n_samples": 0}]
)
def test_a_header_that_does_not_fit_is_refused(tmp_path, change):
    fit_path(TABLE, y).save(file := tmp_path / "fit.npz")
    with np.load(file) as saved:
        arrays = dict(saved)
    header = json.loads(arrays["header"].tobytes()) | change
    np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(ValueError, match=f"damaged.*{next(iter(change))}"):
        load(file)
