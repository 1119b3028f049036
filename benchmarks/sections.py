"""The sections of the report, each with its targets."""

import math
import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks import field, long_table
from benchmarks.best_rules import time_best_rules
from benchmarks.data import workloads
from benchmarks.data.workloads import MILLION_T10, MILLION_T30, Workload
from benchmarks.field import CPA, DEPTH_FIRST, DPC, Contender
from benchmarks.timing import report
from benchmarks.timing.compiling import compile_kernels
from benchmarks.timing.race import Referee, fastest
from benchmarks.timing.runner import Runner
lazy from benchmarks.interfaces import time_interfaces


@dataclass(frozen=True)
class Bench:
    referee: Referee
    only: str

    def chosen(self, candidates: Iterable[Workload]) -> list[Workload]:
        wanted = [w for w in candidates if self.only.lower() in str(w).lower()]
        absent = [workload for workload in wanted if not workload.data.path().exists()]
        for workload in absent:
            print(
                f"\nSkipped {workload}: {workload.data.path()} is absent. Set DATA to its folder."
            )
        return [workload for workload in wanted if workload not in absent]


def versus(
    bench: Bench,
    candidates: Sequence[Workload],
    ours: Sequence[Contender],
    peers: Sequence[Contender],
    *,
    measure: report.Measure = report.seconds,
    **targets: float,
) -> None:
    """One race for each workload, and one table for each of ours."""
    chosen = bench.chosen(candidates)
    for own in ours:
        races = ((w, bench.referee.race(w, [*ours, *peers])) for w in chosen)
        shown = ((w, [r for r in race if r.contender in (own, *peers)]) for w, race in races)
        report.judge(report.compare(shown, measure), **targets)


def _section(
    candidates: Sequence[Workload],
    ours: Sequence[Contender],
    peers: Sequence[Contender],
    **options: Any,
) -> Callable[[Bench], None]:
    return partial(versus, candidates=candidates, ours=ours, peers=peers, **options)


def _best_settings(bench: Bench, workload: Workload) -> list[Contender]:
    """Each peer's, as found by the race of the section `sparse`."""
    tools = dict.fromkeys(contender.tool for contender in field.SPARSE)
    runners = bench.referee.race(workload, [DEPTH_FIRST, *field.SPARSE])
    best = (fastest([r for r in runners if r.contender.tool == tool]) for tool in tools)
    return [runner.contender for runner in best if runner]


def command(bench: Bench) -> None:
    def race(workload: Workload) -> list[Runner]:
        contenders = [DEPTH_FIRST, *_best_settings(bench, workload)]
        return bench.referee.race(workload, [c._replace(whole=True) for c in contenders])

    targets = {MILLION_T10: 2, MILLION_T30: 3}
    for workload, ratio in report.compare((w, race(w)) for w in bench.chosen(targets)).items():
        if ratio:
            report.print_ratio(workload, ratio, targets[workload])


def generator(bench: Bench) -> None:
    def race(workload: Workload) -> list[Runner]:
        peers = [contender for contender in field.SPARSE if contender.tool == "pyfim"]
        return bench.referee.race(workload, [Contender("generator", workload.data.name), *peers])

    report.judge(report.compare((w, race(w)) for w in bench.chosen([MILLION_T10])), mean=1)


def long_csv(bench: Bench) -> None:
    for candidates, peers in long_table.RACES:
        versus(bench, candidates, long_table.OURS, peers, mean=3)
        versus(bench, candidates, long_table.OURS, peers, measure=report.peak_memory, mean=2)


def counters(bench: Bench) -> None:
    chosen, ratios = bench.chosen(workloads.LEVEL_WISE), []
    if chosen:
        report.print_header("Workload", *field.COUNTERS, "auto over the best other")
    for workload in chosen:
        runners = bench.referee.race(workload, field.COUNTERS.values())
        auto, best = runners[0], fastest(runners[1:])
        ratios.append(auto.seconds / best.seconds if auto.sound and best else math.inf)
        figures = (report.seconds([runner]) for runner in runners)
        report.print_row(
            workload, *(f.text if f else "failed" for f in figures), f"{ratios[-1]:.2f}"
        )
    if ratios:
        print()
        report.print_verdict("Highest", f"{max(ratios):.2f}", "at most 1.2", max(ratios) <= 1.2)


