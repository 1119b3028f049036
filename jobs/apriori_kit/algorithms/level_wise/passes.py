"""Single, Fixed and Dynamic Passes Combined-counting (Lin, Lee and Hsueh, 2012).

Algorithms 6 to 9 of Castro et al.; `spc` is also the algorithm of Singh et al. A job is given the
last frequent level, and every mapper generates the same candidates from it.
"""

import itertools
from collections.abc import Callable, Generator, Iterator
from functools import partial

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import (
    count_candidates,
    count_levels,
    first_two_levels,
)
from apriori_kit.algorithms.level_wise.level import Level, generate
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.run import Run
from apriori_kit.engines.runner import JobRecord

_LONG_JOB_SECONDS = 60

# A stop rule decides whether a job is full, from its numbers of levels and of candidates so far.
type StopRule = Callable[[int, int], bool]


def spc(run: Run) -> Iterator[Level]:
    level = yield from first_two_levels(run)
    while level:
        level = yield from _count_after(run, level, partial(_has_levels, 1))


def fpc(run: Run) -> Iterator[Level]:
    level = yield from first_two_levels(run)
    while level:
        level = yield from _count_after(run, level, partial(_has_levels, 3))


def dpc(run: Run) -> Iterator[Level]:
    level = yield from first_two_levels(run)
    while level:
        factor = alpha(run.last_job)
        should_stop = partial(is_over_budget, factor * len(level))
        level = yield from _count_after(run, level, should_stop, alpha=factor)


def alpha(last_job: JobRecord) -> float:
    """Returns the factor of DPC's budget of candidates, which is lower after a long job."""
    return 1.0 if last_job.seconds > _LONG_JOB_SECONDS else 1.2


def is_over_budget(budget: float, levels: int, candidates: int) -> bool:
    """DPC's stop rule. Algorithm 9 makes one level, and then two at each turn of its loop."""
    return levels % 2 == 1 and candidates > budget


def candidate_levels(level: Level, should_stop: StopRule, limits: Limits) -> Iterator[Level]:
    """Yields levels of candidates, each generated from the one before.

    It also stops at an empty level, where the paper's loop would never end.
    """
    total = 0
    for made in itertools.count(1):
        level = generate(level, limits)
        total += len(level)
        yield level
        if not level or level.length == limits.longest or should_stop(made, total):
            return


def _has_levels(wanted: int, levels: int, candidates: int) -> bool:
    return levels == wanted


def _count_after(
    run: Run, level: Level, should_stop: StopRule, **decisions: float
) -> Generator[Level, None, Level]:
    """Runs one job, yields the frequent itemsets of each of its levels, and returns the last."""
    count = partial(_generate_and_count, should_stop, run.limits)
    counted = count_levels(run, f"count-{level.length + 1}", count, level)
    run.last_job.decisions.update(decisions)
    for length in range(level.length + 1, level.length + run.last_job.levels + 1):
        level = counted.level(length)
        yield level
    return level


def _generate_and_count(
    should_stop: StopRule, limits: Limits, block: Block, level: Level
) -> Iterator[Level]:
    for candidates in candidate_levels(level, should_stop, limits):
        yield from count_candidates(block, candidates)
