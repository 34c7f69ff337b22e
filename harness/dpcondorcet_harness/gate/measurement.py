"""What a subject achieves, without a verdict: its precision, and the δ that it needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import msgspec

from dpcondorcet.toolkit import format_exact, format_rounded, track_progress
from dpcondorcet_reference import Table, compute_total_variation, enclose_exp_minus, is_ratio_within

from ..checks import CheckContext, distance, has_exact_table, privacy
from ..records.counterexamples import JsonObject
from ..records.findings import Findings
from ..records.hello import Hello
from ..records.outcomes import UndecidedError
from ..records.problems import Problem, compute_log2, parse_number
from ..strategies.examples import Example
from ..subjects import Subject
from ..targets import TARGETS
from ..targets.tasks import Task
from .execution import generate_task_examples
from .plan import build_plan

# The r that is sent to a subject that declares no max_precision, or a higher one.
MAX_REQUESTED_PRECISION = 128
# A float sampler's δ grows like e^ε, so δ is reported for pairs up to a stated ε.
DEFAULT_MAX_EPSILON = Fraction(4)
_GUARD_BITS = 64


class Witness(msgspec.Struct):
    """Neighbouring problems, and the outcome whose probabilities most exceed the ratio e^ε."""

    problem: JsonObject
    neighbour: JsonObject
    outcome: int
    probability: str
    neighbour_probability: str


class Measurement(msgspec.Struct, kw_only=True):
    """A quantity is None where the subject's ops or features do not allow measuring it."""

    precision: int | None = None
    """The largest r such that TV ≤ 2^-r on every tested problem."""
    pure_dp: bool | None = None
    delta: str | None = None
    """The smallest δ that covers every tested pair, rounded up if it is irrational."""
    max_epsilon: str | None = None
    """The largest ε of a tested pair."""
    delta_by_epsilon: dict[str, str] = msgspec.field(default_factory=dict)
    """For powers of 4 as ε, the smallest δ that covers the tested pairs up to that ε."""
    witness: Witness | None = None
    """The pair that needs the largest δ."""
    support_witness: Witness | None = None
    """The first pair on which a probability is 0 on one side only."""
    requested_precision: int | None = None
    worst_distance: str | None = None
    worst_problem: JsonObject | None = None
    problem_count: int = 0
    pair_count: int = 0
    assumptions: list[str] = msgspec.field(default_factory=list)


def measure_subject(
    subject: Subject, seed: int = 0, max_epsilon: Fraction = DEFAULT_MAX_EPSILON
) -> Measurement:
    """Runs the gate's distance and privacy examples. Raises ViolationError and UndecidedError.

    Pairs above `max_epsilon` are tested only if no other pair violates δ = 0.
    """
    hello = subject.start()
    if not has_exact_table(hello):
        return Measurement()
    r = min(hello.limits.max_precision or MAX_REQUESTED_PRECISION, MAX_REQUESTED_PRECISION)
    meter = _Meter(subject, r)
    deferred = []
    for task in track_progress(list(_list_tasks(hello)), "Measuring"):
        for example, _ in generate_task_examples(task, seed):
            if (
                privacy.CHECK.id in task.checks
                and parse_number(example.problem.epsilon) > max_epsilon
            ):
                deferred.append((task, example))
            else:
                meter.measure_example(task, example)
    for task, example in () if meter.delta else deferred:
        meter.measure_example(task, example)
    return meter.build_measurement()


def _list_tasks(hello: Hello) -> Iterator[Task]:
    # Privacy is measured whether or not the subject claims it. A feature that changes the form of
    # a problem cannot be assumed, so `epsilon` is not.
    claimed = msgspec.structs.replace(hello, features=(*hello.features, "pure_dp"))
    for task in build_plan(claimed).tasks:
        if {distance.CHECK.id, privacy.CHECK.id}.intersection(task.checks):
            yield task


