"""Stability selection: how often each feature is chosen on random halves of the rows."""

import threading

import numpy as np
from scipy import sparse

from enet_path.records import Floats, Stability
from enet_path.resampling.dealing import Dealer
from enet_path.resampling.refit import Refit, Refits
from enet_path.solver.preparation import Sample


def complementary_halves(dealer: Dealer, count: int) -> list[Sample]:
    """Return `count` halves of the rows, each followed by the other half."""
    data, halves = dealer.data, []
    if dealer.n_units < 2:
        raise ValueError("stability selection needs at least two rows, in different groups")
    dealer.require_divisible_classes("subsampled")
    for _ in range(count // 2):
        rows = np.flatnonzero(dealer.deal(2)).astype(np.min_scalar_type(-len(data.y)))
        halves += [Sample(rows), Sample(rows, is_complement=True)]
    for half in halves:
        weights = half.weights(data)
        data.family.require_variation(data.y, weights, dealer.classes, "a half of the rows")
    return halves


def count_selections(
    refits: Refits, l1_ratio: float, alphas: Floats
) -> tuple[Stability, list[float]]:
    """Fit every sample at these alphas. Also return those at which any fell short."""
    is_penalised = refits.data.penalty.factors > 0
    counts = sparse.csr_array((len(alphas), len(is_penalised)), dtype=np.int32)
    lock, unconverged = threading.Lock(), []

    def select(refit: Refit) -> Floats:
        """Add to the counts, and return how many features have been active by each point."""
        nonlocal counts
        path = refit.path(alphas)
        chosen = path.by_feature != 0
        with lock:
            counts = counts + chosen
            unconverged.extend(alphas[~path.converged].tolist())
        first = np.full(len(is_penalised), chosen.nnz)  # Each feature's first place in `chosen`.
        np.minimum.at(first, chosen.indices, np.arange(chosen.nnz))
        entrances = np.sort(first[is_penalised & (first < chosen.nnz)])
        return np.searchsorted(entrances, chosen.indptr[1:])

    seen = refits.run(select, [l1_ratio])[l1_ratio]
    return Stability(len(seen), counts, np.mean(seen, axis=0)), unconverged
