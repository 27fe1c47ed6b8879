"""The three ways to fit: one path, a sweep of mixing ratios, and cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from inspect import signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from enet_path.inputs import options as check
from enet_path.inputs.data import describe, read_data, read_start
from enet_path.records import Study
from enet_path.results.collections import CrossValidation, Sweep
from enet_path.results.model import warn_unconverged
from enet_path.results.path import RegularizationPath
from enet_path.results.source import Source
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.selection.folds import make_folds
from enet_path.selection.metrics import read_metric
from enet_path.selection.validation import validate
from enet_path.solver.paths import Plan, fit_paths
from enet_path.solver.preparation import prepare
from enet_path.solver.problem import MAX_ITER, Settings
from enet_path.solver.walk import Start

PerFeature = ArrayLike | Mapping[str, float] | None


@parallel.serial_blas()
def fit_path(
    X: Any,
    y: Any,
    *,
    l1_ratio: float = 0.5,
    alphas: ArrayLike | None = None,
    n_alphas: int = 100,
    alpha_min_ratio: float | None = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: Any = None,
    penalty_factor: PerFeature = None,
    lower: PerFeature = None,
    upper: PerFeature = None,
    max_features: int | None = None,
    family: str = "gaussian",
    offset: Any = None,
    feature_names: Sequence[str] | None = None,
    tol: float = 1e-6,
    max_iter: int = MAX_ITER,
    progress: bool | None = None,
    start: ArrayLike | None = None,
) -> RegularizationPath:
    """Compute an elastic-net path, and certify every point of it.

    At each alpha, with r = `l1_ratio`, f the factors and w the weights scaled to sum to one, this
    minimises::

        ½ Σ wᵢ (yᵢ − b₀ − xᵢ·β)²  +  alpha Σ fⱼ (r |βⱼ| + ½ (1 − r) βⱼ²)

    Other families replace the first term with the weighted mean negative log-likelihood.

    Parameters
    ----------
    X : array, sparse matrix, table or Dask array of shape (n, p)
        Of any real type and layout, in memory or mapped from a file. It is never changed.
    y : array or series of shape (n,)
    l1_ratio : float
        From 1, the lasso, to 0, ridge.
    alphas : array, optional
        Your own penalty strengths, in any order. By default a log-spaced grid runs from the null
        model to one that the penalty hardly binds.
    n_alphas : int
        The length of the default grid.
    alpha_min_ratio : float, optional
        Its last alpha over its first.
    standardize : bool
        Penalise the columns as if scaled to unit standard deviation. Coefficients and bounds are
        in your units either way.
    fit_intercept : bool
    sample_weight : array of shape (n,), optional
    penalty_factor : array of shape (p,) or dict by name, optional
        0 leaves a feature unpenalised, and inf excludes it.
    lower, upper : float, array of shape (p,) or dict by name, optional
        Bounds on the coefficients, with lower ≤ 0 ≤ upper.
    max_features : int, optional
        End the path before the first point with more non-zero coefficients than this.
    family : {"gaussian", "binomial", "poisson"}
        A binomial y holds any two labels, and the one that sorts last is modelled.
    offset : float or array of shape (n,), optional
        A known part of the linear predictor.
    feature_names : sequence of str, optional
    tol : float
        A point has converged when its optimality residual is at most
        ``tol * alpha * (r + (1 − r) * max|β|)``, or has reached rounding level.
    max_iter : int
        The most rounds of the solver at one point.
    progress : bool, optional
        Show a bar. By default one appears if the work is long and someone is watching.
    start : array of shape (p,), optional
        Coefficients to start from. They change the time taken, not the answer.

    Returns
    -------
    RegularizationPath

    Warns
    -----
    ConvergenceWarning
        If any point has not converged.

    Examples
    --------
    >>> from enet_path.datasets import load_diabetes
    >>> X, y, names = load_diabetes()
    >>> path = fit_path(X, y, l1_ratio=1, feature_names=names)
    >>> [event.feature for event in path.events()[:3]]
    ['bmi', 's5', 'bp']
    """
    ratios = (check.number(l1_ratio, "l1_ratio", 1),)
    plan = _plan(ratios, None, alphas, n_alphas, alpha_min_ratio, max_features, tol, max_iter)
    model = {
        "standardize": standardize,
        "fit_intercept": fit_intercept,
        "sample_weight": sample_weight,
        "penalty_factor": penalty_factor,
        "lower": lower,
        "upper": upper,
        "family": family,
        "offset": offset,
        "feature_names": feature_names,
    }
    study, source = _fit("path", X, y, model, plan, progress, start)
    warn_unconverged(study.paths)
    return RegularizationPath(study, source)


@parallel.serial_blas()
def fit_sweep(
    X: Any,
    y: Any,
    *,
    l1_ratios: Sequence[float] = (1, 0.9, 0.5, 0.1, 0.01, 0),
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Compute a path for each of several mixing ratios, each on its own grid.

    Parameters
    ----------
    X, y, progress
        As in `fit_path`.
    l1_ratios : sequence of float
    n_jobs : int, optional
        How many paths to compute at once; by default one for each core.
    **options
        Any other option of `fit_path`, but for `start`.

    Returns
    -------
    Sweep
    """
    _refuse_unknown(options, fit_sweep)
    plan, model = _split(check.ratios(l1_ratios, "l1_ratios"), n_jobs, options)
    study, source = _fit("sweep", X, y, model, plan, progress)
    warn_unconverged(study.paths)
    return Sweep(study, source)


