"""Test vectors, for those who cannot run the gate: problems, bounds, and the faults they expose."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from dpcondorcet.toolkit import format_exact, track_progress
from dpcondorcet_reference import round_outward

from ..checks import CHECKS
from ..gate.cases import Case, adapt_case, run_case
from ..records.counterexamples import CheckId, JsonObject
from ..records.problems import Problem
from ..strategies.condorcet.builders import PAPER_MECHANISMS
from ..subjects import Subject
from ..targets import get_target
from . import FAULTS
from .witnesses import load_witnesses

_EXACT = r"^-?(0x[0-9a-fA-F]+|[0-9]+)(/(0x[0-9a-fA-F]+|[0-9]+))?$"
_GUARD_BITS = 64
# A longer witness is tried on its own fault only.
_MAX_SHARED_CASE_LENGTH = 1500


class Vector(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: int
    features: list[str]
    """What a sampler needs beyond the theorem: features, a mechanism, or the selection target."""
    exposes: Annotated[list[str], Meta(min_length=1)]
    """Faults that fail on this vector."""
    check: CheckId
    problem: JsonObject
    probability_bounds: list[
        Annotated[list[Annotated[str, Meta(pattern=_EXACT)]], Meta(min_length=2, max_length=2)]
    ]
    """Low and high bounds on each outcome's probability, at most 2^-(precision+60) apart."""
    neighbour: JsonObject | None = None
    earlier_problems: list[JsonObject] = field(default_factory=list)
    """To be sent to the same sampler first."""


class VectorFile(Struct):
    """Test vectors for samplers."""

    format: Literal[1]
    faults: dict[str, str]
    """The description of each fault."""
    vectors: list[Vector]


def build_vectors() -> VectorFile:
    # Several faults can have the same witness.
    cases: dict[object, tuple[Case, set[str]]] = {}
    for case, fault_ids in _list_cases():
        key = (case.check, *case.earlier_problems, *case.problems)
        cases.setdefault(key, (case, set()))[1].update(fault_ids)
    vectors: list[Vector] = []
    for case, candidates in track_progress(list(cases.values()), "Vectors"):
        if exposed := [name for name in FAULTS if name in candidates and _is_exposed(case, name)]:
            vectors.append(_build_vector(len(vectors) + 1, case, exposed))
    exposed_ids = {fault_id for vector in vectors for fault_id in vector.exposes}
    descriptions = {name: str(FAULTS[name].__doc__) for name in FAULTS if name in exposed_ids}
    return VectorFile(1, descriptions, vectors)


def _list_cases() -> Iterator[tuple[Case, list[str]]]:
    """Each witness, and small ones under each paper mechanism, with the faults to try on it."""
    for fault_id, case in load_witnesses().items():
        # A fault in the generator shows only in statistics, which a vector cannot hold.
        if CHECKS[case.check].is_statistical:
            continue
        problem = case.problems[-1]
        if len(str(case)) > _MAX_SHARED_CASE_LENGTH:
            yield case, [fault_id]
            continue
        yield case, list(FAULTS)
        if problem.mechanism in PAPER_MECHANISMS and not case.earlier_requests:
            for name in PAPER_MECHANISMS:
                problems = tuple(replace(each, mechanism=name) for each in case.problems)
                yield Case(case.check, problems), list(FAULTS)


def _is_exposed(case: Case, fault_id: str) -> bool:
    with Subject(FAULTS[fault_id]) as subject:
        is_supported = adapt_case(case, subject.start()) == case
        return is_supported and run_case(case, subject, alpha=0) is not None


def _list_requirements(problem: Problem) -> set[str]:
    target = get_target(problem)
    requirements = target.get_oracle(problem).get_features()
    if problem.mechanism not in PAPER_MECHANISMS:
        requirements.add(problem.mechanism)
    return requirements if hasattr(problem, "ballots") else {target.name, *requirements}


def _build_vector(vector_id: int, case: Case, exposed: list[str]) -> Vector:
    *neighbours, problem = case.problems
    bits = problem.precision + _GUARD_BITS
    distribution = get_target(problem).get_oracle(problem).compute_distribution(bits + 8)
    earlier_problems = list(dict.fromkeys(case.earlier_problems))
    requirements = map(_list_requirements, (*earlier_problems, problem))
    return Vector(
        id=vector_id,
        features=sorted(set().union(*requirements)),
        exposes=exposed,
        check=case.check,
        problem=problem.to_json(),
        probability_bounds=[
            [format_exact(Fraction(end, 1 << bits)) for end in round_outward(bounds, bits)]
            for bounds in distribution
        ],
        neighbour=neighbours[0].to_json() if neighbours else None,
        earlier_problems=[earlier.to_json() for earlier in earlier_problems],
    )
