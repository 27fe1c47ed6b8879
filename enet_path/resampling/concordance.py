"""Harrell's concordance: how often the row with the higher risk has its event first.

A sweep from the last time to the first keeps the weight at risk in a Fenwick tree, by rank of risk.
Each event then takes log n steps to find the weight below and above it.
"""

import numpy as np

from enet_path.families.cox.risk_sets import EVENT, START, STOP, STRATUM
from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.signatures import Floats, Indices

# What happens to a row in the sweep, in the order taken at one time. So an event is compared with
# the rows censored then, but not with the other events then, nor with rows that start then.
LEAVE, JOIN_CENSORED, COMPARE, JOIN_EVENT = range(4)


def concordance(y: Floats, weights: Floats, linear: Floats) -> Floats:
    """Return the concordance of each of (K, n) linear predictors. Tied risks count half.

    Rows are compared within a stratum, and a pair weighs the product of its weights.
    """
    present = np.flatnonzero(weights)
    events = present[y[present, EVENT] > 0]
    rows = np.concatenate([present, present, events])
    times = np.concatenate([y[present, START], y[present, STOP], y[events, STOP]])
    joins = np.where(y[present, EVENT] > 0, JOIN_EVENT, JOIN_CENSORED)
    actions = np.concatenate([np.full(len(present), LEAVE), joins, np.full(len(events), COMPARE)])
    order = np.lexsort((actions, -times, y[rows, STRATUM]))
    rows, actions = rows[order], actions[order]

    changes = np.select([actions == LEAVE, actions == COMPARE], [-1, 0], 1)
    if not changes.cumsum()[changes == 0].any():
        raise ValueError("concordance needs an event, and a row of its stratum that outlasts it")
    own, added = weights[rows], changes * weights[rows]
    pairs = own[changes == 0] @ added.cumsum()[changes == 0]
    ranks = (np.unique(scores, return_inverse=True)[1][rows] for scores in linear)
    return np.array([_beaten(each, own, added, np.zeros(len(y) + 1)) for each in ranks]) / pairs


@entry
def _beaten(ranks: Indices, weights: Floats, added: Floats, tree: Floats) -> float:
    """Take the sweep's steps, of which those that add nothing compare. Sum the pairs won."""
    total = 0.0
    for step in range(len(ranks)):
        rank = ranks[step]
        if added[step] == 0:
            total += weights[step] * (_below(tree, rank) + _below(tree, rank + 1)) / 2
            continue
        node = rank + 1
        while node < len(tree):
            tree[node] += added[step]
            node += node & -node
    return total


@inlined
def _below(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total += tree[rank]
        rank -= rank & -rank
    return total