@parallel.serial_blas()
def cross_validate(
    X: Any,
    y: Any,
    *,
    l1_ratio: float | Sequence[float] = 0.5,
    folds: Any = 10,
    groups: Any = None,
    seed: int | None = 0,
    metric: str | Callable[..., float] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> CrossValidation:
    """Cross-validate alpha, and the mixing ratio if several are given, on shared folds.

    Centring and scaling use each fold's training rows only. A default grid whose best point is its
    last is extended while the loss still improves.

    Parameters
    ----------
    X, y, progress
        As in `fit_path`.
    l1_ratio : float or sequence of float
    folds : int, array of fold ids, scikit-learn splitter, or iterable of (train, test) rows
        A count deals shuffled rows to the folds, evenly within each class of a binomial y.
    groups : array of shape (n,), optional
        Rows with the same value stay in the same fold.
    seed : int or None
        For the shuffle.
    metric : {"mse", "mae", "deviance", "auc", "error"} or callable, optional
        By default "mse" for the Gaussian family, and otherwise "deviance". Losses are reported,
        so "auc" gives 1 − AUC. A callable takes `(y, predicted_mean, weights)` for one fold, with
        a binomial y coded 0 and 1, and returns a loss.
    n_jobs : int, optional
        How many folds to fit at once; by default one for each core. It never changes the result.
    **options
        Any other option of `fit_path`, but for `start`.

    Returns
    -------
    CrossValidation
    """
    _refuse_unknown(options, cross_validate)
    plan, model = _split(check.ratios(l1_ratio, "l1_ratio"), n_jobs, options)
    data, labels = read_data(X, y, **model)
    scorer = read_metric(metric, data.family)
    pairs = make_folds(folds, groups, seed, data, labels.classes)
    with Progress(show=progress) as bar:
        problem, paths, curves, unconverged = validate(data, plan, pairs, scorer, bar)
    warn_unconverged(paths, unconverged)
    study = Study("cv", describe(problem, labels, plan.settings.tol), tuple(paths), tuple(curves))
    return CrossValidation(study, Source(problem, plan.settings))


def _plan(
    ratios: tuple[float, ...],
    n_jobs: int | None,
    alphas: Any = None,
    n_alphas: int = 100,
    alpha_min_ratio: float | None = None,
    max_features: int | None = None,
    tol: float = 1e-6,
    max_iter: int = MAX_ITER,
) -> Plan:
    if alpha_min_ratio is not None:
        alpha_min_ratio = check.number(alpha_min_ratio, "alpha_min_ratio", 1, ends=False)
    settings = Settings(
        check.number(tol, "tol", 1),
        check.count(max_iter, "max_iter"),
        None if max_features is None else check.count(max_features, "max_features", 0),
    )
    return Plan(
        ratios,
        None if alphas is None else check.alphas(alphas),
        check.count(n_alphas, "n_alphas", 1, check.MAX_ALPHAS),
        alpha_min_ratio,
        settings,
        None if n_jobs in (None, -1) else check.count(n_jobs, "n_jobs"),
    )


def _refuse_unknown(options: dict[str, Any], function: Callable[..., Any]) -> None:
    """Raise an error for any option that `function` cannot pass on as `fit_path` would take it."""
    shared = signature(fit_path).parameters.keys() - {"l1_ratio", "start"}
    if unknown := sorted(options.keys() - shared):
        close = get_close_matches(unknown[0], [*shared, *signature(function).parameters], 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise TypeError(f"{function.__name__}() has no option {unknown[0]!r}{hint}")


def _split(
    ratios: tuple[float, ...], n_jobs: int | None, options: dict[str, Any]
) -> tuple[Plan, dict[str, Any]]:
    """Divide `fit_path`'s options into those of the plan and those of the model."""
    model = {name: options.pop(name) for name in read_data.__kwdefaults__ or () if name in options}
    return _plan(ratios, n_jobs, **options), model


def _fit(
    kind: Literal["path", "sweep"],
    X: Any,
    y: Any,
    model: dict[str, Any],
    plan: Plan,
    progress: bool | None,
    start: Any = None,
) -> tuple[Study, Source]:
    data, labels = read_data(X, y, **model)
    if start is not None:
        coef = read_start(start, data.matrix.shape[1])
        start = Start(0.0, np.flatnonzero(coef), coef[coef != 0]) if coef.any() else None
    points = plan.n_points * len(plan.ratios)
    with Progress(points, progress) as bar:
        (problem,) = prepare(data, points, plan.settings)
        paths = fit_paths(problem, plan, bar, start)
    study = Study(kind, describe(problem, labels, plan.settings.tol), tuple(paths))
    return study, Source(problem, plan.settings)
