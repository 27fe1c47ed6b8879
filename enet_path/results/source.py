"""A result's link to its training data, which is never saved or pickled."""

from typing import Any, NamedTuple

import numpy as np

from enet_path.design.imputed import with_gaps
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.data import read_data
from enet_path.inputs.rows import read_rows
from enet_path.records import Description, Study
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import solve_at
from enet_path.solver.preparation import prepare
from enet_path.solver.problem import MAX_ITER, Problem, Settings
from enet_path.solver.walk import Walk


class Source(NamedTuple):
    """The prepared data, and the settings to solve further points with."""

    problem: Problem
    settings: Settings

    def walk(self, l1_ratio: float) -> Walk:
        """Return a new walk on the data."""
        return Walk(self.problem, l1_ratio, self.settings._replace(max_features=None), Progress())


def require(source: Source | None, purpose: str, *, reads_x: bool = True) -> Source:
    """Return the source, if there is one and any X that is to be read is still as it was."""
    if source is None:
        raise ValueError(
            f"{purpose} needs the training data, which a saved or pickled result does not hold; "
            "supply them with result.with_data(X, y)"
        )
    if reads_x:
        source.problem.require_unchanged()
    return source


def require_strata(known: Description, strata: Any) -> None:
    """Raise an error unless rows come with strata exactly if the fit had them."""
    if known.strata and strata is None:
        raise ValueError("the fit had strata, so give strata= for these rows too")
    if strata is not None and not known.strata:
        raise ValueError("the fit had no strata, so give none for these rows")


def reattach(study: Study, X: Any, y: Any, sample_weight: Any, offset: Any, strata: Any) -> Source:
    """Prepare the data again, and check that they are the ones that the study was fitted to."""
    known = study.description
    require_aligned(X=X, y=y, sample_weight=sample_weight, offset=offset, strata=strata)
    require_strata(known, strata)
    data, labels = read_data(
        with_gaps(read_rows(X, known)).array,
        y,
        standardize=known.standardize,
        fit_intercept=known.fit_intercept,
        sample_weight=sample_weight,
        penalty_factor=known.penalty_factor,
        lower=known.lower,
        upper=known.upper,
        family=known.distribution,
        offset=offset,
        feature_names=known.given_names,
        impute=known.fill_values is not None,
        feature_groups=known.feature_groups,
        joint=known.joint,
        strata=strata,
        classes=known.classes,
        outputs=known.output_names,
    )
    settings = Settings(known.tol, MAX_ITER)
    source = Source(prepare(data, 1, settings)[0], settings)
    is_alike = (data.n_outputs, labels.strata) == (known.n_outputs, known.strata)
    if not (is_alike and _reproduces(source, study)):
        raise ValueError(
            "these are not the data that were fitted; give the same X and y, "
            "and the same sample_weight, offset and strata if the fit had them"
        )
    return source


def _reproduces(source: Source, study: Study) -> bool:
    """Tell whether the columns have the same spread, and the last certified point is as it was."""
    design, sds, record = source.problem.design, study.description.feature_sds, study.paths[0]
    if not np.allclose(design.sds, sds, rtol=1e-8, atol=0):
        return False
    if not record.converged.any():
        return True
    point = int(np.flatnonzero(record.converged)[-1])
    again = solve_at(source.walk(record.l1_ratio), record, record.alphas[point])
    slack = 10 * max(study.description.tol, 1e-8)
    features, coefs = record.active_features(point)
    objective, intercept = record.objectives[point], record.intercepts[point]
    reach = abs(coefs) @ (abs(design.means) + sds)[features] + abs(intercept)
    return bool(
        abs(again.objectives[0] - objective) <= slack * abs(objective)
        and np.all(abs(again.intercepts[0] - intercept) <= 10 * slack * reach)
    )
