"""Compile a function, or load it from the disk."""

import gc
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core import event
from numba.core.errors import NumbaError

from enet_path.runtime.progress import announce_compiling

# Numba notices a change to a function's own file, but not to the files of those it calls.
_FILES = sorted(Path(__file__).parents[1].rglob("*.py"))
_SOURCES = hashlib.sha256(b"".join(file.read_bytes() for file in _FILES)).hexdigest()


@cache
def _digest() -> str:
    """Return what tells these cache files from those of other sources, processors and Numbas.

    Numba's index tells processors apart too, but two that compile at once both take its first free
    file, and one of them would then run the other's instructions.
    """
    chosen = [vars(numba.config)[name] for name in ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX")]
    host = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    target = host, chosen, numba.__version__
    return hashlib.sha256(repr((_SOURCES, target)).encode()).hexdigest()[:12]


class _Announcer(event.Listener):
    """Hears the compiler's passes, of which loading from the cache runs none."""

    def on_start(self, _: Any) -> None:
        announce_compiling()

    def on_end(self, _: Any) -> None:
        pass


def compile_cached(
    decorator: Any, function: Callable[..., Any], signature: Any, **options: Any
) -> Any:
    """Apply `njit` or `cfunc` to a function for one signature. The caller holds a lock."""
    if vars(numba.config)["DISABLE_JIT"]:
        raise ValueError("enet_path's solver runs only when compiled: unset NUMBA_DISABLE_JIT")
    function.__qualname__ = f"{function.__name__}_{_digest()}"  # Numba names its files after this.
    collecting = gc.isenabled()
    gc.disable()  # It would take a tenth of the time, and find little.
    try:
        with event.install_listener("numba:run_pass", _Announcer()):
            return _load_or_compile(decorator, function, signature, options)
    finally:
        if collecting:
            gc.enable()


def _load_or_compile(
    decorator: Any, function: Callable[..., Any], signature: Any, options: dict[str, Any]
) -> Any:
    try:
        return decorator(signature, cache=True, **options)(function)
    except NumbaError:
        raise
    except Exception:  # Unpickling a damaged file can raise anything.
        try:
            numba.njit(cache=True)(function).recompile()  # Empties the index; compiles nothing.
            return decorator(signature, cache=True, **options)(function)
        except (RuntimeError, OSError):  # No folder is writable.
            return decorator(signature, **options)(function)
