from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..mechanisms import MECHANISMS
from ..selection.parameters import get_mechanism_for_seats, parse_epsilon, parse_seats
from ..selection.planning import MAX_LEAD, Scenario
from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.progress import show_progress, track_progress
from ..support.rationals import format_brief, format_exact, parse_integer, parse_positive
from .common import check_plot_path, json_option, plot_option, print_json, print_table
from .parameters import MECHANISM_CHOICE, ordered_option, seats_option

_DEFAULT_EPSILONS = ("0.1", "0.5", "1", "2")
_MAX_PROBABILITY = 1 - Fraction(1, 10**12)


class _Entry(NamedTuple):
    mechanism: str
    epsilon: Fraction
    probability: Fraction
    lead: int | None
    bound: Fraction

    def to_json(self) -> dict[str, Any]:
        return {
            "mechanism": self.mechanism,
            "epsilon": format_exact(self.epsilon),
            "chance": format_exact(self.probability),
            "lead": self.lead,
            "chance_reached": float(self.bound),
        }


@click.command("plan")
@click.option("--candidates", metavar="M", required=True, help="The number of candidates.")
@seats_option
@ordered_option
@click.option(
    "--epsilon",
    "epsilon_texts",
    metavar="E",
    multiple=True,
    help=f"Find the least lead. Repeatable.  [default: {', '.join(_DEFAULT_EPSILONS)}]",
)
@click.option(
    "--lead",
    "lead_texts",
    metavar="L",
    multiple=True,
    help="Instead, find the least epsilon for this lead. Repeatable.",
)
@click.option(
    "--chance",
    "probability_texts",
    metavar="P",
    multiple=True,
    default=("0.8", "0.95", "0.99"),
    show_default=True,
    help="The required probability of the majority outcome. Repeatable.",
)
@click.option(
    "--mechanism",
    "mechanism_names",
    type=MECHANISM_CHOICE,
    multiple=True,
    help="Repeatable.  [default: all that support the seats]",
)
@plot_option
@json_option
def command(
    candidates: Any,
    seats: Any,
    ordered: bool | None,
    epsilon_texts: tuple[str, ...],
    lead_texts: tuple[str, ...],
    probability_texts: tuple[str, ...],
    mechanism_names: tuple[str, ...],
    plot: Path | None,
    as_json: bool,
) -> None:
    """Show the lead or epsilon that guarantees a probability."""
    if epsilon_texts and lead_texts:
        raise InputError("give --epsilon to find the lead, or --lead to find epsilon, but not both")
    if plot:
        check_plot_path(plot)
    scenario = Scenario(candidates, *parse_seats(seats, ordered))
    mechanisms = _choose_mechanisms(mechanism_names, scenario.seats)
    probabilities = list(map(_parse_probability, probability_texts))
    leads = [parse_integer(text, "--lead", 1, MAX_LEAD) for text in lead_texts]
    epsilons = [] if leads else list(map(parse_epsilon, epsilon_texts or _DEFAULT_EPSILONS))

    find_entry: Any = _find_epsilon if leads else _find_lead
    questions = list(product(leads or epsilons, probabilities))
    with show_progress():
        rows = [
            [find_entry(scenario, name, given, probability) for name in mechanisms]
            for given, probability in track_progress(questions, "Planning")
        ]
        if plot:
            from ..presentation import plots

            if leads:
                figure = plots.plot_bounds_by_epsilon(scenario, mechanisms, leads)
            else:
                figure = plots.plot_bounds_by_lead(scenario, mechanisms, epsilons)
            plots.save_figure(figure, plot, confidential=False)

    if as_json:
        document: dict[str, Any] = {"candidates": scenario.candidate_count}
        if scenario.seats is not None:
            document |= {"seats": scenario.seats, "ordered": scenario.ordered}
        entries = [entry.to_json() for row in rows for entry in row]
        key = "epsilons" if leads else "leads"
        print_json({**document, "scenario": scenario.describe(), key: entries})
        return
    click.echo(f"Scenario: {scenario.describe()}")
    (_print_epsilons if leads else _print_leads)(scenario, mechanisms, rows)


def _choose_mechanisms(names: Sequence[str], seats: int | None) -> list[str]:
    if names:
        return [get_mechanism_for_seats(name, seats).name for name in dict.fromkeys(names)]
    return [name for name, entry in MECHANISMS.items() if entry.supports_seats or (seats or 1) == 1]


def _parse_probability(text: str) -> Fraction:
    probability = parse_positive(text.removesuffix("%"), "--chance")
    probability /= 100 if text.endswith("%") else 1
    if probability > _MAX_PROBABILITY:
        raise InputError(
            f"--chance must be at most 1 − 10^-12, such as 0.95 or 95%; got {quote_text(text)}"
        )
    return probability


def _find_lead(scenario: Scenario, name: str, epsilon: Fraction, probability: Fraction) -> _Entry:
    lead = scenario.find_min_lead(name, epsilon, probability)
    bound = scenario.compute_probability_bound(name, epsilon, lead or MAX_LEAD)
    return _Entry(name, epsilon, probability, lead, bound)


def _find_epsilon(scenario: Scenario, name: str, lead: int, probability: Fraction) -> _Entry:
    epsilon = scenario.find_min_epsilon(name, lead, probability)
    bound = scenario.compute_probability_bound(name, epsilon, lead)
    return _Entry(name, epsilon, probability, lead, bound)


def _print_leads(scenario: Scenario, mechanisms: list[str], rows: list[list[_Entry]]) -> None:
    outcome = scenario.describe_outcome()
    click.echo(f"The least lead that elects {outcome} with at least this probability:\n")
    body = [
        (format_brief(row[0].epsilon), _format_percent(row[0]), *map(_format_lead, row))
        for row in rows
    ]
    print_table([("epsilon", "probability", *mechanisms), *body], left=0)
    for name in mechanisms:
        if MECHANISMS[name].uses_signs_only:
            click.echo(f"\n{name} ignores the size of a lead; its guarantee is in parentheses.")


def _print_epsilons(scenario: Scenario, mechanisms: list[str], rows: list[list[_Entry]]) -> None:
    outcome = scenario.describe_outcome()
    click.echo(f"The least epsilon that elects {outcome} with at least this probability:\n")
    body = [
        (f"{row[0].lead:,}", _format_percent(row[0]), *map(_format_epsilon, row)) for row in rows
    ]
    print_table([("lead", "probability", *mechanisms), *body], left=0)


def _format_percent(entry: _Entry) -> str:
    return f"{float(100 * entry.probability):.12g}%"


def _format_lead(entry: _Entry) -> str:
    if entry.lead is not None:
        return f"{entry.lead:,}"
    if not MECHANISMS[entry.mechanism].uses_signs_only:
        return f"over {MAX_LEAD:.0e}"
    # Rounded down, since it is a guarantee.
    basis_points = int(10_000 * entry.bound)
    return f"never ({basis_points // 100 or basis_points / 100}%)"


def _format_epsilon(entry: _Entry) -> str:
    numerator, denominator = entry.epsilon.as_integer_ratio()
    return f"{Decimal(numerator) / denominator:g}" if numerator else "any"
