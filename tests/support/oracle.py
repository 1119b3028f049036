"""Reference answers, worked out plainly, and the random inputs that they are compared on."""

from collections import Counter, defaultdict
from functools import reduce
from itertools import chain, combinations
from operator import and_

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def baskets_of(items, longest, most):
    basket = st.lists(st.integers(0, items - 1), max_size=longest)
    return st.lists(basket, min_size=1, max_size=most).filter(any)


baskets = baskets_of(items=9, longest=8, most=25)
kinds = st.sampled_from(["all", "closed", "maximal"])


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def letters(text):
    """`"ab*2 c"` is the baskets {a, b}, {a, b} and {c}."""
    words = (word.partition("*") for word in text.split())
    return [list(items) for items, _, times in words for _ in range(int(times or 1))]


def named(**counts):
    return {frozenset(items): count for items, count in counts.items()}


def as_dict(found):
    table = found.to_arrow()
    pairs = zip(table["items"].to_pylist(), table["count"].to_pylist(), strict=True)
    counts = {frozenset(items): count for items, count in pairs}
    assert len(counts) == len(table) == len(found), "an itemset is there twice"
    return counts


def subsets(items, longest=None):
    sizes = range(1, min(len(items), longest or len(items)) + 1)
    return (frozenset(chosen) for size in sizes for chosen in combinations(items, size))


def brute_force(baskets, min_count=1, kind="all", min_length=1, max_length=None):
    counts = Counter(subset for basket in baskets for subset in subsets(set(basket)))
    frequent = {items: count for items, count in counts.items() if count >= min_count}
    every_item = set().union(*frequent)

    def is_of_kind(items):
        if kind == "all":
            return True
        longer = (frequent.get(items | {item}) for item in every_item - items)
        return frequent[items] not in longer if kind == "closed" else not any(longer)

    return {
        items: count
        for items, count in frequent.items()
        if is_of_kind(items) and min_length <= len(items) <= (max_length or len(items))
    }


def by_eclat(baskets, min_count):
    """Returns the (items, count) pairs of each kind, for data too large for `brute_force`."""
    every, closed = [], {}

    def extend(prefix, extensions):
        for place, (item, covered, count) in enumerate(extensions):
            items = (*prefix, item)
            every.append((items, count))
            # Of the itemsets that cover the same baskets, the longest is closed.
            if len(items) > len(closed.get(covered, ())):
                closed[covered] = items
            longer = [
                (other, both, size)
                for other, others, _ in extensions[place + 1 :]
                if (size := (both := covered & others).bit_count()) >= min_count
            ]
            if longer:
                extend(items, longer)

    singles = [(item, bits, bits.bit_count()) for item, bits in _covers(baskets, min_count).items()]
    extend((), sorted(singles, key=lambda single: single[2]))
    # A closed itemset is maximal if it is the only closed itemset that contains all its items.
    inside = _covers(closed.values(), 1)
    pairs = [(items, covered.bit_count()) for covered, items in closed.items()]
    maximal = [pair for pair in pairs if reduce(and_, map(inside.get, pair[0])).bit_count() == 1]
    return {"all": every, "closed": pairs, "maximal": maximal}


def _covers(sets, min_count):
    """Returns an integer for each frequent item, whose bit n is set if set n contains the item."""
    numbers = defaultdict(list)
    for number, items in enumerate(sets):
        for item in set(items):
            numbers[item].append(number)
    return {
        item: int.from_bytes(np.packbits(np.bincount(its), bitorder="little").tobytes(), "little")
        for item, its in numbers.items()
        if len(its) >= min_count
    }


def by_pyfim(baskets, min_count, kind="all"):
    """Returns (items, count) pairs."""
    fim = pytest.importorskip("fim", reason="pyfim needs a C compiler; `make bench` installs it")

    # Without an empty basket, pyfim omits an item that is in every one.
    return fim.eclat([*baskets, []], target=kind, supp=-min_count)


def as_table(found):
    """Puts a large answer of integer items, or (items, count) pairs, in a form that `==` compares.

    For each length it gives the number of itemsets, and the bytes of their rows in a fixed order.
    """
    if isinstance(found, list):
        itemsets = [items for items, _ in found]
        lengths = np.fromiter(map(len, itemsets), np.int64)
        values = np.fromiter(chain.from_iterable(itemsets), np.int64)
        counts = np.array([count for _, count in found])
    else:
        table = found.to_arrow()
        assert len(table) == len(found)
        lists = table["items"].combine_chunks()
        lengths, values = lists.value_lengths().to_numpy(), lists.flatten().to_numpy()
        counts = table["count"].to_numpy()
    starts, by_length = np.cumsum(lengths) - lengths, {}
    for length in np.unique(lengths).tolist():
        chosen = np.flatnonzero(lengths == length)
        items = np.sort(values[starts[chosen, None] + np.arange(length)], axis=1)
        rows = np.column_stack([items, counts[chosen]]).astype(np.uint32)
        order = np.argsort(rows @ np.random.default_rng(0).integers(2**62, size=length + 1))
        by_length[length] = len(rows), rows[order].tobytes()
    return by_length


def assert_same_table(found, expected):
    """Compares two results of `as_table`. A failure shows the sizes, and never all the bytes."""
    sizes = [{length: size for length, (size, _) in table.items()} for table in (found, expected)]
    assert sizes[0] == sizes[1], f"itemsets by length: {sizes[0]}, and expected {sizes[1]}"
    differing = [length for length in expected if found[length] != expected[length]]
    assert not differing, f"the itemsets or counts of the lengths {differing} differ"


def read_dat(path):
    return [list(map(int, line.split())) for line in path.read_text().splitlines() if line.strip()]
