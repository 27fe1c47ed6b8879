"""The ways to fit: one path, a sweep of mixing ratios, cross-validation and stability selection.

`fit_path`'s signature is the one list of the options and their defaults. Those that `read_data`
names define the model, and the rest make the `Plan`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from inspect import signature
from typing import Any, Literal, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from enet_path import ratios
from enet_path.families import Family
from enet_path.inputs import options as check
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.data import Labels, describe, read_data
from enet_path.inputs.plan import option_hint, read_plan, read_ratio, read_ratios, read_warm_start
from enet_path.records import Study
from enet_path.resampling.adaptive import adaptive_factors
from enet_path.resampling.dealing import Dealer
from enet_path.resampling.folds import as_codes, read_folds
from enet_path.resampling.metrics import read_metric
from enet_path.resampling.refit import Refits
from enet_path.resampling.stability import complementary_halves, count_selections
from enet_path.resampling.validation import Procedure, validate
from enet_path.results.collections import CrossValidation, Sweep
from enet_path.results.convergence import warn_unconverged
from enet_path.results.path import RegularizationPath
from enet_path.results.source import Source
from enet_path.results.stability import StabilitySelection
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.runtime.warn import warn
from enet_path.selection.separation import warn_separated
from enet_path.solver.paths import fit_paths
from enet_path.solver.preparation import prepare, response_scale
from enet_path.solver.problem import MAX_ITER, Data

PerFeature = ArrayLike | Mapping[str, float] | None
Ratios = float | str | Sequence[float | str]
Options = dict[str, Any]
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

MAX_SUBSAMPLES = 10_000


def _entry_point(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a public call refuse unknown options helpfully, and take charge of the threads."""
    own = signature(function).parameters.keys()

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        known = (own - {"options"}) | _SHARED.keys()
        if unknown := sorted(options.keys() - known):
            hint = option_hint(unknown[0], known)
            raise TypeError(f"{function.__name__}() has no option {unknown[0]!r}{hint}")
        with parallel.limit(cast(int | None, options.get("n_jobs"))):
            return function(*arguments, **options)

    return call


@_entry_point
def fit_path(
    X: Any,
    y: Any,
    *,
    l1_ratio: float | str = "balanced",
    alphas: ArrayLike | None = None,
    n_alphas: int = 100,
    alpha_min_ratio: float | None = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: Any = None,
    penalty_factor: PerFeature = None,
    feature_groups: Any = None,
    joint: bool = True,
    adaptive: bool = False,
    lower: PerFeature = None,
    upper: PerFeature = None,
    max_features: int | None = None,
    family: str | Family = "gaussian",
    offset: Any = None,
    strata: Any = None,
    impute: bool = False,
    feature_names: Sequence[str] | None = None,
    tol: float = 1e-6,
    max_iter: int = MAX_ITER,
    n_jobs: int | None = None,
    progress: bool | None = None,
    start: ArrayLike | None = None,
) -> RegularizationPath:
    """Compute an elastic-net path, and certify every point of it.

    At each alpha, with r = `l1_ratio`, f the factors and w the weights scaled to sum to one, this
    minimises::

        ½ Σ wᵢ (yᵢ − b₀ − xᵢ·β)²  +  alpha Σ fⱼ (r |βⱼ| + ½ (1 − r) βⱼ²)

    Other families replace the first term with the weighted mean negative log-likelihood. For a
    group g of features, or a feature's several outputs, |βⱼ| becomes √|g| times the group's norm.

    Parameters
    ----------
    X : array, sparse matrix, table or Dask array of shape (n, p)
        Of any real type and layout, in memory or mapped from a file. It is never changed.
    y : array, series or table of shape (n,) or (n, k)
        In a form that the family takes.
    l1_ratio : float or "balanced"
        From 1, the lasso, to 0, ridge. What a number between them does depends on y's units.
        "balanced" is whichever of …, 0.01, 0.1, 0.5, 0.9, 0.99, … is half-way for this y.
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
        0 leaves a feature unpenalised, and inf excludes it. A group has one factor.
    feature_groups : array of shape (p,), dict of lists of features, or "columns", optional
        Features that enter together: those with the same label, those listed under one name, or
        the levels of each categorical column.
    joint : bool
        With several outputs, whether a feature enters for all of them at once.
    adaptive : bool
        Divide each factor by the size of its feature's coefficient in a ridge fit, so that large
        effects are shrunk less. Each fold or subsample makes its own ridge fit.
    lower, upper : float, array of shape (p,) or dict by name, optional
        Bounds on the coefficients, with lower ≤ 0 ≤ upper.
    max_features : int, optional
        End the path before the first point with more active features than this.
    family : str or Family
        "gaussian" takes one column of y or several. "binomial" takes any two labels, of which the
        last is modelled unless ``Binomial(positive=...)`` names one, or counts of failures and
        successes. "multinomial" takes labels, or counts of each class. "poisson", "gamma",
        ``NegativeBinomial(theta)`` and ``Tweedie(power)`` have a log link. "cox" takes the columns
        (time, event) or (start, stop, event).
    offset : float or array of shape (n,) or (n, outputs), optional
        A known part of the linear predictor.
    strata : array of shape (n,), optional
        For family="cox": rows with the same label share a baseline hazard.
    impute : bool
        Read a missing number in X as its column's mean, and a missing category as a level.
    feature_names : sequence of str, optional
    tol : float
        A point has converged when its optimality residual is at most
        ``tol * alpha * (r + (1 − r) * max|β|)`` times each feature's penalty factor, or has reached
        rounding level.
    max_iter : int
        The most rounds of the solver at one point.
    n_jobs : int, optional
        The most threads to use; -1 is every core, and -2 all but one. By default the limit that the
        environment sets for numerical threads. It never changes the result.
    progress : bool, optional
        Show a bar. By default one appears if the work is long and someone is watching.
    start : array of shape (p,) or (outputs, p), optional
        Coefficients to start from. They change the time taken, not the answer.

    Returns
    -------
    RegularizationPath

    Warns
    -----
    ConvergenceWarning
        If any point has not converged.
    SeparationWarning
        If an unpenalised feature picks out rows that all share one outcome.
    RatioWarning
        If y is in such large units that the given `l1_ratio` is ridge in effect.

    Examples
    --------
    >>> from enet_path.datasets import load_diabetes
    >>> X, y, names = load_diabetes()
    >>> path = fit_path(X, y, l1_ratio=1, feature_names=names)
    >>> [event.feature for event in path.events()[:3]]
    ['bmi', 's5', 'bp']
    """
    options = locals()  # Every argument, by name.
    study, source = _fit("path", X, y, read_ratio(l1_ratio), options)
    _question_ratios(study, alphas)
    warn_unconverged(study.paths)
    return RegularizationPath(study, source)


