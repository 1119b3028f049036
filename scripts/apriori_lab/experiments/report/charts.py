"""Draws a figure's points, as SVG for the page and as PDF for LaTeX."""

import io
import math
import statistics
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from apriori_kit.storage.files import replacing
from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.analysis.figure_points import FigurePoint, distinct, grouped, size_of
from apriori_lab.experiments.execution.trial_queue import (
    FAILED,
    OUT_OF_MEMORY,
    TIME_OUT,
    TOO_MANY_RESULTS,
)
from apriori_lab.experiments.suite.model import SCALING_METRICS, Figure

# Colour-blind readers can tell Okabe and Ito's colours apart, and the shapes work in grey print.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F")
_SHAPES = "os^vPXph"
_SHAPE_OF_ENDING = {TIME_OUT: ">", OUT_OF_MEMORY: "x", TOO_MANY_RESULTS: "+", FAILED: "*"}
_PANELS = {"seconds": "Wall time (s)", "kernels": "In kernels, summed over tasks (s)"}
_WIDTH_INCHES = 8.0
_CHARACTERS_PER_LINE = 125
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # A dollar sign in a user's name is not a formula.
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
}

type Styles = dict[str, dict[str, Any]]


def draw(figure: Figure, points: list[FigurePoint], caption: str, folder: Path) -> str:
    """Saves a figure as SVG and PDF, and returns the SVG element for the page."""
    points = [point for point in distinct(points) if point.outcomes]
    points.sort(key=lambda point: point.attributes["algorithm"] in figure.aside)
    styles = _styles(figure, points)
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": figure.name}):
        canvas = Canvas(figsize=(_WIDTH_INCHES, 4.2), layout="constrained")
        painter = (
            _draw_scaling
            if figure.show in SCALING_METRICS
            else _draw_winners
            if figure.show == "winners"
            else _draw_times
        )
        keys = [Line2D([], [], linestyle="", label=name, **style) for name, style in styles.items()]
        keys += painter(canvas, figure, points, styles)
        canvas.legend(handles=keys, loc="outside lower center", ncols=_columns(keys))
        canvas.suptitle(textwrap.fill(caption, _CHARACTERS_PER_LINE), fontsize=8.5, color="#444444")
        svg = _save(canvas, folder / f"{figure.name}.svg", {"Date": None, "Creator": None})
        _save(canvas, folder / f"{figure.name}.pdf", {"CreationDate": None})
    return svg[svg.index(b"<svg") :].decode()


