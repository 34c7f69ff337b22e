"""The protocol client and its transports."""

from .client import Subject
from .python_object import serve

__all__ = ["Subject", "serve"]
