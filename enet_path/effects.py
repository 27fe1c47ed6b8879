"""The curves that a path draws, and which of them are named.

Values are read one point at a time, so that no path is ever densified.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.palette import PALETTE
from enet_path.records import Curve, Description, Floats, Indices, Mask, PathRecord, Study
from enet_path.records.coordinates import norms

# A cross-validated path is shown this far past its last choice, and at least this much of it.
OVERRUN, EXTRA_POINTS, FEWEST_POINTS = 1.2, 5, 20
# It stops sooner once a curve has grown to this many times the largest at any choice.
MOST_GROWTH = 2
# An unpenalised effect leaves the scale once it is this many times the largest penalised one.
MOST_DWARFING = 2.5


@dataclass(frozen=True, eq=False)
class Curves:
    """The heights of m curves at the K points of a path: coefficients, or norms of several.

    Attributes
    ----------
    values : scipy.sparse.csr_array of shape (K, m)
        A curve has an entry wherever it is in the model.
    scales : ndarray of shape (m,)
        What each curve's values are multiplied by.
    """

    values: sparse.csr_array
    scales: Floats

    def rows(self, points: Iterable[int] | None = None) -> Iterator[tuple[Indices, Floats]]:
        """Yield the curves that are in the model at each point, and their heights."""
        values = self.values
        for point in range(values.shape[0]) if points is None else points:
            entries = slice(*values.indptr[point : point + 2])
            active = values.indices[entries].astype(np.intp, copy=False)
            yield active, values.data[entries] * self.scales[active]

    def peaks(self, points: Iterable[int] | None = None) -> Floats:
        """Return each curve's largest size over the points."""
        sizes = np.zeros(len(self.scales))
        for active, heights in self.rows(points):
            np.maximum.at(sizes, active, np.abs(heights))
        return sizes

    def heights(self, chosen: Indices) -> Floats:
        """Return a few curves in full, with shape (curves, points)."""
        return (self.values[:, chosen].toarray() * self.scales[chosen]).T

    def without(self, omitted: Indices | Mask) -> "Curves":
        """Return these curves with some of them flat at zero."""
        scales = self.scales.copy()
        scales[omitted] = 0
        return Curves(self.values, scales)

    @cached_property
    def entries(self) -> Indices:
        """The first point at which each curve is in the model: past the last if it never is."""
        values = self.values
        count, width = values.shape
        first = np.full(width, count)
        for point in reversed(range(count)):
            first[values.indices[slice(*values.indptr[point : point + 2])]] = point
        return first


def curves(description: Description, path: PathRecord, units: str = "sd") -> Curves:
    """Return each feature's coefficient in `units`, or with several outputs their norm."""
    return Curves(path.by_feature, unit_scales(description, units))


def output_curves(
    description: Description, path: PathRecord, output: int, units: str = "sd"
) -> Curves:
    """Return each feature's coefficient for one of several outputs, in `units`."""
    return Curves(path.of_output(output), unit_scales(description, units))


def group_curves(description: Description, path: PathRecord, units: str = "sd") -> Curves:
    """Return the norm of each group of features over all outputs, in `units`."""
    return grouped(description, curves(description, path, units))


def grouped(description: Description, features: Curves) -> Curves:
    """Return the norm of each group of the features' curves."""
    assert description.feature_groups is not None
    count, scaled = len(description.group_names), features.values.copy()
    scaled.data *= features.scales[scaled.indices]
    scaled.eliminate_zeros()
    return Curves(norms(scaled, description.feature_groups, count), np.ones(count))


def unit_scales(description: Description, units: str) -> Floats:
    """Return what each coefficient is multiplied by to be in `units`."""
    if units not in ("sd", "original"):
        raise ValueError(f"units must be 'sd' or 'original', not {units!r}")
    return description.feature_sds if units == "sd" else np.ones(description.n_features)


def rows(
    path: PathRecord, scales: Floats, points: Iterable[int] | None = None
) -> Iterator[tuple[Indices, Floats]]:
    """Yield the active features at each point, and their scaled coefficients or norms."""
    return Curves(path.by_feature, scales).rows(points)


def peaks(path: PathRecord, scales: Floats, points: Iterable[int] | None = None) -> Floats:
    """Return each feature's largest size over the points."""
    return Curves(path.by_feature, scales).peaks(points)


def largest(sizes: Sequence[Floats], count: int) -> Indices:
    """Rank features by the first array of sizes, with later ones breaking ties. Omit all-zeros."""
    candidates = np.flatnonzero(np.any(sizes, axis=0))
    return candidates[np.lexsort([-size[candidates] for size in reversed(sizes)])][:count]


