"""What the harness may import beside the public API. It is not public API itself."""

from .election.summary import ReadSummary, SourceSummary
from .election.tally import IntegerMatrix
from .ingest.core.streams import InputFile
from .ingest.files import read_ballots, read_files
from .mechanisms import MECHANISMS, SELECTION_MECHANISMS, Factors, get_mechanism
from .mechanisms.permute_and_flip import PermuteAndFlip
from .sampling.bulk import BulkSampler
from .sampling.randomness import Seed, generate_word
from .sampling.table import (
    Table,
    ceil_log2,
    compute_theorem_bits,
    quantize_cdf,
)
from .sampling.weights import mix_with_uniform
from .selection.elections import find_winner
from .selection.laws import CommitteeLaw
from .selection.outcomes import count_outcomes
from .selection.parameters import DrawParameters, resolve_parameters
from .selection.planning import Scenario
from .selection.preconditions import check_privacy_preconditions
from .selection.scores import compute_selection_table
from .support.escaping import escape_text, quote_text, truncate_text
from .support.files import check_writable, write_atomically
from .support.progress import report_progress, show_progress, track_progress
from .support.rationals import (
    format_brief,
    format_exact,
    format_rounded,
    make_fraction,
    parse_positive,
)

__all__ = [
    "MECHANISMS",
    "SELECTION_MECHANISMS",
    "BulkSampler",
    "CommitteeLaw",
    "DrawParameters",
    "Factors",
    "InputFile",
    "IntegerMatrix",
    "PermuteAndFlip",
    "ReadSummary",
    "Scenario",
    "Seed",
    "SourceSummary",
    "Table",
    "ceil_log2",
    "check_privacy_preconditions",
    "check_writable",
    "compute_selection_table",
    "compute_theorem_bits",
    "count_outcomes",
    "escape_text",
    "find_winner",
    "format_brief",
    "format_exact",
    "format_rounded",
    "generate_word",
    "get_mechanism",
    "make_fraction",
    "mix_with_uniform",
    "parse_positive",
    "quantize_cdf",
    "quote_text",
    "read_ballots",
    "read_files",
    "report_progress",
    "resolve_parameters",
    "show_progress",
    "track_progress",
    "truncate_text",
    "write_atomically",
]
