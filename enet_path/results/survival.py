"""Baseline hazards, which turn a relative risk into a survival curve.

They take a pass over X, so they are worked out when a curve is asked for, or when a result is
parted from its data, and never during the fit.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.inputs.arrays import as_numbers
from enet_path.records import Baseline, Curve, Description, Floats, PathRecord, Study
from enet_path.results.source import Source
from enet_path.runtime import memory, parallel
from enet_path.runtime.warn import warn
from enet_path.solver.paths import linear_predictors

BATCH = 2**23  # Linear predictors that are held at a time.


def require_survival(description: Description, purpose: str) -> None:
    """Raise an error unless the fit was of survival times."""
    if not description.distribution.has_risk_sets:
        raise ValueError(f"{purpose} needs a Cox model, not family={description.family!r}")


def read_times(times: Any) -> Floats:
    """Return one or more times at which to evaluate survival curves."""
    found = np.atleast_1d(as_numbers(times, "times")).astype(np.float64)
    if found.ndim != 1 or np.isnan(found).any():
        raise ValueError("times must be a number or a sequence of numbers, none of them missing")
    return found


@parallel.limit()
def baseline_at(source: Source, coefs: sparse.csr_array) -> Baseline:
    """Return the baseline hazard of the model in each row of `coefs`."""
    problem, design, count = source.problem, source.problem.design, coefs.shape[0]
    rows = np.arange(design.matrix.shape[0])[design.rows]

    def batch(points: slice) -> Baseline:
        some = coefs[points]
        linear = linear_predictors(design.matrix, rows, some, np.zeros(some.shape[0]))
        return problem.data.family.baseline(problem.y, design.weights, linear + problem.offset)

    step = max(1, BATCH // len(problem.y))
    first = batch(slice(step))
    what = f"the baseline hazard at {count:,} points and {len(first.times):,} event times"
    memory.require(16 * count * len(first.times), what, "save one model, or pass survival=False")
    rest = (batch(slice(top, top + step)).log_hazards for top in range(step, count, step))
    return first._replace(log_hazards=np.concatenate([first.log_hazards, *rest]))


def can_give_baselines(description: Description, source: Source | None) -> bool:
    """Tell whether a Cox fit still has its data. If X has changed, warn: the rest can be saved."""
    if source is None or not description.distribution.has_risk_sets:
        return False
    try:
        with parallel.limit():
            source.problem.require_unchanged()
    except ValueError as error:
        warn(UserWarning(f"survival curves are left out, since {error}"))
        return False
    return True


def with_baselines(study: Study, source: Source | None) -> Study:
    """Return the study with all the baseline hazards that its models would need the data for."""
    if source is None or not can_give_baselines(study.description, source):
        return study

    def completed(path: PathRecord) -> PathRecord:
        return replace(path, baseline=path.baseline or baseline_at(source, path.sparse_coefs))

    def relaxed(curve: Curve, path: PathRecord) -> Curve:
        if (relaxation := curve.relaxation) is None or relaxation.baseline:
            return curve
        baseline = baseline_at(source, curve.scored(path).sparse_coefs)
        return replace(curve, relaxation=relaxation._replace(baseline=baseline))

    paths = tuple(map(completed, study.paths))
    return replace(study, paths=paths, curves=tuple(map(relaxed, study.curves, paths)))


def without_baselines(study: Study) -> Study:
    """Return the study with nothing in it about event times."""
    paths = tuple(replace(path, baseline=None) for path in study.paths)
    curves = tuple(
        replace(curve, relaxation=curve.relaxation and curve.relaxation._replace(baseline=None))
        for curve in study.curves
    )
    return replace(study, paths=paths, curves=curves)
