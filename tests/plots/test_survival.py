"""Figures of Cox models, and of the other families that have ratios."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from enet_path import cross_validate, fit_path, load
from tests.plots.conftest import KINDS

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(120, 3)), columns=["age", "dose", "weight"])
TIME = np.ceil(20 * rng.exponential(np.exp(X.dose - X.age / 2)))
Y = np.c_[TIME, rng.random(120) < 0.7]
SITE = np.array(["north", "south", "east"] * 40)


def cox(**options):
    return fit_path(X, Y, family="cox", l1_ratio=1, alphas=[0.02], **options).at(0.02)


def test_every_kind_is_legible(proofread):
    cv = cross_validate(X, Y, family="cox", metric="concordance", folds=3, n_alphas=10)
    words = [each for kind in KINDS for each in proofread(cv.plot(kind))]
    assert "held-out\nconcordance" in words
    assert any("log relative hazard" in each for each in words)


@pytest.mark.parametrize(
    ("family", "y", "ratio", "label"),
    [
        ("cox", Y, "hazard ratio", "hazard ratio\n"),
        ("gamma", pd.Series(TIME, name="cost"), "mean ratio", "mean ratio for cost\n"),
    ],
    ids=["cox", "gamma"],
)
def test_effects_are_ratios(drawn, family, y, ratio, label):
    model = fit_path(X, y, family=family, alphas=[0.01]).at(0.01)
    (ax,) = model.plot(units="original").axes
    cells = [float(cell.get_text()) for cell in drawn(ax, f"{ratio}\nper unit")]
    assert_allclose(sorted(cells), np.sort(np.exp(model.coef[model.active_set])), rtol=2e-3)
    assert ax.get_xlabel().startswith(label)


def test_a_few_rows_get_a_curve_each_also_after_loading(drawn, proofread, tmp_path):
    model, few = cox(strata=SITE), X[:3].set_axis(["Ann", "$Bo$", "Cy"])
    model.save(tmp_path / "model.npz")
    figure = load(tmp_path / "model.npz").plot("survival", X=few, strata=SITE[:3])
    assert {"Ann (north)", "$Bo$ (south)", "Cy (east)"} <= set(proofread(figure))
    for row, line in enumerate(drawn(figure.axes[0], "survival")):
        times, chances = line.get_data()
        assert_allclose(times, [0, *np.unique(TIME[(SITE[row] == SITE) & (Y[:, 1] == 1)])])
        assert_allclose(chances, model.survival(few, times, strata=SITE[:3])[row])


def test_many_rows_get_percentiles(drawn, proofread):
    model = cox()
    figure = model.plot("survival", X=X[:101])
    assert "90th percentile of risk" in proofread(figure)
    lines = drawn(figure.axes[0], "survival")
    every = model.survival(X[:101], lines[0].get_xdata())
    expected = np.percentile(every, [90, 75, 50, 25, 10], axis=0)
    assert_allclose([line.get_ydata() for line in lines], expected)
    assert len(drawn(model.plot("survival", X=X[:12], labels=range(12)).axes[0], "survival")) == 12


def test_each_stratum_gets_a_panel(drawn, proofread):
    model = cox(strata=SITE)
    proofread(figure := model.plot("survival", X=X[:63], strata=SITE[:63]))
    assert [ax.get_title("left") for ax in figure.axes] == ["east", "north", "south"]
    times, median = drawn(figure.axes[1], "survival")[2].get_data()
    assert_allclose(median, np.median(model.survival(X[:63:3], times, strata="north"), axis=0))


def test_an_assessment_draws_kaplan_and_meier(drawn, proofread):
    model = cox()
    proofread(figure := model.assess(X, Y).plot())
    thirds = np.split(np.argsort(model.predict(X)), 3)
    for rows, line in zip(thirds, drawn(figure.axes[0], "survival"), strict=True):
        data = stats.CensoredData.right_censored(Y[rows, 0], Y[rows, 1] == 0)
        times, chances = line.get_data()
        assert_allclose(chances, stats.ecdf(data).sf.evaluate(times), atol=1e-12)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="needs a Cox model"):
        fit_path(X, TIME, alphas=[1]).at(1).plot("survival", X=X)
    with pytest.raises(ValueError, match="needs the rows to draw curves for"):
        cox().plot("survival")
    with pytest.raises(ValueError, match="each of the 3 rows of X, but has 1"):
        cox().plot("survival", X=X[:3], labels="Ann")
    with pytest.raises(ValueError, match="the fit had strata"):
        cox(strata=SITE).plot("survival", X=X)
