"""Puts lines of text together from words that are already spelled."""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Bytes, Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.jit.instructions import LANES, copy_lanes

STRIDE = 4 * LANES  # bytes that are copied at a time, and so may be touched past a word's end


class Vocabulary(NamedTuple):
    """Word i is `pool[ends[i]:ends[i + 1]]`."""

    pool: Bytes
    ends: Int64s


@kernel
def write_lines(
    items: Vocabulary,
    between: int,
    offsets: Rows,
    labels: Codes,
    others: Vocabulary,
    numbers: Rows,
    text: Out[Bytes],
) -> int:
    """Writes each row's lists and then its numbers. Returns the text's length.

    `offsets` is (lists, rows + 1), into `labels`. Each of `items` ends with the `between` bytes
    that part it from the next. `numbers` is (columns, rows), of words in `others`, whose first
    words stand before each field and after the last.
    """
    lists, columns, at = offsets.shape[0], numbers.shape[0], 0
    for row in range(numbers.shape[1]):
        for field in range(lists):
            at = _append(others, field, text, at)
            start, stop = offsets[field, row], offsets[field, row + 1]
            for index in range(start, stop):
                at = _append(items, labels[index], text, at)
            at -= between if start < stop else 0
        for column in range(columns):
            at = _append(others, lists + column, text, at)
            at = _append(others, numbers[column, row], text, at)
        at = _append(others, lists + columns, text, at)
    return at


@inlined
def _append(words: Vocabulary, word: int, text: Out[Bytes], at: int) -> int:
    start = words.ends[word]
    length, done = words.ends[word + 1] - start, STRIDE
    copy_lanes(words.pool, start, text, at)
    while done < length:
        copy_lanes(words.pool, start + done, text, at + done)
        done += STRIDE
    return int(at + length)
