"""What a figure's heights stand for: coefficients, or their norms over outputs or groups."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from scipy import sparse

from enet_path import effects, wording
from enet_path.effects import Curves
from enet_path.plots.roster import Roster
from enet_path.records import Description, Floats, Mask, ModelRecord, PathRecord, label

Output = str | int | None
MOST_LISTED = 12  # Names in an error message.


@dataclass(frozen=True, eq=False)
class Lens:
    """One way to look at a result's coefficients.

    Attributes
    ----------
    description : Description
    output : int or None
        One of several classes or responses. Without it, several are joined in a norm.
    by_group : bool
        Whether each group of features is joined in a norm. A feature by itself keeps its sign.
    """

    description: Description
    output: int | None = None
    by_group: bool = False

    @classmethod
    def of(cls, description: Description, output: Output = None, by: str | None = None) -> "Lens":
        """Read the user's options. Any groups are joined, unless one output is asked for."""
        has_groups = description.feature_groups is not None
        if by not in (None, "group", "feature"):
            raise ValueError(f"by must be 'group' or 'feature', not {by!r}")
        if by == "group" and not has_groups:
            raise ValueError("by='group' needs a fit with feature_groups")
        place = None if output is None else find_output(description, output)
        return cls(description, place, by == "group" if by else has_groups and place is None)

    @property
    def joins_outputs(self) -> bool:
        """Whether a height is a norm over several outputs."""
        return self.output is None and self.description.n_outputs > 1

    @property
    def is_signed(self) -> bool:
        """Whether all the heights are coefficients, and not norms."""
        return not (self.by_group or self.joins_outputs)

    @cached_property
    def has_sign(self) -> Mask:
        """Which members' heights are coefficients, and not norms."""
        groups = self.description.feature_groups
        if groups is None or not self.by_group:
            return np.full(self.description.n_features, not self.joins_outputs)
        sizes = np.bincount(groups, minlength=len(self.description.group_names))
        return (sizes == 1) & (not self.joins_outputs)

    @cached_property
    def roster(self) -> Roster:
        """Who has a height."""
        return (Roster.of_groups if self.by_group else Roster.of)(self.description)

    def curves(self, path: PathRecord, units: str = "sd") -> Curves:
        """Return each member's height along a path."""
        if self.output is None:
            return self._joined(effects.curves(self.description, path, units))
        return self._joined(effects.output_curves(self.description, path, self.output, units))

    def heights(self, model: ModelRecord, units: str = "sd") -> Floats:
        """Return each member's height in one model."""
        values, p = model.values, self.description.n_features
        if values.ndim > 1:
            values = np.hypot.reduce(values) if self.output is None else values[self.output]
        point = sparse.csr_array((values, model.active_set, [0, len(values)]), shape=(1, p))
        curves = self._joined(Curves(point, effects.unit_scales(self.description, units)))
        return curves.values.toarray()[0] * curves.scales

    def label(self, units: str) -> str:
        """Say on two lines what a height measures."""
        known = self.description
        if self.is_signed:
            return wording.coefficient_label(known, units, self.output)
        over = ["a group's features" if self.has_sign.any() else "the group"] * self.by_group
        over += [f"the {wording.outputs(known, known.n_outputs)}"] * self.joins_outputs
        what = f"change in {wording.linear_predictor(known, self.output)}"
        if self.joins_outputs:
            what = "coefficients"
        return f"{what} per {'SD' if units == 'sd' else 'unit'}\nnorm over {' and '.join(over)}"

    def _joined(self, curves: Curves) -> Curves:
        if not self.by_group:
            return curves
        joined, groups = effects.grouped(self.description, curves), self.description.feature_groups
        assert groups is not None
        features = curves.values.tocoo()
        negative = (features.data < 0) & self.has_sign[groups[features.col]]
        places = features.row[negative], groups[features.col[negative]]
        is_negative = sparse.csr_array((np.ones(negative.sum()), places), joined.values.shape)
        return Curves(joined.values - 2 * joined.values.multiply(is_negative), joined.scales)


def find_output(description: Description, output: object) -> int:
    """Return the place of a class, given by its label, or of a response, by name or position."""
    names, noun = description.output_names, description.output_noun
    if not names:
        raise ValueError(
            "output= needs a multinomial fit or several responses; this has one output"
        )
    if label(output) in names:
        return names.index(label(output))
    if (
        description.classes is None
        and isinstance(output, Integral)
        and 0 <= int(output) < len(names)
    ):
        return int(output)
    listed = ", ".join(map(repr, names[:MOST_LISTED])) + ", …" * (len(names) > MOST_LISTED)
    raise ValueError(f"output must be one {noun} of {listed}, not {output!r}")
