"""A figure's marks: each set-up with its runs, and the quantities that are measured on it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.execution.plan import Planned, Trial
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.execution.targets import STAND_INS, Outcome
from apriori_lab.experiments.execution.trial_queue import FINISHED
from apriori_lab.experiments.suite.model import GAINS, percent

NOT_RUN, SKIPPED = "not run", "skipped"
# These depend on the data alone, so one run gives them exactly, on any machine and engine.
COUNTED = ("itemsets", "longest", "jobs", "candidates")
_SETTINGS = ("algorithm", "counter", "engine", "dataset", "support", "seed")
_SIZES = ("workers", "blocks", "reduces", "memory")
_TICK = 1e-6  # no time is taken as less, so that each has a logarithm


def _kernel_seconds(jobs: Iterable[dict[str, Any]]) -> float:
    return math.fsum(job["seconds_generating"] + job["seconds_counting"] for job in jobs)


MEASURES: dict[str, Callable[[dict[str, Any]], float]] = {
    "seconds": lambda record: record["seconds"],
    "kernels": lambda record: _kernel_seconds(record["jobs"]),
    "first_job_share": lambda record: (
        record["jobs"][0]["seconds"] / math.fsum(job["seconds"] for job in record["jobs"])
    ),
    "itemsets": lambda record: record["itemsets"],
    "longest": lambda record: max(map(int, record["itemsets_by_length"]), default=0),
    "jobs": lambda record: record.get("jobs_in_all", len(record["jobs"])),
    "candidates": lambda record: sum(job["candidates"] for job in record["jobs"]),
    "bytes_shuffled": lambda record: sum(job["bytes_shuffled"] for job in record["jobs"]),
}


@dataclass(frozen=True)
class Sample:
    source: tuple[str, ...]  # two samples from the same runs cancel in a ratio
    values: tuple[float, ...]
    exact: bool


@dataclass(frozen=True)
class Quantity:
    """A product of powers of independent measurements. It is tested through its logarithm."""

    powers: dict[Sample, int]

    def __truediv__(self, other: Quantity) -> Quantity:
        powers = Counter(self.powers)
        powers.subtract(other.powers)
        return Quantity({sample: power for sample, power in powers.items() if power})

    def logarithm(self) -> stats.Estimate:
        logs = [(n, [math.log(max(v, _TICK)) for v in s.values]) for s, n in self.powers.items()]
        estimate = stats.combine(logs)
        is_exact = all(sample.exact and len(set(sample.values)) == 1 for sample in self.powers)
        return stats.Estimate(estimate.value, 0.0) if is_exact else estimate

    def spread(self) -> tuple[float, tuple[float, float] | None]:
        """Its value, and its confidence interval if there is one."""
        estimate = self.logarithm()
        ends = estimate.interval()
        return math.exp(estimate.value), ends and (_exp(ends[0]), _exp(ends[1]))


def _exp(power: float) -> float:
    return math.exp(min(power, 700))


@dataclass
class Mark:
    trial: Trial
    label: str  # of its version
    entries: list[Outcome]
    on_cluster: bool
    job: int | None = None  # in a figure by jobs, counted from 1
    base: Mark | None = None  # the first of its series
    series: str = ""
    without_engine: str = ""  # its series' name
    point: str = ""

    @cached_property
    def ending(self) -> str:
        if self.trial.skipped or not self.entries:
            return SKIPPED if self.trial.skipped else NOT_RUN
        return next((e["ending"] for e in self.entries if e["ending"] != FINISHED), FINISHED)

    @property
    def broke_down(self) -> bool:
        return self.ending not in (FINISHED, NOT_RUN, SKIPPED)

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """In a figure by jobs, each is cut down to this mark's job."""
        records = [entry["record"] for entry in self.entries] if self.ending == FINISHED else []
        if self.job is None:
            return records
        jobs = [(r, r["jobs"][self.job - 1]) for r in records if len(r["jobs"]) >= self.job]
        return [
            r | {"seconds": job["seconds"], "jobs": [job], "jobs_in_all": len(r["jobs"])}
            for r, job in jobs
        ]

    @property
    def identity(self) -> tuple[str, ...]:
        return self.label, self.trial.key or repr(self.trial.run), str(self.job)

    @cached_property
    def traits(self) -> dict[str, Any]:
        """As the suite asked for it, which is how claims name it."""
        trial = self.trial
        blocks = trial.run.blocks(trial.baskets) if trial.baskets else trial.asked.maps
        return trial.asked.traits() | {"blocks": blocks, "job": self.job, "advised": trial.advised}

    def shown(self, key: str) -> str:
        """A trait in words, as it was in fact."""
        value = (self.traits | self.trial.run.traits())[key]
        if key == "support":
            asked = self.trial.asked.support
            return percent(value) + (f" (for {percent(asked)})" if value != asked else "")
        if key == "engine" and not self.on_cluster:
            value = STAND_INS.get(value, value)
        if key in ("algorithm", "counter", "dataset", "engine") or value is None:
            return value or ""
        return f"{key} {value}"

    def values(self, measure: str) -> list[float]:
        return [MEASURES[measure](record) for record in self.records]

    def overheads(self) -> list[float]:
        """The time less the kernels', were their work spread evenly over the tasks at once."""
        return [
            max(0.0, r["seconds"] - _kernel_seconds(r["jobs"]) / min(self.trial.slots, r["blocks"]))
            for r in self.records
        ]

    def quantity(self, measure: str) -> Quantity | None:
        if measure in GAINS:
            own = self.quantity("seconds")
            base = self.base.quantity("seconds") if self.base else None
            if own is None or base is None:
                return None
            return own / base if measure == "size_up" else base / own
        if not self.records:
            return None
        sample = Sample((*self.identity, measure), tuple(self.values(measure)), measure in COUNTED)
        return Quantity({sample: 1})


