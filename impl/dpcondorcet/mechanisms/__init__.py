"""From margins to interval weights. A mechanism is one module and one entry of MECHANISMS."""

from ..support.errors import InputError
from ..support.escaping import quote_text
from .base import Factors, Mechanism, ScoreMechanism
from .exp import Exp
from .lap import Lap
from .maximin import Maximin
from .permute_and_flip import PermuteAndFlip
from .rr import RandomizedResponse

__all__ = [
    "DEFAULT_BETA_MECHANISM",
    "DEFAULT_EPSILON_MECHANISM",
    "DEFAULT_SEATS_MECHANISM",
    "MECHANISMS",
    "SELECTION_MECHANISMS",
    "Factors",
    "Mechanism",
    "ScoreMechanism",
    "get_mechanism",
    "get_selection_mechanism",
]

MECHANISMS: dict[str, Mechanism] = {
    mechanism.name: mechanism
    for mechanism in (Exp(), Lap(), RandomizedResponse(), Maximin(), PermuteAndFlip())
}
SELECTION_MECHANISMS = {
    mechanism.selection_name: mechanism
    for mechanism in MECHANISMS.values()
    if isinstance(mechanism, ScoreMechanism)
}

DEFAULT_BETA_MECHANISM = Exp.name
DEFAULT_EPSILON_MECHANISM = PermuteAndFlip.name
DEFAULT_SEATS_MECHANISM = Maximin.name


def get_mechanism(name: object) -> Mechanism:
    if (mechanism := MECHANISMS.get(str(name).lower())) is None:
        raise _make_name_error(name, list(MECHANISMS))
    return mechanism


def get_selection_mechanism(name: object) -> ScoreMechanism:
    if (mechanism := SELECTION_MECHANISMS.get(str(name).lower())) is None:
        raise _make_name_error(name, list(SELECTION_MECHANISMS))
    return mechanism


def _make_name_error(name: object, valid_names: list[str]) -> InputError:
    return InputError(f"mechanism must be one of {', '.join(valid_names)}; got {quote_text(name)}")
