"""Builds the child of a frame that has rows: counts its items, and projects its rows on them.

The child's rows are first gathered end to end, so that the loops over their items have no branch on
a row's length. An *entry* is one item of one row.
"""

from typing import NamedTuple

import numpy as np

from apriori_kit.kernels.codes import NO_CODE, shell_sort, sort_codes
from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, Words, helper, inlined
from apriori_kit.kernels.jit.instructions import (
    GOLDEN,
    LANES,
    copy_lanes,
    count_ones,
    fill_lanes,
    lanes_below,
    prefetch,
    scramble,
    signed,
    trailing_zeros,
)
from apriori_kit.kernels.search.space import key, lacking_at, slot_at
from apriori_kit.kernels.store import HEADER, PREFETCH_ROWS, same_codes

MERGE_BITS = 19
_ALL_LANES = (1 << LANES) - 1

# These are the fields of `sizes`: the rows and the entries that are gathered now, the entries of
# the whole child, and the span, which is how many entries are gathered at a time. A child with more
# entries than a span is gathered twice, once to be counted and once to be projected.
ROWS, ENTRIES, ALL_ENTRIES, SPAN = range(4)


class Scratch(NamedTuple):
    """One thread's working arrays. `Searcher` allocates them."""

    sizes: Out[Int64s]
    # These have an element for each position of the parent. Between two children they hold
    # zero, NO_CODE and zero.
    tallies: Out[Codes]
    recode: Out[Codes]
    item_hashes: Out[Words]
    frequent: Out[Words]  # Each frequent item has `key(position, count)` here.
    row: Out[Codes]  # One row is recoded here before it is sorted.
    # These have an element for each gathered entry. `sums` has running sums of the items' hashes.
    codes: Out[Codes]
    weights: Out[Codes]
    sums: Out[Words]
    ends: Out[Codes]  # Gathered row r ends at `ends[r + 1]`.
    # This hash table of (2**MERGE_BITS,) has the signature and the place of recent rows.
    signatures: Out[Words]
    places: Out[Codes]


class Source(NamedTuple):
    """The parent's rows that contain `item`, which are `occurrences[begin:end]`.

    Unless `whole` is set, only the part of each row before `item` is used.
    """

    store: Out[Codes]
    occurrences: Out[Codes]
    begin: int
    end: int
    item: int
    whole: bool


@helper
def count_items(source: Source, scratch: Scratch, reach: int, min_count: int) -> int:
    """Lists the frequent positions below `reach` in `scratch.frequent`, and returns how many."""
    tallies, codes, weights = scratch.tallies, scratch.codes, scratch.weights
    begin, entries = source.begin, 0
    while begin < source.end:
        begin = _gather(source, begin, scratch)
        for entry in range(scratch.sizes[ENTRIES]):
            tallies[codes[entry]] += weights[entry]
        entries += scratch.sizes[ENTRIES]
    scratch.sizes[ALL_ENTRIES] = entries
    tallies[source.item] = size = 0
    if entries == scratch.sizes[ENTRIES] and entries * LANES < reach:
        for entry in range(entries):
            code = codes[entry]
            scratch.frequent[size] = key(code, tallies[code])
            size += tallies[code] >= min_count
            tallies[code] = 0
        shell_sort(scratch.frequent, 0, size)
        return size
    for start in range(0, reach, LANES):
        reached = lanes_below(tallies, start, min_count) ^ _ALL_LANES
        while reached:
            code = start + trailing_zeros(np.uint64(reached))
            reached &= reached - 1
            scratch.frequent[size] = key(code, tallies[code])
            size += 1
        fill_lanes(tallies, start, 0)
    return size


