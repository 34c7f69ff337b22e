"""The reference: the definitions in exact and interval arithmetic, and the certificate verifier.

It imports only mpmath and the standard library, and shares no code with the sampler. The names
below are all that the harness may import.
"""

import sys

try:
    import mpmath  # noqa: F401
except ImportError:
    # `python -m` imports this file first. An uncaught error would exit 1, which means "false".
    if sys.argv[:1] != ["-m"]:
        raise
    print("Error: the verifier requires mpmath; install it with pip.", file=sys.stderr)
    raise SystemExit(3) from None

from .commitment import (
    SALT_BYTES,
    build_public_record,
    compute_commitment,
    normalize_entropy,
    parse_entropy_format,
)
from .model.bounds import Bounds, ceil_log2, make_dyadic, round_outward
from .model.distance import (
    MIN_PRECISION_CAP,
    check_precision,
    compute_total_variation,
    is_at_most,
    iter_precisions,
)
from .model.distribution import compute_distribution, compute_outcome_distribution
from .model.election import Election
from .model.exp import enclose_exp_minus
from .model.mechanisms import MECHANISMS, Mechanism, get_mechanism
from .model.outcomes import Outcome, OutcomeSpace
from .model.privacy import compute_floor_deviation, compute_floor_terms, is_ratio_within
from .model.problem import Problem
from .model.recount import Ranks, count_ballots
from .model.selection import SELECTION_MECHANISMS, SelectionProblem, compute_selection_distribution
from .model.table import Table, select_outcome
from .parsing.certificate import (
    CERTIFICATE_FORMAT,
    Certificate,
    compute_resolution,
    parse_certificate,
)
from .parsing.documents import MAX_FILE_BYTES, load_document
from .parsing.numbers import MalformedInputError, parse_number, parse_positive, parse_ratio
from .parsing.problem import (
    parse_candidates,
    parse_parameters,
    parse_problem,
    parse_selection_problem,
)
from .statement import (
    DRAW_DESCRIPTIONS,
    LOW_PRECISION,
    build_statement,
    describe_privacy,
    describe_reading,
    describe_voters,
    format_flag,
    format_statement,
    get_winners,
)
from .theorem import InequalityLog, approximate_exp_minus, compute_theorem_table
from .verifier import Claim, Verification, verify_certificate, verify_exact_claims

__all__ = [
    "CERTIFICATE_FORMAT",
    "DRAW_DESCRIPTIONS",
    "LOW_PRECISION",
    "MAX_FILE_BYTES",
    "MECHANISMS",
    "MIN_PRECISION_CAP",
    "SALT_BYTES",
    "SELECTION_MECHANISMS",
    "Bounds",
    "Certificate",
    "Claim",
    "Election",
    "InequalityLog",
    "MalformedInputError",
    "Mechanism",
    "Outcome",
    "OutcomeSpace",
    "Problem",
    "Ranks",
    "SelectionProblem",
    "Table",
    "Verification",
    "approximate_exp_minus",
    "build_public_record",
    "build_statement",
    "ceil_log2",
    "check_precision",
    "compute_commitment",
    "compute_distribution",
    "compute_floor_deviation",
    "compute_floor_terms",
    "compute_outcome_distribution",
    "compute_resolution",
    "compute_selection_distribution",
    "compute_theorem_table",
    "compute_total_variation",
    "count_ballots",
    "describe_privacy",
    "describe_reading",
    "describe_voters",
    "enclose_exp_minus",
    "format_flag",
    "format_statement",
    "get_mechanism",
    "get_winners",
    "is_at_most",
    "is_ratio_within",
    "iter_precisions",
    "load_document",
    "make_dyadic",
    "normalize_entropy",
    "parse_candidates",
    "parse_certificate",
    "parse_entropy_format",
    "parse_number",
    "parse_parameters",
    "parse_positive",
    "parse_problem",
    "parse_ratio",
    "parse_selection_problem",
    "round_outward",
    "select_outcome",
    "verify_certificate",
    "verify_exact_claims",
]
