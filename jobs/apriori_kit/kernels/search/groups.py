"""Prepares a store in a mapper of the depth-first search, before it goes to the reducers."""

import numpy as np

from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, kernel
from apriori_kit.kernels.jit.instructions import GOLDEN, signed
from apriori_kit.kernels.store import HEADER, row_end, same_codes


@kernel
def partition_rows(
    store: Codes,
    group_of: Codes,
    whole: bool,
    last_row: Out[Int64s],
    cursors: Out[Int64s],
    partitioned: Out[Codes],
) -> None:
    """Copies each row to every group that owns one of its items.

    Unless `whole` is set, a group gets the row only up to the last item that the group owns.

    group_of: (items,).
    last_row: (groups,), scratch space that starts at -1.
    cursors: (groups,), the next free index of each group in `partitioned`.
    partitioned: the output. If it is empty, only the cursors move, which measures the groups.
    """
    row = 0
    while row < len(store):
        end = row_end(store, row)
        for last in range(end - 1, row + HEADER - whole, -1):
            group = group_of[store[last]]
            if last_row[group] != row:
                at, size = cursors[group], (end if whole else last + 1) - row
                last_row[group], cursors[group] = row, at + size
                if len(partitioned):
                    for index in range(size):
                        partitioned[at + index] = store[row + index]
                    partitioned[at + 1] = size - HEADER
        row = end


@kernel
def merge_equal_rows(store: Out[Codes], places: Out[Codes]) -> int:
    """Merges equal rows in place by adding their weights, and returns the store's new size.

    `places` remembers the last row with each hash, so a collision may leave two equal rows apart.
    It must be zero, and its size must be a power of two.
    """
    row = size = 0
    while row < len(store):
        end, mixed = row_end(store, row), np.uint64(0)
        for index in range(row, end):
            store[size + index - row] = store[index]
        for index in range(size + HEADER, size + end - row):
            mixed = (mixed << np.uint64(7) | mixed >> np.uint64(57)) + np.uint64(store[index] + 1)
        slot = signed((mixed * GOLDEN) >> np.uint64(32)) & (len(places) - 1)
        if size and same_codes(store, places[slot], size):
            store[places[slot]] += store[size]
        else:
            places[slot] = size
            size += end - row
        row = end
    return size