def spark(bench: Bench) -> None:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        print("\nSkipped: Spark needs Java. Put it on the PATH, or set JAVA_HOME.")
        return

    def race(workload: Workload) -> list[Runner]:
        runners = bench.referee.race(workload, field.ON_SPARK)
        if not all(runner.answers for runner in runners):
            bench.referee.check_once(workload, field.ORACLE)
        return runners

    ratios = report.compare((w, race(w)) for w in bench.chosen(workloads.SPARK))
    report.judge(ratios, mean=10, each=2)


def scaling(bench: Bench) -> None:
    pairs = [pair for pair in workloads.SCALING if bench.chosen(pair)]
    growths, sound = [], True
    if pairs:
        report.print_header("Workload", "Time", "Ten times the baskets", "Time", "Growth")
    for pair in pairs:
        runners = bench.referee.interleave((DEPTH_FIRST, workload) for workload in pair)
        sound &= all(runner.sound for runner in runners)
        small, large = (report.seconds([runner]) for runner in runners)
        if small and large:
            growths.append(large.value / small.value)
            report.print_row(pair[0], small.text, pair[1], large.text, f"{growths[-1]:.2f}")
    if growths:
        print()
        met = sound and max(growths) <= 11
        report.print_verdict("Highest growth", f"{max(growths):.2f}", "at most 11", met)


def compile_time(bench: Bench) -> None:
    if bench.only.lower() not in "compile":
        return
    cold, warm = [], []
    for _ in range(bench.referee.repeats):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(compile_kernels(cache))
            warm.append(compile_kernels(cache))
    report.print_header("Cache", "Time", "Message")
    medians = [statistics.median(run.seconds for run in runs) for runs in (cold, warm)]
    report.print_row("empty", f"{medians[0]:.1f} s", cold[0].message)
    report.print_row("filled", f"{medians[1]:.1f} s", warm[0].message)
    print()
    met = medians[0] < 30 and bool(cold[0].message) and not any(run.message for run in warm)
    report.print_verdict(
        "Compiling", f"{medians[0]:.1f} s", "under 30 s, once, with a message", met
    )


_sparse = partial(_section, ours=[DEPTH_FIRST], peers=field.SPARSE, mean=5)
_dense = partial(_section, ours=[DEPTH_FIRST], peers=field.DENSE, mean=2, each=1)
_condensed = partial(_dense, peers=field.CONDENSED)
_level_wise = partial(_section, ours=[CPA, DPC], peers=field.LEVEL_WISE, mean=2)


def unseen(bench: Bench) -> None:
    for title, section in {
        "sparse": _sparse(workloads.UNSEEN_SPARSE),
        "dense": _dense(workloads.UNSEEN_DENSE),
        "closed": _condensed(workloads.UNSEEN_CLOSED),
        "maximal": _condensed(workloads.UNSEEN_MAXIMAL),
        "level-wise": _level_wise(workloads.UNSEEN_LEVEL_WISE),
    }.items():
        print(f"\n### {title}")
        section(bench)


def interfaces(bench: Bench) -> None:
    time_interfaces(bench.only, bench.referee.repeats)


SECTIONS = {
    "apriori": _section(workloads.APRIORI, [CPA], field.EFFICIENT_APRIORI, each=20),
    "level-wise": _level_wise(workloads.LEVEL_WISE),
    "counters": counters,
    "sparse": _sparse(workloads.SPARSE),
    "dense": _dense(workloads.DENSE),
    "closed": _condensed(workloads.CLOSED),
    "maximal": _condensed(workloads.MAXIMAL),
    "command": command,
    "memory": _sparse(workloads.MILLIONS, measure=report.peak_memory, mean=2),
    "scaling": scaling,
    "compile": compile_time,
    "spark": spark,
    "rules": _section(workloads.RULES, [field.OUR_RULES], field.RULES, mean=3),
    "one-item-rules": _section(
        workloads.ONE_ITEM_RULES, [field.OUR_RULES], field.ONE_ITEM_RULES, mean=3
    ),
    "best-rules": lambda bench: time_best_rules(bench.only, bench.referee.repeats),
    "long-csv": long_csv,
    "drop-in": _section(workloads.DROP_IN, [field.DROP_IN], field.MLXTEND, mean=20),
    "generator": generator,
    "unseen": unseen,
    "interfaces": interfaces,
}
ONLY_BY_NAME = ("unseen", "interfaces")
