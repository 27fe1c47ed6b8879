"""What the four estimators with namesakes in scikit-learn share."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import RegressorMixin

from enet_path.estimators.base import PenalizedModel
from enet_path.inputs.arrays import as_weights
from enet_path.inputs.rows import read_rows
from enet_path.solver.paths import linear_predictors


class LeastSquares(RegressorMixin, PenalizedModel):
    """Prediction and scikit-learn's extra attributes for a Gaussian response."""

    _family = "gaussian"
    dual_gap_: Any

    def predict(self, X: Any) -> np.ndarray:
        """Predict the response for each row of an array, a sparse matrix or a table."""
        return self._linear_predictor(X)

    @property
    def sparse_coef_(self) -> sparse.csr_matrix:
        """`coef_` as a sparse matrix."""
        return sparse.csr_matrix(np.atleast_2d(self.coef_))

    def _options(self, **vectors: Any) -> dict[str, Any]:
        # scikit-learn's default tolerance, 1e-4, stands for the engine's default, 1e-6.
        return super()._options(**vectors) | {"tol": self.tol / 100}

    def _duality_gap(self, X: Any, y: Any, weights: Any, alpha: float, l1_ratio: float) -> float:
        """Bound how far the objective is above its minimum, from the residual as dual point."""
        about = self._description
        matrix, weights = read_rows(X, about), as_weights(weights, len(y))
        coefs, intercepts = sparse.csr_array(self.coef_[np.newaxis]), np.array([self.intercept_])
        residual = y - linear_predictors(matrix, np.arange(len(y)), coefs, intercepts)[0]
        scales = about.feature_sds if about.standardize else np.ones(about.n_features)
        # Unpenalised features have no slope at the solution, and excluded ones no freedom.
        strengths = alpha * np.where(np.isfinite(about.penalty_factor), about.penalty_factor, 0)
        penalised = (strengths > 0) & (scales > 0)
        slope = matrix.correlate(np.array([weights * residual]))[0, penalised] / scales[penalised]
        coef, strengths = (self.coef_ * scales)[penalised], strengths[penalised]
        l1, l2 = strengths * l1_ratio, strengths * (1 - l1_ratio)
        pull = slope if self.positive else np.abs(slope)
        if l1_ratio < 1:
            shrink, conjugate = 1.0, np.sum(np.maximum(pull - l1, 0) ** 2 / (2 * l2))
        else:
            shrink, conjugate = 1 / np.max(pull / l1, initial=1), 0.0
        penalty = l1 @ np.abs(coef) + l2 @ coef**2 / 2
        misfit = (1 - shrink) ** 2 * (weights @ residual**2) / 2
        return max(float(misfit + penalty + conjugate - shrink * slope @ coef), 0.0)
