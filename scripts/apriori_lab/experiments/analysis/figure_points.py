"""Joins each set-up of a figure with its trials, and measures quantities on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.execution.plan import PlannedFigure, PlannedSetup
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.execution.targets import EMBEDDED_ENGINES, Outcome
from apriori_lab.experiments.execution.trial_queue import FINISHED, LIMITS
from apriori_lab.experiments.suite.model import SCALING_METRICS, percent

NOT_RUN, SKIPPED = "not run", "skipped"
# These measures depend on the data alone, so one trial gives them exactly on any engine.
EXACT_MEASURES = ("itemsets", "longest", "jobs", "candidates")
_SETTINGS = ("algorithm", "counter", "engine", "dataset", "support", "seed")
_SIZES = ("workers", "blocks", "reduces", "memory")
_LEAST_VALUE = 1e-6  # Smaller values are raised to this, so that each has a logarithm.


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
    """The values of one measure over the trials of one point."""

    source: tuple[str, ...]  # Two samples with the same source cancel in a ratio.
    values: tuple[float, ...]
    exact: bool


@dataclass(frozen=True)
class Quantity:
    """A product of powers of independent samples, such as a ratio of two times."""

    powers: dict[Sample, int]

    def __truediv__(self, other: Quantity) -> Quantity:
        powers = Counter(self.powers)
        powers.subtract(other.powers)
        return Quantity({sample: power for sample, power in powers.items() if power})

    def logarithm(self) -> stats.Estimate:
        logs = [
            (n, [math.log(max(v, _LEAST_VALUE)) for v in s.values]) for s, n in self.powers.items()
        ]
        estimate = stats.combine(logs)
        is_exact = all(sample.exact and len(set(sample.values)) == 1 for sample in self.powers)
        return stats.Estimate(estimate.value, 0.0) if is_exact else estimate

    def value_and_interval(self) -> tuple[float, tuple[float, float] | None]:
        """Returns the quantity's value, and its confidence interval if it has one."""
        estimate = self.logarithm()
        ends = estimate.interval()
        return math.exp(estimate.value), ends and (_exp(ends[0]), _exp(ends[1]))


def _exp(power: float) -> float:
    return math.exp(min(power, 700))


@dataclass
class FigurePoint:
    """One set-up in a figure, with the outcomes of its trials."""

    setup: PlannedSetup
    label: str  # This is the label of the point's version.
    outcomes: list[Outcome]
    on_cluster: bool
    job: int | None = None  # In a figure by jobs, this is the job's number, from 1.
    base: FigurePoint | None = None  # In a scaling figure, this is the series' first point.
    series: str = ""
    series_without_engine: str = ""
    position: str = ""  # This names the point's place on the x axis.

    @cached_property
    def ending(self) -> str:
        if self.setup.skipped or not self.outcomes:
            return SKIPPED if self.setup.skipped else NOT_RUN
        return next((o["ending"] for o in self.outcomes if o["ending"] != FINISHED), FINISHED)

    @property
    def hit_limit(self) -> bool:
        return self.ending in LIMITS

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """The run records, if all trials finished. In a figure by jobs, they keep one job."""
        records = (
            [outcome["record"] for outcome in self.outcomes] if self.ending == FINISHED else []
        )
        if self.job is None:
            return records
        jobs = [(r, r["jobs"][self.job - 1]) for r in records if len(r["jobs"]) >= self.job]
        return [
            r | {"seconds": job["seconds"], "jobs": [job], "jobs_in_all": len(r["jobs"])}
            for r, job in jobs
        ]

    @property
    def identity(self) -> tuple[str, ...]:
        return self.label, self.setup.key or repr(self.setup.actual), str(self.job)

    @cached_property
    def attributes(self) -> dict[str, Any]:
        """The attributes that claims select by. They are those that the suite asked for."""
        setup = self.setup
        blocks = setup.actual.blocks(setup.baskets) if setup.baskets else setup.asked.maps
        derived = {"blocks": blocks, "job": self.job, "advised": setup.advised}
        return setup.asked.attributes() | derived

    def shown(self, key: str) -> str:
        """An attribute as text for the reader, with the value that the trials actually had."""
        value = (self.attributes | self.setup.actual.attributes())[key]
        if key == "support":
            asked = self.setup.asked.support
            return percent(value) + (f" (for {percent(asked)})" if value != asked else "")
        if key == "engine" and not self.on_cluster:
            value = EMBEDDED_ENGINES.get(value, value)
        if key in ("algorithm", "counter", "dataset", "engine") or value is None:
            return value or ""
        return f"{key} {value}"

    def values(self, measure: str) -> list[float]:
        return [MEASURES[measure](record) for record in self.records]

    def overheads(self) -> list[float]:
        """Each trial's time outside the kernels, assuming that parallel tasks share them evenly."""
        return [
            max(0.0, r["seconds"] - _kernel_seconds(r["jobs"]) / min(self.setup.slots, r["blocks"]))
            for r in self.records
        ]

    def quantity(self, measure: str) -> Quantity | None:
        if measure in SCALING_METRICS:
            own = self.quantity("seconds")
            base = self.base.quantity("seconds") if self.base else None
            if own is None or base is None:
                return None
            return own / base if measure == "size_up" else base / own
        if not self.records:
            return None
        sample = Sample(
            (*self.identity, measure), tuple(self.values(measure)), measure in EXACT_MEASURES
        )
        return Quantity({sample: 1})


