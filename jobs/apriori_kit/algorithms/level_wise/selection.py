"""Turns a driver's levels into the answer that was asked for: its kind, lengths and size."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from apriori_kit.algorithms.level_wise.level import Level
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.families import Answer, Families
from apriori_kit.arrays import Array, Lists
from apriori_kit.kernels.level_wise.rows import mark_subsets

type Driver = Callable[[Run], Iterator[Level]]


def level_by_level(driver: Driver) -> Callable[[Run], Answer]:
    """Makes an algorithm of a driver that yields the frequent itemsets of each length in turn."""

    def find_answer(run: Run) -> Answer:
        run.repartition(run.partitioning.within_memory(run.blocks))
        dictionary = run.blocks.dictionary
        values, labels = dictionary.labels_from(dictionary.first_with(run.min_count))
        levels = select(driver(run), run.query.kind, run.limits)
        return Answer(values, ([*as_families(level, labels)] for level in levels))

    return find_answer


def select(levels: Iterable[Level], kind: str, limits: Limits) -> Iterator[Level]:
    """Yields the itemsets of this kind. It takes no more levels than it needs, which saves jobs."""
    needed = itertools.islice(itertools.takewhile(len, levels), limits.longest)
    previous, total = None, 0
    for level in needed:
        coming = (
            len(level)
            if previous is None
            else itemsets_lower_bound(previous, level, limits.longest)
        )
        limits.check_results(total + coming)
        total += len(level)
        if kind == "all":
            yield level
        elif previous is not None:
            yield _not_contained(previous, level, same_count_only=kind == "closed")
        previous = level
    if kind != "all" and previous is not None and previous.length < limits.longest:
        yield previous


def itemsets_lower_bound(previous: Level, level: Level, longest: int) -> float:
    """Returns a lower bound on the number of frequent itemsets of `level`'s length or longer.

    If several items each extend an itemset without lowering its count, so does every subset of
    them.
    """
    prefixes = previous.find(level.items)
    keeps_count = level.counts == previous.counts[prefixes]
    extensions = np.bincount(np.bincount(prefixes[keeps_count], minlength=1))
    bound = float(len(level))
    for size in np.flatnonzero(extensions).tolist():
        ways = float(size)
        for chosen in range(2, min(size, longest - previous.length) + 1):
            ways = ways * (size - chosen + 1) / chosen
            bound += ways * int(extensions[size])
    return bound


def as_families(level: Level, labels: Array) -> Iterator[Families]:
    for batch in level.batches(""):
        chunk = Level.from_batch(batch)
        offsets = np.arange(len(chunk) + 1, dtype=np.int32) * chunk.length
        required = np.full(len(chunk), chunk.length, np.uint32)
        yield Families(Lists(offsets, labels.take(chunk.items).reshape(-1)), required, chunk.counts)


def _not_contained(level: Level, longer: Level, *, same_count_only: bool) -> Level:
    marks = np.zeros(len(level), np.uint8)
    mark_subsets(
        level.items, level.counts, level.table, longer.items, longer.counts, same_count_only, marks
    )
    return level.where(marks == 0)
