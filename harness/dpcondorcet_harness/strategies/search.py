"""Running Hypothesis for the gate: generate examples, maximize a score, shrink a failure.

Hypothesis reseeds the global random generators inside a test. Examples are therefore generated
first and checked afterwards, and a shrunk example is confirmed outside Hypothesis.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from random import Random

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis import strategies as st

from .examples import Example, Family
from .parameters import CaseParameters, ParameterRange

# In a longer run, Hypothesis fills most examples with zeros or with copies of earlier choices.
_INDEPENDENT_EXAMPLES = 9


class StopSearchError(BaseException):
    """Ends a run at once. Hypothesis would replay and shrink an ordinary exception."""


class _FailingExampleError(Exception):
    pass


@dataclass(frozen=True)
class Search:
    """One seeded run of Hypothesis on one stratum. Repeating it gives the same examples."""

    family: Family
    bounds: ParameterRange
    seed: int

    def run(
        self,
        check_example: Callable[[CaseParameters, Example], None],
        phases: tuple[Phase, ...] = (Phase.generate,),
        max_examples: int = _INDEPENDENT_EXAMPLES,
        skips_simplest: bool = False,
    ) -> None:
        """The first example is the simplest one, whatever the seed."""
        is_skipped = chain([skips_simplest], repeat(False))

        def run_test(generated: tuple[CaseParameters, Example] | None) -> None:
            if generated is not None:
                check_example(*generated)

        property_test = hypothesis.given(_searched_examples(self, is_skipped))(run_test)
        with suppress(StopSearchError):
            hypothesis.seed(self.seed)(_get_settings(phases, max_examples)(property_test))()


@st.composite
def _searched_examples(
    draw: st.DrawFn, search: Search, is_skipped: Iterator[bool]
) -> tuple[CaseParameters, Example] | None:
    parameters = search.family.draw_parameters(draw, search.bounds)
    return None if next(is_skipped) else (parameters, search.family.draw_example(draw, parameters))


@cache
def _get_settings(phases: tuple[Phase, ...], max_examples: int) -> hypothesis.settings:
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=max_examples,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )


@contextmanager
def use_temporary_home() -> Iterator[None]:
    """Keeps Hypothesis's cache out of the working directory, and restores the caller's home."""
    previous_home = configuration.storage_directory(intent_to_write=False).home_directory
    with tempfile.TemporaryDirectory() as home:
        configuration.set_hypothesis_home_dir(home)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(previous_home)


def generate_examples(
    family: Family, bounds: ParameterRange, example_count: int, seeds: Random
) -> list[tuple[Example, Search]]:
    """Independent examples inside `bounds`, each with the search that generated it."""
    generated: list[tuple[Example, Search]] = []
    while len(generated) < example_count:
        search = Search(family, bounds, seeds.getrandbits(64))
        examples = _collect_examples(search, example_count - len(generated))
        generated += [(example, search) for example in examples]
    return generated


def _collect_examples(search: Search, maximum_count: int) -> list[Example]:
    examples = []

    def collect_example(parameters: CaseParameters, example: Example) -> None:
        if search.bounds.contains_parameters(parameters):
            examples.append(example)
        if len(examples) == maximum_count:
            raise StopSearchError

    search.run(collect_example, skips_simplest=True)
    return examples


def maximize_score(
    search: Search, compute_score: Callable[[Example], float], example_count: int
) -> Sequence[Example]:
    """The examples of a targeted search, in descending order of score."""
    scores: dict[Example, float] = {}

    def record_score(parameters: CaseParameters, example: Example) -> None:
        if search.bounds.contains_parameters(parameters):
            if example not in scores:
                scores[example] = compute_score(example)
            hypothesis.target(scores[example])

    search.run(record_score, (Phase.generate, Phase.target), example_count)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def shrink_example(search: Search, failing: Example, fails: Callable[[Example], bool]) -> Example:
    """Repeats `search` up to `failing`, and lets Hypothesis shrink from there.

    `fails` may raise StopSearchError to end the shrinking early.
    """
    results: dict[Example, bool] = {}
    smallest = failing

    def check_example(parameters: CaseParameters, example: Example) -> None:
        nonlocal smallest
        if not results and example != failing:
            return
        if example not in results:
            results[example] = example == failing or fails(example)
        if results[example]:
            smallest = example
            raise _FailingExampleError

    # Flaky: an example that was skipped before `failing` was reached can fail afterwards.
    with suppress(_FailingExampleError, hypothesis.errors.Flaky):
        search.run(check_example, (Phase.generate, Phase.shrink))
    return smallest
