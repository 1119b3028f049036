"""Finds the K highest counts and their ties, by raising the threshold as itemsets are found."""

import threading

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.families import FAMILIES, Families
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch
from apriori_kit.errors import BudgetError
from apriori_kit.options.naming import option
from apriori_kit.options.query import ItemsetQuery, Lengths
from apriori_kit.options.sizes import MIB, format_size

_COPIES = 4  # Sorting the families takes this many times their size.


def initial_threshold(item_counts: Array, query: ItemsetQuery) -> int:
    """Returns a lower bound on the final threshold, from the items' counts in rising order."""
    is_closed = query.kind == "closed"
    if query.min_length > 1 or (is_closed and query.max_length):
        return 1
    # Items with the same count may partition one closed itemset.
    counts = np.unique(item_counts) if is_closed else item_counts
    return max(1, int(counts[-query.top])) if query.top and len(counts) >= query.top else 1


class TopK:
    """Keeps the families that hold the `top` highest counts, and the threshold `min_count`.

    `raise_threshold` is thread-safe. `keep` is not, and the order of its calls orders the ties.

    `overflow_count` is the highest count that more than `limit` itemsets reach. An answer with that
    threshold would be refused, so the search continues only above it.
    """

    def __init__(self, top: int, limit: int, lengths: Lengths, min_count: int, memory: int) -> None:
        self.top, self.min_count, self.overflow_count, self._limit = top, min_count, 0, limit
        self._lengths, self._memory = lengths, memory
        self._counts, self._sizes = np.zeros(0, np.uint32), np.zeros(0)
        self._lock = threading.Lock()
        self._held: list[pa.RecordBatch] = []
        self._room = MIB

    def raise_threshold(self, families: Families) -> None:
        sizes, _ = families.measure(self._lengths)
        with self._lock:
            counts, places = np.unique(
                np.append(self._counts, families.counts), return_inverse=True
            )
            totals: Array = np.bincount(places, np.append(self._sizes, sizes))
            reaching = np.cumsum(totals[::-1])[::-1]
            self.overflow_count = int(
                counts[reaching > self._limit].max(initial=self.overflow_count)
            )
            lowest = max(self.min_count, self.overflow_count + 1)
            self.min_count = int(counts[reaching >= self.top].max(initial=lowest))
            is_kept = counts >= self.min_count
            self._counts, self._sizes = counts[is_kept], totals[is_kept]

    def keep(self, families: Families) -> None:
        self._held.append(families.to_batch().rows)
        self._room -= self._held[-1].nbytes
        if self._room < 0:
            self._prune()
            self._room = max(MIB, self._held[0].nbytes)
            if self._held[0].nbytes * _COPIES > self._memory:
                raise BudgetError(
                    f"The {self.top:,} highest counts and their ties need more than the "
                    f"{format_size(self._memory)} that a task has",
                    f"Lower {option('top')}, set {option('max_length')}, "
                    f"or use {option(kind='closed')}",
                )

    def sorted(self) -> list[Families]:
        """Returns the families that reach the threshold, by falling count."""
        if not self._held:
            return []
        self._prune()
        return [*map(Families.from_batch, Batch(FAMILIES, self._held[0]).slices())]

    def _prune(self) -> None:
        rows = pa.concat_batches(self._held)
        counts = arrays.to_numpy(rows["count"]).astype(np.int64)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= self.min_count)]
        self._held = [rows.take(arrays.to_arrow(order))]
