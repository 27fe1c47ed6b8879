"""Each family's loss and its gradient, as a textbook gives them."""

from typing import NamedTuple

import numpy as np
from scipy import special

LARGEST_EXPONENT = 300  # A wild answer is to be judged wrong, and not to overflow.


class Fit(NamedTuple):
    losses: np.ndarray
    errors: np.ndarray  # The gradient in each linear predictor, per unit of its row's weight.
    curvatures: np.ndarray  # The typical second derivative.
    sizes: np.ndarray  # The typical term that cancels in an error.


def _exp(values):
    return np.exp(np.minimum(values, LARGEST_EXPONENT))


class Loss:
    """A loss on the rows of positive weight, with y and the offset as (C, n)."""

    has_intercept = True
    is_quadratic = is_symmetric = False
    link = staticmethod(np.log)

    def __init__(self, family, y, weights, offset, strata):
        self.family = family
        y, trials = self.read(np.asarray(y).reshape(len(weights), -1))
        weights = weights * trials
        self.rows = np.flatnonzero(weights)
        self.weights = weights[self.rows] / weights.sum()
        self.y = y.astype(float)[self.rows].T
        self.strata = None if strata is None else np.asarray(strata)[self.rows]
        offset = np.asarray(offset, float)
        offset = offset[:, None] if offset.ndim == 1 else offset
        self.offset = np.broadcast_to(offset, (len(weights), self.n_outputs))[self.rows].T

    @property
    def n_outputs(self):
        return len(self.y)

    def read(self, y):
        """Return y as numbers, and how many observations each row stands for."""
        return y, 1

    def rms(self, values):
        return np.sqrt((values**2 @ self.weights).sum(axis=-1))

    def plain_levels(self):
        """Return intercepts that would about do without features."""
        return self.link(self.y @ self.weights) - self.offset @ self.weights

    def at(self, levels, signal):
        """Evaluate at the sum of (K, C, 1) levels, the offset and a (K, C, n) signal."""
        linear = (levels + self.offset).astype(float) + signal
        losses, errors, curvatures, cancelling = self.by_row(linear)
        spread = np.abs(levels.astype(float)) + np.abs(self.offset)
        sizes = self.rms(cancelling + curvatures * spread)
        return Fit(losses.sum(axis=1) @ self.weights, errors, self.rms(curvatures), sizes)


class Gaussian(Loss):
    is_quadratic = True
    link = staticmethod(np.asarray)

    def at(self, levels, signal):
        response = self.y - self.offset
        errors = (levels - response).astype(float) + signal
        size = self.rms(response - (response @ self.weights)[:, None] * self.has_intercept)
        ones = np.ones(len(errors))
        return Fit(self.rms(errors) ** 2 / 2, errors, ones, size * ones)


class Binomial(Loss):
    link = staticmethod(special.logit)

    def read(self, y):
        if y.shape[1] == 2:
            trials = y.sum(axis=1)
            return y[:, 1:] / np.where(trials, trials, 1)[:, None], trials
        labels, positive = np.unique(y), getattr(self.family, "positive", None)
        if len(labels) > 2:  # Proportions.
            return y, 1
        return y == (labels[-1] if positive is None else positive), 1

    def by_row(self, linear):
        y, yes, no = self.y, special.expit(linear), special.expit(-linear)
        losses = y * np.logaddexp(0, -linear) + (1 - y) * np.logaddexp(0, linear)
        return losses, (1 - y) * yes - y * no, yes * no, y


class Multinomial(Loss):
    is_symmetric = True

    def read(self, y):
        counts = y if y.shape[1] > 1 else y == np.unique(y)
        trials = counts.sum(axis=1)
        return counts / np.where(trials, trials, 1)[:, None], trials

    def by_row(self, linear):
        logs = special.log_softmax(linear, axis=1)
        shares = np.exp(logs)
        return -self.y * logs, shares - self.y, shares * (1 - shares), self.y


