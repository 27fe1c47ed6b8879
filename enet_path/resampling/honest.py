"""Predictions for training rows from fits that did not see them."""

from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.records import Columns, Floats, Indices, Study
from enet_path.resampling.absent_levels import with_average_effects
from enet_path.resampling.folds import Fold, Folds, checked_folds, dealt_folds
from enet_path.resampling.refit import Refit, on_sample, trials_in
from enet_path.resampling.relaxing import blends, unpenalised
from enet_path.resampling.validation import Procedure, validate
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import linear_predictors
from enet_path.solver.problem import Problem


class HeldOut(NamedTuple):
    """Linear predictors for rows. A row appears once for each fold that tested it."""

    rows: Indices
    linear: Floats  # Of shape (rows,) or (outputs, rows).
    unconverged: list[float]  # Alphas at which some fit fell short.

    @classmethod
    def joined(cls, parts: list["HeldOut"]) -> "HeldOut":
        """Return several folds' predictions as one."""
        rows, linear, unconverged = zip(*parts, strict=True)
        alphas = [alpha for each in unconverged for alpha in each]
        return cls(np.concatenate(rows), np.concatenate(linear, axis=-1), alphas)

    def by_row(self, n: int) -> Floats:
        """Return the average linear predictor of each of n rows, or NaN if it was not tested."""
        times, sums = np.bincount(self.rows, minlength=n), np.zeros((n, *self.linear.shape[:-1]))
        np.add.at(sums, self.rows, self.linear.T)
        return sums.T / np.where(times, times, np.nan)


def at_choice(procedure: Procedure, study: Study, rule: str, progress: Progress) -> HeldOut:
    """Predict each fold's test rows from its own fit, at the penalty that all the folds chose."""
    place, point = study.choice(rule)
    path, gamma = study.paths[place], study.curves[place].gamma(point)

    def predict(refit: Refit) -> HeldOut:
        rows, record = procedure.folds.each[refit.number].test, refit.path(path.alphas[[point]])
        models = record.sparse_coefs, record.intercepts
        if gamma < 1:
            models = blends(record, unpenalised(refit, record), (gamma,))
        short = record.alphas[~record.converged].tolist()
        return HeldOut(rows, _predicted(refit.problem, procedure.columns, rows, *models), short)

    progress.total += len(procedure.folds.each)
    return HeldOut.joined(procedure.refits(progress).run(predict, [path.l1_ratio])[path.l1_ratio])


def nested(procedure: Procedure, study: Study, rule: str, progress: Progress) -> HeldOut:
    """Predict each fold's test rows from a whole choice that was made again without them."""
    study.choice(rule)
    folds, parts = procedure.folds, []
    folds = folds._replace(dealer=folds.dealer._replace(rng=deepcopy(folds.dealer.rng)))
    outer = folds.each[: folds.n_dealt]  # More shuffles would only test the same rows again.
    expected = procedure.plan.total_points * (len(folds.each) + 1)
    progress.total += expected * len(outer)
    for fold in outer:
        progress.total -= expected  # The fold now counts its own points.
        if not (inner := _inner_folds(folds, fold)):
            continue
        problem, paths, curves, unconverged = validate(procedure._replace(folds=inner), progress)
        place, point = replace(study, paths=paths, curves=curves).choice(rule)
        path, scored = paths[place], curves[place].scored(paths[place])
        model = scored.sparse_coefs[[point]], scored.intercepts[[point]]
        linear = _predicted(problem, procedure.columns, fold.test, *model)
        unconverged += path.alphas[~path.converged].tolist()
        parts.append(HeldOut(fold.test, linear, unconverged))
    if not parts:
        raise ValueError(
            "no fold's training rows hold two of the other folds, so the choice cannot be made "
            "again within them; give at least three folds, or a count"
        )
    return HeldOut.joined(parts)


def _predicted(
    problem: Problem,
    columns: Columns | None,
    rows: Indices,
    coefs: sparse.csr_array,
    intercepts: Floats,
) -> Floats:
    """Return one model's linear predictor, on a scale that the other folds' models share."""
    data, design = problem.data, problem.design
    coefs, intercepts = with_average_effects(columns, design.means, coefs, intercepts)
    if not data.family.has_intercept:  # Its level is arbitrary, so measure from the average row.
        intercepts = -(coefs @ design.means)
    return linear_predictors(design.matrix, rows, coefs, intercepts)[0] + data.offset[rows].T


def _inner_folds(folds: Folds, outer: Fold) -> Folds | None:
    """Divide a fold's training rows as all the rows were divided, if that gives two folds."""
    data = folds.dealer.data
    weights, n_trials = outer.train.weights(data), trials_in(data, outer.train)
    data = replace(on_sample(data, outer.train), weights=weights, n_trials=n_trials)
    dealer = folds.dealer._replace(data=data)
    try:
        if folds.n_dealt:
            repeats = len(folds.each) // folds.n_dealt
            count = min(folds.n_dealt, dealer.n_units)
            return dealt_folds(count, repeats, dealer) if count > 1 else None
        inner = [fold for each in folds.each if (fold := each.within(data.weights > 0))]
        checked = checked_folds(inner, dealer) if inner else None
    except ValueError as error:
        raise ValueError(f"once a fold is held out of the whole choice, {error}") from None
    return checked if checked and len(inner) > checked.coverage else None
