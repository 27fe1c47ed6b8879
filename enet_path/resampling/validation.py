"""Cross-validation: a path on every fold, on the grid of the full data."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from enet_path.records import GAMMAS, Columns, Curve, Floats, PathRecord, Relaxation, Unpenalised
from enet_path.resampling.absent_levels import with_average_effects
from enet_path.resampling.adaptive import adaptive_factors
from enet_path.resampling.folds import Folds
from enet_path.resampling.metrics import METRICS, Metric
from enet_path.resampling.refit import WHOLE, Refit, Refits
from enet_path.resampling.relaxing import blends, unpenalised
from enet_path.resampling.scoring import Averager, fold_losses, scorable
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import Plan, continued, fit_paths, start_from
from enet_path.solver.problem import Problem
from enet_path.solver.walk import Start

EXTENSION = 20  # Points added at a time to a grid whose best point is its last.
MAX_EXTENSIONS = 10
DIGITS = 9  # Gammas whose losses agree this far have tied.
IMPROVEMENT = 1e-3  # The relative fall over the last ten points that counts as still improving.
# Classes whose held-out deviance is below this share of the null model's are as good as separated.
# Less penalty only pushes their probabilities nearer to 0 and 1, which can go on for ever.
SEPARATED = 0.05


class Procedure(NamedTuple):
    """A whole way of choosing a model, which can be followed again on other rows."""

    folds: Folds
    plan: Plan
    metric: Metric
    relax: bool
    adaptive: bool
    columns: Columns | None  # Of X, if it was a table.

    def refits(self, progress: Progress) -> Refits:
        """Prepare the fits on the folds' training rows."""
        samples = [fold.train for fold in self.folds.each]
        adapt = adaptive_factors if self.adaptive else None
        return Refits(self.folds.dealer.data, samples, self.plan, progress, adapt)


class Validated(NamedTuple):
    """The outcome of a cross-validation."""

    problem: Problem
    paths: tuple[PathRecord, ...]
    curves: tuple[Curve, ...]
    unconverged: list[float]  # Alphas at which some fold fell short.


@dataclass
class _Track:
    """The progress at one mixing ratio. A fold keeps only its losses and its last point."""

    pending: Floats  # The alphas to solve next.
    path: PathRecord | None = None
    starts: dict[int, Start] = field(default_factory=dict)
    losses: list[Floats] = field(default_factory=list)  # Each (folds, metrics, gammas, points).
    refits: Unpenalised | None = None


def validate(procedure: Procedure, progress: Progress) -> Validated:
    """Cross-validate every ratio on the same folds."""
    return _Validation(procedure, progress).run()


