"""Selection frequencies along the path, with the stable features named."""

from typing import NamedTuple

import numpy as np
from matplotlib.patches import Patch
from scipy import sparse

from enet_path import wording
from enet_path.effects import FEWEST_POINTS, Curves
from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.labels import NAME_WIDTH, labels_for
from enet_path.plots.lens import Lens
from enet_path.plots.margin import name_curves
from enet_path.plots.marks import MarkedPath
from enet_path.plots.roster import Highlight, how_many
from enet_path.plots.style import ZONE, Key, foot_key, ink, label_side, literal, note
from enet_path.plots.trajectories import Cast
from enet_path.records import Floats, Indices, Study

OVERRUN = 3  # The figure spans this many times the stretch on which the bound holds.
FEWEST_NAMES = 5  # The runners-up show how near the threshold came to giving another list.


class Selection(NamedTuple):
    """What stability selection made of its frequencies.

    `ranked` holds the features by their `peaks`: their highest frequencies on the first `reach`
    points, over which at most `expected_false` are expected to pass the `threshold` by chance.
    """

    study: Study
    ranked: Indices
    peaks: Floats
    reach: int
    threshold: float
    expected_false: float


def draw_frequencies(
    selection: Selection,
    canvas: Canvas,
    *,
    by: str | None = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw each feature's frequency, and shade the stretch on which the bound holds."""
    study, reach, threshold = selection.study, selection.reach, selection.threshold
    record, marked = study.stability, MarkedPath(study.paths[0], study.response_scale)
    assert record is not None
    lens, alphas = Lens.of(study.description, by=by), marked.path.alphas
    if trim:
        alphas = alphas[: max(OVERRUN * reach, FEWEST_POINTS)]
    roster, counts, ranked = lens.roster, record.counts, selection.ranked
    stable = ranked[selection.peaks >= threshold]
    if lens.by_group:
        counts, ranked, stable = _by_group(study, counts, ranked, stable)
    shares = counts.astype(float)
    shares.data /= record.n_subsamples
    curves = Curves(shares, np.ones(shares.shape[1]))
    named = roster.find(highlight)
    if named is None:
        named = ranked[: how_many(n_labels, np.clip(len(stable), FEWEST_NAMES, len(PALETTE)))]
    roster = roster.remarked(lambda j: "stable" if j in stable else "")
    cast = Cast(roster, named, labels_for(roster, named, NAME_WIDTH, wrap=True), banded=False)

    (ax,) = canvas.panels((5.5 + cast.margin[0], 4.3))
    horizontal = Horizontal("alpha", study.description)
    horizontal.span(ax, alphas)
    lines, others, symbols = cast.draw(ax, curves, marked, alphas)
    name_curves(ax, lines)
    ax.set_ylim(0, 1.02)
    label_side(ax, f"share of {record.n_subsamples:,} halves\nthat select the {roster.noun}")
    literal(ax.set_xlabel(horizontal.label(marked.penalty)))
    rule = ax.axhline(threshold, color=ink(), linewidth=0.7, linestyle="--", gid="threshold")
    key: Key = {f"threshold, {threshold:g}": rule}
    if reach:
        ax.axvspan(alphas[0], alphas[reach - 1], color=ZONE, linewidth=0, zorder=0, gid="zone")
        bound = f"at most {wording.number(selection.expected_false)} false expected"
        key[bound] = Patch(color=ZONE, linewidth=0)
    key |= note(
        f"{roster.count(len(stable))} stable" if len(stable) else f"no {roster.noun} is stable"
    )
    foot_key(ax, key | others | symbols)


def _by_group(
    study: Study, counts: sparse.csr_array, ranked: Indices, stable: Indices
) -> tuple[sparse.csr_array, Indices, Indices]:
    """Let each group's most frequent feature stand for it, and turn lists of them into groups."""
    groups = study.description.feature_groups
    assert groups is not None
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    leaders = order[np.unique(groups[order], return_index=True)[1]]
    in_order = np.array(list(dict.fromkeys(groups[ranked])), dtype=np.intp)
    return counts[:, leaders], in_order, np.unique(groups[stable])
