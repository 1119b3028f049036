"""Answers worked out the slow and plain way, and the random inputs that they are compared on."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

baskets = st.lists(st.lists(st.integers(0, 8), max_size=8), min_size=1, max_size=25).filter(any)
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
        longer = [frequent.get(items | {item}) for item in every_item - items]
        return {"all": True, "closed": frequent[items] not in longer, "maximal": not any(longer)}[
            kind
        ]

    return {
        items: count
        for items, count in frequent.items()
        if is_of_kind(items) and min_length <= len(items) <= (max_length or len(items))
    }


def by_pyfim(baskets, min_count, kind="all"):
    fim = pytest.importorskip("fim", reason="pyfim needs a C compiler; `make bench` installs it")

    # Without an empty basket, pyfim omits an item that is in every one.
    found = fim.eclat([*baskets, []], target=kind, supp=-min_count)
    return {frozenset(items): count for items, count in found}


def read_dat(path):
    return [list(map(int, line.split())) for line in path.read_text().splitlines() if line.strip()]
