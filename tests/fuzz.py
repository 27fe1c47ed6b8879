"""Seeded random problems, each of which must be certified by the oracle or clearly refused.

    python -m tests.fuzz START COUNT [--large]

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

import numpy as np
from scipy import sparse, special

from enet_path import fit_path
from tests.oracle import oracle_for

HANG_SECONDS = 60  # For a kernel that never returns to be interrupted.
SOUND = "certified", "refused"
# The only refusals that these problems can deserve.
REFUSALS = (
    "cannot be told apart|needs two classes|has no row of class|needs a positive count"
    "|more than max_features|expected response overflow|rounding would swamp"
)


def draw(seed, large=False):
    """Return X, y and the options of one call of `fit_path`."""
    rng = np.random.default_rng(seed)
    n, p = _large_shape(rng) if large else _shape(rng)
    X = _values(rng, n, p)
    _degenerate(rng, X)
    family = _pick(rng, "gaussian", "gaussian", "binomial", "poisson")
    y, offset = _response(rng, X, family)
    units = _units(rng, X)
    options = {
        "family": family,
        "l1_ratio": _pick(rng, 1, 1, 1, 0.5, 0.5, 0, 0, 0.05, 1e-6, 1 - 1e-9, rng.random()),
        "standardize": rng.random() < 0.7,
        "fit_intercept": rng.random() < 0.8,
        "offset": offset,
        "sample_weight": _weights(rng, n),
        "penalty_factor": _factors(rng, p),
        **_bounds(rng, (y.std() or 1.0 if family == "gaussian" else 1.0) / units),
        **_grid(rng, y.std() or 1.0),
        "max_features": int(rng.integers(p + 1)) if rng.random() < 0.1 else None,
        "tol": _pick(rng, 1e-3, 1e-10) if rng.random() < 0.1 else None,
    }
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


def _response(rng, X, family):
    n, p = X.shape
    signal = X @ (rng.standard_normal(p) * (rng.random(p) < _pick(rng, 3 / p, 3 / p, 1)))
    signal = (signal - signal.mean()) / (signal.std() if signal.std() > 1e-9 else 1)
    offset = rng.standard_normal(n) * _pick(rng, 0.3, 2) if rng.random() < 0.25 else None
    known = 0 if offset is None else offset
    if family == "gaussian":
        y = signal + known + _pick(rng, 0, 1e-6, 0.3, 0.3, 1, 1, 10) * rng.standard_normal(n)
        y = _pick(rng, *[y] * 16, y.round(), y.round(), y + 1e6, np.full(n, 0.1))
        unit = _pick(rng, 1, 1, 1, 1, 1e-8, 1e-3, 1e5, 1e8)
        return y * unit, None if offset is None else offset * unit
    if family == "binomial":
        odds = _pick(rng, 0, 1, 3, 100) * signal + known + _pick(rng, 0, 0, -3)
        y = rng.binomial(1, special.expit(odds))
    else:
        linear = _pick(rng, 0.3, 1) * signal.clip(-4, 4) + known + _pick(rng, -2, 0, 1, 3, 14)
        y = rng.poisson(np.exp(linear))
    return y.astype(float), None if offset is None else offset + _pick(rng, 0, 0, 0, -30, 30)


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
    spread = 10 ** (rng.uniform(-1, 1, p) * _pick(rng, 0.5, 4))
    many = rng.choice([0, 0.5, 2, np.inf], p)
    return _pick(rng, *[None] * 14, few, few, few * spread, spread, spread, many, np.zeros(p))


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


def check(seed, large=False):
    """Return "certified", "refused" or what went wrong."""
    X, y, options = draw(seed, large)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            path = fit_path(X, y, **options)
        except Exception as error:
            clear = isinstance(error, ValueError) and re.search(REFUSALS, str(error))
            return "refused" if clear else f"raised {error!r}"
    faults = oracle_for(X, y, options).faults(path)
    faults += sorted({repr(w.message) for w in caught if "no convergence" not in str(w.message)})
    if not np.isfinite([path.objectives, path.deviance_ratios]).all():
        faults.append("NaN or inf in the objectives or deviance ratios")
    if path.n_active.max() > options.get("max_features", np.inf):
        faults.append("more than max_features")
    return "; ".join(faults) or "certified"


def describe(seed, large=False):
    X, _, options = draw(seed, large)
    shown = [k if np.ndim(value) else f"{k}={value}" for k, value in options.items()]
    return f"{X.shape[0]}×{X.shape[1]} {type(X).__name__} {X.dtype}, {', '.join(shown)}"


def _give_up(*_):
    raise TimeoutError("too slow")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("start", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--seconds", type=float, default=5, help="the limit for one problem")
    parser.add_argument("--large", action="store_true", help="draw larger problems")
    parser.add_argument("--verbose", action="store_true", help="name each seed, to find a crash")
    arguments = parser.parse_args()
    faulthandler.enable()
    signal.signal(signal.SIGALRM, _give_up)
    for seed in range(40):  # Compiling is not slowness.
        check(seed, arguments.large)
    tally = Counter()
    for seed in range(arguments.start, arguments.start + arguments.count):
        if arguments.verbose:
            print(seed, file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(arguments.seconds + HANG_SECONDS, exit=True)
        signal.setitimer(signal.ITIMER_REAL, arguments.seconds)
        try:
            outcome = check(seed, arguments.large)
        except TimeoutError as error:
            outcome = f"raised {error!r}"
        signal.setitimer(signal.ITIMER_REAL, 0)
        if outcome not in SOUND:
            print(f"seed {seed}: {outcome}\n    {describe(seed, arguments.large)}", flush=True)
        tally[outcome if outcome in SOUND else "failed"] += 1
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
