"""Markdown tables of ratios, and whether they meet their targets."""

import os
import platform
import statistics
from collections.abc import Callable, Iterable
from importlib import metadata
from typing import NamedTuple

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.options.sizes import format_size, machine_memory
from apriori_lab.experiments.execution.trial_queue import hardware
from benchmarks.data.workloads import Workload
from benchmarks.timing.race import fastest
from benchmarks.timing.runner import Runner

_PACKAGES = ("apriori-kit", "numba", "pyarrow", "pyfim", "rusket", "efficient-apriori", "pyspark")


class Ratio(NamedTuple):
    """A peer's figure over ours. It is only a lower bound where the peer was stopped."""

    value: float
    bound: bool = False

    def __str__(self) -> str:
        return f"{'over ' * self.bound}{self.value:.2f}"


class Figure(NamedTuple):
    runner: Runner
    value: float
    text: str


Measure = Callable[[list[Runner]], Figure | None]


def seconds(runners: list[Runner]) -> Figure | None:
    best = fastest(runners)
    if best is None:
        return None
    return Figure(
        best, best.seconds, f"over {best.over:g} s" if best.over else f"{best.seconds:.3f} s"
    )


def peak_memory(runners: list[Runner]) -> Figure | None:
    """The leanest setting counts, even if it was dropped for being slower."""
    best = min((r for r in runners if r.sound), key=lambda r: r.peak_bytes, default=None)
    return Figure(best, best.peak_bytes, f"{best.peak_bytes / 2**20:,.0f} MiB") if best else None


def compare(
    races: Iterable[tuple[Workload, list[Runner]]], measure: Measure = seconds
) -> dict[Workload, Ratio | None]:
    """Prints a row for each race as it ends, with each tool's best."""
    ratios: dict[Workload, Ratio | None] = {}
    for workload, runners in races:
        ours = [runner for runner in runners if runner.contender.ours]
        tools = list(dict.fromkeys(r.contender.tool for r in runners if r not in ours))
        if not ratios:
            print_header("Workload", "Rows", str(ours[0].contender), *tools, "Ratio")
        own = measure(ours)
        peers = [measure([r for r in runners if r.contender.tool == tool]) for tool in tools]
        best = min(filter(None, peers), key=lambda figure: figure.value, default=None)
        ratios[workload] = None
        if own and own.runner.sound and best:
            ratios[workload] = Ratio(best.value / own.value, bound=not best.runner.sound)
        itemsets = next((f"{size:,}" for r in runners for size, _ in r.answers), "")
        cells = [own.text if own else "failed", *map(_with_setting, peers)]
        print_row(workload, itemsets, *cells, ratios[workload] or "")
    print()
    return ratios


def judge(ratios: dict[Workload, Ratio | None], *, mean: float = 0, each: float = 0) -> None:
    known = [ratio for ratio in ratios.values() if ratio]
    if not known:
        return
    whole = len(known) == len(ratios)
    average = statistics.geometric_mean(ratio.value for ratio in known)
    print_ratio("Geometric mean", Ratio(average, any(r.bound for r in known)), mean, whole=whole)
    if each:
        print_ratio("Lowest", min(known), each, whole=whole)


def print_ratio(what: object, ratio: Ratio, least: float, *, whole: bool = True) -> None:
    if not least:
        print(f"- {what}: {ratio}.")
    elif not whole:
        print_verdict(f"{what}, without the rows that have no ratio", ratio, f"{least:g}", False)
    else:
        print_verdict(what, ratio, f"at least {least:g}", ratio.value >= least)


def print_verdict(what: object, figure: object, target: str, met: bool) -> None:
    print(f"- {what}: {figure}. Target {target}: {'met' if met else '**missed**'}.", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row("---", *["---:"] * (len(names) - 1))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def describe_machine() -> str:
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES)
    return (
        f"{hardware()['processor']}, {usable_cores()} cores, {format_size(machine_memory())}, "
        f"{platform.system()}, load {os.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, {versions}."
    )


def _with_setting(figure: Figure | None) -> str:
    if figure is None:
        return "no figure"
    setting = figure.runner.contender.setting
    return f"{figure.text} ({setting})" if setting else figure.text
