"""Formats measurements and targets as text for the terminal, the page and the figures."""

from collections.abc import Iterable, Sequence
from typing import Any

from apriori_kit.options.sizes import MIB, format_size
from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.analysis.figure_points import FigurePoint, Quantity
from apriori_lab.experiments.execution.trial_queue import TIME_OUT


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def mean_of(values: Sequence[float]) -> str:
    """Formats a mean, with ± half of its confidence interval if the values differ."""
    if not values:
        return ""
    mean = stats.mean(values)
    ends = mean.interval() if mean.error else None
    return number(mean.value) + (
        f" ± {number(float(f'{ends[1] - mean.value:.2g}'))}" if ends else ""
    )


def with_interval(quantity: Quantity | None) -> str:
    if quantity is None:
        return ""
    value, ends = quantity.value_and_interval()
    has_width = ends and ends[0] != ends[1]
    return number(value) + (f" ({' to '.join(map(number, ends))})" if ends and has_width else "")


def ending_of(point: FigurePoint) -> str:
    limits = (outcome["time_out"] for outcome in point.outcomes if outcome["ending"] == TIME_OUT)
    return next((f"time-out at {limit:g} s" for limit in limits), point.ending)


def engine_of(point: FigurePoint) -> str:
    """Names the engine that ran a point's trials, according to their run records."""
    if not (records := [outcome["record"] for outcome in point.outcomes if outcome["record"]]):
        return ""
    engine, ran_on = point.setup.actual.engine, str(records[0]["ran_on"])
    if engine == "local":
        return "the local engine" + " on the master" * point.on_cluster
    return f"{engine.title()} on YARN" if ran_on == "YARN" else ran_on


def describe_target(target: dict[str, Any]) -> str:
    hardware = target["hardware"]
    machine = "{processor}, {cores} cores, ".format_map(hardware)
    machine += format_size(hardware["memory"] * MIB)
    if target["kind"] == "here":
        return f"one machine ({machine})"
    workers = len(target["nodes"]) - 1
    if target["kind"] == "machines":
        return f"{workers} workers and a master ({machine})"
    cores = f"a quota of {target['cpus']:g} CPUs each" if target["cpus"] else "shared cores"
    return f"{workers} worker containers with {cores}, on one machine ({machine})"


def caption_of(points: list[FigurePoint], conditions: dict[str, Any]) -> str:
    """A caption that gives the figure's data, scale, engines and hardware."""
    target, ran = conditions["site"], [point for point in points if point.outcomes]
    engines = _listed(engine_of(point) for point in ran)
    where = f"Run on {engines};" if engines else "No trial finished on"
    fixed = [
        text
        for key in ("dataset", "support")
        if len(texts := {point.shown(key) for point in ran}) == 1
        for text in texts
    ]
    scale = f"Data at scale {conditions['scale']:g}. " * (conditions["scale"] != 1)
    subject = f"For {' at '.join(fixed)}. " * bool(fixed)
    return f"{subject}{scale}{where} {describe_target(target)}."


def _listed(names: Iterable[str]) -> str:
    return " and ".join(filter(None, dict.fromkeys(names)))
