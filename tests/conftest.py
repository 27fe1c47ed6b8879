import numpy as np
import pytest
from hypothesis import settings

from benchmarks import problems

pytest.register_assert_rewrite("tests.oracle", "tests.synthetic")
settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def data_folder():
    if not problems.DATA.is_dir():
        pytest.skip("no folder of real data; set ENET_PATH_DATA to one")
    return problems.DATA


@pytest.fixture(scope="session")
def real_data(data_folder):
    def load(name):
        with np.load(data_folder / f"{name}.npz") as file:
            return *problems.real(name), file["feature_names"].tolist()

    return load


@pytest.fixture(params=["gaussian", "binomial", "poisson"])
def family(request):
    return request.param
