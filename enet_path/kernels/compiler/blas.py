"""SciPy's BLAS and LAPACK, callable from cached kernels on a corner of a larger array.

Fortran reads our row-major upper triangle as its own lower one, hence `LOWER` throughout.

Numba's public ways will not do: its `np.dot` and `np.linalg` allocate and take no leading
dimension, and it refuses to cache code that calls a ctypes pointer. So the call is generated here.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

LOWER = LEFT = np.uint8(ord("L"))
PLAIN, TRANSPOSED = np.uint8(ord("N")), np.uint8(ord("T"))

# SciPy is built with 32-bit or 64-bit integers. Numba's processors are all little-endian, so a
# pointer to the wider one serves both.
_INTEGER = types.int64


def _by_reference(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.Integer):
        value = context.cast(builder, value, kind, _INTEGER)
    return cgutils.alloca_once_value(builder, value)


def _bind(module: str, name: str) -> Any:
    """Bind a routine, which then takes one tuple of its Fortran arguments.

    LAPACK's last argument, its status, is given as an array of one integer.
    """
    # Cached code cannot hold an address, but it can hold a symbol's name.
    symbol = f"enet_path_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.{module}", name))

    def call(builder: Any, pointers: list[Any]) -> None:
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        routine = cgutils.get_or_insert_function(builder.module, prototype, symbol)
        builder.call(routine, [builder.bitcast(each, cgutils.voidptr_t) for each in pointers])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds = signature.args[0]
        pointers = [
            _by_reference(context, builder, kind, value)
            for kind, value in zip(kinds, cgutils.unpack_tuple(builder, values[0]), strict=True)
        ]
        if module == "cython_blas":
            return call(builder, pointers)
        status = cgutils.alloca_once_value(builder, context.get_constant(_INTEGER, 0))
        call(builder, [*pointers[:-1], status])
        narrowed = context.cast(builder, builder.load(status), _INTEGER, kinds[-1].dtype)
        builder.store(narrowed, pointers[-1])

    return intrinsic(lambda typing_context, arguments: (types.void(arguments), generate))


trsm = _bind("cython_blas", "dtrsm")
syrk = _bind("cython_blas", "dsyrk")
potrf = _bind("cython_lapack", "dpotrf")
