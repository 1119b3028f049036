"""Counts candidates by intersecting their items' bitmaps.

`words` holds bitmaps of `width` words each. Bitmap 0 holds the shifts, which are zero because every
row is one basket. Bitmap 1 takes the bits of the items that no candidate has. The items' own
bitmaps follow, up to number `used`, and then one for each prefix of the current candidate.
`numbers` is (items,), and gives each item's bitmap.
"""

import numpy as np

from apriori_kit.kernels.bitmaps import intersect, padded
from apriori_kit.kernels.jit.compiler import Codes, Int32s, Out, Rows, Words, helper, kernel
from apriori_kit.kernels.jit.instructions import WIDE, prefetch
from apriori_kit.kernels.store import PREFETCH_ROWS, Index, row_end

UNUSED, FIRST_BITMAP = 1, 2
_ROWS_PER_CALL = 1_000_000


@kernel
def fill_bitmaps(
    offsets: Int32s, codes: Codes, numbers: Codes, first_bit: int, width: int, words: Out[Words]
) -> None:
    """Sets bit `first_bit + b` in the bitmap of each item of basket b.

    `offsets` is (baskets + 1,), and gives where each basket starts in `codes`.
    """
    for basket in range(len(offsets) - 1):
        word, bit = (first_bit + basket) >> 6, np.uint64(1) << np.uint64((first_bit + basket) & 63)
        for entry in range(offsets[basket], offsets[basket + 1]):
            words[numbers[codes[entry]] * width + word] |= bit


@kernel
def count_filled(
    candidates: Rows, numbers: Codes, used: int, width: int, words: Out[Words], counts: Out[Codes]
) -> None:
    """Adds the candidates' counts in bitmaps that `fill_bitmaps` has filled.

    candidates, counts: (n, k) and (n,).
    words: ((used + k) * width,).
    """
    _add_counts(candidates, 0, numbers, used, width, words, counts)


@kernel
def count_projected(
    index: Index,
    candidates: Rows,
    start: int,
    numbers: Out[Codes],
    words: Out[Words],
    counts: Out[Codes],
) -> int:
    """Counts the candidates from `start` on, and returns the first that is left for the next call.

    Candidates that share a first item get bitmaps of that item's rows alone, so the bitmaps are
    short even where the data is sparse.

    candidates, counts: (n, k), sorted, and (n,).
    numbers: (items,), scratch space that must be UNUSED, and is left so.
    words: at least (WIDE * (FIRST_BITMAP + items + k),).
    """
    length, visited = candidates.shape[1], 0
    while start < len(candidates) and visited < _ROWS_PER_CALL:
        first = candidates[start, 0]
        stop, used = start, FIRST_BITMAP
        while stop < len(candidates) and candidates[stop, 0] == first:
            for column in range(1, length):
                if numbers[candidates[stop, column]] == UNUSED:
                    numbers[candidates[stop, column]] = used
                    used += 1
            stop += 1
        begin, end = index.starts[first], index.starts[first + 1]
        while begin < end:
            width = min(padded((end - begin + 63) >> 6), len(words) // (used + length) & -WIDE)
            rows = min(end - begin, 64 * width)
            _fill_projected(index, begin, rows, first, numbers, width, words[: used * width])
            _add_counts(candidates[start:stop], 1, numbers, used, width, words, counts[start:stop])
            begin += rows
            visited += rows + (stop - start) * (1 + width // 16)
        for row in range(start, stop):
            for column in range(1, length):
                numbers[candidates[row, column]] = UNUSED
        start = stop
    return start


@helper
def _fill_projected(
    index: Index, begin: int, rows: int, first: int, numbers: Codes, width: int, words: Out[Words]
) -> None:
    """Fills the bitmaps from `rows` rows of item `first`, starting at occurrence `begin`."""
    store, _, occurrences = index
    for word in range(len(words)):
        words[word] = 0
    for row in range(rows):
        prefetch(store, occurrences[begin + row + PREFETCH_ROWS])
        bit = np.uint64(1) << np.uint64(row & 63)
        position = row_end(store, occurrences[begin + row]) - 1
        while store[position] != first:
            words[numbers[store[position]] * width + (row >> 6)] |= bit
            position -= 1


@helper
def _add_counts(
    candidates: Rows,
    first_column: int,
    numbers: Codes,
    used: int,
    width: int,
    words: Out[Words],
    counts: Out[Codes],
) -> None:
    """Adds each candidate's count, and reuses the prefix that it shares with the one before.

    Bitmap `used + c` is the intersection of the candidate's columns up to c.
    """
    last = candidates.shape[1] - 1
    for row in range(len(candidates)):
        column = first_column
        while row and column < last and candidates[row, column] == candidates[row - 1, column]:
            column += 1
        baskets = 0
        while column <= last:
            item, both = numbers[candidates[row, column]] * width, (used + column) * width
            prefix = item if column == first_column else both - width
            baskets = intersect(words, prefix, item, both, 0, width)
            column += 1
        counts[row] += baskets
