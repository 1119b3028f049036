"""Copies and sorts short segments of item codes, such as baskets and itemsets.

A segment is `source[start:start + length]`. These functions may read LANES codes past its end, and
`copy_codes` may write as far past the end of the copy.
"""

import numpy as np

from apriori_kit.kernels.jit.compiler import Codes, Out, Words, helper, inlined
from apriori_kit.kernels.jit.instructions import LANES, copy_lanes, count_ones, lanes_below

NO_CODE = 0xFFFFFFFF  # In a recoding table, this marks an item that is dropped.
_LONG_SEGMENT = 256
_NEARLY_SORTED = 24  # Below this gap, Shell sort goes straight to its last pass.


@inlined
def copy_codes(source: Codes, start: int, length: int, target: Out[Codes], at: int) -> None:
    copy_lanes(source, start, target, at)
    done = LANES
    while done < length:
        copy_lanes(source, start + done, target, at + done)
        done += LANES


@inlined
def count_below(source: Codes, start: int, length: int, code: int) -> int:
    """Returns how many codes of the segment are less than `code`."""
    below = 0
    while length > LANES:
        below += count_ones(np.uint64(lanes_below(source, start, code)))
        start += LANES
        length -= LANES
    in_segment = (1 << length) - 1
    return int(below + count_ones(np.uint64(lanes_below(source, start, code) & in_segment)))


@inlined
def sort_codes(source: Codes, start: int, length: int, target: Out[Codes], at: int) -> None:
    """Writes a segment of distinct codes in rising order, from `target[at]` on.

    A code's place is the number of codes below it. Counting them has no branch to mispredict.
    """
    if length > _LONG_SEGMENT:
        for index in range(length):
            target[at + index] = source[start + index]
        shell_sort(target, at, at + length)
        return
    for index in range(length):
        code = source[start + index]
        target[at + count_below(source, start, length, code)] = code


@helper
def shell_sort(values: Out[Codes] | Out[Words], start: int, stop: int) -> None:
    """Sorts `values[start:stop]` in place."""
    gap = stop - start
    while gap > 1:
        gap = 1 if gap < _NEARLY_SORTED else (5 * gap - 1) // 11
        for index in range(start + gap, stop):
            value = values[index]
            hole = index
            while hole - gap >= start and values[hole - gap] > value:
                values[hole] = values[hole - gap]
                hole -= gap
            values[hole] = value
