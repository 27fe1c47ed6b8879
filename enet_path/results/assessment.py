"""How well a model, or a whole way of choosing one, predicts rows that it has not seen."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from enet_path.families import Family
from enet_path.inputs.tables import make_frame
from enet_path.records import Description, Floats
from enet_path.resampling.measures import measures
from enet_path.results import summary


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Predictions beside what was observed, and the measures that suit the family.

    Attributes
    ----------
    observed, predicted, weights : ndarray
        For each assessed row: y, its predicted mean, and its weight. Two classes are coded 0 and 1,
        and several have a column each. Survival times are (start, stop, event, stratum), and their
        predictions are the logarithms of relative risks.
    """

    title: str
    description: Description
    observed: Floats
    predicted: Floats
    weights: Floats
    _measures: dict[str, tuple[str, float]]

    @classmethod
    def _of(
        cls,
        title: str,
        description: Description,
        family: Family,
        *,
        y: Floats,
        weights: Floats,
        offset: Floats,
        linear: Floats,
    ) -> "Assessment":
        kept = weights > 0
        y, weights, linear = y[kept], weights[kept] / weights.sum(), linear[..., kept]
        found = measures(family, y, weights, offset[kept], linear)
        return cls(title, description, y, family.assessed(linear).T, weights, found)

    @property
    def metrics(self) -> MappingProxyType[str, float]:
        """Each measure by name, such as "r2", "mse" or "auc"."""
        return MappingProxyType({name: value for name, (_, value) in self._measures.items()})

    def to_frame(self, backend: str | None = None) -> Any:
        """Return a table with the columns `metric` and `value`."""
        names, values = zip(*self.metrics.items(), strict=True)
        return make_frame({"metric": np.array(names), "value": np.array(values)}, backend)

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """Draw observed against predicted.

        Parameters
        ----------
        kind : {"predictions", "calibration", "roc", "confusion", "survival"}, optional
            Numbers have the first two, classes the middle three, and survival times the last. By
            default, one or two that suit the family.
        **options
            `ax` and `file`; see `enet_path.plots.draw`.
        """
        from enet_path.plots import draw_assessment
        from enet_path.plots.assessed import Assessed

        rows, measured = (self.observed, self.predicted, self.weights), self._measures.values()
        return draw_assessment(Assessed(self.description, *rows, dict(measured)), kind, **options)

    def __repr__(self) -> str:
        return summary.assessment(self.title, self.description, len(self.observed), self._measures)
