"""Measures and expands families, which are the compact form of an answer.

Family f is `items[offsets[f]:offsets[f + 1]]`. It stands for its first `required[f]` items with any
subset of the others, which are optional. All those itemsets have the count `counts[f]`. `offsets`
is (families + 1,), and `required` and `counts` are (families,).
"""

import numpy as np

from apriori_kit.kernels.codes import copy_codes, count_below, sort_codes
from apriori_kit.kernels.jit.compiler import (
    Codes,
    Floats,
    Int32s,
    Int64s,
    Out,
    Words,
    inlined,
    kernel,
)
from apriori_kit.kernels.jit.instructions import GOLDEN, LANES, count_ones, pick_lanes, scramble

# These are the fields of `state`. DEPTH is how many optional items are chosen, or UNOPENED if the
# family has not been started.
FAMILY, DEPTH = range(2)
UNOPENED = -1
WORK_AREAS = 4


@kernel
def measure(
    offsets: Int32s,
    required: Codes,
    shortest: int,
    longest: int,
    sizes: Out[Floats],
    by_length: Out[Floats],
) -> None:
    """Counts the itemsets that are within the length limits, without expanding them.

    sizes: (families,), which is set to the itemsets of each family.
    by_length: (longest family + 1,), to which the itemsets of each length are added.
    """
    for family in range(len(required)):
        length = required[family]
        optional = offsets[family + 1] - offsets[family] - length
        fewest, ways, size = max(0, shortest - length), 1.0, 0.0
        # The binomial coefficient is built from its nearer end, so that it does not overflow.
        for step in range(min(fewest, optional - fewest)):
            ways = ways * (optional - step) / (step + 1)
        for chosen in range(fewest, min(optional, longest - length) + 1):
            if chosen > fewest:
                ways = ways * (optional - chosen + 1) / chosen
            by_length[length + chosen] += ways
            size += ways
        sizes[family] = size


@kernel
def expand(
    offsets: Int32s,
    items: Codes,
    required: Codes,
    counts: Codes,
    shortest: int,
    longest: int,
    state: Out[Int64s],
    work: Out[Codes],
    out_offsets: Out[Int32s],
    out_items: Out[Codes],
    out_counts: Out[Codes],
) -> int:
    """Writes the next itemsets, each with its items rising, and returns how many.

    state: (2,), which starts as 0, UNOPENED.
    work: (WORK_AREAS * (longest family + LANES),), which must be kept between calls.
    out_offsets, out_counts: (capacity + 1,), starting with zero, and (capacity,).
    out_items: the itemsets' items, end to end, with LANES of slack.
    """
    area = len(work) // WORK_AREAS
    # The four areas hold the sorted family, masks of its items that are in the current itemset,
    # each optional item's place in the sorted family, and the optional items that are chosen.
    ordered, present, place, chosen = 0, area, 2 * area, 3 * area
    family, depth = state[FAMILY], state[DEPTH]
    rows = filled = 0
    while family < len(required):
        start, base = offsets[family], required[family]
        size, count = offsets[family + 1] - start, counts[family]
        optional = size - base
        if depth == UNOPENED:
            if base > longest or size < shortest:
                family += 1
                continue
            _open(items, start, base, size, work, area)
            depth = 0
        while depth != UNOPENED:
            if base + depth >= shortest:
                if rows == len(out_counts) or filled + base + depth + LANES > len(out_items):
                    state[FAMILY], state[DEPTH] = family, depth
                    return rows
                for group in range((size + LANES - 1) // LANES):
                    picked = work[present + group]
                    pick_lanes(work, ordered + LANES * group, picked, out_items, filled)
                    filled += count_ones(np.uint64(picked))
                out_counts[rows], out_offsets[rows + 1] = count, filled
                rows += 1
            following = work[chosen + depth - 1] + 1 if depth else 0
            following = following if base + depth < longest else optional
            while following + max(shortest - base - depth, 1) > optional:
                depth -= 1
                if depth == UNOPENED:
                    break
                following = work[chosen + depth] + 1
                _flip(work, present, work[place + following - 1])
            else:
                _flip(work, present, work[place + following])
                work[chosen + depth] = following
                depth += 1
        family += 1
    state[FAMILY], state[DEPTH] = family, depth
    return rows


@inlined
def _open(items: Codes, start: int, base: int, size: int, work: Out[Codes], area: int) -> None:
    """Sorts a family into `work`, with only its required items present."""
    ordered, present, place, spare = 0, area, 2 * area, 3 * area
    given = items
    if start + size + LANES > len(items):  # The last families have no slack after them.
        for index in range(size):
            work[spare + index] = items[start + index]
        given, start = work, spare
    sort_codes(given, start, size, work, ordered)
    for group in range((size + LANES - 1) // LANES):
        work[present + group] = (1 << min(LANES, size - LANES * group)) - 1
    for index in range(size - base):
        work[place + index] = count_below(given, start, size, given[start + base + index])
        _flip(work, present, work[place + index])


@inlined
def _flip(work: Out[Codes], present: int, place: int) -> None:
    work[present + place // LANES] ^= 1 << (place % LANES)


@kernel
def digest(offsets: Int32s, items: Codes, counts: Codes, hashes: Words, sums: Out[Words]) -> None:
    """Adds itemsets to two hash sums, which do not depend on the order of items or of itemsets.

    offsets, counts: (itemsets + 1,) and (itemsets,).
    hashes: (distinct items,), the hash of each item's value.
    sums: (2,).
    """
    low, high = sums[0], sums[1]
    for row in range(len(counts)):
        mixed = scramble(np.uint64(counts[row]))
        for index in range(offsets[row], offsets[row + 1]):
            mixed += hashes[items[index]]
        low += scramble(mixed)
        high += scramble(mixed ^ GOLDEN)
    sums[0], sums[1] = low, high


@kernel
def take_itemsets(
    offsets: Int64s, items: Codes, chosen: Codes, out_offsets: Int32s, out_items: Out[Codes]
) -> None:
    """Copies itemset `chosen[r]` to `out_items[out_offsets[r]:out_offsets[r + 1]]`.

    `out_offsets` is (len(chosen) + 1,). `items` and `out_items` each need LANES of slack.
    """
    for row in range(len(chosen)):
        length = out_offsets[row + 1] - out_offsets[row]
        copy_codes(items, offsets[chosen[row]], length, out_items, out_offsets[row])