def marks_of(planned: Planned, version: Version) -> list[Mark]:
    figure = planned.figure
    marks = []
    for trial in planned.trials:
        entries = [entry for _, entry in sorted(version.runs.get(trial.key, {}).items())]
        mark = Mark(trial, version.label, entries, version.conditions["site"]["kind"] != "here")
        jobs = range(1, 1 + int(max(mark.values("jobs"), default=0)))
        marks += [replace(mark, job=job) for job in jobs if figure.show == "jobs"] or [mark]
    _name(marks, figure.x)
    if figure.show in GAINS:
        for series in grouped(marks, lambda m: (m.series, m.traits["engine"])).values():
            for mark in series:
                mark.base = min(series, key=lambda m: size_of(m, figure.x[0]) or math.inf)
    return marks


def size_of(mark: Mark, axis: str) -> float:
    """Where a mark stands in a series that grows."""
    return float((mark.trial.baskets if axis == "dataset" else mark.traits[axis]) or 0)


def grouped(marks: Iterable[Mark], key: Callable[[Mark], Any]) -> dict[Any, list[Mark]]:
    groups = defaultdict(list)
    for mark in marks:
        groups[key(mark)].append(mark)
    return dict(groups)


def distinct(marks: Iterable[Mark]) -> list[Mark]:
    """With ENGINE=, set-ups that differ only in their engine are the same runs."""
    same = grouped(marks, lambda mark: (mark.identity, mark.point, mark.series)).values()
    return [max(group, key=lambda mark: mark.trial.advised) for group in same]


def _name(marks: list[Mark], axes: Sequence[str]) -> None:
    """A point is named by the axes that vary, and a series by what varies within a point."""

    def varies(key: str, among: Iterable[Mark]) -> bool:
        return len({mark.shown(key) for mark in among} - {""}) > 1

    points = grouped(marks, lambda mark: tuple(mark.shown(key) for key in axes)).values()
    along = [key for key in axes if varies(key, marks)] or axes
    within = [
        key
        for key in (*_SETTINGS, *_SIZES)
        if key not in axes and (key == "algorithm" or any(varies(key, p) for p in points))
    ]
    for mark in marks:
        mark.point = ", ".join(filter(None, map(mark.shown, along)))
        mark.series = ", ".join(filter(None, map(mark.shown, within)))
        mark.without_engine = ", ".join(
            filter(None, (mark.shown(k) for k in within if k != "engine"))
        )
