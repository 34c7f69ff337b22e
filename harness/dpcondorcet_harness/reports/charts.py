"""Render the report's plots as data URIs. They hold no text that comes from a subject."""

import base64
import io
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dpcondorcet.toolkit import MECHANISMS

from ..records.runs import Run
from ..targets import TARGETS

_MARKERS = "os^Dv"
_DATA_COLOR = "#1f6fb2"
_LIMIT_COLOR = "#b3261e"
# Values outside these ranges are plotted on their ends.
_TV_RATIO_RANGE = (1e-4, 1e4)
_MAX_LOSS_RATIO = 2
_EPSILON_RANGE = (1e-7, 1e4)


def render_charts(run: Run) -> dict[str, str | None]:
    """A plot is None if the run has no data for it."""
    p_values = [sample.p_value for sample in run.samples if sample.p_value is not None]
    case_counts = [run.coverage[name] for name in run.required_regions]
    return {
        "precision": _plot_precision(run) if run.precision else None,
        "privacy": _plot_privacy(run) if run.privacy else None,
        "p_values": _plot_p_values(p_values) if p_values else None,
        "coverage": _plot_coverage(case_counts) if case_counts else None,
    }


def _plot_precision(run: Run) -> str:
    axes = _create_axes("precision r", "TV / 2^-r")
    points = [
        (record.mechanism, record.r, np.clip(record.ratio, *_TV_RATIO_RANGE))
        for record in run.precision.values()
    ]
    _plot_ratios(axes, points)
    axes.set(yscale="log")
    return _encode_figure(axes)


def _plot_privacy(run: Run) -> str:
    axes = _create_axes("ε", "privacy loss / ε")
    points = [
        (
            record.mechanism,
            np.clip(record.epsilon, *_EPSILON_RANGE),
            min(record.ratio, _MAX_LOSS_RATIO),
        )
        for record in run.privacy.values()
    ]
    _plot_ratios(axes, points)
    return _encode_figure(axes)


def _plot_p_values(p_values: list[float]) -> str:
    axes = _create_axes("uniform quantile", "chi-square p-value")
    quantiles = (np.arange(len(p_values)) + 0.5) / len(p_values)
    axes.plot([0, 1], [0, 1], color="#666666", label="uniform")
    axes.plot(quantiles, sorted(p_values), ".", color=_DATA_COLOR, label="observed")
    return _encode_figure(axes)


def _plot_coverage(case_counts: list[int]) -> str:
    axes = _create_axes("input regions, least covered first", "cases")
    axes.stairs(sorted(case_counts), fill=True, color=_DATA_COLOR, label="reached")
    if empty_count := case_counts.count(0):
        axes.axvspan(0, empty_count, color=_LIMIT_COLOR, alpha=0.3, label="empty")
    axes.set(xlim=(0, len(case_counts)), yscale="symlog", ylim=(0, 2 * max(*case_counts, 1)))
    return _encode_figure(axes)


def _create_axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(4.6, 3.6), layout="constrained").add_subplot()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def _plot_ratios(axes: Axes, points: Sequence[tuple[str, float, float]]) -> None:
    """Plot (mechanism, x, ratio) points against the limit of 1."""
    axes.set(xscale="log")
    names = dict.fromkeys(name for target in TARGETS.values() for name in target.mechanisms)
    for name, marker in zip(names, cycle(_MARKERS)):
        if coordinates := [(x, y) for mechanism, x, y in points if mechanism == name]:
            xs, ys = zip(*coordinates, strict=True)
            color = MECHANISMS[name].color if name in MECHANISMS else _DATA_COLOR
            axes.scatter(xs, ys, s=14, c=color, marker=marker, alpha=0.75, label=name)
    axes.axhline(1, color=_LIMIT_COLOR, label="limit")


def _encode_figure(axes: Axes) -> str:
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.legend(
        loc="outside upper center",
        ncols=3,
        frameon=False,
        columnspacing=1,
        handlelength=1,
        handletextpad=0.3,
    )
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "dpcondorcet"}):  # the same run gives the same page
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
