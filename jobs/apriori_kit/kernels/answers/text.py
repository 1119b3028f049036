"""Joins strings that are already formatted into lines of text."""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Bytes, Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.jit.instructions import LANES, copy_lanes

STRIDE = 4 * LANES  # This many bytes are copied at a time, so pools and text need as much slack.


class Vocabulary(NamedTuple):
    """A list of byte strings, which are called words. Word i is `pool[ends[i]:ends[i + 1]]`."""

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
    """Writes each row's lists of items and then its numbers. Returns the text's length.

    items: the items' words. Each ends with a separator of `between` bytes.
    offsets: (lists, rows + 1), where each list starts in `labels`, which are words of `items`.
    others: the word before each field, then the word that ends a line, then the numbers' words.
    numbers: (columns, rows), the word of `others` for each number.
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
