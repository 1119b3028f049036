"""Times a module with mlxtend's functions, from a one-hot DataFrame to rules."""

from collections.abc import Callable
from functools import cache
from types import ModuleType

import numpy as np
import pandas as pd

from benchmarks.contenders import CONFIDENCE, Task
from benchmarks.data.loader import read_csr
from benchmarks.timing.answers import Answer


def prepare(module: ModuleType, task: Task) -> Callable[[], tuple[pd.DataFrame, int]]:
    frame, (name, options) = _frame(task.path), task.method()
    support = task.support_among(len(frame))

    def mine() -> tuple[pd.DataFrame, int]:
        itemsets = getattr(module, name)(frame, support, use_colnames=True, **options)
        return module.association_rules(itemsets, min_threshold=CONFIDENCE), len(frame)

    return mine


def answer(result: tuple[pd.DataFrame, int]) -> Answer:
    rules, baskets = result
    counts = np.rint(rules["support"] * baskets)
    return Answer.of_rules(*(Answer.of_tuples(rules[side], counts) for side in rules.columns[:2]))


@cache
def _frame(path: str) -> pd.DataFrame:
    """As mlxtend's TransactionEncoder makes it."""
    offsets, items = read_csr(path)
    names, columns = np.unique(items, return_inverse=True)
    cells = np.zeros((len(offsets) - 1, len(names)), bool)
    cells[np.repeat(np.arange(len(cells)), np.diff(offsets)), columns] = True
    return pd.DataFrame(cells, columns=names.tolist())
