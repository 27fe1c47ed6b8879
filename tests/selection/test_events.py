import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import lars_path

from enet_path import fit_path
from enet_path.datasets import load_diabetes
from tests.synthetic import model_options, regression

ORDER = [(j, "enter") for j in (3, 9, 4, 7, 2, 10, 5, 8, 6, 1)] + [(7, "leave"), (7, "enter")]
KNOTS = [949.43526, 889.31599, 452.90097, 316.07405, 130.13085, 88.78243, 68.96522, 19.98125]
KNOTS += [5.47747, 5.08918, 2.18225, 1.31044]


def order(events):
    return [(int(event.feature[1:]) + 1, event.kind) for event in events]


def test_the_published_knots_of_least_angle_regression(real_data):
    X, y, _ = real_data("diabetes_lars")
    path = fit_path(X, y, l1_ratio=1, standardize=False)
    assert order(path.events()) == ORDER
    assert_allclose([len(y) * event.alpha for event in path.events()], KNOTS, atol=2e-5, rtol=0)
    assert (path.select(l1_norm=1000).active_set + 1).tolist() == [3, 4, 7, 9]


def test_the_shipped_diabetes_data_have_the_same_order():
    assert order(fit_path(*load_diabetes()[:2], l1_ratio=1).events()) == ORDER


@pytest.mark.parametrize("n_alphas", [2, 100])
@pytest.mark.parametrize("shape", [None, (60, 30), (25, 400)], ids=["diabetes", "tall", "wide"])
def test_the_lassos_events_are_scikit_learns_knots(shape, n_alphas):
    X, y = regression(*shape) if shape else load_diabetes()[:2]
    path = fit_path(X, y, l1_ratio=1, n_alphas=n_alphas)
    knots = lars_path((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), method="lasso")[0]
    assert_allclose(
        [event.alpha for event in path.events()], knots[knots > path.alphas[-1]], rtol=1e-6
    )


@pytest.mark.parametrize("l1_ratio", [1, 0.4])
@pytest.mark.parametrize("shape", [(80, 10), (30, 25)])
@pytest.mark.parametrize("plain", [True, False])
def test_replaying_the_events_gives_the_model_on_both_sides_of_each(shape, l1_ratio, plain, family):
    X, y = regression(*shape, family)
    options = ({} if plain else model_options(*shape)) | {"family": family, "l1_ratio": l1_ratio}
    path = fit_path(X, y, n_alphas=5, alpha_min_ratio=0.02, **options)
    events = path.events()
    assert events[0].alpha == pytest.approx(path.alpha_max)
    alphas = [event.alpha * side for event in events for side in (1 + 1e-5, 1 - 1e-5)]
    around = fit_path(X, y, alphas=[*alphas, path.alphas[-1]], tol=1e-10, **options).active_sets
    active = set(path.active_sets[0])
    for event, before, after in zip(events, around[:-1:2], around[1::2], strict=True):
        assert set(before) == active
        {"enter": active.add, "leave": active.remove}[event.kind](int(event.feature[1:]))
        assert set(after) == active
    assert set(around[-1]) == active


def test_twins_enter_together():
    X, y = regression(40, 3)
    first, second = fit_path(X[:, [0, 1, 0]], X[:, 0] + 0.1 * y, l1_ratio=0.5).events()[:2]
    assert {first.feature, second.feature} == {"x0", "x2"}
    assert first.alpha == pytest.approx(second.alpha)


def test_paths_without_events():
    X, y = regression(40, 3)
    assert fit_path(X, y, l1_ratio=0).events() == []
    assert fit_path(X, np.ones(40)).events() == []
    assert fit_path(X, y, alphas=[1e6]).events() == []