def points_of(planned: PlannedFigure, version: Version) -> list[FigurePoint]:
    figure = planned.figure
    points = []
    for setup in planned.setups:
        outcomes = [
            outcome for _, outcome in sorted(version.outcomes_by_key.get(setup.key, {}).items())
        ]
        point = FigurePoint(
            setup, version.label, outcomes, version.conditions["site"]["kind"] != "here"
        )
        jobs = range(1, 1 + int(max(point.values("jobs"), default=0)))
        points += [replace(point, job=job) for job in jobs if figure.show == "jobs"] or [point]
    _assign_names(points, figure.x)
    if figure.show in SCALING_METRICS:
        for series in grouped(points, lambda p: (p.series, p.attributes["engine"])).values():
            for point in series:
                point.base = min(series, key=lambda p: size_of(p, figure.x[0]) or math.inf)
    return points


def size_of(point: FigurePoint, axis: str) -> float:
    """A point's x value in a scaling figure: its baskets, workers or blocks."""
    return float((point.setup.baskets if axis == "dataset" else point.attributes[axis]) or 0)


def grouped(
    points: Iterable[FigurePoint], key: Callable[[FigurePoint], Any]
) -> dict[Any, list[FigurePoint]]:
    groups = defaultdict(list)
    for point in points:
        groups[key(point)].append(point)
    return dict(groups)


def distinct(points: Iterable[FigurePoint]) -> list[FigurePoint]:
    """Drops repeated points. Under ENGINE=, set-ups that differed by engine share their trials."""
    same = grouped(points, lambda point: (point.identity, point.position, point.series)).values()
    return [max(group, key=lambda point: point.setup.advised) for group in same]


def _assign_names(points: list[FigurePoint], axes: Sequence[str]) -> None:
    """Names each position by the axes that vary, and each series by what varies at a position."""

    def varies(key: str, among: Iterable[FigurePoint]) -> bool:
        return len({point.shown(key) for point in among} - {""}) > 1

    positions = grouped(points, lambda point: tuple(point.shown(key) for key in axes)).values()
    along = [key for key in axes if varies(key, points)] or axes
    within = [
        key
        for key in (*_SETTINGS, *_SIZES)
        if key not in axes and (key == "algorithm" or any(varies(key, p) for p in positions))
    ]
    for point in points:
        point.position = ", ".join(filter(None, map(point.shown, along)))
        point.series = ", ".join(filter(None, map(point.shown, within)))
        point.series_without_engine = ", ".join(
            filter(None, (point.shown(k) for k in within if k != "engine"))
        )
