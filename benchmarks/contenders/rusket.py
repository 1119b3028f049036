"""rusket's miners on a CSR matrix. The setting is the algorithm, and `recoded` or nothing.

Its `lcm` also reports itemsets that are not closed, so it is a peer for all itemsets only.
"""

from collections.abc import Callable

import numpy as np
from rusket import _rusket

from benchmarks.contenders import Task
from benchmarks.data.loader import FrequentBaskets, read_csr
from benchmarks.timing.answers import Answer

Result = tuple[np.ndarray, np.ndarray, np.ndarray]  # counts, offsets, items


def prepare(task: Task) -> Callable[[], Result]:
    algorithm, *recoded = task.setting.split()
    mine: Callable[..., Result] = getattr(_rusket, f"{algorithm}_from_csr")

    def as_read() -> Result:
        offsets, items = read_csr(task.path)
        return mine(offsets, items, int(items.max()) + 1, task.min_count, None)

    def with_dense_codes() -> Result:
        baskets = FrequentBaskets(task.path, task.min_count)
        counts, offsets, codes = mine(*baskets.csr(), len(baskets.items), task.min_count, None)
        return counts, offsets, baskets.items[codes]

    return with_dense_codes if recoded else as_read


def answer(result: Result) -> Answer:
    counts, offsets, items = result
    return Answer(np.diff(offsets), items, counts)
