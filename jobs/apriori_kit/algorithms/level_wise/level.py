"""A level: itemsets of one length with their counts, and what is done to levels without baskets."""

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
    """Codes rise within a row of `items`, and the rows are sorted. Candidates have count zero."""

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
        table = np.full(1 << (3 * len(self)).bit_length(), rows.ABSENT, np.int32)
        rows.index_rows(self.items, table)
        return table

    def find(self, wanted: Array) -> Array:
        """The row number of each wanted itemset, or of its prefix if it is longer; else -1."""
        found = np.empty(len(wanted), np.int32)
        rows.find_rows(self.items, self.table, wanted, found)
        return found

    def batches(self, name: str) -> Iterator[Batch]:
        return Batch.of(name, items=self.items, count=self.counts).slices()

    def partitioned(self, reducers: int, *, key_length: int = 1) -> Iterator[tuple[int, Level]]:
        """Each reducer's share. Rows that agree in their first `key_length` codes go together."""
        if reducers == 1:
            yield 0, self
            return
        ends = np.zeros(reducers, np.int64)
        partitioned = uninitialised(len(self), self.length)
        rows.partition_rows(
            self.items, self.counts, key_length, ends, partitioned.items, partitioned.counts
        )
        for reducer, (start, end) in enumerate(itertools.pairwise([0, *ends.tolist()])):
            yield reducer, partitioned.part(start, end)

    def sent(self, name: str, reducers: int, key_length: int = 1) -> Iterator[tuple[int, Batch]]:
        for reducer, share in self.partitioned(reducers, key_length=key_length):
            yield from ((reducer, batch) for batch in share.batches(name))

    def part(self, start: int, end: int) -> Level:
        return Level(self.items[start:end], self.counts[start:end])


def uninitialised(size: int, length: int) -> Level:
    items = arrays.empty(size * length, np.uint32).reshape(size, length)
    return Level(items, arrays.empty(size, np.uint32))


def generate(level: Level, limits: Limits, *, joining: Level | None = None) -> Level:
    """Apriori-gen: joins itemsets that share a prefix, and prunes against the whole level."""
    joining = level if joining is None else joining
    state, pieces, size = np.array([0, 1]), [Level.empty(level.length + 1).items], 0
    out = uninitialised(BATCH_BYTES // (4 * level.length) + 1, level.length + 1).items
    with metrics.timed(GENERATING):
        while state[0] < len(joining):
            made = candidates.generate(joining.items, level.items, level.table, state, out)
            pieces.append(out[:made].copy())
            size += pieces[-1].nbytes
            limits.check_memory(size, f"The candidates of length {level.length + 1}")
            progress.advance()
        return Level.of(np.concatenate(pieces))


def all_pairs(items: Level) -> Iterator[Level]:
    """The candidates of length two, in sorted pieces that bound their memory."""
    names, first = items.items.reshape(-1), 0
    while first < len(names) - 1:
        stop = min(first + max(1, _PAIRS_AT_ONCE // (len(names) - first)), len(names))
        with metrics.timed(GENERATING):
            firsts, seconds = np.nonzero(names[first:stop, None] < names[first:])
            pairs = np.column_stack([names[first:][firsts], names[first:][seconds]])
        yield Level.of(pairs)
        first = stop


def tallied(itemsets: Array) -> Level:
    """Sorts rows, and counts how often each occurs."""
    ordered = itemsets[np.lexsort(itemsets.T[::-1])]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return Level(ordered[starts], np.diff(starts, append=len(ordered)).astype(np.uint32))


def add_up(pieces: Iterable[Level], limits: Limits | None = None) -> dict[int, Level]:
    """Merges sorted pieces into one level for each length, adding the counts of equal itemsets."""
    sums: dict[int, _Sum] = defaultdict(_Sum)
    for piece in filter(len, pieces):
        sums[piece.length].add(piece)
        if limits:
            limits.check_memory(sum(each.nbytes for each in sums.values()), "A reducer's counts")
    return {length: sums[length].total() for length in sorted(sums)}


def gather(batches: Iterable[Batch], length: int) -> Level:
    return add_up(map(Level.from_batch, batches)).get(length, Level.empty(length))


class _Sum:
    """Pieces that continue each other form a run. Runs of like size are merged as they come."""

    def __init__(self) -> None:
        self._runs: list[Level] = []
        self._open: list[Level] = []
        self.nbytes = 0

    def add(self, piece: Level) -> None:
        if self._open and self._open[-1].items[-1].tolist() >= piece.items[0].tolist():
            self._close_run()
            while len(self._runs) > 1 and len(self._runs[-2]) <= 2 * len(self._runs[-1]):
                self._merge_last_two()
            self.nbytes = sum(run.nbytes for run in self._runs)
        self._open.append(piece)
        self.nbytes += piece.nbytes

    def total(self) -> Level:
        self._close_run()
        while len(self._runs) > 1:
            self._merge_last_two()
        return self._runs[0]

    def _close_run(self) -> None:
        pieces, self._open = self._open, []
        run = pieces[0]
        if len(pieces) > 1:
            run = uninitialised(sum(map(len, pieces)), run.length)
            np.concatenate([piece.items for piece in pieces], out=run.items)
            np.concatenate([piece.counts for piece in pieces], out=run.counts)
        self._runs.append(run)

    def _merge_last_two(self) -> None:
        right, left = self._runs.pop(), self._runs.pop()
        both = uninitialised(len(left) + len(right), left.length)
        size = rows.merge_rows(
            left.items, left.counts, right.items, right.counts, both.items, both.counts
        )
        self._runs.append(both.part(0, size))
        progress.advance()