class _Validation:
    def __init__(self, procedure: Procedure, progress: Progress) -> None:
        folds, words = scorable(procedure.folds, procedure.metric), procedure.folds.words
        if len(folds.each) < len(procedure.folds.each):
            words += f" ({len(folds.each):,} could be scored)"
        self.procedure = procedure = procedure._replace(folds=folds)
        self.progress, self.folds = progress, folds.each
        self.metrics = [procedure.metric, *[METRICS["deviance"]] * procedure.metric.can_tie]
        count = len(self.folds) * procedure.plan.total_points
        what = f"a table of {count:,} held-out losses"
        memory.require(
            32 * count * len(self.metrics) * (len(GAMMAS) if procedure.relax else 1),
            what,
            "use fewer folds or alphas",
        )
        self.refits = procedure.refits(progress)
        self.plan, self.averager = self.refits.plan, Averager(folds, words)
        self.tracks: dict[float, _Track] = {}
        self.unconverged: list[float] = []

    def run(self) -> Validated:
        plan, tracks, refits = self.plan, self.tracks, self.refits
        limited = plan.settings.max_features is not None
        if limited:  # The full data decide where each grid ends.
            self.progress.total += plan.total_points
            for path in fit_paths(refits.whole, plan, self.progress):
                tracks[path.l1_ratio] = _Track(path.alphas)
                self._keep(refits.on_whole(path.l1_ratio), path)
        else:
            tracks |= {r: _Track(refits.on_whole(r).grid()) for r in plan.ratios}

        extendable = plan.alphas is None and plan.min_ratio is None and not limited
        ratios, curves = list(plan.ratios), {}
        for _ in range(1 + MAX_EXTENSIONS * extendable):
            points = sum(len(tracks[l1_ratio].pending) for l1_ratio in ratios)
            self.progress.total += points * (len(self.folds) + (not limited))
            for l1_ratio, losses in refits.run(self._advance, ratios, whole=not limited).items():
                tracks[l1_ratio].losses.append(np.array(losses[-len(self.folds) :]))
                curves[l1_ratio] = self._curve(tracks[l1_ratio])
            if not (ratios := [r for r in ratios if extendable and self._goes_on(curves[r])]):
                break
            for l1_ratio in ratios:
                tracks[l1_ratio].pending = _continuation(tracks[l1_ratio].pending, plan.n_points)

        paths = tuple(track.path for track in tracks.values() if track.path)
        return Validated(refits.whole, paths, tuple(curves.values()), self.unconverged)

    def _goes_on(self, curve: Curve) -> bool:
        """Tell whether smaller alphas promise a better model."""
        may_separate = self.refits.data.family.has_classes and self.metrics == [METRICS["deviance"]]
        if may_separate and curve.mean_loss[-1] < SEPARATED * curve.mean_loss[0]:
            return False
        return _is_improving(curve)

    def _advance(self, refit: Refit) -> Floats | None:
        """Solve the pending alphas. Keep the path of the full data, or return a fold's losses."""
        track = self.tracks[refit.l1_ratio]
        record = refit.path(track.pending, track.starts.get(refit.number))
        last = start_from(record, -1)  # Its arrays are views, which would keep the path alive.
        track.starts[refit.number] = last._replace(coefs=last.coefs.copy())
        if refit.number == WHOLE:
            self._keep(refit, record)
            return None
        self.unconverged += record.alphas[~record.converged].tolist()
        models = record.sparse_coefs, record.intercepts
        if self.procedure.relax:
            models = blends(record, unpenalised(refit, record), GAMMAS)
        models = with_average_effects(self.procedure.columns, refit.problem.design.means, *models)
        losses = fold_losses(refit, self.folds[refit.number], *models, self.metrics)
        return losses.reshape(len(self.metrics), -1, len(record.alphas))

    def _keep(self, whole: Refit, record: PathRecord) -> None:
        track = self.tracks[whole.l1_ratio]
        track.path = continued(track.path, record) if track.path else record
        if self.procedure.relax:
            track.refits = unpenalised(whole, track.path)

    def _curve(self, track: _Track) -> Curve:
        losses = np.concatenate(track.losses, axis=-1)
        best, relaxation = np.zeros(losses.shape[-1], np.intp), None
        if track.refits:
            means = self.averager.mean(losses)
            means[:, :-1, ~track.refits.exists] = np.inf
            # By the loss, then by any tie-break, and then the least relaxed.
            digits, exponents = np.frexp(means[::-1, ::-1])
            keys = np.ldexp(digits.round(DIGITS), exponents)
            best = len(GAMMAS) - 1 - np.lexsort(keys, axis=0)[0]
            relaxation = Relaxation(np.array(GAMMAS)[best], means[0], track.refits)
        by_metric = losses[:, :, best, np.arange(len(best))].swapaxes(0, 1)
        curve, *deviance = map(self.averager.curve, self.metrics, by_metric)
        return replace(curve, tie_break=deviance[0] if deviance else None, relaxation=relaxation)


def _continuation(grid: Floats, n_alphas: int) -> Floats:
    """Return the next alphas of a log-spaced grid: fewer if it is coarse."""
    count = min(EXTENSION, n_alphas // 2 + 1)
    return grid[-1] * (grid[-1] / grid[-2]) ** np.arange(1, count + 1)


def _is_improving(curve: Curve) -> bool:
    losses = curve.mean_loss
    if curve.minimum < max(len(losses) - 1, 1):
        return False
    fall = losses[-min(11, len(losses))] - losses[-1]
    return fall > max(IMPROVEMENT * abs(losses[-1]), 1e-10 * abs(losses[0]))
