import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import cross_validate, fit_path, fit_sweep, load
from tests.synthetic import model_options, regression

VERSION_1 = Path(__file__).parent / "version-1" / "binomial-cv.npz"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "fit.npz"


@pytest.mark.parametrize("call", [fit_path, fit_sweep, cross_validate])
def test_there_and_back(call, family, file):
    X, y = regression(60, 6, family)
    names = ["<script>", "$x_1$", "_hidden", "=1+1", "基因", "a\0"]
    result = call(X, y, family=family, n_alphas=8, feature_names=names, **model_options(60, 6))
    result.save(file)
    loaded = load(file)
    assert (type(loaded), repr(loaded)) == (type(result), repr(result))
    assert loaded.feature_names == tuple(names)
    for coefs in False, True:
        assert loaded.to_frame("pandas", coefs=coefs).equals(result.to_frame("pandas", coefs=coefs))
    paths = [each if call is fit_path else each.paths[0] for each in (loaded, result)]
    assert_array_equal(*(path.predict(X, offset=0) for path in paths))
    assert_array_equal(*(path.select("bic").coef for path in paths))


def test_a_file_holds_no_rows_and_no_pickle(file):
    X, y = regression(50_000, 3)
    cross_validate(X, y, n_alphas=5, sample_weight=y**2, offset=y / 2).save(file)
    assert file.stat().st_size < len(y) / 4
    with np.load(file, allow_pickle=False) as arrays:
        assert all(array.dtype.kind in "biufU" for array in arrays.values())


def test_what_needs_the_data_says_how_to_supply_them(file, family):
    X, y = regression(60, 6, family)
    options = model_options(60, 6)
    path = fit_path(X, y, family=family, n_alphas=4, **options)
    path.save(file)
    loaded, rows = load(file), {name: options[name] for name in ("sample_weight", "offset")}
    uses = [
        lambda path: path.at(0.0123).coef,
        lambda path: path.select(l1_norm=0.2).coef,
        lambda path: path.at(path.alphas[1]).relax().coef,
        lambda path: [event.alpha for event in path.events()],
    ]
    for use in uses:
        with pytest.raises(ValueError, match=r"training data.*with_data"):
            use(loaded)
        assert_allclose(use(loaded.with_data(X, y, **rows)), use(path), atol=1e-6)
    for others in {"X": 2 * X}, {"X": X[:, 1:]}, {"y": y[::-1]}, {"sample_weight": None}:
        with pytest.raises(ValueError, match=r"not the data|X has"):
            loaded.with_data(**{"X": X, "y": y} | rows | others)


def test_a_file_of_version_1_still_loads():
    """It holds `cross_validate(table, y, family="binomial", l1_ratio=[1, 0], ...)`."""
    cv = load(VERSION_1)
    assert cv.l1_ratios == (1, 0)
    assert cv.feature_names == ("dose", "site=north", "site=south")
    assert cv[1].alphas.tolist() == [0.3, 0.1, 0.01]
    assert_allclose(cv[1].mean_loss, [1.3292964, 1.2356138, 1.2379367], rtol=1e-6)
    assert_allclose(cv[0].path.coefs[-1], [1.3675703, -0.36242806, 0.36242806], rtol=1e-6)
    model = cv.select("min")
    assert (model.l1_ratio, model.alpha) == (0, 0.1)
    rows = pd.DataFrame({"site": ["south", "north"], "dose": [2.0, -2.0]})
    assert_allclose(model.predict(rows), [0.93916189, 0.18443417], rtol=1e-6)
    assert model.predict(rows, "class").tolist() == ["well", "ill"]
    assert cv[1].path.select("bic").converged


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_an_interrupted_save_leaves_the_old_file(file, monkeypatch, failure):
    def fail(*_):
        raise failure

    path = fit_path(*regression(20, 3))
    file.write_bytes(b"old")
    for step in (zipfile.ZipFile, "_writecheck"), (os, "fsync"):
        with monkeypatch.context() as patch, pytest.raises(failure):
            patch.setattr(*step, fail)
            path.save(file)
        assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], b"old")


def rewritten(file, header=None, **changes):
    """Write the stored fixture with some arrays, or fields of its header, changed."""
    with np.load(VERSION_1) as stored:
        arrays = dict(stored)
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    arrays |= {"header": np.frombuffer(text.encode(), np.uint8)} | changes
    np.savez(file, **{name: array for name, array in arrays.items() if array is not None})
    return file


def test_a_file_from_a_later_release(file):
    with pytest.raises(ValueError, match=r"version 99.*upgrade"):
        load(rewritten(file, {"version": 99}))


FOREIGN = {
    "empty": lambda file: file.write_bytes(b""),
    "text": lambda file: file.write_text("a,b\n1,2\n"),
    "truncated": lambda file: file.write_bytes(VERSION_1.read_bytes()[:-200]),
    "other arrays": lambda file: np.savez(file, X=np.eye(3)),
    "a pickle": lambda file: rewritten(file, feature_sds=np.array([{}, {}, {}])),
    "a missing array": lambda file: rewritten(file, **{"1/intercepts": None}),
    "a short array": lambda file: rewritten(file, **{"0/mean_loss": np.ones(2)}),
    "bad indices": lambda file: rewritten(file, **{"1/indices": np.full(9, 3)}),
    "too few names": lambda file: rewritten(file, {"feature_names": ["dose"]}),
    "an unknown family": lambda file: rewritten(file, {"family": "weibull"}),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_foreign_files_are_named(kind, file):
    FOREIGN[kind](file)
    with pytest.raises(ValueError, match=r"fit\.npz is damaged, or is not"):
        load(file)


LOADER = """
import json, resource, sys
from pathlib import Path
import psutil
from enet_path import load

def read(file):
    try:
        return repr(load(file))
    except ValueError as error:
        return "refused" if file.name in str(error) else str(error)

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
print(json.dumps({file.name: read(file) for file in Path(sys.argv[1]).iterdir()}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_damaged_and_oversized_files_under_a_cap_on_memory_and_time(tmp_path):
    rng, sound = np.random.default_rng(0), np.fromfile(VERSION_1, np.uint8)
    for number in range(200):
        damaged = sound.copy()
        damaged[rng.integers(len(sound), size=1 + number % 3)] = rng.integers(256)
        damaged[: None if number % 10 else rng.integers(len(sound))].tofile(tmp_path / f"{number}")
    # One only claims to hold a huge array. The other does hold it, compressed.
    for name, length, blocks in ("claimed", 2**40, 0), ("compressed", 2**26, 32):
        file = rewritten(tmp_path / f"{name}.npz", feature_sds=None)
        with (
            zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("feature_sds.npy", "w") as member,
        ):
            header = {"descr": "<f8", "fortran_order": False, "shape": (length,)}
            np.lib.format.write_array_header_1_0(member, header)
            member.writelines([bytes(2**24)] * blocks)

    command = [sys.executable, "-c", LOADER, tmp_path]
    outcomes = json.loads(subprocess.check_output(command, timeout=60))
    assert outcomes["claimed.npz"] == outcomes["compressed.npz"] == "refused"
    assert set(outcomes.values()) <= {"refused", repr(load(VERSION_1))}
