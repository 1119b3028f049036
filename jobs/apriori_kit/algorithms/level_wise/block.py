"""Counts itemsets in one block of baskets, inside a map task."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from apriori_kit.algorithms.level_wise import counters
from apriori_kit.algorithms.level_wise.counters import auto
from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.algorithms.level_wise.level import Level, all_pairs, uninitialised
from apriori_kit.answers.families import Families
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics, progress
from apriori_kit.engines.contract import BATCH_BYTES, Batch, Side
from apriori_kit.engines.runner import COUNTING
from apriori_kit.inputs.blocks import apply, recoded, recoding
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.instructions import LANES
from apriori_kit.kernels.level_wise import pairs
from apriori_kit.kernels.store import tally
from apriori_kit.options.execution import COUNTERS


class Block:
    """A map task's baskets. A count leaves out the itemsets that do not occur in them.

    `side` must hold the arrays of `Run.side`.
    """

    def __init__(self, part: int, batches: Iterable[Batch], side: Side) -> None:
        self._baskets = [batch.lists("items") for batch in batches]
        self._recode = recoding(part, side)
        self._counter = COUNTERS[side["counter"][0]]

    def __len__(self) -> int:
        return sum(len(each.offsets) - 1 for each in self._baskets)

    def count_items(self) -> Level:
        with metrics.timed(COUNTING):
            order = np.argsort(self._recode)
            level = Level(self._recode[order, None], self._local_counts[order].astype(np.uint32))
            return level.where((level.items[:, 0] != NO_CODE) & (level.counts > 0))

    def count_pairs(self, items: Level, *, directly: bool = False) -> Iterator[Level]:
        """Counts every pair of the items, and yields the pairs in order, a chunk at a time.

        Counting `directly` lists no candidates: it visits the pairs that each basket has.
        """
        codes = items.items.reshape(-1)
        with metrics.timed(COUNTING):
            baskets, _ = self._trimmed(codes, shortest=2)
        if directly or (self._counter == "auto" and not auto.lists_pairs(baskets)):
            return metrics.timed_each(COUNTING, _pairs_in(baskets, codes))
        return map(self.count, all_pairs(items))

    def count(self, candidates: Level) -> Level:
        if not candidates:
            return candidates
        with metrics.timed(COUNTING):
            uses = np.zeros(candidates.items.max() + 1, np.int64)
            tally(candidates.items.reshape(-1), uses)
            baskets, recode = self._trimmed(np.flatnonzero(uses), shortest=candidates.length)
            if candidates.length == 1:
                counts = baskets.counts.astype(np.uint32)
            else:
                counts = counters.BY_NAME[self._counter](baskets, recode.take(candidates.items))
            return Level(candidates.items, counts).at_least(1)

    def subsets(self) -> Iterator[Families]:
        """Yields each basket as the family of all its subsets."""
        for each in self._baskets:
            size = len(each.offsets) - 1
            yield Families(
                recoded(each, self._recode), np.zeros(size, np.uint32), np.ones(size, np.uint32)
            )

    @cached_property
    def _local_counts(self) -> Array:
        counts = np.zeros(len(self._recode), np.int64)
        for offsets, values in self._baskets:
            tally(values[offsets[0] : offsets[-1]], counts)
        return counts

    def _trimmed(self, codes: Array, *, shortest: int) -> tuple[TrimmedBaskets, Array]:
        """Returns the baskets with only these items, recoded from zero, and the recoding table."""
        recode = np.full(codes.max(initial=0) + 1, NO_CODE, np.uint32)
        recode[codes] = np.arange(len(codes))
        from_block, counts = apply(recode, self._recode), np.zeros(len(codes), np.int64)
        is_wanted = from_block != NO_CODE
        counts[from_block[is_wanted]] = self._local_counts[is_wanted]
        return TrimmedBaskets(self._baskets, from_block, counts, shortest), recode


def _pairs_in(baskets: TrimmedBaskets, codes: Array) -> Iterator[Level]:
    index, state = baskets.index(), np.zeros(1, np.int64)
    seen, tallies = np.empty(2 * len(codes) + LANES, np.uint32), np.zeros_like(codes)
    while state[0] < len(codes):
        found = uninitialised(max(BATCH_BYTES // 12, len(codes)), 2)
        size = pairs.count_pairs(index, codes, state, seen, tallies, found.items, found.counts)
        progress.advance()
        yield found.segment(0, size)
