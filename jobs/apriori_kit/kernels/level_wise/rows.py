"""Itemsets of one length, as the rows of a matrix: merging, dealing and finding them.

Codes rise within a row, and rows are in lexicographic order.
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
    """Merges two runs, adding the counts of a row that is in both. Returns the number of rows."""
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
    dealt_counts: Out[Codes],
) -> None:
    """Groups rows by a hash of their first `key_length` codes; group g ends at `ends[g]`."""
    for row in range(len(rows)):
        ends[_owner(rows, row, key_length, len(ends))] += 1
    start = 0
    for group in range(len(ends)):
        ends[group], start = start, start + ends[group]
    for row in range(len(rows)):
        group = _owner(rows, row, key_length, len(ends))
        copy_row(rows, row, partitioned, ends[group])
        dealt_counts[ends[group]] = counts[row]
        ends[group] += 1


@kernel
def index_rows(rows: Rows, table: Out[Int32s]) -> None:
    """Fills a hash table of row numbers. It starts ABSENT, and its size is a power of two."""
    for row in range(len(rows)):
        slot = _home(row_hash(rows, row), table)
        while table[slot] != ABSENT:
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = row


@kernel
def find_rows(rows: Rows, table: Int32s, wanted: Rows, found: Out[Int32s]) -> None:
    """Looks up the first `rows.shape[1]` codes of each wanted row."""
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
    """Marks each row that one of the `longer` rows, of one more code, contains."""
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
    """The number of the row that equals `longer[row]` without its column `left_out`."""
    slot = _home(hashed, table)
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
    """A row's hash is the sum of its codes' hashes, so a subset's is one subtraction away."""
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
def _home(hashed: np.uint64, table: Int32s) -> int:
    return int(np.int64(hashed >> np.uint64(1)) & (len(table) - 1))


@inlined
def _owner(rows: Rows, row: int, key_length: int, groups: int) -> int:
    high = _hash_of(rows, row, key_length) >> np.uint64(32)
    return int(np.int64((high * np.uint64(groups)) >> np.uint64(32)))
