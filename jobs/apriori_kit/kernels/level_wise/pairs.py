"""Counts the pairs in a store without listing candidates. Every row must have weight one."""

from apriori_kit.kernels.codes import sort_codes
from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.jit.instructions import prefetch
from apriori_kit.kernels.store import PREFETCH_ROWS, Index, row_end

_ROWS_PER_CALL = 1_000_000


@kernel
def count_pairs(
    index: Index,
    codes: Codes,
    state: Out[Int64s],
    seen: Out[Codes],
    tallies: Out[Codes],
    pairs: Out[Rows],
    counts: Out[Codes],
) -> int:
    """Writes the next pairs that occur, in order, and returns how many.

    codes: (items,), the code to write for each item of the store.
    state: (1,), the next first item. Call again until it reaches `items`.
    seen: (2 * items + LANES,), scratch space.
    tallies: (items,), scratch space that must be zero, and is left so.
    pairs, counts: (capacity, 2) and (capacity,), with a capacity of at least `items`.
    """
    store, starts, occurrences = index
    items = len(codes)
    first = state[0]
    size = visited = 0
    while first < items and size + items - first <= len(pairs) and visited < _ROWS_PER_CALL:
        partners = 0
        for place in range(starts[first], starts[first + 1]):
            prefetch(store, occurrences[place + PREFETCH_ROWS])
            position = row_end(store, occurrences[place]) - 1
            while store[position] != first:
                second = store[position]
                seen[partners] = second
                partners += tallies[second] == 0
                tallies[second] += 1
                position -= 1
        if partners * 64 < items - first:
            sort_codes(seen, 0, partners, seen, items + 1)
            for place in range(partners):
                size += _take_pair(
                    first, seen[items + 1 + place], codes, tallies, pairs, counts, size
                )
        else:
            for second in range(first + 1, items):
                size += _take_pair(first, second, codes, tallies, pairs, counts, size)
        visited += starts[first + 1] - starts[first]
        first += 1
    state[0] = first
    return size


@inlined
def _take_pair(
    first: int,
    second: int,
    codes: Codes,
    tallies: Out[Codes],
    pairs: Out[Rows],
    counts: Out[Codes],
    at: int,
) -> bool:
    """Writes a pair at row `at` and clears its tally. Returns whether the pair occurs."""
    pairs[at, 0], pairs[at, 1], counts[at] = codes[first], codes[second], tallies[second]
    tallies[second] = 0
    return bool(counts[at] > 0)
