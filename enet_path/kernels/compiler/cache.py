"""Compile a function, or load it from the disk."""

import gc
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Numba notices a change to a function's own file, but not to the files of those it calls.
_DIGEST = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
).hexdigest()[:12]


def compile_cached(
    decorator: Any, function: Callable[..., Any], signature: Any, **options: Any
) -> Any:
    """Apply `njit` or `cfunc` to a function for one signature. The caller holds a lock."""
    function.__qualname__ = f"{function.__name__}_{_DIGEST}"  # This names the cache file.
    collecting = gc.isenabled()
    gc.disable()  # It would take a tenth of the time, and find little.
    try:
        return decorator(signature, cache=True, **options)(function)
    except (RuntimeError, OSError):  # No folder is writable.
        return decorator(signature, **options)(function)
    finally:
        if collecting:
            gc.enable()
