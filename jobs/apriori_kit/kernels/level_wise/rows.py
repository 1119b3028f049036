"""Merges, partitions and looks up itemsets of one length, which are the rows of a matrix.

Codes rise within a row, and the rows are in lexicographic order.
"""

import numpy as np

from apriori_kit.kernels.jit.compiler import (
    Bytes,
    Codes,
    Int32s,
    Int64s,
    Out,
    Rows,
    inlined,
    kernel,
)
from apriori_kit.kernels.jit.instructions import GOLDEN, scramble

ABSENT = -1


@kernel
def merge_rows(
    left: Rows,
    left_counts: Codes,
    right: Rows,
    right_counts: Codes,
    merged: Out[Rows],
    counts: Out[Codes],
) -> int:
    """Merges two sorted lists, adding the counts of a row that is in both. Returns its length.

    left, left_counts: (n, k) and (n,).
    right, right_counts: (m, k) and (m,).
    merged, counts: (n + m, k) and (n + m,).
    """
    width = left.shape[1]
    one, other, size = 0, 0, 0
    while one < len(left) and other < len(right):
        column = 0
        while column < width - 1 and left[one, column] == right[other, column]:
            merged[size, column] = left[one, column]
            column += 1
        from_left = left[one, column] <= right[other, column]
        from_right = left[one, column] >= right[other, column]
        while column < width:
            mine, theirs = left[one, column], right[other, column]
            merged[size, column] = mine if from_left else theirs
            column += 1
        counts[size] = left_counts[one] * from_left + right_counts[other] * from_right
        one += from_left
        other += from_right
        size += 1
    rest, rest_counts, start = left, left_counts, one
    if other < len(right):
        rest, rest_counts, start = right, right_counts, other
    for row in range(start, len(rest)):
        copy_row(rest, row, merged, size)
        counts[size] = rest_counts[row]
        size += 1
    return size


@kernel
def partition_rows(
    rows: Rows,
    counts: Codes,
    key_length: int,
    ends: Out[Int64s],
    partitioned: Out[Rows],
    partitioned_counts: Out[Codes],
) -> None:
    """Partitions rows by a hash of their first `key_length` codes, and keeps their order.

    rows, partitioned: (n, k).
    counts, partitioned_counts: (n,).
    ends: (partitions,), which must be zero. It is set to where each partition ends.
    """
    for row in range(len(rows)):
        ends[_partition_of(rows, row, key_length, len(ends))] += 1
    start = 0
    for group in range(len(ends)):
        ends[group], start = start, start + ends[group]
    for row in range(len(rows)):
        group = _partition_of(rows, row, key_length, len(ends))
        copy_row(rows, row, partitioned, ends[group])
        partitioned_counts[ends[group]] = counts[row]
        ends[group] += 1


@kernel
def index_rows(rows: Rows, table: Out[Int32s]) -> None:
    """Fills a hash table with the row numbers of `rows`, which is (n, k).

    `table` must be all ABSENT, and its size must be a power of two above n.
    """
    for row in range(len(rows)):
        slot = _first_slot(row_hash(rows, row), table)
        while table[slot] != ABSENT:
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = row


@kernel
def find_rows(rows: Rows, table: Int32s, wanted: Rows, found: Out[Int32s]) -> None:
    """Looks up the first k codes of each wanted row, and writes its row number or ABSENT.

    rows, table: (n, k), and its table from `index_rows`.
    wanted, found: (m, k or more) and (m,).
    """
    width = rows.shape[1]
    for row in range(len(wanted)):
        found[row] = find_subset(rows, table, wanted, row, width, _hash_of(wanted, row, width))


@kernel
def mark_subsets(
    rows: Rows,
    counts: Codes,
    table: Int32s,
    longer: Rows,
    longer_counts: Codes,
    same_count_only: bool,
    marks: Out[Bytes],
) -> None:
    """Marks each row that is a subset of a longer row, or only of one with the same count.

    rows, counts, table: (n, k), (n,), and the table from `index_rows`.
    longer, longer_counts: (m, k + 1) and (m,).
    marks: (n,).
    """
    for row in range(len(longer)):
        whole = row_hash(longer, row)
        for left_out in range(longer.shape[1]):
            part = whole - code_hash(longer[row, left_out])
            subset = find_subset(rows, table, longer, row, left_out, part)
            if subset != ABSENT and (not same_count_only or counts[subset] == longer_counts[row]):
                marks[subset] = 1


@inlined
def find_subset(
    rows: Rows, table: Int32s, longer: Rows, row: int, left_out: int, hashed: np.uint64
) -> int:
    """Finds `longer[row]` without its column `left_out` in `rows`. `hashed` is its hash."""
    slot = _first_slot(hashed, table)
    while table[slot] != ABSENT:
        known = table[slot]
        same = True
        for column in range(rows.shape[1]):
            same &= rows[known, column] == longer[row, column + (column >= left_out)]
        if same:
            return int(table[slot])
        slot = (slot + 1) & (len(table) - 1)
    return ABSENT


@inlined
def code_hash(code: int) -> np.uint64:
    """A row's hash is the sum of its codes' hashes, so one subtraction gives a subset's hash."""
    return scramble(np.uint64(code) + GOLDEN)


@inlined
def row_hash(rows: Rows, row: int) -> np.uint64:
    return _hash_of(rows, row, rows.shape[1])


@inlined
def copy_row(source: Rows, row: int, target: Out[Rows], at: int) -> None:
    column = 0
    while column < source.shape[1]:
        target[at, column] = source[row, column]
        column += 1


@inlined
def _hash_of(rows: Rows, row: int, length: int) -> np.uint64:
    total = np.uint64(0)
    for column in range(length):
        total += code_hash(rows[row, column])
    return total


@inlined
def _first_slot(hashed: np.uint64, table: Int32s) -> int:
    return int(np.int64(hashed >> np.uint64(1)) & (len(table) - 1))


@inlined
def _partition_of(rows: Rows, row: int, key_length: int, groups: int) -> int:
    high = _hash_of(rows, row, key_length) >> np.uint64(32)
    return int(np.int64((high * np.uint64(groups)) >> np.uint64(32)))
