"""Response families, one to a file. None of them sees X."""

from enet_path.families.base import Family
from enet_path.families.binomial import Binomial
from enet_path.families.cox import Cox
from enet_path.families.gamma import Gamma
from enet_path.families.gaussian import Gaussian
from enet_path.families.multinomial import Multinomial
from enet_path.families.negative_binomial import NegativeBinomial
from enet_path.families.poisson import Poisson
from enet_path.families.tweedie import Tweedie

__all__ = [
    "FAMILIES",
    "Binomial",
    "Cox",
    "Family",
    "Gamma",
    "Gaussian",
    "Multinomial",
    "NegativeBinomial",
    "Poisson",
    "Tweedie",
    "as_family",
]

FAMILIES: dict[str, type[Family]] = {
    kind.name: kind
    for kind in (Gaussian, Binomial, Multinomial, Poisson, NegativeBinomial, Gamma, Tweedie, Cox)
}


def as_family(family: str | Family) -> Family:
    """Return the family that a name stands for, or the object that was given."""
    if isinstance(family, Family):
        return family
    if isinstance(family, str) and family in FAMILIES:
        return FAMILIES[family]()
    objects = "" if isinstance(family, str) else ", or an object from enet_path.families"
    names = ", ".join(map(repr, FAMILIES))
    raise ValueError(f"family must be one of {names}{objects}, not {family!r}")
