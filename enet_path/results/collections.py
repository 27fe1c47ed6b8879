"""Results that hold a path for each of several mixing ratios."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from enet_path import ratios
from enet_path.records import Floats, ModelRecord
from enet_path.results import storage, summary
from enet_path.results.base import Result
from enet_path.results.model import Model, read_only
from enet_path.results.path import RegularizationPath


class _ByRatio(Result):
    """A result that is indexed by mixing ratio."""

    @property
    def l1_ratios(self) -> tuple[float, ...]:
        """The mixing ratios, in the order given."""
        return tuple(record.l1_ratio for record in self.study.paths)

    @cached_property
    def paths(self) -> tuple[RegularizationPath, ...]:
        """The path on the full data for each ratio."""
        bare = replace(self.study, kind="path", curves=())
        studies = (replace(bare, paths=(record,)) for record in self.study.paths)
        return tuple(RegularizationPath(study, self._source, self._freedom) for study in studies)

    def _place(self, l1_ratio: float | str) -> int:
        place = ratios.place(self.l1_ratios, l1_ratio, self.study.response_scale)
        if place is None:
            raise KeyError(f"l1_ratio={l1_ratio} was not fitted; the ratios are {self.l1_ratios}")
        return place

    def __iter__(self) -> Iterator[float]:
        return iter(self.l1_ratios)

    def __len__(self) -> int:
        return len(self.study.paths)


class Sweep(_ByRatio):
    """Paths from lasso to ridge. `sweep[r]` is the `RegularizationPath` at mixing ratio r."""

    def __getitem__(self, l1_ratio: float | str) -> RegularizationPath:
        return self.paths[self._place(l1_ratio)]

    def __repr__(self) -> str:
        return summary.sweep(self.study)


class CrossValidation(_ByRatio):
    """Held-out losses along one or more paths. `cv[r]` is the part at mixing ratio r.

    `path`, `alphas` and the losses are there once a single ratio is left.
    """

    def __getitem__(self, l1_ratio: float | str) -> "CrossValidation":
        place, study = self._place(l1_ratio), self.study
        part = replace(study, paths=(study.paths[place],), curves=(study.curves[place],))
        return CrossValidation(part, self._source, self._freedom)

    @property
    def path(self) -> RegularizationPath:
        """The path on the full data."""
        return self._only(self.paths)

    @property
    def alphas(self) -> Floats:
        """The grid."""
        return self.path.alphas

    @property
    def metric(self) -> str:
        """What the losses measure."""
        return self.study.curves[0].metric

    @property
    def mean_loss(self) -> Floats:
        """The loss at each alpha, averaged over the folds in proportion to their weight."""
        return read_only(self._only(self.study.curves).mean_loss)

    @property
    def standard_error(self) -> Floats:
        """The standard error of `mean_loss`; NaN if only one set of rows was tested."""
        return read_only(self._only(self.study.curves).standard_error)

    @property
    def fold_losses(self) -> Floats:
        """The (folds, K) losses. A fold without any weight to test on has no row."""
        return read_only(self._only(self.study.curves).fold_losses)

    def select(self, rule: str = "1se") -> Model:
        """Choose a model from the full-data paths.

        Parameters
        ----------
        rule : {"1se", "min"}
            The sparsest model within one standard error of the least loss, or that least loss.

        Returns
        -------
        Model
        """
        place, point = self.study.choice(rule)
        return Model._of(self.study.paths[place], point, self.study, self._source)

    def _only(self, items: tuple[Any, ...]) -> Any:
        if len(items) > 1:
            raise AttributeError(f"choose a ratio first, as cv[r] with r in {self.l1_ratios}")
        return items[0]

    def __repr__(self) -> str:
        return summary.cross_validation(self.study)


def load(file: str | os.PathLike[str]) -> Any:
    """Read a saved result.

    Returns
    -------
    RegularizationPath, Sweep, CrossValidation or Model
        It plots, selects and predicts. To solve new points it needs `with_data`.

    Raises
    ------
    ValueError
        If the file is damaged, is not a saved result, or is from a later release.
    """
    study = storage.read(file)
    if isinstance(study, ModelRecord):
        return Model._from(study)
    return {"path": RegularizationPath, "sweep": Sweep, "cv": CrossValidation}[study.kind](study)
