"""Stored files of format version 2: sound, and with parts that do not agree."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from enet_path import load

FOLDER = Path(__file__).with_name("version-2")
THEN = json.loads((FOLDER / "expected.json").read_text())
ROWS = pd.DataFrame(THEN["rows"])


@pytest.mark.parametrize("name", THEN["predictions"])
def test_a_file_predicts_as_before(name):
    assert_allclose(load(FOLDER / f"{name}.npz").predict(ROWS), THEN["predictions"][name])


def test_survival_curves_are_as_before():
    for model in load(FOLDER / "cox-model.npz"), load(FOLDER / "cox-cv.npz").select():
        assert_allclose(model.survival(ROWS, [5, 20], strata="south"), THEN["survival"])


def parts_of(name):
    with np.load(FOLDER / f"{name}.npz") as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("header").tobytes()), arrays


def write(file, header, arrays):
    np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return file


@pytest.mark.parametrize(
    ("name", "part", "change"),
    [
        ("classes-path", "output_names", lambda names: names[::-1]),
        ("classes-path", "output_names", lambda names: []),
        ("classes-path", "classes", lambda classes: classes[:2]),
        ("classes-path", "family", lambda family: "gaussian"),
        ("classes-path", "strata", lambda strata: ["north"]),
        ("classes-path", "joint", lambda joint: "no"),
        ("classes-path", "0/intercepts", lambda intercepts: intercepts[:, 0]),
        ("classes-path", "0/indices", lambda indices: indices + 7),
        ("responses-model", "output_names", lambda names: names[:2]),
        ("responses-model", "output_names", lambda names: "abc"),
        ("responses-model", "group_names", lambda names: names[1:]),
        ("responses-model", "feature_groups", lambda groups: groups - 1),
        ("responses-model", "model/values", lambda values: values[0]),
        ("responses-model", "model/intercept", lambda intercept: intercept * np.nan),
        ("tweedie-path", "family_parameters", lambda parameters: {"power": 7}),
        ("tweedie-path", "family_parameters", lambda parameters: {}),
        ("tweedie-path", "output_names", lambda names: ["a", "b"]),
        ("cox-cv", "strata", lambda strata: strata[:1]),
        ("cox-cv", "family_parameters", lambda parameters: {"ties": "exact"}),
        ("cox-cv", "n_events", lambda count: None),
        ("cox-cv", "n_events", lambda count: -count),
        ("cox-cv", "event_times", lambda times: times[::-1]),
        ("cox-cv", "event_strata", lambda strata: strata[::-1]),
        ("cox-cv", "0/log_hazards", lambda hazards: hazards[1:]),
        ("cox-cv", "0/relaxed/log_hazards", lambda hazards: -hazards),
        ("cox-model", "model/log_hazards", lambda hazards: hazards * np.nan),
    ],
)
def test_parts_that_do_not_agree_are_refused(name, part, change, tmp_path):
    header, arrays = parts_of(name)
    holder = header if part in header else arrays
    holder[part] = change(holder[part])
    with pytest.raises(ValueError, match=r"fit\.npz is damaged"):
        load(write(tmp_path / "fit.npz", header, arrays))


@pytest.mark.parametrize("name", ["classes-path", "responses-model", "cox-model"])
def test_a_file_that_lacks_a_part_is_refused_or_predicts_the_same(name, tmp_path):
    header, arrays = parts_of(name)
    for part in [*header, *arrays]:
        rest = ({k: v for k, v in each.items() if k != part} for each in (header, arrays))
        try:
            result = load(write(tmp_path / "fit.npz", *rest))
        except ValueError as error:
            assert "fit.npz is damaged" in str(error)
        else:
            assert_allclose(result.predict(ROWS), THEN["predictions"][name])
