"""The benchmarks' inputs. `make(name, seed, size).fit()` runs any one of them."""

from benchmarks.problems import drawn, everyday, grids
from benchmarks.problems.base import DATA, Problem, real
from benchmarks.problems.grids import normal

__all__ = ["DATA", "SUITES", "Problem", "make", "normal", "real"]

SUITES = {
    "gaussian": grids.GAUSSIAN,
    "held-out": grids.HELD_OUT,
    "families": grids.FAMILIES,
    "models": grids.MODELS,
    "defaults": everyday.SYNTHETIC | everyday.REAL,
    "fresh-families": drawn.FAMILIES,
    "fresh-models": drawn.MODELS,
    "survey": drawn.SURVEY,
}
_BUILDERS = {name: build for suite in SUITES.values() for name, build in suite.items()}


def make(name, seed=0, size=1.0):
    """Build a problem. Raises FileNotFoundError if it needs real data that are absent.

    `size` multiplies the number of rows. Neither it nor `seed` changes real data.
    """
    return _BUILDERS[name](seed, size)