@helper
def project(
    source: Source,
    scratch: Scratch,
    keys: Words,
    items: int,
    tail: int,
    heap: Out[Codes],
    start: int,
) -> int:
    """Writes the child's rows from `heap[start]` on, with equal ones merged. Returns their end.

    `keys` starts with the keys of the child's `items` positions. Equal rows are found by their
    signature, which is the sum of their items' hashes. With up to 64 items, each hash is one bit,
    so equal signatures prove that the rows are equal.
    """
    item_hashes, recode, sums, ends = (
        scratch.item_hashes,
        scratch.recode,
        scratch.sums,
        scratch.ends,
    )
    is_exact = items <= 64
    for position in range(items):
        code = lacking_at(scratch.frequent, slot_at(keys, position))
        recode[code] = position
        item_hashes[code] = (
            np.uint64(1) << np.uint64(position) if is_exact else scramble(GOLDEN + keys[position])
        )
    bits = 1
    while bits < min(MERGE_BITS, items + 1) and 1 << bits < 2 * (source.end - source.begin):
        bits += 1
    # A row that no child needs is merged into a dummy row, which lies just before `start`.
    discarded = start - HEADER
    for slot in range(1 << bits):
        scratch.signatures[slot], scratch.places[slot] = 0, discarded
    heap[discarded + 1] = 0

    begin, end = source.begin, start
    is_gathered = scratch.sizes[ALL_ENTRIES] == scratch.sizes[ENTRIES]
    while begin < source.end:
        begin = source.end if is_gathered else _gather(source, begin, scratch)
        running = np.uint64(0)
        for entry in range(scratch.sizes[ENTRIES]):
            running += item_hashes[scratch.codes[entry]]
            sums[entry + 1] = running
        for number in range(scratch.sizes[ROWS]):
            first, last = ends[number], ends[number + 1]
            signature, weight = sums[last] - sums[first], scratch.weights[first]
            slot = _slot(signature, bits)
            known, is_known = scratch.places[slot], scratch.signatures[slot] == signature
            if is_known and is_exact:
                heap[known] += weight
                continue
            if is_exact:
                length = _write_set_bits(signature, heap, end + HEADER)
            else:
                length = _recode(scratch, first, last, heap, end + HEADER)
            heap[end], heap[end + 1] = weight, length
            if length < 2 or heap[end + HEADER] >= tail:
                scratch.signatures[slot], scratch.places[slot] = signature, discarded
            elif is_known and same_codes(heap, known, end):
                heap[known] += weight
            else:
                scratch.signatures[slot], scratch.places[slot] = signature, end
                end += HEADER + length

    for position in range(items):
        code = lacking_at(scratch.frequent, slot_at(keys, position))
        recode[code], item_hashes[code] = NO_CODE, 0
    return end


@helper
def _gather(source: Source, begin: int, scratch: Scratch) -> int:
    """Gathers a span of rows from occurrence `begin` on, and returns the next occurrence."""
    store, occurrences = source.store, source.occurrences
    rows, entries, span = 0, 0, scratch.sizes[SPAN]
    while begin < source.end and entries < span:
        ahead = occurrences[begin + PREFETCH_ROWS]
        prefetch(store, ahead)
        prefetch(store, ahead + LANES + 1)
        row = occurrences[begin]
        position, first, taken = row + HEADER, entries, LANES
        while taken == LANES:
            copy_lanes(store, position, scratch.codes, entries)
            fill_lanes(scratch.weights, entries, store[row])
            if source.whole:
                taken = min(LANES, store[row + 1] - (entries - first))
            else:
                taken = trailing_zeros(np.uint64(~lanes_below(store, position, source.item)))
            position += LANES
            entries += taken
        scratch.ends[rows + 1] = entries
        rows += entries > first
        begin += 1
    scratch.sizes[ROWS], scratch.sizes[ENTRIES] = rows, entries
    return begin


@inlined
def _slot(signature: np.uint64, bits: int) -> int:
    return signed((signature * GOLDEN) >> np.uint64(64 - bits))


@inlined
def _write_set_bits(signature: np.uint64, heap: Out[Codes], at: int) -> int:
    """Writes the row that an exact signature stands for, and returns its length."""
    length = count_ones(signature)
    for index in range(length):
        heap[at + index] = trailing_zeros(signature)
        signature &= signature - np.uint64(1)
    return int(length)


@inlined
def _recode(scratch: Scratch, first: int, last: int, heap: Out[Codes], at: int) -> int:
    """Writes a gathered row in the child's positions, sorted, and returns its length."""
    length = 0
    for entry in range(first, last):
        scratch.row[length] = code = scratch.recode[scratch.codes[entry]]
        length += code != NO_CODE
    sort_codes(scratch.row, 0, length, heap, at)
    return length
