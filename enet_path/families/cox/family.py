"""How survival times are read, and what they offer the rest of the library."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response
from enet_path.families.cox.likelihood import least_loss, log_hazard_steps, partial_likelihood
from enet_path.families.cox.risk_sets import EVENT, EventTimes, find_event_times
from enet_path.families.loss import Loss
from enet_path.records import Baseline, Floats, Indices

TIES = "efron", "breslow"
# Beyond this, exp overflows or loses its digits on the way to zero.
MOST_LOG_RISK = -np.log(np.finfo(float).tiny)


@dataclass(frozen=True)
class Cox(Family):
    """The negative log partial likelihood of proportional hazards.

    y holds the columns (time, event) or (start, stop, event), where an event is 1 and a censored
    row 0. A row is at risk after its start, up to and at its stop.

    Parameters
    ----------
    ties : {"efron", "breslow"}
        The rule for events at the same time.
    """

    ties: str = "efron"

    name = "cox"
    metrics = ("deviance", "concordance")
    ratio_name = "hazard ratio"
    has_intercept = False
    has_risk_sets = True

    def __post_init__(self) -> None:
        if not (isinstance(self.ties, str) and self.ties in TIES):
            raise ValueError(f"ties must be 'efron' or 'breslow', not {self.ties!r}")

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        if observed.n_columns not in (2, 3):
            raise ValueError(
                "family='cox' needs y to have the columns (time, event) or (start, stop, event), "
                f"but it has {observed.n_columns}; for example, pass np.c_[time, event]"
            )
        table = observed.table()
        _require_events_last(table)
        if observed.n_columns == 2:  # Every row is at risk from before the first time.
            table = np.column_stack([np.full(len(table), -2 * abs(table).max() - 1), table])
        if (is_empty := table[:, 0] >= table[:, 1]).any():
            row = int(is_empty.argmax())
            raise ValueError(
                f"y's start must come before its stop, but row {row} runs from {table[row, 0]:g} "
                f"to {table[row, 1]:g}; the columns are (start, stop, event)"
            )
        strata = np.zeros(len(table)) if observed.strata is None else observed.strata
        return Response(self, np.column_stack([table, strata]))

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        if not weights @ y[:, EVENT]:
            raise ValueError(
                f"family='cox' needs an event, but every row of {what} with a positive weight is "
                "censored; code an event as 1"
            )

    def n_events(self, y: Floats) -> int:
        return int(np.count_nonzero(y[:, EVENT]))

    def fold_strata(self, y: Floats) -> Indices:
        return y[:, EVENT].astype(np.intp)

    def open_ends(self, y: Floats) -> Floats:
        return y[:, EVENT] - 1

    def predictor_name(self, response: str) -> str:
        return "log relative hazard"

    def mean(self, linear: Floats) -> Floats:
        if (is_beyond := np.abs(linear) > MOST_LOG_RISK).any():
            raise ValueError(
                f"a relative risk of exp({linear[is_beyond][0]:.0f}) is beyond floating point: it "
                "compares a row with one whose features are all zero. Ask for the kind 'linear', "
                "which is its logarithm, or centre features far from zero, such as a calendar year"
            )
        return np.exp(linear)

    def assessed(self, linear: Floats) -> Floats:
        return linear  # Only the order of the risks counts, and their logarithms cannot overflow.

    def bind(self, y: Floats, weights: Floats) -> Loss:
        events = find_event_times(y, weights)
        return partial_likelihood(events, weights, self._tied(events))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return 0.0

    def saturated(self, y: Floats, weights: Floats) -> float:
        events = find_event_times(y, weights)
        to_mean_one = events.weights.sum() * np.log(np.count_nonzero(weights))
        return float(least_loss(events, self._tied(events)) + to_mean_one)

    def baseline(self, y: Floats, weights: Floats, linear: Floats) -> Baseline:
        events = find_event_times(y, weights)
        loss = partial_likelihood(events, weights, self._tied(events))
        steps = log_hazard_steps(loss, linear, len(events.times))
        for own in np.split(steps, np.flatnonzero(np.diff(events.strata)) + 1, axis=1):
            np.logaddexp.accumulate(own, axis=1, out=own)
        return Baseline(events.times, events.strata, steps)

    def _tied(self, events: EventTimes) -> Indices:
        """Return the times that need Efron's correction."""
        return np.flatnonzero((events.counts > 1) & (self.ties == "efron"))


def _require_events_last(table: Floats) -> None:
    is_flag = (table == 0) | (table == 1)
    if is_flag[:, -1].all():
        return
    codes, row = np.unique(table[:, -1]).tolist(), int(is_flag[:, -1].argmin())
    if codes == [1, 2]:
        remedy = "if 2 is an event and 1 is censored, pass event == 2"
    elif is_flag[:, 0].all() and (table.shape[1] == 2 or table[:, 0].any()):
        remedy = "its first column looks like the events, so put that last"
    else:
        remedy = "choose the outcome that counts as the event, as in status == 2"
    raise ValueError(
        "the last column of y must be 1 for an event and 0 for a censored row, "
        f"but row {row} has {table[row, -1]:g}; {remedy}"
    )
