"""Builds an index: a store of baskets, with a list of the rows in which each item occurs."""

import numpy as np

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.concurrency import parallel, progress
from apriori_kit.errors import BudgetError
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.instructions import LANES
from apriori_kit.kernels.store import PREFETCH_ROWS, Index, count_occurrences, list_occurrences
from apriori_kit.options.naming import option

MOST_CODES = 2**32 - 2 * LANES  # Positions in a store are 32 bits wide.


def build_index(
    stores: list[Array], items: int, *, wanted: Array | bool = True, threads: int = 1
) -> Index:
    """Joins stores into one, and builds the occurrence lists of the `wanted` items.

    It empties the list `stores`, so that each store is freed as soon as it has been copied.
    """
    ends = np.cumsum([0, *map(len, stores)]).tolist()
    if ends[-1] > MOST_CODES:
        raise BudgetError(
            "A task has over four billion items",
            f"Use more {option('maps')} and {option('reduces')}",
        )
    store = arrays.empty(ends[-1] + LANES, np.uint32)
    firsts = np.searchsorted(ends, np.linspace(0, ends[-1], threads + 1)).tolist()
    cursors = np.zeros((threads, items), np.uint32)
    waiting = dict(enumerate(stores))
    stores.clear()

    def copy_and_count(thread: int) -> None:
        for number in range(firsts[thread], firsts[thread + 1]):
            segment = store[ends[number] : ends[number + 1]]
            segment[:] = waiting.pop(number)
            count_occurrences(segment, cursors[thread])
            progress.advance()

    def deliver(thread: int) -> None:
        for number in range(firsts[thread], firsts[thread + 1]):
            list_occurrences(store, ends[number], ends[number + 1], cursors[thread], occurrences)
            progress.advance()

    parallel.each(copy_and_count, range(threads), threads=threads)
    arrays.give_back(store.nbytes)
    starts = np.append(0, np.cumsum(cursors.sum(axis=0) * wanted)).astype(np.uint32)
    cursors[:] = np.where(wanted, starts[:-1] + np.cumsum(cursors, axis=0) - cursors, NO_CODE)
    occurrences = arrays.empty(int(starts[-1]) + PREFETCH_ROWS, np.uint32)
    parallel.each(deliver, range(threads), threads=threads)
    return Index(store, starts, occurrences)
