"""Several classes, and several responses."""

from enum import Enum

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import fit_path
from enet_path.families import Multinomial
from enet_path.inputs.data import read_data
from tests.families.textbook import draw

TIGHT = {"n_alphas": 15, "alpha_min_ratio": 0.01, "tol": 1e-10}
CLASSES = {"family": "multinomial"} | TIGHT


@pytest.mark.parametrize(("joint", "ratio"), [(True, 1), (True, 0.5), (False, 0.5), (True, 0)])
def test_two_classes_are_the_binomial_model(joint, ratio):
    X, y, _ = draw("binomial")
    path = fit_path(X, y, l1_ratio=ratio, joint=joint, **CLASSES)
    # Each class has half the binomial coefficient, with opposite signs.
    l1, l2 = ratio / (2**0.5 if joint else 1), (1 - ratio) / 2
    same = {"l1_ratio": l1 / (l1 + l2), "alphas": path.alphas * (l1 + l2), "tol": 1e-10}
    binomial = fit_path(X, y, family="binomial", **same)
    assert_allclose(path.coefs, binomial.coefs[:, None] * [[-0.5], [0.5]], atol=1e-7)
    assert_allclose(path.intercepts, np.outer(binomial.intercepts, [-0.5, 0.5]), atol=1e-7)


def test_one_column_is_the_gaussian_model():
    X, y, _ = draw("gaussian")
    for column in y[:, None], pd.DataFrame({"y": y}):
        assert_array_equal(fit_path(X, column).coefs, fit_path(X, y).coefs)


def test_responses_that_are_not_joint_are_separate_fits():
    X, Y, options = draw("three-responses")
    offset, weights = options["offset"], options["sample_weight"]
    shared = {"l1_ratio": 0.5, "sample_weight": weights, "tol": 1e-10}
    path = fit_path(X, Y, joint=False, offset=offset, **shared)
    for c in range(3):
        alone = fit_path(X, Y[:, c], alphas=path.alphas, offset=offset[:, c], **shared)
        assert_allclose(path.coefs[:, c], alone.coefs, atol=1e-7)
        assert_allclose(path.intercepts[:, c], alone.intercepts, atol=1e-7)


def test_classes_take_their_declared_order_and_names_change_nothing_else():
    X, y, _ = draw("multinomial")
    expected, words = fit_path(X, y, **CLASSES), np.array(["low", "mid", "high"])
    levels = Enum("Level", words.tolist())
    for labels, order in (
        (words[y], [2, 0, 1]),
        (np.array(["10", "9", "x"])[y], [1, 0, 2]),
        (pd.Series(pd.Categorical(words[y], [*words[::-1], "unused"])), [2, 1, 0]),
        (pl.Series(words[y], dtype=pl.Enum(words)), [0, 1, 2]),
        ([levels[word] for word in words[y]], [0, 1, 2]),
        (pd.DataFrame(np.eye(3)[y], columns=words), [0, 1, 2]),
        (sparse.csr_matrix(np.eye(3)[y]), [0, 1, 2]),
        (sparse.csr_matrix(np.eye(3)[y]).todense(), [0, 1, 2]),
    ):
        path = fit_path(X, labels, **CLASSES)
        assert_allclose(path.coefs, expected.coefs[:, order], atol=1e-7)
        assert_allclose(path.intercepts.sum(axis=1), 0, atol=1e-12)


def test_a_model_of_counts_scores_labels_and_the_reverse():
    X, y, _ = draw("multinomial")
    forms = y, y * 1.0, pd.get_dummies(y), pd.get_dummies(y)[[2, 0, 1]]
    models = [fit_path(X, form, **CLASSES).at(0.05) for form in forms]
    scores = [model.score(X, form) for model in models for form in forms]
    assert_allclose(scores, scores[0], rtol=1e-8)
    with pytest.raises(ValueError, match="y has 3 at row 1"):
        models[0].score(X, np.arange(60) % 2 * 3)


