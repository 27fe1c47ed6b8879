"""Read a file of bare numbers."""

import io
import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.cli.readers.opening import DECOMPRESSORS, ends, read_bytes, reading
from enet_path.inputs.columns import listing
from enet_path.runtime.memory import require

ENDINGS = (".npy", ".npz", ".mtx", *(f".mtx{ending}" for ending in DECOMPRESSORS))
SPARSE_PARTS = ("data", "indices", "indptr")
VALUE = r"(?:[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf))"
# The banner, any comments and the line of sizes.
PREAMBLE = re.compile(rb"(?:\s*%.*)++\s*.*")


def is_matrix(file: Path) -> bool:
    """Tell a file of bare numbers from a table."""
    return ends(file, *ENDINGS)


def read_matrix(file: Path, beside: Collection[str] = ()) -> tuple[Any, dict[str, np.ndarray]]:
    """Return a matrix, and those arrays named in `beside` that are stored with it.

    A .npy file is only mapped.
    """
    if ends(file, ".npy"):
        with reading(file, "a NumPy array"):
            return _as_text(np.lib.format.open_memmap(file, mode="r")), {}
    if ends(file, ".npz"):
        with reading(file, "a NumPy archive"):
            return _read_archive(file, beside)
    with reading(file, "Matrix Market"):
        return _read_matrix_market(file), {}


def _as_text(array: np.ndarray) -> np.ndarray:
    return np.strings.decode(array, "utf-8") if array.dtype.kind == "S" else array


def _read_archive(file: Path, beside: Collection[str]) -> tuple[Any, dict[str, np.ndarray]]:
    with zipfile.ZipFile(file) as members:
        require(2 * sum(member.file_size for member in members.infolist()), f"reading {file}")
    with np.load(file) as archive:

        def load(name: str) -> np.ndarray:
            try:
                return _as_text(archive[name])
            except ValueError as error:
                if "pickle" not in str(error):
                    raise
                raise ValueError(
                    f"{name!r} holds Python objects, which are not safe to load. "
                    "Save it with .astype(str) or .astype(float)."
                ) from None

        stored = {name: load(name) for name in beside if name in archive}
        if "X" in archive or len(archive) == 1:
            return load("X" if "X" in archive else archive.files[0]), stored
        if "format" in archive:
            return _checked(sparse.load_npz(file)), stored
        if not {*SPARSE_PARTS, "shape"} <= set(archive):
            names = listing(archive)
            raise ValueError(f"it has no sparse matrix and no array called X, only {names}")
        parts, (n, p) = tuple(map(load, SPARSE_PARTS)), load("shape")
    if n == p:
        raise ValueError("it does not say if it is by rows or columns; use sparse.save_npz")
    layout = sparse.csc_array if len(parts[-1]) == p + 1 else sparse.csr_array
    return _checked(layout(parts, shape=(n, p))), stored


def _checked(matrix: Any) -> Any:
    """Refuse indices outside the matrix, which SciPy would follow into other memory."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _read_matrix_market(file: Path) -> Any:
    from scipy.io import mminfo, mmread

    text = read_bytes(file).removeprefix(b"\xef\xbb\xbf")
    if not (preamble := PREAMBLE.match(text)):
        raise ValueError("it does not start with %%MatrixMarket")
    n, p, entries, form, field, _ = mminfo(io.BytesIO(preamble[0] + b"\n"))
    if field == "complex":
        raise ValueError("its numbers are complex")
    require(50 * entries + 8 * (n + p), f"{file}, a {n:,} × {p:,} matrix of {entries:,} entries,")
    # SciPy reads as much of a number as it can and drops the rest, so that "1,5" would be 1.
    parts = [r"\d++", r"\d++"] * (form == "coordinate") + [VALUE] * (field != "pattern")
    entry = r"[ \t]++".join(parts)
    sound = re.compile(rf"(?:\s*+{entry}[ \t\r]*+(?=\n|\Z))*+\s*+".encode(), re.IGNORECASE)
    if (match := sound.match(text, preamble.end())) and (end := match.end()) < len(text):
        line, start = text.count(b"\n", 0, end) + 1, text[end : end + 40].splitlines()[0]
        raise ValueError(f"line {line:,} is not an entry: {start.decode(errors='replace')!r}")
    # R writes 100000 as 1e+05 even in a file of integers.
    banner, rest = text.split(b"\n", 1)
    banner = re.sub(rb"(?i)(unsigned-)?integer", b"real", banner)
    return mmread(io.BytesIO(b"\n".join([banner, rest, b""])), spmatrix=False)
