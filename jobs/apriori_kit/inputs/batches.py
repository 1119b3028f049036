"""Makes a loading task's output: baskets in the task's own codes, and the items of those codes."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines.contract import Batch, Job, Mapper, Side
from apriori_kit.kernels.store import drop_repeats, tally

BASKETS = "baskets"
ITEMS = "items"
BLOCK = "block"
LENGTHS = "lengths"
LABELS = "labels"
_ITEMS_AT_ONCE = 1 << 19

# A Guard takes a part's number, and gives the context in which that part's mapper runs.
Guard = Callable[[int], AbstractContextManager[Any]]


class BlockSummary:
    """Turns a block's baskets into batches, and counts the baskets and their items."""

    def __init__(self, part: int) -> None:
        self._part = part
        self._by_length = np.zeros(1)
        self._counts = np.zeros(0, np.int64)

    def add(self, baskets: Lists, *, known_items: int) -> Iterator[Batch]:
        if known_items > len(self._counts):
            self._counts = np.pad(self._counts, (0, 2 * known_items - len(self._counts)))
        tally(baskets.values, self._counts)
        self._by_length = arrays.add(self._by_length, np.bincount(np.diff(baskets.offsets)))
        yield from Batch.of(BASKETS, items=baskets).slices()

    def add_with_repeats(
        self, offsets: Array, codes: Array, *, known_items: int
    ) -> Iterator[Batch]:
        """Adds baskets that may repeat an item or hold NO_CODE. This overwrites `codes`."""
        marks = np.arange(offsets[0], offsets[-1], _ITEMS_AT_ONCE)[1:]
        cuts = sorted({0, *np.searchsorted(offsets, marks).tolist(), len(offsets) - 1})
        for first, last in itertools.pairwise(cuts):
            its_offsets = (offsets[first : last + 1] - offsets[first]).astype(np.int32)
            its_codes = codes[offsets[first] : offsets[last]]
            drop_repeats(its_offsets, its_codes, np.full(known_items, -1))
            baskets = Lists(its_offsets, its_codes[: its_offsets[-1]])
            yield from self.add(baskets, known_items=known_items)

    def finish(self, items: pa.Array) -> Iterable[Batch]:
        counts = np.pad(self._counts, (0, len(items)))[: len(items)]
        summary = np.array(
            [[self._part, self._by_length.sum(), counts.sum(), len(items)]], np.int64
        )
        yield Batch.of(ITEMS, item=items, count=counts)
        yield Batch.of(BLOCK, summary=summary)
        yield Batch.of(LENGTHS, baskets=self._by_length)


def map_only(task: Callable[..., Iterable[Batch]], *arguments: Any) -> Mapper:
    """The mapper of a job with no shuffle. It calls `task(*arguments, part, batches, side)`."""
    return partial(_map_to_own_part, partial(task, *arguments))


def guarded(job: Job, guard: Guard) -> Job:
    return replace(job, map=partial(_map_guarded, job.map, guard))


def _map_guarded(
    mapper: Mapper, guard: Guard, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    with guard(part):
        yield from mapper(part, batches, side)


def _map_to_own_part(
    task: Callable[..., Iterable[Batch]], part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    return ((part, batch) for batch in task(part, batches, side))
