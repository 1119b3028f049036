"""Chooses the blocks and their local thresholds, and mines one block."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import CountBlock
from apriori_kit.algorithms.level_wise.level import Level, add_up, generate
from apriori_kit.algorithms.level_wise.selection import itemsets_lower_bound
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.partitioning import even_blocks
from apriori_kit.algorithms.run import Run
from apriori_kit.concurrency import metrics
from apriori_kit.engines.runner import CANDIDATES

log = logging.getLogger(__name__)

# As a block's threshold nears one, every subset of every basket becomes frequent in it.
_LEAST_BLOCK_COUNT = 10
_SHORT_BLOCK = 0.8  # A block under this fraction of the mean size makes the blocks uneven.

# A function of this type gets a block, the level that every task is sent, and the block's
# threshold. It yields the itemsets that reach the threshold.
type MineBlock = Callable[[Block, Level, int], Iterable[Level]]


def block_thresholds(min_count: int, sizes: Mapping[int, int]) -> dict[int, int]:
    """Returns each block's threshold: `min_count` times its fraction of the baskets, rounded up."""
    baskets = sum(sizes.values())
    return {part: max(1, -(-min_count * size // baskets)) for part, size in sizes.items()}


def choose_blocks(run: Run) -> None:
    """Makes the blocks even, and few enough that their thresholds do not fall near one."""
    if run.execution.lines_per_map:
        return
    sizes = list(run.blocks.sizes.values())
    blocks = run.execution.maps or min(len(sizes), max(1, run.min_count // _LEAST_BLOCK_COUNT))
    if blocks < len(sizes):
        log.warning(
            "Using %d of %d blocks, so that a block's minimum count stays near %d or above.",
            *(blocks, len(sizes), _LEAST_BLOCK_COUNT),
        )
    if blocks != len(sizes) or min(sizes) < _SHORT_BLOCK * sum(sizes) / len(sizes):
        run.repartition(even_blocks(run.blocks.baskets, blocks))


def keep_reaching(count: CountBlock, block: Block, given: Level, min_count: int) -> Iterator[Level]:
    return (counted.at_least(min_count) for counted in count(block, given))


def apriori(limits: Limits, block: Block, _: Level, min_count: int) -> Iterator[Level]:
    """Runs the sequential Apriori algorithm inside one block."""
    items = block.count_items()
    metrics.add(CANDIDATES, len(items))
    level, held = items.at_least(min_count), 0
    while level:
        yield level
        if level.length == limits.longest:
            return
        if level.length == 1:
            metrics.add(CANDIDATES, math.comb(len(level), 2))
            chunks = (pairs.at_least(min_count) for pairs in block.count_pairs(level))
            longer = add_up(chunks, limits).get(2, Level.empty(2))
        else:
            candidates = generate(level, limits)
            metrics.add(CANDIDATES, len(candidates))
            longer = block.count(candidates).at_least(min_count)
        held += longer.nbytes
        limits.check_memory(held, f"The itemsets that reach a block's count of {min_count}")
        limits.check_results(itemsets_lower_bound(level, longer, limits.longest))
        level = longer
