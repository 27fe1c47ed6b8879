"""Results that hold a path for each of several mixing ratios."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from enet_path import ratios
from enet_path.records import Floats, ModelRecord, Study
from enet_path.records.arrays import read_only
from enet_path.resampling import honest
from enet_path.resampling.validation import Procedure
from enet_path.results import storage, summary
from enet_path.results.assessment import Assessment
from enet_path.results.base import Result
from enet_path.results.convergence import warn_unconverged
from enet_path.results.model import Model
from enet_path.results.path import RegularizationPath
from enet_path.results.source import Source, require
from enet_path.results.stability import StabilitySelection
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress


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

    _procedure: Procedure | None

    def __init__(
        self,
        study: Study,
        source: Source | None = None,
        freedom: dict[float, Floats] | None = None,
        procedure: Procedure | None = None,
    ) -> None:
        super().__init__(study, source, freedom)
        vars(self).update(_procedure=procedure)

    def __getitem__(self, l1_ratio: float | str) -> "CrossValidation":
        place, study = self._place(l1_ratio), self.study
        part = replace(study, paths=(study.paths[place],), curves=(study.curves[place],))
        if (procedure := self._procedure) and len(self) > 1:
            procedure = procedure._replace(
                plan=procedure.plan._replace(asked=(self.l1_ratios[place],))
            )
        return CrossValidation(part, self._source, self._freedom, procedure)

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

    @property
    def gammas(self) -> Floats:
        """The gamma of the model scored at each alpha: the best if `relax=True`, and else 1."""
        return np.array(list(map(self._only(self.study.curves).gamma, range(len(self.alphas)))))

    def select(self, rule: str = "1se") -> Model:
        """Choose a model from the full-data paths.

        Parameters
        ----------
        rule : {"1se", "min"}
            The sparsest model within one standard error of the least loss, or that least loss.

        Returns
        -------
        Model
            After `relax=True`, relaxed with the best gamma at that alpha.
        """
        place, point = self.study.choice(rule)
        path, curve = self.study.paths[place], self.study.curves[place]
        if (gamma := curve.gamma(point)) == 1:
            return Model._of(path, point, self.study, self._source)
        model = Model._of(curve.scored(path), point, self.study, self._source)
        return replace(model, _remark=summary.relaxed(gamma))

    def predict(
        self,
        X: Any,
        kind: str = "mean",
        offset: Any = None,
        *,
        rule: str = "1se",
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> np.ndarray:
        """Predict new rows with `select(rule)`. The other arguments are `Model.predict`'s."""
        return self.select(rule).predict(X, kind, offset, unseen=unseen, n_jobs=n_jobs)

    def held_out_predictions(
        self,
        rule: str = "1se",
        kind: str = "mean",
        *,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> Floats:
        """Predict each training row from the fold that held it out, at the penalty `rule` chose.

        These rows helped to choose that penalty, so they flatter it a little; `assess` does not.

        Parameters
        ----------
        rule : {"1se", "min"}
        kind : {"mean", "linear"}
        n_jobs, progress
            As in `fit_path`.

        Returns
        -------
        ndarray of shape (n,), or (n, C) with several outputs
            A row that several folds tested gets the average of their linear predictors. One that
            none tested, as when it has no weight, gets NaN. Cox's risks are relative to the average
            training row.
        """
        if kind not in ("mean", "linear"):
            raise ValueError(f"kind must be 'mean' or 'linear', not {kind!r}")
        with parallel.limit(n_jobs), Progress(show=progress) as bar:
            procedure = self._repeatable("held_out_predictions()")
            held_out = honest.at_choice(procedure, self.study, rule, bar)
        warn_unconverged((), held_out.unconverged)
        data = procedure.folds.dealer.data
        linear = held_out.by_row(len(data.y))
        return (linear if kind == "linear" else data.family.mean(linear)).T

    def assess(
        self, rule: str = "1se", *, n_jobs: int | None = None, progress: bool | None = None
    ) -> Assessment:
        """Measure the whole way of choosing a model, by nested cross-validation.

        Without each fold, the ratios, the grid, the folds and the choice are all made again, and
        the chosen model predicts that fold. The measures are of all those predictions together.

        Parameters
        ----------
        rule : {"1se", "min"}
        n_jobs, progress
            As in `fit_path`.
        """
        with parallel.limit(n_jobs), Progress(show=progress) as bar:
            procedure = self._repeatable("assess()")
            rows, linear, unconverged = honest.nested(procedure, self.study, rule, bar)
        warn_unconverged((), unconverged)
        data = procedure.folds.dealer.data
        return Assessment._of(
            f"Nested cross-validation of the {rule!r} choice",
            self.study.description,
            data.family,
            y=data.y[rows],
            weights=data.weights[rows],
            offset=data.offset[rows],
            linear=linear,
        )

    def _repeatable(self, purpose: str) -> Procedure:
        if self._procedure is None:
            raise ValueError(
                f"{purpose} needs the training data and their folds, which only the result of "
                "cross_validate itself holds; call that again, with the same seed"
            )
        require(self._source, purpose)
        return self._procedure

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
    RegularizationPath, Sweep, CrossValidation, StabilitySelection or Model
        It plots, selects and predicts. To solve new points it needs `with_data`.

    Raises
    ------
    ValueError
        If the file is damaged, is not a saved result, or is from a later release.
    """
    study = storage.read(file)
    if isinstance(study, Study) and study.stability:
        return StabilitySelection(study)
    if isinstance(study, ModelRecord):
        return Model._from(study)
    return {"path": RegularizationPath, "sweep": Sweep, "cv": CrossValidation}[study.kind](study)
