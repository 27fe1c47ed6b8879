"""What the figures draw is what the result holds."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path.families import Binomial, Gaussian, Poisson
from enet_path.plots import draw
from enet_path.records import Column, Columns
from tests.plots.conftest import KINDS


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def curves(ax):
    return {line.get_label(): line for line in drawn(ax, "feature")}


def ruled(ax, gid):
    return drawn(ax, gid)[0].get_xdata()[0]


def edited(study, **changes):
    return replace(study, paths=(replace(study.paths[0], **changes),))


@pytest.mark.parametrize(("units", "sd"), [("sd", 1), ("original", 2)])
def test_curves_are_the_coefficients(make_study, units, sd):
    ax = draw(make_study([3, -2]), units=units).axes[0]
    alphas, heights = curves(ax)["x1"].get_data()
    assert_allclose(np.nan_to_num(heights), -np.maximum(2 - alphas, 0) / sd)
    assert ax.get_xscale() == "log"
    assert_allclose(ax.get_xlim(), (3, 0.03))


@pytest.mark.parametrize(
    ("x", "expected"),
    [("l1_norm", [0, 0.5, 3, 5]), ("df", [0, 1, 2, 2]), ("deviance", np.r_[0, 2.75, 11, 13] / 14)],
)
def test_other_horizontal_axes(make_study, proofread, x, expected):
    figure = draw(make_study([3, -2], alphas=[3, 2.5, 1, 0]), x=x, alpha=1)
    assert_allclose(curves(figure.axes[0])["x0"].get_xdata(), expected)
    assert ruled(figure.axes[0], "chosen") == pytest.approx(expected[2])
    assert "chosen\nα = 1, 2 features" in proofread(figure)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0])
def test_top_axis_gives_the_size_right_above_its_alpha(make_study, l1_ratio):
    figure = draw(make_study([3, 2, 1, 0.5], ratios=[l1_ratio]))
    figure.draw_without_rendering()
    ax, top = figure.axes[0], figure.axes[0].child_axes[0]
    assert len(top.get_xticks()) >= 4
    for tick, label in zip(top.get_xticks(), top.get_xticklabels(), strict=True):
        alpha = ax.transData.inverted().transform(top.transData.transform((tick, 0)))[0]
        size = np.sum(np.array([3, 2, 1, 0.5]) > alpha + 1e-9) if l1_ratio else 4 / (1 + alpha)
        assert float(label.get_text()) == pytest.approx(size, abs=0.051)


def test_features_are_ranked_at_the_chosen_alpha_or_else_by_peak(make_study):
    coefs = sparse.csr_array([[0, 0, 0], [0.5, 0.5, 0], [9, 0, 0], [0, 0, 2]])
    study = edited(make_study([1, 1, 1], alphas=[4, 3, 2, 1]), sparse_coefs=coefs)
    assert list(curves(draw(study, n_labels=1).axes[0])) == ["x0"]
    assert list(curves(draw(study, n_labels=1, alpha=3).axes[0])) == ["x1"]


def test_the_rest_are_grey_and_counted(make_study, proofread):
    figure = draw(make_study(np.r_[np.linspace(3, 1, 94), np.zeros(1906)]))
    assert len(curves(figure.axes[0])) == 10
    assert len(drawn(figure.axes[0], "others")[0].get_paths()) == 84
    assert {"84 others", "1,906 never enter"} <= set(proofread(figure))


def test_thousands_get_an_envelope_and_only_their_lines_are_rasterised(make_study):
    effects = np.random.default_rng(0).normal(size=5000)
    ax = draw(make_study(effects, ratios=[0.0])).axes[0]
    (others,), (envelope,) = drawn(ax, "others"), drawn(ax, "envelope")
    assert len(others.get_paths()) == 300
    assert [artist for artist in ax.get_children() if artist.get_rasterized()] == [others]
    rest = effects[np.argsort(np.abs(effects))[:-10]] / 1.3
    heights = envelope.get_paths()[0].vertices[:, 1]
    assert_allclose([heights.min(), heights.max()], [rest.min(), rest.max()])


@pytest.mark.parametrize("kind", ["path", "panels", "active"])
def test_sparse_coefficients_stay_sparse(make_study, kind):
    p, alphas = 200_000, np.geomspace(3, 0.03, 100)
    study = make_study(alphas=alphas, feature_sds=np.ones(p), penalty_factor=np.ones(p))
    study.paths[0].sparse_coefs.resize((100, p))
    tracemalloc.start()
    draw(study, kind, x="l1_norm")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * p * 8 / 5


def test_highlight_takes_names_positions_and_categories(make_study):
    study = make_study(
        [3, 2, 1, 0],
        given_names=("age", "site=a", "site=b", "noise"),
        columns=Columns(("age", "site", "noise"), {1: Column("site", "categorical", ("a", "b"))}),
    )
    assert list(curves(draw(study, highlight="age").axes[0])) == ["age"]
    named = curves(draw(study, highlight=[3, "site", "noise"]).axes[0])
    assert list(named) == ["noise", "site=a", "site=b"]


def test_unpenalised_are_dashed_and_unconverged_are_crossed(make_study, proofread):
    study = make_study([3, 2], cv=True, penalty_factor=np.array([0.0, 1.0]))
    figure = draw(edited(study, converged=np.arange(41) != 39))
    assert [line.is_dashed() for line in curves(figure.axes[0]).values()] == [True, False]
    for ax in figure.axes:
        assert drawn(ax, "unconverged")[0].get_xdata() == [study.paths[0].alphas[39]]
    assert {"unpenalised", "not converged"} <= set(proofread(figure))


def test_both_panels_mark_the_choices_at_the_same_place(make_study):
    study = make_study(cv=True)
    alphas, figure = study.paths[0].alphas, draw(study)
    figure.draw_without_rendering()
    # The valley is 1 + ((k - 20) / 20)², and within 0.1 of its floor from k = 14.
    for gid, point in ("one standard error", 14), ("minimum", 20):
        assert [ruled(ax, gid) for ax in figure.axes] == [alphas[point]] * 2
        above, below = (ax.transData.transform((alphas[point], 0))[0] for ax in figure.axes)
        assert above == pytest.approx(below)
    zone = drawn(figure.axes[1], "zone")[0].get_bbox()
    assert_allclose(zone.intervalx, alphas[[14, 20]])
    assert alphas[-1] < figure.axes[0].get_xlim()[1] < alphas[20]
    whole = draw(study, trim=False).axes[1]
    assert_allclose(drawn(whole, "loss")[0].get_data(), [alphas, study.curves[0].mean_loss])


def test_several_ratios_show_the_overall_choice(make_study):
    study = make_study(ratios=(0.5, 1.0, 0.0), cv=True)
    index, point = study.one_standard_error
    assert point != study.curves[index].one_standard_error
    assert ruled(draw(study).axes[0], "one standard error") == study.paths[index].alphas[point]
    assert draw(study, l1_ratio=0).axes[1].get_xlabel().endswith("ridge")


def test_panels_run_from_lasso_to_ridge_with_shared_colours_and_axis(make_study):
    axes = draw(make_study(ratios=(0.0, 1.0, 0.5))).axes
    assert [ax.get_title() for ax in axes] == ["lasso", "elastic net, r = 0.5", "ridge"]
    colours = [{name: line.get_color() for name, line in curves(ax).items()} for ax in axes]
    assert colours[0] == colours[1] == colours[2]
    assert len(set(colours[0].values())) == 10
    assert len({ax.get_xlim() for ax in axes}) == 1


def test_loss_map_outlines_the_points_within_one_standard_error(make_study):
    study = make_study(ratios=(1.0, 0.0), cv=True)
    ax = draw(study, "loss").axes[0]
    for box, path, curve in zip(drawn(ax, "within"), study.paths, study.curves, strict=True):
        left, right = box.get_bbox().intervalx
        inside = (path.alphas < left) & (path.alphas > right)
        assert inside.tolist() == (curve.mean_loss <= 0.98 + 0.1).tolist()
    assert_allclose(np.ravel(drawn(ax, "minimum")[0].get_data()), [study.paths[1].alphas[20], 1])


@pytest.mark.parametrize("kind", ["path", "loss"])
def test_an_overflowing_loss_does_not_flatten_the_curve(make_study, proofread, kind):
    study = make_study(ratios=(1.0, 0.5), cv=True)
    for curve in study.curves:
        curve.mean_loss[-3:] = 1e9, 1e200, np.inf
        curve.standard_error[-1] = np.nan
    figure = draw(study, kind, **({"trim": False} if kind == "path" else {}))
    proofread(figure)
    assert max(figure.axes[-1].get_ylim()) < 10


def test_active_sets_show_entry_order_gaps_and_signs(make_study):
    coefs = sparse.csr_array([[0, 0, 0], [0, 1, 0], [2, 0, 0], [3, -1, 0]], dtype=float)
    study = edited(make_study([1, 1, 1], alphas=[1000, 100, 10, 1]), sparse_coefs=coefs)
    ax = draw(study, "active").axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x1", "x0"]

    def bars(sign):
        boxes = [bar.get_extents() for bar in drawn(ax, sign)[0].get_paths()]
        return [(box.intervaly.mean(), *np.log10(box.intervalx)) for box in boxes]

    assert_allclose(bars("positive"), [(0, 1.5, 2.5), (1, 0, 1.5)], atol=1e-9)
    assert_allclose(bars("negative"), [(0, 0, 0.5)], atol=1e-9)


def test_optimality_shows_every_point(make_study, proofread):
    study = edited(
        make_study(alphas=[3, 2, 1]),
        kkt_residuals=np.array([0, 1e-9, 1e-3]),
        converged=np.array([True, True, False]),
    )
    figure = draw(study, "optimality")
    ax = figure.axes[0]
    assert_allclose(drawn(ax, "threshold")[0].get_ydata(), [3e-6, 2e-6, 1e-6])
    assert drawn(ax, "exactly zero")[0].get_xdata() == [3]
    assert drawn(ax, "residual")[0].get_xydata().tolist() == [[2, 1e-9]]
    assert drawn(ax, "unconverged")[0].get_xydata().tolist() == [[1, 1e-3]]
    assert "lasso\n2 of 3 points converged" in proofread(figure)


@pytest.mark.parametrize(
    ("family", "vertical", "horizontal"),
    [
        (Gaussian(), "change in ill\n", "variance explained (R²)"),
        (Binomial(), "change in log-odds of ill = yes\n", "deviance explained"),
        (Poisson(), "change in log-mean of ill\n", "deviance explained"),
    ],
)
def test_axes_are_worded_for_the_family(make_study, family, vertical, horizontal):
    study = make_study(
        distribution=family, target="ill", classes=np.array(["no", "yes"])[: family.n_classes]
    )
    ax = draw(study, x="deviance").axes[0]
    assert ax.get_ylabel().startswith(vertical)
    assert ax.get_xlabel().startswith(horizontal)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "pie"}, "kind must be one of"),
        ({"kind": "loss"}, "cross_validate"),
        ({"x": "lambda"}, "x must be one of"),
        ({"units": "raw"}, "units must be"),
        ({"l1_ratio": 0.3}, "this result has 1"),
        ({"alpha": 50}, "run from 3 to 0.03"),
        ({"alpha": "1se"}, "alpha must be a number"),
        ({"highlight": "x29z"}, "did you mean 'x29'"),
        ({"highlight": [30]}, "from 0 to 29"),
        ({"highlight": [True]}, "names or positions"),
        ({"n_labels": -1}, "n_labels"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"ax": "left"}, "matplotlib Axes"),
        ({"file": "figure.docx"}, "must end in"),
    ],
)
def test_bad_options_are_named_and_leave_no_figure_open(make_study, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(make_study(), **options)
    assert not pyplot.get_fignums()


def test_one_axes_for_each_panel(make_study):
    figure, axes = pyplot.subplots(2, sharex=True)
    assert draw(make_study(cv=True), ax=axes).axes == list(axes)
    assert drawn(axes[0], "feature") and drawn(axes[1], "loss")
    with pytest.raises(ValueError, match="3 panel"):
        draw(make_study(ratios=(1, 0.5, 0)), ax=figure.axes)


@pytest.mark.parametrize("kind", KINDS)
def test_saving_leaves_pyplot_and_the_style_alone(make_study, tmp_path, kind):
    study, style = make_study(ratios=(1.0, 0.0), cv=True), dict(mpl.rcParams)
    draw(study, kind, file=tmp_path / "figure.pdf").savefig(tmp_path / "figure.svg")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
    assert dict(mpl.rcParams) == style
    assert not pyplot.get_fignums()


def test_points_that_met_only_the_rounding_floor_stand_out(make_study):
    study = edited(make_study(alphas=[3, 2, 1]), at_floor=np.array([False, False, True]))
    ax = draw(study, "optimality").axes[0]
    assert drawn(ax, "at the rounding floor")[0].get_xdata() == [1]
    assert drawn(ax, "residual")[0].get_xdata() == [2]


def test_importing_the_package_does_not_import_matplotlib():
    code = "import sys, enet_path.plots; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_loss_that_falls_steeply_gets_a_log_scale(make_study, proofread):
    study = make_study(cv=True)
    study.curves[0].mean_loss[:] **= 8
    figure = draw(study, trim=False)
    proofread(figure)
    low, high = figure.axes[1].get_ylim()
    assert figure.axes[1].get_yscale() == "log"
    assert 0 < low < 0.9 and 256 < high < 400


@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1.2e5, 1e12])
def test_the_colour_bar_is_readable_in_any_units(make_study, proofread, scale):
    study = make_study(ratios=(1.0, 0.5), cv=True)
    for curve in study.curves:
        curve.mean_loss[:] *= scale
        curve.standard_error[:] *= scale
    figure = draw(study, "loss")
    proofread(figure)
    assert len(figure.axes[0].child_axes[0].get_xticks()) >= 4
