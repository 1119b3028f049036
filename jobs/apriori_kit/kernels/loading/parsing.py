"""Splits lines of text into fields, to make baskets of codes or to check a table's quotes."""

import numpy as np

from apriori_kit.kernels.jit.compiler import (
    Bytes,
    Codes,
    Int32s,
    Int64s,
    Out,
    Words,
    helper,
    inlined,
    kernel,
)
from apriori_kit.kernels.jit.instructions import load_word, trailing_zeros
from apriori_kit.kernels.loading.dictionary import ITEMS, LOW_HALF, SLACK, SPACE, slot_of

WHITE_SPACE = -1  # This separator stands for any white space.

# These fields of `state` follow the dictionary's own.
POSITION, BASKETS, LINE = range(ITEMS + 1, ITEMS + 4)
# `parse_lines` returns one of these outcomes.
DONE, DICTIONARY_FULL, BAD_QUOTE = range(3)
# `find_stray_quote` returns one of these if it finds no stray quote.
ALL_CLOSED, LEFT_OPEN = -1, -2

_QUOTE, _FEED, _RETURN = 34, 10, 13
_ONES = np.uint64(0x0101010101010101)
_HIGHS = np.uint64(0x8080808080808080)


@kernel
def parse_lines(
    text: Bytes,
    end: int,
    separator: int,
    state: Out[Int64s],
    table: Out[Words],
    pool: Out[Bytes],
    ends: Out[Int64s],
    offsets: Out[Int32s],
    codes: Out[Codes],
) -> int:
    """Parses `text[state[POSITION]:end]`, which ends with a line break.

    If the outcome is not DONE, `state[POSITION]` is the start of the line that stopped the parser.
    """
    position, baskets, line = state[POSITION], state[BASKETS], state[LINE]
    filled = offsets[baskets]
    outcome = DONE
    while position < end and outcome == DONE:
        line += 1
        stamp = np.uint64(line) << np.uint64(32)
        cursor, basket_end, last = position, filled, 0
        while last != _FEED and last != _RETURN:
            source, start = text, cursor
            if separator == WHITE_SPACE:
                cursor = _next_space(text, cursor)
                length = cursor - start
            else:
                start = _skip_spaces(text, cursor, separator)
                if text[start] == _QUOTE:
                    cursor, length = _unquote(text, start, separator, pool, ends[state[ITEMS]])
                    if cursor < 0:
                        outcome = length
                        break
                    source, start = pool, ends[state[ITEMS]]
                else:
                    cursor = _next_separator(text, start, separator)
                    length = cursor - start
                    while length > 0 and text[start + length - 1] <= SPACE:
                        length -= 1
            last = text[cursor]
            cursor += 1
            if length == 0:
                continue
            slot = slot_of(source, start, length, state, table, pool, ends)
            if slot < 0:
                outcome = DICTIONARY_FULL
                break
            entry = table[slot + 1]
            table[slot + 1] = stamp | (entry & LOW_HALF)
            codes[basket_end] = entry & LOW_HALF
            basket_end += (entry & ~LOW_HALF) != stamp
        if outcome == DONE:
            baskets += basket_end > filled
            offsets[baskets] = basket_end
            position, filled = cursor, basket_end
    state[POSITION], state[BASKETS], state[LINE] = position, baskets, line
    return outcome


@kernel
def find_stray_quote(text: Bytes, end: int, separator: int, is_wanted: Bytes) -> int:
    """Returns the start of the first cell that has text after its closing quote.

    A lenient reader drops the quotes of such a cell, and swallows any rows between them. So the
    cell counts only if its column is wanted, or if its quotes span lines.
    """
    cursor = column = 0
    while cursor < end:
        start = cursor
        if text[start] == _QUOTE:
            has_break = False
            while text[cursor] == _QUOTE:  # A doubled quote closes and opens again.
                cursor = _next_separator(text, cursor + 1, _QUOTE)
                while cursor < end and text[cursor] != _QUOTE:
                    has_break = True
                    cursor = _next_separator(text, cursor + 1, _QUOTE)
                if cursor >= end:
                    return LEFT_OPEN
                cursor += 1
            cursor = _skip_spaces(text, cursor, separator)
            matters = has_break or (column < len(is_wanted) and is_wanted[column])
            if matters and not _ends_field(text[cursor], separator):
                return start
        cursor = _next_separator(text, cursor, separator)
        column = column + 1 if text[cursor] == separator else 0
        cursor += 1
    return ALL_CLOSED


@inlined
def _next_space(text: Bytes, cursor: int) -> int:
    while True:
        word = load_word(text, cursor)
        found = (word - _ONES * np.uint64(SPACE + 1)) & ~word & _HIGHS
        if found:
            return int(cursor + (trailing_zeros(found) >> 3))
        cursor += 8


@inlined
def _next_separator(text: Bytes, cursor: int, separator: int) -> int:
    while True:
        word = load_word(text, cursor)
        other = word ^ (_ONES * np.uint64(separator))
        found = ((word - _ONES * np.uint64(_RETURN + 1)) & ~word) | ((other - _ONES) & ~other)
        if found & _HIGHS:
            cursor += trailing_zeros(found & _HIGHS) >> 3
            if _ends_field(text[cursor], separator):
                return cursor
            cursor += 1
        else:
            cursor += 8


@inlined
def _ends_field(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _FEED) | (byte == _RETURN)


@inlined
def _skip_spaces(text: Bytes, cursor: int, separator: int) -> int:
    while text[cursor] <= SPACE and not _ends_field(text[cursor], separator):
        cursor += 1
    return cursor


@helper
def _unquote(
    text: Bytes, cursor: int, separator: int, pool: Out[Bytes], at: int
) -> tuple[int, int]:
    """Copies a quoted field, without its quotes, to `pool[at:]`.

    Returns the field's end in the text and its length in the pool, or -1 and the failed outcome.
    """
    length = 0
    cursor += 1
    while text[cursor] != _QUOTE or text[cursor + 1] == _QUOTE:
        if text[cursor] == _FEED or text[cursor] == _RETURN:
            return -1, BAD_QUOTE
        if at + length + SLACK >= len(pool):
            return -1, DICTIONARY_FULL
        pool[at + length] = text[cursor]
        length += length > 0 or text[cursor] > SPACE
        cursor += 2 if text[cursor] == _QUOTE else 1
    while length > 0 and pool[at + length - 1] <= SPACE:
        length -= 1
    cursor = _skip_spaces(text, cursor + 1, separator)
    return (cursor, length) if _ends_field(text[cursor], separator) else (-1, BAD_QUOTE)
