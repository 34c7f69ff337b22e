"""Differentially private Condorcet voting, exact to the last bit."""

from .election.tally import Tally
from .ingest import tally
from .selection.elections import draw, law
from .selection.laws import Law
from .selection.scores import select
from .support.errors import InputError

__all__ = ["InputError", "Law", "Tally", "draw", "law", "select", "tally"]
