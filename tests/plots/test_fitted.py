"""Figures of real fits, through the public interface."""

from dataclasses import replace

import numpy as np
import pytest

import enet_path
from enet_path.datasets import load_diabetes
from enet_path.plots import draw
from tests.plots.conftest import KINDS


@pytest.mark.parametrize("name", ["diabetes", "hitters", "riboflavin", "gasoline", "we8there"])
def test_real_data(real_data, proofread, name):
    X, y, names = real_data(name)
    # A sample of the reviews keeps the fit quick, and leaves as many words to name.
    rows = slice(None, None, 1 + len(y) // 500)
    cv = enet_path.cross_validate(
        X[rows], y[rows], l1_ratio=[1, "balanced", 0], folds=3, n_alphas=25, feature_names=names
    )
    for l1_ratio in cv.l1_ratios:
        assert len(set(proofread(cv.plot(l1_ratio=l1_ratio))) & set(names)) >= 5
    for kind in KINDS[1:]:
        proofread(cv.plot(kind))
    assert set(proofread(cv.select().plot())) & set(names)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_the_marked_model_is_the_selected_one(proofread, family):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 12))
    counts = rng.poisson(np.exp(X[:, 0] - X[:, 1] / 2))
    y = np.where(counts > 0, "yes", "no") if family == "binomial" else counts
    cv = enet_path.cross_validate(X, y, family=family, l1_ratio=[0.5, 1], folds=4, n_alphas=30)
    model, figure = cv.select("1se"), cv.plot(units="original")
    proofread(figure)
    dots = figure.axes[0].collections[-1].get_offsets()
    np.testing.assert_allclose(dots[:, 0], model.alpha)
    largest = sorted(model.coef[model.active_set], key=abs, reverse=True)
    np.testing.assert_allclose(sorted(dots[:, 1], key=abs, reverse=True)[:2], largest[:2])
    proofread(cv.plot("panels", x="df"))


def test_the_l1_norm_axis_agrees_with_select():
    X, y, _ = load_diabetes()
    path = enet_path.fit_path(X, y, l1_ratio=1, penalty_factor=[0, np.inf, 2, *[1] * 7])
    curve = next(line for line in path.plot(x="l1_norm").axes[0].lines if line.get_gid())
    assert path.select(l1_norm=curve.get_xdata()[20]).alpha == pytest.approx(path.alphas[20])


@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_a_constant_response_gives_a_readable_optimality_axis(l1_ratio):
    X, y, _ = load_diabetes()
    path = enet_path.fit_path(X, np.ones_like(y), l1_ratio=l1_ratio)
    low, high = path.plot("optimality").axes[0].get_ylim()
    assert high / low < 1e20


@pytest.mark.parametrize(
    ("x", "title"), [("alpha", "variance explained (R²)"), ("deviance", "penalty α")]
)
def test_ridge_without_degrees_of_freedom_does_not_count_features(proofread, x, title):
    X, y, _ = load_diabetes()
    study = enet_path.fit_path(X, y, l1_ratio=0).study
    bare = replace(study, paths=(replace(study.paths[0], degrees_of_freedom=None),))
    assert title in proofread(draw(bare, x=x))
