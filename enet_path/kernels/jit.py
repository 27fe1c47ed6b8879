"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},  # Vectorises sums, yet keeps NaN and infinity.
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # Kernels allocate nothing, so they need no reference counts.
}

# Numba notices a change to a function's own file, but not to the files of those it calls.
_DIGEST = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. Give it one signature: more can corrupt the cache."""
    function.__qualname__ += f"_{_DIGEST}"
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder is writable.
        return njit(nogil=True, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """Compile a function so small that calling it would cost more than running it."""
    return njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
