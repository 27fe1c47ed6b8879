"""The walk down the path: solve a batch of alphas on the working set, then certify it on all X."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .. import memory
from ..kernels.certificate import certify
from ..penalty import entry_strengths
from ..progress import Progress
from ..records import Floats, Indices, PathRecord
from .likelihood import Likelihood
from .problem import Problem, Settings
from .quadratic import Quadratic
from .screening import Screen
from .spectrum import Spectrum, decompose, side
from .working_set import Points, WorkingSet

WIDEST_STEP = 0.7  # Larger drops in alpha are bridged by points that are not returned.
ATTEMPTS = 4  # At a point that fails although no column is missing.
LARGEST_SPECTRUM = 2000


class Start(NamedTuple):
    """Coefficients, in the user's units, to start from. An unknown alpha is 0."""

    alpha: float
    columns: Indices
    coefs: Floats
    intercept: float | None = None


class Null(NamedTuple):
    """The model in which only unpenalised features are fitted."""

    columns: Indices
    point: Points
    correlations: Floats
    strength: float  # The L1 strength at which the first penalised feature enters.
    spread: float  # The size of a residual.


class Walk:
    """A walk along the path of one problem at one mixing ratio."""

    def __init__(
        self, problem: Problem, l1_ratio: float, settings: Settings, progress: Progress
    ) -> None:
        self.problem, self.l1_ratio = problem, l1_ratio
        self.settings, self.progress = settings, progress
        kind = Quadratic if problem.is_quadratic else Likelihood
        self.working: WorkingSet = kind(problem, settings, progress)
        if not len(self.working.columns):
            self.working.add(problem.usable[problem.limits.factors[problem.usable] == 0])
        if "null" not in problem.known:
            problem.known["null"] = self._fit_null()
        self.null: Null = problem.known["null"]
        self.alpha_max = self.null.strength / l1_ratio if l1_ratio else np.inf
        if l1_ratio == 0:
            self.add_missing(problem.usable)

    def add_missing(self, columns: Indices) -> None:
        """Add to the working set those of `columns` that it lacks."""
        if not self.working.is_complete:
            self.working.add(np.setdiff1d(columns, self.working.columns, assume_unique=True))

    def _fit_null(self) -> Null:
        working, penalty = self.working, self.problem.data.penalty
        point = Points(
            np.zeros(1), np.zeros((1, working.block.size)), np.array([working.intercept])
        )
        if (unpenalised := working.limits.factors == 0).any():
            limits = working.limits
            working.limits = limits._replace(
                lower=np.where(unpenalised, limits.lower, 0.0),
                upper=np.where(unpenalised, limits.upper, 0.0),
            )
            for _ in range(2):  # The second solve starts from fresh residuals.
                point = working.solve(np.zeros(1), 1.0, point.take([0, 0]))[0]
            working.limits = limits
            working.solver.forget()  # So that a walk is the same whether or not it came first.
        fit = working.assess(point)
        correlations = working.correlate(fit.residuals)[0]
        correlations[working.columns[unpenalised]] = 0
        noise = 1e-13 * (working.size + abs(point.coefs[0]) @ working.limits.norms)
        real = np.abs(correlations) > noise * self.problem.limits.norms
        strength = float(entry_strengths(penalty, correlations * real).max())
        return Null(working.columns, point, correlations, strength, float(2 * fit.losses[0]) ** 0.5)

    def spectrum(self, largest: int = LARGEST_SPECTRUM) -> Spectrum | None:
        """Return the spectrum of all the columns, if they are at hand and it is affordable."""
        working, known = self.working, self.problem.known
        if not (working.is_complete and 0 < side(working.block) <= largest):
            return None
        if "spectrum" not in known:
            known["spectrum"] = decompose(working.block, working.limits.factors)
        return known["spectrum"]

    def run(self, alphas: Floats, start: Start | None = None) -> PathRecord:
        """Solve and certify decreasing `alphas`, until one has more than `max_features`."""
        problem, working, l1_ratio = self.problem, self.working, self.l1_ratio
        closed_form = self._closed_form(len(alphas))
        trail, correlations = self._begin(start)
        grid, wanted = _bridged(alphas, 0.0 if closed_form else trail.alphas[-1], self.alpha_max)
        if l1_ratio == 0:
            what = f"a ridge path of {len(alphas):,} × {len(working.columns):,} coefficients"
            memory.require(30 * len(alphas) * len(working.columns), what, "lower n_alphas")
        screen = Screen(problem, l1_ratio, self.settings, trail.alphas[-1], correlations)
        kept: list[tuple[Floats, ...]] = []
        done = spent = attempts = 0

        while done < len(grid):
            batch, joining = screen.next_batch(grid[done:], len(working.columns), trail.coefs[-1])
            working.add(joining)
            trail = _widened(trail, len(working.columns))
            if closed_form and not attempts:
                assert isinstance(working, Quadratic)
                coefs = closed_form.ridge(working.block, working.target, batch)
                points = Points(batch, coefs, np.full(len(batch), working.intercept))
                rounds = np.zeros(len(batch), np.intp)
            else:
                points, rounds = working.solve(batch, l1_ratio, trail)
            rounds[0] += spent

            fit = working.assess(points)
            correlations = working.correlate(fit.residuals)
            verdict = np.empty((4, len(rounds)))
            goal, limits = working.goal(points.alphas, l1_ratio), working.limits
            certify(
                goal, limits, problem.limits, working.columns, points.coefs, correlations, verdict
            )
            residuals, thresholds, within, beyond = verdict
            converged = (
                (within <= 1)
                & (beyond <= 1)
                & (fit.imbalances <= np.maximum(thresholds, 1e-13 * working.size))
            )
            settled = converged | (rounds >= self.settings.max_iter)
            settled[0] |= attempts >= ATTEMPTS
            count = len(settled) if settled.all() else int(settled.argmin())
            screen.learn(points.alphas, correlations, count)

            chosen = np.flatnonzero(wanted[done : done + count])
            over = False
            if self.settings.max_features is not None:
                within_limit = (
                    np.count_nonzero(points.coefs[:count], axis=1) <= self.settings.max_features
                )
                over = not within_limit[chosen].all()
                chosen = chosen[: within_limit[chosen].argmin()] if over else chosen
            rows = slice(None) if len(chosen) == len(rounds) else chosen
            facts = fit.losses, rounds, residuals, thresholds, converged
            kept.append(self._publish(points.take(rows)) + tuple(fact[rows] for fact in facts))
            self.progress.advance(len(chosen))
            if over:
                break

            done += count
            if count < len(rounds):
                attempts = 1 + (attempts if count == 0 and beyond[0] <= 1 else 0)
                trail, spent = points.take([count, count]), int(rounds[count])
            elif done < len(grid):
                both = zip(trail, points.take(slice(-2, None)), strict=True)
                trail, spent, attempts = Points(*map(np.concatenate, both)).take([-2, -1]), 0, 0
        return self._record(kept, closed_form)

    def _closed_form(self, n_points: int) -> Spectrum | None:
        """Return the spectrum, if this is plain ridge and a decomposition is the cheapest way."""
        problem, working = self.problem, self.working
        if self.l1_ratio or problem.data.penalty.bounded or not problem.is_quadratic:
            return None
        if not working.limits.factors.all() or (n_points < 8 and "spectrum" not in problem.known):
            return None
        return self.spectrum()

    def _begin(self, start: Start | None) -> tuple[Points, Floats]:
        """Return the point to start from, twice, and its correlations outside the working set."""
        working, design, null = self.working, self.problem.design, self.null
        if start is None:
            top = self.null.strength / max(self.l1_ratio, 1e-3)
            point = _widened(null.point, len(working.columns))._replace(alphas=np.array([top]))
            correlations = null.correlations.copy()
        else:
            self.add_missing(start.columns[design.usable[start.columns]])
            coefs = np.zeros(len(design.scale))
            coefs[start.columns] = start.coefs
            intercept = working.intercept
            if start.intercept is not None:
                intercept = start.intercept + coefs @ design.center
            coefs = np.clip((coefs * design.scale)[working.columns], *working.limits[1:3])
            point = Points(np.array([start.alpha]), coefs[None], np.array([intercept]))
            correlations = working.correlate(working.assess(point).residuals)[0]
        correlations[working.columns] = 0
        return point.take([0, 0]), correlations

    def _publish(self, points: Points) -> tuple[np.ndarray, ...]:
        """Convert points to the user's units, with their coefficients as the parts of a CSR."""
        design, columns, r = self.problem.design, self.working.columns, self.l1_ratio
        sizes = np.abs(points.coefs)
        factors = self.working.limits.factors
        penalties = points.alphas * (r * (sizes @ factors) + (1 - r) / 2 * (sizes**2 @ factors))
        coefs = self.problem.data.penalty.unscale(points.coefs, columns, design.scale)
        intercepts = points.intercepts - coefs @ design.center[columns]
        order = np.argsort(columns)
        coefs = coefs.take(order, axis=1)
        active = coefs != 0
        indices = np.broadcast_to(columns[order].astype(np.int32), coefs.shape)[active]
        return points.alphas, coefs[active], indices, active.sum(axis=1), intercepts, penalties

    def _record(self, kept: list[tuple[Floats, ...]], spectrum: Spectrum | None) -> PathRecord:
        parts = kept[0] if len(kept) == 1 else map(np.concatenate, zip(*kept, strict=True))
        alphas, values, indices, counts, intercepts, penalties, losses, *certificate = parts
        problem, null_loss = self.problem, self.working.null_loss
        starts = np.zeros(len(alphas) + 1, np.int32 if len(values) < 2**31 else np.int64)
        np.cumsum(counts, out=starts[1:])
        shape = len(alphas), len(problem.limits.factors)
        return PathRecord(
            self.l1_ratio,
            self.alpha_max,
            alphas,
            sparse.csr_array((values, indices, starts), shape=shape),
            intercepts,
            losses + penalties + problem.data.family.saturated(problem.y, problem.design.weights),
            1 - losses / null_loss if null_loss > 0 else np.zeros(len(alphas)),
            *certificate,
            degrees_of_freedom=spectrum.degrees_of_freedom(alphas) if spectrum else None,
        )


def _widened(points: Points, size: int) -> Points:
    """Give the points a zero for each column that has joined the working set."""
    if points.coefs.shape[1] == size:
        return points
    coefs = np.zeros((len(points.coefs), size))
    coefs[:, : points.coefs.shape[1]] = points.coefs
    return points._replace(coefs=coefs)


def _bridged(alphas: Floats, top: float, alpha_max: float) -> tuple[Floats, np.ndarray]:
    """Add stepping stones where alpha drops too far for a warm start. Also mark the originals."""
    before = np.minimum(np.concatenate([[top], alphas[:-1]]), alpha_max)
    gaps = np.flatnonzero(alphas < WIDEST_STEP**2 * before) if alpha_max < np.inf else []
    if not len(gaps):
        return alphas, np.ones(len(alphas), bool)
    stones = [before[k] * WIDEST_STEP ** np.arange(1, 40) for k in gaps]
    stones = [each[each * WIDEST_STEP > alphas[k]] for each, k in zip(stones, gaps, strict=True)]
    places = np.repeat(gaps, [len(each) for each in stones])
    wanted = np.insert(np.ones(len(alphas), bool), places, False)
    return np.insert(alphas, places, np.concatenate(stones)), wanted
