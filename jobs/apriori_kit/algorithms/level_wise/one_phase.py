"""One-phase counting (Li and Zhang, 2011): one job that emits every subset of every basket."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import count_levels
from apriori_kit.algorithms.level_wise.level import Level, count_distinct
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.too_large import format_count
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics
from apriori_kit.engines.runner import CANDIDATES, COUNTING
from apriori_kit.errors import BudgetError, ErrorKind
from apriori_kit.options.naming import option
from apriori_kit.options.query import Lengths


def one_phase(run: Run) -> Iterator[Level]:
    by_length = run.blocks.by_length
    longest, limit = min(run.limits.longest, len(by_length) - 1), run.limits.results
    if (subsets := _count_subsets(by_length, longest)) > limit:
        raise BudgetError(
            f"one-phase would emit {format_count(subsets)} subsets, "
            f"and {option('max_results')} is {limit:,}",
            f"Set {option('max_length')}, or use {option(algorithm='depth-first')}",
            ErrorKind.TOO_MANY_RESULTS,
        )
    count = partial(_every_subset, longest)
    yield from count_levels(run, "count-subsets", count, Level.empty(1)).levels.values()


def _count_subsets(by_length: Array, longest: int) -> float:
    lengths = np.flatnonzero(by_length)
    ways, total = by_length[lengths], 0.0
    with np.errstate(over="ignore"):
        for chosen in range(1, longest + 1):
            ways = ways * np.maximum(lengths - chosen + 1, 0) / chosen
            if (total := total + ways.sum()) == np.inf:
                break
    return total


def _every_subset(longest: int, block: Block, _: Level) -> Iterator[Level]:
    for baskets in block.subsets():
        for length in range(1, longest + 1):
            for chunk in baskets.expand(Lengths(length, length)):
                metrics.add(CANDIDATES, len(chunk.counts))
                with metrics.timed(COUNTING):
                    counted = count_distinct(chunk.items.values.reshape(-1, length))
                yield counted
