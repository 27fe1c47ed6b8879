"""The walk down the path: solve a batch of alphas on the working set, then certify it on all X."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from enet_path.kernels.coordinate import NOISE
from enet_path.records import Floats, Indices, Mask, PathRecord
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.solver.ledger import Certificate, Ledger
from enet_path.solver.likelihood import Likelihood
from enet_path.solver.null import Null, fit_null
from enet_path.solver.problem import Problem, Settings, merged
from enet_path.solver.quadratic import Quadratic
from enet_path.solver.screening import Screen
from enet_path.solver.spectrum import Spectrum, decompose, side
from enet_path.solver.working_set import Points, WorkingSet

WIDEST_STEP = 0.6  # Larger drops in alpha are bridged by rough points that are not returned.
ATTEMPTS = 8  # At a point that fails although no column is missing.
LARGEST_SPECTRUM = 2000


class Start(NamedTuple):
    """Coefficients, in the user's units, to start from. An unknown alpha is 0."""

    alpha: float
    columns: Indices
    coefs: Floats
    intercept: float | None = None


class Walk:
    """A walk along the path of one problem at one mixing ratio."""

    def __init__(
        self, problem: Problem, l1_ratio: float, settings: Settings, progress: Progress
    ) -> None:
        self.problem = problem = merged(problem)
        self.l1_ratio = l1_ratio
        self.settings, self.progress = settings, progress
        kind = Quadratic if problem.is_quadratic else Likelihood
        self.working: WorkingSet = kind(problem, settings, progress)
        if not len(self.working.columns):
            self.working.add(problem.usable[problem.limits.factors[problem.usable] == 0])
        if "null" not in problem.known:
            problem.known["null"] = fit_null(self.working)
        self.null: Null = problem.known["null"]
        self.alpha_max = self.null.strength / l1_ratio if l1_ratio else np.inf
        if l1_ratio == 0:
            self.add_missing(problem.usable)

    def add_missing(self, columns: Indices) -> None:
        """Add to the working set those of `columns` that it lacks."""
        if not self.working.is_complete:
            self.working.add(np.setdiff1d(columns, self.working.columns, assume_unique=True))

    def spectrum(self, largest: int = LARGEST_SPECTRUM) -> Spectrum | None:
        """Return the spectrum of all the columns, if they are at hand and it is affordable."""
        working, known = self.working, self.problem.known
        if not (working.is_complete and 0 < side(working.block) <= largest):
            return None
        if "spectrum" not in known:
            known["spectrum"] = decompose(working.block, working.limits.ridges)
        return known["spectrum"]

    def run(self, alphas: Floats, start: Start | None = None) -> PathRecord:
        """Solve and certify decreasing `alphas`, until one has more than `max_features`."""
        working, settings = self.working, self.settings
        if self.l1_ratio == 0:
            what = f"a ridge path of {len(alphas):,} × {len(working.columns):,} coefficients"
            memory.require(40 * len(alphas) * len(working.columns), what, "lower n_alphas")
        spectrum = self._closed_form(len(alphas))
        trail, products = self._begin(start)
        grid, wanted = _bridged(alphas, 0.0 if spectrum else trail.alphas[-1], self.alpha_max)
        working.stones = set(grid[~wanted].tolist())
        screen = Screen(working, self.l1_ratio, trail.alphas[-1], products)
        ledger = Ledger(working)
        done = spent = attempts = 0

        while done < len(grid):
            batch, joining = screen.next_batch(grid[done:], trail.coefs[-1])
            working.add(joining)
            points, rounds = self._solve(batch, trail, None if attempts else spectrum)
            rounds[0] += spent
            certificate, lacking, products = self._certify(points, rounds)
            settled = certificate.converged | (rounds >= settings.max_iter)
            settled[0] |= attempts >= ATTEMPTS
            count = len(settled) if settled.all() else int(settled.argmin())
            screen.learn(points.alphas, products, count)

            rows = wanted[done : done + count].nonzero()[0]
            allowed = self._allowed(points.coefs, rows)
            kept = slice(allowed) if len(rows) == count else rows[:allowed]  # A view, if it can be.
            ledger.add(points, certificate, kept)
            self.progress.advance(allowed)
            done = done + count if allowed == len(rows) else len(grid)
            if count == len(settled):
                trail, spent, attempts = trail.widened(working.block.size).followed_by(points), 0, 0
            else:  # Try again from the first point that failed.
                attempts = 1 if count or lacking[0] else attempts + 1
                trail, spent = points.take([count, count]), int(rounds[count])
                if attempts > 2:
                    working.solver.forget()

        working.stones = set()
        record = ledger.record(self.l1_ratio, self.alpha_max)
        if spectrum:
            return replace(record, degrees_of_freedom=spectrum.degrees_of_freedom(record.alphas))
        return record

    def _solve(
        self, alphas: Floats, trail: Points, spectrum: Spectrum | None
    ) -> tuple[Points, Indices]:
        working = self.working
        if spectrum and isinstance(working, Quadratic):
            coefs = spectrum.ridge(working.block, working.target, alphas)
            intercepts = np.full(len(alphas), working.intercept)
            return Points(alphas, coefs, intercepts), np.zeros(len(alphas), np.intp)
        return working.solve(alphas, self.l1_ratio, trail.widened(working.block.size))

    def _certify(self, points: Points, rounds: Indices) -> tuple[Certificate, Mask, Floats]:
        """Check points on all of X. Also return which lack a column, and the products."""
        working = self.working
        fit = working.assess(points)
        goal = working.goal(points, self.l1_ratio, gains=fit.gains)
        products = working.products(fit.residuals)
        verdict = working.certify(goal, points.coefs, fit.correlations, products)
        residuals, thresholds, within, beyond = verdict
        converged = np.maximum(within, beyond) <= 1
        if not self.problem.is_quadratic:
            converged &= abs(fit.imbalances) <= np.maximum(thresholds, 5 * goal.aims[:, NOISE])
        certificate = Certificate(fit.losses, rounds, residuals, thresholds, converged)
        return certificate, beyond > 1, products

    def _closed_form(self, n_points: int) -> Spectrum | None:
        """Return the spectrum, if this is plain ridge and a decomposition is the cheapest way."""
        problem, working = self.problem, self.working
        if self.l1_ratio or problem.data.penalty.bounded or not problem.is_quadratic:
            return None
        if not working.limits.factors.all() or (n_points < 8 and "spectrum" not in problem.known):
            return None
        return self.spectrum()

    def _begin(self, start: Start | None) -> tuple[Points, Floats]:
        """Return the point to start from, twice, and its residual's products with X."""
        working, null = self.working, self.null
        if start is not None:
            point = self._entered(start)
            fit = working.assess(point)
            if fit.losses[0] < null.spread**2 / 2:  # Or it is a worse guess than none.
                return point.take([0, 0]), working.products(fit.residuals)[0]
        top = np.array([null.strength / max(self.l1_ratio, 1e-3)])
        point = null.point.widened(len(working.columns))._replace(alphas=top)
        return point.take([0, 0]), null.correlations * self.problem.design.scale

    def _entered(self, start: Start) -> Points:
        """Express a start on the working set, which grows to hold it."""
        working, design, twins = self.working, self.problem.design, self.problem.twins
        coef = np.zeros(len(design.scale))
        coef[start.columns] = start.coefs
        level = working.intercept
        if start.intercept is not None:
            level = start.intercept + float(coef @ design.center)
        scaled = twins.pooled(coef * design.scale) if twins else coef * design.scale
        self.add_missing((scaled * design.usable).nonzero()[0])
        scaled = np.clip(scaled[working.columns], working.limits.lower, working.limits.upper)
        return Points(np.array([start.alpha]), scaled[None], np.array([level]))

    def _allowed(self, coefs: Floats, rows: Indices) -> int:
        """Return how many of the rows come before the first with too many features."""
        if self.settings.max_features is None:
            return len(rows)
        shares = self.working.limits.shares
        sizes = (coefs[rows] != 0) @ np.round(1 / np.where(shares * (self.l1_ratio < 1), shares, 1))
        return int(np.append(sizes > self.settings.max_features, True).argmax())


def _bridged(alphas: Floats, top: float, alpha_max: float) -> tuple[Floats, np.ndarray]:
    """Add stepping stones where alpha drops too far for a warm start. Also mark the originals."""
    before = np.minimum(np.concatenate([[top], alphas[:-1]]), alpha_max)
    gaps = (alphas < WIDEST_STEP**2 * before).nonzero()[0]
    if not len(gaps) or alpha_max == np.inf:
        return alphas, np.ones(len(alphas), bool)
    stones = [before[k] * WIDEST_STEP ** np.arange(1, 40) for k in gaps]
    stones = [each[each * WIDEST_STEP > alphas[k]] for each, k in zip(stones, gaps, strict=True)]
    places = np.repeat(gaps, [len(each) for each in stones])
    wanted = np.insert(np.ones(len(alphas), bool), places, False)
    return np.insert(alphas, places, np.concatenate(stones)), wanted
