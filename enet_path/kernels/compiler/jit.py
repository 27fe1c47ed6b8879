"""The four ways in which a function is compiled.

Numba compiles a function again inside every caller, which for a solver four calls deep doubles
the wait. So only tiny functions are `inlined`. A `kernel` is compiled once, for the types it is
annotated with, and others call it by name, as they would a C function. Numba has no public way to
make such a call from cached code, hence the use of its code generator here.
"""

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from llvmlite import binding, ir
from numba import cfunc, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from enet_path.kernels.compiler.cache import compile_cached
from enet_path.kernels.compiler.signatures import signature_of

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},  # Vectorises sums, yet keeps NaN and infinity.
    "error_model": "numpy",
    "_nrt": False,  # Kernels allocate nothing, so they need no reference counts.
}

# The Python function behind each inlined function or kernel, by the identity of its stand-in.
_inlined: dict[int, Callable[..., Any]] = {}
_kernels: dict[int, Callable[..., Any]] = {}
_lock = threading.RLock()


def inlined(function: Function) -> Function:
    """Compile a function into each of its callers."""
    wrappers: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = njit(forceinline=True, **wrappers, **_OPTIONS)(function)
    _inlined[id(compiled)] = function
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call, when the first of them is needed."""
    signature = signature_of(function)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        prototype = _prototype(context, signature)
        callee = cgutils.get_or_insert_function(builder.module, prototype, _symbol(function))
        return builder.call(callee, cgutils.unpack_tuple(builder, arguments[0]))

    packed = signature.return_type(types.StarArgTuple.from_types(signature.args))
    caller = intrinsic(lambda typing_context, *arguments: (packed, generate))
    _kernels[id(caller)] = function
    return cast(Function, caller)


def entry(function: Function) -> Function:
    """Compile, on first use, a kernel that Python calls. It runs without the GIL."""

    @cache
    def compiled() -> Callable[..., Any]:
        with _lock:
            return _compiled(njit, function, nogil=True, no_cfunc_wrapper=True)

    return cast(Function, wraps(function)(lambda *arguments: compiled()(*arguments)))


def by_address(prototype: Function) -> Function:
    """Declare a kernel that is chosen at run time, so that its callers are compiled only once.

    The prototype's first argument is the `address_of` a function that takes the others.
    """
    signature = signature_of(prototype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, *others = cgutils.unpack_tuple(builder, arguments[0])
        callee = _prototype(context, signature.return_type(*signature.args[1:]))
        return builder.call(builder.inttoptr(address, callee.as_pointer()), others)

    packed = signature.return_type(types.StarArgTuple.from_types(signature.args))
    return cast(Function, intrinsic(lambda typing_context, *arguments: (packed, generate)))


def address_of(function: Callable[..., Any]) -> int:
    """Compile an annotated function if need be, and return where its code lies."""
    with _lock:
        return _compiled(cfunc, function).address


@cache
def _compiled(decorator: Any, function: Callable[..., Any], **options: Any) -> Any:
    _link_callees(function)
    return compile_cached(decorator, function, signature_of(function), **options, **_OPTIONS)


@cache
def _link_callees(function: Callable[..., Any]) -> None:
    """Compile just the kernels that a function calls, and make their names known to the linker."""
    for name in function.__code__.co_names:
        named = id(function.__globals__.get(name))
        if named in _inlined:
            _link_callees(_inlined[named])
        elif named in _kernels:
            binding.add_symbol(_symbol(_kernels[named]), address_of(_kernels[named]))


def _prototype(context: Any, signature: Any) -> ir.FunctionType:
    arguments = [context.get_value_type(kind) for kind in signature.args]
    return ir.FunctionType(context.get_value_type(signature.return_type), arguments)


def _symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"
