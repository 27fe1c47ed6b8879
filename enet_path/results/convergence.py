"""The warning that some points are not certified."""

from collections.abc import Iterable
from contextvars import ContextVar

from enet_path.records import PathRecord
from enet_path.runtime.warn import warn


class ConvergenceWarning(UserWarning):
    """Some points did not reach the tolerance. They are flagged in `converged`."""


# The estimators use a subclass, which scikit-learn's filter catches too.
convergence_category = ContextVar("convergence_category", default=ConvergenceWarning)


def warn_unconverged(paths: Iterable[PathRecord], others: Iterable[float] = ()) -> None:
    """Give one warning that names the paths' unconverged alphas and any others, if any."""
    alphas = [alpha for path in paths for alpha in path.alphas[~path.converged].tolist()]
    if alphas := [*alphas, *others]:
        distinct = sorted(set(alphas), reverse=True)
        shown = ", ".join(f"{alpha:.4g}" for alpha in distinct[:8])
        more = f" and {len(distinct) - 8} more" if len(distinct) > 8 else ""
        message = f"no convergence at alpha = {shown}{more}; raise max_iter or tol"
        warn(convergence_category.get()(message))
