"""Judge a trial point, and choose the base from which the next step starts."""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, where
from enet_path.kernels.newton.evaluation import Value
from enet_path.kernels.newton.state import Policy, Status, Vectors
from enet_path.kernels.newton.steps import secant, steepest_descent
from enet_path.kernels.penalty import Penalty, Strengths, group_norm, penalty_change, project, span

PATIENCE = 2  # Trials in a row that may overshoot before a lane retreats.
RETREAT = 0.2  # What that does to the length of its steps.
LONGEST = 4.0  # Extrapolating a gradient further than this would magnify its errors.


@inlined
def _rebase(
    penalty: Penalty, strengths: Strengths, at: Vectors, improved: Lanes, extra: Lanes, lost: Lanes
) -> None:
    """Keep an improved trial, and put the base `extra` steps past it, or at the best if `lost`."""
    trial, base, best = at.trial, at.base, at.best
    for group in penalty.groups:
        first, end = span(penalty, group)
        # A group that has just reached zero stays there, unless the step went much too far.
        moves = (group_norm(trial.coef, first, end) > 0) | (extra < -0.5)
        for j in range(first, end):
            base.coef[j] = trial.coef[j] + where(moves & extra, extra * at.step[j], 0.0)
        project(penalty, strengths, group, trial.coef, base.coef)
        for j in range(first, end):
            best[j] = where(improved, trial.coef[j], best[j])
            descent = trial.descents[j] + extra * (trial.descents[j] - base.descents[j])
            base.coef[j] = where(lost, best[j], base.coef[j])
            base.descents[j] = where(lost, 0.0, descent)


@kernel
def review(
    penalty: Penalty,
    strengths: Strengths,
    policy: Policy,
    at: Vectors,
    value: Value,
    old: Status,
    is_first: bool,
    has_model: bool,
) -> Status:
    """Move the base to the minimum along the last step, as far as the parabola can be trusted."""
    trial = at.trial
    excess = steepest_descent(penalty, strengths, trial.coef, trial.descents, at.spare)
    rise = value.loss - old.best_loss + penalty_change(penalty, strengths, at.best, trial.coef)
    noise = strengths.floor * policy.predictor_scale + 1e-14 * abs(value.loss)
    # Absurd coefficients would raise the rounding floor, and so excuse themselves.
    leeway = 0.01 * policy.ceiling + policy.loss_noise
    is_sane = (value.loss <= policy.ceiling + leeway) & (rise <= leeway)
    solved = old.pending & (excess <= 1) & is_sane
    falls = (rise < 0) | (is_sane & (rise <= noise))
    improved = solved | (old.pending & falls) | old.is_retreating
    failures = where(improved, 0.0, old.failures + 1)

    fall, curvature, reshaped = secant(penalty, strengths, at.base, trial, at.step, at.change)
    trusted = (fall > 0) & (curvature > 0) & (failures <= PATIENCE) & (not is_first)
    if not policy.is_quadratic:
        error = rise - old.base_rise - (curvature / 2 - fall)
        # A model's step is good as it stands, so only a close parabola can improve on it.
        slack = curvature * (0.05 if has_model else 1.0) + noise
        trusted = trusted & (abs(error) <= slack) & (is_sane | improved)
    if has_model:
        trusted = trusted & (1 - reshaped)
    best_length = where(trusted, min(fall / curvature, LONGEST), 1.0)
    extra, pending = best_length - 1, old.pending - solved
    lost = 1 - ((trusted | improved) & pending)
    _rebase(penalty, strengths, at, improved, extra, lost)

    gain = where(trusted, extra * (curvature * (1 + extra / 2) - fall), 0.0)
    length = min(4 * old.length, 1.0)
    if not has_model:  # The diagonal says little of a step's length, so it is learnt.
        length = where(trusted, old.length * max(best_length, 0.1), min(2 * old.length, 1.0))
    # A lane that retreats takes its gradient again, and then a far shorter step. A guess that is
    # no good merely gives way to the point that it was made from.
    length = where(lost & pending, old.length * RETREAT, length)
    return Status(
        pending=pending,
        rounds=old.rounds + pending,
        best_loss=where(improved, value.loss, old.best_loss),
        best_curvature=where(improved, value.mean_curvature, old.best_curvature),
        base_rise=where(lost, 0.0, where(improved, 0.0, rise) + gain),
        failures=failures,
        is_retreating=lost & pending,
        last_curvature=where(trusted, curvature, 0.0),
        length=where(old.is_retreating | is_first, old.length, length),
        scale=old.scale,
    )
