"""Eight doubles that kernels treat as one number, held in a vector register.

A sweep cannot be vectorised across columns, nor along a sparse one, but it can across alphas.
The arithmetic here lets one `inlined` function serve floats and lanes alike. As with floats, a
comparison can be used as the number 0 or 1.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

LANES = 8
Number = Any  # A float or lanes.
Vector = Any  # A one-dimensional array of either.

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ZERO, _ONE = _VECTOR([0.0] * LANES), _VECTOR([1.0] * LANES)
_FAST = ["reassoc", "contract"]

_primitive: Callable[[Any], Callable[..., Any]] = intrinsic


class _Lanes(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == types.float64 else None

    def unify(self, context: Any, other: Any) -> Any:
        # So that a sum of lanes can start at 0.0.
        return self if other in (types.float64, types.boolean) else None


_TYPE = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_ARRAY = types.Array(_TYPE, 1, "C", aligned=False)

# Annotations for kernels that other kernels call. Python cannot pass these.
Lanes = Annotated[Any, _TYPE]
LaneVector = Annotated[Any, _ARRAY]


@lower_cast(types.Number, _Lanes)
@lower_cast(types.Boolean, _Lanes)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    value = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(_ZERO, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(functions: list[Any], build: Callable[[Any, Any, Any], Any]) -> None:
    """Extend functions of two numbers to the case where either is lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(context.cast(builder, *pair, _TYPE) for pair in pairs))

    for function in functions:
        type_callable(function)(lambda _: lambda a, b: _TYPE if _TYPE in (a, b) else None)
        for other in _Lanes, types.Number, types.Boolean:
            lower_builtin(function, _Lanes, other)(generate)
            if other is not _Lanes:
                lower_builtin(function, other, _Lanes)(generate)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda to, a, b: to.select(to.fcmp_ordered(sign, a, b), _ONE, _ZERO)


_define([operator.add, operator.iadd], lambda to, a, b: to.fadd(a, b, flags=_FAST))
_define([operator.sub, operator.isub], lambda to, a, b: to.fsub(a, b, flags=_FAST))
_define([operator.mul, operator.imul, operator.and_], lambda to, a, b: to.fmul(a, b, flags=_FAST))
_define([operator.truediv], lambda to, a, b: to.fdiv(a, b))
_define([operator.gt], _comparison(">"))
_define([operator.lt], _comparison("<"))
_define([operator.ge], _comparison(">="))
_define([operator.le], _comparison("<="))
_define([operator.eq], _comparison("=="))
_define([operator.ne], _comparison("!="))
_define([max, operator.or_], lambda to, a, b: to.select(to.fcmp_ordered(">", b, a), b, a))
_define([min], lambda to, a, b: to.select(to.fcmp_ordered("<", b, a), b, a))


def _define_unary(function: Any, build: Callable[[Any, Any], Any]) -> None:
    type_callable(function)(lambda _: lambda a: _TYPE if a == _TYPE else None)
    lower_builtin(function, _Lanes)(lambda context, to, _, values: build(to, *values))


def _llvm(name: str) -> Callable[[Any, Any], Any]:
    def build(to: Any, a: Any) -> Any:
        prototype, symbol = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v8f64"
        return to.call(cgutils.get_or_insert_function(to.module, prototype, symbol), [a])

    return build


_define_unary(operator.neg, lambda to, a: to.fneg(a))
_define_unary(abs, _llvm("fabs"))
_define_unary(math.sqrt, _llvm("sqrt"))
_define_unary(round, _llvm("rint"))

_WHOLE = ir.VectorType(ir.IntType(64), LANES)
_HALF = ir.VectorType(ir.IntType(32), LANES)
_BIAS, _FRACTION_BITS = _WHOLE([1023] * LANES), _WHOLE([52] * LANES)  # The layout of a double.


@_primitive
def power_of_two(typing_context: Any, exponent: Any) -> Any:
    """Return 2 to a whole power from −1022 to 1023."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        # Adding 2⁵² leaves a small whole number in the last bits, without a slow conversion.
        bits = to.bitcast(to.fadd(values[0], _VECTOR([2.0**52 + 1023] * LANES)), _WHOLE)
        return to.bitcast(to.shl(bits, _FRACTION_BITS), _VECTOR)

    return _TYPE(_TYPE), generate


@_primitive
def binary_exponent(typing_context: Any, value: Any) -> Any:
    """Return the logarithm of a positive number to base 2, rounded down."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        biased = to.lshr(to.bitcast(values[0], _WHOLE), _FRACTION_BITS)
        return to.sitofp(to.trunc(to.sub(biased, _BIAS), _HALF), _VECTOR)

    return _TYPE(_TYPE), generate


