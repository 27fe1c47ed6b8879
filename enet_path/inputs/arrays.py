"""Check arrays, and put X behind the interface that suits its storage."""

import sys
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.design.dense import DenseMatrix
from enet_path.design.matrix import Matrix
from enet_path.design.sparse import SparseMatrix
from enet_path.inputs.tables import as_vector
from enet_path.records import Floats

_FOR_TEXT = {
    "X": ", or pass a table to have categories encoded",
    "y": ", or use family='binomial' for two classes and 'multinomial' for more",
}


def as_numbers(values: Any, argument: str) -> np.ndarray:
    """Return an array of real numbers, without copying one that already is."""
    if np.ma.is_masked(values):
        place = ", column ".join(map(str, np.argwhere(np.atleast_1d(values.mask))[0]))
        remedy = "drop it, or fit with impute=True" if argument == "X" else "drop it or fill it in"
        raise ValueError(f"{argument} has a masked entry at row {place}; {remedy}")
    try:
        array = np.asarray(values)
        if array.dtype == object and not any(isinstance(value, str) for value in array.flat):
            missing = getattr(sys.modules.get("pandas"), "NA", None)  # Which has no float.
            gaps = np.array([value is missing for value in array.flat], bool).reshape(array.shape)
            array = np.where(gaps, np.nan, array).astype(float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{argument} must be a rectangular array of numbers: {error}") from None
    _require_real(array.dtype, argument)
    return array


def _require_real(dtype: np.dtype, argument: str) -> None:
    if dtype.kind not in "biuf":
        found = {"c": "complex numbers", "M": "dates", "m": "durations"}.get(dtype.kind, "text")
        remedy = _FOR_TEXT.get(argument, "") if found == "text" else ""
        raise TypeError(f"{argument} holds {found}; convert it to real numbers{remedy}")


def as_matrix(X: Any, *, gaps: bool = False) -> Matrix:
    """Wrap a dense, memory-mapped, sparse or Dask array. Its values are checked when first read.

    With `gaps`, a masked entry becomes NaN.
    """
    if gaps and np.ma.is_masked(X):
        X = X.astype(np.float64).filled(np.nan)
    chunked = "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array)
    if not (chunked or sparse.issparse(X)):
        X = as_numbers(X, "X")
    _require_real(X.dtype, "X")
    if X.ndim != 2:
        remedy = "; use X[None] for one row, or X[:, None] for one feature" if X.ndim == 1 else ""
        raise ValueError(f"X must have rows and columns, but its shape is {X.shape}{remedy}")
    if 0 in X.shape:
        raise ValueError(f"X is empty: its shape is {X.shape}; it needs a row and a column")
    if not chunked:
        return SparseMatrix(_as_csc(X)) if sparse.issparse(X) else DenseMatrix(X)
    if np.isnan(X.shape).any():
        raise ValueError("X has chunks of unknown size; call X.compute_chunk_sizes() first")
    if not isinstance(X._meta, np.ndarray):
        raise TypeError("X is a Dask array whose chunks are not NumPy arrays; convert them")
    from enet_path.design.chunked import ChunkedMatrix

    return ChunkedMatrix(X)


def _as_csc(X: Any) -> sparse.csc_array:
    """Return X as a canonical CSC array of doubles, sharing its memory if it is one already."""
    try:
        # SciPy's own conversions trust the indices, and its checks may write to what they check.
        if X.format == "coo":
            X = sparse.coo_array((X.data, X.coords), shape=X.shape)
        elif X.format in ("csc", "csr", "bsr"):
            X = type(X)((X.data, X.indices, X.indptr), shape=X.shape)
            X.check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"X is not a valid sparse matrix ({error}); build it again") from None
    X = sparse.csc_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()  # In X's own type, as `toarray` does: True twice is still True.
    return X.astype(np.float64, copy=False)


def as_column(values: Any, argument: str, n: int) -> tuple[np.ndarray, str | None]:
    """Return one value for each of n rows, and their name if they have one."""
    column, name = (values, None) if isinstance(values, np.ndarray) else as_vector(values, argument)
    if column.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"{argument} has shape {column.shape}, but X has {n:,} rows; give one value for each"
        )
    return column.reshape(n) if np.ma.is_masked(column) else np.asarray(column).reshape(n), name


def as_finite(values: Any, argument: str, n: int) -> Floats:
    """Return a copy of one finite number for each of n rows."""
    column = as_numbers(as_column(values, argument, n)[0], argument).astype(np.float64)
    if not np.abs(column).max() < 1e150:
        row = int(np.argmin(np.abs(column) < 1e150))
        found = "NaN" if np.isnan(column[row]) else f"{column[row]:g}"
        remedy = "rescale it" if np.isfinite(column[row]) else "drop that row or fill it in"
        raise ValueError(f"{argument} has {found} at row {row}; {remedy}")
    return column


def as_offset(values: Any, n: int) -> Floats:
    """Return an offset for each of n rows, from none, one for all, or one for each."""
    if values is None:
        return np.zeros(n)
    return as_finite(np.full(n, values) if np.isscalar(values) else values, "offset", n)


def as_labels(values: Any, argument: str, n: int) -> np.ndarray:
    """Return a number or a text for each of n rows, in an array that sorts and can be saved."""
    column = as_column(values, argument, n)[0]
    if column.dtype.kind in "OT":  # Python objects, or text of any length.
        labels = column.tolist()
        if missing := [row for row, label in enumerate(labels) if is_gap(label)]:
            raise ValueError(f"{argument} has no label at row {missing[0]}; drop it or fill it in")
        column = np.array(labels)
    if column.dtype.kind in "fc" or np.ma.is_masked(column):
        as_finite(column, argument, n)
    return column.astype(str) if column.dtype.kind in "OS" else column


def is_gap(label: Any) -> bool:
    """Tell None, NaN and pandas' NA, which is neither equal nor unequal to itself."""
    same = label == label
    return label is None or not isinstance(same, (bool, np.bool_)) or not same


def as_weights(values: Any, n: int) -> Floats:
    """Return weights that sum to one."""
    if values is None:
        return np.full(n, 1 / n)
    weights = as_finite(values, "sample_weight", n)
    if weights.min() < 0:
        raise ValueError(
            f"sample_weight is negative at row {weights.argmin()}; use 0 to drop a row"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero in every row; at least one must be positive")
    return weights / weights.sum()
