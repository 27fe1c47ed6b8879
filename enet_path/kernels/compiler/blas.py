"""SciPy's BLAS and LAPACK, callable from cached kernels on a corner of a larger array.

Fortran reads our row-major upper triangle as its own lower one, hence `LOWER` throughout.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

LOWER = LEFT = np.uint8(ord("L"))
PLAIN, TRANSPOSED = np.uint8(ord("N")), np.uint8(ord("T"))


def _bind(module: str, name: str) -> Any:
    """Bind a routine, which then takes one tuple of its Fortran arguments."""
    # Cached code cannot hold an address, but it can hold a symbol's name.
    symbol = f"enet_path_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.{module}", name))

    def by_reference(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        if isinstance(value.type, ir.IntType) and value.type.width > 32:
            value = builder.trunc(value, ir.IntType(32))
        return cgutils.alloca_once_value(builder, value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointers = [
            builder.bitcast(by_reference(context, builder, kind, value), cgutils.voidptr_t)
            for kind, value in zip(
                signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True
            )
        ]
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)

    return intrinsic(lambda typing_context, arguments: (types.void(arguments), generate))


trsm = _bind("cython_blas", "dtrsm")
syrk = _bind("cython_blas", "dsyrk")
potrf = _bind("cython_lapack", "dpotrf")
