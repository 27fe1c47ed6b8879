"""The model and the output on which a page opens."""

from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from enet_path import ratios
from enet_path.inputs import options
from enet_path.records import Description, Study, label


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


def address(study: Study, choice: Choice | None, output: object) -> str:
    """Write the model and the output to open on as static/sharing.js reads them."""
    fields = {
        "l1_ratio": choice and ratio_codes(study)[choice.path],
        "alpha": choice and choice.alpha,
        "output": None if output is None else _output_name(study.description, output),
    }
    return urlencode({name: value for name, value in fields.items() if value is not None})


def _output_name(about: Description, output: object) -> str:
    if not about.output_names:
        raise ValueError("output needs a fit with several classes or responses; this one has one")
    if label(output) not in about.output_names:
        offered = ", ".join(map(repr, about.output_names))
        raise ValueError(f"there is no {about.output_noun} {output!r}; this fit has {offered}")
    return label(output)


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
