"""Families, the compact form of itemsets, and their expansion.

A family is some required items with any subset of some optional items. All its itemsets have the
same count, so a family with n optional items stands for 2^n itemsets.
"""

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
    """Some expanded itemsets, as lists of labels, with their counts."""

    items: Lists
    counts: Array


class Families(NamedTuple):
    """Family i has the labels of list i, of which the first `required[i]` are required."""

    items: Lists
    required: Array
    counts: Array

    @classmethod
    def from_batch(cls, batch: Batch) -> Families:
        return cls(batch.lists("items"), batch["required"], batch["count"])

    @classmethod
    def of(cls, chunk: Chunk) -> Families:
        """A family for each itemset, with no optional items."""
        return cls(chunk.items, np.diff(chunk.items.offsets).astype(np.uint32), chunk.counts)

    @classmethod
    def joined(cls, groups: Sequence[Families]) -> Families:
        """Concatenates groups of families. None may be a slice, as `sliced` gives."""
        if len(groups) == 1:
            return groups[0]
        lists, required, counts = zip(*groups, strict=True)
        starts = np.cumsum([0, *(len(each.values) for each in lists)]).tolist()
        offsets = [
            lists[0].offsets[:1],
            *(o[1:] + n for (o, _), n in zip(lists, starts, strict=False)),
        ]
        items = Lists(np.concatenate(offsets), np.concatenate([each.values for each in lists]))
        return cls(items, np.concatenate(required), np.concatenate(counts))

    def sliced(self, lengths: Lengths) -> list[Families]:
        """Cuts the families into slices that each expand to about one chunk, or are one family."""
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

    def take(self, is_kept: Array) -> Families:
        places = np.flatnonzero(is_kept)
        items = arrays.to_lists(arrays.to_arrow(self.items).take(arrays.to_arrow(places)))
        return Families(items, self.required[places], self.counts[places])

    def to_batch(self) -> Batch:
        return Batch.of(FAMILIES, items=self.items, required=self.required, count=self.counts)

    def measure(self, lengths: Lengths) -> tuple[Array, Array]:
        """Counts the itemsets without expanding them: for each family, and for each length."""
        sizes, by_length = np.empty(len(self.counts)), np.zeros(self._longest() + 1)
        kernels.measure(self.items.offsets, self.required, *lengths, sizes, by_length)
        return sizes, by_length

    def expand(self, lengths: Lengths) -> Iterator[Chunk]:
        """Lists the itemsets of the allowed lengths, a chunk at a time."""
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
    """What an algorithm finds. The algorithm goes on running as `rounds` is iterated."""

    values: pa.Array  # the frequent items, sorted; a label is a place in this
    rounds: Iterable[Iterable[Families]]
    by_length: Array | None = None  # the number of itemsets of each length, if it is known early


def count_items(by_length: Array) -> float:
    """The items of all itemsets together, given the number of itemsets of each length."""
    return float((by_length * np.arange(len(by_length))).sum())
