"""Draws a figure's marks, as SVG for the page and as PDF for LaTeX."""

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
from apriori_lab.experiments.analysis.figure_points import Mark, distinct, grouped, size_of
from apriori_lab.experiments.execution.trial_queue import TIME_OUT
from apriori_lab.experiments.suite.model import GAINS, Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes serve in print.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F")
_SHAPES = "os^vPXph"
_PANELS = {"seconds": "Wall time (s)", "kernels": "In kernels, summed over tasks (s)"}
_WIDTH = 8.0  # inches
_CHARACTERS = 125  # of small type, in that width
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # names are the user's text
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

Styles = dict[str, dict[str, Any]]


def draw(figure: Figure, marks: list[Mark], caption: str, folder: Path) -> str:
    """Saves both files, and returns the SVG element."""
    marks = [mark for mark in distinct(marks) if mark.entries]
    marks.sort(key=lambda mark: mark.traits["algorithm"] in figure.aside)
    styles = _styles(figure, marks)
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": figure.name}):
        canvas = Canvas(figsize=(_WIDTH, 4.2), layout="constrained")
        painter = (
            _gains if figure.show in GAINS else _winners if figure.show == "winners" else _times
        )
        keys = [Line2D([], [], linestyle="", label=name, **style) for name, style in styles.items()]
        keys += painter(canvas, figure, marks, styles)
        canvas.legend(handles=keys, loc="outside lower center", ncols=_columns(keys))
        canvas.suptitle(textwrap.fill(caption, _CHARACTERS), fontsize=8.5, color="#444444")
        svg = _save(canvas, folder / f"{figure.name}.svg", {"Date": None, "Creator": None})
        _save(canvas, folder / f"{figure.name}.pdf", {"CreationDate": None})
    return svg[svg.index(b"<svg") :].decode()


