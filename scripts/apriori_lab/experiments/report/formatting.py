"""Measurements and places in words, for the terminal, the page and the figures."""

from collections.abc import Iterable, Sequence
from typing import Any

from apriori_kit.options.sizes import MIB, format_size
from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.analysis.figure_points import Mark, Quantity


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def mean_of(values: Sequence[float]) -> str:
    """With half of the confidence interval, where the runs differ."""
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
    value, ends = quantity.spread()
    has_width = ends and ends[0] != ends[1]
    return number(value) + (f" ({' to '.join(map(number, ends))})" if ends and has_width else "")


def ending_of(mark: Mark) -> str:
    limits = (entry["time_out"] for entry in mark.entries if entry["ending"] == "time-out")
    return next((f"time-out at {limit:g} s" for limit in limits), mark.ending)


def place_of(mark: Mark) -> str:
    """Where the runs themselves say that they took place."""
    if not (records := [entry["record"] for entry in mark.entries if entry["record"]]):
        return ""
    engine, ran_on = mark.trial.run.engine, str(records[0]["ran_on"])
    if engine == "local":
        return "the local engine" + " on the master" * mark.on_cluster
    return f"{engine.title()} on YARN" if ran_on == "YARN" else ran_on


def describe_site(site: dict[str, Any]) -> str:
    hardware = site["hardware"]
    machine = "{processor}, {cores} cores, ".format_map(hardware)
    machine += format_size(hardware["memory"] * MIB)
    if site["kind"] == "here":
        return f"one machine ({machine})"
    workers = len(site["nodes"]) - 1
    if site["kind"] == "machines":
        return f"{workers} workers and a master ({machine})"
    cores = f"a quota of {site['cpus']:g} CPUs each" if site["cpus"] else "shared cores"
    return f"{workers} worker containers with {cores}, on one machine ({machine})"


def caption_of(marks: list[Mark], conditions: dict[str, Any]) -> str:
    """What a figure must say to stand on its own."""
    site, ran = conditions["site"], [mark for mark in marks if mark.entries]
    places = _listed(place_of(mark) for mark in ran) or "no engine that finished"
    fixed = [
        text
        for key in ("dataset", "support")
        if len(texts := {mark.shown(key) for mark in ran}) == 1
        for text in texts
    ]
    scale = f"Data at scale {conditions['scale']:g}. " * (conditions["scale"] != 1)
    subject = f"For {' at '.join(fixed)}. " * bool(fixed)
    return f"{subject}{scale}Run on {places}; {describe_site(site)}."


def _listed(names: Iterable[str]) -> str:
    return " and ".join(filter(None, dict.fromkeys(names)))
