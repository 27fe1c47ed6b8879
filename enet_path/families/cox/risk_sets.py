"""Who is at risk at each event time, as a graph along which sums flow.

The usual running sum subtracts each row as it leaves the risk set, which cancels to nothing when
one risk dwarfs the rest. Here sums are only ever added: a row is at risk at an event time if a path
leads from the one to the other, and there is never more than one such path.

The nodes are numbered in three runs: the event times; one node for each time's tied events, if
Efron's rule needs their sum; and, if some rows enter late, the inner nodes of a segment tree.
"""

from typing import NamedTuple

import numpy as np

from enet_path.records import Floats, Indices, Mask

START, STOP, EVENT, STRATUM = range(4)  # The columns of y.


class EventTimes(NamedTuple):
    """The distinct event times, by stratum and then in order, and each row's place among them."""

    times: Floats
    strata: Indices
    counts: Indices  # Of the events at each time,
    weights: Floats  # and their total weight.
    has_event: Mask  # For each row, as are the next two.
    first: Indices  # A row is at risk from this time
    end: Indices  # up to, but not at, this one.


class Graph(NamedTuple):
    """Edges, as lines (source, target), in an order in which sums can flow along them."""

    from_rows: Indices
    between_nodes: Indices  # The first are those from each node of ties to its time.
    n_nodes: int


def find_event_times(y: Floats, weights: Floats) -> EventTimes:
    """Place the rows among the event times. One without weight is never at risk."""
    has_event = (y[:, EVENT] > 0) & (weights > 0)
    clock = np.unique(y[has_event, STOP])
    # A whole number that sorts by stratum, and then by how many event times have passed.
    span = len(clock) + 1
    entries, exits = (
        span * y[:, STRATUM].astype(np.intp) + clock.searchsorted(y[:, column], "right")
        for column in (START, STOP)
    )
    keys, counts = np.unique(exits[has_event], return_counts=True)
    first, end = keys.searchsorted(entries, "right"), keys.searchsorted(exits, "right")
    totals = np.bincount(end[has_event] - 1, weights[has_event], len(keys)).astype(np.float64)
    strata, ticks = np.divmod(keys, span)
    end = np.where(weights > 0, end, first)
    return EventTimes(clock[ticks - 1], strata, counts, totals, has_event, first, end)


def link(events: EventTimes, tied: Indices) -> Graph:
    """Return the graph of the risk sets, with a node for the events at each of the `tied` times."""
    n_times, rows = len(events.times), np.flatnonzero(events.first < events.end)
    first, last = events.first[rows], events.end[rows] - 1
    tie_nodes = np.arange(n_times)  # A time without ties stands for itself.
    tie_nodes[tied] = n_times + np.arange(len(tied))
    exits = np.where(events.has_event[rows], tie_nodes[last], last)
    from_ties, n_nodes = _edges(tie_nodes[tied], tied), n_times + len(tied)

    follows = np.diff(events.strata, prepend=-1) == 0  # Another time in its stratum.
    if not follows[first].any():  # Then whoever is at risk at one time was at the one before.
        later = np.flatnonzero(follows)[::-1]
        return Graph(_edges(rows, exits), np.vstack([from_ties, _edges(later, later - 1)]), n_nodes)

    # In the tree, place k is the parent of 2k and 2k + 1, and the times are the last places.
    nodes = np.append(n_nodes + np.arange(n_times), np.arange(n_times))
    children, is_tied = np.arange(2, 2 * n_times), exits != last
    covering = _cover(rows, n_times + first, n_times + last + ~is_tied)
    return Graph(
        np.vstack(
            [_edges(rows[is_tied], exits[is_tied])]
            + [_edges(some, nodes[places]) for some, places in covering]
        ),
        np.vstack([from_ties, _edges(nodes[children // 2], nodes[children])]),
        n_nodes + n_times,
    )


def _cover(rows: Indices, low: Indices, high: Indices) -> list[tuple[Indices, Indices]]:
    """Return rows, and places in the tree whose leaves together are each row's from low to high."""
    found = []
    while (is_open := low < high).any():
        rows, low, high = rows[is_open], low[is_open], high[is_open]
        # An end whose sibling lies outside the range cannot be left to their parent.
        found.append((rows[low % 2 == 1], low[low % 2 == 1]))
        found.append((rows[high % 2 == 1], high[high % 2 == 1] - 1))
        low, high = (low + 1) // 2, high // 2
    return found


def _edges(sources: Indices, targets: Indices) -> Indices:
    return np.column_stack([sources, targets])
