"""What a driver works with: the loaded baskets, the threshold, and a way to run jobs."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from apriori_kit.algorithms.limits import Limits
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Capacity, Engine, Job
from apriori_kit.engines.runner import JobRecord, Runner
from apriori_kit.errors import InputError
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.options.settings import COUNTERS, MOST_TASKS, NO_LIMIT, Settings

_LARGE_LEVEL = 1 << 19


@dataclass
class Run:
    runner: Runner
    blocks: Blocks
    min_count: int
    settings: Settings
    is_narrow: bool = False  # whether small data has fewer tasks than the engine could run

    def __post_init__(self) -> None:
        self.loading = self.runner.jobs[:]
        self.runner.jobs.clear()

    @property
    def engine(self) -> Engine[Any]:
        return self.runner.engine

    @property
    def capacity(self) -> Capacity:
        return self.engine.capacity

    @property
    def reducers(self) -> int:
        most = len(self.blocks.sizes) if self.is_narrow else MOST_TASKS
        return self.settings.reduces or min(self.capacity.reduces, most)

    @property
    def last_job(self) -> JobRecord:
        return self.runner.jobs[-1]

    @property
    def limits(self) -> Limits:
        # Whether an itemset is closed or maximal shows only in the level after it.
        longest = min(self.settings.longest + (self.settings.kind != "all"), NO_LIMIT)
        return Limits(self.capacity.task_memory, self.settings.max_results, longest)

    def side(self) -> dict[str, Array]:
        """The side data that a Block needs."""
        return self.blocks.side() | {
            "counter": np.array([COUNTERS.index(self.settings.counter_used)])
        }

    def count_loading_as_a_job(self) -> None:
        """For an algorithm whose first job, the count of the items, is done by loading."""
        self.runner.jobs.append(self.loading.pop(0))

    def job(self, job: Job, *, fetch: Sequence[str]) -> dict[str, list[Batch]]:
        """Runs a job over the baskets, and brings its output to the driver."""
        output, fetched = self.runner.run(job, self.blocks.dataset, fetch=fetch)
        self.engine.drop(output)
        return fetched

    def widen_for(self, itemsets: int) -> None:
        """Small data is worth all the threads too, once a level is large."""
        if self.is_narrow and itemsets >= _LARGE_LEVEL:
            self.is_narrow = False
            if len(self.blocks.sizes) < self.capacity.maps:
                self.balance(self.capacity.maps)

    def balance(self, blocks: int) -> None:
        """Deals the baskets into blocks whose sizes differ by at most one."""
        blocks = min(blocks, self.blocks.baskets)
        self.deal(np.arange(blocks + 1) * self.blocks.baskets // blocks)

    def split_by_lines(self, lines: int) -> None:
        if self.blocks.baskets > lines * MOST_TASKS:
            raise InputError(f"--lines-per-map {lines} would make over {MOST_TASKS:,} maps.")
        self.deal(np.array([*range(0, self.blocks.baskets, lines), self.blocks.baskets]))

    def deal(self, starts: Array) -> None:
        """Moves the baskets, so that block b begins at basket `starts[b]`."""
        if starts.tolist() == [0, *itertools.accumulate(self.blocks.sizes.values())]:
            return
        old = self.blocks.dataset
        dataset, _ = self.runner.run(self.blocks.moving(starts), old)
        self.loading.append(self.runner.jobs.pop())
        self.blocks = self.blocks.moved(dataset, starts)
        self.engine.drop(old)
