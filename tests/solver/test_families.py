import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special
from sklearn.metrics import d2_log_loss_score, d2_tweedie_score, r2_score

from enet_path import cross_validate, fit_path
from enet_path.solver.working_set import WorkingSet
from tests.oracle import assert_certified
from tests.synthetic import assert_same_path, model_options, regression


def hard(case):
    X, y = regression(2000 if case == "one in a thousand" else 100, 8, "poisson")
    rng = np.random.default_rng(0)
    match case:
        case "separable":
            return X, X[:, 0] > 0, {"family": "binomial"}
        case "separable and wide":
            return regression(20, 200)[0], np.arange(20) % 2, {"family": "binomial"}
        case "one in a thousand":
            return X, np.arange(2000) % 1000 == 0, {"family": "binomial"}
        case "large logit offsets":
            return X, y > 1, {"family": "binomial", "offset": 40 * rng.standard_normal(100)}
        case "huge counts":
            return X, rng.poisson(1e12 * np.exp(X[:, 0] / 2)), {"family": "poisson"}
        case "one huge count":
            return X, np.append(y[1:], 1e9), {"family": "poisson"}
        case "one count":
            return X, np.arange(100) == 0, {"family": "poisson"}
        case "large log offsets":
            return X, y, {"family": "poisson", "offset": 800 + 3 * rng.standard_normal(100)}


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize(
    "case",
    [
        *("separable", "separable and wide", "one in a thousand", "large logit offsets"),
        *("huge counts", "one huge count", "one count", "large log offsets"),
    ],
)
def test_hard_likelihoods_converge_without_overflow(case, l1_ratio):
    X, y, options = hard(case)
    path = fit_path(X, y, l1_ratio=l1_ratio, **options)
    assert_certified(path, X, y, **options)
    assert np.isfinite(path.predict(X, offset=options.get("offset"))).all()
    assert np.diff(path.deviance_ratios).min() > -1e-6
    assert 0 < path.deviance_ratios[-1] <= 1


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-1, 1), (2.5, 7.0)])
@pytest.mark.parametrize("container", [np.array, list, lambda y: np.array(y, object)])
def test_any_two_labels_come_back(labels, container):
    X, y = regression(60, 5, "binomial")
    path = fit_path(X, container([labels[int(k)] for k in y]), family="binomial", n_alphas=5)
    assert_same_path(path, fit_path(X, y, family="binomial", n_alphas=5))
    assert tuple(path.classes) == labels
    assert_array_equal(path.predict(X, "class"), np.where(path.predict(X) > 0.5, *labels[::-1]))


def test_predictions_and_scores_are_those_of_the_family(family):
    X, y = regression(60, 5, family)
    weights = 1.0 + np.arange(60) % 3
    path = fit_path(X, y, family=family, sample_weight=weights, n_alphas=5)
    linear = X @ path.coefs.T + path.intercepts
    link, score = {
        "gaussian": (np.asarray, r2_score),
        "binomial": (special.expit, d2_log_loss_score),
        "poisson": (np.exp, lambda *pair, **more: d2_tweedie_score(*pair, power=1, **more)),
    }[family]
    assert_allclose(path.predict(X, "linear"), linear)
    assert_allclose(path.predict(X), link(linear))
    expected = [score(y, mean, sample_weight=weights) for mean in link(linear.T)]
    assert_allclose(path.deviance_ratios, expected, atol=1e-9)
    model = path.at(path.alphas[2])
    assert model.score(X[:30], y[:30]) == pytest.approx(score(y[:30], link(linear[:30, 2])))


def test_an_offset_must_be_given_again_to_predict(family):
    X, y = regression(60, 5, family)
    offset = np.sin(np.arange(60))
    path = fit_path(X, y, family=family, offset=offset, n_alphas=5)
    model = path.at(path.alphas[-1])
    assert_allclose(model.predict(X, "linear", offset), X @ model.coef + model.intercept + offset)
    assert model.score(X, y, offset=offset) == pytest.approx(path.deviance_ratios[-1])
    with pytest.raises(ValueError, match="offset"):
        model.predict(X)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a"] * 6, {"family": "binomial"}, "one class"),
        (list("abcabc"), {"family": "binomial"}, "3 classes"),
        (["a", None, "b"] * 2, {"family": "binomial"}, "y .* row 1"),
        ([0, 1, np.nan] * 2, {"family": "binomial"}, "y has NaN at row 2"),
        (list("ababab"), {"family": "binomial", "sample_weight": [1, 0] * 3}, "class 'b'"),
        ([1, 2, -1] * 2, {"family": "poisson"}, "-1 at row 2"),
        ([0] * 6, {"family": "poisson"}, "only zeros"),
        (range(6), {"family": "weibull"}, "family must be one of .*'poisson'"),
    ],
)
def test_a_response_that_does_not_suit_the_family(y, options, message):
    with pytest.raises(ValueError, match=message):
        fit_path(regression(6, 2)[0], list(y), **options)


def test_a_class_too_rare_for_the_folds():
    X, y = regression(40, 3)[0], np.where(np.arange(40) < 3, "ill", "well")
    with pytest.raises(ValueError, match=r"fold 1 .*'ill'"):
        cross_validate(X, y, family="binomial", folds=np.arange(40) // 10)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_many_rows_in_bands_or_halves_give_the_fit_of_their_distinct_rows(store, family):
    X, y = regression(300, 12, family, density=0.5)
    options = model_options(*X.shape) | {"family": family, "tol": 1e-10}
    few = fit_path(X, y, n_alphas=40, **options)
    options |= {name: np.tile(options[name], 50) for name in ("sample_weight", "offset")}
    many = fit_path(store(np.tile(X, (50, 1))), np.tile(y, 50), alphas=few.alphas, **options)
    assert many.converged.all()
    assert_allclose(many.coefs, few.coefs, atol=1e-7)
    assert_allclose(many.intercepts, few.intercepts, atol=1e-7)


def test_a_working_set_is_freed_without_waiting_for_the_collector(family):
    def alive():
        return sum(issubclass(type(each), WorkingSet) for each in gc.get_objects())

    X, y = regression(60, 20, family)
    gc.collect()
    gc.disable()
    try:
        before = alive()
        cross_validate(X, y, family=family, folds=3, n_alphas=5)
        assert alive() <= before
    finally:
        gc.enable()
