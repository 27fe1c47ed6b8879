"""X as a Dask array. Each chunk is worked on where it lies, and only small results travel."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import dask
import numpy as np

from enet_path.design.dense import DenseMatrix, Merge, Part, Work
from enet_path.design.matrix import Product
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel

_FAN_IN = 8


def unmasked(chunk: np.ndarray) -> np.ndarray:
    """Return a chunk with NaN for its masked entries, to be treated as any other gap is."""
    return (
        np.ma.filled(chunk.astype(float), np.nan) if np.ma.is_masked(chunk) else np.asarray(chunk)
    )


def _on_chunk(method: str, chunk: np.ndarray, *arguments: Any) -> Any:
    with parallel.working():  # Dask already runs the chunks side by side.
        return getattr(DenseMatrix(unmasked(chunk)), method)(*arguments)


def _merge_all(merge: Merge[Part], *parts: Part) -> Part:
    return reduce(merge, parts)


def _opaque(value: Any) -> Any:
    """Put a value into the graph once, however many tasks use it."""
    return dask.delayed(value, traverse=False)


def _cap() -> dict[str, int]:
    """Return the option that holds a local scheduler to our limit. A cluster ignores it."""
    most = min(parallel.threads(), dask.config.get("num_workers", None) or parallel.CORES)
    return {"num_workers": most} if parallel.threads() < parallel.CORES else {}


class ChunkedMatrix(DenseMatrix):
    """A Dask array, on whichever scheduler the user has made current."""

    def __init__(self, array: Any) -> None:
        super().__init__(array)
        self.in_memory = False

    def gather(self, columns: Indices) -> Floats:
        table = self.array[:, columns].compute(**_cap())
        return np.array(unmasked(table).T, np.float64, order="C")

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        used = np.unique(np.concatenate([[0], *(product.columns for product in products)]))
        if len(used) == self.shape[1]:
            return super().multiply(products)
        within = [p._replace(columns=np.searchsorted(used, p.columns)) for p in products]
        return ChunkedMatrix(self.array[:, used]).multiply(within)

    def by_tiles(self, work: Work[Floats], merge: Merge[Floats], side: Floats) -> Floats:
        return np.concatenate(_down_stripes(self.array, "by_tiles", work, merge, side), axis=-1)

    def by_rows(self, work: Work[Part], merge: Merge[Part], side: Floats, height: int) -> Part:
        rows = self.array.rechunk({0: "auto", 1: -1}) if self.array.numblocks[1] > 1 else self.array
        return _down_stripes(rows, "by_rows", work, merge, side, height)[0]


def _down_stripes(
    array: Any, method: str, work: Any, merge: Any, side: Floats, *more: Any
) -> tuple[Any, ...]:
    """Apply a method of `DenseMatrix` to every chunk, and merge down each stripe of columns."""
    bands = list(pairwise(np.cumsum([0, *array.chunks[0]])))
    sides = [_opaque(side[:, top:bottom]) for top, bottom in bands]
    work, merge = _opaque(work), _opaque(merge)
    stripes = []
    for chunks, width in zip(array.to_delayed().T, array.chunks[1], strict=True):
        parts = [
            dask.delayed(_on_chunk)(method, chunk, work, merge, own, *more)
            for chunk, own, height in zip(chunks, sides, array.chunks[0], strict=True)
            if height and width
        ]
        while len(parts) > 1:
            groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
            parts = [dask.delayed(_merge_all)(merge, *group) for group in groups]
        stripes += parts
    return dask.compute(*stripes, **_cap())
