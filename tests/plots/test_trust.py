"""Figures of assessments, stability selection and relaxed losses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from enet_path import cross_validate, fit_path, stability_selection

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 30))
Y = X[:, :3] @ [2, -1.5, 1] + rng.normal(size=300)


def classified(count):
    """Return a model, and labels that are long enough to need turning."""
    scores = 2 * X[:, :count] + np.random.default_rng(count).gumbel(size=(300, count))
    y = np.array([f"diagnosis {c:02}" for c in scores.argmax(axis=1)])
    family = "binomial" if count == 2 else "multinomial"
    return fit_path(X, y, family=family, alphas=[0.05]).at(0.05), y


@pytest.mark.parametrize("count", [2, 4, 14])
def test_confusion_and_roc_are_scikit_learns(drawn, proofread, count):
    model, y = classified(count)
    report = model.assess(X, y)
    proofread(report.plot())
    proofread(figure := report.plot("confusion"))
    table = np.zeros((count, count))
    for cell in drawn(figure.axes[0], "cell"):
        table[cell.get_position()[::-1]] = int(cell.get_text())
    assert_array_equal(table, metrics.confusion_matrix(y, model.predict(X, "class")))

    proofread(figure := report.plot("roc"))
    chances = model.predict(X).reshape(len(X), -1).T
    lines = drawn(figure.axes[0], "roc")
    for line, name, own in zip(lines, model.classes[-len(chances) :], chances, strict=True):
        expected = metrics.roc_curve(y == name, own, drop_intermediate=False)[:2]
        assert_allclose(line.get_data(), expected, atol=1e-12)


def test_weighted_rows_are_confused_in_percent(drawn):
    (model, y), weights = classified(2), np.arange(300.0)
    (ax,) = model.assess(X, y, weights).plot("confusion").axes
    guesses = model.predict(X, "class")
    shares = metrics.confusion_matrix(y, guesses, sample_weight=weights, normalize="true")
    assert [int(cell.get_text()) for cell in drawn(ax, "cell")] == list((100 * shares).round().flat)
    assert "%" in ax.get_xlabel()


@pytest.mark.parametrize("count", [2, 4])
def test_calibration_and_its_intervals(drawn, count):
    model, y = classified(count)
    (ax,) = model.assess(X, y).plot("calibration").axes
    chances, holds = model.predict(X), y == model.classes[1]
    if count > 2:
        chances, holds = chances.max(axis=1), y == model.predict(X, "class")
    shares, means = calibration_curve(holds, chances, n_bins=10, strategy="quantile")
    assert_allclose(drawn(ax, "bins")[0].get_data(), [means, shares])
    limits = [stats.binomtest(round(30 * s), 30).proportion_ci(method="wilson") for s in shares]
    assert_allclose(np.array(drawn(ax, "intervals")[0].get_segments())[..., 1], limits, atol=1e-4)


@pytest.mark.parametrize("kind", ["calibration", "roc", "confusion"])
def test_new_rows_of_one_class(proofread, kind):
    model, y = classified(2)
    rows = y == y[0]
    words = proofread(model.assess(X[rows], y[rows]).plot(kind))
    assert ("AUC undefined" in words) == (kind == "roc")


@pytest.mark.parametrize(
    ("family", "y", "scale"),
    [("gaussian", 1e6 * Y, "linear"), ("gamma", np.exp(Y), "log"), ("poisson", Y > 0, "linear")],
    ids=["gaussian", "gamma", "poisson"],
)
def test_numbers(drawn, proofread, family, y, scale):
    model = fit_path(X, y, family=family, l1_ratio=1, alphas=[0.05]).at(0.05)
    report = model.assess(X, y)
    proofread(figure := report.plot())
    assert figure.axes[0].get_xscale() == scale
    proofread(figure := report.plot("calibration"))
    means = y[np.argsort(model.predict(X))].reshape(10, -1).mean(axis=1)
    assert_allclose(drawn(figure.axes[0], "bins")[0].get_ydata(), means)
    with pytest.raises(ValueError, match="no 'roc' figure, only 'predictions', 'calibration'"):
        report.plot("roc")


def test_each_response_is_assessed_in_a_panel(drawn, proofread):
    both = np.c_[Y, 100 * X[:, 5]]
    model = fit_path(X, both, alphas=[0.1]).at(0.1)
    proofread(figure := model.assess(X, both).plot())
    dots = drawn(figure.axes[1], "rows")[0].get_offsets()
    assert_allclose(dots, np.c_[model.predict(X)[:, 1], both[:, 1]])


def test_stability_names_the_stable_and_the_runners_up(drawn, proofread):
    stable = stability_selection(X, Y, l1_ratio=1, n_subsamples=10, penalty_factor={"x0": 0})
    assert stable.select() == ["x1", "x2"]
    words = proofread(figure := stable.plot())
    assert {"x1 (stable)", "x2 (stable)", "2 features stable", "unpenalised"} <= set(words)
    assert not any("x0" in each for each in words)
    assert figure.axes[0].get_xlim()[1] > stable.alphas[-1]
    assert drawn(figure.axes[0], "threshold")[0].get_ydata()[0] == 0.75
    (line,) = drawn(stable.plot(highlight="x9", trim=False).axes[0], "feature")
    assert_array_equal(np.nan_to_num(line.get_ydata()), stable.frequencies[:, 9])
    assert "no feature is stable" in proofread(stable.plot(expected_false=0))
    assert "x0" in proofread(stable.plot("path"))
    with pytest.raises(ValueError, match="kind must be one of 'stability', 'path'"):
        stable.plot("roc")


def test_stability_of_groups(drawn, proofread):
    groups = {"pair": ["x1", "x2"]}
    stable = stability_selection(X, Y, l1_ratio=1, n_subsamples=10, feature_groups=groups)
    assert "pair (stable, 2 features)" in proofread(stable.plot(expected_false=2))
    (line,) = drawn(stable.plot(highlight="pair", trim=False).axes[0], "feature")
    assert_array_equal(np.nan_to_num(line.get_ydata()), stable.frequencies[:, 1])


def test_relaxed_losses_lie_between_the_best_and_the_plain_ones(drawn, proofread):
    options = {"l1_ratio": 1, "folds": 3, "n_alphas": 20}
    relaxed, plain = cross_validate(X, Y, relax=True, **options), cross_validate(X, Y, **options)
    figure = relaxed.plot("loss")
    assert {"γ = 0, refitted", "γ = 0.5", "γ = 1, not relaxed"} <= set(proofread(figure))
    losses = np.array([line.get_ydata() for line in drawn(figure.axes[0], "gamma")])
    assert_allclose(losses[-1], plain.mean_loss, rtol=1e-5)
    assert_allclose(losses.min(axis=0), relaxed.mean_loss)
    assert "paths before relaxing" in proofread(relaxed.plot())
