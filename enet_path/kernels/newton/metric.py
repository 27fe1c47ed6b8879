"""How a step is shaped: by the Hessian if few groups are in play, and else by its diagonal."""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, LaneVector, anywhere, as_lanes, where
from enet_path.kernels.compiler.signatures import Indices, unsigned
from enet_path.kernels.descent.workspace import MEMBERS
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.newton.curvature import Curvature
from enet_path.kernels.newton.members import (
    COORDINATES,
    GROUPS,
    Members,
    Task,
    minimise_model,
    own_penalty,
)
from enet_path.kernels.newton.steps import Iterate, steepest_descent
from enet_path.kernels.penalty import (
    TINY,
    Penalty,
    Strength,
    Strengths,
    group_dot,
    group_norm,
    is_free,
    span,
)

NEAR = 0.85  # A group this near to entering joins the model, lest the Hessian be formed again.


@inlined
def _is_in_play(
    penalty: Penalty, strengths: Strengths, group: int, point: Iterate, nearness: float
) -> Lanes:
    first, end = span(penalty, group)
    threshold = nearness * strengths.l1 * penalty.l1_factors[first]
    return group_norm(point.coef, first, end) | (group_norm(point.descents, first, end) > threshold)


@kernel
def lacks_a_group(
    members: Members, penalty: Penalty, strengths: Strengths, point: Iterate, pending: Lanes
) -> bool:
    """Tell whether a group that the model does not cover should move."""
    for group in range(len(penalty.starts) - 1):
        if members.has_joined[group]:
            continue
        if anywhere(pending & _is_in_play(penalty, strengths, group, point, 1.0)):
            return True
    return False


@kernel
def choose_members(
    members: Members, penalty: Penalty, strengths: Strengths, point: Iterate, pending: Lanes
) -> int:
    """List the coordinates that are in play and return their number, or 0 if they are too many."""
    own, size, n_groups = members.penalty, 0, 0
    members.counts[COORDINATES] = members.counts[GROUPS] = 0
    for group in range(len(penalty.starts) - 1):
        joins = anywhere(pending & _is_in_play(penalty, strengths, group, point, NEAR))
        members.has_joined[group] = joins
        for j in range(penalty.starts[group], penalty.starts[group + 1] * joins):
            if size == len(members.coordinates):
                return 0
            members.coordinates[size] = j
            own.l1_factors[size], own.l2_factors[size] = (
                penalty.l1_factors[j],
                penalty.l2_factors[j],
            )
            own.tolerances[size], own.norms[size] = penalty.tolerances[j], penalty.norms[j]
            own.lower[size], own.upper[size] = penalty.lower[j], penalty.upper[j]
            size += 1
        n_groups += joins
        own.starts[n_groups] = size
    members.counts[COORDINATES], members.counts[GROUPS] = size, n_groups
    members.factors.counts[0, MEMBERS] = -1
    return size


@kernel
def newton_direction(
    members: Members,
    curvature: Curvature,
    strengths: Strengths,
    scale: Lanes,
    base: Iterate,
    pending: Lanes,
    is_new: bool,
    is_first: bool,
    forcing: float,
    out: LaneVector,
) -> None:
    """Set the proximal Newton step, with `scale` times the shared Hessian in each lane.

    The model is solved until its violation is allowed, or is `forcing` times what it was.
    """
    size = members.counts[COORDINATES]
    coef, descents = as_lanes(members.vectors[0][:size]), as_lanes(members.vectors[1][:size])
    inverse = 1 / scale  # Dividing the objective by it leaves every lane with the same Hessian.
    for place in range(size):
        j = members.coordinates[place]
        coef[place], descents[place] = base.coef[j], base.descents[j] * inverse
        members.sizes[place] = max(curvature.variances[j], curvature.hessian[place, place])
    l1, l2, threshold, floor = strengths
    scaled = Strength(l1 * inverse, l2 * inverse, threshold * inverse, floor * inverse)
    excess = steepest_descent(own_penalty(members), scaled, coef, descents, out)
    slack = max(forcing * excess, 0.5)  # Half the allowance leaves room for the model's own error.
    loose = Strength(scaled.l1, scaled.l2, slack * scaled.threshold, slack * scaled.floor)
    minimise_model(
        members.minimiser, members, Task(curvature.hessian, loose, pending, is_new, is_first)
    )
    clear(out)
    for place in range(size):
        j = members.coordinates[place]
        out[j] = coef[place] - base.coef[j]


@kernel
def diagonal_direction(
    curvature: Curvature,
    outputs: Indices,
    n_intercepts: int,
    penalty: Penalty,
    strengths: Strengths,
    scale: Lanes,
    base: Iterate,
    room: LaneVector,
    out: LaneVector,
) -> None:
    """Set the direction of steepest descent, divided by the objective's curvature in each group.

    The columns are centred under the curvature, which parts them from the intercepts.
    """
    coef, means, descents = base.coef, curvature.means, room if n_intercepts else base.descents
    for j in range(len(coef) if n_intercepts else 0):
        descents[j] = base.descents[j] - means[j] * base.descents[unsigned(outputs[j])]
    steepest_descent(penalty, strengths, coef, descents, out)
    for group in range(len(penalty.starts) - 1):
        first, end = span(penalty, group)
        ridge = strengths.l2 * penalty.l2_factors[first]
        if end - first == 1:
            out[first] = out[first] / (scale * curvature.variances[first] + ridge)
            continue
        variance = 0.0
        for j in range(first, end):
            variance += curvature.variances[j]
        # A group's norm curves across its coefficients, and not along them.
        size, along = group_norm(coef, first, end), scale * (variance / (end - first)) + ridge
        across = along + where(size, strengths.l1 * penalty.l1_factors[first] / size, 0.0)
        radial = group_dot(coef, out, first, end) / (size * size + TINY) * (1 / along - 1 / across)
        inverse = 1 / across
        for j in range(first, end):
            out[j] = out[j] * inverse + radial * coef[j]
    for output in range(n_intercepts):
        room[output] = 0.0
    for j in range(n_intercepts, len(coef) if n_intercepts else 0):
        room[unsigned(outputs[j])] += means[j] * out[j]
    for output in range(n_intercepts):
        out[output] -= room[output]


@kernel
def add_momentum(
    penalty: Penalty, coef: LaneVector, step: LaneVector, share: Lanes, out: LaneVector
) -> None:
    """Add a share of the last step to a direction, on the groups that are free at `coef`."""
    for group in range(len(penalty.starts) - 1):
        first, end = span(penalty, group)
        is_lone = end - first == 1
        free = is_free(penalty, first, coef[first]) if is_lone else group_norm(coef, first, end) > 0
        for j in range(first, end):
            out[j] += where(free & share, share * step[j], 0.0)
