"""Figures of several classes or responses, and of groups of features."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from enet_path import cross_validate, fit_path
from enet_path.plots import KINDS

NAMES = [f"gene {j}" for j in range(12)]
GROUPS = {"kinases": NAMES[:3], "receptors": NAMES[3:7]}
CLASSES = ["benign", "$in situ$", "invasive"]


def planted(count, n=120):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 12)) * np.arange(1, 13)
    slopes = rng.normal(size=(12, count)) * 0.7 ** np.arange(12)[:, None]
    return X, 2 * X / X.std(axis=0) @ slopes + rng.gumbel(size=(n, count))


def chosen(y, **options):
    X = planted(1)[0]
    return cross_validate(X, y, l1_ratio=1, folds=3, n_alphas=20, feature_names=NAMES, **options)


@pytest.fixture(scope="module")
def fits():
    Y = planted(3)[1]
    labels = np.array(CLASSES)[Y.argmax(axis=1)]
    table = pd.DataFrame(Y * [1, 1, 30], columns=["fat", "water", "energy"])
    return {
        "classes": chosen(labels, family="multinomial"),
        "responses": chosen(table, joint=False),
        "groups": chosen(Y[:, 0], feature_groups=GROUPS),
        "both": chosen(table, feature_groups=GROUPS),
    }


def curves(ax):
    lines = (line for line in ax.lines if line.get_gid() == "feature")
    return {line.get_label(): np.nan_to_num(line.get_ydata()) for line in lines}


def per_sd(cv):
    return cv.path.coefs * planted(1)[0].std(axis=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["classes", "both"])
def test_every_kind_is_legible(fits, proofread, name, kind):
    words = proofread(fits[name].plot(kind))
    assert any("α" in each or "explained" in each for each in words)


@pytest.mark.parametrize("name", ["classes", "responses"])
def test_a_feature_is_drawn_as_its_norm(fits, name):
    figure = fits[name].plot(trim=False, highlight=NAMES)
    norms = np.linalg.norm(per_sd(fits[name]), axis=1)
    assert_allclose(list(curves(figure.axes[0]).values()), norms.T)
    assert f"norm over the 3 {name}" in figure.axes[0].get_ylabel()


def test_each_panel_names_its_own_largest_in_a_colour_that_they_keep(fits):
    cv, colours = fits["classes"], {}
    axes = cv.plot("outputs", trim=False, n_labels=3).axes
    assert [ax.get_title("left") for ax in axes] == sorted(CLASSES)
    for c, ax in enumerate(axes):
        largest = np.argsort(-np.abs(cv.select().standardized_coef[c]))[:3]
        assert set(curves(ax)) == {NAMES[j] for j in largest}
        for j in largest:
            assert_allclose(curves(ax)[NAMES[j]], per_sd(cv)[:, c, j])
        own = {line.get_label(): line.get_color() for line in ax.lines if line.get_label() in NAMES}
        assert len(set(own.values())) == 3
        assert all(colours.setdefault(name, shade) == shade for name, shade in own.items())


def test_one_output_by_name_or_position(fits):
    cv = fits["responses"]
    for output in "water", 1:
        ax = cv.plot(output=output, trim=False, highlight=NAMES).axes[0]
        assert_allclose(list(curves(ax).values()), per_sd(cv)[:, 1].T)
        assert ax.get_ylabel().startswith("change in water")
    axes = cv.plot("outputs", output=["energy", 0]).axes
    assert [ax.get_title("left") for ax in axes] == ["energy", "fat"]


def test_a_number_is_a_class_label_and_never_a_position():
    X, Y = planted(3)
    path = fit_path(X, Y.argmax(axis=1) + 1, family="multinomial", n_alphas=5)
    ax = path.plot(output=1, units="original", highlight=0).axes[0]
    assert_allclose(curves(ax)["x0"], path.coefs[:, 0, 0])
    with pytest.raises(ValueError, match="one class of '1', '2', '3', not 0"):
        path.plot(output=0)


@pytest.mark.parametrize("name", ["groups", "both"])
def test_a_group_is_one_curve(fits, name):
    cv = fits[name]
    drawn = curves(cv.plot(trim=False, highlight=["kinases", "gene 4"]).axes[0])
    squares = per_sd(cv).reshape(len(cv.alphas), -1, 12) ** 2
    assert_allclose(drawn["kinases (3 features)"] ** 2, squares[..., :3].sum(axis=(1, 2)))
    assert_allclose(drawn["receptors (4 features)"] ** 2, squares[..., 3:7].sum(axis=(1, 2)))
    assert list(curves(cv.plot(by="feature", highlight="kinases").axes[0])) == NAMES[:3]


def test_a_feature_by_itself_keeps_its_sign_among_groups(fits, proofread):
    cv, alone = fits["groups"], NAMES[7:]
    expected = per_sd(cv)[:, 7:].T
    assert expected.min() < 0 < expected.max()
    drawn = curves(cv.plot(trim=False, highlight=alone).axes[0])
    assert_allclose([drawn[name] for name in alone], expected)
    assert {"negative", "group in the model"} <= set(proofread(cv.plot("active")))
    joined = curves(fits["both"].plot(trim=False, highlight=alone).axes[0])
    assert min(map(min, joined.values())) == 0


def test_a_column_of_two_levels_is_named_by_its_level_among_groups():
    X, Y = planted(1)
    table = pd.DataFrame({"sex": np.where(X[:, 0] > 0, "m", "f"), "site": list("abc") * 40})
    path = fit_path(table, Y[:, 0], feature_groups="columns", n_alphas=5)
    assert set(curves(path.plot().axes[0])) == {"sex=m", "site (3 features)"}


def tips(drawn, ax):
    return [bar.get_xy()[2, 0] for bar in drawn(ax, "bar")]


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_a_grouped_model_names_its_groups(fits, drawn, proofread):
    model = fits["groups"].select("min")
    assert "gene 0 (kinases)" in proofread(model.plot())
    (ax,) = model.plot(by="group").axes
    norm = np.linalg.norm(model.standardized_coef[:3])
    assert tips(drawn, ax)[rows(ax).index("kinases (3 features)")] == pytest.approx(norm)


@pytest.mark.parametrize("name", ["classes", "responses"])
def test_a_model_has_bars_for_each_output(fits, drawn, proofread, name):
    model = fits[name].select("min")
    figure = model.plot(units="original", highlight=NAMES)
    assert set(model.output_names) <= set(proofread(figure))
    order = [NAMES.index(row) for row in rows(figure.axes[0])]
    assert_allclose([tips(drawn, ax) for ax in figure.axes], model.coef[:, order])
    assert len({ax.get_xlim() for ax in figure.axes}) == (1 if name == "classes" else 3)
    (ax,) = model.plot(output=model.output_names[2], units="original").axes
    assert_allclose(sorted(tips(drawn, ax)), np.sort(model.coef[2][model.coef[2] != 0]))
    proofread(model.plot("profile"))


def test_many_outputs(drawn, proofread):
    X, Y = planted(23)
    table = pd.DataFrame(Y, columns=[f"metabolite {c}" for c in range(23)])
    path = fit_path(X, table, l1_ratio=1, n_alphas=10, feature_names=NAMES)
    assert "3 responses not shown" in proofread(path.plot("outputs"))
    model = path.at(path.alphas[5])
    assert any("more in the model" in words for words in proofread(model.plot(n_labels=5)))
    proofread(figure := model.plot())
    order = [NAMES.index(row) for row in rows(figure.axes[0])]
    assert_allclose(drawn(figure.axes[0], "cells")[0].get_array(), model.standardized_coef.T[order])


@pytest.mark.parametrize("count", [2, 7])
def test_an_empty_model(proofread, count):
    path = fit_path(*planted(count), l1_ratio=1, alphas=[1e3])
    for figure in path.plot("outputs"), path.at(1e3).plot():
        assert "every coefficient is zero" in proofread(figure)


def test_a_grid_of_one_alpha_and_zero_has_no_tick_twice(proofread):
    figure = fit_path(*planted(2), alphas=[1, 0]).plot("outputs")
    proofread(figure)
    assert list(figure.axes[0].get_xticks()) == pytest.approx([0, 1])


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_panels_on_the_users_axes(fits, proofread, layout):
    figure, (top, bottom) = plt.subplots(2, figsize=(11, 11), layout=layout)
    fits["classes"].plot("outputs", ax=top, n_labels=0)
    fits["classes"].select().plot(ax=bottom)
    assert len(figure.axes) == 6
    assert set(CLASSES) <= set(proofread(figure))


@pytest.mark.parametrize(
    ("name", "kind", "options", "message"),
    [
        ("groups", "outputs", {}, "needs a multinomial fit or several responses"),
        ("groups", "path", {"output": 0}, "this has one output"),
        ("classes", "path", {"by": "group"}, "needs a fit with feature_groups"),
        ("groups", "path", {"by": "row"}, "by must be 'group' or 'feature'"),
        ("responses", "active", {"output": 3}, "one response of 'fat', 'water', 'energy'"),
        ("responses", "outputs", {"output": []}, "at least one response"),
        ("groups", "path", {"highlight": "kinase"}, "did you mean 'kinases'"),
    ],
)
def test_mistakes_are_named(fits, name, kind, options, message):
    with pytest.raises(ValueError, match=message):
        fits[name].plot(kind, **options)
