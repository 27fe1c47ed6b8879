"""The default grid of alphas: from a null fit to one that the penalty hardly binds.

The lasso's grid ends where no feature's gradient exceeds some share of the largest at the top.
With a ridge term that gradient is α (r + (1 − r) max|β|), and the grid ends at the same value.
"""

import numpy as np

from enet_path.design.matrix import Product
from enet_path.kernels.compiler.lanes import LANES
from enet_path.records import Floats
from enet_path.solver.problem import Problem
from enet_path.solver.walk import Walk
from enet_path.solver.working_set import Points

TALL_DEPTH, WIDE_DEPTH = 1e-4, 1e-2  # The lasso's last alpha over its first.
TYPICAL = 0.25  # The largest coefficient at the end, in units of the linear predictor.
GUESSABLE = 12  # It is guessed if the ridge term can move the end by no more than this factor.
FEW = 500  # Tall least squares with so few features may be collinear, and is cheap to scout.
SCOUT_STEP, SCOUT_TOL, SCOUT_ROUNDS = 0.4, 0.1, 30
MAX_SCOUT_STEPS = 64  # They span over twenty decades.


def default_grid(walk: Walk, n_alphas: int, min_ratio: float | None) -> Floats:
    """Return decreasing, log-spaced alphas. A `min_ratio` fixes the last over the first."""
    walk.require_room(n_alphas)
    is_tall = _is_tall(walk.problem)
    ratio = min_ratio or (TALL_DEPTH if is_tall else WIDE_DEPTH)
    if walk.null.strength == 0:  # No feature ever enters, so any grid will do.
        return ratio ** np.linspace(0, 1, n_alphas)
    top = walk.alpha_max if walk.l1_ratio else 100 * _top_curvature(walk)
    if walk.l1_ratio < 1 and min_ratio is None:
        ratio = min(ratio, _last_alpha(walk, top, ratio * walk.null.strength, is_tall) / top)
    return top * ratio ** np.linspace(0, 1, n_alphas)


def _last_alpha(walk: Walk, top: float, gradient: float, is_tall: bool) -> float:
    """Return about where the largest gradient, per unit of penalty factor, falls to `gradient`."""
    problem, r = walk.problem, walk.l1_ratio
    unit = (2 * walk.null.loss / problem.data.n_outputs) ** 0.5 if problem.is_quadratic else 1.0
    norms = problem.design.norms[problem.usable]
    least, largest = unit / norms.max(), unit / norms.min()  # Either would explain everything.
    may_be_collinear = is_tall and len(norms) <= FEW and problem.is_quadratic
    if (1 - r) * largest < (GUESSABLE - 1) * r and not may_be_collinear:
        return gradient / (r + (1 - r) * TYPICAL * least)
    # Where even evenly spread coefficients would dwarf the L1 term, ridge is quicker to follow.
    scouted = 0.0 if (1 - r) * least / len(norms) ** 0.5 > GUESSABLE * r else r
    ridge_per_alpha = (1 - r) / (1 - scouted)
    last = _scout(walk, scouted, top * ridge_per_alpha, gradient) / ridge_per_alpha
    # A rough answer is rounded, so that it does not depend on how X is stored.
    eighths = np.floor(8 * np.log10(last / top) + 0.5)
    return top * 10 ** (eighths / 8)


def _scout(walk: Walk, r: float, top: float, gradient: float) -> float:
    """Find that alpha at mixing ratio r, by a rough walk in long steps."""
    settings = walk.settings._replace(tol=SCOUT_TOL, max_iter=SCOUT_ROUNDS, max_features=None)
    scout = Walk(walk.problem, r, settings, walk.progress.uncounted())
    alphas, gradients = [top], [max(walk.null.strength, 2 * gradient)]
    steps = top * SCOUT_STEP ** np.arange(1, MAX_SCOUT_STEPS)
    for points, _, _ in scout.batches(steps, longest=LANES):
        largest = _largest_coefficients(scout, points)
        alphas += points.alphas.tolist()
        gradients += (points.alphas * (r + (1 - r) * largest)).tolist()
        if min(gradients) <= gradient:
            break
    falling = np.minimum.accumulate(np.log(np.maximum(gradients, 1e-300)))
    return float(np.exp(np.interp(-np.log(gradient), -falling, np.log(alphas))))


def _largest_coefficients(walk: Walk, points: Points) -> Floats:
    working = walk.working
    portions = working.penalty.portions[working.penalty.starts[:-1]]
    return (working.norms_by_group(points.coefs) * portions).max(axis=1, initial=0)


def _is_tall(problem: Problem) -> bool:
    """Tell whether n > p. Only distinct rows count, so that weights and repeats agree."""
    data, design = problem.data, problem.design
    allowed = data.penalty.allowed.nonzero()[0]
    needed = len(allowed) - data.family.n_mixed_rows(problem.y)
    if len(problem.y) <= needed or needed < 1:
        return len(problem.y) > needed
    y = problem.y if problem.y.ndim == 1 else data.flat_response()[design.rows]
    if len(set(y[: 2 * needed].tolist())) > needed:
        return True
    rows, sds = np.arange(len(data.y))[design.rows], design.sds[allowed]
    mixture = np.cos(np.arange(1.0, len(allowed) + 1))[None] / np.where(sds, sds, np.inf)
    for count in (4 * needed, len(rows)):
        keys = design.matrix.multiply([Product(rows[:count], allowed, mixture)])[0][0]
        keys = (keys - mixture[0] @ design.means[allowed]).astype(np.float32)
        if len(np.unique(keys + 1j * y[:count])) > needed:
            return True
    return False


def _top_curvature(walk: Walk) -> float:
    """Return about the largest eigenvalue of the null model's Hessian, per unit of penalty."""
    if spectrum := walk.spectrum():
        return float(spectrum.values[-1])
    working = walk.working
    fit = walk.solver.assess(Points(np.zeros(1), walk.null.coef[None]).widened(working.size).coefs)
    # Every output has the same columns and factors, so the steepest one will do.
    steepest = working.outputs[np.abs(fit.descents[0] * working.penalty.portions).argmax()]
    entries = ((working.outputs == steepest) & (working.penalty.l2_factors > 0)).nonzero()[0]
    vector, roots = np.zeros((2, working.block.size))
    roots[working.places[entries]] = working.penalty.l2_factors[entries] ** -0.5
    vector[working.places[entries]] = fit.descents[0, entries]
    vector *= roots
    for _ in range(8):  # Power iteration.
        vector /= np.linalg.norm(vector)
        vector = working.block.correlate(working.block.times(vector[None] * roots))[0] * roots
    return float(np.linalg.norm(vector) * fit.mean_curvatures[0])
