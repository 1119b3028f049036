"""Defines the state that the depth-first search keeps between two calls of its kernel.

A node of the search is an itemset and the baskets that contain it. The items that are frequent in
those baskets have *positions*: first the node's *tail*, by falling count, and then its *excluded*
items. The child at position p adds that item to the itemset, and takes its own tail from the
positions before p. An item that is in all of a child's baskets is a *perfect* extension: adding it
changes no count, so it is not searched.

A child's excluded items come from the positions after p, and only the searches for closed and
maximal itemsets keep them. If an excluded item is perfect, nothing under the child is closed. If
any is frequent, the child is not maximal.

The open nodes form a stack of *frames*. A frame keeps its baskets either as rows with occurrence
lists, or as bitmaps. Sorting changes an item's position but not its *slot*, which is the index of
its bitmap and of its *label*, the number that stands for the item in the answer.
"""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Codes, Int32s, Int64s, Out, Words, inlined
from apriori_kit.kernels.jit.instructions import signed

ALL, CLOSED, MAXIMAL = range(3)


class Constraints(NamedTuple):
    """Which itemsets to find. `kind` is ALL, CLOSED or MAXIMAL, and the lengths are inclusive."""

    kind: int
    min_count: int
    shortest: int
    longest: int


# These are the fields of a frame.
(
    NEXT,  # The child at this position is searched next.
    TAIL,  # This many positions belong to the tail.
    ITEMS,  # The frame has this many positions in all.
    COUNT,  # This many baskets contain the itemset.
    REQUIRED,  # The itemset is `path[:REQUIRED]`.
    OPTIONAL,  # Any of `perfect[:OPTIONAL]` can be added to it.
    KEYS,  # The items' keys start here in `words`, in the order of the positions.
    LABELS,  # The items' labels start here in `heap`, in the order of the slots.
    WIDTH,  # A bitmap has this many words. It is zero if the frame has rows.
    DATA,  # The bitmaps start here in `words`, or the occurrence lists' starts do in `heap`.
    SHIFTS,  # The shifts of the bitmaps' words start here in `words`.
    HEAP_END,  # The frame's part of `heap` ends here.
    WORDS_END,  # The frame's part of `words` ends here.
    FRAME,  # A frame has this many fields.
) = range(14)

# These are the fields of `state`: where the top frame starts (zero for the root), how many families
# `Found` holds, and the sizes of `heap` and `words` that the search last asked for.
TOP, FAMILIES, HEAP_NEEDED, WORDS_NEEDED = range(4)

# A function that examines or builds a child may return one of these in place of a number.
NOT_CLOSED, NO_ROOM = -1, -2


class Stack(NamedTuple):
    """The open nodes of one thread's search.

    state: (4,).
    frames: ((items + 2) * FRAME,).
    heap, words: the frames' 32-bit and 64-bit data. The caller grows them when it gets NO_ROOM.
    path, perfect: (items + 2 * LANES,), the labels of the itemset and of its perfect extensions.
    """

    state: Out[Int64s]
    frames: Out[Int64s]
    heap: Out[Codes]
    words: Out[Words]
    path: Out[Codes]
    perfect: Out[Codes]


class Found(NamedTuple):
    """The output buffer, which holds families as `kernels/answers/families.py` describes them.

    `offsets` is (capacity + 1,), and `required` and `counts` are (capacity,).
    """

    offsets: Out[Int32s]
    items: Out[Codes]
    required: Out[Codes]
    counts: Out[Codes]


@inlined
def key(lacking: int, slot: int) -> int:
    """Packs how many of a node's baskets lack an item with its slot. Keys sort by falling count."""
    return lacking << 32 | slot


@inlined
def lacking_at(words: Words, place: int) -> int:
    return signed(words[place]) >> 32


@inlined
def slot_at(words: Words, place: int) -> int:
    return signed(words[place]) & 0xFFFFFFFF


@inlined
def has_room(stack: Stack, heap_end: int, words_end: int) -> bool:
    """Whether the stack's arrays reach these ends. It records them, so the caller can grow both."""
    stack.state[HEAP_NEEDED], stack.state[WORDS_NEEDED] = heap_end, words_end
    return heap_end <= len(stack.heap) and words_end <= len(stack.words)
