"""Permute-and-flip (McKenna and Sheldon, 2020), with maximin's exponents and sensitivity."""

from ..scores import enclose_permute_and_flip
from .maximin import Maximin


class PermuteAndFlip(Maximin):
    name = "permute-and-flip"
    supports_seats = False
    enclose_from_losses = staticmethod(enclose_permute_and_flip)
