"""Counts the pairs of a store whose rows all weigh one, a first item at a time."""

from apriori_kit.kernels.codes import sort_codes
from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.jit.instructions import prefetch
from apriori_kit.kernels.store import PREFETCH_ROWS, Index, row_end

_ROWS_A_CALL = 1_000_000


@kernel
def count_pairs(
    index: Index,
    names: Codes,
    state: Out[Int64s],
    seen: Out[Codes],
    tallies: Out[Codes],
    pairs: Out[Rows],
    counts: Out[Codes],
) -> int:
    """Writes the pairs that occur, by `names`, from first item `state[0]` on. Returns how many.

    No candidate is listed. `tallies` starts and ends zero; `pairs` has room for every item.
    """
    store, starts, occurrences = index
    items = len(names)
    first = state[0]
    size = visited = 0
    while first < items and size + items - first <= len(pairs) and visited < _ROWS_A_CALL:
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
                    first, seen[items + 1 + place], names, tallies, pairs, counts, size
                )
        else:
            for second in range(first + 1, items):
                size += _take_pair(first, second, names, tallies, pairs, counts, size)
        visited += starts[first + 1] - starts[first]
        first += 1
    state[0] = first
    return size


@inlined
def _take_pair(
    first: int,
    second: int,
    names: Codes,
    tallies: Out[Codes],
    pairs: Out[Rows],
    counts: Out[Codes],
    at: int,
) -> bool:
    pairs[at, 0], pairs[at, 1], counts[at] = names[first], names[second], tallies[second]
    tallies[second] = 0
    return bool(counts[at] > 0)
