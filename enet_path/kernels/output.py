"""From solved coefficients to the sparse rows that users get, in one pass."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry
from enet_path.kernels.compiler.signatures import Floats, Indices, Int32s, Table, unsigned
from enet_path.kernels.penalty import Penalty


class Units(NamedTuple):
    """For each coordinate of the working set, what the user would call it."""

    coordinates: Indices
    reciprocals: Floats  # One over its column's scale.
    lower: Floats
    upper: Floats


@entry
def to_user_units(
    coefs: Table,
    penalty: Penalty,
    units: Units,
    order: Indices,
    room: Floats,
    values: Floats,
    indices: Int32s,
    counts: Indices,
) -> None:
    """Write each point's non-zero coefficients among those in `order`, and their count."""
    filled = 0
    for point in range(len(coefs)):
        row, first = coefs[point], filled
        for j in range(len(row)):
            # A coefficient at a bound must equal it exactly, however the scaling rounds.
            coef, lower, upper = row[j], units.lower[j], units.upper[j]
            value = min(max(coef * units.reciprocals[j], lower), upper)
            value = lower if coef <= penalty.lower[j] else value
            room[j] = upper if coef >= penalty.upper[j] else value
        for k in range(len(order)):
            j = unsigned(order[k])
            if row[j] != 0:
                values[unsigned(filled)], indices[unsigned(filled)] = room[j], units.coordinates[j]
                filled += 1
        counts[point] = filled - first
