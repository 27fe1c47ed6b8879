"""Choose the features that the page draws, and the coefficients that it holds.

Ridge on 50,000 features has 40 MB of coefficients. Rather than round them, the page holds the
largest of each model exactly, and the whole curve of every feature that it draws.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.effects import Curves, dwarfing, largest
from enet_path.explorer.choice import Choice
from enet_path.explorer.views import View
from enet_path.records import Floats, Indices, Study

N_DRAWN = 300
FEWEST_LISTED = 10
BYTES_PER_COEFFICIENT = 10  # the least that one costs, compressed and in base64


class Excerpt(NamedTuple):
    """What the page keeps of one view of one path. In a view of groups, read group for feature.

    Attributes
    ----------
    coefs : scipy.sparse.csr_array of shape (K, p)
        The values that are held.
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


def fullest_page(
    study: Study,
    views: list[View],
    choice: Choice | None,
    max_bytes: float,
    render: Callable[[list[list[Excerpt]]], str],
) -> str:
    """Render as much of the study as fits in `max_bytes`, or failing that the least of use.

    `render` is given an excerpt for each view and path.
    """
    heights = [[curves.peaks() for curves in view.curves] for view in views]
    sizes = np.concatenate([_sizes(curves) for view in views for curves in view.curves])
    room = min(max_bytes / BYTES_PER_COEFFICIENT, sizes.sum())
    whole = _kept_whole(study, views, choice, max_bytes / BYTES_PER_COEFFICIENT / 4)
    while True:
        # One cap on every model leaves the sparse ones whole and shares the rest evenly.
        caps = range(sizes.max() + 1)
        cap = bisect_right(caps, room, key=lambda cap: np.minimum(sizes, cap).sum()) - 1
        cap = max(cap, FEWEST_LISTED)
        n_drawn = N_DRAWN if cap >= sizes.max() else min(cap, N_DRAWN)
        page = render(
            [
                [_excerpt(view, path, own, cap, n_drawn, whole) for path, own in enumerate(peaks)]
                for view, peaks in zip(views, heights, strict=True)
            ]
        )
        excess = len(page.encode()) - max_bytes
        if excess < 0 or cap == FEWEST_LISTED:
            return page
        # Compressed size is known only afterwards. The floor stops a large excess overshooting.
        room = max(0.95 * room - excess / BYTES_PER_COEFFICIENT, room / 4)


def _sizes(curves: Curves) -> Indices:
    return np.diff(curves.values.indptr)


def _kept_whole(
    study: Study, views: list[View], choice: Choice | None, room: float
) -> list[tuple[int, int]]:
    """Return the (path, point) pairs that the user or cross-validation picks, as room allows."""
    picks = choice.solved_points(study) if choice else []
    if study.curves:
        picks += [study.one_standard_error, study.minimum]
    picks = list(dict.fromkeys(picks))
    costs = [sum(_sizes(view.curves[path])[point] for view in views) for path, point in picks]
    return picks[: np.count_nonzero(np.cumsum(costs) <= room)]


def _excerpt(
    view: View, path: int, heights: Floats, cap: int, n_drawn: int, whole: list[tuple[int, int]]
) -> Excerpt:
    curves = view.curves[path]
    n_listed = np.minimum(_sizes(curves), cap)
    points = [point for owner, point in whole if owner == path]
    n_listed[points] = _sizes(curves)[points]
    named = np.array([j for j in view.colours if heights[j] > 0], np.intp)
    drawn = np.union1d(largest([heights], n_drawn), named)
    kept, envelope = _cut(curves, n_listed, drawn)
    dwarfs = dwarfing(heights, view.unpenalised) & (view.kind != "frequencies")
    return Excerpt(kept, n_listed, drawn, drawn[dwarfs[drawn]], envelope)


def _cut(curves: Curves, n_listed: Indices, drawn: Indices) -> tuple[sparse.csr_array, Floats]:
    """Return the values to hold, and the range of the features that get no curve."""
    is_drawn = np.zeros(len(curves.scales), dtype=bool)
    is_drawn[drawn] = True
    envelope = np.zeros((2, len(n_listed)))
    masks = []
    for point, (features, effects) in enumerate(curves.rows()):
        held = is_drawn[features]
        envelope[:, point] = effects[~held].min(initial=0), effects[~held].max(initial=0)
        if count := n_listed[point]:
            held[np.argpartition(np.abs(effects), -count)[-count:]] = True
        masks.append(held)
    coefs, held = curves.values, np.concatenate(masks)
    starts = np.cumsum([0, *map(np.count_nonzero, masks)])
    kept = sparse.csr_array((coefs.data[held], coefs.indices[held], starts), shape=coefs.shape)
    return kept, envelope
