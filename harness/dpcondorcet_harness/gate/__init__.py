"""Run the gate on a subject."""

from .runner import Settings, gate

__all__ = ["Settings", "gate"]