def test_counts_are_their_expanded_rows():
    X, rng = draw("multinomial")[0], np.random.default_rng(0)
    counts = rng.poisson(np.exp(X[:, :3] / 2))
    assert not counts.sum(axis=1).all()
    rows, classes = np.divmod(np.arange(counts.size).repeat(counts.ravel()), 3)
    path, expanded = fit_path(X, counts, **CLASSES), fit_path(X[rows], classes, **CLASSES)
    assert_allclose(path.coefs, expanded.coefs, atol=1e-7)
    assert_allclose(path.objectives, expanded.objectives, rtol=1e-9)
    assert read_data(X, counts, family="multinomial")[1].n_trials == len(rows)


@pytest.mark.parametrize("joint", [True, False])
@pytest.mark.parametrize("kind", ["one row", "a hundred", "separable"])
def test_awkward_classes_are_solved(kind, joint):
    X = np.random.default_rng(0).normal(size=(300, 4))
    y = {
        "one row": np.append(2, X[1:, 0] + X[:-1, 1] > 0),
        "a hundred": np.argsort(np.argsort(X[:, 0] + X[::-1, 1])) // 3,
        "separable": X[:, :3].argmax(axis=1),
    }[kind]
    path = fit_path(X, y, family="multinomial", l1_ratio=1, joint=joint, n_alphas=10)
    assert path.converged.all()
    linear = X @ path.coefs[-1].T + path.intercepts[-1]
    odds = np.exp(linear - linear.max(axis=1, keepdims=True))
    errors = np.eye(y.max() + 1)[y] - odds / odds.sum(axis=1, keepdims=True)
    pulls = errors.T @ (X / X.std(axis=0)) / len(X)
    largest = (np.linalg.norm(pulls, axis=0) if joint else abs(pulls)).max()
    assert largest == pytest.approx(path.alphas[-1], rel=1e-4)


def test_a_likely_class_keeps_the_precision_of_its_tiny_loss():
    linear = np.array([[[50.0], [0], [0]]])
    found = Multinomial(3).derivatives(np.array([[1.0, 0, 0]]), np.ones(1), linear)
    assert_allclose(found.loss, 2 * np.exp(-50), rtol=1e-12)
    assert_allclose(found.gradient.ravel(), np.exp(-50) * np.array([-2, 1, 1]), rtol=1e-12)


@pytest.mark.filterwarnings("ignore::enet_path.SeparationWarning")
def test_separable_classes_without_a_penalty_end_quickly():
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = X.argmax(axis=1)
    path = fit_path(X, y, family="multinomial", alphas=[0], max_iter=100)
    assert_array_equal(path.predict(X, kind="class")[:, 0], y)


def test_an_offset_finds_its_outputs():
    X, Y, options = draw("three-responses")
    Y, offset = pd.DataFrame(Y, columns=list("abc")), options["offset"]
    for given, expected in (
        (pd.DataFrame(offset, columns=list("abc"))[list("cab")], offset),
        (offset[:, 0], offset[:, [0, 0, 0]]),
        (2, np.full_like(offset, 2)),
    ):
        data, labels = read_data(X, Y, offset=given)
        assert_array_equal(data.offset, expected)
    assert labels.output_names == ("a", "b", "c")
    assert_array_equal(read_data(X, Y[list("bca")], outputs=("a", "b", "c"))[0].y, Y)
    with pytest.raises(ValueError, match="but the outputs are 'a', 'b', 'c'"):
        read_data(X, Y, offset=Y.rename(columns={"c": "d"}))
    with pytest.raises(ValueError, match="3 columns as in the fit, not 1"):
        read_data(X, Y["a"], outputs=("a", "b", "c"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.ones(60)}, "two classes or more"),
        ({"y": np.arange(60) / 7}, "looks like a measurement"),
        ({"y": -np.ones((60, 3))}, "row 0 holds -1"),
        ({"y": np.tile([1, 0, 1], (60, 1))}, "no row of class 1"),
        ({"y": np.empty((60, 0))}, "y has shape"),
        ({"sample_weight": np.arange(60) % 3}, "no row of class 0"),
        ({"offset": np.ones(60)}, "would cancel"),
        ({"offset": np.ones((60, 2))}, "each of the 3 outputs, not 2"),
        ({"lower": 0}, "use joint=False"),
        ({"start": np.ones(6)}, "a row for each of 3 outputs"),
        ({"family": "binomial"}, "use family='multinomial'"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"y": np.arange(60) % 3, "family": "multinomial"} | change
    with pytest.raises(ValueError, match=message):
        fit_path(draw("multinomial")[0], **arguments)
