"""Finds the rules of itemsets whose subsets are all there too.

A rule is three itemsets, by their numbers: its antecedent, its consequent, and both together.
`table` finds an itemset by its hash: two words a slot, the hash and then the number beside the
count. No two itemsets share a hash, so a subset is found without comparing any items.
"""

from typing import NamedTuple

import numpy as np

from apriori_kit.kernels.answers.measures import lift, p_value
from apriori_kit.kernels.jit.compiler import (
    Bytes,
    Codes,
    Floats,
    Int64s,
    Out,
    Rows,
    Words,
    helper,
    inlined,
    kernel,
)
from apriori_kit.kernels.jit.instructions import (
    GOLDEN,
    count_ones,
    prefetch,
    scramble,
    signed,
    trailing_zeros,
)

IN_ANTECEDENT, IN_CONSEQUENT = 1, 2  # the bits of `sides`
MOST_ITEMS = 32  # a longer itemset has more subsets than there can be itemsets
# The fields of `state`. CHOSEN is the consequent to go on from.
ITEMSET, CHOSEN = range(2)
MISSING = -1
_RULES_A_CALL = 1 << 20


class Ask(NamedTuple):
    baskets: int
    min_confidence: float
    min_lift: float
    max_p_value: float
    shortest: int
    longest: int
    max_consequent: int
    prunes: bool


@kernel
def index_itemsets(
    offsets: Int64s, items: Codes, counts: Codes, seed: int, table: Out[Words]
) -> bool:
    """False if two itemsets share a hash. `table` starts zero, and its size is a power of two."""
    for itemset in range(len(counts)):
        hashed = np.uint64(0)
        for entry in range(offsets[itemset], offsets[itemset + 1]):
            hashed ^= _sign(items[entry], seed)
        slot = _slot(table, hashed)
        if table[slot] == hashed:
            return False
        table[slot], table[slot + 1] = hashed, itemset << 32 | counts[itemset]
    return True


@kernel
def count_rules(
    offsets: Int64s,
    items: Codes,
    counts: Codes,
    item_counts: Codes,
    sides: Bytes,
    ask: Ask,
    totals: Out[Floats],
) -> None:
    """Adds up the rules that the itemsets allow, and those that are sure of the confidence."""
    for itemset in range(len(counts)):
        start, length = offsets[itemset], offsets[itemset + 1] - offsets[itemset]
        forced, free = _places(items, start, length, sides, ask)
        size, choices = count_ones(np.uint64(forced)), count_ones(np.uint64(free))
        rules, ways, highest = 0.0, 1.0, 0
        for more in range(min(choices, min(ask.max_consequent, length - 1) - size) + 1):
            rules += ways * (size + more > 0)
            ways = ways * (choices - more) / (more + 1)
        for entry in range(start, start + length):
            highest = max(highest, item_counts[items[entry]])
        totals[0] += rules
        totals[1] += rules * (counts[itemset] / highest >= ask.min_confidence)


