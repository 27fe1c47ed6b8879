"""What all the estimators share: checking inputs, calling the engine and predicting."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn import exceptions
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

import enet_path
from enet_path.families import Family
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.arrays import as_offset
from enet_path.inputs.columns import listing
from enet_path.inputs.levels import UNSEEN_RULES
from enet_path.inputs.tables import is_table
from enet_path.results.convergence import convergence_category
from enet_path.results.prediction import predict
from enet_path.runtime import parallel

SPARSE_FORMATS = ("csc", "csr", "coo")


class ConvergenceWarning(enet_path.ConvergenceWarning, exceptions.ConvergenceWarning):
    """Caught by a filter for either package's warning."""


class PenalizedModel(BaseEstimator):
    """A linear model at one penalty. Subclasses set these attributes as their parameters."""

    _least_rows: ClassVar[int] = 1
    l1_ratio: Any
    fit_intercept: bool
    standardize: bool
    positive: bool
    penalty_factor: Any
    feature_groups: Any
    adaptive: bool
    impute: bool
    unseen: str
    tol: float
    max_iter: int
    n_jobs: int | None

    coef_: np.ndarray
    intercept_: Any
    l1_ratio_: Any
    n_iter_: Any

    @property
    def _family(self) -> str | Family:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = bool(self.impute)
        return tags

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments unchanged, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _check_training_data(self, X: Any, y: Any, **vectors: Any) -> tuple[Any, np.ndarray]:
        """Check as scikit-learn does, but leave a table with named columns to the engine."""
        require_aligned(X=X, y=y, **vectors)
        if self.unseen not in UNSEEN_RULES:
            raise ValueError(f"unseen must be one of {listing(UNSEEN_RULES)}, not {self.unseen!r}")
        X, y = _collected(X), self._check_response(y)
        if _has_named_columns(X):
            return validate_data(self, X, skip_check_array=True), y
        # The engine finds NaN and inf itself, and a pass of their own would slow a single fit.
        checks = {"ensure_all_finite": False, "ensure_min_samples": self._least_rows}
        return validate_data(self, X, accept_sparse=SPARSE_FORMATS, **checks), y

    def _check_response(self, y: Any) -> np.ndarray:
        several = self.__sklearn_tags__().target_tags.multi_output
        return validate_data(self, y=y, y_numeric=not is_classifier(self), multi_output=several)

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """Set the threads and the warnings for the engine's calls."""
        token = convergence_category.set(ConvergenceWarning)
        try:
            with parallel.limit(self.n_jobs):
                yield
        finally:
            convergence_category.reset(token)

    def _options(self) -> dict[str, Any]:
        """Return the parameters in the engine's terms."""
        return {
            "family": self._family,
            "l1_ratio": self.l1_ratio,
            "fit_intercept": self.fit_intercept,
            "standardize": self.standardize,
            "penalty_factor": self.penalty_factor,
            "feature_groups": self.feature_groups,
            "lower": 0.0 if self.positive else None,
            "adaptive": self.adaptive,
            "impute": self.impute,
            "tol": self.tol,
            "max_iter": self.max_iter,
            "progress": False,
        }

    def _fit_at(self, X: Any, y: Any, alpha: float, start: Any, **vectors: Any) -> None:
        """Solve at one penalty from any `start`, a row for each output, and adopt the solution."""
        if start is not None and len(start) == 1:
            start = start[0]
        path = enet_path.fit_path(X, y, alphas=[alpha], start=start, **self._options(), **vectors)
        self._adopt(path)
        if start is not None and not path.n_iter[0]:
            self.n_iter_ = 0  # As in scikit-learn, when a warm start is already the solution.

    def _warm_start(self) -> np.ndarray | None:
        """Return the last coefficients, a row for each output, if the next fit is to use them."""
        wanted = getattr(self, "warm_start", False) and hasattr(self, "coef_")
        return np.atleast_2d(self.coef_) if wanted else None

    def _adopt(self, path: Any, point: int = 0) -> None:
        """Take the fitted attributes from one point of a path."""
        self._description = path.study.description
        self._take(path.at(path.alphas[point]))
        self.l1_ratio_ = path.l1_ratio
        self.n_iter_ = int(path.n_iter[point]) + 1  # The last round only certifies.
        self.kkt_residual_ = path.kkt_residuals[point]

    def _take(self, model: enet_path.Model) -> None:
        """Take all that prediction needs from a model."""
        self.coef_, self.intercept_ = model.coef.copy(), np.array(model.intercept)[()]

    @property
    def feature_names_(self) -> np.ndarray:
        """The name of each coefficient. A categorical column may have several."""
        return np.array(self._description.feature_names, dtype=object)

    def _linear_predictor(self, X: Any, offset: Any = None) -> np.ndarray:
        """Predict from `coef_` and `intercept_`, which scikit-learn's users may set by hand."""
        check_is_fitted(self)
        require_aligned(X=X, offset=offset)
        coefs, about = np.atleast_2d(self.coef_), getattr(self, "_description", None)
        intercepts = np.full(len(coefs), self.intercept_, np.float64)
        if about and coefs.shape[1] != about.n_features:
            raise ValueError(
                f"coef_ has {coefs.shape[1]:,} entries for {about.n_features:,} features"
            )
        X = self._rows(X)
        with parallel.limit(self.n_jobs):
            if about:
                # The rows of coef_ are the outputs of one model, or else separate models.
                intercepts = intercepts.reshape(-1, *about.output_shape)
                used = sparse.csr_array(coefs.reshape(len(intercepts), -1), dtype=np.float64)
                linear = predict(about, used, intercepts, X, "linear", offset, self.unseen)
                linear = linear.reshape(-1, len(coefs))
            else:
                linear = X @ coefs.T + intercepts
                linear += 0 if offset is None else as_offset(offset, len(linear))[:, np.newaxis]
        return linear if len(coefs) > 1 else linear[:, 0]

    def _rows(self, X: Any) -> Any:
        """Return new rows: a table to match by name, or else checked as scikit-learn does."""
        X, columns = _collected(X), hasattr(self, "_description") and self._description.columns
        if columns and _has_named_columns(X):
            return X
        if columns and any(column.levels for column in columns.encoded.values()):
            raise TypeError(
                "X must be a table with named columns, since the training data had categorical ones"
            )
        finite = "allow-nan" if self.impute else True
        return validate_data(
            self, X, accept_sparse=SPARSE_FORMATS, ensure_all_finite=finite, reset=False
        )


def without_data(result: Any) -> Any:
    """Return a result or a model as a pickle would hold it: with any baseline hazard, but no X."""
    rebuild, parts = result.__reduce__()
    return rebuild(*parts)


def _collected(X: Any) -> Any:
    """Return a lazy table's rows, which scikit-learn's checks and splitters need."""
    return X.collect() if is_table(X) and hasattr(type(X), "collect") else X


def _has_named_columns(X: Any) -> bool:
    """Tell whether X is a table with names, which for scikit-learn must all be text."""
    if not is_table(X):
        return False
    names = X.column_names if hasattr(type(X), "column_names") else X.columns  # Arrow, or another.
    return len(names) > 0 and all(isinstance(name, str) for name in names)
