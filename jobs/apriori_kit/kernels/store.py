"""Builds stores, the form in which baskets are counted, and their occurrence lists.

A store is one array of rows, each `weight, length, codes...`, with its codes rising. The weight is
how many baskets the row stands for. A row is named by the index of its first element, and an item's
occurrence list holds the rows that contain the item.
"""

from typing import NamedTuple

from apriori_kit.kernels.codes import NO_CODE, sort_codes
from apriori_kit.kernels.jit.compiler import Codes, Int32s, Int64s, Out, inlined, kernel

HEADER = 2  # A row's weight and length come before its codes.
PREFETCH_ROWS = 16  # A walk along an occurrence list prefetches the row this far ahead.


class Index(NamedTuple):
    """A store and its occurrence lists. Item i's list is `occurrences[starts[i]:starts[i + 1]]`.

    `starts` is (items + 1,). `store` has LANES of slack, and `occurrences` PREFETCH_ROWS.
    """

    store: Out[Codes]
    starts: Out[Codes]
    occurrences: Out[Codes]


@kernel
def tally(codes: Codes, counts: Out[Int64s]) -> None:
    """Adds one to `counts[code]` for each of `codes`. `counts` is (highest code + 1,)."""
    for code in codes:
        counts[code] += 1


@kernel
def drop_repeats(offsets: Out[Int32s], codes: Out[Codes], last_basket: Out[Int64s]) -> None:
    """Removes NO_CODE and repeated items from each basket, in place.

    offsets: (baskets + 1,), where each basket starts in `codes`.
    last_basket: (items,), scratch space that starts at -1.
    """
    start = kept = 0
    for basket in range(len(offsets) - 1):
        end = offsets[basket + 1]
        for index in range(start, end):
            code = codes[index]
            if code != NO_CODE and last_basket[code] != basket:
                last_basket[code] = basket
                codes[kept] = code
                kept += 1
        offsets[basket + 1] = kept
        start = end


@kernel
def pack(
    offsets: Int32s,
    codes: Codes,
    recode: Codes,
    shortest: int,
    scratch: Out[Codes],
    store: Out[Codes],
) -> int:
    """Recodes baskets into a store, and returns its size. Baskets under `shortest` are dropped.

    offsets: (baskets + 1,), where each basket starts in `codes`.
    recode: (items,), the new code of each item, or NO_CODE.
    scratch: (longest basket + 1 + LANES,).
    store: (HEADER * baskets + entries,), where entries is the number of items in all baskets.
    """
    size = 0
    for basket in range(len(offsets) - 1):
        length = 0
        for index in range(offsets[basket], offsets[basket + 1]):
            code = recode[codes[index]]
            scratch[length] = code
            length += code != NO_CODE
        if length >= shortest:
            store[size], store[size + 1] = 1, length
            sort_codes(scratch, 0, length, store, size + HEADER)
            size += HEADER + length
    return size


@kernel
def count_occurrences(store: Codes, counts: Out[Codes]) -> None:
    """Adds to `counts`, which is (items,), the number of rows that contain each item."""
    count_rows(store, 0, len(store), counts)


@inlined
def count_rows(store: Codes, row: int, stop: int, counts: Out[Codes]) -> None:
    while row < stop:
        end = row_end(store, row)
        for index in range(row + HEADER, end):
            counts[store[index]] += 1
        row = end


@inlined
def deliver(store: Codes, row: int, stop: int, cursors: Out[Codes], found: Out[Codes]) -> None:
    """Appends each row from `row` to `stop` to its items' lists, as LCM's occurrence deliver does.

    `cursors` is (items,), and has the next free index in `found` of each item's list. An item whose
    cursor is NO_CODE gets no list.
    """
    while row < stop:
        end = row_end(store, row)
        for index in range(row + HEADER, end):
            code = store[index]
            cursor = cursors[code]
            if cursor != NO_CODE:
                found[cursor], cursors[code] = row, cursor + 1
        row = end


@kernel
def list_occurrences(
    store: Codes, row: int, stop: int, cursors: Out[Codes], occurrences: Out[Codes]
) -> None:
    """Lets Python call `deliver`, which describes the arguments."""
    deliver(store, row, stop, cursors, occurrences)


@inlined
def same_codes(store: Codes, one: int, other: int) -> bool:
    """Whether two rows of a store hold the same items, whatever their weights."""
    index = 1  # The lengths are compared first.
    while index < HEADER + store[other + 1] and store[one + index] == store[other + index]:
        index += 1
    return bool(index == HEADER + store[other + 1])


@inlined
def row_end(store: Codes, row: int) -> int:
    return int(row + HEADER + store[row + 1])
