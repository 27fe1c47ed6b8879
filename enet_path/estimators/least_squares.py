"""What the estimators with namesakes in scikit-learn share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import RegressorMixin

from enet_path import ratios
from enet_path.estimators.base import PenalizedModel
from enet_path.estimators.duality import duality_gaps
from enet_path.inputs.alignment import require_aligned


class LeastSquares(RegressorMixin, PenalizedModel):
    """Prediction and scikit-learn's extra attributes for a Gaussian response."""

    _family = "gaussian"
    dual_gap_: Any

    def predict(self, X: Any) -> np.ndarray:
        """Predict the response for each row of an array, a sparse matrix or a table."""
        return self._linear_predictor(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R², the share of the variance of y that is explained."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)

    @property
    def sparse_coef_(self) -> sparse.csr_matrix:
        """`coef_` as a sparse matrix."""
        return sparse.csr_matrix(np.atleast_2d(self.coef_))

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        with super()._fitting(), ratios.unquestioned():
            yield

    def _options(self) -> dict[str, Any]:
        # scikit-learn's default tolerance, 1e-4, stands for the engine's default, 1e-6.
        return super()._options() | {"tol": self.tol / 100}

    def _duality_gap(self, X: Any, y: Any, weights: Any, alpha: float) -> float:
        (gap,) = duality_gaps(
            self._description,
            X,
            y,
            weights,
            coefs=np.array([self.coef_]),
            intercepts=np.array([self.intercept_]),
            alphas=np.array([alpha]),
            l1_ratio=self.l1_ratio_,
        )
        return float(gap)