def _columns(keys: list[Line2D]) -> int:
    """The number of legend columns that fit, chosen so that the rows are about equally long."""
    most = max(1, _CHARACTERS_PER_LINE // (8 + max(len(str(key.get_label())) for key in keys)))
    return math.ceil(len(keys) / math.ceil(len(keys) / most))


def _save(canvas: Canvas, file: Path, metadata: dict[str, None]) -> bytes:
    content = io.BytesIO()
    canvas.savefig(content, format=file.suffix[1:], metadata=metadata)
    with replacing(file) as stream:
        stream.write(content.getvalue())
    return content.getvalue()


def _styles(figure: Figure, points: list[FigurePoint]) -> Styles:
    """Gives each algorithm or counter a colour and a shape, filled only for the first engine."""
    kinds = list(grouped(points, lambda point: point.series_without_engine))
    styles = {}
    for name, (point, *_) in grouped(points, lambda point: point.series).items():
        number, is_aside = (
            kinds.index(point.series_without_engine),
            point.attributes["algorithm"] in figure.aside,
        )
        colour = "black" if is_aside else _COLOURS[number % len(_COLOURS)]
        engines = list(grouped(points, lambda point: point.setup.actual.engine))
        styles[name] = {
            "color": colour,
            "marker": "D" if is_aside else _SHAPES[number % len(_SHAPES)],
            "markersize": 4.5,
            "markerfacecolor": "white" if engines.index(point.setup.actual.engine) else colour,
        }
    return styles


def _draw_times(
    canvas: Canvas, figure: Figure, points: list[FigurePoint], styles: Styles
) -> list[Line2D]:
    """Draws a row for each position, with each series' mean time and its interval."""
    positions, series = list(grouped(points, lambda point: point.position)), list(styles)
    canvas.set_figheight(1.9 + len(positions) * max(0.3, 0.06 + 0.085 * len(series)))
    panels = canvas.subplots(1, 2, sharey=True)
    notes: dict[str, Line2D] = {}

    def note(label: str, axes: Axes, x: float, y: float, **style: Any) -> None:
        axes.plot(x, y, linestyle="", clip_on=False, **style)
        style.pop("transform", None)
        style["color"] = "#555555"
        notes[label] = Line2D([], [], linestyle="", label=label, **style)

    for axes, (measure, label) in zip(panels, _PANELS.items(), strict=True):
        means = []
        for point in points:
            y = positions.index(point.position) + 0.8 * (
                (series.index(point.series) + 0.5) / len(series) - 0.5
            )
            style = styles[point.series]
            if shape := _SHAPE_OF_ENDING.get(point.ending):
                edge = {"transform": axes.get_yaxis_transform(), "color": style["color"]}
                note(point.ending, axes, 1, y, marker=shape, **edge)
            elif point.records and (mean := stats.mean(point.values(measure))).value > 0:
                means.append(mean.value)
                if ends := mean.interval():
                    axes.plot([max(ends[0], 1e-9), ends[1]], [y, y], color=style["color"], lw=0.8)
                axes.plot(mean.value, y, **style)
                if point.setup.advised:
                    ring = {"marker": "o", "markersize": 11, "fillstyle": "none"}
                    note("advised", axes, mean.value, y, color="#555555", **ring)
        axes.set(xscale="log", xlabel=label)
        _fit_axis(axes.xaxis, axes.set_xlim, means)
        axes.grid(axis="y", visible=False)
        for row in range(0, len(positions), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#F5F5F5", zorder=0, linewidth=0)
        axes.set_yticks(range(len(positions)), positions)
        axes.tick_params(axis="y", length=0)
        axes.set_ylim(len(positions) - 0.5, -0.5)
    return list(notes.values())


def _draw_scaling(
    canvas: Canvas, figure: Figure, points: list[FigurePoint], styles: Styles
) -> list[Line2D]:
    """Draws each series' SpeedUp, SizeUp or ScaleUp beside the ideal line."""
    axes, [axis] = canvas.subplots(), figure.x
    sizes = sorted({size_of(point, axis) for point in points} - {0})
    ideal = [1 if figure.show == "scale_up" else size / sizes[0] for size in sizes]
    values = list(ideal)
    for name, series in grouped(points, lambda point: point.series).items():
        measured = ((size_of(point, axis), point.quantity(figure.show)) for point in series)
        line = sorted(
            (size, *quantity.value_and_interval()) for size, quantity in measured if quantity
        )
        axes.plot([p[0] for p in line], [p[1] for p in line], lw=1.2, **styles[name])
        for size, value, ends in line:
            values.append(value)
            if ends:
                axes.plot([size, size], ends, color=styles[name]["color"], lw=0.8, alpha=0.5)
    [key] = axes.plot(sizes, ideal, linestyle="--", color="#999999", label="ideal", zorder=1)
    axes.set(xscale="log", yscale="log", xlabel="baskets" if axis == "dataset" else axis)
    axes.set_ylabel(
        f"{SCALING_METRICS[figure.show]}{' (lower is better)' * (figure.show == 'size_up')}"
    )
    axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    _fit_axis(axes.yaxis, axes.set_ylim, values)
    return [key]


def _draw_winners(
    canvas: Canvas, figure: Figure, points: list[FigurePoint], styles: Styles
) -> list[Line2D]:
    """Draws the fastest time at each position by answer size. `aside` algorithms compete apart."""
    axes, sizes, times = canvas.subplots(), [], []
    finished = [point for point in points if point.records]
    rivals = grouped(finished, lambda p: (p.position, p.attributes["algorithm"] in figure.aside))
    for group in rivals.values():
        winner = min(group, key=lambda point: statistics.fmean(point.values("seconds")))
        sizes.append(max(1, winner.values("itemsets")[0]))
        times.append(statistics.fmean(winner.values("seconds")))
        axes.plot(sizes[-1], times[-1], **styles[winner.series])
    axes.set(xscale="log", yscale="log", xlabel="Frequent itemsets", ylabel="Fastest run (s)")
    _fit_axis(axes.xaxis, axes.set_xlim, sizes)
    _fit_axis(axes.yaxis, axes.set_ylim, times)
    return []


def _fit_axis(axis: Any, set_limits: Any, values: Sequence[float]) -> None:
    """Fits a log axis to the means alone, since two trials can give an interval of any width."""
    low, high = min(values, default=1) / 1.4, max(values, default=1) * 1.4
    set_limits(low, high)
    steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 6 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_locator(ticker.NullLocator())
