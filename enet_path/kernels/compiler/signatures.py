"""The annotations of kernels, from which each gets its one Numba signature."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numpy.typing import NDArray

# Array annotations carry Numba's type: contiguous, and writable unless it may be the user's own.
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
Table = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Stack = Annotated[NDArray[np.float64], types.float64[:, :, ::1]]
Indices = Annotated[NDArray[np.intp], types.intp[::1]]
IndexTable = Annotated[NDArray[np.intp], types.intp[:, ::1]]
IndexStack = Annotated[NDArray[np.intp], types.intp[:, :, ::1]]
Int32s = Annotated[NDArray[np.int32], types.int32[::1]]
Uint32s = Annotated[NDArray[np.uint32], types.uint32[::1]]
Uint64s = Annotated[NDArray[np.uint64], types.uint64[::1]]
View = Annotated[NDArray[np.float64], types.float64[:, :]]
GivenView = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "A", readonly=True)]
GivenTable = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C", readonly=True)]

unsigned: Any = np.uint64  # Wherever a signed index is used, Numba checks it for counting back.

_SCALARS = {float: types.float64, int: types.intp, bool: types.boolean, type(None): types.none}


def signature_of(function: Callable[..., Any]) -> Any:
    """Return the signature that a function's annotations spell."""
    *arguments, result = map(_numba_type, get_type_hints(function, include_extras=True).values())
    return result(*arguments)


def with_fields(named_tuple: Any, hint: Any) -> Any:
    """Return Numba's type for a named tuple whose fields are all of another kind than declared."""
    return types.NamedUniTuple(_numba_type(hint), len(named_tuple._fields), named_tuple)


@cache
def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[0]
    if hasattr(hint, "_fields"):
        fields = get_type_hints(hint, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], hint)
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([_numba_type(each) for each in get_args(hint)])
    return _SCALARS[hint]
