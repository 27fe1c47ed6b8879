"""The compiled kernels' cache, threads, forks and interrupts, as whole processes meet them."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info

import enet_path
from enet_path import cross_validate
from tests.synthetic import regression

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs forks and signals")
ENVIRONMENT = {name: value for name, value in os.environ.items() if "NUMBA" not in name}

FIT = """
import json, numpy as np
from numba.core import event
from scipy import sparse

with event.install_recorder("numba:compile") as compilations:
    import enet_path
    X = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    y = X @ [3, -0.4]
    path = enet_path.fit_path(X, y, alphas=[0.75], l1_ratio=2 / 3)
    {more}
report = {{"coef": path.coefs[0].tolist(), "compiled": len(compilations.buffer)}}
print(json.dumps(report | {{"package": enet_path.__file__}}))
"""
OTHER_USES = """
    for each in np.float32(X), np.asfortranarray(X), X[:, :1], sparse.csr_array(X):
        enet_path.fit_sweep(each, y, n_alphas=3, lower=0)[1].events()
        enet_path.fit_path(each, y > 0, family="binomial", n_alphas=3)
"""


def start(folder, more="", **variables):
    """Start a fit that imports the copy of the package in `folder`."""
    command = [sys.executable, "-c", FIT.format(more=more)]
    return subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT | variables, stdout=subprocess.PIPE
    )


def finish(process, folder):
    """Check a fit's answer, and return how much it compiled."""
    try:
        report = json.loads(process.communicate(timeout=120)[0])
    finally:
        process.kill()
    assert Path(report["package"]).is_relative_to(folder)
    assert_allclose(report["coef"], [2, 0])
    return report["compiled"]


def install(folder):
    source = Path(enet_path.__file__).parent
    shutil.copytree(source, folder / "enet_path", ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "enet_path"


def test_cold_processes_at_once_leave_nothing_for_the_next_to_compile(tmp_path):
    install(tmp_path)
    together = [start(tmp_path) for _ in range(2)]
    assert sum(finish(process, tmp_path) for process in together) > 0
    assert finish(start(tmp_path), tmp_path) == 0


def test_no_other_use_compiles_twice():
    folder = Path(enet_path.__file__).parents[1]  # Other tests have filled most of its cache.
    finish(start(folder, OTHER_USES), folder)
    assert finish(start(folder, OTHER_USES), folder) == 0


CALLEE = """
from .compiler.jit import inlined
@inlined
def callee(x: float) -> float:
    return {} * x
"""
CALLER = """
from .callee import callee
from .compiler.jit import entry
@entry
def caller(x: float) -> float:
    return callee(x)
"""


def test_a_kernel_is_not_run_stale_after_a_callee_in_another_file_changes(tmp_path):
    kernels = install(tmp_path) / "kernels"
    (kernels / "caller.py").write_text(CALLER)
    command = [sys.executable, "-c", "from enet_path.kernels.caller import *; print(caller(1.0))"]
    for factor in 2, 30:
        (kernels / "callee.py").write_text(CALLEE.format(factor))
        printed = subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT, timeout=60)
        assert float(printed) == factor
        assert list(kernels.glob("__pycache__/caller*.nbi"))


def test_it_runs_with_nowhere_to_write(tmp_path):
    # Files stand where the cache folders would go, as permissions do not stop an administrator.
    package, home = install(tmp_path), tmp_path / "home"
    for blocked in home, *(file.with_name("__pycache__") for file in package.rglob("__init__.py")):
        blocked.touch()
    assert finish(start(tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home)), tmp_path) > 0
    assert not list(tmp_path.rglob("*.nbi"))


def test_calls_from_several_threads_are_right_and_leave_blas_as_it_was():
    def losses(problem):
        return cross_validate(*problem, folds=3, n_alphas=10).fold_losses

    problems = [regression(*shape, seed=k) for shape in [(3000, 60), (60, 2000)] for k in range(3)]
    expected, before = list(map(losses, problems)), threadpool_info()
    with ThreadPoolExecutor(6) as pool:
        for found, alone in zip(pool.map(losses, problems), expected, strict=True):
            assert_array_equal(found, alone)
    assert threadpool_info() == before


def run(script):
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@posix_only
def test_a_fork_after_a_fit():
    run("""
import multiprocessing, numpy as np
from enet_path import cross_validate

X = np.random.default_rng(0).standard_normal((100, 3000))
def losses(_):
    return cross_validate(X, X[:, 0] + X[:, 1], folds=3, n_alphas=5).mean_loss.tolist()

expected = losses(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(losses, range(2)).get(30) == [expected] * 2
""")


@posix_only
def test_ctrl_c_stops_a_long_fit_and_its_threads():
    """Time is counted on the processor's clock, which a busy machine does not advance."""
    run("""
import os, signal, time, numpy as np, pytest
from enet_path import cross_validate, fit_path

X = np.random.default_rng(0).standard_normal((1500, 4000))
y = X.sum(axis=1) > 0
expected = fit_path(X[:50], y[:50], n_alphas=5).coefs
signal.signal(signal.SIGPROF, signal.default_int_handler)
for call in fit_path, cross_validate:
    with pytest.raises(KeyboardInterrupt):
        began = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, 0.7)
        call(X, y, family="binomial", n_alphas=2000, alpha_min_ratio=1e-5)
    time.sleep(0.5)
    assert time.process_time() - began < 0.7 + min(os.cpu_count(), 11)
    idle = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - idle < 0.1
assert (fit_path(X[:50], y[:50], n_alphas=5).coefs == expected).all()
""")


def test_a_plain_fit_imports_nothing_heavy():
    run("""
import sys, enet_path
repr(enet_path.cross_validate([[0], [1], [3], [4]], [0, 1, 2, 5], folds=2))
heavy = {"matplotlib", "pandas", "polars", "pyarrow", "sklearn", "dask"} & sys.modules.keys()
assert not heavy, heavy
""")