def dwarfing(sizes: Floats, unpenalised: Mask) -> Mask:
    """Tell which unpenalised effects are so large that they must not set a scale."""
    most = sizes[~unpenalised].max(initial=0)
    return (sizes > MOST_DWARFING * most) & (most > 0)


def penalty_sums(description: Description, path: PathRecord, power: int = 1) -> Floats:
    """Return one of the penalty's two sums at each point, on the penalised scale.

    Power 1 gives the L1 norm, Σ f_g √|g| ‖β_g‖ over the groups, and power 2 gives Σ f_g ‖β_g‖².
    """
    factors = np.nan_to_num(description.penalty_factor, posinf=0)
    sds, groups = description.feature_sds, description.feature_groups
    scales = np.where(sds > 0, sds, 1.0) if description.standardize else np.ones(len(sds))
    if description.joint:
        penalised = [path.by_feature]
    else:
        penalised = [path.of_output(output) for output in range(path.n_outputs)]
    sums, sizes = np.zeros(len(path.alphas)), np.bincount([0] if groups is None else groups)
    for coefs in penalised:
        for point, (j, values) in enumerate(Curves(coefs, scales).rows()):
            if groups is None or power == 2:
                sums[point] += np.abs(values) ** power @ factors[j]
            else:
                squares = np.bincount(groups[j], (factors[j] * values) ** 2)
                sums[point] += np.sqrt(squares * sizes[: len(squares)]).sum()
    return sums


def choices(study: Study) -> tuple[int, list[int]]:
    """Return the cross-validated path to show, and its points to mark, the chosen one first.

    Those are the one-standard-error choice, if there is a standard error, and the path's minimum.
    """
    index, least = study.minimum
    if not study.curves[index].has_standard_error:
        return index, [least]
    index, choice = study.one_standard_error
    return index, [choice, study.curves[index].minimum]


def ends_at_minimum(path: PathRecord, curve: Curve) -> bool:
    """Tell whether the least loss is at the grid's last point, with weaker penalties untried."""
    return 0 < curve.minimum == len(path.alphas) - 1 and path.alphas[-1] > 0


def useful_points(path: PathRecord, penalised: Curves, marks: Sequence[int]) -> int:
    """Count the points up to a little past the last mark: beyond it lies only overfitting."""
    total, last = len(path.alphas), max(marks)
    useful = max(int(OVERRUN * last) + EXTRA_POINTS, total // 3)
    if useful >= 0.9 * total:
        useful = total
    points = penalised.rows(range(useful))
    sizes = np.array([np.abs(heights).max(initial=0) for _, heights in points])
    if (outgrown := sizes > MOST_GROWTH * sizes[: last + 1].max()).any():
        useful = int(outgrown.argmax()) + 1
    # A failure to converge is never cropped from view.
    failed = np.flatnonzero(~path.converged).max(initial=0)
    return min(max(useful, FEWEST_POINTS, int(failed) + EXTRA_POINTS), total)


class View(NamedTuple):
    """Some curves, their marked points (the most important first), and how many points show."""

    curves: Curves
    marks: Sequence[int]
    shown: int


def leading(views: Sequence[View], count: int) -> Indices:
    """Choose the curves to name: the largest at each mark in turn, and then at their peaks.

    They come in order of entry, which is their order in the palette, so that colours change
    little with the mark.
    """
    depth = max(len(view.marks) for view in views)
    sizes = [
        _pooled([view.curves.peaks([view.marks[k]]) for view in views if k < len(view.marks)])
        for k in range(depth)
    ]
    sizes.append(_pooled([view.curves.peaks(range(view.shown)) for view in views]))
    named = largest(sizes, count)
    return named[np.lexsort([named, views[0].curves.entries[named]])]


def _pooled(sizes: list[Floats]) -> Floats:
    """Add up shares, so that a sparse model's feature outweighs one of ridge's thousands."""
    return np.sum([size / (size.sum() or 1) for size in sizes], axis=0)


def named_features(study: Study, count: int = len(PALETTE)) -> Indices:
    """Return the features that a study's default figure names, in the order of their colours."""
    description = study.description
    if study.curves:
        index, marks = choices(study)
        path = study.paths[index]
        drawn = curves(description, path)
        shown = useful_points(path, drawn.without(description.penalty_factor == 0), marks)
        return leading([View(drawn, marks, shown)], count)
    paths = sorted(study.paths, key=lambda path: -path.l1_ratio)
    return leading([View(curves(description, p), [], len(p.alphas)) for p in paths], count)
