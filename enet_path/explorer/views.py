"""The ways in which the page can show a study. Each has its own curves and its own table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from enet_path import effects
from enet_path.effects import Curves
from enet_path.palette import PALETTE
from enet_path.records import Curve, Description, Indices, Mask, PathRecord, Study


class Selection(NamedTuple):
    """The stable features, the most frequent first, and the rule that gave them.

    Each reached `threshold` within the first `reach` points, where at most `expected_false`
    features are expected to do so by chance.
    """

    stable: Indices
    reach: int
    threshold: float
    expected_false: float


class View(NamedTuple):
    """One number for each of m features or groups, at every point of every path.

    Attributes
    ----------
    kind : {"coefficients", "norms", "groups", "frequencies"}
        "norms" are each feature's, over several outputs.
    curves : list of Curves
        One for each path.
    unpenalised, excluded : ndarray of shape (m,)
    colours : dict
        The place in the palette of each curve that is named, the same at every ratio.
    output : int or None
        Whose coefficients these are, if there are several outputs.
    """

    kind: Literal["coefficients", "norms", "groups", "frequencies"]
    curves: list[Curves]
    unpenalised: Mask
    excluded: Mask
    colours: dict[int, int]
    output: int | None = None


def shown_paths(study: Study) -> list[PathRecord]:
    """Return the models to show. After `relax=True` they are those that were scored."""
    return list(map(Curve.scored, study.curves, study.paths) if study.curves else study.paths)


def views_of(study: Study, paths: list[PathRecord], selection: Selection | None) -> list[View]:
    """Return every view of `paths`. The page opens on the first, which sums up the most."""
    about = study.description
    features = View(
        "norms" if about.output_names else "coefficients",
        [effects.curves(about, path) for path in paths],
        about.penalty_factor == 0,
        np.isinf(about.penalty_factor),
        _coloured(effects.named_features(study), {}),
    )
    views = []
    if study.stability:
        views.append(_frequencies(study, features, selection))
    if about.feature_groups is not None:
        views.append(_groups(study, paths, features))
    views.append(features)
    for output in range(len(about.output_names)):
        curves = [effects.output_curves(about, path, output) for path in paths]
        colours = _coloured(_named(study, curves, features.unpenalised), features.colours)
        views.append(
            features._replace(kind="coefficients", curves=curves, colours=colours, output=output)
        )
    return views


def group_sizes(about: Description, members: Mask | None = None) -> Indices:
    """Count each group's features, or only those of them that are among `members`."""
    assert about.feature_groups is not None
    groups = about.feature_groups if members is None else about.feature_groups[members]
    return np.bincount(groups, minlength=len(about.group_names))


def _groups(study: Study, paths: list[PathRecord], features: View) -> View:
    about = study.description
    curves = [effects.group_curves(about, path) for path in paths]
    unpenalised = group_sizes(about, features.unpenalised) > 0
    excluded = group_sizes(about, ~features.excluded) == 0
    colours = _coloured(_named(study, curves, unpenalised), {})
    return View("groups", curves, unpenalised, excluded, colours)


def _frequencies(study: Study, features: View, selection: Selection | None) -> View:
    assert study.stability is not None
    counts, n_subsamples = study.stability.counts.sorted_indices(), study.stability.n_subsamples
    parts = counts.data / n_subsamples, counts.indices, counts.indptr
    curves = Curves(sparse.csr_array(parts, counts.shape), np.ones(counts.shape[1]))
    # By the frequency that `select` goes by, which puts the stable features first.
    stretches = [selection.reach if selection else 0, counts.shape[0]]
    peaks = [study.stability.peaks(n_points) * ~features.unpenalised for n_points in stretches]
    named = effects.largest(peaks, len(PALETTE))
    colours = _coloured(named, features.colours)
    return features._replace(kind="frequencies", curves=[curves], colours=colours)


def _named(study: Study, curves: Sequence[Curves], unpenalised: Mask) -> Indices:
    """Choose the curves to name as the figures choose features, by posing as a study of them."""
    about = replace(
        study.description,
        feature_sds=curves[0].scales,
        penalty_factor=np.where(unpenalised, 0.0, 1.0),
    )
    paths = tuple(
        replace(path, sparse_coefs=own.values, intercepts=np.zeros(len(path.alphas)))
        for path, own in zip(study.paths, curves, strict=True)
    )
    return effects.named_features(replace(study, description=about, paths=paths))


def _coloured(named: Indices, usual: dict[int, int]) -> dict[int, int]:
    """Give each curve its usual colour if it has one, and otherwise one that is free."""
    kept = {j: usual[j] for j in named.tolist() if j in usual}
    free = (colour for colour in range(len(PALETTE)) if colour not in kept.values())
    return {j: kept[j] if j in kept else next(free) for j in named.tolist()}