def compute_excess(larger: Fraction, smaller: Fraction, epsilon: Fraction) -> Fraction:
    """max(larger − e^ε · smaller, 0), rounded up; exactly 0 if the ratio is within e^ε."""
    holds = is_ratio_within(larger, smaller, epsilon)
    if holds is None:
        raise UndecidedError("A ratio is too close to e^ε to decide at the reference's precision.")
    if holds or not smaller:
        return Fraction(0) if holds else larger
    bits = 2 * max(larger.denominator, smaller.denominator).bit_length() + _GUARD_BITS
    _, decay_high = enclose_exp_minus(epsilon.numerator, epsilon.denominator, bits)
    excess = larger - smaller * (1 << bits) / decay_high
    grid = Fraction(2) ** (math.floor(compute_log2(excess)) - _GUARD_BITS)
    return math.ceil(excess / grid) * grid


@dataclass
class _Meter:
    subject: Subject
    r: int
    result: Measurement = field(default_factory=Measurement)
    findings: Findings = field(default_factory=Findings)
    worst_distance: Fraction = Fraction(0)
    delta: Fraction = Fraction(0)
    deltas: dict[Fraction, Fraction] = field(default_factory=dict)
    """The largest δ at each tested ε."""

    def measure_example(self, task: Task, example: Example) -> None:
        target = TARGETS[self.subject.hello.target]
        context = CheckContext(self.subject, target, 0, task.draws, self.findings)
        problems = [msgspec.structs.replace(each, precision=self.r) for each in example.problems]
        if task.find_pair is not None and context.is_accepted(problems[-1]):
            problems = list(task.find_pair(context, problems[-1]))
        if not all(map(context.is_accepted, problems)):
            return
        tables = list(map(context.get_table, problems))
        self._measure_distance(context, problems[-1], tables[-1])
        if len(problems) == 2 and target.get_oracle(problems[1]).describe_move(problems[0]):
            self.result.pair_count += 1
            for step in (1, -1):
                self._measure_delta(problems[::step], tables[::step])

    def _measure_distance(self, context: CheckContext, problem: Problem, table: Table) -> None:
        self.result.problem_count += 1
        oracle = context.target.get_oracle(problem)
        distribution = oracle.compute_distribution(max(table.bits, self.r) + _GUARD_BITS)
        if (upper_bound := compute_total_variation(table, distribution).high) > self.worst_distance:
            self.worst_distance, self.result.worst_problem = upper_bound, problem.to_json()

    def _measure_delta(self, problems: list[Problem], tables: list[Table]) -> None:
        """In the direction in which the first problem has the larger probabilities."""
        epsilon = parse_number(problems[0].epsilon)
        first, second = ([Fraction(cell, 1 << t.bits) for cell in t.cells] for t in tables)
        excesses = [compute_excess(p, q, epsilon) for p, q in zip(first, second, strict=True)]

        def build_witness(outcome: int) -> Witness:
            problem, neighbour = (each.to_json() for each in problems)
            larger, smaller = (format_exact(side[outcome]) for side in (first, second))
            return Witness(problem, neighbour, outcome, larger, smaller)

        delta = sum(excesses, Fraction(0))
        self.deltas[epsilon] = max(delta, self.deltas.get(epsilon, delta))
        if delta > self.delta:
            self.delta, self.result.witness = delta, build_witness(excesses.index(max(excesses)))
        lost = [
            outcome for outcome, excess in enumerate(excesses) if excess and not second[outcome]
        ]
        if lost and self.result.support_witness is None:
            self.result.support_witness = build_witness(lost[0])

    def build_measurement(self) -> Measurement:
        result = self.result
        result.requested_precision = self.r
        if self.worst_distance:
            result.precision = max(int(1 / self.worst_distance).bit_length() - 1, 0)
            result.worst_distance = format_rounded(self.worst_distance, 6)
        if result.pair_count:
            result.pure_dp, result.delta = not self.delta, format_exact(self.delta)
            result.max_epsilon = format_exact(max(self.deltas))
            result.delta_by_epsilon = dict(self._list_band_deltas())
        result.assumptions = [record.statement for record in self.findings.assumptions.values()]
        return result

    def _list_band_deltas(self) -> Iterator[tuple[str, str]]:
        """Up to the first band that needs the overall δ."""
        band, delta = 1, None
        while delta != self.delta:
            covered = (value for epsilon, value in self.deltas.items() if epsilon <= band)
            delta = max(covered, default=Fraction(0))
            yield format_exact(band), format_exact(delta)
            band *= 4
