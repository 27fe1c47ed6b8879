"""The few ways in which X is ever touched."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from scipy import sparse

from enet_path.records import Floats, Indices

# Columns of X, one per row.
Gathered: TypeAlias = Floats | sparse.csr_array


class Moments(NamedTuple):
    """Weighted column moments under F sets of weights, and plain products with F probes."""

    means: Floats  # Each is of shape (F, p).
    variances: Floats
    probed: Floats


class Product(NamedTuple):
    """A request for `coefs @ X[rows, columns].T`. The rows are in increasing order."""

    rows: Indices
    columns: Indices
    coefs: Floats


class Matrix(Protocol):
    """X as it is stored. Each method reads it at most once, and never changes or copies it."""

    array: Any
    shape: tuple[int, int]
    stored: int  # The number of entries that a pass reads.
    in_memory: bool

    def moments(self, weights: Floats, probes: Floats) -> Moments:
        """Return the moments of every column. A constant one has a variance of exactly zero."""

    def correlate(self, vectors: Floats) -> Floats:
        """Return `vectors @ X`."""

    def gather(self, columns: Indices) -> Gathered:
        """Return a copy of `X[:, columns].T` in double precision."""

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        """Return each of the products."""


def densify(gathered: Gathered) -> Floats:
    """Return gathered columns as an ordinary array."""
    return gathered if isinstance(gathered, np.ndarray) else gathered.toarray()
