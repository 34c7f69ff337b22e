"""What a family of problems generates, and the decorator that defines a family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from hypothesis import strategies as st

from ..records.problems import Problem
from .parameters import CaseParameters, ParameterRange, draw_parameters


@dataclass(frozen=True)
class Example:
    problem: Problem
    neighbour: Problem | None = None
    earlier_problems: tuple[Problem, ...] = ()
    """Sent first, to expose state that the subject keeps between requests."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The arguments of a check."""
        return (self.problem,) if self.neighbour is None else (self.neighbour, self.problem)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Hypothesis prints each failing example, and warns if that is long."""
        printer.text("Example(...)")


Composite: TypeAlias = Callable[[CaseParameters], st.SearchStrategy[Problem | Example]]


@dataclass(frozen=True)
class Family:
    """A composite strategy that is targeted at one kind of fault."""

    composite: Composite
    minimum_m: int = 2

    @property
    def name(self) -> str:
        return self.composite.__name__

    def draw_parameters(self, draw: st.DrawFn, bounds: ParameterRange) -> CaseParameters:
        return draw_parameters(draw, bounds, self.minimum_m)

    def draw_example(self, draw: st.DrawFn, parameters: CaseParameters) -> Example:
        generated = draw(self.composite(parameters))
        return generated if isinstance(generated, Example) else Example(generated)


def define_family(minimum_m: int = 2) -> Callable[[Composite], Family]:
    return lambda composite: Family(composite, minimum_m)
