"""What a search holds between two calls.

A node is an itemset and the baskets that contain it. The items that are frequent among those
baskets have positions: first the node's *tail*, by falling count, then its *excluded* items. The
child at position p adds that item, and takes its tail from the positions before p. An item in all
of a child's baskets is *perfect*: it can be added at no change of count, so it is not searched.

Excluded items come from the positions after p, and only closed and maximal searches keep them.
A perfect one shows that nothing under the child is closed, and any one that it is not maximal.

The open nodes are a stack of frames. A frame keeps its baskets as rows or as bitmaps.
"""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Codes, Int32s, Int64s, Out, Words, inlined
from apriori_kit.kernels.jit.instructions import signed

ALL, CLOSED, MAXIMAL = range(3)


class Goal(NamedTuple):
    kind: int
    min_count: int
    shortest: int
    longest: int


# The fields of a frame.
(
    NEXT,  # the position whose child comes next
    TAIL,  # how many positions are the tail's
    ITEMS,  # how many there are in all
    COUNT,
    REQUIRED,  # the itemset is `path[:REQUIRED]`, with any of `perfect[:OPTIONAL]`
    OPTIONAL,
    KEYS,  # in `words`, by position: see `key`
    LABELS,  # in `heap`, by slot
    WIDTH,  # of a bitmap; zero where the frame has rows
    DATA,  # the bitmaps in `words`, by slot; or in `heap`, by position, where occurrences start
    SHIFTS,  # in `words`
    HEAP_END,
    WORDS_END,
    FRAME,  # its size
) = range(14)

# The fields of `state`. TOP is the top frame's start; the root's is zero.
TOP, FAMILIES, HEAP_NEEDED, WORDS_NEEDED = range(4)

# What examining or building a child may return in place of a number.
NOT_CLOSED, NO_ROOM = -1, -2


class Stack(NamedTuple):
    state: Out[Int64s]
    frames: Out[Int64s]
    heap: Out[Codes]
    words: Out[Words]
    path: Out[Codes]
    perfect: Out[Codes]


class Found(NamedTuple):
    """Families of itemsets, as `kernels/families.py` describes them."""

    offsets: Out[Int32s]
    items: Out[Codes]
    required: Out[Codes]
    counts: Out[Codes]


@inlined
def key(lacking: int, slot: int) -> int:
    """An item of a node: how many of its baskets lack the item, and where the item's data is."""
    return lacking << 32 | slot


@inlined
def lacking_at(words: Words, place: int) -> int:
    return signed(words[place]) >> 32


@inlined
def slot_at(words: Words, place: int) -> int:
    return signed(words[place]) & 0xFFFFFFFF


@inlined
def has_room(stack: Stack, heap_end: int, words_end: int) -> bool:
    stack.state[HEAP_NEEDED], stack.state[WORDS_NEEDED] = heap_end, words_end
    return heap_end <= len(stack.heap) and words_end <= len(stack.words)
