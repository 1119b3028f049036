"""Our rules, from the file to a table with every measure."""

from collections.abc import Callable

import pyarrow as pa

import apriori_kit
from benchmarks.contenders import CONFIDENCE, ONE_ITEM_RULES, Task
from benchmarks.timing.answers import Answer


def prepare(task: Task) -> Callable[[], pa.Table]:
    most = 1 if task.kind == ONE_ITEM_RULES else None
    return lambda: (
        apriori_kit.itemsets(task.path, min_count=task.min_count)
        .rules(CONFIDENCE, max_consequent=most)
        .to_arrow()
    )


def answer(table: pa.Table) -> Answer:
    sides = (
        table.select([side, "count"]).rename_columns(["items", "count"])
        for side in table.column_names[:2]
    )
    return Answer.of_rules(*map(Answer.of_table, sides))
