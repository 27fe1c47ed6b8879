"""Each thing that kernels/compiler/ expects of Numba beyond its documented interface."""

import ctypes
import os
import runpy
import subprocess
import sys

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info

from enet_path.kernels.compiler import blas, cache, lanes
from enet_path.kernels.compiler.jit import address_of, by_address, entry, inlined, kernel
from enet_path.kernels.compiler.lanes import as_lanes, contiguous, prefetch, total
from enet_path.kernels.compiler.signatures import Floats, View
from enet_path.runtime import progress

DECORATORS = pytest.mark.parametrize("decorator", [numba.njit, numba.cfunc])


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a call that compiles or loads a function, checks it, and tells which it did."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "tiny.py").write_text("def triple(x):\n    return 3 * x\n")

    def load(decorator=numba.njit):
        function = runpy.run_path(str(tmp_path / "tiny.py"), run_name=__name__)["triple"]
        compiled = cache.compile_cached(decorator, function, "float64(float64)")
        assert getattr(compiled, "ctypes", compiled)(2.0) == 6
        hits = compiled.stats.cache_hits if decorator is numba.njit else compiled.cache_hits
        return "loaded" if hits else "compiled"

    yield load
    cache._digest.cache_clear()
    progress.announce_compiling.cache_clear()


@DECORATORS
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))]
)
def test_a_damaged_cache_file_is_compiled_again_once(load, tmp_path, decorator, ending, damage):
    assert load(decorator) == "compiled"
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert [load(decorator), load(decorator)] == ["compiled", "loaded"]


def test_different_processors_share_no_cache_file(load, tmp_path, monkeypatch):
    outcomes = []
    for name in "one", "another", "one":
        monkeypatch.setattr(cache.binding, "get_host_cpu_name", lambda name=name: name)
        cache._digest.cache_clear()
        outcomes.append(load())
    assert outcomes == ["compiled", "compiled", "loaded"]
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


@DECORATORS
@pytest.mark.parametrize("watched", [True, False])
def test_compiling_is_announced_to_a_watcher_and_loading_is_not(
    load, decorator, watched, capsys, monkeypatch
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    for expected in int(watched), 0:
        progress.announce_compiling.cache_clear()
        load(decorator)
        printed = capsys.readouterr()
        assert (printed.out, printed.err.count("compiling")) == ("", expected)


def test_a_disabled_compiler_is_named():
    script = "import enet_path; enet_path.fit_path([[0, 1], [1, 1], [3, 0]], [0, 1, 2])"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert ended.stderr.splitlines()[-1].startswith(b"ValueError")
    assert b"unset NUMBA_DISABLE_JIT" in ended.stderr.splitlines()[-1]


def factorisation(bits, monkeypatch):
    """Return potrf from SciPy, or else from NumPy's wheel, whose OpenBLAS has 64-bit integers."""
    if bits == 32:
        return blas.potrf
    name = "scipy_dpotrf_64_"
    libraries = [ctypes.CDLL(library["filepath"]) for library in threadpool_info()]
    if not (found := [library[name] for library in libraries if hasattr(library, name)]):
        pytest.skip("needs a BLAS with 64-bit integers")
    address = ctypes.cast(found[0], ctypes.c_void_p).value
    monkeypatch.setattr(blas, "get_cython_function_address", lambda *_: address)
    return blas._bind("cython_lapack", name)


@pytest.mark.parametrize("bits", [32, 64])
def test_lapack_factors_a_corner_with_integers_of_either_width(bits, monkeypatch):
    potrf, lower = factorisation(bits, monkeypatch), blas.LOWER
    factor = numba.njit(lambda a, size, status: potrf((lower, size, a, a.shape[1], status)))
    matrix, status = np.array([[4.0, 2, 7], [0, 10, 7], [7, 7, -1]]), np.array([9, 9], np.int32)
    factor(corner := matrix.copy(), 2, status[:1])
    assert_allclose(corner, [[2, 1, 7], [0, 3, 7], [7, 7, -1]])
    assert status.tolist() == [0, 9]
    factor(matrix, 3, status[:1])
    assert status.tolist() == [3, 9]  # The third pivot is negative.


@kernel
def first_plus(values: Floats, shift: float) -> float:
    return values[0] + shift


@inlined
def through_inlined(values):
    return first_plus(values, 0.5)


def negated(x: float) -> float:
    return -x


@by_address
def chosen(address: int, x: float) -> float: ...


@entry
def caller(values: Floats, address: int) -> float:
    return chosen(address, through_inlined(values))


def test_kernels_call_each_other_by_name_and_by_address():
    assert caller(np.array([2.0]), address_of(negated)) == -2.5


@entry
def first_row_sum(table: View) -> float:
    row = contiguous(table[0])
    prefetch(row, 1 << 20)
    return total(as_lanes(row)[0] + as_lanes(row)[1])


def test_views_of_memory():
    table = np.arange(4.0 * lanes.LANES).reshape(2, -1)
    assert first_row_sum(table) == table[0].sum()


def test_lanes_compute_as_floats_do():
    where, larger, smaller, anywhere = lanes.where, lanes.larger, lanes.smaller, lanes.anywhere

    @inlined
    def formula(a, b):
        bounded = max(min(a, 0.5), -b) + larger(abs(a), abs(b)) - smaller(abs(a), abs(b))
        return where(a > b, a * b, 2 / b) + bounded + ((a < 0) & (b != 1)) + ((a < 0) | (b > 1))

    @numba.njit
    def both(a, b, together, apart):
        as_lanes(together)[0] = formula(as_lanes(a)[0], as_lanes(b)[0])
        for i in range(len(a)):
            apart[i] = formula(a[i], b[i])
        return anywhere(as_lanes(a)[0] > 1e9), anywhere(as_lanes(a)[0] > 0)

    a, b, together, apart = np.random.default_rng(0).normal(size=(4, lanes.LANES))
    assert_array_equal(both(a, b, together, apart), [False, True])
    bounded = np.maximum(np.minimum(a, 0.5), -b) + abs(abs(a) - abs(b))
    expected = np.where(a > b, a * b, 2 / b) + bounded + (a < 0) + ((a < 0) | (b > 1))
    assert_allclose([together, apart], [expected, expected])