@_primitive
def where(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """Choose between two numbers, lane by lane."""
    if condition != _TYPE:
        signature = types.float64(types.boolean, types.float64, types.float64)
        return signature, lambda context, to, _, values: to.select(*values)

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        return to.select(to.fcmp_ordered("!=", values[0], _ZERO), *values[1:])

    return _TYPE(_TYPE, _TYPE, _TYPE), generate


@_primitive
def anywhere(typing_context: Any, value: Any) -> Any:
    """Tell whether a number is non-zero in any lane."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        if value != _TYPE:
            return context.cast(to, values[0], value, types.boolean)
        bits = to.bitcast(to.fcmp_ordered("!=", values[0], _ZERO), ir.IntType(LANES))
        return to.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(value), generate


@_primitive
def spread(typing_context: Any, number: Any) -> Any:
    """Return a number in every lane."""
    return _TYPE(_TYPE), lambda context, to, _, values: values[0]


@_primitive
def in_lane(typing_context: Any, value: Any, lane: Any) -> Any:
    """Return the number in one lane."""
    return types.float64(_TYPE, types.intp), lambda c, to, _, values: to.extract_element(*values)


@_primitive
def with_lane(typing_context: Any, value: Any, lane: Any, number: Any) -> Any:
    """Return the lanes with the number in one of them replaced."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        return to.insert_element(values[0], values[2], values[1])

    return _TYPE(_TYPE, types.intp, types.float64), generate


@_primitive
def total(typing_context: Any, value: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        double = ir.DoubleType()
        prototype, name = (
            ir.FunctionType(double, [double, _VECTOR]),
            "llvm.vector.reduce.fadd.v8f64",
        )
        reduce = cgutils.get_or_insert_function(to.module, prototype, name)
        return to.call(reduce, [double(-0.0), values[0]], fastmath=_FAST)

    return types.float64(_TYPE), generate


def _by_bits(sign: str) -> Callable[..., Any]:
    """Choose between two numbers that are not negative, with NaN as the largest.

    They are compared by their bits, since a loop's extreme only vectorises over integers.
    """

    def choose(typing_context: Any, a: Any, b: Any) -> Any:
        kind = _TYPE if _TYPE in (a, b) else types.float64
        integer = ir.VectorType(ir.IntType(64), LANES) if kind == _TYPE else ir.IntType(64)

        def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
            left, right = (to.bitcast(value, integer) for value in values)
            chosen = to.select(to.icmp_unsigned(sign, left, right), left, right)
            return to.bitcast(chosen, values[0].type)

        return kind(kind, kind), generate

    return _primitive(choose)


larger, smaller = _by_bits(">"), _by_bits("<")


@_primitive
def as_lanes(typing_context: Any, array: Any) -> Any:
    """View a C-contiguous array of doubles as lanes, LANES at a time."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        source = context.make_array(array)(context, to, values[0])
        view, size = context.make_array(_ARRAY)(context, to), source.nitems.type(8 * LANES)
        data = to.bitcast(source.data, _VECTOR.as_pointer())
        length = to.udiv(source.nitems, size.type(LANES))
        populate_array(view, data, [length], [size], size, meminfo=None)
        return view._getvalue()

    return _ARRAY(array), generate


@_primitive
def contiguous(typing_context: Any, vector: Any) -> Any:
    """Vouch that a strided vector is contiguous, so that loops over it vectorise."""
    return vector.copy(layout="C")(vector), lambda context, to, _, values: values[0]


@_primitive
def prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Ask for the memory `offset` bytes into an array. It does no harm past the array's end."""

    def generate(context: Any, to: Any, _: Any, values: Any) -> Any:
        start = context.make_array(array)(context, to, values[0]).data
        arguments = [cgutils.pointer_add(to, start, values[1], cgutils.voidptr_t)]
        arguments += [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # To read, soon, as data.
        prototype = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        to.call(cgutils.get_or_insert_function(to.module, prototype, "llvm.prefetch.p0"), arguments)

    return types.none(array, types.intp), generate


def padded(side: int) -> int:
    """Return a length of whole lanes. It is odd in lanes, or rows would compete for the cache."""
    return -(-side // LANES) * LANES | LANES


def aligned(*shape: int) -> np.ndarray:
    """Allocate doubles, not yet set, that begin at the start of a cache line."""
    size = math.prod(shape)
    buffer = np.empty(size + LANES)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(buffer.data)) // 8 % LANES
    return buffer[start : start + size].reshape(shape)
