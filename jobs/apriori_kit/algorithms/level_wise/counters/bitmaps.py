"""Counts with a bitmap for each item, over the whole block or over a first item's baskets."""

from collections.abc import Iterator

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import progress
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.instructions import WIDE
from apriori_kit.kernels.level_wise import counting
from apriori_kit.kernels.level_wise.counting import FIRST_BITMAP, UNUSED

_CACHED_WORDS = 1 << 17  # The bitmaps take about a megabyte, so they stay in the CPU's cache.
_LEAST_WIDTH, _MOST_WIDTH = 4 * WIDE, 64 * WIDE
_CANDIDATES_PER_CALL = 1 << 18


def count_whole(baskets: TrimmedBaskets, candidates: Array) -> Array:
    used = FIRST_BITMAP + baskets.items
    width = min(max(_CACHED_WORDS // used, _LEAST_WIDTH), _MOST_WIDTH, baskets.size // 64 + 1)
    width = -(-width // WIDE) * WIDE
    words = arrays.empty((used + candidates.shape[1]) * width, np.uint64)
    numbers = np.arange(FIRST_BITMAP, used, dtype=np.uint32)
    own_numbers = np.where(baskets.recode == NO_CODE, UNUSED, baskets.recode + FIRST_BITMAP)
    counts = np.zeros(len(candidates), np.uint32)
    for chunk in _slices(baskets.baskets, 64 * width):
        words[: used * width], bit = 0, 0
        for offsets, codes in chunk:
            counting.fill_bitmaps(offsets, codes, own_numbers, bit, width, words)
            bit += len(offsets) - 1
        for start in range(0, len(candidates), _CANDIDATES_PER_CALL):
            some = slice(start, start + _CANDIDATES_PER_CALL)
            counting.count_filled(candidates[some], numbers, used, width, words, counts[some])
            progress.advance()
    return counts


def count_projected(baskets: TrimmedBaskets, candidates: Array) -> Array:
    index, bitmaps = baskets.index(), FIRST_BITMAP + baskets.items + candidates.shape[1]
    counts, numbers = (
        np.zeros(len(candidates), np.uint32),
        np.full(baskets.items, UNUSED, np.uint32),
    )
    words = arrays.empty(max(_CACHED_WORDS, WIDE * bitmaps), np.uint64)
    start = 0
    while start < len(candidates):
        start = counting.count_projected(index, candidates, start, numbers, words, counts)
        progress.advance()
    return counts


def _slices(baskets: list[Lists], size: int) -> Iterator[list[Lists]]:
    """Yields the baskets in order, `size` at a time."""
    chunk: list[Lists] = []
    room = size
    for offsets, codes in baskets:
        while len(offsets) > 1:
            taken = min(room, len(offsets) - 1)
            chunk.append(Lists(offsets[: taken + 1], codes))
            offsets, room = offsets[taken:], room - taken
            if room == 0:
                yield chunk
                chunk, room = [], size
    if chunk:
        yield chunk
