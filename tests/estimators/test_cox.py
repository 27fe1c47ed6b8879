"""The Cox estimators against sums over risk sets, written the slow way."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enet_path import cross_validate, load
from enet_path.estimators import CoxNet, CoxNetCV

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 4))
time, event = rng.exponential(np.exp(X[:, 1] - X[:, 0])), rng.random(80) < 0.7
y, site = np.column_stack([time, event]), rng.choice(["a", "b"], 80)
# Row i's risk set is at_risk[i].
at_risk = (time >= time[:, None]) & (site == site[:, None])


def test_the_ridge_fit_and_its_curves_and_score():
    model = CoxNet(0.1, l1_ratio=0, standardize=False).fit(X, y, strata=site)
    model = pickle.loads(pickle.dumps(model))
    risk = np.exp(model.predict(X))
    totals = at_risk @ risk
    slope = event @ (X - (at_risk * risk) @ X / totals[:, None]) / 80
    assert_allclose(slope, 0.1 * model.coef_, atol=1e-8)

    hazard = np.sum((event & (site == "a") & (time <= 0.8)) / totals)
    assert_allclose(model.predict_survival(X, [0.8], strata="a")[:, 0], np.exp(-hazard * risk))
    assert_array_equal(model.event_times_, np.sort(time[event]))

    pairs = at_risk & event[:, None] & ~np.eye(80, dtype=bool)
    assert model.score(X, y, strata=site) == pytest.approx((risk[:, None] > risk)[pairs].mean())
    with pytest.raises(ValueError, match="had strata"):
        model.score(X, y)


def test_every_form_of_y_works_in_a_search():
    structured = np.array(list(zip(event, time, strict=True)), [("died", bool), ("days", float)])
    search = GridSearchCV(make_pipeline(StandardScaler(), CoxNet()), {"coxnet__alpha": [5, 0.05]})
    for form in (y, structured, pd.DataFrame(y), np.column_stack([0 * time, y])):
        scores = search.fit(X, form).cv_results_["mean_test_score"]
        assert scores[0] == 0.5 and scores[1] > 0.7


def test_strata_are_routed():
    with sklearn.config_context(enable_metadata_routing=True):
        model = CoxNet().set_fit_request(strata=True).set_score_request(strata=True)
        scores = cross_val_score(model, X, y, cv=KFold(2), params={"strata": site})
    fitted = CoxNet().fit(X[40:], y[40:], strata=site[40:])
    assert scores[0] == fitted.score(X[:40], y[:40], strata=site[:40])


@pytest.mark.parametrize("relax", [False, True])
def test_cross_validation_keeps_the_curves(relax, tmp_path):
    options = {"alphas": [0.3, 0.2], "l1_ratio": 1, "relax": relax, "tol": 1e-8}
    model = CoxNetCV(**options).fit(X, y, strata=site)
    assert (model.gamma_ < 1) == relax
    live = cross_validate(X, y, family="cox", strata=site, folds=5, **options).select("min")
    expected = live.survival(X, strata=site)
    assert_allclose(model.predict_survival(X, strata=site), expected)
    assert_allclose(model.predict(X), live.predict(X, "linear"))
    model.result_.save(tmp_path / "cv.npz")
    assert_allclose(load(tmp_path / "cv.npz").select("min").survival(X, strata=site), expected)
