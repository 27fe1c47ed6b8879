import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import ConvergenceWarning, cross_validate, fit_path, fit_sweep
from tests.oracle import Oracle, assert_certified
from tests.synthetic import assert_same_path, regression


@pytest.mark.parametrize("shape", [(100, 30), (40, 300)])
@pytest.mark.parametrize("limit", [0, 1, 7, 1000])
def test_max_features_cuts_the_path_just_before_it_is_exceeded(shape, limit, family):
    X, y = regression(*shape, family)
    full = fit_path(X, y, family=family, n_alphas=30)
    path = fit_path(X, y, family=family, n_alphas=30, max_features=limit)
    kept = np.argmax(np.append(full.n_active, np.inf) > limit)
    assert_allclose(path.alphas, full.alphas[:kept])
    assert_array_equal(path.n_active, full.n_active[:kept])
    assert_certified(path, X, y, family=family)


def test_max_features_holds_in_sweeps_and_cross_validation():
    X, y = regression(40, 300)
    sweep = fit_sweep(X, y, l1_ratios=[1, 0.5], max_features=6)
    cv = cross_validate(X, y, l1_ratio=[1, 0.5], max_features=6, folds=3)
    for l1_ratio in 1, 0.5:
        single = fit_path(X, y, l1_ratio=l1_ratio, max_features=6)
        assert_same_path(sweep[l1_ratio], single)
        assert_same_path(cv[l1_ratio].path, single)
        assert cv[l1_ratio].fold_losses.shape == (3, len(single))


@pytest.mark.parametrize("options", [{"l1_ratio": 0}, {"alphas": [1e-3]}, {"penalty_factor": 0}])
def test_a_limit_that_no_point_meets_is_an_error(options):
    with pytest.raises(ValueError, match="max_features"):
        fit_path(*regression(30, 8), max_features=2, **options)


def test_a_perfect_fit_does_not_end_the_path_early():
    X, _ = regression(50, 5)
    assert len(fit_path(X, 2 * X[:, 0], l1_ratio=1)) == 100


@pytest.mark.parametrize("tol", [1e-2, 1e-10, 0])
def test_the_tolerance_is_met_down_to_rounding(tol, family):
    X, y = regression(40, 80, family)
    path = fit_path(X, y, family=family, tol=tol, n_alphas=20)
    assert_certified(path, X, y, family=family, tol=tol)
    assert (path.kkt_residuals <= path.kkt_thresholds).all()


STARVED = {"alphas": [100, 0.002, 0.001], "max_iter": 1}


def test_spent_iterations_are_flagged_and_named_in_one_warning(family):
    X, y = regression(60, 200, family)
    with pytest.warns(ConvergenceWarning, match=r"alpha = 0\.002, 0\.001") as caught:
        path = fit_path(X, y, family=family, l1_ratio=1, **STARVED)
    assert [warning.filename for warning in caught] == [__file__]
    assert path.converged.tolist() == [True, False, False]
    verdict = Oracle(X, y, family=family).judge(path.alphas, 1, path.coefs, path.intercepts)
    assert_allclose(path.kkt_residuals, verdict.residuals, rtol=1e-6)
    assert "DID NOT CONVERGE" in repr(path)
    assert "NOT CERTIFIED" in repr(path.at(0.001))


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: fit_sweep(X, y, l1_ratios=[1, 0.9], **STARVED),
        lambda X, y: cross_validate(X, y, l1_ratio=[1, 0.9], folds=3, **STARVED),
        lambda X, y: fit_path(X, y, l1_ratio=1, alphas=[100], max_iter=1).at(0.001),
    ],
    ids=["sweep", "cv", "at"],
)
def test_other_calls_warn_once_too(call):
    with pytest.warns(ConvergenceWarning, match=r"0\.001") as caught:
        call(*regression(60, 200))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_the_start_does_not_change_the_answer(size, family):
    X, y = regression(50, 20, family)
    options = {"family": family, "alphas": [0.1, 0.01], "upper": 0.2}
    path = fit_path(X, y, start=size * np.cos(np.arange(20)), **options)
    assert_certified(path, X, y, **options)
