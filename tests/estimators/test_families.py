import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, PoissonRegressor, TweedieRegressor
from sklearn.metrics import log_loss, mean_poisson_deviance, mean_tweedie_deviance
from sklearn.model_selection import KFold, cross_val_score

from enet_path.estimators import (
    LogisticNet,
    LogisticNetCV,
    PoissonNet,
    PoissonNetCV,
    TweedieNet,
    TweedieNetCV,
)

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 6))
labels = np.where(X[:, 0] - X[:, 1] + rng.logistic(size=120) > 0, "sick", "healthy")
kinds = (X[:, :3] + X[::-1, 3:]).argmax(axis=1)
exposure = rng.uniform(1, 5, 120)
counts = rng.poisson(exposure * np.exp(0.5 * X[:, 0]))


@pytest.mark.filterwarnings("ignore:.*penalty")
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_logistic_agrees_with_scikit_learn(l1_ratio):
    ours = LogisticNet(0.05, l1_ratio=l1_ratio, standardize=False).fit(X, labels)
    theirs = LogisticRegression(
        C=1 / (0.05 * 120), l1_ratio=l1_ratio, solver="saga", tol=1e-12, max_iter=100_000
    ).fit(X, labels)
    assert ours.coef_.shape == theirs.coef_.shape
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.score(X, labels) == theirs.score(X, labels)


def test_an_offset_is_the_same_as_weighted_rates():
    ours = PoissonNet(0.1, l1_ratio=0, standardize=False).fit(X, counts, offset=np.log(exposure))
    theirs = PoissonRegressor(alpha=0.1 / exposure.mean(), tol=1e-12, solver="newton-cholesky")
    theirs.fit(X, counts / exposure, sample_weight=exposure)
    assert_allclose(ours.predict(X, np.log(exposure)), exposure * theirs.predict(X), rtol=1e-5)
    assert ours.score(X, counts, offset=np.zeros(120)) == pytest.approx(
        theirs.score(X, counts), 1e-4
    )
    with pytest.raises(ValueError, match="had an offset"):
        ours.predict(X)
    with pytest.raises(ValueError, match="offset"):
        ours.predict(X, offset=[1.0])


@pytest.mark.parametrize(
    ("validated", "single", "y", "deviance"),
    [
        (LogisticNetCV, LogisticNet, labels, lambda m, X, y: 2 * log_loss(y, m.predict_proba(X))),
        (LogisticNetCV, LogisticNet, kinds, lambda m, X, y: 2 * log_loss(y, m.predict_proba(X))),
        (
            TweedieNetCV,
            TweedieNet,
            counts,
            lambda m, X, y: mean_tweedie_deviance(y, m.predict(X), power=1.5),
        ),
        (PoissonNetCV, PoissonNet, counts, lambda m, X, y: mean_poisson_deviance(y, m.predict(X))),
    ],
)
def test_cross_validation_is_a_loop_over_single_fits(validated, single, y, deviance):
    alphas = [1, 0.1, 0.03, 0.001]
    model = validated(alphas=alphas, cv=KFold(4)).fit(X, y)
    losses = [cross_val_score(single(a), X, y, cv=KFold(4), scoring=deviance) for a in alphas]
    assert_allclose(model.loss_path_, losses, rtol=1e-5)
    assert model.alpha_ == alphas[np.mean(losses, axis=1).argmin()]
    assert_allclose(model.coef_, single(model.alpha_).fit(X, y).coef_, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*penalty")
@pytest.mark.parametrize("l1_ratio", [0, 0.5])
@pytest.mark.parametrize("names", [["b", "c", "a"], ["2", "10", "7"], ["2", "10", "10"]])
def test_any_number_of_classes_agrees_with_scikit_learn(l1_ratio, names):
    y = np.array(names)[kinds]
    ours = LogisticNet(0.05, l1_ratio=l1_ratio, standardize=False, joint=False).fit(X, y)
    theirs = LogisticRegression(
        C=1 / (0.05 * 120), l1_ratio=l1_ratio, solver="saga", tol=1e-12, max_iter=100_000
    ).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5, strict=True)
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_classes_share_their_features_unless_told_otherwise():
    chosen = LogisticNet(0.05, l1_ratio=1, warm_start=True).fit(X, kinds)
    assert_array_equal(chosen.coef_.all(axis=0), chosen.coef_.any(axis=0))
    cold = chosen.coef_
    assert_allclose(chosen.fit(X, kinds).coef_, cold, atol=1e-7)
    apart = chosen.set_params(joint=False).fit(X, kinds).coef_
    assert (apart.all(axis=0) != apart.any(axis=0)).any()


@pytest.mark.parametrize("power", [1.3, 2])
def test_tweedie_ridge_agrees_with_scikit_learn(power):
    y = (counts + (power == 2)) * exposure
    ours = TweedieNet(0.1, power=power, l1_ratio=0, standardize=False).fit(X, y)
    theirs = TweedieRegressor(power=power, alpha=0.1, tol=1e-12, solver="newton-cholesky").fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-6)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


def test_a_constructor_refuses_what_its_estimator_lacks():
    with pytest.raises(TypeError, match="power"):
        LogisticNet(power=2)
    assert repr(TweedieNet(0.5, power=2)) == "TweedieNet(alpha=0.5, power=2)"
