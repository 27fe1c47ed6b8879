"""Where features lie along an axis: at the numbers in their names, or else in column order."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from enet_path import wording
from enet_path.records import Description, Floats, Indices

# A name's last number. A hyphen after a letter or digit, as in "lag-3", is not a minus sign.
NUMBERED = re.compile(r"(.*?)((?:(?<![^\W_])-)?\d+(?:\.\d+)?)(\D*)", re.ASCII | re.DOTALL)
# Names give the axis if this share of them are alike but for their numbers.
MOST = 0.75


@dataclass(frozen=True, eq=False)
class Places:
    """The features that lie on an axis, in increasing order of coordinate, and the axis's label."""

    features: Indices
    coordinates: Floats
    label: str

    @classmethod
    def of(cls, description: Description) -> "Places":
        """Read names such as "900 nm" or "lag_3" if their numbers rise or fall with the columns."""
        p = description.n_features
        matches = [NUMBERED.fullmatch(name) for name in description.given_names or ()]
        patterns = [match and match.group(1, 3) for match in matches]
        for pattern, count in Counter(filter(None, patterns)).most_common(1):
            features = np.flatnonzero([each == pattern for each in patterns])
            numbers = np.array([float(match[2]) for j in features if (match := matches[j])])
            steps = np.diff(numbers)
            if count >= max(MOST * p, 2) and ((steps > 0).all() or (steps < 0).all()):
                order = np.argsort(numbers)
                return cls(features[order], numbers[order], _axis_label(*pattern))
        return cls(np.arange(p), np.arange(float(p)), "column position")

    @property
    def step(self) -> float:
        """The usual distance between neighbours."""
        return float(np.median(np.diff(self.coordinates))) if len(self.features) > 1 else 1.0

    def cells(self, most: int) -> tuple[Floats, Indices]:
        """Divide the axis evenly into at most so many cells, none finer than the features.

        Return the cells' edges, and the cell of each feature.
        """
        first, last, step = self.coordinates[0], self.coordinates[-1], self.step
        width = step * np.ceil((last - first + step) / step / most)
        cells = ((self.coordinates - first + step / 2) / width).astype(np.intp)
        return first - step / 2 + width * np.arange(cells[-1] + 2), cells


def _axis_label(prefix: str, suffix: str) -> str:
    words = " ".join(filter(None, [part.strip(" _.-=:()[]") for part in (prefix, suffix)]))
    # A lone letter in front, as in "V12", is only there to make a name of a number.
    is_unit = len(words) > 1 or bool(words and suffix)
    return f"position ({wording.shorten(words, 30)})" if is_unit else "position"
