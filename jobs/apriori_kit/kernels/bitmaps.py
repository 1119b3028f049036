"""Intersects bitmaps of rows. All bitmaps lie in one array of 64-bit words, `words`.

A bitmap is named by the index of its first word, and `width` is its number of words. A set bit in
its word w stands for `2 ** words[shifts + w]` baskets, so a row has one bit for each one in the
binary form of its weight.
"""

from apriori_kit.kernels.jit.compiler import Out, Words, inlined
from apriori_kit.kernels.jit.instructions import WIDE, count_ones, intersect_wide, signed

_NARROW = 2  # A bitmap of up to this many words is intersected faster without vectors.


@inlined
def padded(width: int) -> int:
    """Rounds a bitmap's width up to whole vectors, unless the bitmap is narrow."""
    return width if width <= _NARROW else (width + WIDE - 1) & -WIDE


@inlined
def aligned(address: int) -> int:
    """Rounds an index into `words` up to the start of a vector."""
    return (address + WIDE - 1) & -WIDE


@inlined
def intersect(words: Out[Words], one: int, other: int, both: int, shifts: int, width: int) -> int:
    """Writes the intersection of two bitmaps at `both`, and returns its count of baskets."""
    if width > _NARROW:
        return int(intersect_wide(words, one, other, both, shifts, width))
    words[both] = shared = words[one] & words[other]
    baskets = count_ones(shared) << signed(words[shifts])
    if width == _NARROW:
        words[both + 1] = shared = words[one + 1] & words[other + 1]
        baskets += count_ones(shared) << signed(words[shifts + 1])
    return int(baskets)