# The options that the other calls take as `fit_path` does, with their defaults.
_SHARED: Options = {
    name: parameter.default
    for name, parameter in signature(fit_path).parameters.items()
    if name not in ("X", "y", "l1_ratio", "start")
}
_MODEL_OPTIONS = [name for name in signature(read_data).parameters if name in _SHARED]


@_entry_point
def fit_sweep(
    X: Any,
    y: Any,
    *,
    l1_ratios: Ratios = "all",
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Compute a path for each of several mixing ratios, each on its own grid.

    Parameters
    ----------
    X, y, n_jobs, progress
        As in `fit_path`.
    l1_ratios : sequence of float, or "all"
        "all" is six ratios that run evenly from lasso to ridge for this y: 1, 0.9, 0.5, 0.1, 0.01
        and 0 if its standard deviation is near 1. A sequence may include "balanced".
    **options
        Any other option of `fit_path`, but for `start`.

    Returns
    -------
    Sweep
    """
    options = _SHARED | options | {"progress": progress}
    study, source = _fit("sweep", X, y, read_ratios(l1_ratios, "l1_ratios"), options)
    _question_ratios(study, options["alphas"])
    warn_unconverged(study.paths)
    return Sweep(study, source)


@_entry_point
def cross_validate(
    X: Any,
    y: Any,
    *,
    l1_ratio: Ratios = "balanced",
    folds: Any = 10,
    repeats: int = 1,
    groups: Any = None,
    seed: int | None = 0,
    metric: str | Callable[..., float] | None = None,
    relax: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> CrossValidation:
    """Cross-validate alpha, and the mixing ratio if several are given, on shared folds.

    Centring and scaling use each fold's training rows only. A default grid whose best point is its
    last is extended while the loss still improves.

    Parameters
    ----------
    X, y, n_jobs, progress
        As in `fit_path`.
    l1_ratio : float, sequence of float, "balanced" or "all"
        As in `fit_path` and `fit_sweep`.
    folds : int, array of fold ids, scikit-learn splitter, or iterable of (train, test) rows
        A count deals shuffled rows to the folds, with classes or events spread evenly.
    repeats : int
        Shuffle a count of folds this many times. That steadies the mean loss, and leaves the
        standard error that of one shuffle.
    groups : array of shape (n,), optional
        Rows with the same value stay in the same fold.
    seed : int or None
        For the shuffle.
    metric : {"mse", "mae", "deviance", "auc", "error", "concordance"} or callable, optional
        By default "mse" for the Gaussian family, and otherwise "deviance". Losses are reported,
        so "auc" gives 1 − AUC. A callable takes `(y, predicted_mean, weights)` for one fold, with
        a binomial y coded 0 and 1, and returns a loss.
    relax : bool
        Also tune the `gamma` of `Model.relax`, over 0, 0.25, 0.5, 0.75 and 1.
    **options
        Any other option of `fit_path`, but for `start`.

    Returns
    -------
    CrossValidation
    """
    options = _SHARED | options
    plan = read_plan(read_ratios(l1_ratio, "l1_ratio"), options)
    data, labels = _read_model(X, y, options)
    require_aligned(X=X, y=y, groups=groups, folds=folds)
    relax, adaptive = check.flag(relax, "relax"), check.flag(options["adaptive"], "adaptive")
    scorer = read_metric(metric, data.family)
    splits = read_folds(folds, repeats, _dealer(data, labels, groups, seed), X)
    procedure = Procedure(splits, plan, scorer, relax, adaptive, labels.columns)
    with Progress(show=progress) as bar:
        problem, paths, curves, unconverged = validate(procedure, bar)
    description = describe(problem, labels, plan.settings.tol)
    study = Study("cv", description, paths, curves, response_scale(problem), adaptive)
    _question_ratios(study, plan.alphas)
    warn_unconverged(paths, unconverged)
    warn_separated(problem.data, study.paths, study.description)
    return CrossValidation(study, Source(problem, plan.settings), procedure=procedure)


@_entry_point
def stability_selection(
    X: Any,
    y: Any,
    *,
    l1_ratio: float | str = "balanced",
    n_subsamples: int = 100,
    groups: Any = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> StabilitySelection:
    """Fit the path on random halves of the rows, and count how often each feature is active.

    Parameters
    ----------
    X, y, l1_ratio, n_jobs, progress
        As in `fit_path`.
    n_subsamples : int
        An even number, since each half comes with its complement. Each class is halved evenly.
    groups : array of shape (n,), optional
        Rows with the same value stay in the same half.
    seed : int or None
    **options
        Any other option of `fit_path`, but for `start`.

    Returns
    -------
    StabilitySelection
    """
    options = _SHARED | options
    plan = read_plan(read_ratio(l1_ratio), options)
    if plan.asked == (0,):
        raise ValueError("ridge keeps every feature, so it selects nothing; use l1_ratio > 0")
    if check.count(n_subsamples, "n_subsamples", 2, MAX_SUBSAMPLES) % 2:
        raise ValueError(f"n_subsamples must be even, as halves come in pairs; not {n_subsamples}")
    data, labels = _read_model(X, y, options)
    require_aligned(X=X, y=y, groups=groups)
    adaptive = check.flag(options["adaptive"], "adaptive")
    halves = complementary_halves(_dealer(data, labels, groups, seed), n_subsamples)
    with Progress(plan.n_points * (1 + n_subsamples), progress) as bar:
        refits = Refits(data, halves, plan, bar, adaptive_factors if adaptive else None)
        (path,) = fit_paths(refits.whole, refits.plan, bar)
        bar.total -= (plan.n_points - len(path.alphas)) * n_subsamples
        counts, unconverged = count_selections(refits, path.l1_ratio, path.alphas)
    description = describe(refits.whole, labels, plan.settings.tol)
    study = Study("path", description, (path,), (), refits.plan.scale, adaptive, counts)
    _question_ratios(study, plan.alphas)
    warn_unconverged(study.paths, unconverged)
    warn_separated(data, study.paths, description)
    return StabilitySelection(study, Source(refits.whole, plan.settings))


def _read_model(X: Any, y: Any, options: Options) -> tuple[Data, Labels]:
    return read_data(X, y, **{name: options[name] for name in _MODEL_OPTIONS})


def _dealer(data: Data, labels: Labels, groups: Any, seed: int | None) -> Dealer:
    codes = None if groups is None else as_codes(groups, "groups", len(data.y))
    return Dealer(data, labels.classes, codes, np.random.default_rng(seed))


def _fit(
    kind: Literal["path", "sweep"], X: Any, y: Any, asked: tuple[float | str, ...], options: Options
) -> tuple[Study, Source]:
    plan = read_plan(asked, options)
    data, labels = _read_model(X, y, options)
    start = read_warm_start(options.get("start"), data)
    adaptive = check.flag(options["adaptive"], "adaptive")
    with Progress(show=options["progress"]) as bar:
        if adaptive:
            problem = Refits(data, [], plan, bar, adaptive_factors).whole
        else:
            (problem,) = prepare(data, plan.total_points, plan.settings)
        scale = response_scale(problem)
        paths = fit_paths(problem, plan.at_scale(scale), bar, start)
    description = describe(problem, labels, plan.settings.tol)
    study = Study(kind, description, tuple(paths), (), scale, adaptive)
    warn_separated(problem.data, study.paths, study.description)
    return study, Source(problem, plan.settings)


def _question_ratios(study: Study, alphas: Any) -> None:
    """Warn of a mixture that is ridge in effect. One who chose the alphas too knows the scale."""
    fitted = (path.l1_ratio for path in study.paths)
    if alphas is None and (warning := ratios.objection(fitted, study.response_scale or 1.0)):
        warn(warning)
