"""Levels, which are itemsets of one length with their counts, and the operations on them."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.limits import Limits
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics, progress
from apriori_kit.engines.contract import BATCH_BYTES, Batch
from apriori_kit.engines.runner import GENERATING
from apriori_kit.kernels.level_wise import candidates, rows

_PAIRS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Level:
    """Itemsets of one length. `items` is (itemsets, length), and `counts` is (itemsets,).

    Both are contiguous uint32. Codes rise within a row, and the rows are sorted and distinct.
    Nothing here checks that: `algorithms/own/` does so for a user's levels. Candidates have count
    zero.
    """

    items: Array
    counts: Array

    @classmethod
    def of(cls, items: Array) -> Level:
        return cls(items, np.zeros(len(items), np.uint32))

    @classmethod
    def empty(cls, length: int) -> Level:
        return cls.of(np.empty((0, length), np.uint32))

    @classmethod
    def from_batch(cls, batch: Batch) -> Level:
        return cls(batch["items"], batch["count"])

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def length(self) -> int:
        return int(self.items.shape[1])

    @property
    def nbytes(self) -> int:
        return int(self.items.nbytes + self.counts.nbytes)

    def where(self, keep: Array) -> Level:
        chosen = np.flatnonzero(keep)
        return Level(self.items.take(chosen, axis=0), self.counts.take(chosen))

    def at_least(self, count: int) -> Level:
        return self.where(self.counts >= count)

    @cached_property
    def table(self) -> Array:
        """A hash table of the row numbers, for the kernels that look itemsets up."""
        table = np.full(1 << (3 * len(self)).bit_length(), rows.ABSENT, np.int32)
        rows.index_rows(self.items, table)
        return table

    def find(self, wanted: Array) -> Array:
        """Returns the row number of each wanted itemset, or of its prefix if longer, or else -1."""
        found = np.empty(len(wanted), np.int32)
        rows.find_rows(self.items, self.table, wanted, found)
        return found

    def batches(self, name: str) -> Iterator[Batch]:
        return Batch.of(name, items=self.items, count=self.counts).slices()

    def partitioned(self, reducers: int, *, key_length: int = 1) -> Iterator[tuple[int, Level]]:
        """Yields each reducer's rows, which a hash of their first `key_length` codes chooses."""
        if reducers == 1:
            yield 0, self
            return
        ends = np.zeros(reducers, np.int64)
        partitioned = uninitialised(len(self), self.length)
        rows.partition_rows(
            self.items, self.counts, key_length, ends, partitioned.items, partitioned.counts
        )
        for reducer, (start, end) in enumerate(itertools.pairwise([0, *ends.tolist()])):
            yield reducer, partitioned.segment(start, end)

    def sent(self, name: str, reducers: int, key_length: int = 1) -> Iterator[tuple[int, Batch]]:
        """Yields the level as a mapper's output: pairs of a reducer number and a batch."""
        for reducer, partition in self.partitioned(reducers, key_length=key_length):
            yield from ((reducer, batch) for batch in partition.batches(name))

    def segment(self, start: int, end: int) -> Level:
        return Level(self.items[start:end], self.counts[start:end])


def uninitialised(size: int, length: int) -> Level:
    items = arrays.empty(size * length, np.uint32).reshape(size, length)
    return Level(items, arrays.empty(size, np.uint32))


def generate(level: Level, limits: Limits, *, joining: Level | None = None) -> Level:
    """Apriori-gen: joins itemsets that share a prefix, and prunes against the whole level.

    If `joining` is given, only those itemsets of the level are joined.
    """
    joining = level if joining is None else joining
    state, chunks, size = np.array([0, 1]), [Level.empty(level.length + 1).items], 0
    out = uninitialised(BATCH_BYTES // (4 * level.length) + 1, level.length + 1).items
    with metrics.timed(GENERATING):
        while state[0] < len(joining):
            made = candidates.generate(joining.items, level.items, level.table, state, out)
            chunks.append(out[:made].copy())
            size += chunks[-1].nbytes
            limits.check_memory(size, f"The candidates of length {level.length + 1}")
            progress.advance()
        return Level.of(np.concatenate(chunks))


def all_pairs(items: Level) -> Iterator[Level]:
    """Yields every pair of the items in order, in chunks that are small enough to hold."""
    codes, first = items.items.reshape(-1), 0
    while first < len(codes) - 1:
        stop = min(first + max(1, _PAIRS_AT_ONCE // (len(codes) - first)), len(codes))
        with metrics.timed(GENERATING):
            firsts, seconds = np.nonzero(codes[first:stop, None] < codes[first:])
            pairs = np.column_stack([codes[first:][firsts], codes[first:][seconds]])
        yield Level.of(pairs)
        first = stop


def count_distinct(itemsets: Array) -> Level:
    """Returns the distinct rows of a matrix, sorted, with how often each occurs."""
    ordered = itemsets[np.lexsort(itemsets.T[::-1])]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return Level(ordered[starts], np.diff(starts, append=len(ordered)).astype(np.uint32))


def add_up(chunks: Iterable[Level], limits: Limits | None = None) -> dict[int, Level]:
    """Merges levels into one for each length, adding the counts of equal itemsets."""
    sums: dict[int, _Sum] = defaultdict(_Sum)
    for chunk in filter(len, chunks):
        sums[chunk.length].add(chunk)
        if limits:
            limits.check_memory(sum(each.nbytes for each in sums.values()), "A reducer's counts")
    return {length: sums[length].total() for length in sorted(sums)}


def gather(batches: Iterable[Batch], length: int) -> Level:
    """Returns the itemsets of one length in these batches, added up."""
    return add_up(map(Level.from_batch, batches)).get(length, Level.empty(length))


class _Sum:
    """Adds up levels of one length, as a merge sort does.

    Chunks that continue each other's order are joined into one sorted list. Lists of similar size
    are merged as they arrive, which keeps the memory near the size of the sum.
    """

    def __init__(self) -> None:
        self._sorted: list[Level] = []
        self._open: list[Level] = []
        self.nbytes = 0

    def add(self, chunk: Level) -> None:
        if self._open and self._open[-1].items[-1].tolist() >= chunk.items[0].tolist():
            self._close_list()
            while len(self._sorted) > 1 and len(self._sorted[-2]) <= 2 * len(self._sorted[-1]):
                self._merge_last_two()
            self.nbytes = sum(each.nbytes for each in self._sorted)
        self._open.append(chunk)
        self.nbytes += chunk.nbytes

    def total(self) -> Level:
        self._close_list()
        while len(self._sorted) > 1:
            self._merge_last_two()
        return self._sorted[0]

    def _close_list(self) -> None:
        chunks, self._open = self._open, []
        joined = chunks[0]
        if len(chunks) > 1:
            joined = uninitialised(sum(map(len, chunks)), joined.length)
            np.concatenate([chunk.items for chunk in chunks], out=joined.items)
            np.concatenate([chunk.counts for chunk in chunks], out=joined.counts)
        self._sorted.append(joined)

    def _merge_last_two(self) -> None:
        right, left = self._sorted.pop(), self._sorted.pop()
        both = uninitialised(len(left) + len(right), left.length)
        size = rows.merge_rows(
            left.items, left.counts, right.items, right.counts, both.items, both.counts
        )
        self._sorted.append(both.segment(0, size))
        progress.advance()
