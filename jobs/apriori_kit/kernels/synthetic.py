"""Random numbers that depend only on a key and a counter, and the baskets drawn with them."""

import numpy as np

from apriori_kit.kernels.jit.compiler import Bytes, Codes, Floats, Out, Rows, Words, inlined, kernel
from apriori_kit.kernels.jit.instructions import GOLDEN, scramble, trailing_zeros

# A basket that is meant to hold nearly every item there is ends after so many vain draws in a row.
VAIN_DRAWS = 256

_ONE = np.uint64(1)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_NEWLINE = ord("\n")


@inlined
def _random(key: np.uint64, counter: int) -> np.uint64:
    """The word at `counter` in the SplitMix64 stream that starts from `key`."""
    return scramble(key + np.uint64(counter) * GOLDEN)


@inlined
def _below(bound: int, word: np.uint64) -> int:
    return np.int64(((word >> _HALF) * np.uint64(bound)) >> _HALF)  # type: ignore[return-value]


@inlined
def _choose(aliases: Rows, word: np.uint64) -> int:
    """Walker's alias method. A row is the chance of keeping it, out of 2**32, and its stand-in."""
    row = _below(len(aliases), word)
    stand_in: int = np.int64(aliases[row, 1])  # type: ignore[assignment]
    return row if (word & _LOW_HALF) < aliases[row, 0] else stand_in


@kernel
def draw_uniform(key: int, first: int, values: Out[Floats]) -> None:
    """Fills `values`, strictly between 0 and 1, from the stream's counter `first` on."""
    for index in range(len(values)):
        values[index] = ((_random(np.uint64(key), first + index) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def draw_baskets(
    key: int,
    first: int,
    stop: int,
    length_aliases: Rows,
    piece_aliases: Rows,
    pieces: Rows,
    members: Codes,
    labels: Words,
    widths: Bytes,
    held: Out[Words],
    summary: Out[Words],
    text: Out[Bytes],
) -> int:
    """Writes the baskets `first` to `stop` as lines, and returns the number of bytes.

    A piece is a pattern's start and end in `members`, and how many of its items to keep. `labels`
    has each item's digits and a space. `held`, a bit an item, drops repeats and sorts the basket;
    `summary` has a bit for each of its words in use. Both come and go as zeros.
    """
    end = 0
    for basket in range(first, stop):
        stream = _random(np.uint64(key), basket)
        target = 1 + _choose(length_aliases, _random(stream, 0))
        counter, length, vain = 1, 0, 0
        while length < target and vain < VAIN_DRAWS:
            piece = _choose(piece_aliases, _random(stream, counter))
            wanted = np.int64(pieces[piece, 2])
            if length > 0 and length + wanted > target and _random(stream, counter + 1) & _ONE:
                break
            counter += 2
            before, last = length, np.int64(pieces[piece, 1])
            # Selection sampling, with no branch on the outcome.
            for place in range(np.int64(pieces[piece, 0]), last):
                taken = _below(last - place, _random(stream, counter)) < wanted  # type: ignore[arg-type]
                counter += 1
                wanted -= taken
                item = members[place]
                bit = np.uint64(taken) << np.uint64(item & 63)
                length += (bit & ~held[item >> 6]) != 0
                held[item >> 6] |= bit
                summary[item >> 12] |= np.uint64(taken) << np.uint64((item >> 6) & 63)
            vain = 0 if length > before else vain + 1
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
