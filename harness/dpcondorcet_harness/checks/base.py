"""The declaration of a check, and the context in which it runs."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from dpcondorcet_reference import Table

from ..records.findings import Findings
from ..records.hello import Hello
from ..records.problems import Problem
from ..subjects import Subject
from .bisection import recover_table
from .interfaces import ProblemDomain

TABLE = "table"
"""Stands in `Check.ops` for `law`, or for `draw` with a declared word size."""

# A sample may take as long as its requested size takes at this rate.
_DRAWS_PER_SECOND = 50_000


def has_exact_table(hello: Hello) -> bool:
    return "law" in hello.ops or ("draw" in hello.ops and hello.bits is not None)


@dataclass(frozen=True)
class Check:
    id: str
    claim: str
    run: Callable[..., bool]
    """Takes the context and `arity` problems. Raises ViolationError; False if not applicable."""
    ops: tuple[str, ...] = (TABLE,)
    features: tuple[str, ...] = ()
    """The subject needs those of these that its target defines."""
    arity: int = 1
    targets: tuple[str, ...] | None = None
    """None stands for every target."""
    is_statistical: bool = False
    is_optional: bool = False
    """Whether a run without this check has no gap, since few subjects have its op."""

    def is_supported(self, hello: Hello, target_features: Collection[str]) -> bool:
        ops = {*hello.ops, *[TABLE] * has_exact_table(hello)}
        return (
            (self.targets is None or hello.target in self.targets)
            and ops.issuperset(self.ops)
            and set(self.features).intersection(target_features) <= set(hello.features)
        )

    def list_sent_ops(self, hello: Hello) -> list[str]:
        table_op = "law" if "law" in hello.ops else "draw"
        return [table_op if op == TABLE else op for op in self.ops]


@dataclass
class CheckContext:
    """The subject during one case."""

    subject: Subject
    target: ProblemDomain
    alpha: float
    """The false-alarm probability that one statistical check may spend."""
    draws: int
    """The requested sample size of a statistical check."""
    findings: Findings = field(default_factory=Findings)
    last_problem: Problem | None = None
    """The problem whose table was requested last."""
    _tables: dict[Problem, Table] = field(default_factory=dict)

    def is_accepted(self, problem: Problem) -> bool:
        return self.target.is_accepted(problem, self.subject.hello)

    def get_table(self, problem: Problem) -> Table:
        if problem not in self._tables:
            self.last_problem = problem
            if "law" in self.subject.hello.ops:
                table = self.subject.request_table(problem)
            else:
                oracle, rng = self.target.get_oracle(problem), create_random(problem)
                table = recover_table(self.subject, problem, oracle, rng, self.findings)
            self._tables[problem] = table
        return self._tables[problem]

    def get_sample_size(self, problem: Problem) -> int:
        """`draws`, or fewer if the subject's measured rate would exceed the time budget."""
        seconds = self.draws / _DRAWS_PER_SECOND
        return self.subject.get_affordable_sample_size(problem, self.draws, seconds)


def create_random(problem: Problem) -> Random:
    """A check's choices are a function of its problem, so that a replay repeats them."""
    return Random(_get_digest(problem))


@lru_cache(maxsize=1 << 15)
def _get_digest(problem: Problem) -> str:
    return problem.compute_digest()
