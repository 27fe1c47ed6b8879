"""A result's link to its training data, which is never saved or pickled."""

from typing import Any, NamedTuple

import numpy as np

from .. import parallel
from ..inputs.data import read_data, read_rows
from ..inputs.tables import is_table
from ..progress import Progress
from ..records import Description, Study
from ..solver.paths import solve_at
from ..solver.problem import MAX_ITER, Problem, Settings, prepare
from ..solver.walk import Walk


class Source(NamedTuple):
    """The prepared data, and the settings to solve further points with."""

    problem: Problem
    settings: Settings

    def walk(self, l1_ratio: float) -> Walk:
        """Return a new walk on the data."""
        return Walk(self.problem, l1_ratio, self.settings._replace(max_features=None), Progress())


def require(source: Source | None, purpose: str) -> Source:
    """Return the source, if there is one and its X is still as it was."""
    if source is None:
        raise ValueError(
            f"{purpose} needs the training data, which a saved or pickled result does not hold; "
            "supply them with result.with_data(X, y)"
        )
    source.problem.require_unchanged()
    return source


@parallel.serial_blas()
def reattach(study: Study, X: Any, y: Any, sample_weight: Any, offset: Any) -> Source:
    """Prepare the data again, and check that they are the ones that the study was fitted to."""
    known: Description = study.description
    if is_table(X):
        X = read_rows(X, known).array
    data, _ = read_data(
        X,
        y,
        standardize=known.standardize,
        fit_intercept=known.fit_intercept,
        sample_weight=sample_weight,
        penalty_factor=known.penalty_factor,
        lower=known.lower,
        upper=known.upper,
        family=known.family,
        offset=offset,
        feature_names=known.given_names,
    )
    record, settings = study.paths[0], Settings(known.tol, MAX_ITER)
    source = Source(prepare(data, 1, settings)[0], settings)
    if np.allclose(source.problem.design.sds, known.feature_sds, rtol=1e-8, atol=0):
        again = solve_at(source.walk(record.l1_ratio), record, record.alphas[-1])
        slack = max(known.tol, 1e-8) * 100
        fits = abs(again.objectives[0] - record.objectives[-1]) <= slack * record.objectives[0]
        reach = abs(record.sparse_coefs[[-1]]) @ (
            abs(source.problem.design.means) + known.feature_sds
        )
        near = abs(again.intercepts[0] - record.intercepts[-1]) <= slack * (
            reach[0] + abs(record.intercepts[-1])
        )
        if (fits and near) or not record.converged[-1]:
            return source
    raise ValueError(
        "these are not the data that were fitted; give the same X and y, "
        "and the same sample_weight and offset if the fit had them"
    )
