"""Our library on the local engine. A setting is like `cpa` or `cpa counter=trie`."""

from collections.abc import Callable

import pyarrow as pa

import apriori_kit
from benchmarks.contenders import Task
from benchmarks.timing.answers import Answer

answer = Answer.of_table


def prepare(task: Task) -> Callable[[], pa.Table]:
    algorithm, options = task.method()
    return lambda: apriori_kit.itemsets(
        task.path, min_count=task.min_count, algorithm=algorithm, kind=task.kind, **options
    ).to_arrow()
