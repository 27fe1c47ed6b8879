"""Writing the page, and what goes into it. None of this needs a browser."""

import base64
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from enet_path import cross_validate
from enet_path.explorer import explore


def unpack(explorer):
    packed = re.search(r'<script id="study"[^>]*>([^<]*)<', explorer.html)[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def floats(text):
    return np.frombuffer(base64.b64decode(text), "<f8")


def test_the_file_is_the_page(cv, tmp_path):
    explorer = cv.explore(tmp_path / "pick.html")
    assert (tmp_path / "pick.html").read_text(encoding="utf-8") == explorer.html
    assert explorer.html == cv.explore().html
    assert "pick.html" in repr(explorer)
    assert len(repr(cv.explore())) < 100


@pytest.mark.parametrize("size", [0, -1, np.nan])
def test_a_size_must_be_positive(cv, size):
    with pytest.raises(ValueError, match="max_megabytes"):
        cv.explore(max_megabytes=size)


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({"alpha": 1.0}, "needs an l1_ratio too.*1, 0.5, 0"),
        ({"l1_ratio": 0.7}, "0.7 was not fitted.*1, 0.5, 0"),
        ({"l1_ratio": "all"}, "'all' was not fitted"),
        ({"l1_ratio": 1, "alpha": -1}, "alpha must be"),
        ({"l1_ratio": 1, "alpha": np.nan}, "alpha must be"),
    ],
)
def test_a_bad_choice_is_refused_and_writes_nothing(cv, tmp_path, choice, words):
    with pytest.raises(ValueError, match=words):
        cv.explore(tmp_path / "pick.html", **choice)
    assert list(tmp_path.iterdir()) == []


def test_a_page_of_50000_features_stays_under_5_megabytes_and_keeps_the_chosen_models():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((12, 50_000))
    names = [f"rs{j}" for j in rng.choice(10**9, 50_000, replace=False)]
    cv = cross_validate(X, X[:, 0], l1_ratio=0, n_alphas=20, folds=2, feature_names=names)
    explorer = cv.explore()
    assert 4e6 < len(explorer.html.encode()) < 5e6
    held = unpack(explorer)
    assert held["names"] == names
    listed = held["excerpts"][0][0]["nListed"]
    assert listed[cv.study.minimum[1]] == listed[cv.study.one_standard_error[1]] == 50_000


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), density=st.floats(0, 1), size=st.sampled_from([0.01, 0.2, np.inf]))
def test_whatever_is_left_out_the_rest_is_exact(wide, seed, density, size):
    rng = np.random.default_rng(seed)
    coefs = rng.standard_normal((30, 3000)) * (rng.random((30, 3000)) < density**3)
    record = replace(wide.study.paths[0], sparse_coefs=sparse.csr_array(coefs))
    explorer = explore(replace(wide.study, paths=(record,)), max_megabytes=size)
    numbers = unpack(explorer)
    path = numbers["views"][0]["paths"][0] | numbers["excerpts"][0][0]
    assert size < 0.1 or len(explorer.html.encode()) < size * 1e6

    active, spells = np.zeros(coefs.shape, dtype=bool), path["spells"]
    for j, start, stop in zip(
        np.cumsum(spells["features"]), spells["starts"], spells["stops"], strict=True
    ):
        active[start:stop, j] = True
    assert np.array_equal(active, coefs != 0)

    parts = (
        floats(path["held"]["coefs"]),
        np.cumsum(path["held"]["features"], dtype=int),
        path["held"]["starts"],
    )
    held = sparse.csr_array(parts, shape=coefs.shape).toarray()
    assert np.all((held == coefs) | (held == 0))
    assert size < np.inf or np.array_equal(held, coefs)
    assert np.array_equal(held[:, path["drawn"]], coefs[:, path["drawn"]])

    effects = coefs * wide.study.description.feature_sds
    for point, count in enumerate(path["nListed"]):
        assert held[point, np.argsort(-np.abs(effects[point]))[:count]].all()
    effects[:, path["drawn"]] = 0
    assert np.array_equal(floats(path["envelope"][0]), effects.min(axis=1, initial=0))
    assert np.array_equal(floats(path["envelope"][1]), effects.max(axis=1, initial=0))
