"""The interface of a target: oracle, neighbour relation, coverage and plan."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..checks.interfaces import Oracle
from ..records.hello import Hello
from ..records.problems import Number, Problem, parse_number
from ..strategies.examples import Example
from ..strategies.parameters import FLOAT64_MAGNITUDE
from .regions import Region
from .tasks import Task


@dataclass(frozen=True)
class Target:
    name: str
    problem_type: type[Problem]
    features: tuple[str, ...]
    mechanisms: tuple[str, ...]
    get_default_mechanisms: Callable[[Collection[str]], Sequence[str]]
    """From its features, the mechanisms of a subject that declares none."""
    build_oracle: Callable[[Any], Oracle]
    """The oracle also defines the neighbour relation."""
    list_regions: Callable[[Any, Any], Iterable[str]]
    """The regions that a problem lies in, given the problem sent before it, if any."""
    list_required_regions: Callable[[str], Iterable[Region]]
    """For one mechanism."""
    build_tasks: Callable[[str, Sequence[str], bool], Iterator[Task]]
    """For one mechanism, given all that the subject offers and whether the run is deep."""

    def get_oracle(self, problem: Problem) -> Oracle:
        return self.build_oracle(problem)

    def get_mechanisms(self, hello: Hello) -> tuple[str, ...]:
        offered = hello.mechanisms
        if offered is None:
            offered = tuple(self.get_default_mechanisms(hello.features))
        return tuple(name for name in self.mechanisms if name in offered)

    def is_accepted(self, problem: Problem, hello: Hello) -> bool:
        """Whether `problem` is within the subject's features, mechanisms and limits."""
        if not isinstance(problem, self.problem_type):
            return False
        limits, oracle = hello.limits, self.get_oracle(problem)
        return (
            problem.mechanism in self.get_mechanisms(hello)
            and oracle.get_features() <= set(hello.features)
            and problem.precision <= (limits.max_precision or problem.precision)
            and problem.candidate_count <= (limits.max_candidates or problem.candidate_count)
            and (limits.numbers is None or all(map(is_float64, set(oracle.list_numbers()))))
        )

    def is_example_accepted(self, example: Example, hello: Hello) -> bool:
        problems = (*example.earlier_problems, *example.problems)
        return all(self.is_accepted(problem, hello) for problem in problems)


def is_float64(number: Number) -> bool:
    value = abs(parse_number(number))
    is_in_range = 1 <= value * FLOAT64_MAGNITUDE <= FLOAT64_MAGNITUDE**2
    return value == 0 or (is_in_range and float(value) == value)
