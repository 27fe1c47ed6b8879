"""What paths, sweeps and cross-validations have in common."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

from enet_path.coefficients import intercept_columns, path_table
from enet_path.inputs import options as check
from enet_path.inputs.tables import make_frame
from enet_path.records import Floats, PathRecord, Study
from enet_path.records.arrays import read_only
from enet_path.results import storage
from enet_path.results.source import Source, reattach, require
from enet_path.results.survival import with_baselines, without_baselines
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.selection.freedom import degrees_of_freedom, freedom_cost

CHEAP = 0.5  # Seconds worth spending on degrees of freedom that nobody has asked for.


class Result:
    """An immutable result.

    Attributes
    ----------
    study : Study
        The plain records behind it.
    """

    study: Study
    _source: Source | None
    _freedom: dict[float, Floats]  # Degrees of freedom computed so far, by mixing ratio.

    def __init__(
        self, study: Study, source: Source | None = None, freedom: dict[float, Floats] | None = None
    ) -> None:
        vars(self).update(study=study, _source=source, _freedom={} if freedom is None else freedom)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (with_baselines(self.study, self._source), None, self._freedom)

    def __copy__(self) -> Self:
        return self  # Copying by way of `__reduce__` would lose the data.

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of all p features."""
        return self.study.description.feature_names

    @property
    def classes(self) -> np.ndarray | None:
        """The labels of y, if it has any. A binomial model gives the probability of the second."""
        classes = self.study.description.classes
        return None if classes is None else read_only(classes)

    @property
    def output_names(self) -> tuple[str, ...]:
        """The names of the C classes or responses, if there are several outputs."""
        return self.study.description.output_names

    def with_data(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        *,
        strata: Any = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Return this result with its training data, as needed after `load` to solve new points.

        Raises
        ------
        ValueError
            If these are not the data that were fitted.
        """
        with parallel.limit(n_jobs):
            source = reattach(self.study, X, y, sample_weight, offset, strata)
        return type(self)(self.study, source, self._freedom)

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """Draw a figure.

        Parameters
        ----------
        kind : {"path", "panels", "outputs", "loss", "active", "profile", "optimality"}, optional
            By default "panels" for a sweep, and otherwise "path".
        **options
            Such as `ax`, `x`, `highlight` and `file`; see `enet_path.plots.draw`.
        """
        from enet_path.plots import draw

        study = self._with_freedom() if options.get("x") == "df" else self._for_display()
        return draw(study, kind, **options)

    def explore(self, file: str | os.PathLike[str] | None = None, **options: Any) -> Any:
        """Return the interactive picker, which displays in a notebook, and write it to `file`.

        `alpha`, `l1_ratio` and `output` say what to open on; see `enet_path.explorer.explore`.
        """
        from enet_path.explorer import explore

        return explore(self._for_display(), file, **options)

    def save(
        self, file: str | os.PathLike[str], *, survival: bool = True, n_jobs: int | None = None
    ) -> None:
        """Write the result, without its training rows, to an `.npz` file that `load` reads.

        Each path's degrees of freedom go with it if they are known or its models are small enough
        to count quickly, so that the loaded result can `select("bic")`.

        Parameters
        ----------
        file : str or path
        survival : bool
            For a Cox fit, store the distinct event times and each point's baseline hazard, which
            survival curves need.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.
        """
        with parallel.limit(n_jobs):
            study = self._with_cheap_freedom(self.study.paths)
            if check.flag(survival, "survival"):
                study = with_baselines(study, self._source)
            else:
                study = without_baselines(study)
        storage.write(study, file)

    def to_frame(self, backend: str | None = None, *, coefs: bool = False) -> Any:
        """Return a tidy table.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, optional
            By default the first of these that is installed.
        coefs : bool
            Give a row for each non-zero coefficient at each point, not one for each point.
        """
        describe = self._coef_columns if coefs else self._point_columns
        parts = [describe(number) for number in range(len(self.study.paths))]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return make_frame(columns, backend)

    def _point_columns(self, number: int) -> dict[str, np.ndarray]:
        record = self.study.paths[number]
        columns = {
            "l1_ratio": np.full(len(record.alphas), record.l1_ratio),
            "alpha": record.alphas,
            "n_active": record.n_active,
            **intercept_columns(self.study.description, record),
            "deviance_ratio": record.deviance_ratios,
            "objective": record.objectives,
            "kkt_residual": record.kkt_residuals,
            "converged": record.converged,
        }
        for curve in self.study.curves[number : number + 1]:
            columns |= {"mean_loss": curve.mean_loss, "standard_error": curve.standard_error}
        return columns

    def _coef_columns(self, number: int) -> dict[str, np.ndarray]:
        return path_table(self.study.description, self.study.paths[number])

    def _for_display(self) -> Study:
        """Return the study to draw. Ridge has no other measure of size than degrees of freedom."""
        return self._with_cheap_freedom(path for path in self.study.paths if path.l1_ratio == 0)

    def _with_cheap_freedom(self, wanted: Iterable[PathRecord]) -> Study:
        known = self.study.description
        with suppress(ValueError):  # The data are gone, which matters only to one who asked.
            return self._with_freedom(path for path in wanted if freedom_cost(path, known) <= CHEAP)
        return self._with_freedom(())

    @property
    def _holds_gram(self) -> bool:
        """Whether the fit kept a Gram matrix, from which degrees of freedom follow without X."""
        return self._source is not None and self._source.problem.summary is not None

    @parallel.limit()
    def _with_freedom(self, wanted: Iterable[PathRecord] | None = None) -> Study:
        """Return the study with degrees of freedom on the `wanted` paths: by default, all."""
        known = self._freedom
        for path in self.study.paths if wanted is None else wanted:
            if path.degrees_of_freedom is None and path.l1_ratio not in known:
                purpose = "counting this path's degrees of freedom"
                source = require(self._source, purpose, reads_x=not self._holds_gram)
                with Progress(len(path.alphas), None) as progress:
                    known[path.l1_ratio] = degrees_of_freedom(source.problem, path, progress)
        paths = (
            replace(path, degrees_of_freedom=known.get(path.l1_ratio, path.degrees_of_freedom))
            for path in self.study.paths
        )
        return replace(self.study, paths=tuple(paths))
