"""The partial likelihood and its derivatives, by flows along the graph of the risk sets.

Each node holds its sum of w · exp(η) relative to the largest η that reaches it, its peak, so no
range of linear predictors overflows. An edge's scale converts from its source's peak to its
target's. Risks flow forward to the event times, and hazards flow back to the rows.
"""

from typing import NamedTuple

import numpy as np

from enet_path.families.cox.risk_sets import EventTimes, link
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.lanes import LANES, Lanes, LaneVector, aligned, as_lanes
from enet_path.kernels.compiler.signatures import Floats, IndexTable, Indices, Table
from enet_path.kernels.elementary import exp, log
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.runtime import memory

N_SCALARS = 5  # The parameters that come before the arrays.
NO_PEAK = -1e300  # Of a node that no row reaches. Two infinities would have no difference.
FACTORS_PER_LOG = 32  # Each is over one in a billion, so their product cannot underflow.


class _Layout(NamedTuple):
    """The parts of a loss's parameters, links and memo."""

    least_loss: float
    event_weights: Floats  # For each time.
    tie_counts: Floats  # For each node of ties.
    from_rows: IndexTable
    between_nodes: IndexTable
    row_scales: LaneVector  # For each of those edges.
    node_scales: LaneVector
    peaks: LaneVector  # For each node.
    sums: LaneVector
    hazards: LaneVector  # The loss's derivative by each node's sum, where that is used directly.
    curvatures: LaneVector  # Its second derivative, negated,
    couplings: LaneVector  # and that by both the sum of some ties and the sum of their time.


def partial_likelihood(events: EventTimes, weights: Floats, tied: Indices) -> Loss:
    """Return half the deviance, with Efron's rule at the `tied` times and Breslow's elsewhere."""
    graph, has_event = link(events, tied), events.has_event.astype(np.float64)
    links, n_times = np.vstack([graph.from_rows, graph.between_nodes]), len(events.times)
    n_lanes = len(links) + 4 * graph.n_nodes + len(tied)  # As `_unpack` divides them.
    what = f"following {len(weights):,} rows through {n_times:,} event times"
    memory.require(8 * LANES * n_lanes, what, "round the times, or use fewer rows")
    scalars = least_loss(events, tied), n_times, len(tied), len(graph.from_rows), graph.n_nodes
    parameters = np.concatenate([scalars, events.weights, events.counts[tied]])
    return Loss(
        rows_of(has_event, weights, links=links)._replace(parameters=parameters),
        _derivatives,
        root_mean_square(has_event, weights),
        _hessian_product,
        is_separable=False,
        memo_size=max(n_lanes - len(weights), 0),
    )


def least_loss(events: EventTimes, tied: Indices) -> float:
    """Return the negative log partial likelihood when each time's events dwarf all other risks."""
    from scipy.special import gammaln

    counts = events.counts[tied]
    efron = events.weights[tied] @ (gammaln(counts + 1) / counts - np.log(counts))
    return float(events.weights @ np.log(events.weights) + efron)


def log_hazard_steps(loss: Loss, linear: Floats, n_times: int) -> Floats:
    """Return the logarithm of the baseline hazard at each event time, for (K, n) predictors."""
    n, steps = linear.shape[1], np.empty((len(linear), n_times))
    room, memo, out = (aligned(size, LANES) for size in (n, n + loss.memo_size, n_times))
    for top in range(0, len(linear), LANES):
        count = min(LANES, len(linear) - top)
        room[:, :count], room[:, count:] = linear[top : top + count].T, 0.0
        _log_hazard_steps(loss.rows, room, memo, out)
        steps[top : top + count] = out[:, :count].T
    return steps


@inlined
def _unpack(rows: Rows, memo: LaneVector) -> _Layout:
    scalars, arrays = rows.parameters[:N_SCALARS], rows.parameters[N_SCALARS:]
    n_times, n_ties = int(scalars[1]), int(scalars[2])
    n_from_rows, n_nodes = int(scalars[3]), int(scalars[4])
    by_edge, by_node = memo[: len(rows.links)], memo[len(rows.links) :]
    return _Layout(
        scalars[0],
        arrays[:n_times],
        arrays[n_times:],
        rows.links[:n_from_rows],
        rows.links[n_from_rows:],
        by_edge[:n_from_rows],
        by_edge[n_from_rows:],
        by_node[:n_nodes],
        by_node[n_nodes : 2 * n_nodes],
        by_node[2 * n_nodes : 3 * n_nodes],
        by_node[3 * n_nodes : 4 * n_nodes],
        by_node[4 * n_nodes : 4 * n_nodes + n_ties],
    )


@inlined
def _sum_risks(at: _Layout, weights: Floats, linear: LaneVector) -> None:
    """Set each node's peak and sum, and each edge's scale."""
    for node in range(len(at.peaks)):
        at.peaks[node], at.sums[node] = NO_PEAK, 0.0
        at.hazards[node] = at.curvatures[node] = 0.0
    for edge in range(len(at.from_rows)):
        row, target = at.from_rows[edge, 0], at.from_rows[edge, 1]
        at.peaks[target] = max(at.peaks[target], linear[row])
    for edge in range(len(at.between_nodes)):
        source, target = at.between_nodes[edge, 0], at.between_nodes[edge, 1]
        at.peaks[target] = max(at.peaks[target], at.peaks[source])
    for edge in range(len(at.from_rows)):
        row, target = at.from_rows[edge, 0], at.from_rows[edge, 1]
        scale = at.row_scales[edge] = exp(linear[row] - at.peaks[target])
        at.sums[target] += weights[row] * scale
    for edge in range(len(at.between_nodes)):
        source, target = at.between_nodes[edge, 0], at.between_nodes[edge, 1]
        scale = at.node_scales[edge] = exp(at.peaks[source] - at.peaks[target])
        at.sums[target] += at.sums[source] * scale


