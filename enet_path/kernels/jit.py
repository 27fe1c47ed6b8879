"""How kernels are compiled and cached.

Numba compiles a function again inside every caller, which for a solver four calls deep doubles
the wait. So only tiny functions are `inlined`. A `kernel` is compiled once, for the types it is
annotated with, and others call it by name, as they would a C function.
"""

import gc
import hashlib
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import numpy as np
from llvmlite import binding, ir
from numba import cfunc, njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Array annotations carry Numba's type: contiguous, and writable unless it may be the user's own.
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
Table = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Stack = Annotated[NDArray[np.float64], types.float64[:, :, ::1]]
Indices = Annotated[NDArray[np.intp], types.intp[::1]]
Int32s = Annotated[NDArray[np.int32], types.int32[::1]]
Uint32s = Annotated[NDArray[np.uint32], types.uint32[::1]]
Uint64s = Annotated[NDArray[np.uint64], types.uint64[::1]]
View = Annotated[NDArray[np.float64], types.float64[:, :]]
GivenView = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "A", readonly=True)]
GivenTable = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C", readonly=True)]

unsigned: Any = np.uint64  # Wherever a signed index is used, Numba checks it for counting back.

_SCALARS = {float: types.float64, int: types.intp, bool: types.boolean, type(None): types.none}
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},  # Vectorises sums, yet keeps NaN and infinity.
    "error_model": "numpy",
    "_nrt": False,  # Kernels allocate nothing, so they need no reference counts.
}

# Numba notices a change to a function's own file, but not to the files of those it calls.
_DIGEST = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]

_unlinked: list[Callable[..., Any]] = []  # In order of definition, so callees come first.
_linked: list[Any] = []
_lock = threading.Lock()


def inlined(function: Function) -> Function:
    """Compile a function into each of its callers."""
    options: dict[str, Any] = _OPTIONS | {
        "forceinline": True,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return cast(Function, njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    signature = _signature(function)
    _unlinked.append(function)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kinds = [context.get_value_type(kind) for kind in (signature.return_type, *signature.args)]
        prototype = ir.FunctionType(kinds[0], kinds[1:])
        callee = cgutils.get_or_insert_function(builder.module, prototype, _symbol(function))
        return builder.call(callee, cgutils.unpack_tuple(builder, arguments[0]))

    packed = signature.return_type(types.StarArgTuple.from_types(signature.args))
    return cast(Function, intrinsic(lambda typing_context, *arguments: (packed, generate)))


def entry(function: Function) -> Function:
    """Compile, on first use, a kernel that Python calls. It runs without the GIL."""

    @cache
    def compiled() -> Callable[..., Any]:
        with _lock:
            collecting = gc.isenabled()
            gc.disable()  # It would take a tenth of the time, and find little.
            try:
                while _unlinked:
                    _linked.append(_compile(cfunc, _unlinked[0]))
                    binding.add_symbol(_symbol(_unlinked.pop(0)), _linked[-1].address)
                return _compile(njit, function, nogil=True, no_cfunc_wrapper=True)
            finally:
                if collecting:
                    gc.enable()

    return cast(Function, wraps(function)(lambda *arguments: compiled()(*arguments)))


def _symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def _compile(decorator: Any, function: Callable[..., Any], **options: Any) -> Any:
    function.__qualname__ = f"{function.__name__}_{_DIGEST}"  # This names the cache file.
    try:
        return decorator(_signature(function), cache=True, **options, **_OPTIONS)(function)
    except (RuntimeError, OSError):  # No folder is writable.
        return decorator(_signature(function), **options, **_OPTIONS)(function)


def _signature(function: Callable[..., Any]) -> Any:
    *arguments, result = map(_numba_type, get_type_hints(function, include_extras=True).values())
    return result(*arguments)


@cache
def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "_fields"):
        fields = get_type_hints(hint, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], hint)
    return _SCALARS.get(hint) or hint.__metadata__[0]
