"""Memory maps and Dask arrays give the in-memory answer, in few passes and little memory."""

import subprocess
import sys

import dask
import numpy as np
import pytest
from dask import array as da
from numpy.testing import assert_allclose

from enet_path import cross_validate, fit_path, fit_sweep
from tests.oracle import assert_certified
from tests.synthetic import assert_same_results, genotypes, model_options, peak_memory

each_shape = pytest.mark.parametrize("shape", [(150, 12), (60, 400)], ids=["tall", "wide"])


def mapped(X, folder, dtype=np.int8, order="C"):
    np.save(folder / "X.npy", X.astype(dtype, order))
    return np.load(folder / "X.npy", mmap_mode="r")


STORES = {
    "int8 by rows": lambda X, folder: mapped(X, folder),
    "int8 by columns": lambda X, folder: mapped(X, folder, order="F"),
    "float32 by rows": lambda X, folder: mapped(X, folder, np.float32),
    "float32 by columns": lambda X, folder: mapped(X, folder, np.float32, "F"),
    "chunks of rows": lambda X, _: da.from_array(X, (len(X) // 2 - 1, -1)),
    "chunks of columns": lambda X, _: da.from_array(X, (-1, X.shape[1] // 2 - 1)),
    "chunks of both": lambda X, _: da.from_array(X, (2 * len(X) // 3, 2 * X.shape[1] // 3)),
}


@each_shape
@pytest.mark.parametrize("kind", STORES)
def test_the_answer_is_the_in_memory_one(kind, shape, family, tmp_path):
    X, y = genotypes(*shape, family)
    stored = STORES[kind](X, tmp_path)
    assert_same_results(stored, X, y, family=family, **model_options(*shape))


@each_shape
@pytest.mark.parametrize("kind", ["int8 by columns", "chunks of both"])
def test_a_result_goes_on_working_from_the_stored_data(kind, shape, tmp_path):
    X, y = genotypes(*shape)
    stored = STORES[kind](X, tmp_path)
    path, expected = (fit_path(each, y, n_alphas=3, alpha_min_ratio=0.3) for each in (stored, X))
    assert_allclose(path.predict(stored), expected.predict(X), atol=1e-5)
    assert_certified(path.at(path.alphas[-1] / 3), X, y)
    assert [event[1:] for event in path.events()] == [event[1:] for event in expected.events()]
    relaxed = (each.select(n_features=2).relax().coef for each in (path, expected))
    assert_allclose(*relaxed)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(1000, 30_000), (200_000, 150)], ids=["wide", "tall"])
def test_a_mapped_file_is_never_expanded(shape, order, tmp_path):
    X = np.random.default_rng(0).integers(3, size=shape, dtype=np.int8)
    y = X[:, :5].sum(axis=1) + np.cos(np.arange(len(X)))
    stored = mapped(X, tmp_path, order=order)
    with peak_memory() as peak:
        path = fit_path(stored, y, l1_ratio=1, n_alphas=5, alpha_min_ratio=0.3)
    assert path.active_sets[-1].tolist() == [0, 1, 2, 3, 4]
    assert peak.bytes < 8 * X.size / 4


class Counted:
    """An array on slow storage, which counts how often it is read."""

    def __init__(self, X):
        self.X, self.shape, self.dtype, self.ndim, self.read = X, X.shape, X.dtype, 2, 0

    def __getitem__(self, place):
        self.read += self.X[place].size
        return self.X[place]


def passes(call, X, y, **options):
    source = Counted(X)
    with dask.config.set(scheduler="synchronous"):
        call(da.from_array(source, (len(X) // 2, -1), name=False), y, **options)
    return source.read / X.size


@pytest.mark.parametrize("call", [fit_path, fit_sweep, cross_validate])
def test_tall_gaussian_data_take_at_most_three_passes(call):
    options = {"l1_ratio": [1, 0.5, 0]} if call is cross_validate else {}
    assert 1 <= passes(call, *genotypes(2000, 30), **options) <= 3


def test_folds_and_ratios_share_their_passes(family):
    X, y = genotypes(100, 2000, family)
    options = {"family": family, "n_alphas": 30, "alpha_min_ratio": 0.2}
    single = passes(fit_path, X, y, **options)
    ratios = [1, 0.9, 0.7, 0.5]
    assert single < 20
    assert passes(fit_sweep, X, y, l1_ratios=ratios, **options) <= single + 4
    assert passes(cross_validate, X, y, l1_ratio=ratios, folds=5, **options) <= single + 6


@each_shape
@pytest.mark.parametrize("call", [fit_path, cross_validate])
@pytest.mark.parametrize("kind", list(STORES)[2:])
def test_a_gap_gets_the_usual_error(kind, call, shape, tmp_path):
    X, y = genotypes(*shape)
    X = X.astype(float)
    X[55, 11] = np.nan
    with pytest.raises(ValueError, match="X has NaN at row 55, column 11"):
        call(STORES[kind](X, tmp_path), y)


def test_chunks_of_unknown_size_get_the_remedy():
    X, y = genotypes(20, 3)
    chunked = da.from_array(X, 10)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        fit_path(chunked[chunked[:, 0] >= 0], y)


def test_a_failing_chunk_ends_a_shared_job_with_its_own_error():
    class Failing(Counted):
        def __getitem__(self, place):
            if self.read >= 2 * self.X.size:
                raise OSError("the disk has gone")
            return super().__getitem__(place)

    X, y = genotypes(60, 400)
    with pytest.raises(OSError, match="the disk has gone"):
        cross_validate(da.from_array(Failing(X), 200, name=False), y, folds=3)


OUTGROWN = """
import resource, sys, numpy as np, psutil, pytest
from dask import array as da
from enet_path import TooLargeError, fit_path

X = np.random.default_rng(0).integers(3, size=(2000, 40_000), dtype=np.int8)
y = X[:, :5].sum(axis=1) + np.cos(np.arange(2000))
np.save(sys.argv[1], X)
stores = np.load(sys.argv[1], mmap_mode="r"), da.from_array(X, (-1, 5000), name=False)
for stored in stores:  # Threads reserve address space when they start, so the cap comes later.
    fit_path(stored, y, max_features=5)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 4 * 10**8,) * 2)
for stored in stores:
    with pytest.raises(TooLargeError, match=r"working set .* GB.*max_features"):
        fit_path(stored, y, l1_ratio=1e-6, alphas=[1])
    assert fit_path(stored, y, max_features=5).n_active[-1] == 5
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_a_working_set_too_large_for_memory_points_to_max_features(tmp_path):
    subprocess.run([sys.executable, "-c", OUTGROWN, tmp_path / "X.npy"], check=True, timeout=60)


RIDGE = """
import resource, numpy as np, psutil, pytest
from scipy import sparse
from enet_path import TooLargeError, fit_path

rng = np.random.default_rng(0)
X = sparse.random_array((2000, 400_000), density=1e-3, rng=rng, format="csc") != 0
y = rng.normal(size=2000)
fit_path(X[:, :5000], y, l1_ratio=0, n_alphas=2)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
with pytest.raises(TooLargeError, match=r"ridge path of 100 × 34\\d,\\d+ .*GB.*n_alphas"):
    fit_path(X, y, l1_ratio=0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_a_ridge_path_too_large_for_memory_counts_identical_columns():
    subprocess.run([sys.executable, "-c", RIDGE], check=True, timeout=120)
