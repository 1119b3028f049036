"""An answer in its compact form, and its expansion into itemsets. See `kernels/families.py`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines.contract import Batch
from apriori_kit.kernels.answers import families as kernels
from apriori_kit.kernels.jit.instructions import LANES
from apriori_kit.options.query import Lengths

FAMILIES = "families"
_CHUNK_ITEMS = 1 << 20


class Chunk(NamedTuple):
    """Itemsets. An item is its place in the answer's sorted values."""

    items: Lists
    counts: Array


class Families(NamedTuple):
    items: Lists
    required: Array
    counts: Array

    @classmethod
    def from_batch(cls, batch: Batch) -> Families:
        return cls(batch.lists("items"), batch["required"], batch["count"])

    @classmethod
    def joined(cls, pieces: Sequence[Families]) -> Families:
        """The pieces must be whole, not slices."""
        if len(pieces) == 1:
            return pieces[0]
        lists, required, counts = zip(*pieces, strict=True)
        starts = np.cumsum([0, *(len(each.values) for each in lists)]).tolist()
        offsets = [
            lists[0].offsets[:1],
            *(o[1:] + n for (o, _), n in zip(lists, starts, strict=False)),
        ]
        items = Lists(np.concatenate(offsets), np.concatenate([each.values for each in lists]))
        return cls(items, np.concatenate(required), np.concatenate(counts))

    def split(self, lengths: Lengths) -> list[Families]:
        """Slices that each expand to about a chunk, or that are one family."""
        sizes, by_length = self.measure(lengths)
        slices = min(len(sizes), count_items(by_length) // (_CHUNK_ITEMS // 2))
        if slices < 2:
            return [self]
        targets = np.linspace(0, by_length.sum(), int(slices) + 1)[1:-1]
        cuts = sorted({0, *np.searchsorted(np.cumsum(sizes), targets).tolist(), len(sizes)})
        offsets, values = self.items
        return [
            Families(Lists(offsets[a : b + 1], values), self.required[a:b], self.counts[a:b])
            for a, b in itertools.pairwise(cuts)
        ]

    def to_batch(self) -> Batch:
        return Batch.of(FAMILIES, items=self.items, required=self.required, count=self.counts)

    def measure(self, lengths: Lengths) -> tuple[Array, Array]:
        """How many itemsets there are in each family, and of each length."""
        sizes, by_length = np.empty(len(self.counts)), np.zeros(self._longest() + 1)
        kernels.measure(self.items.offsets, self.required, *lengths, sizes, by_length)
        return sizes, by_length

    def expand(self, lengths: Lengths) -> Iterator[Chunk]:
        _, by_length = self.measure(lengths)
        rows_left, items_left = round(by_length.sum()), round(count_items(by_length))
        state = np.array([0, kernels.UNOPENED])
        work = np.zeros(kernels.WORK_AREAS * (len(by_length) + LANES), np.uint32)
        while rows_left:
            room = min(items_left, max(_CHUNK_ITEMS, len(by_length)))
            most_rows = min(rows_left, room * rows_left // items_left + 1)
            offsets, items = (
                arrays.empty(most_rows + 1, np.int32),
                arrays.empty(room + LANES, np.uint32),
            )
            counts, offsets[0] = arrays.empty(most_rows, np.uint32), 0
            rows = kernels.expand(
                *self.items,
                self.required,
                self.counts,
                *lengths,
                state,
                work,
                offsets,
                items,
                counts,
            )
            rows_left, items_left = rows_left - rows, items_left - int(offsets[rows])
            yield Chunk(Lists(offsets[: rows + 1], items[: offsets[rows]]), counts[:rows])

    def _longest(self) -> int:
        return int(np.diff(self.items.offsets).max(initial=0))


@dataclass(frozen=True)
class Answer:
    """What an algorithm found. It may still be running: `rounds` are made as they are asked for."""

    values: pa.Array  # sorted; families name their items by place in it
    rounds: Iterable[Iterable[Families]]
    by_length: Array | None = None  # where the size is known beforehand


def count_items(by_length: Array) -> float:
    return float((by_length * np.arange(len(by_length))).sum())
