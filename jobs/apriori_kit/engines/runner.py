"""Runs jobs on an engine for a driver, and keeps the record of each."""

import functools
import operator
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from apriori_kit.concurrency import progress, progress_bar
from apriori_kit.engines.contract import Batch, Engine, Job
from apriori_kit.engines.tasks import REPORT, read_report

# Tasks tally these times and counts, and the job's record has their sums over all tasks.
GENERATING, COUNTING, CANDIDATES = "generating", "counting", "candidates"
# Every map task tallies the same value for these, so the job's record counts it once.
SHARED_CANDIDATES, LEVELS = "shared candidates", "levels"


@dataclass
class JobRecord:
    name: str
    seconds: float
    seconds_generating: float
    seconds_counting: float
    candidates: int
    levels: int
    bytes_shuffled: int
    decisions: dict[str, float] = field(default_factory=dict)


class Runner:
    def __init__(self, engine: Engine[Any], clock: Callable[[], float] = time.perf_counter) -> None:
        self.engine = engine
        self.jobs: list[JobRecord] = []
        self._clock = clock

    def run(
        self, job: Job, over: Any, *, fetch: Sequence[str] = ()
    ) -> tuple[Any, dict[str, list[Batch]]]:
        """Runs a job. Returns its output, and the output's batches for each name in `fetch`."""
        start = self._clock()
        fetched: dict[str, list[Batch]] = {name: [] for name in (REPORT, *fetch)}
        with progress_bar.showing(job.name):
            output = self.engine.run(job, over)
            for batch in self.engine.fetch(output, fetched):
                fetched[batch.name].append(batch)
        progress.advance()
        reports = [read_report(batch) for batch in fetched.pop(REPORT)]
        total = sum(map(Counter, reports), Counter[str]())
        most = functools.reduce(operator.or_, map(Counter, reports), Counter[str]())
        self.jobs.append(
            JobRecord(
                name=job.name,
                seconds=self._clock() - start,
                seconds_generating=total[GENERATING] / 1e9,
                seconds_counting=total[COUNTING] / 1e9,
                candidates=total[CANDIDATES] + most[SHARED_CANDIDATES],
                levels=most[LEVELS],
                bytes_shuffled=total["bytes_shuffled"],
            )
        )
        return output, fetched
