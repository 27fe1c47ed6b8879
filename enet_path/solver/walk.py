"""The walk down the path: solve a batch of alphas on the working set, then certify it on all X."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from enet_path.records import Floats, Indices, Mask, PathRecord
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.solver.bound_loss import bind_loss
from enet_path.solver.builder import Batch, PathBuilder
from enet_path.solver.certificate import Certificate, certify, goal_for
from enet_path.solver.interface import GIVEN, Solver
from enet_path.solver.least_squares import LeastSquares
from enet_path.solver.null import Null, fit_null
from enet_path.solver.problem import Problem, Settings, merged
from enet_path.solver.proximal_newton import ProximalNewton
from enet_path.solver.screening import Screen
from enet_path.solver.spectrum import Spectrum, decompose, side
from enet_path.solver.unpenalised import fit_only, redundant_entries
from enet_path.solver.working_set import Points, WorkingSet

WIDEST_STEP = 0.6  # Larger drops in alpha are bridged by rough points that are not returned.
BRIDGE_TOL = 0.1
MARGIN = 0.9  # Solvers stop this far inside the tolerance, since the certificate recomputes all.
ATTEMPTS = 8  # At a point that fails although no group is missing.
STALE_AFTER = 2  # Attempts, after which a kept factor is suspected.
RIDGE_BYTES = 40  # For each coefficient: solved, packed, and shared among identical columns.
LARGEST_SPECTRUM = 2000  # Rows or columns. Beyond this, iterating costs less than decomposing.
MAX_BATCH = 2**20  # More than any grid has.


class Start(NamedTuple):
    """Some coordinates and their coefficients, in the user's units. An unknown alpha is 0."""

    alpha: float
    coordinates: Indices
    coefs: Floats
    intercept: float | Floats | None = None


