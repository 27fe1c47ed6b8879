"""Seeded random problems, each of which must be certified by the oracle or clearly refused.

    python -m tests.fuzz START COUNT [--large] [--basic]

prints every seed that is neither, and `draw(seed)` returns its X, y and options. Set
NUMBA_BOUNDSCHECK=1, with an empty NUMBA_CACHE_DIR, to check the kernels' indexing as well.
"""

import argparse
import faulthandler
import re
import signal
import sys
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
from scipy import sparse, special

from enet_path import ConvergenceWarning, RatioWarning, SeparationWarning, families, fit_path
from tests.oracle import oracle_for

HANG_SECONDS = 60  # For a kernel that never returns to be interrupted.
MOST_TIMES = 400  # The oracle takes a pass over the rows for each.
SOUND = "certified", "refused"
BASIC = "gaussian", "gaussian", "binomial", "poisson"
OTHERS = *("responses", "multinomial", "multinomial", "cox", "cox"), *("gamma", "tweedie", "counts")
# The only refusals that these problems can deserve.
REFUSALS = (
    "cannot be told apart|needs two classes|has no row of class|needs a positive"
    "|more than max_features|expected response overflow|rounding would swamp"
    "|needs an event"
)


def draw(seed, large=False, basic=False):
    """Return X, y and the options of one call of `fit_path`.

    A `basic` problem is Gaussian, binomial or Poisson, with one output and no groups.
    """
    rng = np.random.default_rng(seed)
    n, p = _large_shape(rng) if large else _shape(rng)
    X = _values(rng, n, p)
    _degenerate(rng, X)
    model = _pick(rng, *BASIC, *([] if basic else OTHERS))
    y, options = OTHER_RESPONSES.get(model, _response)(rng, X, model)
    units, spread = _units(rng, X), y.std() or 1.0
    options |= {
        "l1_ratio": _pick(rng, 1, 1, 1, 0.5, 0.5, 0, 0, 0.05, 1e-6, 1 - 1e-9, rng.random()),
        "standardize": rng.random() < 0.7,
        "fit_intercept": rng.random() < 0.8,
        "sample_weight": _weights(rng, n),
        "penalty_factor": _factors(rng, p),
        **_bounds(rng, (spread if options["family"] == "gaussian" else 1.0) / units),
        **_grid(rng, spread),
        "max_features": int(rng.integers(p + 1)) if rng.random() < 0.1 else None,
        "tol": _pick(rng, 1e-3, 1e-10) if rng.random() < 0.1 else None,
    }
    if not basic:
        _group(rng, options, p, is_grouped=model in BASIC or rng.random() < 0.3)
    return _store(rng, X), y, {k: value for k, value in options.items() if value is not None}


def _pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def _shape(rng):
    limits = _pick(rng, *[(4, 4), (60, 8), (12, 60)], *[(40, 40)] * 5, (400, 40), (50, 500))
    if rng.random() < 0.04:
        return int(rng.integers(100, 400)), int(rng.integers(100, 400))
    return tuple(int(rng.integers(1, limit + 1)) for limit in limits)


def _large_shape(rng):
    """Return a shape at which the work is cut into bands, tiles or halves."""
    least, most = _pick(
        rng, [(4100, 2), (12000, 40)], [(30, 800), (150, 4000)], [(250, 250), (600, 600)]
    )
    return tuple(rng.integers(least, most).tolist())


