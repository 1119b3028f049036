"""Finds the rules of a collection of itemsets that includes all their subsets.

Itemset i is `items[offsets[i]:offsets[i + 1]]`, and has the count `counts[i]`. A rule is three
itemset numbers: its antecedent, its consequent, and their union. `sides` is (distinct items,), and
says on which sides of a rule each item may stand, and whether every rule must have it.

`table` finds an itemset by its hash. A slot is two words: the hash, and then the itemset's number
packed with its count. No two itemsets share a hash, so a lookup compares no items.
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

IN_ANTECEDENT, IN_CONSEQUENT, REQUIRED = 1, 2, 4  # These are the bits of `sides`.
ON_EITHER_SIDE = IN_ANTECEDENT | IN_CONSEQUENT
MOST_ITEMS = 32  # A longer itemset has more subsets than 32-bit itemset numbers can name.
# These are the fields of `state`: the itemset and the consequent at which the next call resumes.
ITEMSET, CHOSEN = range(2)
MISSING = -1
_RULES_PER_CALL = 1 << 20


class RuleConstraints(NamedTuple):
    """Which rules to find. The lengths count both sides, and `prunes` drops redundant rules.

    A rule's excess is its leverage times the square of `baskets`, which is a whole number. A
    `min_excess` of zero sets no limit. A rule must have `required` of the REQUIRED items.
    """

    baskets: int
    min_count: int
    min_excess: int
    min_confidence: float
    min_lift: float
    max_p_value: float
    shortest: int
    longest: int
    max_consequent: int
    required: int
    prunes: bool


@kernel
def index_itemsets(
    offsets: Int64s, items: Codes, counts: Codes, seed: int, table: Out[Words]
) -> bool:
    """Fills `table`. Returns False if two itemsets share a hash, so another seed is needed.

    `table` must be zero, and its size must be a power of two above twice the number of itemsets.
    """
    for itemset in range(len(counts)):
        hashed = np.uint64(0)
        for entry in range(offsets[itemset], offsets[itemset + 1]):
            hashed ^= _item_hash(items[entry], seed)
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
    constraints: RuleConstraints,
    totals: Out[Floats],
) -> None:
    """Counts rules without making them.

    It adds the number of possible rules to `totals[0]`. To `totals[1]` it adds those that reach the
    confidence whatever their antecedent is. `item_counts` is (distinct items,).
    """
    for itemset in range(len(counts)):
        if counts[itemset] < constraints.min_count:
            continue
        start, length = offsets[itemset], offsets[itemset + 1] - offsets[itemset]
        forced, free = _consequent_masks(items, start, length, sides, constraints)
        size, choices = count_ones(np.uint64(forced)), count_ones(np.uint64(free))
        rules, ways, highest = 0.0, 1.0, 0
        for more in range(min(choices, min(constraints.max_consequent, length - 1) - size) + 1):
            rules += ways * (size + more > 0)
            ways = ways * (choices - more) / (more + 1)
        for entry in range(start, start + length):
            highest = max(highest, item_counts[items[entry]])
        totals[0] += rules
        totals[1] += rules * (counts[itemset] / highest >= constraints.min_confidence)


@kernel
def find_rules(
    offsets: Int64s,
    items: Codes,
    counts: Codes,
    seed: int,
    table: Words,
    sides: Bytes,
    constraints: RuleConstraints,
    state: Out[Int64s],
    item_hashes: Out[Words],
    rules: Out[Rows],
) -> int:
    """Writes the next rules, and returns how many. Returns MISSING if a subset is not in `table`.

    A consequent is a mask with a bit for each of the itemset's items. Confidence falls as items
    move to the consequent, so when one misses the threshold, its supersets are skipped.

    state: (2,). Call again until `state[ITEMSET] == len(counts)`.
    item_hashes: (MOST_ITEMS,), scratch space.
    rules: (capacity, 3).
    """
    itemset, chosen = state[ITEMSET], state[CHOSEN]
    size = tried = 0
    while itemset < len(counts):
        if counts[itemset] < constraints.min_count:
            itemset, chosen = itemset + 1, 0
            continue
        start, length = offsets[itemset], offsets[itemset + 1] - offsets[itemset]
        forced, free = _consequent_masks(items, start, length, sides, constraints)
        count = counts[itemset]
        length = length if forced | free else 0
        for index in range(length):
            item_hashes[index] = _item_hash(items[start + index], seed)
        everything = (1 << length) - 1
        whole = _hash(item_hashes, everything)
        for index in range(length):
            prefetch(table, _first_slot(table, whole ^ item_hashes[index]))
        while forced | free:
            if size == len(rules) or tried > _RULES_PER_CALL:
                state[ITEMSET], state[CHOSEN] = itemset, chosen
                return size
            consequent, tried = forced | chosen, tried + 1
            may_grow = count_ones(np.uint64(consequent)) < constraints.max_consequent
            if 0 < consequent < everything:
                right = _hash(item_hashes, consequent)
                left_entry = _entry(table, whole ^ right)
                if left_entry == 0:
                    return MISSING
                if count / _count(left_entry) >= constraints.min_confidence:
                    right_entry = _entry(table, right)
                    if right_entry == 0:
                        return MISSING
                    left_count, antecedent = _count(left_entry), everything ^ consequent
                    rules[size, 0], rules[size, 1] = left_entry >> 32, right_entry >> 32
                    rules[size, 2] = itemset
                    size += _passes(count, left_count, _count(right_entry), constraints) and not (
                        constraints.prunes
                        and _is_redundant(table, item_hashes, antecedent, right, count, left_count)
                    )
                    tried += constraints.prunes * 64
                else:
                    may_grow = False
                    if chosen & (chosen - 1) == 0:  # No consequent with this item can pass.
                        free &= ~chosen
            if not (may_grow or chosen):
                break
            # Step to the next subset of `free`, or to the next that does not extend `chosen`.
            step = 1 if may_grow else chosen & -chosen
            chosen = ((chosen | ~free) + step) & free
            if chosen == 0:
                break
        itemset, chosen = itemset + 1, 0
    state[ITEMSET] = itemset
    return size


@inlined
def _consequent_masks(
    items: Codes, start: int, length: int, sides: Bytes, constraints: RuleConstraints
) -> tuple[int, int]:
    """Returns masks of the items that must be in the consequent, and of those that may be.

    Both masks are zero if the constraints allow the itemset no rule.
    """
    if length < constraints.shortest or length > min(constraints.longest, MOST_ITEMS):
        return 0, 0
    forced = free = required = 0
    for index in range(length):
        side = sides[items[start + index]] & ON_EITHER_SIDE
        if side == 0:
            return 0, 0
        forced |= (side == IN_CONSEQUENT) << index
        free |= (side == ON_EITHER_SIDE) << index
        required += sides[items[start + index]] >= REQUIRED
    if required < constraints.required:
        return 0, 0
    return (forced, free) if count_ones(np.uint64(forced)) <= constraints.max_consequent else (0, 0)


@inlined
def _passes(both: int, left: int, right: int, constraints: RuleConstraints) -> bool:
    if (
        constraints.min_excess > 0
        and both * constraints.baskets - left * right < constraints.min_excess
    ):
        return False
    if (
        constraints.min_lift > 0
        and lift(float(both), float(left), float(right), float(constraints.baskets))
        < constraints.min_lift
    ):
        return False
    return (
        constraints.max_p_value >= 1
        or p_value(both, left, right, constraints.baskets) <= constraints.max_p_value
    )


@helper
def _is_redundant(
    table: Words, item_hashes: Words, antecedent: int, consequent: np.uint64, both: int, left: int
) -> bool:
    """Whether part of the antecedent gives the same consequent with at least this confidence."""
    # Dropping one item exposes most redundant rules, so those subsets are tried first.
    dropped, part = antecedent, antecedent
    while part:
        if dropped:
            fewer, dropped = antecedent ^ (dropped & -dropped), dropped & (dropped - 1)
        else:
            fewer = part = (part - 1) & antecedent
        if fewer:
            hashed = _hash(item_hashes, fewer)
            if _count(_entry(table, hashed ^ consequent)) * left >= both * _count(
                _entry(table, hashed)
            ):
                return True
    return False


@inlined
def _item_hash(item: int, seed: int) -> np.uint64:
    return scramble(np.uint64(seed << 32 | item) + GOLDEN)


@inlined
def _hash(item_hashes: Words, chosen: int) -> np.uint64:
    hashed = np.uint64(0)
    while chosen:
        hashed ^= item_hashes[trailing_zeros(np.uint64(chosen))]
        chosen &= chosen - 1
    return hashed


@inlined
def _first_slot(table: Words, hashed: np.uint64) -> int:
    return signed(hashed) & (len(table) - 2)


@inlined
def _slot(table: Words, hashed: np.uint64) -> int:
    slot = _first_slot(table, hashed)
    while table[slot] != hashed and table[slot] != 0:
        slot = (slot + 2) & (len(table) - 1)
    return slot


@inlined
def _entry(table: Words, hashed: np.uint64) -> int:
    """Returns an itemset's packed number and count, or zero if the table lacks it."""
    return signed(table[_slot(table, hashed) + 1])


@inlined
def _count(entry: int) -> int:
    return entry & 0xFFFFFFFF
