"""Our rules from a long CSV file, with text for items."""

from collections.abc import Callable

import pyarrow as pa

import apriori_kit
from benchmarks.contenders import CONFIDENCE, ONE_ITEM_RULES, Task, apriori_kit_rules
from benchmarks.data import orders
from benchmarks.timing.answers import Answer


def prepare(task: Task) -> Callable[[], pa.Table]:
    most = 1 if task.kind == ONE_ITEM_RULES else None
    return lambda: (
        apriori_kit.itemsets(
            task.path, min_count=task.min_count, basket=orders.KEY, item=orders.ITEM
        )
        .rules(CONFIDENCE, max_consequent=most)
        .to_arrow()
    )


def answer(table: pa.Table) -> Answer:
    for at, side in enumerate(table.column_names[:2]):
        lists = table[side].combine_chunks()
        products = lists.flatten().dictionary_encode()
        numbers = orders.numbers_of(products.dictionary.to_pylist())[products.indices.to_numpy()]
        table = table.set_column(at, side, pa.ListArray.from_arrays(lists.offsets, numbers))
    return apriori_kit_rules.answer(table)