class Poisson(Loss):
    def by_row(self, linear):
        y, mean = self.y, _exp(linear)
        return mean - y * linear + special.gammaln(y + 1), mean - y, mean, y


class Gamma(Loss):
    def by_row(self, linear):
        log_ratio = np.log(self.y) - linear
        ratio = _exp(log_ratio)
        return ratio - log_ratio - 1, 1 - ratio, ratio, 1.0


class Tweedie(Loss):
    """Half the deviance, for a power other than 1 and 2."""

    def by_row(self, linear):
        y, power = self.y, getattr(self.family, "power", 1.5)
        observed, expected = y * _exp((1 - power) * linear), _exp((2 - power) * linear)
        saturated = y ** (2 - power) / ((1 - power) * (2 - power))
        losses = saturated - observed / (1 - power) + expected / (2 - power)
        curvatures = abs(2 - power) * expected + (power - 1) * observed
        return losses, expected - observed, curvatures, observed


class NegativeBinomial(Loss):
    def by_row(self, linear):
        y, theta = self.y, getattr(self.family, "theta", 1.0)
        odds = linear - np.log(theta)
        yes, no = special.expit(odds), special.expit(-odds)
        ways = special.gammaln(y + theta) - special.gammaln(theta) - special.gammaln(y + 1)
        losses = y * np.logaddexp(0, -odds) + theta * np.logaddexp(0, odds) - ways
        return losses, theta * yes - y * no, (y + theta) * yes * no, y * no


class Cox(Loss):
    """The mean negative log partial likelihood, one risk set at a time. Weights average one."""

    has_intercept = False
    n_outputs = 1

    def read(self, y):
        return (y if y.shape[1] == 3 else np.column_stack([np.full(len(y), -np.inf), y])), 1

    def plain_levels(self):
        return np.zeros(1)

    def risk_sets(self):
        """Yield, for each stratum's each time of death, the rows at risk and which of them die."""
        start, stop, event = self.y
        strata = np.zeros(len(stop)) if self.strata is None else self.strata
        for stratum in np.unique(strata):
            for time in np.unique(stop[(strata == stratum) & (event == 1)]):
                rows = np.flatnonzero((strata == stratum) & (start < time) & (time <= stop))
                yield rows, (stop[rows] == time) & (event[rows] == 1)

    def at(self, levels, signal):
        linear = (self.offset + signal)[:, 0]  # A common level cancels.
        is_efron = getattr(self.family, "ties", "efron") == "efron"
        losses, expected = np.zeros(len(linear)), np.zeros(linear.shape)
        for rows, dies in self.risk_sets():
            weights, deaths = self.weights[rows], dies.sum()
            logs = linear[:, rows] - linear[:, rows].max(axis=1, keepdims=True)
            risks = weights * np.exp(logs)
            # By Efron's rule the dying leave evenly, and each death has their mean weight.
            left = 1 - is_efron * np.arange(deaths) / deaths
            totals = risks[:, ~dies].sum(axis=1)[:, None] + np.outer(risks @ dies, left)
            each = weights[dies].mean()
            losses += (
                each * np.log(len(self.weights) * totals).sum(axis=1)
                - logs[:, dies] @ weights[dies]
            )
            hazards = each / totals
            met = np.where(dies, (hazards @ left)[:, None], hazards.sum(axis=1)[:, None])
            expected[:, rows] += risks * met
        expected, event = (expected / self.weights)[:, None], self.y[2]
        sizes = self.rms(event + expected * (1 + np.abs(self.offset)))
        return Fit(losses, expected - event, self.rms(expected), sizes)


LOSSES = {
    kind.__name__.lower(): kind
    for kind in (Gaussian, Binomial, Multinomial, Poisson, Gamma, Tweedie, NegativeBinomial, Cox)
}


def loss_of(family, y, weights, offset, strata):
    """Return the loss of a family, given by name or as one of the package's objects."""
    name = family if isinstance(family, str) else type(family).__name__
    return LOSSES[name.lower().replace("_", "")](family, y, weights, offset, strata)
