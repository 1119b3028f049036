"""The counting job that the level-wise algorithms share (Algorithms 6 to 8 of Castro et al.).

A mapper counts in its block, which is the papers' combiner, and sends only counts above zero.
A reducer adds them up and applies the threshold.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.level import Level, add_up
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.run import Run
from apriori_kit.concurrency import metrics
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.engines.runner import LEVELS, SHARED_CANDIDATES
from apriori_kit.inputs.batches import BASKETS

COUNTS, FREQUENT = "counts", "frequent"

# A function of this type counts in one block. It also gets the level that every task is sent.
type CountBlock = Callable[[Block, Level], Iterable[Level]]


@dataclass(frozen=True)
class Counted:
    """A job's frequent itemsets. `levels` has them by length, and `dataset` as FREQUENT batches."""

    levels: dict[int, Level]
    dataset: Any

    def level(self, length: int) -> Level:
        return self.levels.get(length, Level.empty(length))


def count_job(run: Run, name: str, count: CountBlock, given: Level) -> Counted:
    """Runs a job whose mappers call `count(block, given)`. The caller must drop its dataset."""
    run.repartition(run.partitioning.for_level(run.blocks, len(given)))
    job = Job(
        name,
        reads=BASKETS,
        map=partial(_count_block, count, run.reducers),
        reduce=partial(keep_frequent, run.min_count, run.limits),
        reducers=run.reducers,
        side=run.side() | {"given": given.items},
    )
    dataset, fetched = run.runner.run(job, run.blocks.dataset, fetch=[FREQUENT])
    return Counted(add_up(map(Level.from_batch, fetched[FREQUENT])), dataset)


def count_levels(run: Run, name: str, count: CountBlock, given: Level) -> Counted:
    """Runs `count_job` and drops its dataset, for a driver that needs only the levels."""
    counted = count_job(run, name, count, given)
    run.engine.drop(counted.dataset)
    return counted


def frequent_items(run: Run) -> Level:
    count = partial(count_items, len(run.blocks.dictionary))
    return count_levels(run, "count-1", count, Level.empty(1)).level(1)


def first_two_levels(run: Run) -> Generator[Level, None, Level]:
    """Yields the frequent items and pairs, from a job each, and returns the pairs."""
    items = frequent_items(run)
    yield items
    pairs = count_levels(run, "count-2", count_pairs, items).level(2)
    yield pairs
    return pairs


def count_pairs(block: Block, items: Level) -> Iterator[Level]:
    note_level(math.comb(len(items), 2))
    return block.count_pairs(items)


def count_candidates(block: Block, candidates: Level) -> Iterator[Level]:
    note_level(len(candidates))
    yield block.count(candidates)


def keep_frequent(
    min_count: int, limits: Limits, part: int, batches: Iterable[Batch], side: Side
) -> Iterator[Batch]:
    """The counting job's reducer. It adds up the counts, and yields the frequent itemsets."""
    for level in add_up(map(Level.from_batch, batches), limits).values():
        yield from level.at_least(min_count).batches(FREQUENT)


def count_items(items: int, block: Block, _: Level) -> Iterator[Level]:
    note_level(items)
    yield block.count_items()


def _count_block(
    count: CountBlock, reducers: int, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    for counts in count(Block(part, batches, side), Level.of(side["given"])):
        yield from counts.sent(COUNTS, reducers)


def note_level(candidates: int) -> None:
    """Adds a level to the job's record. Every mapper notes the same, and it counts once."""
    metrics.add(SHARED_CANDIDATES, candidates)
    metrics.add(LEVELS, 1)
