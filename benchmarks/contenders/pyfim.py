"""Borgelt's miners. The setting is the function and its options, such as `eclat algo=o`."""

import gc
from collections.abc import Callable
from itertools import chain
from operator import itemgetter

import fim

from benchmarks.contenders import Task
from benchmarks.data.loader import FrequentBaskets
from benchmarks.timing.answers import Answer

Result = list[tuple[tuple[int, ...], int]]


def prepare(task: Task, **asked: object) -> Callable[[], Result]:
    function, options = task.method()
    miner: Callable[..., Result] = getattr(fim, function)
    gc.disable()  # the collector would scan the result over and over as it grows

    def mine() -> Result:
        baskets = FrequentBaskets(task.path, task.min_count)
        # Without an empty basket, pyfim omits an item that is in every one.
        lists = chain(baskets.lists(), [[]])
        return miner(lists, target=task.kind, supp=-task.min_count, **options, **asked)

    return mine


def answer(result: Result) -> Answer:
    return Answer.of_tuples([*map(itemgetter(0), result)], [*map(itemgetter(1), result)])
