"""Fits on a cluster of two worker processes, which listens on loopback only."""

import os
import signal

import numpy as np
import pytest
from dask import array as da
from distributed import Client, LocalCluster

from enet_path import fit_path
from tests.synthetic import assert_same_path, assert_same_results, genotypes


@pytest.fixture(scope="module", autouse=True)
def client():
    where = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    # Even without a dashboard the scheduler serves HTTP, by default on every interface.
    where["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster, Client(cluster) as c:
        yield c


@pytest.mark.parametrize(
    ("shape", "chunks", "family"),
    [
        ((150, 12), (80, -1), "gaussian"),
        ((60, 400), (40, 250), "gaussian"),
        ((60, 400), (-1, 250), "binomial"),
        ((150, 12), (80, 7), "poisson"),
    ],
)
def test_the_answer_is_the_in_memory_one(shape, chunks, family):
    X, y = genotypes(*shape, family)
    assert_same_results(da.from_array(X, chunks).persist(), X, y, family=family)


def test_a_gap_in_one_chunk_gets_the_usual_error():
    X, y = genotypes(60, 400)
    X = X.astype(float)
    X[55, 311] = np.nan
    with pytest.raises(ValueError, match="X has NaN at row 55, column 311"):
        fit_path(da.from_array(X, (40, 250)), y)


def test_the_workers_do_the_reading_and_one_may_be_killed(client, tmp_path):
    X, y = genotypes(60, 400)
    log, victim, here = tmp_path / "readers", tmp_path / "victim", os.getpid()

    def read(chunk):
        with log.open("a") as readers:
            print(os.getpid(), file=readers)
        if len(log.read_text().split()) > 5 and os.getpid() != here and not victim.exists():
            victim.write_text(str(os.getpid()))  # The first pass, of four chunks, is over.
            signal.raise_signal(signal.SIGKILL)
        return chunk

    chunked = da.from_array(X, (30, 200)).map_blocks(read, meta=X[:0, :0])
    assert_same_path(fit_path(chunked, y, n_alphas=20), fit_path(X, y, n_alphas=20))
    assert str(here) not in log.read_text().split()
    assert int(victim.read_text()) not in client.run(os.getpid).values()
