"""Response families, one to a file. None of them sees X."""

from enet_path.families.base import Family
from enet_path.families.binomial import Binomial
from enet_path.families.gaussian import Gaussian
from enet_path.families.poisson import Poisson

__all__ = ["FAMILIES", "Binomial", "Family", "Gaussian", "Poisson"]

FAMILIES: dict[str, Family] = {kind.name: kind() for kind in (Gaussian, Binomial, Poisson)}
