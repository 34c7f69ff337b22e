"""The registry. A mechanism is one file in this package and one entry below."""

from .base import Mechanism
from .exp import Exp
from .lap import Lap
from .maximin import Maximin
from .permute_and_flip import PermuteAndFlip
from .rr import RandomizedResponse

__all__ = ["MECHANISMS", "Mechanism", "get_mechanism"]

MECHANISMS: dict[str, Mechanism] = {
    mechanism.name: mechanism
    for mechanism in (Exp(), Lap(), RandomizedResponse(), Maximin(), PermuteAndFlip())
}


def get_mechanism(name: str) -> Mechanism:
    if name not in MECHANISMS:
        raise ValueError(f"mechanism must be one of {', '.join(MECHANISMS)}; got {name!r}")
    return MECHANISMS[name]
