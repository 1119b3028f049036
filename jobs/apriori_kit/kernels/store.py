"""The form in which baskets are counted, and the lists of where each item occurs.

A store is one array of rows, each `weight, length, codes...` with its codes rising. The weight is
how many baskets the row stands for. An occurrence is the position of a row's start.
"""

from typing import NamedTuple

from apriori_kit.kernels.codes import NO_CODE, sort_codes
from apriori_kit.kernels.jit.compiler import Codes, Int32s, Int64s, Out, inlined, kernel

HEADER = 2
PREFETCH_ROWS = 16  # how far ahead of an occurrence list its rows are asked for


class Index(NamedTuple):
    """Item i is in the rows that start at `occurrences[starts[i]:starts[i + 1]]`."""

    store: Out[Codes]
    starts: Out[Codes]
    occurrences: Out[Codes]


@kernel
def tally(codes: Codes, counts: Out[Int64s]) -> None:
    for code in codes:
        counts[code] += 1


@kernel
def drop_repeats(offsets: Out[Int32s], codes: Out[Codes], last_basket: Out[Int64s]) -> None:
    """Removes NO_CODE, and all but the first of an item in a basket. `last_basket` starts at -1."""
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
    """Recodes baskets into a store, without those left shorter than `shortest`. Returns its size.

    `scratch` has room for the longest basket.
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
    """Adds the rows from `row` to `stop` to their items' lists, at `found[cursors[item]]`.

    An item whose cursor is NO_CODE gets no list.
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
    deliver(store, row, stop, cursors, occurrences)


@inlined
def same_codes(store: Codes, one: int, other: int) -> bool:
    index = 1  # the length, then the codes
    while index < HEADER + store[other + 1] and store[one + index] == store[other + index]:
        index += 1
    return bool(index == HEADER + store[other + 1])


@inlined
def row_end(store: Codes, row: int) -> int:
    return int(row + HEADER + store[row + 1])
