"""The exact alphas at which features enter and leave.

Every group of the penalty has a slack that reaches zero at its next event: the room left under the
threshold, or the norm of its coefficients. Between events the slacks are smooth, and for the
Gaussian lasso linear, so the secant through two solved points finds the next zero. A feature enters
with the first of its groups, and leaves with the last.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from enet_path.records import Floats, Indices
from enet_path.runtime.progress import Progress
from enet_path.solver.problem import Problem, Settings
from enet_path.solver.walk import Walk
from enet_path.solver.working_set import Points

RESOLUTION = 1e-8  # Events whose alphas are relatively closer than this count as one.
PROBE = 1e-4  # The first step after an event.
STRIDE = 0.2  # The longest step.


class Event(NamedTuple):
    """A feature entering or leaving the model as alpha falls."""

    alpha: float
    feature: str
    kind: Literal["enter", "leave"]


class _Sample(NamedTuple):
    alpha: float
    point: Points
    signs: Floats  # Of each group. One of several coefficients counts as positive.
    slacks: Floats


def find_events(
    problem: Problem, settings: Settings, l1_ratio: float, alphas: Floats, progress: Progress
) -> list[tuple[float, int, bool]]:
    """Return (alpha, column, whether it enters) for every event down to the last of `alphas`."""
    if l1_ratio == 0 and not problem.data.penalty.bounded:
        return []
    walk = Walk(problem, l1_ratio, settings._replace(max_features=None), progress)
    walk.run(alphas)  # This gathers the columns that matter.
    working = walk.working
    top = walk.alpha_max * (1 + PROBE) if l1_ratio else alphas[0]
    while True:
        events: list[tuple[float, int, bool]] = []
        knots: list[Points] = []
        missing = np.zeros(len(working.is_outside), bool)
        for alpha, old, new in _trace(walk, top, max(alphas[-1], 1e-9 * walk.null.strength)):
            events += [(alpha, *change) for change in _changes(walk, old.signs, new.signs)]
            knots.append(new.point)
            if len(knots) == 16:
                missing |= _violators(walk, knots)
        missing |= _violators(walk, knots)
        if not missing.any():
            return events
        # Some feature comes and goes between two points of the grid.
        working.add(np.flatnonzero(missing))


def _changes(walk: Walk, old: Floats, new: Floats) -> Iterator[tuple[int, bool]]:
    """Yield each feature that leaves or enters between two sets of signs, and whether it enters."""
    working, twins = walk.working, walk.problem.twins
    sizes = np.diff(working.penalty.starts)

    def features(groups: np.ndarray) -> Indices:
        return working.columns[working.places[np.repeat(groups, sizes)]]

    staying = features((old == new) & (old != 0))
    for signs, enters in (old, False), (new, True):
        for column in np.setdiff1d(features((old != new) & (signs != 0)), staying).tolist():
            yield column, enters
            if twins and walk.l1_ratio < 1:
                for copy in sorted(twins.copies[twins.originals == column].tolist()):
                    yield copy, enters


def _violators(walk: Walk, knots: list[Points]) -> np.ndarray:
    """Check knots against the columns outside the working set, and empty their list."""
    working = walk.working
    found = np.zeros(len(working.is_outside), bool)
    if knots and not working.is_complete:
        points = Points(*map(np.concatenate, zip(*knots, strict=True)))
        products = working.products(walk.solver.assess(points.coefs).residuals, len(knots))
        strengths = np.array([working.entry_strengths(each) for each in products])
        found |= (strengths > points.alphas[:, None] * walk.l1_ratio * (1 + PROBE**2)).any(axis=0)
    knots.clear()
    return found


def _trace(walk: Walk, top: float, end: float) -> Iterator[tuple[float, _Sample, _Sample]]:
    """Yield each event's alpha, with the samples just before and just after it."""
    empty = Points(np.array([top]), walk.null.coef[None])
    before, here = None, _sample(walk, top, empty)
    while here.alpha > end:
        root = _next_zero(before, here) if before else here.alpha * (1 - PROBE)
        arrived = root >= here.alpha * (1 - 2 * RESOLUTION)
        if arrived:  # Step over it, and farther each time if rounding hides the change.
            alpha = min(root, here.alpha) - max(RESOLUTION * root, root - here.alpha)
        else:
            alpha = root * (1 + RESOLUTION)
        last_two = before.point.followed_by(here.point) if before else here.point
        trial, retreat = _sample(walk, max(alpha, end), last_two), 0.01
        while (changed := (trial.signs != here.signs).any()) and not arrived:
            root = trial.alpha
            if arrived := here.alpha - trial.alpha <= 4 * RESOLUTION * here.alpha:
                break
            trial = _sample(walk, trial.alpha + retreat * (here.alpha - trial.alpha), last_two)
            retreat = min(10 * retreat, 0.5)
        if changed:
            yield root, here, trial
        before, here = None if changed else here, trial


def _next_zero(before: _Sample, here: _Sample) -> float:
    falls = before.slacks - here.slacks
    # An inactive copy of an active column has no slack all along.
    noise = 1e-3 * RESOLUTION * here.alpha * (here.signs == 0)
    steps = here.slacks[falls > noise] / falls[falls > noise] * (before.alpha - here.alpha)
    step = np.clip(steps.min(initial=np.inf), -PROBE * here.alpha, STRIDE * here.alpha)
    return here.alpha - float(step)


def _sample(walk: Walk, alpha: float, near: Points) -> _Sample:
    """Solve at one alpha, following on from one point or two."""
    working, r = walk.working, walk.l1_ratio
    penalty = working.penalty
    for _ in range(2):
        near, rounds = walk.solve(np.array([alpha]), np.zeros(1), near.take([0, -1]))
        if rounds[0] < 30:  # A long solve may have been cut short to change its form.
            break
    coef, pull = near.coefs[0], walk.solver.assess(near.coefs).descents[0]
    firsts, sizes = penalty.starts[:-1], working.norms_by_group(coef)
    is_alone = np.diff(penalty.starts) == 1
    lower, upper, l1_factors = (
        penalty.lower[firsts],
        penalty.upper[firsts],
        penalty.l1_factors[firsts],
    )
    up, down = (
        np.where(upper > 0, pull[firsts], -np.inf),
        np.where(lower < 0, -pull[firsts], -np.inf),
    )
    pulls = np.where(is_alone, np.maximum(up, down), working.norms_by_group(pull))
    slacks = np.where(sizes == 0, alpha * r * l1_factors - pulls, sizes)
    signs = np.sign(np.where(is_alone, coef[firsts], sizes))
    # Without a threshold or a bound at zero, passing through zero is no event.
    sticky = (r * l1_factors > 0) | (lower == 0) | (upper == 0)
    return _Sample(alpha, near, signs * sticky, slacks * sticky)
