"""Loops over plain vectors. Array expressions allocate, and slice assignment compiles slowly."""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Number, Vector
from enet_path.kernels.compiler.signatures import Floats, Indices

Four = tuple[float, float, float, float]


@inlined
def dot(left: Vector, right: Vector) -> Number:
    """Return the inner product over the length of `left`."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inlined
def axpy(step: Number, source: Vector, target: Vector) -> None:
    """Add `step` times `source` to `target`, over the length of `target`."""
    for i in range(len(target)):
        target[i] += step * source[i]


@inlined
def dot4(left: Floats, a: Floats, b: Floats, c: Floats, d: Floats) -> Four:
    """Do four `dot`s, reading `left` once."""
    with_a = with_b = with_c = with_d = 0.0
    for i in range(len(left)):
        with_a += left[i] * a[i]
        with_b += left[i] * b[i]
        with_c += left[i] * c[i]
        with_d += left[i] * d[i]
    return with_a, with_b, with_c, with_d


@inlined
def axpy4(steps: Four, a: Floats, b: Floats, c: Floats, d: Floats, target: Floats) -> None:
    """Do four `axpy`s, writing `target` once."""
    for i in range(len(target)):
        target[i] += steps[0] * a[i] + steps[1] * b[i] + steps[2] * c[i] + steps[3] * d[i]


@inlined
def copy(source: Vector, target: Vector) -> None:
    """Copy over the length of `target`."""
    for i in range(len(target)):
        target[i] = source[i]


@inlined
def clear(target: Vector) -> None:
    """Set a vector to zero."""
    for i in range(len(target)):
        target[i] = 0.0


@kernel
def sort(order: Indices, keys: Floats) -> None:
    """Sort by decreasing key, by Shell's method: `argsort` takes over a second to compile."""
    gap = len(order)
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, len(order)):
            j = order[i]
            while i >= gap and keys[order[i - gap]] < keys[j]:
                order[i] = order[i - gap]
                i -= gap
            order[i] = j
