"""The figures of one model, and the profile of a path."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from numpy.testing import assert_allclose

import enet_path
from enet_path import wording
from enet_path.families import Binomial, Poisson
from enet_path.plots import draw, draw_model
from enet_path.plots.chosen import model_at
from enet_path.plots.places import Places

REMISSION = {
    "distribution": Binomial(),
    "target": "status after twelve months of follow-up",
    "classes": np.array(["in remission", "not in remission"]),
}


@pytest.fixture
def make_model(make_study):
    """The unpenalised model, whose effects per SD are those given. Feature j has an SD of j + 1."""

    def make(effects, **described):
        study = make_study(effects, alphas=[0.0], **described)
        return model_at(study, study.paths[0], 0)

    return make


def names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def tips(drawn, ax):
    return [bar.get_xy()[2, 0] for bar in drawn(ax, "bar")]


def column(drawn, ax, heading):
    return [cell.get_text() for cell in drawn(ax, heading)]


def test_effects_are_sorted_named_and_tabulated(make_model, drawn, proofread):
    figure = draw_model(make_model([1, 0, -3, 2]))
    ax = figure.axes[0]
    assert names(ax) == ["x2", "x3", "x0"] and ax.yaxis_inverted()
    assert_allclose(tips(drawn, ax), [-3, 2, 1])
    assert column(drawn, ax, "change\nper SD") == ["−3.00", "2.00", "1.00"]
    assert column(drawn, ax, "change\nper unit") == ["−1.00", "0.500", "1.00"]
    assert "lasso, 3 of 4 features at α = 0" in proofread(figure)
    ax = draw_model(make_model([1, 3]), units="original").axes[0]
    assert_allclose(tips(drawn, ax), [1.5, 1])


@pytest.mark.parametrize("size", [1e-5, 0.1, 0.9, 2, 30])
def test_ratios_lie_at_their_ticks(make_model, drawn, proofread, size):
    figure = draw_model(make_model([size, -size / 2], distribution=Poisson()))
    proofread(figure)
    ax = figure.axes[0]
    ticks = [float(t.get_text().replace("−", "-").replace(",", "")) for t in ax.get_xticklabels()]
    assert 1 in ticks and min(ticks) < 1 < max(ticks)
    assert_allclose(np.log(ticks), ax.get_xticks(), atol=1e-4 * size)
    assert_allclose(tips(drawn, ax), [size, -size / 2])
    assert ax.get_xlabel().startswith("rate ratio for y")


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-9, 600), st.sampled_from([-1, 1]))
def test_a_written_ratio_gives_back_its_coefficient(size, sign):
    words = wording.effect_ratio(sign * size).replace("−", "-").replace(",", "")
    assert np.log(float(words)) == pytest.approx(sign * size, rel=0.06)


def test_a_ratio_too_large_for_a_double_is_written():
    assert wording.effect_ratio(1000.0) == "2.0e434"  # e^1000 = 1.97 × 10^434
    assert wording.effect_ratio(-1000.0) == "5.1e−435"


@pytest.mark.parametrize("kind", ["effects", "profile", "path", "panels", "path profile"])
def test_the_modelled_class_is_named_in_full(make_study, make_model, proofread, kind):
    if kind in ("effects", "profile"):
        figure = draw_model(make_model([2, -1], **REMISSION), kind)
    else:
        figure = draw(make_study([2, -1], cv=True, **REMISSION), kind.split()[-1])
    assert "= not in remission" in " ".join(proofread(figure)).replace("\n", " ")


def test_a_large_model_shows_its_largest_and_counts_the_rest(make_model, proofread):
    model = make_model(np.arange(1.0, 101))
    figure = draw_model(model)
    assert names(figure.axes[0]) == [f"x{j}" for j in range(99, 79, -1)]
    assert "80 more in the model, not shown" in proofread(figure)
    assert names(draw_model(model, highlight=["x3", 7]).axes[0]) == ["x7", "x3"]


def test_a_huge_unpenalised_effect_is_cut_short(make_model, drawn, proofread):
    figure = draw_model(make_model([500, 2, -1], penalty_factor=np.array([0.0, 1, 1])))
    assert figure.axes[0].get_xlim()[1] < 3
    assert {"500", "off the scale", "unpenalised"} <= set(proofread(figure))


@pytest.mark.parametrize("kind", ["effects", "profile"])
def test_empty_and_uncertified_models_say_so(make_model, proofread, kind):
    words = proofread(draw_model(make_model([0, 0])._replace(converged=False), kind))
    assert "every coefficient is zero" in words
    assert any("not converged" in each for each in words)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["effects", "profile"])
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_names_stay_text_on_the_users_axes(make_model, proofread, kind, layout):
    given_names = (r"$\frac{$", "<b>", "$x_1$")
    figure, ax = pyplot.subplots(layout=layout)
    draw_model(make_model([3, -2, 1], given_names=given_names, target="$y$"), kind, ax=ax)
    assert set(given_names) <= set(proofread(figure))


def test_a_fitted_model_shows_its_odds_ratios_and_rare_levels(drawn, proofread, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.normal(size=200), "sex": rng.choice(["F", "M"], 200)})
    X["site"] = ["rare", *rng.choice(["a", "b"], 199)]
    ill = rng.logistic(size=200) < X.dose + (X.sex == "M")
    y = pd.Series(np.where(ill, "yes", "no"), name="ill")
    path = enet_path.fit_path(X, y, family="binomial", l1_ratio=0, alphas=[1, 0.01])
    model = path.at(0.01)
    ax = model.plot(file=tmp_path / "model.svg").axes[0]
    ratios = dict(zip(names(ax), column(drawn, ax, "odds ratio\nper unit"), strict=True))
    assert set(ratios) == {"dose", "sex=M (vs F)", "site=a", "site=b", "site=rare (1 row)"}
    pair = pd.DataFrame({"dose": 0.0, "sex": ["F", "M"], "site": "a"})
    female, male = (p / (1 - p) for p in model.predict(pair))
    assert float(ratios["sex=M (vs F)"]) == pytest.approx(male / female, rel=5e-3)
    assert "site=rare (1 row)" in proofread(path.plot())
    with pytest.raises(ValueError, match="'effects', 'profile'"):
        model.plot("path")


@pytest.mark.parametrize(
    ("given_names", "features", "coordinates", "label"),
    [
        (("900 nm", "902 nm", "910 nm"), [0, 1, 2], [900, 902, 910], "position (nm)"),
        (("4000.5", "3999.5"), [1, 0], [3999.5, 4000.5], "position"),
        (("lag-1", "lag-2"), [0, 1], [1, 2], "position (lag)"),
        (("t_-1", "t_0", "t_1"), [0, 1, 2], [-1, 0, 1], "position"),
        (("chr1:5", "chr1:70"), [0, 1], [5, 70], "position (chr1)"),
        (("age", "V1", "V2", "V4"), [1, 2, 3], [1, 2, 4], "position"),
        (("g7", "g2", "g5"), [0, 1, 2], [0, 1, 2], "column position"),
        (("age", "s1", "s2"), [0, 1, 2], [0, 1, 2], "column position"),
    ],
)
def test_numbers_in_names_give_the_axis(make_study, given_names, features, coordinates, label):
    places = Places.of(make_study(np.ones(len(given_names)), given_names=given_names).description)
    assert places.features.tolist() == features
    assert places.coordinates.tolist() == coordinates
    assert places.label == label


def test_a_profile_shows_the_marked_model_above_the_path(make_study, drawn, proofread):
    given_names = ("930 nm", "920 nm", "910 nm", "age", "900 nm")
    study = make_study([3, 0, -2, 1, 0.5], alphas=[3, 1, 0], given_names=given_names)
    figure = draw(study, "profile", alpha=1)
    above, below = figure.axes
    ends = [line[1] for stems in drawn(above, "stems") for line in stems.get_segments()]
    assert_allclose(ends, [(930, 2), (910, -1)])
    (mesh,) = drawn(below, "map")
    assert_allclose(mesh.get_array(), [[0, 0, 0, 0], [0, -1, 0, 2], [0.5, -2, 0, 3]])
    assert_allclose(mesh.get_coordinates()[0, :, 0], [895, 905, 915, 925, 935])
    assert {"930 nm", "910 nm", "1 feature has no position"} <= set(proofread(figure))


def test_a_lone_feature_among_thousands_is_in_the_map(make_study, drawn):
    effects = np.zeros(20_000)
    effects[[12_345, 12_346]] = -2, 1
    (mesh,) = drawn(draw(make_study(effects, alphas=[3, 0]), "profile").axes[0], "map")
    (cell,) = np.flatnonzero(mesh.get_array()[1])
    left, right = mesh.get_coordinates()[0, cell : cell + 2, 0]
    assert mesh.get_array()[1, cell] == pytest.approx(-2) and left < 12_345 < right


def test_crowded_peaks_are_named_apart(make_model, drawn, proofread):
    effects = np.random.default_rng(0).normal(size=3000)
    figure = draw_model(make_model(effects), "profile")
    assert {f"x{effects.argmax()}", f"x{effects.argmin()}"} <= set(proofread(figure))
    ends = [line[1, 1] for each in drawn(figure.axes[0], "stems") for line in each.get_segments()]
    assert_allclose([min(ends), max(ends)], [effects.min(), effects.max()])


def test_a_ratio_near_one_is_spelt_out_and_explained(make_study, proofread):
    study = replace(make_study(ratios=(0.9999999, 0.5), cv=True), response_scale=1e7)
    for kind in "path", "panels", "loss", "active", "profile", "optimality":
        options = {} if kind in ("panels", "loss") else {"l1_ratio": "balanced"}
        words = " ".join(proofread(draw(study, kind, **options)))
        assert "0.9999999" in words and "half-way for this y" in words


def test_a_profile_names_what_is_highlighted(make_study, drawn):
    study = make_study(cv=True)
    ax = draw(study, "profile", highlight=["x4", "x29"]).axes[0]
    assert [name.get_text() for name in drawn(ax, "peak")] == ["x4", "x29"]
    with pytest.raises(ValueError, match="give an alpha too"):
        draw(make_study(), "profile", highlight="x4")
