import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import log_loss, mean_poisson_deviance
from sklearn.model_selection import KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier

from enet_path.estimators import LogisticNet, LogisticNetCV, PoissonNet, PoissonNetCV

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 6))
labels = np.where(X[:, 0] - X[:, 1] + rng.logistic(size=120) > 0, "sick", "healthy")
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


def test_three_classes_need_one_against_the_rest():
    classes = X[:, :3].argmax(axis=1)
    with pytest.raises(ValueError, match="OneVsRestClassifier"):
        LogisticNet().fit(X, classes)
    assert OneVsRestClassifier(LogisticNetCV(metric="auc")).fit(X, classes).score(X, classes) > 0.85
