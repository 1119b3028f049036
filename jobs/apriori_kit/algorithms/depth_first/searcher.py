"""Allocates the arrays of one thread's search, and calls its kernel until it is done."""

from collections.abc import Iterator

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.depth_first.top_k import TopK
from apriori_kit.answers.families import Families
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import progress
from apriori_kit.errors import BudgetError
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.instructions import LANES
from apriori_kit.kernels.search import loop, space
from apriori_kit.kernels.search.layout import PLANES
from apriori_kit.kernels.search.projection import MERGE_BITS, SPAN, Scratch
from apriori_kit.kernels.search.space import Constraints, Found, Stack
from apriori_kit.kernels.store import Index
from apriori_kit.options.naming import option
from apriori_kit.options.sizes import format_size

LEAST_SPAN = 1 << 17
_INITIAL_STACK = 1 << 18
_FAMILIES_AT_ONCE, _ITEMS_AT_ONCE = 1 << 15, 1 << 18
_FEWEST_AT_ONCE = 64


class Searcher:
    """One thread's search. `counts` and `labels` have an element for each item code.

    With `top_k`, the threshold rises as itemsets are found.
    """

    def __init__(
        self,
        index: Index,
        counts: Array,
        labels: Array,
        baskets: int,
        memory: int,
        top_k: TopK | None,
    ) -> None:
        self._index, self._memory, self._top_k = index, memory, top_k
        self._stack = _stack(counts, labels, baskets)
        self._scratch = _scratch(len(counts), _span(len(index.store), memory))
        families = (
            min(max(top_k.top, _FEWEST_AT_ONCE), _FAMILIES_AT_ONCE) if top_k else _FAMILIES_AT_ONCE
        )
        self._found = Found(
            offsets=arrays.empty(families + 1, np.int32),
            items=_codes(_ITEMS_AT_ONCE + 2 * len(counts)),
            required=arrays.empty(families, np.uint32),
            counts=arrays.empty(families, np.uint32),
        )
        self._found.offsets[0] = 0

    def search(self, roots: Array, constraints: Constraints) -> Iterator[Families]:
        state, outcome = self._stack.state, None
        self._stack.frames[space.NEXT] = 0
        while outcome != loop.DONE:
            if self._top_k:
                constraints = constraints._replace(min_count=self._top_k.min_count)
            outcome = loop.search(
                self._index, roots, constraints, self._stack, self._scratch, self._found
            )
            progress.advance()
            if outcome == space.NO_ROOM:
                self._grow()
            elif state[space.FAMILIES] and (outcome != loop.PAUSED or self._top_k):
                yield self._take_found()

    def _take_found(self) -> Families:
        found, size = self._found, self._stack.state[space.FAMILIES]
        self._stack.state[space.FAMILIES] = 0
        items = Lists(
            found.offsets[: size + 1].copy(), arrays.copy(found.items[: found.offsets[size]])
        )
        families = Families(items, found.required[:size].copy(), found.counts[:size].copy())
        if self._top_k:
            self._top_k.raise_threshold(families)
        return families

    def _grow(self) -> None:
        stack = self._stack
        heap, words = (int(stack.state[size]) for size in (space.HEAP_NEEDED, space.WORDS_NEEDED))
        if 4 * heap + 8 * words > self._memory or heap >= NO_CODE:
            raise BudgetError(
                f"The search needs more than the {format_size(self._memory)} that a thread has",
                f"Raise {option('memory')} or the support, or lower {option('threads')}",
            )
        self._stack = stack._replace(
            heap=_grown(stack.heap, heap), words=_grown(stack.words, words)
        )


def _codes(length: int) -> Array:
    """Allocates an array of codes, with slack for the vector instructions."""
    return arrays.empty(length + 2 * LANES, np.uint32)


def _grown(array: Array, needed: int) -> Array:
    if needed <= len(array):
        return array
    grown = arrays.empty(needed * 3 // 2, array.dtype)
    grown[: len(array)] = array
    return grown


def _stack(counts: Array, labels: Array, baskets: int) -> Stack:
    """Returns a stack with only the root frame: the empty itemset, with every item in its tail."""
    items = len(counts)
    frames = np.zeros((items + 2) * space.FRAME, np.int64)
    frames[[space.TAIL, space.ITEMS, space.HEAP_END, space.WORDS_END]] = items
    frames[space.COUNT] = baskets
    heap, words = (arrays.empty(items + _INITIAL_STACK, kind) for kind in (np.uint32, np.uint64))
    heap[:items], words[:items] = labels, (baskets - counts) << 32 | np.arange(items)
    return Stack(np.zeros(4, np.int64), frames, heap, words, _codes(items), _codes(items))


def _span(codes: int, memory: int) -> int:
    """Returns how many entries to gather at a time: more for a larger store, if memory allows."""
    return max(LEAST_SPAN, min(codes // 64, memory // 200))


def _scratch(items: int, span: int) -> Scratch:
    gathered = span + items + 2 * LANES
    scratch = Scratch(
        sizes=np.zeros(4, np.int64),
        tallies=np.zeros(items + LANES, np.uint32),
        recode=np.full(items, NO_CODE, np.uint32),
        item_hashes=np.zeros(items, np.uint64),
        frequent=np.empty(items + 1, np.uint64),
        row=_codes(items + PLANES),
        codes=_codes(gathered),
        weights=_codes(gathered),
        sums=arrays.empty(gathered, np.uint64),
        ends=_codes(gathered),
        signatures=arrays.empty(1 << MERGE_BITS, np.uint64),
        places=_codes(1 << MERGE_BITS),
    )
    scratch.sums[0] = scratch.ends[0] = 0
    scratch.sizes[SPAN] = span
    return scratch
