"""A catalogue numbers the frequent itemsets, so that a rule can be held as three numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.families import Chunk
from apriori_kit.arrays import Array, Lists
from apriori_kit.errors import InputError
from apriori_kit.kernels.answers.families import take_itemsets
from apriori_kit.kernels.answers.rules import index_itemsets
from apriori_kit.kernels.jit.instructions import LANES

_SEEDS = 4  # two itemsets whose hashes collide under every seed are taken to be equal


@dataclass(frozen=True)
class NumberedItemsets:
    """Itemset i has the labels `items[offsets[i]:offsets[i + 1]]`, and the count `counts[i]`."""

    offsets: Array
    items: Array
    counts: Array

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets).astype(np.int32)

    def take(self, numbers: Array) -> Lists:
        """The labels of the itemsets with those numbers."""
        numbers, offsets = np.ascontiguousarray(numbers), arrays.empty(len(numbers) + 1, np.int32)
        offsets[0] = 0
        np.cumsum(self.lengths.take(numbers), out=offsets[1:])
        items = arrays.empty(int(offsets[-1]) + LANES, np.uint32)
        take_itemsets(self.offsets, self.items, numbers, offsets, items)
        return Lists(offsets, items[: offsets[-1]])


@dataclass(frozen=True)
class Catalogue(NumberedItemsets):
    """Numbered itemsets, with the decoder of their labels and an index to look them up in."""

    decoder: Decoder

    @classmethod
    def of(cls, chunks: Iterable[Chunk], decoder: Decoder) -> Catalogue:
        held, slack = list(chunks), np.zeros(LANES, np.uint32)
        lengths = np.concatenate([[0], *(np.diff(chunk.items.offsets) for chunk in held)])
        items = arrays.empty(int(lengths.sum()) + LANES, np.uint32)
        np.concatenate([*(chunk.items.values for chunk in held), slack], out=items)
        counts = np.concatenate([slack[:0], *(chunk.counts for chunk in held)])
        return cls(np.cumsum(lengths), items, counts, decoder)

    @cached_property
    def index(self) -> tuple[int, Array]:
        """A seed under which no two itemsets share a hash, and the hash table that finds them."""
        table = arrays.empty(4 << (len(self.counts) * 3 // 4).bit_length(), np.uint64)
        for seed in range(_SEEDS):
            table[:] = 0
            if index_itemsets(self.offsets, self.items, self.counts, seed, table):
                return seed, table
        raise InputError("An itemset is there twice, or is empty.")

    @cached_property
    def item_counts(self) -> Array:
        """The count of each single item, by its label."""
        alone = np.flatnonzero(self.lengths == 1)
        counts = np.zeros(len(self.decoder.values), np.uint32)
        counts[self.items[self.offsets[alone]]] = self.counts[alone]
        return counts
