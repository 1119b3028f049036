"""A hash table that gives each of a block's items a code.

A slot has two words. The first is the item's key: the item itself if it has up to seven bytes or
is a small int64, and otherwise its hash. The second holds the item's code and the number of the
last line that had the item, so that an item repeated in a line counts once.

The bytes of the item with a code are `pool[ends[code]:ends[code + 1]]`.
"""

import numpy as np

from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.compiler import Bytes, Codes, Int64s, Out, Words, inlined, kernel
from apriori_kit.kernels.jit.instructions import GOLDEN, load_word, prefetch, scramble

SLACK = 8  # A kernel may read this many bytes past the end of a text, or of the pool's items.
SPACE = 32  # Every byte up to this one counts as white space.
LOW_HALF = np.uint64(0xFFFFFFFF)
ITEMS = 0  # This field of `state` holds the number of items.

# This top byte marks a key as a hash. In any other key, the top byte is the item's length.
_HASHED = np.uint64(0xFF << 56)
# When the table outgrows the CPU's cache, slots are prefetched this many values ahead.
_WORDS_IN_CACHE, _AHEAD = 1 << 18, 16


@kernel
def code_values(
    data: Bytes,
    bounds: Int64s,
    first: int,
    trims: bool,
    state: Out[Int64s],
    table: Out[Words],
    pool: Out[Bytes],
    ends: Out[Int64s],
    codes: Out[Codes],
) -> int:
    """Codes each value `data[bounds[i]:bounds[i + 1]]` from i = `first` on.

    An empty value gets NO_CODE. Returns the index of the first value that is not coded, which is
    less than `len(codes)` if the dictionary is full.
    """
    prefetch_end = len(codes) if len(table) > _WORDS_IN_CACHE else 0
    for index in range(first, len(codes)):
        ahead = index + _AHEAD
        if ahead < prefetch_end:
            key = _key(data, bounds[ahead], bounds[ahead + 1] - bounds[ahead])
            prefetch(table, _home(key, table))
        start, stop = bounds[index], bounds[index + 1]
        while trims and start < stop and data[start] <= SPACE:
            start += 1
        while trims and start < stop and data[stop - 1] <= SPACE:
            stop -= 1
        codes[index] = NO_CODE
        if start < stop:
            slot = slot_of(data, start, stop - start, state, table, pool, ends)
            if slot < 0:
                return index
            codes[index] = table[slot + 1] & LOW_HALF
    return len(codes)


@kernel
def rehash(old: Words, table: Out[Words]) -> None:
    for old_slot in range(0, len(old), 2):
        if old[old_slot]:
            slot = _home(old[old_slot], table)
            while table[slot]:
                slot = (slot + 2) & (len(table) - 1)
            table[slot], table[slot + 1] = old[old_slot], old[old_slot + 1]


@kernel
def hash_texts(pool: Bytes, ends: Int64s, hashes: Out[Words]) -> None:
    for index in range(len(hashes)):
        hashes[index] = _hash_text(pool, ends[index], ends[index + 1] - ends[index])


@inlined
def slot_of(
    source: Bytes,
    start: int,
    length: int,
    state: Out[Int64s],
    table: Out[Words],
    pool: Out[Bytes],
    ends: Out[Int64s],
) -> int:
    """Returns the item's slot, and adds the item if it is new. Returns -1 if there is no room."""
    key = _key(source, start, length)
    slot = _home(key, table)
    while table[slot] != key or (
        key >= _HASHED
        and not _is_spelled(source, start, length, pool, ends, table[slot + 1] & LOW_HALF)
    ):
        if table[slot] == 0:
            code = state[ITEMS]
            if code + 1 == len(ends) or ends[code] + length + SLACK > len(pool):
                return -1
            for index in range(length):
                pool[ends[code] + index] = source[start + index]
            ends[code + 1] = ends[code] + length
            table[slot], table[slot + 1] = key, code
            state[ITEMS] += 1
            break
        slot = (slot + 2) & (len(table) - 1)
    return slot


@inlined
def _key(source: Bytes, start: int, length: int) -> np.uint64:
    if length < 8:
        return _first_bytes(load_word(source, start), length) | np.uint64(length << 56)
    if length == 8 and source[start + 7] == 0:
        return np.uint64(load_word(source, start)) | np.uint64(8 << 56)
    return _hash_text(source, start, length) | _HASHED


@inlined
def _home(key: np.uint64, table: Words) -> int:
    mixed = (key ^ (key >> np.uint64(29))) * GOLDEN
    return int(np.int64(((mixed >> np.uint64(32)) * np.uint64(len(table))) >> np.uint64(32)) & -2)


@inlined
def _first_bytes(word: np.uint64, length: int) -> np.uint64:
    return word & np.uint64((1 << (8 * length)) - 1)


@inlined
def _hash_text(source: Bytes, start: int, length: int) -> np.uint64:
    mixed = np.uint64(length)
    while length >= 8:
        mixed = scramble(mixed ^ load_word(source, start))
        start += 8
        length -= 8
    return scramble((mixed + GOLDEN) ^ _first_bytes(load_word(source, start), length))


@inlined
def _is_spelled(
    source: Bytes, start: int, length: int, pool: Bytes, ends: Int64s, code: np.uint64
) -> bool:
    known = ends[code]
    if ends[np.int64(code) + 1] - known != length:
        return False
    different = load_word(source, start + length - 8) ^ load_word(pool, known + length - 8)
    for index in range(0, length - 8, 8):
        different |= load_word(source, start + index) ^ load_word(pool, known + index)
    return bool(different == 0)