@kernel
def find_rules(
    offsets: Int64s,
    items: Codes,
    counts: Codes,
    seed: int,
    table: Words,
    sides: Bytes,
    ask: Ask,
    state: Out[Int64s],
    signs: Out[Words],
    rules: Out[Rows],
) -> int:
    """Writes the rules from `state[ITEMSET]` on. Returns how many, or MISSING if a subset is.

    A consequent is a bit for each of the itemset's items. One that misses the confidence is skipped
    with all that contain it, since confidence falls as items move to the consequent.
    """
    itemset, chosen = state[ITEMSET], state[CHOSEN]
    size = tried = 0
    while itemset < len(counts):
        start, length = offsets[itemset], offsets[itemset + 1] - offsets[itemset]
        forced, free = _places(items, start, length, sides, ask)
        count = counts[itemset]
        length = length if forced | free else 0
        for index in range(length):
            signs[index] = _sign(items[start + index], seed)
        everything = (1 << length) - 1
        whole = _hash(signs, everything)
        for index in range(length):
            prefetch(table, _home(table, whole ^ signs[index]))
        while forced | free:
            if size == len(rules) or tried > _RULES_A_CALL:
                state[ITEMSET], state[CHOSEN] = itemset, chosen
                return size
            consequent, tried = forced | chosen, tried + 1
            may_grow = count_ones(np.uint64(consequent)) < ask.max_consequent
            if 0 < consequent < everything:
                right = _hash(signs, consequent)
                left_entry = _entry(table, whole ^ right)
                if left_entry == 0:
                    return MISSING
                if count / _count(left_entry) >= ask.min_confidence:
                    right_entry = _entry(table, right)
                    if right_entry == 0:
                        return MISSING
                    left_count, antecedent = _count(left_entry), everything ^ consequent
                    rules[size, 0], rules[size, 1] = left_entry >> 32, right_entry >> 32
                    rules[size, 2] = itemset
                    size += _passes(count, left_count, _count(right_entry), ask) and not (
                        ask.prunes
                        and _is_redundant(table, signs, antecedent, right, count, left_count)
                    )
                    tried += ask.prunes * 64
                else:
                    may_grow = False
                    if chosen & (chosen - 1) == 0:  # no consequent will pass with this item
                        free &= ~chosen
            if not (may_grow or chosen):
                break
            # The next subset of `free`, or the next that does not begin with `chosen`.
            step = 1 if may_grow else chosen & -chosen
            chosen = ((chosen | ~free) + step) & free
            if chosen == 0:
                break
        itemset, chosen = itemset + 1, 0
    state[ITEMSET] = itemset
    return size


@inlined
def _places(items: Codes, start: int, length: int, sides: Bytes, ask: Ask) -> tuple[int, int]:
    """Bits for the items that must be in the consequent, and that may. None if it has no rule."""
    if length < ask.shortest or length > min(ask.longest, MOST_ITEMS):
        return 0, 0
    forced = free = 0
    for index in range(length):
        side = sides[items[start + index]]
        if side == 0:
            return 0, 0
        forced |= (side == IN_CONSEQUENT) << index
        free |= (side == IN_ANTECEDENT | IN_CONSEQUENT) << index
    return (forced, free) if count_ones(np.uint64(forced)) <= ask.max_consequent else (0, 0)


@inlined
def _passes(both: int, left: int, right: int, ask: Ask) -> bool:
    if (
        ask.min_lift > 0
        and lift(float(both), float(left), float(right), float(ask.baskets)) < ask.min_lift
    ):
        return False
    return ask.max_p_value >= 1 or p_value(both, left, right, ask.baskets) <= ask.max_p_value


@helper
def _is_redundant(
    table: Words, signs: Words, antecedent: int, consequent: np.uint64, both: int, left: int
) -> bool:
    """Whether part of the antecedent gives the same consequent with at least this confidence."""
    # Most redundant rules show it by one item fewer, so those parts come first.
    dropped, part = antecedent, antecedent
    while part:
        if dropped:
            fewer, dropped = antecedent ^ (dropped & -dropped), dropped & (dropped - 1)
        else:
            fewer = part = (part - 1) & antecedent
        if fewer:
            hashed = _hash(signs, fewer)
            if _count(_entry(table, hashed ^ consequent)) * left >= both * _count(
                _entry(table, hashed)
            ):
                return True
    return False


@inlined
def _sign(item: int, seed: int) -> np.uint64:
    return scramble(np.uint64(seed << 32 | item) + GOLDEN)


@inlined
def _hash(signs: Words, chosen: int) -> np.uint64:
    hashed = np.uint64(0)
    while chosen:
        hashed ^= signs[trailing_zeros(np.uint64(chosen))]
        chosen &= chosen - 1
    return hashed


@inlined
def _home(table: Words, hashed: np.uint64) -> int:
    return signed(hashed) & (len(table) - 2)


@inlined
def _slot(table: Words, hashed: np.uint64) -> int:
    slot = _home(table, hashed)
    while table[slot] != hashed and table[slot] != 0:
        slot = (slot + 2) & (len(table) - 1)
    return slot


@inlined
def _entry(table: Words, hashed: np.uint64) -> int:
    return signed(table[_slot(table, hashed) + 1])


@inlined
def _count(entry: int) -> int:
    return entry & 0xFFFFFFFF
