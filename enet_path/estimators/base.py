"""What all the estimators share: checking inputs, calling the engine and predicting."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

import enet_path
from enet_path.inputs.tables import is_table
from enet_path.results.prediction import predict

SPARSE_FORMATS = ("csc", "csr", "coo")


class PenalizedModel(BaseEstimator):
    """A linear model at one penalty. Subclasses set these attributes as their parameters."""

    _family: ClassVar[str]
    # The engine finds NaN and inf itself, and a pass of their own would slow a single fit.
    _array_checks: ClassVar[dict[str, Any]] = {"ensure_all_finite": False}
    l1_ratio: Any
    fit_intercept: bool
    standardize: bool
    positive: bool
    penalty_factor: Any
    tol: float
    max_iter: int

    coef_: np.ndarray
    intercept_: Any
    n_iter_: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments unchanged, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _check_training_data(self, X: Any, y: Any, **checks: bool) -> tuple[Any, np.ndarray]:
        """Check as scikit-learn does, but leave a table with named columns to the engine."""
        y = validate_data(self, y=y, y_numeric=not is_classifier(self), **checks)
        if is_table(X):
            validate_data(self, X, skip_check_array=True)
            if hasattr(self, "feature_names_in_"):
                return X, y
        return validate_data(self, X, accept_sparse=SPARSE_FORMATS, **self._array_checks), y

    def _options(self, **vectors: Any) -> dict[str, Any]:
        return {
            "family": self._family,
            "l1_ratio": self.l1_ratio,
            "fit_intercept": self.fit_intercept,
            "standardize": self.standardize,
            "penalty_factor": self.penalty_factor,
            "lower": 0.0 if self.positive else None,
            "tol": self.tol,
            "max_iter": self.max_iter,
            "progress": False,
            **vectors,
        }

    def _solve(self, X: Any, y: Any, alpha: float, start: Any, **vectors: Any) -> Any:
        """Return a path of one point."""
        return enet_path.fit_path(X, y, alphas=[alpha], start=start, **self._options(**vectors))

    def _warm_start(self) -> np.ndarray | None:
        """Return the last coefficients, a row for each response, if the next fit is to use them."""
        wanted = getattr(self, "warm_start", False) and hasattr(self, "coef_")
        return np.atleast_2d(self.coef_) if wanted else None

    def _adopt(self, path: Any, point: int = 0) -> None:
        """Take the fitted attributes from one point of a path."""
        self._description = path.study.description
        self.coef_ = path.sparse_coefs[[point]].toarray()[0]
        self.intercept_ = path.intercepts[point]
        self.n_iter_ = int(path.n_iter[point]) + 1  # The last round only certifies.
        self.kkt_residual_ = path.kkt_residuals[point]
        if is_classifier(self):
            self.coef_, self.intercept_ = self.coef_[np.newaxis], np.array([self.intercept_])

    @property
    def feature_names_(self) -> np.ndarray:
        """The name of each coefficient. A categorical column has one for each level."""
        return np.array(self._description.feature_names, dtype=object)

    def _linear_predictor(self, X: Any, offset: Any = None) -> np.ndarray:
        check_is_fitted(self)
        if self._description.columns is None or not is_table(X):
            if any(column.levels for column in self._description.columns or ()):
                raise TypeError(
                    "X must be a table, since the training data had categorical columns"
                )
            X = validate_data(self, X, accept_sparse=SPARSE_FORMATS, reset=False)
        # From the attributes, because scikit-learn's users sometimes edit them.
        coefs = sparse.csr_array(np.atleast_2d(self.coef_))
        intercepts = np.full(coefs.shape[0], self.intercept_)
        predictor = predict(self._description, coefs, intercepts, X, "linear", offset)
        return predictor if coefs.shape[0] > 1 else predictor[:, 0]


class CrossValidatedModel(PenalizedModel):
    """A linear model at the penalty that cross-validation chooses."""

    _array_checks: ClassVar[dict[str, Any]] = {"ensure_min_samples": 2}
    alphas: Any
    eps: float | None
    cv: Any
    rule: str
    n_jobs: int | None

    def _cross_validate(self, X: Any, y: Any, **options: Any) -> np.ndarray:
        """Fit and choose; return the losses, with shape (ratios, alphas, folds) squeezed."""
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}")
        counted = np.ndim(self.alphas) == 0
        grid = {"n_alphas": self.alphas, "alpha_min_ratio": self.eps}
        options = self._options() | (grid if counted else {"alphas": self.alphas}) | options
        options["l1_ratio"] = np.atleast_1d(self.l1_ratio).tolist()
        self.result_ = enet_path.cross_validate(X, y, n_jobs=self.n_jobs, **options)
        study = self.result_.study
        chosen, point = self._choose()
        self.l1_ratio_ = study.paths[chosen].l1_ratio
        self.path_ = self.result_[self.l1_ratio_].path
        self.alpha_ = self.path_.alphas[point]
        self._adopt(self.path_, point)
        self.alphas_ = _stack([path.alphas for path in study.paths[: None if counted else 1]])
        return _stack([curve.fold_losses.T for curve in study.curves])

    def _choose(self) -> tuple[int, int]:
        return self.result_.study.choice(self.rule)


def _stack(arrays: list[np.ndarray]) -> np.ndarray:
    """Stack one array for each ratio. Where a grid is shorter than the others, NaN follows."""
    stacked = np.full((len(arrays), *max(array.shape for array in arrays)), np.nan)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked if len(arrays) > 1 else stacked[0]
