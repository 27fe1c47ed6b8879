"""The Newton step on the free columns, from their Gram matrix and its factor."""

from enet_path.kernels.compiler.jit import kernel
from enet_path.kernels.compiler.signatures import Floats, Table, unsigned
from enet_path.kernels.descent.cholesky import factor_afresh, factor_more, remove_fixed, shift
from enet_path.kernels.descent.columns import Columns, combine, products
from enet_path.kernels.descent.workspace import BLOCK, FACTORED, MEMBERS, WASTE, Factor, Scratch
from enet_path.kernels.linalg.triangle import backward, forward
from enet_path.kernels.linalg.vectors import clear, copy, dot, sort
from enet_path.kernels.penalty import Penalty, Strength, allowance, is_free

ROUGH = 0.2  # The share of the gradient that a step may leave while columns are still entering.
AWAKE = 0.93  # Columns this near to the threshold do not sleep.


@kernel
def follow_support(
    factor: Factor, gram: Table, penalty: Penalty, l2: float, coef: Floats, work: Scratch
) -> bool:
    """Bring the factor nearer to the free columns. Return whether it has reached them."""
    counts = factor.counts
    if counts[WASTE] > 6 + counts[MEMBERS] // 60:  # Its age has cost as much as a new one would.
        counts[FACTORED] = counts[WASTE] = 0
    while remove_fixed(factor, penalty, coef, work.order) == BLOCK:
        pass
    free = 0
    for j in range(len(coef)):
        free += is_free(penalty, j, coef[j])
    if free > len(factor.matrix):
        return False
    for j in range(len(coef) if free > counts[MEMBERS] else 0):
        if coef[j] != 0 and factor.shifts[j] == 0 and is_free(penalty, j, coef[j]):
            factor.members[counts[MEMBERS]], factor.shifts[j] = j, 1.0
            counts[MEMBERS] += 1
    if counts[FACTORED] == 0 < counts[MEMBERS]:
        for j in range(len(coef)):  # Small coefficients leave soonest, and cheapest from the end.
            work.keys[j] = abs(coef[j]) * penalty.norms[j]
        sort(factor.members[: counts[MEMBERS]], work.keys)
        factor_afresh(factor, gram, penalty, l2)
    for _ in range(4):
        if counts[FACTORED] < counts[MEMBERS]:
            factor_more(factor, gram, penalty, l2)
    return counts[FACTORED] == counts[MEMBERS]


@kernel
def solve_members(
    factor: Factor,
    gram: Table,
    penalty: Penalty,
    strength: Strength,
    slack: float,
    coef: Floats,
    work: Scratch,
) -> None:
    """Set the members' parts of the Newton step and of its image.

    The factor holds an older ridge term, so it preconditions conjugate gradients. They need no
    product with G, since the solve z of a residual r has Gz = r − shifts·z. `slack` is the share
    of the gradient that may be left.
    """
    size, spare = factor.counts[MEMBERS], factor.spare
    members, residual, solved = factor.members, spare[0][:size], spare[1][:size]
    step, hessian_times_step, total = (
        spare[2],
        spare[3],
        spare[4],
    )  # `hessian_times_step` is the Hessian times `step`.
    ridges, ages, goals, starts = spare[5], spare[6], spare[7], spare[8]
    largest = 0.0
    for i in range(size):
        j = unsigned(members[i])
        residual[i], goals[i] = work.descents[j], allowance(penalty, strength, j) / 2
        ridges[i] = shift(gram, penalty, strength.l2, j)
        ages[i] = factor.shifts[j] - ridges[i]
        step[i] = hessian_times_step[i] = total[i] = 0.0
        starts[i] = coef[j] * (strength.l1 * penalty.l1_factors[j] > 0)
        largest = max(largest, abs(residual[i]))
    before = 1.0
    for turn in range(20):
        copy(residual, solved)
        forward(factor.matrix, size, spare[1:2])
        backward(factor.matrix, size, spare[1])
        gain = dot(residual, solved)
        for i in range(size):
            step[i] = solved[i] + gain / before * step[i]
            hessian_times_step[i] = (
                residual[i] - ages[i] * solved[i] + gain / before * hessian_times_step[i]
            )
        curvature, before, unsettled = dot(step[:size], hessian_times_step), gain, 0
        trusted = (
            curvature > 1e-4 * gain
        )  # Or the factor is so old that `hessian_times_step` has cancelled.
        length = gain / curvature if trusted else 1.0 * (turn == 0)
        crossing = 0
        for i in range(size):
            total[i] += length * step[i]
            residual[i] -= length * hessian_times_step[i]
            crossing += starts[i] * (starts[i] + total[i]) < 0
            unsettled += abs(residual[i]) > max(goals[i], slack * largest)
        if not unsettled or crossing:  # A step that will be cut short need not be exact.
            break
        factor.counts[WASTE] += turn > 0 if trusted else size + 6
        if not trusted:
            break
    clear(work.direction)
    clear(work.image)
    for i in range(size):
        j = unsigned(members[i])
        work.direction[j] = total[i]
        work.image[j] = work.descents[j] - residual[i] - ridges[i] * total[i]


@kernel
def primal_step(
    factor: Factor,
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    entered: int,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> None:
    """Set the Newton step and its image. It is rough if many columns have just entered.

    Reading the Gram matrix for the image is most of the cost. So if few columns are near the
    threshold, the rest are put to sleep until the point seems solved.
    """
    slack = ROUGH if entered > 1 else 0.0
    solve_members(factor, columns.table, penalty, strength, slack, coef, work)
    m, size, asleep = len(coef), factor.counts[MEMBERS], work.asleep
    sleepers = dot(asleep, asleep)
    if not sleepers and size > 40:
        for j in range(m):
            far = abs(state[j]) < AWAKE * strength.l1 * penalty.l1_factors[j]
            asleep[j] = far & (coef[j] == 0)
        sleepers = dot(asleep, asleep)
        if 3 * (m - size - sleepers) < min(size, m - size):
            copy(coef, work.frozen_coef)
            copy(state, work.frozen_state)
        else:
            clear(asleep)
            sleepers = 0.0
    if not sleepers and 2 * size < m:
        combine(columns, factor.members[:size], work.direction, work.image)
        return
    count = 0
    for j in range(m):
        work.order[count] = j
        count += factor.shifts[j] + asleep[j] == 0
    products(columns, work.order[:count], work.direction, work.image)


@kernel
def wake(columns: Columns, coef: Floats, state: Floats, work: Scratch) -> bool:
    """Bring the sleeping columns' state up to date. Return whether there were any."""
    m, asleep, moved = len(coef), work.asleep, work.direction
    sleepers = dot(asleep, asleep)
    if not sleepers:
        return False
    count, by_movers = 0, 2 * sleepers > m  # Read the fewer rows of the Gram matrix.
    for j in range(m):
        moved[j], work.order[count] = coef[j] - work.frozen_coef[j], j
        count += moved[j] != 0 if by_movers else asleep[j] != 0
    if by_movers:
        combine(columns, work.order[:count], moved, work.image)
    else:
        products(columns, work.order[:count], moved, work.image)
    for j in range(m):
        state[j] = work.frozen_state[j] - work.image[j] if asleep[j] else state[j]
        asleep[j] = 0.0
    return True
