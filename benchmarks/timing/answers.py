"""The form in which every tool's itemsets are compared."""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np
lazy import pyarrow as pa


class Answer(NamedTuple):
    lengths: np.ndarray
    items: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_tuples(cls, itemsets: Collection[tuple[int, ...]], counts: Collection[int]) -> Answer:
        lengths = np.fromiter(map(len, itemsets), np.int64, len(itemsets))
        items = np.fromiter(chain.from_iterable(itemsets), np.int64, lengths.sum())
        return cls(lengths, items, np.fromiter(counts, np.int64, len(counts)))

    @classmethod
    def of_table(cls, table: pa.Table, count: str = "count") -> Answer:
        lists = table["items"].combine_chunks()
        return cls(np.diff(lists.offsets), lists.flatten().to_numpy(), table[count].to_numpy())

    @classmethod
    def of_rules(cls, antecedents: Answer, consequents: Answer) -> Answer:
        """Each rule is one item: a hash of its sides."""
        hashes = _mix(antecedents._hashes()) + consequents._hashes()
        return cls(np.ones(len(hashes), np.int64), hashes, antecedents.counts)

    def checksum(self) -> int:
        """Of every itemset with its count, whatever the order of the itemsets and their items."""
        return int(_mix(_mix(self._hashes()) + self.counts.astype(np.uint64)).sum())

    def _hashes(self) -> np.ndarray:
        sums = np.zeros(len(self.items) + 1, np.uint64)
        np.cumsum(_mix(self.items), out=sums[1:])
        ends = np.cumsum(self.lengths, dtype=np.int64)
        return np.asarray(sums[ends] - sums[ends - self.lengths])


def _mix(values: np.ndarray) -> np.ndarray:
    words = values.astype(np.uint64) + np.uint64(1)
    for _ in range(3):
        words *= np.uint64(0xD6E8FEB86659FD93)
        words ^= words >> np.uint64(32)
    return words
