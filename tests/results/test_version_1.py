"""Files that the first release saved, against what that release made of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from enet_path import UnseenLevelWarning, load

FOLDER = Path(__file__).with_name("version-1")
THEN = json.loads((FOLDER / "expected.json").read_text())
ROWS = pd.DataFrame(THEN["rows"]).astype(
    {
        "ward": pd.CategoricalDtype(["1", "2", "10"], ordered=True),
        "status": pd.CategoricalDtype(["control", "case"], ordered=True),
    }
)


def paths_of(result):
    return getattr(result, "paths", [result])


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", THEN["results"])
def test_a_file_opens_whole_and_predicts_as_before(name, saved_again, tmp_path):
    result, then = load(FOLDER / f"{name}.npz"), THEN["results"][name]
    if saved_again:
        result.save(tmp_path / "again.npz")
        result = load(tmp_path / "again.npz")
    assert result.feature_names == tuple(then["feature_names"])
    assert result.feature_names[1:6] == ("sex=F", "sex=M", "ward=1", "ward=10", "ward=2")
    points = result.to_frame("pandas")
    assert {column: points[column].tolist() for column in then["points"]} == then["points"]
    for path, predictions, bic in zip(
        paths_of(result), then["predictions"], then["bic"], strict=True
    ):
        assert_allclose(path.predict(ROWS[:6]), predictions, rtol=1e-12)
        assert_allclose(path.criterion("bic"), bic, rtol=1e-12)
        assert "n_rows" not in path.select("bic").to_frame("pandas")
    assert "certified" in repr(result)


@pytest.mark.parametrize("name", THEN["results"])
def test_its_data_are_read_in_its_own_coding(name):
    result = load(FOLDER / f"{name}.npz").with_data(ROWS, ROWS[name.partition("-")[0]])
    predictions = paths_of(result)[0].at(0.05).predict(ROWS[:6])
    assert_allclose(predictions, THEN["results"][name]["off_grid"], atol=1e-5)


def test_it_keeps_the_class_that_it_modelled():
    model = load(FOLDER / "status-cv.npz").select("min")
    classes = model.predict(ROWS, "class")
    assert classes.tolist() == THEN["results"]["status-cv"]["classes"]
    assert np.array_equal(classes == "control", model.predict(ROWS) > 0.5)
    assert model.score(ROWS, ROWS.status) > 0.2


def test_an_unseen_level_has_neither_of_its_two_features():
    path = load(FOLDER / "size-sweep.npz")[0]
    row = ROWS[:1].assign(sex="F")
    with pytest.warns(UnseenLevelWarning):
        assert_allclose(path.predict(row.assign(sex="X")), path.predict(row) - path.coefs[:, 1])
