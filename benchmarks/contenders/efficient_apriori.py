"""Efficient-Apriori, with its length cap lifted."""

import gc
import sys
from collections.abc import Callable
from itertools import chain, islice, repeat

from efficient_apriori.itemsets import itemsets_from_transactions

from benchmarks.contenders import Task
from benchmarks.data.loader import FrequentBaskets
from benchmarks.timing.answers import Answer

Result = dict[int, dict[tuple[int, ...], int]]


def prepare(task: Task) -> Callable[[], Result]:
    gc.disable()

    def mine() -> Result:
        baskets = FrequentBaskets(task.path, task.min_count)
        lists = islice(chain(baskets.lists(), repeat([])), baskets.size)
        support = task.support_among(baskets.size)
        found: Result = itemsets_from_transactions(lists, support, max_length=sys.maxsize)[0]
        return found

    return mine


def answer(result: Result) -> Answer:
    counts = {itemset: count for level in result.values() for itemset, count in level.items()}
    return Answer.of_tuples(counts.keys(), counts.values())
