"""The figures of `law --plot` and `plan --plot`."""

import io
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from ..election.tally import Tally
from ..mechanisms import MECHANISMS
from ..selection.laws import Law
from ..selection.planning import MAX_LEAD, Scenario
from ..support.escaping import truncate_text
from ..support.files import write_atomically
from ..support.progress import track_progress
from ..support.rationals import format_brief, format_rounded, make_fraction
from .text import rank_candidates

_MAX_SHOWN_CANDIDATES = 30
_MAX_ANNOTATED_CANDIDATES = 12
_CURVE_POINTS = 96

# A panel's title, and the probability bound as a function of the mechanism and the x coordinate.
_Panel = tuple[str, Callable[[str, float], Fraction]]


def save_figure(figure: Figure, path: Path, *, confidential: bool) -> None:
    content = io.BytesIO()
    with warnings.catch_warnings(), rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=path.suffix[1:].lower(), dpi=130)
    write_atomically(path, content.getvalue(), confidential=confidential)


def plot_law(tally: Tally, law: Law) -> Figure:
    """The likeliest candidates' probabilities, beside their margins."""
    candidates = law.candidates
    ranking = rank_candidates(tally, law)[:_MAX_SHOWN_CANDIDATES]
    indices, probabilities, labels = zip(*ranking, strict=True)
    names = [truncate_text(candidates[index], 28) for index in indices]
    margins = tally.scaled_margins[np.ix_(indices, indices)].tolist()
    ticks = range(len(indices))

    figure = Figure(figsize=(12, 3.2 + 0.33 * len(indices)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 3))
    title = f"Confidential. {law.parameters}."
    if len(indices) < len(candidates):
        title += f" The likeliest {len(indices)} of {len(candidates)}."
    figure.suptitle(title)

    bars = left.barh(ticks, probabilities, color=MECHANISMS[law.parameters.mechanism].color)
    left.bar_label(bars, labels, padding=3)
    # Names are text: a dollar sign in one must not start a formula.
    left.set_yticks(ticks, names, parse_math=False)
    event = "winning" if law.parameters.seats is None else "a seat"
    left.set(title=f"Probability of {event}", xlim=(0, 1.4), xticks=(0, 0.25, 0.5, 0.75, 1))
    left.xaxis.set_major_formatter(PercentFormatter(1))
    left.spines[["top", "right"]].set_visible(False)

    percentages = 100 * np.array([[w / tally.scaled_total for w in row] for row in margins])
    limit = np.abs(percentages).max() or 1
    image = right.imshow(percentages, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    right.set_xticks(ticks, names, rotation=40, ha="right", parse_math=False)
    right.set_title("Margin of the row over the column")
    figure.colorbar(image, label="% of all votes")
    if len(indices) <= _MAX_ANNOTATED_CANDIDATES:
        for (a, b), percentage in np.ndenumerate(percentages):
            margin = make_fraction(margins[a][b], tally.denominator)
            text = format_brief(margin)
            text = text if len(text) <= 8 else format_rounded(margin, 3)
            color = "white" if abs(percentage) > 0.6 * limit else "black"
            right.text(b, a, "" if a == b else text, ha="center", va="center", c=color, size=8)
    return figure


def plot_bounds_by_lead(
    scenario: Scenario, mechanisms: Sequence[str], epsilons: Sequence[Fraction]
) -> Figure:
    """One panel for each ε: the guaranteed probability against the lead."""

    def compute_bound(epsilon: Fraction, mechanism: str, lead: float) -> Fraction:
        return scenario.compute_probability_bound(mechanism, epsilon, int(lead))

    leads = [
        scenario.find_min_lead(name, min(epsilons), Fraction(999, 1000)) for name in mechanisms
    ]
    max_lead = max([10, *filter(None, leads)]) if any(leads) else MAX_LEAD
    x_values = np.unique(np.geomspace(1, max_lead, _CURVE_POINTS).round()).tolist()
    panels = [(f"ε = {format_brief(value)}", partial(compute_bound, value)) for value in epsilons]
    return _plot_panels(scenario, mechanisms, panels, "lead in votes", x_values)


def plot_bounds_by_epsilon(
    scenario: Scenario, mechanisms: Sequence[str], leads: Sequence[int]
) -> Figure:
    """One panel for each lead: the guaranteed probability against ε."""

    def compute_bound(lead: int, mechanism: str, epsilon: float) -> Fraction:
        return scenario.compute_probability_bound(mechanism, Fraction(epsilon), lead)

    max_epsilon = max(
        scenario.find_min_epsilon(name, min(leads), Fraction(999, 1000)) for name in mechanisms
    )
    x_values = np.geomspace(0.1 / max(leads), float(max_epsilon), _CURVE_POINTS).tolist()
    panels = [(f"lead = {lead:,}", partial(compute_bound, lead)) for lead in leads]
    return _plot_panels(scenario, mechanisms, panels, "ε", x_values)


def _plot_panels(
    scenario: Scenario,
    mechanisms: Sequence[str],
    panels: Sequence[_Panel],
    x_label: str,
    x_values: Sequence[float],
) -> Figure:
    column_count = min(len(panels), 2)
    row_count = -(-len(panels) // column_count)
    # Fixed margins, because a constrained layout renders the figure twice.
    height = 1.3 + 3.2 * row_count
    figure = Figure(figsize=(10, height))
    figure.subplots_adjust(0.07, 1.0 / height, 0.98, 1 - 1.1 / height, wspace=0.17, hspace=0.36)
    title = f"Guaranteed probability of electing {scenario.describe_outcome()}"
    subtitle = fill(f"in {scenario.describe()}", 85)
    figure.suptitle(f"{title}\n{subtitle}", size=11, y=1 - 0.1 / height)
    for number, (panel_title, compute_bound) in enumerate(track_progress(panels, "Plotting"), 1):
        axes = figure.add_subplot(row_count, column_count, number)
        for name in mechanisms:
            bounds = [float(compute_bound(name, x)) for x in x_values]
            axes.plot(x_values, bounds, color=MECHANISMS[name].color, label=name, linewidth=2)
        axes.set(title=panel_title, xlabel=x_label, xscale="log", ylim=(0, 1.03))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=len(mechanisms))
    return figure
