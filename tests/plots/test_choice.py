"""Cross-validated figures are scaled to the range in which the choice is made."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import enet_path
from enet_path import effects
from enet_path.palette import PALETTE
from enet_path.plots import draw
from tests.plots.conftest import KINDS


def with_curves(study, **changes):
    return replace(study, curves=tuple(replace(curve, **changes) for curve in study.curves))


def share(ax, x=0, y=0):
    """How far across and up the panel a point lies."""
    return (ax.transData + ax.transAxes.inverted()).transform((x, y))


def test_the_band_at_the_minimum_is_legible_after_a_long_fall(make_study, proofread):
    study = make_study(cv=True)
    study.curves[0].mean_loss[:] **= 8  # From 256 to 1 ± 0.1.
    figure = draw(study)
    assert "↑ starts at 256" in proofread(figure)
    low, high = (share(figure.axes[1], 1, loss)[1] for loss in (0.9, 1.1))
    assert low > 0 and high - low > 0.25


@pytest.mark.parametrize(
    ("metric", "name"),
    [("1 − AUC", "AUC"), ("1 − concordance", "concordance"), ("error rate", "accuracy")],
)
def test_scores_are_shown_as_readers_know_them(make_study, drawn, proofread, metric, name):
    losses = 0.01 + 0.49 * np.linspace(-1, 1, 41) ** 2
    study = make_study(ratios=(1.0, 0.5), cv=True)
    study = with_curves(study, metric=metric, mean_loss=losses, standard_error=np.full(41, 0.005))
    ax = draw(study, "loss", l1_ratio=1, trim=False).axes[0]
    assert ax.get_ylabel().endswith(name) and ax.get_yscale() == "linear"
    assert_allclose(drawn(ax, "loss")[0].get_ydata(), 1 - losses)
    assert drawn(ax, "ceiling")[0].get_ydata()[0] == pytest.approx(0.985)
    assert drawn(ax, "maximum")
    figure = draw(study, "loss")
    assert f"held-out {name}" in proofread(figure)
    assert_allclose(drawn(figure.axes[1], "bests")[0].get_xdata(), 0.99)


def test_ratios_are_told_apart_near_their_minima(make_study, drawn, proofread):
    study = make_study(ratios=(1.0, 0.5, 0.0), cv=True)
    for curve in study.curves:
        curve.mean_loss[:5] = 1000
    figure = draw(study, "loss")
    assert {"1.000", "0.980", "0.960"} <= set(proofread(figure))
    assert_allclose(drawn(figure.axes[1], "bests")[0].get_xdata(), [1, 0.98, 0.96])
    colours = [mesh.get_facecolor()[20] for mesh in figure.axes[0].collections]
    assert np.abs(np.diff(colours, axis=0)).sum(axis=1).min() > 0.1


def test_panels_of_collinear_spectra_are_scaled_to_the_choice(drawn):
    rng = np.random.default_rng(0)
    bands = np.exp(-(((np.linspace(0, 1, 30) - rng.random((4, 1))) / 0.2) ** 2))
    amounts = rng.normal(size=(45, 4))
    X = amounts @ bands + 1e-3 * rng.normal(size=(45, 30))
    y = amounts[:, 0] + 0.1 * rng.normal(size=45)
    cv = enet_path.cross_validate(X, y, l1_ratio=[1, 0], folds=3, alphas=np.geomspace(1, 1e-8, 60))
    for ax in cv.plot("panels").axes:
        assert 0.2 < share(ax, drawn(ax, "one standard error")[0].get_xdata()[0])[0] < 0.8
    chosen = np.abs(cv[1].select("min").standardized_coef).max()
    trimmed, whole = (np.abs(cv.plot("panels", trim=t).axes[0].get_ylim()).max() for t in (1, 0))
    assert trimmed < 3 * chosen and whole > 10 * chosen


def test_panels_of_separable_classes_leave_room_beside_the_choice(drawn):
    rng = np.random.default_rng(0)
    y = np.arange(30) % 2
    X = rng.normal(size=(30, 8)) + 4 * y[:, None]
    grid = {"l1_ratio": [0.5, 0.1], "alphas": np.geomspace(0.5, 1e-7, 30)}
    cv = enet_path.cross_validate(X, y, family="binomial", folds=3, **grid)
    for ax in cv.plot("panels").axes:
        assert 0.3 < share(ax, drawn(ax, "one standard error")[0].get_xdata()[0])[0] < 0.85


def test_active_sets_put_the_chosen_first(make_study, drawn):
    coefs = np.zeros((3, 60))
    coefs[1, :40], coefs[2, 57:] = 1, 1
    study = make_study(np.ones(60), alphas=[3, 2, 1])
    study = replace(study, paths=(replace(study.paths[0], sparse_coefs=sparse.csr_array(coefs)),))
    ax = draw(study, "active", alpha=1).axes[0]
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert set(names[:3]) == {"x57", "x58", "x59"} and len(names) == 30
    assert drawn(ax, "divider")[0].get_ydata()[0] == 2.5
    assert len(draw(study, "active", alpha=2).axes[0].get_yticks()) == 40


@pytest.mark.parametrize("kind", ["path", "panels"])
def test_a_huge_unpenalised_curve_leaves_the_scale(make_study, proofread, kind):
    study = make_study([-900, 3, -2], alphas=[3, 1, 0], penalty_factor=np.array([0.0, 1, 1]))
    figure = draw(study, kind)
    assert "x0 ↓ −900" in proofread(figure)
    low, high = figure.axes[0].get_ylim()
    assert -3 < low < -2 and 3 < high < 4
    assert draw(study, kind, highlight=0).axes[0].get_ylim()[0] < -900


@pytest.mark.parametrize("cv", [False, True])
def test_notes_keep_clear_of_the_lowest_name(make_study, cv):
    figure = draw(make_study(-np.linspace(3, 2.9, 15), cv=cv))
    figure.draw_without_rendering()
    names, key = figure.axes[0].artists[0], figure.axes[-1].artists[-1]
    assert (names.get_window_extent().y0 - key.get_window_extent().y1) * 72 / figure.dpi > 10


@pytest.mark.parametrize("kind", ["path", "panels", "loss", "active", "profile"])
def test_a_minimum_at_the_grids_end_is_pointed_out(make_study, proofread, kind):
    study = make_study([3, 2], ratios=(1.0, 0.5), cv=True)
    falling = with_curves(study, mean_loss=np.linspace(2, 1, 41))
    for each, said in (study, False), (falling, True):
        words = " ".join(proofread(draw(each, kind))).replace("\n", " ")
        assert ("the minimum is at the grid's last point" in words) == said


def test_a_mark_at_the_grids_end_is_inside_the_panel(make_study):
    figure = draw(with_curves(make_study(cv=True), mean_loss=np.linspace(2, 1, 41)))
    assert all(0.95 < share(ax, 0.03)[0] < 0.99 for ax in figure.axes)
    assert figure.axes[0].child_axes[0].get_xlim() == figure.axes[0].get_xlim()


def test_nothing_lies_beyond_a_minimum_at_zero(make_study):
    study = with_curves(make_study(alphas=[2, 1, 0], cv=True), mean_loss=np.array([3.0, 2, 1]))
    assert not effects.ends_at_minimum(study.paths[0], study.curves[0])


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_one_split_has_a_minimum_and_no_standard_error(make_study, proofread, kind):
    study = make_study([3, 2], ratios=(1.0, 0.5), cv=True)
    words = " ".join(proofread(draw(with_curves(study, standard_error=np.full(41, np.nan)), kind)))
    assert "minimum" in words and "standard" not in words and "nan" not in words


@pytest.mark.parametrize("cv", [False, True])
def test_the_explorer_gets_the_default_figures_colours(make_study, drawn, cv):
    study = make_study(ratios=(1.0, 0.5), cv=cv)
    lines = drawn(draw(study).axes[0], "feature")
    expected = zip(effects.named_features(study), PALETTE, strict=True)
    assert {c.get_label(): c.get_color() for c in lines} == {f"x{j}": c for j, c in expected}


def test_a_relaxed_choice_says_so(proofread):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 20))
    y = 3 * X[:, 0] - 2 * X[:, 1] + rng.normal(size=60)
    cv = enet_path.cross_validate(X, y, l1_ratio=1, folds=3, n_alphas=20, relax=True)
    assert "relaxed with gamma = 0" in cv.select().plot().axes[0].get_title("left")
    words = " ".join(proofread(cv.plot("profile")))
    assert "before relaxing" in words and "one standard error\nrelaxed with γ = 0" in words
    proofread(cv.plot())
