"""Samplers with planted faults, which measure the gate's power, and correct ones beside them."""

# Importing a module registers its samplers.
from . import (  # noqa: F401
    arithmetic,
    caching,
    counting,
    draws,
    honest,
    mechanisms,
    privacy,
    selection,
    tables,
)
from .registry import FAULTS, HONEST

__all__ = ["FAULTS", "HONEST"]