@inlined
def _apply_efron(at: _Layout, tie: int) -> Lanes:
    """Correct a time's derivatives for its tied events. Return the correction of the loss.

    The k-th of d events faces a risk set from which k/d of their own risk has gone.
    """
    node, time = at.between_nodes[tie, 0], at.between_nodes[tie, 1]
    count, inverse_risk = at.tie_counts[tie], 1 / at.sums[time]
    per_node = at.node_scales[tie] * inverse_risk  # The share of the risk, per unit of their sum.
    share = at.sums[node] * per_node
    logs, product = 0.0, 1.0
    inverses = gone_inverses = squares = gone_squares = twice_gone_squares = 0.0
    for k in range(int(count)):
        gone = k * (1 / count)
        left = 1 - gone * share
        inverse = 1 / left
        gone_inverse = gone * inverse
        inverses += inverse
        gone_inverses += gone_inverse
        squares += inverse * inverse
        gone_squares += gone_inverse * inverse
        twice_gone_squares += gone_inverse * gone_inverse
        product *= left
        if (k + 1) % FACTORS_PER_LOG == 0:
            logs, product = logs + log(product), 1.0
    weight = at.event_weights[time] / count
    at.hazards[time] = weight * inverse_risk * inverses
    at.hazards[node] = -weight * per_node * gone_inverses
    at.curvatures[time] = weight * inverse_risk * inverse_risk * squares
    at.curvatures[node] = weight * per_node * per_node * twice_gone_squares
    at.couplings[tie] = weight * per_node * inverse_risk * gone_squares
    return weight * (logs + log(product))


@kernel
def _find_hazards(rows: Rows, linear: LaneVector, memo: LaneVector) -> Lanes:
    """Fill the memo. Return the sum over events of weight times the log of the risk they faced."""
    at, total = _unpack(rows, memo), 0.0
    _sum_risks(at, rows.weights, linear)
    for time in range(len(at.event_weights)):
        weight, inverse_risk = at.event_weights[time], 1 / at.sums[time]
        at.hazards[time] = weight * inverse_risk
        at.curvatures[time] = at.hazards[time] * inverse_risk
        total += weight * (at.peaks[time] + log(at.sums[time]))
    for tie in range(len(at.tie_counts)):
        total += _apply_efron(at, tie)
    return total


@inlined
def _flow_back(at: _Layout, by_node: LaneVector, by_row: LaneVector) -> None:
    """Add to each row the values of all the nodes that it reaches, scaled to its own risk."""
    for edge in range(len(at.between_nodes) - 1, -1, -1):
        source, target = at.between_nodes[edge, 0], at.between_nodes[edge, 1]
        by_node[source] += at.node_scales[edge] * by_node[target]
    for edge in range(len(at.from_rows)):
        by_row[at.from_rows[edge, 0]] += at.row_scales[edge] * by_node[at.from_rows[edge, 1]]


def _derivatives(rows: Rows, band: Band) -> Lanes:
    at, expected = _unpack(rows, band.memo), band.curvature  # Events, which bound the curvature.
    total = _find_hazards(rows, band.linear, band.memo) - at.least_loss
    for i in range(len(expected)):
        expected[i] = 0.0
    _flow_back(at, at.hazards, expected)
    for i in range(len(expected)):
        band.gradient[i] = expected[i] - rows.response[i, 0]
        total -= rows.weights[i] * rows.response[i, 0] * band.linear[i]
    return total


def _hessian_product(rows: Rows, band: Band, vectors: LaneVector) -> None:
    # How the sums, and then the hazards, change as the linear predictor moves along the vectors.
    at = _unpack(rows, band.memo)
    sums, hazards = at.sums, at.hazards
    for node in range(len(sums)):
        sums[node] = 0.0
    for edge in range(len(at.from_rows)):
        row, target = at.from_rows[edge, 0], at.from_rows[edge, 1]
        sums[target] += rows.weights[row] * at.row_scales[edge] * vectors[row]
    for edge in range(len(at.between_nodes)):
        sums[at.between_nodes[edge, 1]] += at.node_scales[edge] * sums[at.between_nodes[edge, 0]]
    for node in range(len(sums)):
        hazards[node] = -at.curvatures[node] * sums[node]
    for tie in range(len(at.couplings)):
        node, time = at.between_nodes[tie, 0], at.between_nodes[tie, 1]
        hazards[time] += at.couplings[tie] * sums[node]
        hazards[node] += at.couplings[tie] * sums[time]
    for i in range(len(vectors)):
        vectors[i] *= band.curvature[i]
    _flow_back(at, hazards, vectors)


@entry
def _log_hazard_steps(rows: Rows, linear: Table, memo: Table, out: Table) -> None:
    _find_hazards(rows, as_lanes(linear), as_lanes(memo))
    at, steps = _unpack(rows, as_lanes(memo)), as_lanes(out)
    for time in range(len(steps)):
        steps[time] = log(at.hazards[time]) - at.peaks[time]
