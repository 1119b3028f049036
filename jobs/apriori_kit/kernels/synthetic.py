"""Draws synthetic baskets, from random numbers that depend only on a key and a counter."""

import numpy as np

from apriori_kit.kernels.jit.compiler import Bytes, Codes, Floats, Out, Rows, Words, inlined, kernel
from apriori_kit.kernels.jit.instructions import GOLDEN, scramble, trailing_zeros

# A basket ends after this many draws in a row add no item, as when it holds nearly every item.
_MOST_FAILED_DRAWS = 256

_ONE = np.uint64(1)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_NEWLINE = ord("\n")


@inlined
def _random(key: np.uint64, counter: int) -> np.uint64:
    """Returns the word at `counter` in the SplitMix64 stream that starts from `key`."""
    return scramble(key + np.uint64(counter) * GOLDEN)


@inlined
def _below(bound: int, word: np.uint64) -> int:
    """Turns a random word into a uniform integer from 0 to `bound - 1`."""
    return np.int64(((word >> _HALF) * np.uint64(bound)) >> _HALF)  # type: ignore[return-value]


@inlined
def _choose(aliases: Rows, word: np.uint64) -> int:
    """Draws a row by Walker's alias method. A row is (chance out of 2**32 to keep it, alias)."""
    row = _below(len(aliases), word)
    alias: int = np.int64(aliases[row, 1])  # type: ignore[assignment]
    return row if (word & _LOW_HALF) < aliases[row, 0] else alias


@kernel
def draw_uniform(key: int, first: int, values: Out[Floats]) -> None:
    """Fills `values` with numbers strictly between 0 and 1, from the counter `first` on."""
    for index in range(len(values)):
        values[index] = ((_random(np.uint64(key), first + index) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def draw_baskets(
    key: int,
    first: int,
    stop: int,
    length_aliases: Rows,
    variant_aliases: Rows,
    variants: Rows,
    members: Codes,
    labels: Words,
    widths: Bytes,
    held: Out[Words],
    summary: Out[Words],
    text: Out[Bytes],
) -> int:
    """Writes the baskets from `first` to `stop` as lines of text, and returns their size in bytes.

    length_aliases: (lengths, 2), the alias table of a basket's length less one.
    variant_aliases: (variants, 2), the alias table of `variants`.
    variants: (variants, 3), a pattern's start and end in `members`, and how many items to keep.
    members: the items of all patterns, end to end.
    labels, widths: (items,), each item's digits and a space in one word, and their length.
    held: (items // 64 + 1,), a bit for each item of the basket, which drops repeats and sorts it.
    summary: (len(held) // 64 + 1,), a bit for each word of `held` that is in use.
    text: 8 bytes for each item that the baskets can have.

    `held` and `summary` must be zero, and are left zero.
    """
    end = 0
    for basket in range(first, stop):
        stream = _random(np.uint64(key), basket)
        target = 1 + _choose(length_aliases, _random(stream, 0))
        counter, length, failures = 1, 0, 0
        while length < target and failures < _MOST_FAILED_DRAWS:
            variant = _choose(variant_aliases, _random(stream, counter))
            wanted = np.int64(variants[variant, 2])
            if length > 0 and length + wanted > target and _random(stream, counter + 1) & _ONE:
                break
            counter += 2
            before, last = length, np.int64(variants[variant, 1])
            # This is selection sampling, written with no branch on whether an item is taken.
            for place in range(np.int64(variants[variant, 0]), last):
                taken = _below(last - place, _random(stream, counter)) < wanted  # type: ignore[arg-type]
                counter += 1
                wanted -= taken
                item = members[place]
                bit = np.uint64(taken) << np.uint64(item & 63)
                length += (bit & ~held[item >> 6]) != 0
                held[item >> 6] |= bit
                summary[item >> 12] |= np.uint64(taken) << np.uint64((item >> 6) & 63)
            failures = 0 if length > before else failures + 1
        for group in range(len(summary)):
            words, summary[group] = summary[group], 0
            while words:
                word = group * 64 + trailing_zeros(words)
                words &= words - _ONE
                bits, held[word] = held[word], 0
                while bits:
                    code = np.uint64(word * 64 + trailing_zeros(bits))
                    bits &= bits - _ONE
                    label = labels[code]
                    for byte in range(8):
                        text[np.uint64(end + byte)] = label >> np.uint64(8 * byte)
                    end += widths[code]
        text[end - 1] = _NEWLINE
    return end