def _columns(keys: list[Line2D]) -> int:
    """As many as fit, in rows of about equal length."""
    most = max(1, _CHARACTERS // (8 + max(len(str(key.get_label())) for key in keys)))
    return math.ceil(len(keys) / math.ceil(len(keys) / most))


def _save(canvas: Canvas, file: Path, metadata: dict[str, None]) -> bytes:
    content = io.BytesIO()
    canvas.savefig(content, format=file.suffix[1:], metadata=metadata)
    with replacing(file) as stream:
        stream.write(content.getvalue())
    return content.getvalue()


def _styles(figure: Figure, marks: list[Mark]) -> Styles:
    """A colour and a shape for each algorithm or counter. Its first engine is filled."""
    kinds = list(grouped(marks, lambda mark: mark.without_engine))
    styles = {}
    for name, (mark, *_) in grouped(marks, lambda mark: mark.series).items():
        number, is_aside = (
            kinds.index(mark.without_engine),
            mark.traits["algorithm"] in figure.aside,
        )
        colour = "black" if is_aside else _COLOURS[number % len(_COLOURS)]
        engines = list(grouped(marks, lambda mark: mark.trial.run.engine))
        styles[name] = {
            "color": colour,
            "marker": "D" if is_aside else _SHAPES[number % len(_SHAPES)],
            "markersize": 4.5,
            "markerfacecolor": "white" if engines.index(mark.trial.run.engine) else colour,
        }
    return styles


def _times(canvas: Canvas, figure: Figure, marks: list[Mark], styles: Styles) -> list[Line2D]:
    """A row for each point, with each series' mean and its interval."""
    points, series = list(grouped(marks, lambda mark: mark.point)), list(styles)
    canvas.set_figheight(1.9 + len(points) * max(0.3, 0.06 + 0.085 * len(series)))
    panels = canvas.subplots(1, 2, sharey=True)
    notes: dict[str, Line2D] = {}

    def note(label: str, axes: Axes, x: float, y: float, **style: Any) -> None:
        axes.plot(x, y, linestyle="", clip_on=False, **style)
        style.pop("transform", None)
        style["color"] = "#555555"
        notes[label] = Line2D([], [], linestyle="", label=label, **style)

    for axes, (measure, label) in zip(panels, _PANELS.items(), strict=True):
        means = []
        for mark in marks:
            y = points.index(mark.point) + 0.8 * (
                (series.index(mark.series) + 0.5) / len(series) - 0.5
            )
            style = styles[mark.series]
            if mark.broke_down:
                edge = {"transform": axes.get_yaxis_transform(), "color": style["color"]}
                note(
                    mark.ending, axes, 1, y, marker=">" if mark.ending == TIME_OUT else "x", **edge
                )
            elif mark.records and (mean := stats.mean(mark.values(measure))).value > 0:
                means.append(mean.value)
                if ends := mean.interval():
                    axes.plot([max(ends[0], 1e-9), ends[1]], [y, y], color=style["color"], lw=0.8)
                axes.plot(mean.value, y, **style)
                if mark.trial.advised:
                    ring = {"marker": "o", "markersize": 11, "fillstyle": "none"}
                    note("advised", axes, mean.value, y, color="#555555", **ring)
        axes.set(xscale="log", xlabel=label)
        _scale(axes.xaxis, axes.set_xlim, means)
        axes.grid(axis="y", visible=False)
        for row in range(0, len(points), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#F5F5F5", zorder=0, linewidth=0)
        axes.set_yticks(range(len(points)), points)
        axes.tick_params(axis="y", length=0)
        axes.set_ylim(len(points) - 0.5, -0.5)
    return list(notes.values())


def _gains(canvas: Canvas, figure: Figure, marks: list[Mark], styles: Styles) -> list[Line2D]:
    axes, [axis] = canvas.subplots(), figure.x
    sizes = sorted({size_of(mark, axis) for mark in marks} - {0})
    ideal = [1 if figure.show == "scale_up" else size / sizes[0] for size in sizes]
    values = list(ideal)
    for name, series in grouped(marks, lambda mark: mark.series).items():
        measured = ((size_of(mark, axis), mark.quantity(figure.show)) for mark in series)
        line = sorted((size, *quantity.spread()) for size, quantity in measured if quantity)
        axes.plot([p[0] for p in line], [p[1] for p in line], lw=1.2, **styles[name])
        for size, value, ends in line:
            values.append(value)
            if ends:
                axes.plot([size, size], ends, color=styles[name]["color"], lw=0.8, alpha=0.5)
    [key] = axes.plot(sizes, ideal, linestyle="--", color="#999999", label="ideal", zorder=1)
    axes.set(xscale="log", yscale="log", xlabel="baskets" if axis == "dataset" else axis)
    axes.set_ylabel(f"{GAINS[figure.show]}{' (lower is better)' * (figure.show == 'size_up')}")
    axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    _scale(axes.yaxis, axes.set_ylim, values)
    return [key]


def _winners(canvas: Canvas, figure: Figure, marks: list[Mark], styles: Styles) -> list[Line2D]:
    """The fastest at each point against the answer's size, with those that stand aside."""
    axes, sizes, times = canvas.subplots(), [], []
    finished = [mark for mark in marks if mark.records]
    rivals = grouped(finished, lambda m: (m.point, m.traits["algorithm"] in figure.aside))
    for group in rivals.values():
        winner = min(group, key=lambda mark: statistics.fmean(mark.values("seconds")))
        sizes.append(max(1, winner.values("itemsets")[0]))
        times.append(statistics.fmean(winner.values("seconds")))
        axes.plot(sizes[-1], times[-1], **styles[winner.series])
    axes.set(xscale="log", yscale="log", xlabel="Frequent itemsets", ylabel="Fastest run (s)")
    _scale(axes.xaxis, axes.set_xlim, sizes)
    _scale(axes.yaxis, axes.set_ylim, times)
    return []


def _scale(axis: Any, set_limits: Any, values: Sequence[float]) -> None:
    """Limits that suit the means, since two runs can give an interval of any width."""
    low, high = min(values, default=1) / 1.4, max(values, default=1) * 1.4
    set_limits(low, high)
    steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 6 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_locator(ticker.NullLocator())
