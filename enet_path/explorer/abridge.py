"""Choose the features that the page names and draws, and the coefficients that it holds.

Ridge on 50,000 features has 40 MB of coefficients. Rather than round them, the page holds the
largest of each model exactly, and the whole curve of every feature that it draws.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.effects import dwarfing, largest, named_features, peaks, rows
from enet_path.explorer.choice import Choice
from enet_path.records import Curve, Floats, Indices, PathRecord, Study

N_DRAWN = 300
FEWEST_LISTED = 10
BYTES_PER_COEFFICIENT = 10  # the least that one costs, compressed and in base64


class Excerpt(NamedTuple):
    """What the page keeps of one path.

    Attributes
    ----------
    coefs : scipy.sparse.csr_array of shape (K, p)
        The coefficients that are held.
    n_listed : ndarray of shape (K,)
        At each point, this many of the largest are all held.
    drawn : ndarray
        The features that get a curve.
    off_scale : ndarray
        Those of them that are unpenalised, and would flatten the rest.
    envelope : ndarray of shape (2, K)
        The range, per standard deviation, of the features that get none.
    """

    coefs: sparse.csr_array
    n_listed: Indices
    drawn: Indices
    off_scale: Indices
    envelope: Floats


class Abridgement(NamedTuple):
    """The features that are named, the same at every ratio, and each path with its excerpt."""

    named: Indices
    paths: list[PathRecord]
    excerpts: list[Excerpt]


def fullest_page(
    study: Study, choice: Choice | None, max_bytes: float, render: Callable[[Abridgement], str]
) -> str:
    """Render as much of the study as fits in `max_bytes`, or failing that the least of use."""
    paths = list(map(Curve.scored, study.curves, study.paths) if study.curves else study.paths)
    heights = [peaks(path, study.description.feature_sds) for path in paths]
    named = named_features(study)
    sizes = np.concatenate([path.n_active for path in paths])
    room = min(max_bytes / BYTES_PER_COEFFICIENT, sizes.sum())
    whole = _kept_whole(study, choice, max_bytes / BYTES_PER_COEFFICIENT / 4)
    while True:
        # One cap on every model leaves the sparse ones whole and shares the rest evenly.
        caps = range(sizes.max() + 1)
        cap = bisect_right(caps, room, key=lambda cap: np.minimum(sizes, cap).sum()) - 1
        cap = max(cap, FEWEST_LISTED)
        excerpts = []
        for i, path in enumerate(paths):
            n_listed = np.minimum(path.n_active, cap)
            for point in (point for owner, point in whole if owner == i):
                n_listed[point] = path.n_active[point]
            tallest = largest([heights[i]], N_DRAWN if cap >= sizes.max() else min(cap, N_DRAWN))
            drawn = np.union1d(tallest, named[heights[i][named] > 0])
            kept, envelope = _cut(path, study.description.feature_sds, n_listed, drawn)
            off_scale = np.flatnonzero(dwarfing(heights[i], study.description.penalty_factor == 0))
            excerpts.append(
                Excerpt(kept, n_listed, drawn, np.intersect1d(off_scale, drawn), envelope)
            )
        page = render(Abridgement(named, paths, excerpts))
        excess = len(page.encode()) - max_bytes
        if excess < 0 or cap == FEWEST_LISTED:
            return page
        # Compressed size is known only afterwards. The floor stops a large excess overshooting.
        room = max(0.95 * room - excess / BYTES_PER_COEFFICIENT, room / 4)


def _kept_whole(study: Study, choice: Choice | None, room: float) -> list[tuple[int, int]]:
    """Return the (path, point) pairs that the user or cross-validation picks, as room allows."""
    picks = choice.solved_points(study) if choice else []
    if study.curves:
        picks += [study.one_standard_error, study.minimum]
    picks = list(dict.fromkeys(picks))
    totals = np.cumsum([study.paths[i].n_active[point] for i, point in picks])
    return picks[: np.count_nonzero(totals <= room)]


def _cut(
    path: PathRecord, sds: Floats, n_listed: Indices, drawn: Indices
) -> tuple[sparse.csr_array, Floats]:
    """Return the coefficients to hold, and the range of the features that get no curve."""
    is_drawn = np.zeros(len(sds), dtype=bool)
    is_drawn[drawn] = True
    envelope = np.zeros((2, len(path.alphas)))
    masks = []
    for point, (features, effects) in enumerate(rows(path, sds)):
        held = is_drawn[features]
        envelope[:, point] = effects[~held].min(initial=0), effects[~held].max(initial=0)
        if count := n_listed[point]:
            held[np.argpartition(np.abs(effects), -count)[-count:]] = True
        masks.append(held)
    coefs, held = path.sparse_coefs, np.concatenate(masks)
    starts = np.cumsum([0, *map(np.count_nonzero, masks)])
    kept = sparse.csr_array((coefs.data[held], coefs.indices[held], starts), shape=coefs.shape)
    return kept, envelope
