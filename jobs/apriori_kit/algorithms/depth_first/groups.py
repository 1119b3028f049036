"""Partitions the items into groups, and sends each group its baskets.

An itemset belongs to the group of its rarest item.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.run import Run
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.engines.runner import COUNTING
from apriori_kit.inputs.blocks import recoding, to_store
from apriori_kit.kernels.search.groups import merge_equal_rows, partition_rows
from apriori_kit.kernels.search.space import ALL, Constraints
from apriori_kit.kernels.store import HEADER
from apriori_kit.options.execution import MOST_TASKS

STORE = "store"
# A group's rows may take this much of a task's memory. Their index and the search need the rest.
_PLANNED_FRACTION = 0.3
_WORTH_MERGING = 0.75  # A mapper stops merging rows once a batch keeps more than this of its size.


def estimate_work(counts: Array, baskets: int) -> Array:
    """Estimates, for each item, how many entries the search reads to project on that item."""
    return np.asarray(counts * (HEADER + np.cumsum(counts) / baskets))


def partition_items(run: Run, counts: Array) -> tuple[int, Array]:
    """Returns the number of groups and each item's group. Groups double until each fits a task."""
    capacity, baskets = run.capacity, run.blocks.baskets
    # Threads partition one group's baskets, where processes would each need a copy.
    groups = run.execution.reduces or (1 if capacity.threads > 1 else capacity.reduces)
    by_work = np.argsort(-estimate_work(counts, baskets), kind="stable")
    most = min(max(1, len(counts)), MOST_TASKS)
    while True:
        groups = min(groups, most)
        turns = np.arange(len(counts)) % (2 * groups)
        group_of = np.empty(len(counts), np.uint32)
        group_of[by_work] = np.minimum(turns, 2 * groups - 1 - turns)
        _, memory = capacity.share_of(groups)
        fits = _largest_group(counts, group_of, baskets) <= memory * _PLANNED_FRACTION
        if fits or groups == most or run.execution.reduces:
            return groups, group_of
        groups *= 2


def _largest_group(counts: Array, group_of: Array, baskets: int) -> float:
    """Estimates the largest group's bytes, if it gets whole baskets and items are independent."""
    expected_items = np.bincount(group_of, counts).max(initial=0) / baskets
    rows = baskets * -np.expm1(-expected_items)
    return float(4 * min(rows * (HEADER + 1 + counts.sum() / baskets), 3 * counts.sum()))


def send_baskets(
    constraints: Constraints, groups: int, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    """The search job's mapper. It sends each group a store of the rows that the group needs."""
    recode, is_merging = recoding(part, side), True
    for batch in batches:
        with metrics.timed(COUNTING):
            store = to_store(batch.lists("items"), recode, max(2, constraints.shortest))
            partitions = _partitioned(
                store, side["group of"], groups, whole=constraints.kind != ALL
            )
            if is_merging:
                before, partitions = (
                    sum(map(len, partitions)),
                    [_merged(partition) for partition in partitions],
                )
                is_merging = sum(map(len, partitions)) <= before * _WORTH_MERGING
        for group, partition in enumerate(partitions):
            if len(partition):
                yield group, Batch.of(STORE, codes=partition)


def _partitioned(store: Array, group_of: Array, groups: int, *, whole: bool) -> list[Array]:
    if groups == 1:
        return [store]
    sizes = np.zeros(groups, np.int64)
    partition_rows(store, group_of, whole, np.full(groups, -1), sizes, np.empty(0, np.uint32))
    ends = np.cumsum(np.append(0, sizes))
    partitioned = arrays.empty(int(ends[-1]), np.uint32)
    partition_rows(store, group_of, whole, np.full(groups, -1), ends[:-1].copy(), partitioned)
    return [partitioned[start:end] for start, end in itertools.pairwise(ends)]


def _merged(store: Array) -> Array:
    places = np.zeros(1 << (len(store) // 8).bit_length(), np.uint32)
    size = merge_equal_rows(store, places)
    return store[:size] if size * 2 > len(store) else arrays.copy(store[:size])
