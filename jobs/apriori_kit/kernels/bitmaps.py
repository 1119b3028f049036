"""Bitmaps of rows, which lie in one array of words.

A set bit of word w stands for `2 ** words[shifts + w]` baskets, so a row has a bit for each binary
digit of its weight.
"""

from apriori_kit.kernels.jit.compiler import Out, Words, inlined
from apriori_kit.kernels.jit.instructions import WIDE, count_ones, intersect_wide, signed

_NARROW = 2  # words that are quicker one by one


@inlined
def padded(width: int) -> int:
    return width if width <= _NARROW else (width + WIDE - 1) & -WIDE


@inlined
def aligned(address: int) -> int:
    return (address + WIDE - 1) & -WIDE


@inlined
def intersect(words: Out[Words], one: int, other: int, both: int, shifts: int, width: int) -> int:
    """Writes the bits that two bitmaps share at `both`, and returns the baskets they stand for."""
    if width > _NARROW:
        return int(intersect_wide(words, one, other, both, shifts, width))
    words[both] = shared = words[one] & words[other]
    baskets = count_ones(shared) << signed(words[shifts])
    if width == _NARROW:
        words[both + 1] = shared = words[one + 1] & words[other + 1]
        baskets += count_ones(shared) << signed(words[shifts + 1])
    return int(baskets)
