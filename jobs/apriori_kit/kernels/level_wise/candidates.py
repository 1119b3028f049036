"""Generates Apriori's candidates, by its join step and its prune step."""

from apriori_kit.kernels.jit.compiler import Int32s, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.level_wise.rows import ABSENT, code_hash, copy_row, find_subset, row_hash

_JOINS_PER_CALL = 4_000_000


@kernel
def generate(rows: Rows, level: Rows, table: Int32s, state: Out[Int64s], out: Out[Rows]) -> int:
    """Writes the next candidates, and returns how many. Call it until `state[0] == len(rows)`.

    Two rows are joined if they differ only in their last code. The result is kept if `level` has
    all its subsets.

    rows: (n, k), the sorted itemsets to join.
    level, table: (m, k), all frequent itemsets of that length, and their table from `index_rows`.
    state: (2,), the next two rows to join. It starts as 0, 1.
    out: (capacity, k + 1).
    """
    width = rows.shape[1]
    first, second = state[0], state[1]
    size = joins = 0
    while first < len(rows) and size < len(out) and joins < _JOINS_PER_CALL:
        if second < len(rows) and _share_prefix(rows, first, second):
            copy_row(rows, first, out, size)
            out[size, width] = rows[second, width - 1]
            size += _survives_pruning(level, table, out, size)
            second += 1
            joins += 1
        else:
            first += 1
            second = first + 1
    state[0], state[1] = first, second
    return size


@inlined
def _share_prefix(rows: Rows, first: int, second: int) -> bool:
    same = True
    for column in range(rows.shape[1] - 1):
        same &= rows[first, column] == rows[second, column]
    return same


@inlined
def _survives_pruning(level: Rows, table: Int32s, out: Rows, row: int) -> bool:
    whole = row_hash(out, row)
    # The subsets without either of the last two codes are the rows that were joined.
    for left_out in range(out.shape[1] - 2):
        part = whole - code_hash(out[row, left_out])
        if find_subset(level, table, out, row, left_out, part) == ABSENT:
            return False
    return True
