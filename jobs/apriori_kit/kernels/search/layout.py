"""Lays a projection out as bitmaps or as occurrence lists, whichever is faster to search."""

import numpy as np

from apriori_kit.kernels.bitmaps import aligned, padded
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.compiler import Codes, Out, Words, helper, inlined
from apriori_kit.kernels.jit.instructions import LANES, WIDE, trailing_zeros
from apriori_kit.kernels.search.space import (
    DATA,
    HEAP_END,
    ITEMS,
    KEYS,
    SHIFTS,
    TAIL,
    WIDTH,
    WORDS_END,
    Stack,
    has_room,
    slot_at,
)
from apriori_kit.kernels.store import HEADER, PREFETCH_ROWS, count_rows, deliver, row_end

PLANES = 32  # Bitmaps have a bit plane for each binary digit of a row's weight.
_MOST_BITMAP_WORDS = 1 << 20
# These are the costs of finding a frame's children. The unit is one intersection of WIDE words.
_PER_PAIR_OF_BITMAPS, _PER_PAIR_IN_A_ROW, _PER_OCCURRENCE, _PER_PROJECTION = 4, 0.5, 6, 100


@helper
def lay_out(stack: Stack, frame: int, start: int, end: int, slots: int, planes: Out[Codes]) -> bool:
    """Lays out the frame whose rows are `heap[start:end]`. Returns False if the stack is full.

    `slots` is the frame's number of slots, and `planes` is scratch space of (PLANES,).
    """
    frames, heap = stack.frames, stack.heap
    items, tail = frames[frame + ITEMS], frames[frame + TAIL]
    for plane in range(PLANES):
        planes[plane] = 0
    baskets = entries = pairs = 0
    row = start
    while row < end:
        weight, length = heap[row], heap[row + 1]
        baskets, entries, pairs = baskets + weight, entries + length, pairs + length * length // 2
        while weight:
            planes[trailing_zeros(np.uint64(weight))] += 1
            weight &= weight - 1
        row = row_end(heap, row)
    width = 0
    for plane in range(PLANES):
        planes[plane], width = 64 * width, width + ((planes[plane] + 63) >> 6)
    plain_width = padded(max((baskets + 63) >> 6, 1))
    is_plain = plain_width <= max(padded(width), 1)
    width = plain_width if is_plain else padded(width)

    with_bitmaps = items * items // 2 * (_PER_PAIR_OF_BITMAPS + width // WIDE)
    with_rows = pairs * _PER_PAIR_IN_A_ROW + entries * _PER_OCCURRENCE + items * _PER_PROJECTION
    shifts = aligned(frames[frame + WORDS_END])
    if with_bitmaps <= with_rows and slots * width <= _MOST_BITMAP_WORDS:
        data = aligned(shifts + width)
        frames[frame + SHIFTS], frames[frame + DATA], frames[frame + WIDTH] = shifts, data, width
        frames[frame + WORDS_END] = data + slots * width
        if not has_room(stack, end, frames[frame + WORDS_END] + 2 * width + WIDE):
            return False
        _transpose(stack, frame, start, end, planes, is_plain)
        return True
    lists = end + items + 1
    frames[frame + DATA], frames[frame + WIDTH] = end, 0
    frames[frame + HEAP_END] = lists + entries + PREFETCH_ROWS + LANES
    if not has_room(stack, frames[frame + HEAP_END], shifts):
        return False
    _list_occurrences(heap, start, end, items, tail)
    return True


@inlined
def _transpose(
    stack: Stack, frame: int, start: int, end: int, planes: Out[Codes], is_plain: bool
) -> None:
    """Turns the frame's rows into a bitmap for each item.

    `planes` has the next free bit of each bit plane. If `is_plain`, there is only one plane, and a
    row takes as many bits as its weight.
    """
    frames, heap, words = stack.frames, stack.heap, stack.words
    shifts, data, width = frames[frame + SHIFTS], frames[frame + DATA], frames[frame + WIDTH]
    for index in range(shifts, frames[frame + WORDS_END]):
        words[index] = 0
    row = start
    while row < end:
        weight = heap[row]
        while weight:
            plane = 0 if is_plain else trailing_zeros(np.uint64(weight))
            bit = planes[plane]
            bits = min(weight, 64 - (bit & 63)) if is_plain else 1
            planes[plane], weight = bit + bits, weight - (bits << plane)
            words[shifts + (bit >> 6)] = plane
            ones = ~np.uint64(0) >> np.uint64(64 - bits) << np.uint64(bit & 63)
            _set_bits(heap, row, words, frames[frame + KEYS], data + (bit >> 6), width, ones)
        row = row_end(heap, row)


@inlined
def _set_bits(
    heap: Codes, row: int, words: Out[Words], keys: int, first: int, width: int, ones: np.uint64
) -> None:
    for index in range(row + HEADER, row_end(heap, row)):
        words[first + slot_at(words, keys + heap[index]) * width] |= ones


@inlined
def _list_occurrences(heap: Out[Codes], start: int, end: int, items: int, tail: int) -> None:
    """Writes the lists' starts after the rows, and then a list for each item of the tail."""
    cursors = heap[end + 1 : end + 1 + items]
    for position in range(items):
        cursors[position] = 0
    count_rows(heap, start, end, cursors)
    heap[end] = free = end + 1 + items
    for position in range(items):
        cursors[position], free = free if position < tail else NO_CODE, free + cursors[position]
    deliver(heap, start, end, cursors, heap)