class Walk:
    """A walk along the path of one problem at one mixing ratio.

    Making one merges identical columns and fits the null model, which gives `alpha_max`. Both are
    kept in `problem.known`, for the walks at other ratios.
    """

    def __init__(
        self, problem: Problem, l1_ratio: float, settings: Settings, progress: Progress
    ) -> None:
        self.problem = problem = merged(problem)
        self.l1_ratio, self.settings, self.progress = l1_ratio, settings, progress
        self.working, self.bound = WorkingSet(problem), bind_loss(problem)
        kind = LeastSquares if problem.data.is_least_squares else ProximalNewton
        if problem.known.null is None:  # By a solver of its own, so that every walk starts alike.
            own = kind(self.working, self.bound, progress)
            problem.known.null = fit_null(self.working, own, self.bound, settings.max_iter)
        self.null: Null = problem.known.null
        self.solver: Solver = kind(self.working, self.bound, progress)
        self.alpha_max = self.null.strength / l1_ratio if l1_ratio else np.inf
        if l1_ratio == 0:
            self.working.complete()

    def run(self, alphas: Floats, start: Start | None = None) -> PathRecord:
        """Solve and certify decreasing `alphas`, until one has more than `max_features`."""
        self.require_room(len(alphas))
        builder = PathBuilder(self.working, self.bound, self.null.featureless_loss)
        for batch in self.batches(alphas, start):
            allowed = self._within_limit(batch.points.coefs)
            builder.add(batch if allowed == len(batch.rounds) else batch.take(slice(allowed)))
            self.progress.advance(allowed)
            if allowed < len(batch.rounds):
                break
        record = builder.record(self.l1_ratio, self.alpha_max)
        if spectrum := self._closed_form(len(alphas)):
            return replace(record, degrees_of_freedom=spectrum.degrees_of_freedom(record.alphas))
        return record

    def require_room(self, n_points: int) -> None:
        """Refuse at once a ridge path that will not fit: none of its coefficients is zero."""
        if self.l1_ratio == 0:
            copies = len(twins.copies) if (twins := self.problem.twins) else 0
            size = self.working.size + copies * self.problem.data.n_outputs
            what = f"a ridge path of {n_points:,} × {size:,} coefficients"
            memory.require(RIDGE_BYTES * n_points * size, what, "lower n_alphas")

    def batches(
        self, alphas: Floats, start: Start | None = None, longest: int = MAX_BATCH
    ) -> Iterator[Batch]:
        """Yield the certified points in order, at most `longest` at a time.

        Each turn screens, solves a batch, certifies it, and keeps the points before the first that
        fails. A point that has used up its rounds or attempts is kept too, as not converged.
        """
        working, settings = self.working, self.settings
        spectrum = self._closed_form(len(alphas))
        last_two, products = self._begin(start)
        grid, is_wanted = _bridged(alphas, 0.0 if spectrum else last_two.alphas[1], self.alpha_max)
        tols = np.where(is_wanted, settings.tol, BRIDGE_TOL)
        screen = Screen(working, self.l1_ratio, settings, last_two.alphas[1], products)
        done = 0
        spent = attempts = 0  # The rounds and the failed attempts so far at the next point.

        while done < len(grid):
            ahead = grid[done : done + longest]
            length, joining = screen.next_batch(ahead, last_two.coefs[1], self.solver.workload)
            working.add(joining)
            if spectrum and not attempts:
                points, rounds = self._ridge(spectrum, ahead[:length]), np.zeros(length, np.intp)
            else:
                points, rounds = self.solve(ahead[:length], tols[done : done + length], last_two)
            if points.alphas[-1] == 0 < self.l1_ratio and not attempts:
                self._drop_redundant(points.coefs[-1])
            rounds[0] += spent

            certificate, products = self._certify(points, tols[done:])
            is_settled = certificate.converged | (rounds >= settings.max_iter)
            is_settled[0] |= attempts >= ATTEMPTS
            count = len(rounds) if is_settled.all() else int(is_settled.argmin())
            screen.learn(points.alphas, products, count)

            batch = Batch(points, rounds, certificate)
            rows = is_wanted[done : done + count].nonzero()[0]
            yield batch if len(rows) == len(rounds) else batch.take(rows)
            done += count
            if count == len(rounds):
                last_two, spent, attempts = last_two.followed_by(points), 0, 0
            else:  # Try again from the first point that failed.
                # A missing group is no fault of the solver's, so the count starts afresh.
                attempts = 1 if count or certificate.lacks_a_group[0] else attempts + 1
                last_two, spent = points.take([count, count]), int(rounds[count])
                if attempts > STALE_AFTER:
                    self.solver.forget()

    def solve(self, alphas: Floats, tols: Floats, last_two: Points) -> tuple[Points, Indices]:
        """Solve the first, and usually all, of `alphas` on the working set as it is.

        They follow on from two earlier points. Also returns the rounds that each took.
        """
        coefs = np.zeros((GIVEN + len(alphas), self.working.size))
        coefs[:GIVEN, : last_two.coefs.shape[1]] = last_two.coefs
        alphas, tols = np.concatenate([last_two.alphas, alphas]), np.concatenate([[0, 0], tols])
        goal = goal_for(self.bound, alphas, tols, self.l1_ratio, MARGIN)
        rounds = self.solver.solve(self.working.penalty, goal, coefs, self.settings.max_iter)
        return Points(alphas, coefs).take(slice(GIVEN, GIVEN + len(rounds))), rounds

    def _certify(self, points: Points, tols: Floats) -> tuple[Certificate, Floats]:
        """Check points afresh on all of X. Also return their residuals' products with it."""
        fit = self.solver.assess(points.coefs)
        products = self.working.products(fit.residuals, len(points.alphas))
        goal = goal_for(self.bound, points.alphas, tols, self.l1_ratio)
        return certify(
            self.working, goal, points.coefs, fit, products, self.bound.ceiling
        ), products

    def spectrum(self) -> Spectrum | None:
        """Return the spectrum of all the columns, if they are at hand and it is affordable."""
        working, known = self.working, self.problem.known
        if not (self.problem.data.is_least_squares and working.is_complete):
            return None
        if known.spectrum is None and 0 < side(working.block) <= LARGEST_SPECTRUM:
            known.spectrum = decompose(working.block, working.penalty.l2_factors)
        return known.spectrum

    def _closed_form(self, n_points: int) -> Spectrum | None:
        """Return the spectrum, if this is plain ridge and a decomposition is the cheapest way."""
        problem = self.problem
        if self.l1_ratio or problem.data.penalty.bounded or not self.working.penalty.portions.all():
            return None
        return self.spectrum() if n_points >= 8 or problem.known.spectrum else None

    def _drop_redundant(self, coef: Floats) -> None:
        """Fit an unpenalised point again, in place, without any columns that it does not need."""
        if len(redundant := redundant_entries(self.working, coef)):
            is_free, penalty = (coef != 0) | (self.working.places < 0), self.working.penalty
            is_free[redundant], max_iter = False, self.settings.max_iter
            shorter = fit_only(self.solver, self.bound, penalty, coef, is_free, max_iter)
            before, after = self.solver.assess(np.stack([coef, shorter])).losses
            # Huge effects that cancel may have been needed after all.
            if after - before <= self.settings.tol * max(abs(self.null.loss), abs(before)):
                coef[:] = shorter

    def _ridge(self, spectrum: Spectrum, alphas: Floats) -> Points:
        assert isinstance(self.solver, LeastSquares)
        return Points(alphas, spectrum.ridge(self.working.block, self.solver.target, alphas))

    def _begin(self, start: Start | None) -> tuple[Points, Floats]:
        """Return the point to start from, twice, and its residual's products with X."""
        if start is not None:
            point = Points(np.array([start.alpha]), self.enter(start)[None])
            fit = self.solver.assess(point.coefs)
            if fit.losses[0] < self.null.loss:  # Or it is a worse guess than none.
                return point.take([0, 0]), self.working.products(fit.residuals, 1)[0]
        top = self.null.strength / max(self.l1_ratio, 1e-3)
        point = Points(np.array([top]), self.null.coef[None]).widened(self.working.size)
        return point.take([0, 0]), self.null.products

    def enter(self, start: Start) -> Floats:
        """Express a start as a vector on the working set, which grows to hold it."""
        working, design, every = self.working, self.problem.design, self.problem.coordinates
        coefs, count = np.zeros((every.n_outputs, every.n_features)), working.n_intercepts
        coefs.flat[start.coordinates] = start.coefs
        intercepts = self.null.coef[:count]
        if count and start.intercept is not None:
            intercepts = start.intercept + coefs @ design.center
        coefs *= design.scale
        if self.problem.twins:
            self.problem.twins.pool(coefs)
        working.add(every.groups_of(np.flatnonzero(coefs)))
        coef = np.concatenate([intercepts, coefs.ravel()[working.coordinates]])
        return np.clip(coef, working.penalty.lower, working.penalty.upper)

    def _within_limit(self, coefs: Floats) -> int:
        """Return how many points come before the first with too many features."""
        if self.settings.max_features is None:
            return len(coefs)
        sizes = self.working.count_features(coefs, with_copies=self.l1_ratio < 1)
        return int(np.append(sizes > self.settings.max_features, True).argmax())


def _bridged(alphas: Floats, top: float, alpha_max: float) -> tuple[Floats, Mask]:
    """Add alphas where the drop is too far for a warm start. Also mark the originals."""
    before = np.minimum(np.concatenate([[top], alphas[:-1]]), alpha_max)
    gaps = (alphas < WIDEST_STEP**2 * before).nonzero()[0]
    if not len(gaps) or alpha_max == np.inf:
        return alphas, np.ones(len(alphas), bool)
    bridges = [before[k] * WIDEST_STEP ** np.arange(1, 40) for k in gaps]
    bridges = [each[each * WIDEST_STEP > alphas[k]] for each, k in zip(bridges, gaps, strict=True)]
    places = np.repeat(gaps, [len(each) for each in bridges])
    is_wanted = np.insert(np.ones(len(alphas), bool), places, False)
    return np.insert(alphas, places, np.concatenate(bridges)), is_wanted
