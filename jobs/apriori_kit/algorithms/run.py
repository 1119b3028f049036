"""Gives a driver what it works with: the loaded baskets, the threshold, and a way to run jobs."""

import copy
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.partitioning import Partitioning
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Capacity, Engine, Job
from apriori_kit.engines.runner import JobRecord, Runner
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.options.execution import COUNTERS, Execution
from apriori_kit.options.query import NO_LIMIT, ItemsetQuery


@dataclass(kw_only=True)
class Run:
    """One mining call, as its algorithm sees it. `min_count` is the threshold."""

    runner: Runner
    blocks: Blocks
    load_again: Callable[[], Blocks]
    partitioning: Partitioning
    query: ItemsetQuery
    execution: Execution
    counter: str
    max_results: int

    def __post_init__(self) -> None:
        self.min_count = self.query.min_count_in(self.blocks.baskets)
        # The run record lists the jobs that load and move baskets apart from the algorithm's.
        self.loading_jobs = self.runner.jobs[:]
        self.runner.jobs.clear()
        self.has_freed_baskets = False

    @property
    def engine(self) -> Engine[Any]:
        return self.runner.engine

    @property
    def capacity(self) -> Capacity:
        return self.engine.capacity

    @property
    def reducers(self) -> int:
        """How many reducers the next job should have."""
        return self.partitioning.reducers(self.blocks)

    @property
    def last_job(self) -> JobRecord:
        """The record of the job that ran last, with its `seconds` and `candidates`."""
        return self.runner.jobs[-1]

    @property
    def limits(self) -> Limits:
        """The budgets, in the form that `generate` and `add_up` take."""
        # Whether an itemset is closed or maximal shows only in the level after it.
        longest = min(self.query.lengths.longest + (self.query.kind != "all"), NO_LIMIT)
        return Limits(self.capacity.task_memory, self.max_results, longest)

    def asking(
        self, query: ItemsetQuery, *, min_count: int | None = None, max_results: int | None = None
    ) -> Run:
        """A run over the same baskets with another query. By default it keeps this threshold."""
        other = copy.copy(self)
        other.query, other.min_count = query, min_count or self.min_count
        other.max_results = max_results or self.max_results
        return other

    def load_again_if_freed(self) -> None:
        if self.has_freed_baskets:
            self.blocks, self.has_freed_baskets = self.load_again(), False

    def side(self) -> dict[str, Array]:
        """The side data that a job must carry for its mappers to make a Block."""
        return self.blocks.side() | {"counter": np.array([COUNTERS.index(self.counter)])}

    def job(self, job: Job, *, fetch: Sequence[str]) -> dict[str, list[Batch]]:
        """Runs a job over the baskets, and returns its output batches of the names in `fetch`."""
        output, fetched = self.runner.run(job, self.blocks.dataset, fetch=fetch)
        self.engine.drop(output)
        return fetched

    def count_loading_as_a_job(self) -> None:
        """Records loading as the first job of an algorithm that uses its item counts."""
        self.runner.jobs.append(self.loading_jobs.pop(0))

    def repartition(self, starts: Array | None) -> None:
        """Moves the baskets so that block b begins at basket `starts[b]`. None moves nothing."""
        if starts is None:
            return
        if starts.tolist() == [0, *itertools.accumulate(self.blocks.sizes.values())]:
            return
        old = self.blocks.dataset
        dataset, _ = self.runner.run(self.blocks.moving(starts), old)
        self.loading_jobs.append(self.runner.jobs.pop())
        self.blocks = self.blocks.moved(dataset, starts)
        self.engine.drop(old)
