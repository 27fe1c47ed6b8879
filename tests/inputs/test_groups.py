import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import fit_path
from enet_path.inputs.data import read_data

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(30, 5)), RNG.normal(size=30)
TABLE = pd.DataFrame({"age": X[:, 0], "site": ["n", "s", "w"] * 10, "age2": X[:, 0] ** 2})


def groups(X, given, **options):
    data, labels = read_data(X, Y, feature_groups=given, **options)
    return data.penalty.groups.tolist(), labels.group_names


@pytest.mark.parametrize(
    "given",
    [
        ["b", "a", None, "b", "a"],
        ["b", "a", np.nan, "b", "a"],
        pd.Series(["b", "a", pd.NA, "b", "a"], dtype="string"),
        pl.Series(["b", "a", None, "b", "a"]),
        pd.Series({"x4": "a", "x0": "b", "x1": "a", "x3": "b"}),
        {"a": [1, 4], "b": ["x0", "x3", 0], "empty": []},
        {"a": np.array([4, 1]), "b": range(0, 4, 3), "x2": 2},
    ],
)
def test_every_way_to_name_groups(given):
    assert groups(X, given) == ([0, 1, 2, 0, 1], ("b", "a", "x2"))


def test_a_tables_columns_stand_for_their_levels():
    assert groups(TABLE, "columns") == ([0, 1, 1, 1, 2], ("age", "site", "age2"))
    for given in [7, 8, 7], [7, 8, 8, 8, 7], {7: ["age", "age2"], 8: "site"}:
        assert groups(TABLE, given) == ([0, 1, 1, 1, 0], ("7", "8"))
    # Its reference level is left out.
    assert groups(TABLE, "columns", penalty_factor={"site": 0})[0] == [0, 1, 1, 2]


def test_a_group_takes_its_factor_by_name_and_a_member_may_be_excluded():
    options = {"feature_groups": list("aaabb"), "penalty_factor": {"a": 2, "x1": np.inf}}
    assert read_data(X, Y, **options)[0].penalty.factors.tolist() == [2, np.inf, 2, 1, 1]
    without = fit_path(X[:, [0, 2, 3, 4]], Y, feature_groups=list("aabb"), penalty_factor={"a": 2})
    assert_allclose(fit_path(X, Y, **options).coefs, np.insert(without.coefs, 1, 0, 1), atol=1e-6)


@pytest.mark.parametrize("given", [range(5), {}, {"a": [2]}, "columns"])
def test_groups_of_one_are_no_groups(given):
    assert_array_equal(fit_path(X, Y, feature_groups=given).coefs, fit_path(X, Y).coefs)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("kind", ["scattered", "collinear", "larger than n", "constant"])
def test_awkward_groups_meet_the_optimality_conditions(kind, family):
    X, labels = np.random.default_rng(1).normal(size=(30, 60)), np.arange(60) % 12
    if kind == "collinear":
        X[:, 12], X[:, 24] = X[:, 0], X[:, 0] - X[:, 36]
    elif kind == "larger than n":
        labels[:45] = 0
    elif kind == "constant":
        X[:, 12] = 3
    y = X[:, 0] + X[:, 1] + Y > 0
    options = {"l1_ratio": 1, "standardize": False, "n_alphas": 20}
    path = fit_path(X, y, family=family, feature_groups=labels, **options)
    for alpha, coef, intercept in zip(path.alphas, path.coefs, path.intercepts, strict=True):
        linear = X @ coef + intercept
        pulls = (y - (linear if family == "gaussian" else 1 / (1 + np.exp(-linear)))) @ X / 30
        for members in labels == np.unique(labels)[:, None]:
            pull, size = (
                pulls[members] / (alpha * members.sum() ** 0.5),
                np.linalg.norm(coef[members]),
            )
            assert np.linalg.norm(pull) < 1 + 1e-5
            assert_allclose(pull * size, coef[members], atol=1e-5 * size)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ({"a": [0, 1], "b": [1, 2]}, {}, "column 1 in both 'a' and 'b'"),
        ({"a": [0, 5]}, {}, "names 5, which is not a feature"),
        ({"a": None}, {}, "names None"),
        ([0, 0, 1], {}, "3 labels, but X has 5"),
        ([[0, 1], [2, 3, 4]], {}, "name each group"),
        (3, {}, "a label for each feature"),
        ("column", {}, "or 'columns', not 'column'"),
        (list("aabbc"), {"lower": {2: 0}}, "column 2 has a bound, but lies in the group 'b'"),
        (list("aabbc"), {"penalty_factor": {0: 0}}, "in 'a' it is 1 for column 1 and 0"),
        (None, {"joint": "no"}, "joint must be True or False"),
    ],
)
def test_bad_groups_are_named(given, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read_data(X, Y, feature_groups=given, **options)


def test_a_feature_by_itself_may_be_bounded():
    path = fit_path(X, Y - X[:, 4], feature_groups=list("aabbc"), lower={4: -0.1})
    assert path.coefs[-1, 4] == pytest.approx(-0.1)
