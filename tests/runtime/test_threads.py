import os
import subprocess
import sys
import threading
import time

import dask.array as da
import pytest
from joblib import Parallel, delayed
from threadpoolctl import threadpool_info, threadpool_limits

from enet_path import cross_validate, fit_path
from enet_path.runtime import blas_threads, parallel
from tests.synthetic import regression

several_cores = pytest.mark.skipif(parallel.CORES < 2, reason="needs two cores")


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    for name in parallel._VARIABLES:
        monkeypatch.delenv(name, raising=False)


def threads_used(**options):
    """Count the threads on which a cross-validation scores its folds."""
    seen = set()

    def metric(y, predicted, weights):
        seen.add(threading.get_ident())
        time.sleep(0.005)
        return 0.0

    cross_validate(*regression(40, 60), folds=8, alphas=[1], l1_ratio=1, metric=metric, **options)
    return len(seen)


def run(script, **variables):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | variables, text=True, timeout=120)


@pytest.mark.parametrize(
    ("n_jobs", "expected"), [(1, 1), (3, 3), (99, 8), (-1, 8), (-2, 7), (-99, 1)]
)
def test_n_jobs_has_joblibs_meaning(n_jobs, expected, monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 8)
    with parallel.limit(n_jobs), parallel.limit():
        assert parallel.threads() == expected


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2", True])
def test_bad_n_jobs(n_jobs):
    with pytest.raises((TypeError, ValueError), match="n_jobs"):
        fit_path(*regression(10, 3), n_jobs=n_jobs)


@several_cores
def test_each_way_of_asking_for_one_thread(monkeypatch):
    assert threads_used(n_jobs=2) == 2
    assert threads_used(n_jobs=1) == 1
    with threadpool_limits(1):
        assert threads_used() == 1
        assert threads_used(n_jobs=2) == 2
    for value in "1", " 1,4":
        monkeypatch.setenv("OMP_NUM_THREADS", value)
        assert threads_used() == 1


@several_cores
def test_a_joblib_worker_keeps_to_its_share():
    def allowed():
        with parallel.limit():
            return parallel.threads()

    share = max(parallel.CORES // 2, 1)
    assert Parallel(2)(delayed(allowed)() for _ in range(2)) == [share, share]


@several_cores
def test_work_inside_one_path_is_capped_too():
    def slow(_):
        time.sleep(0.005)
        return threading.get_ident()

    with parallel.limit(1):
        assert set(parallel.run(slow, range(8))) == {threading.get_ident()}


@several_cores
def test_dasks_own_threads_are_capped():
    X, y = regression(40, 60)
    seen = set()

    def read(chunk):
        seen.add(threading.get_ident())
        time.sleep(0.005)
        return chunk

    lazy = da.from_array(X, chunks=(10, 30)).map_blocks(read, meta=X[:0, :0])
    fit_path(lazy, y, n_alphas=3, n_jobs=1)
    assert len(seen) == 1


@pytest.mark.parametrize(
    ("shape", "family"), [((300, 3000), "gaussian"), ((6000, 150), "binomial")]
)
def test_a_path_does_not_depend_on_the_number_of_threads(shape, family):
    X, y = regression(*shape)
    one, every = (fit_path(X, 1 * (y > 0), family=family, n_alphas=30, n_jobs=n) for n in (1, -1))
    assert (one.coefs == every.coefs).all()


class PerThreadBlas(threading.local):
    internal_api, count = "mkl", 4

    def get_num_threads(self):
        return self.count

    def set_num_threads(self, count):
        self.count = count


@several_cores
def test_a_blas_whose_limit_belongs_to_a_thread_is_held_in_every_thread(monkeypatch):
    library, meeting = PerThreadBlas(), threading.Barrier(2, timeout=30)
    monkeypatch.setattr(blas_threads, "_libraries", lambda per_thread: [library] * per_thread)
    with parallel.limit():
        assert library.count == 1
        assert parallel.run(lambda _: (meeting.wait(), library.count)[1], range(2)) == [1, 1]
    assert library.count == 4


def test_blas_is_restored_after_an_error():
    before = threadpool_info()
    with pytest.raises(ValueError, match="alpha"):
        fit_path(*regression(10, 3), alphas=[-1])
    assert threadpool_info() == before


def test_first_fits_at_once_then_a_fork_and_a_thread_that_outlives_the_main_one():
    printed = run("""
import os, sys, threading, numpy as np
from threadpoolctl import threadpool_info
from enet_path import cross_validate
from enet_path.runtime import parallel

X = np.random.default_rng(0).standard_normal((100, 300))
def losses():
    return cross_validate(X, X[:, 0], folds=3, n_alphas=5).mean_loss.tolist()
def first():
    together.wait()
    found.append(losses())

before, found, together = threadpool_info(), [], threading.Barrier(4)
sys.setswitchinterval(1e-5)
threads = [threading.Thread(target=first) for _ in range(4)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(threadpool_info() == before, found == [losses()] * 4, flush=True)

def last():
    with parallel.limit():
        holding.set()
        threading.main_thread().join()
    print(losses() == found[0])

holding = threading.Event()
threading.Thread(target=last).start()
holding.wait()
if hasattr(os, "fork"):  # The child has no thread that would ever give BLAS back.
    assert os.waitpid(os.fork() or os._exit(threadpool_info() != before), 0)[1] == 0
""")
    assert printed.split() == ["True"] * 3
