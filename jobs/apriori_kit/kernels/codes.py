"""Copying and sorting the short runs of item codes that baskets and itemsets are.

Both may read LANES codes past a run's end, and copying may write as far past it.
"""

import numpy as np

from apriori_kit.kernels.jit.compiler import Codes, Out, Words, helper, inlined
from apriori_kit.kernels.jit.instructions import LANES, copy_lanes, count_ones, lanes_below

NO_CODE = 0xFFFFFFFF  # in a recoding table: drop the item
_LONG_RUN = 256
_NEARLY_SORTED = 24  # a gap from which plain insertion finishes soonest


@inlined
def copy_codes(source: Codes, start: int, length: int, target: Out[Codes], at: int) -> None:
    copy_lanes(source, start, target, at)
    done = LANES
    while done < length:
        copy_lanes(source, start + done, target, at + done)
        done += LANES


@inlined
def count_below(source: Codes, start: int, length: int, code: int) -> int:
    below = 0
    while length > LANES:
        below += count_ones(np.uint64(lanes_below(source, start, code)))
        start += LANES
        length -= LANES
    in_run = (1 << length) - 1
    return int(below + count_ones(np.uint64(lanes_below(source, start, code) & in_run)))


@inlined
def sort_codes(source: Codes, start: int, length: int, target: Out[Codes], at: int) -> None:
    """Writes distinct codes in rising order. Ranking each has no branch to mispredict."""
    if length > _LONG_RUN:
        for index in range(length):
            target[at + index] = source[start + index]
        shell_sort(target, at, at + length)
        return
    for index in range(length):
        code = source[start + index]
        target[at + count_below(source, start, length, code)] = code


@helper
def shell_sort(values: Out[Codes] | Out[Words], start: int, stop: int) -> None:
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
