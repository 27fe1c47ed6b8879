"""What the figures of one model have in common."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from enet_path import wording
from enet_path.plots.style import SMALL, literal
from enet_path.records import ModelRecord, PathRecord, Study


def model_at(study: Study, path: PathRecord, point: int) -> ModelRecord:
    """Return the model at a solved point."""
    return ModelRecord.at(path, point, study.description, study.response_scale)


def title_of(model: ModelRecord) -> str:
    """Say how large a model is, and how it was fitted."""
    total = wording.counted(model.description.n_features, "feature", "features")
    size, known = f"{len(model.active_set):,} of {total}", model.description
    if known.feature_groups is not None:
        held = len(np.unique(known.feature_groups[model.active_set]))
        size += f" in {wording.counted(held, 'group', 'groups')}"
    size += f" at α = {wording.number(model.alpha)}"
    if not model.converged:
        size += ", not converged"
    penalty = wording.ratio_name(model.l1_ratio, model.response_scale)
    method = "; ".join(filter(None, [penalty, model.remark]))
    return f"{size}\n{method}" if " " in method else f"{method}, {size}"


def title_over(axes: list[Axes], words: str) -> None:
    """Write a title from the left of the first panel, above the panels' own headings."""
    if len(axes) == 1:
        literal(axes[0].set_title(words, loc="left", size=SMALL))
        return
    # Blank lines keep the room, since a title wider than its panel would push the next one away.
    axes[0].set_title(" \n" * (words.count("\n") + 2) + " ", loc="left", size=SMALL)
    above = 0, 1.9 * mpl.rcParams["font.size"]
    title = axes[0].annotate(words, (0, 1), above, "axes fraction", "offset points", size=SMALL)
    literal(title).set(in_layout=False, va="bottom")
