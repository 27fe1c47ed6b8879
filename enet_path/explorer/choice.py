"""The model on which a page opens."""

from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from enet_path import ratios
from enet_path.inputs import options
from enet_path.records import Study


class Choice(NamedTuple):
    """One of a study's paths and, unless the page is to suggest one, a penalty on it."""

    path: int
    alpha: float | None

    def solved_points(self, study: Study) -> list[tuple[int, int]]:
        """Return the (path, point) pairs on either side of `alpha`."""
        if self.alpha is None:
            return []
        alphas = study.paths[self.path].alphas
        below = int(np.count_nonzero(alphas > self.alpha))
        return [(self.path, point) for point in (below, below - 1) if 0 <= point < len(alphas)]

    def address(self, study: Study) -> str:
        """Write the choice as static/sharing.js reads it."""
        fields = {"l1_ratio": ratio_codes(study)[self.path], "alpha": self.alpha}
        return urlencode({name: value for name, value in fields.items() if value is not None})


def choose(study: Study, alpha: float | None, l1_ratio: float | str | None) -> Choice | None:
    """Check the user's request, if there is one."""
    if alpha is None and l1_ratio is None:
        return None
    fitted = [path.l1_ratio for path in study.paths]
    offered = ", ".join(ratio_codes(study))
    if l1_ratio is None:
        if len(fitted) > 1:
            raise ValueError(f"alpha needs an l1_ratio too, since this fit has several: {offered}")
        l1_ratio = fitted[0]
    if not isinstance(l1_ratio, str):
        l1_ratio = options.number(l1_ratio, "l1_ratio", 1)
    path = ratios.place(fitted, l1_ratio, study.response_scale)
    if path is None:
        raise ValueError(f"l1_ratio={l1_ratio!r} was not fitted; the ratios are {offered}")
    return Choice(path, None if alpha is None else options.number(alpha, "alpha"))


def ratio_codes(study: Study) -> list[str]:
    """Write each ratio as briefly as still finds its path: 0.3 for 0.30000000000000004."""
    fitted = [path.l1_ratio for path in study.paths]
    return [
        brief if ratios.place(fitted, float(brief), None) == path else repr(float(fitted[path]))
        for path, brief in enumerate(map(ratios.spell, fitted))
    ]
