"""Synthetic responses of each family."""

import numpy as np
from scipy import sparse, special

LARGEST_SIGNAL = 5  # In SDs. Past it, a heavy-tailed row would give an absurd count or cost.
FOLLOW_UP = 365  # Times are whole days, so many are tied.


def unit(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def signal(rng, X, effects=None, outputs=1, group_size=1):
    """Return a signal of unit variance from so many random effects, or else from decaying ones.

    Effects fill whole groups. Those of sparse data are on the first, commonest, tenth of columns.
    """
    p = X.shape[1]
    if effects is None:
        return unit(X @ ((-1.0) ** np.arange(p) * np.exp(-np.arange(p) / 10)))
    among = max(p // 10, effects) if sparse.issparse(X) else p
    coef = np.zeros((p // group_size, group_size, outputs))
    chosen = max(effects // group_size, 1)
    values = rng.standard_normal((chosen, group_size, outputs))
    coef[rng.choice(among // group_size, chosen, replace=False)] = values
    return unit(X @ coef.reshape(p, outputs).squeeze())


def gaussian(rng, signal):
    return signal + rng.standard_normal(signal.shape) / 3


def binomial(rng, signal):
    return rng.binomial(1, special.expit(3 * signal)).astype(float)


def poisson(rng, signal):
    return rng.poisson(np.exp(1 + 0.7 * signal.clip(max=LARGEST_SIGNAL))).astype(float)


def gamma(rng, signal):
    return rng.gamma(2, np.exp(0.7 * signal.clip(-LARGEST_SIGNAL, LARGEST_SIGNAL)))


def multinomial(rng, signal):
    return (2 * signal + rng.gumbel(size=signal.shape)).argmax(axis=1)


def cox(rng, signal):
    """Return (time, event), with about two in five censored."""
    event = rng.exponential(np.exp(-signal.clip(-LARGEST_SIGNAL, LARGEST_SIGNAL)))
    censoring = rng.uniform(0, 3, len(signal))
    return np.c_[np.ceil(FOLLOW_UP * np.minimum(event, censoring)), event <= censoring]


DRAW = {draw.__name__: draw for draw in (gaussian, binomial, poisson, gamma, multinomial, cox)}
