"""The result of stability selection."""

import os
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from enet_path.inputs import options
from enet_path.inputs.tables import make_frame
from enet_path.records import Floats, Indices, Mask, Stability
from enet_path.records.arrays import read_only
from enet_path.results import summary
from enet_path.results.base import Result
from enet_path.results.path import RegularizationPath
from enet_path.runtime import memory

THRESHOLD = 0.75  # The middle of the range that Meinshausen and Bühlmann recommend.


class StabilitySelection(Result):
    """How often each feature is active along the path, over random halves of the rows."""

    @property
    def _record(self) -> Stability:
        assert self.study.stability is not None
        return self.study.stability

    @property
    def n_subsamples(self) -> int:
        """The number of halves that were fitted."""
        return self._record.n_subsamples

    @cached_property
    def path(self) -> RegularizationPath:
        """The path on all the rows."""
        return RegularizationPath(replace(self.study, stability=None), self._source, self._freedom)

    @property
    def alphas(self) -> Floats:
        """The grid."""
        return self.path.alphas

    @cached_property
    def frequencies(self) -> Floats:
        """The (K, p) shares of the subsamples in which each feature is active at each alpha."""
        count, p = self._record.counts.shape
        memory.require(12 * count * p, f"a dense {count:,} × {p:,} array", "use to_frame()")
        return read_only(self._record.counts.toarray() / self.n_subsamples)

    def select(self, expected_false: float = 1.0, *, threshold: float = THRESHOLD) -> list[str]:
        """Return the names of the stable features, the most frequent first.

        The path is followed for as long as q² / ((2 · threshold − 1) p) stays within
        `expected_false`, where a subsample has by then used q of the p penalised features.

        Parameters
        ----------
        expected_false : float
            The bound on the expected number of features in the list that have no effect. It assumes
            that all such features are equally likely to be chosen, and no likelier than by chance.
        threshold : float
            The frequency, above 0.5, that a feature must reach on that stretch.
        """
        ranked, peaks, _ = self._ranking(expected_false, threshold)
        return list(map(self.study.description.name, ranked[peaks >= threshold].tolist()))

    def to_frame(  # type: ignore[override]
        self,
        backend: str | None = None,
        *,
        expected_false: float = 1.0,
        threshold: float = THRESHOLD,
    ) -> Any:
        """Return the `feature`, `frequency` and `stable` of all chosen on `select`'s stretch."""
        ranked, peaks, _ = self._ranking(expected_false, threshold)
        names = np.array(list(map(self.study.description.name, ranked.tolist())), dtype=str)
        columns = {"feature": names, "frequency": peaks, "stable": peaks >= threshold}
        return make_frame(columns, backend)

    def plot(
        self,
        kind: str | None = None,
        *,
        expected_false: float = 1.0,
        threshold: float = THRESHOLD,
        **options: Any,
    ) -> Any:
        """Draw the frequencies along the path, and name the features that `select` gives.

        Parameters
        ----------
        kind : str, optional
            "stability", the default, or any kind of figure of the `path` on all the rows.
        expected_false, threshold : float
            As in `select`.
        **options
            Such as `ax`, `highlight` and `file`; see `enet_path.plots.draw`.
        """
        from enet_path.plots import KINDS, draw_stability
        from enet_path.plots.stability import Selection

        if kind in KINDS:
            return self.path.plot(kind, **options)
        if kind not in (None, "stability"):
            offered = ", ".join(map(repr, ("stability", *KINDS)))
            raise ValueError(f"kind must be one of {offered}, not {kind!r}")
        ranking = self._ranking(expected_false, threshold)
        return draw_stability(Selection(self.study, *ranking, threshold, expected_false), **options)

    def explore(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        expected_false: float = 1.0,
        threshold: float = THRESHOLD,
        **options: Any,
    ) -> Any:
        """Return the interactive page, which marks the features that `select` gives.

        For the other options, see `enet_path.explorer.explore`.
        """
        from enet_path.explorer.views import Selection

        ranked, peaks, reach = self._ranking(expected_false, threshold)
        stable = ranked[peaks >= threshold]
        selection = Selection(stable, reach, float(threshold), float(expected_false))
        return super().explore(file, selection=selection, **options)

    @property
    def _candidates(self) -> Mask:
        known = self.study.description
        return (
            (known.penalty_factor > 0) & (known.penalty_factor < np.inf) & (known.feature_sds > 0)
        )

    def _ranking(self, expected_false: float, threshold: float) -> tuple[Indices, Floats, int]:
        """Return the features by falling frequency, those frequencies, and the points used."""
        expected_false = options.number(expected_false, "expected_false")
        if options.number(threshold, "threshold", 1) <= 0.5:
            raise ValueError(f"threshold must be above 0.5 for the bound to hold, not {threshold}")
        reach = self._record.reach(int(self._candidates.sum()), expected_false, threshold)
        peaks = self._record.peaks(reach) * self._candidates
        ranked = np.argsort(-peaks, kind="stable")[: np.count_nonzero(peaks)]
        return ranked, peaks[ranked], reach

    def __repr__(self) -> str:
        ranked, peaks, _ = self._ranking(1.0, THRESHOLD)
        return summary.stability(self.study, self.n_subsamples, ranked, peaks, THRESHOLD)