def _values(rng, n, p):
    X = rng.standard_normal((n, p))
    match _pick(rng, "plain", "correlated", "smooth", "low rank", "ties", "one-hot", "sparse", "t"):
        case "correlated":
            share = _pick(rng, 0.5, 0.95, 0.9999)
            return (1 - share) ** 0.5 * X + share**0.5 * rng.standard_normal((n, 1))
        case "smooth":
            return X.cumsum(axis=1) / np.sqrt(np.arange(1, p + 1))
        case "low rank":
            rank = rng.integers(1, max(2, min(n, p) // 2))
            mixed = X[:, :rank] @ rng.standard_normal((rank, p)) / rank**0.5
            return mixed + _pick(rng, 0, 0, 1e-8, 1e-4) * X
        case "ties":
            return rng.integers(0, _pick(rng, 2, 3), (n, p)).astype(float)
        case "one-hot":
            levels = rng.integers(2, 8)
            blocks = np.eye(levels)[rng.integers(levels, size=(n, p // levels + 1))]
            return blocks.reshape(n, -1)[:, :p].copy()
        case "sparse":
            return X * (rng.random((n, p)) < _pick(rng, 0.02, 0.1, 0.3))
        case "t":
            return rng.standard_t(2, (n, p))
    return X


def _degenerate(rng, X):
    n, p = X.shape
    for _ in range(_pick(rng, 0, 0, 1, 3, p // 2)):
        target, source, other = rng.integers(p, size=3)
        column = X[:, source]
        X[:, target] = _pick(rng, column, column, -3 * column, column - X[:, other], 0.1, 0.0)
    if rng.random() < 0.1:
        X[:] = X[rng.integers(n, size=n)]


def _signal(rng, X):
    p = X.shape[1]
    signal = X @ (rng.standard_normal(p) * (rng.random(p) < _pick(rng, 3 / p, 3 / p, 1)))
    return (signal - signal.mean()) / (signal.std() if signal.std() > 1e-9 else 1)


def _offset(rng, shape):
    """Return an offset or None, and what it adds."""
    offset = rng.standard_normal(shape) * _pick(rng, 0.3, 2) if rng.random() < 0.25 else None
    return offset, 0 if offset is None else offset


def _response(rng, X, family):
    n, signal = len(X), _signal(rng, X)
    offset, known = _offset(rng, n)
    if family == "gaussian":
        y = signal + known + _pick(rng, 0, 1e-6, 0.3, 0.3, 1, 1, 10) * rng.standard_normal(n)
        y = _pick(rng, *[y] * 16, y.round(), y.round(), y + 1e6, np.full(n, 0.1))
        unit = _pick(rng, 1, 1, 1, 1, 1e-8, 1e-3, 1e5, 1e8)
        return y * unit, {"family": family, "offset": None if offset is None else offset * unit}
    if family == "binomial":
        odds = _pick(rng, 0, 1, 3, 100) * signal + known + _pick(rng, 0, 0, -3)
        y = rng.binomial(1, special.expit(odds))
    else:
        linear = _pick(rng, 0.3, 1) * signal.clip(-4, 4) + known + _pick(rng, -2, 0, 1, 3, 14)
        y = rng.poisson(np.exp(linear))
    offset = None if offset is None else offset + _pick(rng, 0, 0, 0, -30, 30)
    return y.astype(float), {"family": family, "offset": offset}


def _several(rng, X, model):
    signals = np.column_stack([_signal(rng, X) for _ in range(_pick(rng, 2, 3, 3, 5, 9))])
    offset, known = _offset(rng, signals.shape)
    if model == "responses":
        y = signals + known + _pick(rng, 0, 0.3, 0.3, 1, 10) * rng.standard_normal(signals.shape)
        y[:, 0] = _pick(rng, *[y[:, 0]] * 8, y[:, 0] + 1e6, y[:, 1], 0.1)
        units = _pick(rng, 1, 1, 1, 1e-8, 1e5, 10 ** rng.uniform(-3, 3, y.shape[1]))
        y, offset = y * units, None if offset is None else offset * units
    else:
        levels = _pick(rng, 0, 0, 2) * rng.standard_normal(signals.shape[1])
        shares = special.softmax(_pick(rng, 0, 1, 3, 100) * signals + known + levels, axis=1)
        y = rng.multinomial(_pick(rng, 1, 1, 1, rng.integers(1, 6, len(X))), shares)
        if y.sum() == len(X):
            seen, y = y.any(axis=0), y.argmax(axis=1)
            offset = None if offset is None else offset[:, seen]
    family = "gaussian" if model == "responses" else model
    return y, {"family": family, "offset": offset, "joint": rng.random() < 0.55}


def _survival(rng, X, _):
    n, signal = len(X), _signal(rng, X)
    offset, known = _offset(rng, n)
    times = rng.exponential(np.exp(-(_pick(rng, 0, 1, 1, 3, 30) * signal + known).clip(-200, 200)))
    # Only their order matters, and so the ranks stand for them.
    most = min(n, MOST_TIMES)
    stop = np.ceil(_pick(rng, most, most, 10, 3) * (times.argsort().argsort() + 1) / n)
    event = rng.random(n) < _pick(rng, 1, 0.7, 0.7, 0.2)
    start = np.floor(stop * rng.random(n)) * (rng.random(n) < _pick(rng, 0.3, 1))
    y = np.column_stack(_pick(rng, [stop, event], [stop - 1, event], [start, stop, event]))
    return y, {
        "family": _pick(rng, "cox", "cox", families.Cox(ties="breslow")),
        "offset": None if offset is None else offset + _pick(rng, 0, 0, 0, -500, 500),
        "strata": rng.integers(_pick(rng, 2, 3, n // 2 + 1), size=n)
        if rng.random() < 0.3
        else None,
    }


def _positive(rng, X, model):
    n, signal = len(X), _signal(rng, X)
    offset, known = _offset(rng, n)
    mean = np.exp(_pick(rng, 0.3, 1, 2) * signal.clip(-4, 4) + known)
    shape, unit = _pick(rng, 0.3, 1, 5, 1e4), _pick(rng, 1, 1, 1, 1e-6, 1e3, 1e6)
    if model == "gamma":
        family, y = model, unit * rng.gamma(shape, mean / shape)
    elif model == "tweedie":
        family = families.Tweedie(_pick(rng, 1.01, 1.3, 1.5, 1.5, 1.99))
        y = unit * rng.gamma(shape * rng.poisson(mean * _pick(rng, 0.1, 1, 5)), 1 / shape)
    else:
        family = families.NegativeBinomial(theta=_pick(rng, 0.05, 1, 2, 50, 1e6))
        y = rng.poisson(rng.gamma(shape, mean / shape) * _pick(rng, 0.2, 1, 10, 1e5))
    offset = None if offset is None else offset + _pick(rng, 0, 0, 0, -30, 30)
    return y.astype(float), {"family": family, "offset": offset}


OTHER_RESPONSES = {
    **dict.fromkeys(("responses", "multinomial"), _several),
    **dict.fromkeys(("gamma", "tweedie", "counts"), _positive),
    "cox": _survival,
}


def _group(rng, options, p, is_grouped):
    """Perhaps add groups to the options, and make their factors and bounds suit."""
    if is_grouped:
        runs = np.arange(p) // _pick(rng, 2, 3, 10)
        labels = _pick(rng, runs, runs, rng.integers(_pick(rng, 1, 3, p), size=p))
        options["feature_groups"] = labels
        if (factors := options["penalty_factor"]) is not None:
            excluded = np.isinf(factors) & (rng.random() < 0.3)
            options["penalty_factor"] = np.where(excluded, np.inf, factors[labels % p])
    if is_grouped or options.get("joint"):
        options["lower"] = options["upper"] = None


def _units(rng, X):
    """Rescale and shift the columns in place, and return their scales."""
    p = X.shape[1]
    units = 10 ** (rng.uniform(-1, 1, _pick(rng, 1, p)) * _pick(rng, 0, 0, 0, 0, 2, 2, 8))
    if rng.random() < 0.15:
        X += _pick(rng, 3, 1e3, 1e6, 1e9) * (rng.random(p) < 0.5)
    X *= units
    return np.broadcast_to(units, p)


def _weights(rng, n):
    whole = rng.integers(0, 4, n)
    whole[rng.integers(n)] = 1
    return _pick(rng, *[None] * 5, whole, rng.random(n), 10 ** rng.uniform(-4, 4, n))


def _factors(rng, p):
    few = rng.choice([0, 1, np.inf], p, p=[0.05, 0.85, 0.1])
    spread = 10 ** (rng.uniform(-1, 1, p) * _pick(rng, 0.5, 6))
    many = rng.choice([0, 0.5, 2, np.inf], p)
    alike = np.full(p, 1e-8), np.full(p, 1e4)
    return _pick(
        rng, *[None] * 12, *alike, few, few, few * spread, spread, spread, many, np.zeros(p)
    )


def _bounds(rng, sizes):
    if rng.random() < 0.75:
        return {}
    limits = rng.choice([0, 0.01, 0.3, np.inf], (2, len(sizes))) * sizes
    box = {"lower": -limits[0], "upper": limits[1]}
    return _pick(rng, {"lower": 0}, {"upper": 0}, {"lower": -0.1, "upper": 0.1}, box, box)


def _grid(rng, spread):
    own = _pick(rng, 1, spread) * 10 ** rng.uniform(-5, 1, _pick(rng, 1, 3, 12))
    extreme = np.append(own, _pick(rng, 0, 0, 1e-12, 1e12, own[0]))
    count = {"n_alphas": _pick(rng, 1, 2, 5, 20)}
    deep = {"n_alphas": _pick(rng, 5, 30), "alpha_min_ratio": _pick(rng, 0.5, 1e-3, 1e-7)}
    return _pick(rng, {}, {}, count, count, deep, {"alphas": own}, {"alphas": extreme})


def _store(rng, X):
    if rng.random() < 0.15:
        small = (X.round() == X).all() and np.abs(X).max() < 100
        X = X.astype(np.int8 if small else np.float32)
    layouts = [np.asarray, np.asarray, np.asfortranarray, lambda X: np.repeat(X, 2, 1)[:, ::2]]
    return _pick(rng, *layouts, sparse.csc_array, sparse.csr_array, sparse.coo_matrix)(X)


def check(seed, **kind):
    """Return "certified", "refused" or what went wrong."""
    X, y, options = draw(seed, **kind)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            path = fit_path(X, y, **options)
        except Exception as error:
            clear = isinstance(error, ValueError) and re.search(REFUSALS, str(error))
            return "refused" if clear else f"raised {error!r}"
    oracle = oracle_for(X, y, options)
    faults = oracle.faults(path) or _shortfalls(oracle, path, X, y, options)
    expected = ConvergenceWarning, RatioWarning
    if path.alphas[-1] == 0 or not np.all(options.get("penalty_factor", 1)):
        expected += (SeparationWarning,)
    faults += sorted({repr(w.message) for w in caught if w.category not in expected})
    if not np.isfinite([path.objectives, path.deviance_ratios]).all():
        faults.append("NaN or inf in the objectives or deviance ratios")
    if path.n_active.max() > options.get("max_features", np.inf):
        faults.append("more than max_features")
    return "; ".join(faults) or "certified"


def _shortfalls(oracle, path, X, y, options):
    """Compare the objectives with the points' before them, and a few with a tighter solve's."""
    points, r = np.unique(np.linspace(0, len(path) - 1, 4).astype(int)), path.l1_ratio
    ours = oracle.judge(path.alphas, r, path.coefs, path.intercepts)
    best = np.minimum.accumulate(ours.objectives)
    others = {"n_alphas": 100, "alpha_min_ratio": None, "max_features": None, "max_iter": 100}
    # Converged or not, a lower objective is evidence. The tighter solve may deserve a refusal.
    with warnings.catch_warnings(), suppress(ValueError):
        warnings.simplefilter("ignore")
        tight = fit_path(X, y, **options | others | {"alphas": path.alphas[points], "tol": 1e-12})
        found = oracle.judge(tight.alphas, r, tight.coefs, tight.intercepts).objectives
        best[points] = np.fmin(best[points], found)
    # A violation of `tol` times the penalty's slope costs about that share of the objective. At the
    # rounding floor columns are all but dependent, and only a gross miss can be told.
    share = np.where(ours.excess_over_tol > 1, 1e-2, 1e-9)
    allowed = 100 * oracle.tol * np.abs(best) + share * abs(oracle.featureless()) + 1e-20
    worst = (excess := (ours.objectives - best) / allowed).argmax()
    place = f"point {worst}, alpha {path.alphas[worst]:.3g}, {excess[worst]:.3g} times"
    return [f"a lower objective is known ({place})"] * int(excess[worst] > 1)


def describe(seed, **kind):
    X, y, options = draw(seed, **kind)
    shown = [k if np.ndim(value) else f"{k}={value}" for k, value in options.items()]
    return (
        f"{X.shape[0]}×{X.shape[1]} {type(X).__name__} {X.dtype}, y {y.shape}, {', '.join(shown)}"
    )


def _give_up(*_):
    raise TimeoutError("too slow")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("start", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--seconds", type=float, default=5, help="CPU time for one problem")
    parser.add_argument("--large", action="store_true", help="draw larger problems")
    parser.add_argument("--verbose", action="store_true", help="name each seed, to find a crash")
    parser.add_argument("--basic", action="store_true", help="one output, no groups, 3 families")
    arguments = parser.parse_args()
    kind = {"large": arguments.large, "basic": arguments.basic}
    faulthandler.enable()
    signal.signal(signal.SIGPROF, _give_up)
    for seed in range(40):  # Compiling is not slowness.
        check(seed, **kind)
    tally = Counter()
    for seed in range(arguments.start, arguments.start + arguments.count):
        if arguments.verbose:
            print(seed, file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(arguments.seconds + HANG_SECONDS, exit=True)
        signal.setitimer(signal.ITIMER_PROF, arguments.seconds)
        try:
            outcome = check(seed, **kind)
        except TimeoutError:
            outcome = "fitted, but there was no time left to judge it"
        signal.setitimer(signal.ITIMER_PROF, 0)
        if outcome not in SOUND:
            print(f"seed {seed}: {outcome}\n    {describe(seed, **kind)}", flush=True)
        tally[outcome if outcome in SOUND else "failed"] += 1
    print(", ".join(f"{count} {what}" for what, count in tally.most_common()))
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
