"""The lanes' own exponential and logarithms, against NumPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from enet_path.kernels.compiler.jit import entry
from enet_path.kernels.compiler.lanes import as_lanes
from enet_path.kernels.compiler.signatures import Floats, Table
from enet_path.kernels.elementary import exp, log, log1p


@entry
def all_three(given: Floats, out: Table) -> None:
    for i, x in enumerate(as_lanes(given)):
        as_lanes(out[0])[i], as_lanes(out[1])[i], as_lanes(out[2])[i] = exp(x), log(x), log1p(x)


@pytest.mark.parametrize(
    ("row", "function", "values", "rtol"),
    [
        (0, np.exp, np.linspace(-2, 2, 8000), 5e-16),
        (0, np.exp, np.linspace(-700, 700, 8000), 1e-13),  # As exact as so large an x can be.
        (1, np.log, np.geomspace(1e-300, 1e300, 8000), 1e-15),
        (1, np.log, np.linspace(0.5, 2, 8000), 1e-15),
        (2, np.log1p, np.geomspace(1e-300, 1, 8000), 1e-15),
        (2, np.log1p, np.linspace(0, 1, 8000), 1e-15),
    ],
)
def test_they_are_right_to_the_last_places(row, function, values, rtol):
    out = np.empty((3, len(values)))
    all_three(values, out)
    assert_allclose(out[row], function(values), rtol=rtol)
