"""Searches one group of items, on all the threads that its task has."""

import itertools
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.depth_first.groups import estimate_work
from apriori_kit.algorithms.depth_first.searcher import Searcher
from apriori_kit.algorithms.depth_first.top_k import TopK
from apriori_kit.algorithms.index import build_index
from apriori_kit.answers.families import Families
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics, parallel, progress
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.engines.runner import COUNTING
from apriori_kit.errors import BudgetError
from apriori_kit.kernels.search.space import ALL, Constraints
from apriori_kit.kernels.store import Index
from apriori_kit.options.naming import option
from apriori_kit.options.query import Lengths
from apriori_kit.options.sizes import format_size

SIZE, TOO_LOW = "size", "too low"
_MOST_SHARE = 0.45  # of the task's memory, for its rows
_STEPS_A_THREAD = 8
_LONG_BASKET = 2000  # items
_ITEMS_A_BATCH = 1 << 17
# Past so many bytes, the rest is counted before it is stored, so that a refusal fills no disk.
_STORED_ON_TRUST = 1 << 30
# Past the limit on results, the search counts on for so long, to give the size if it is near.
_COUNTING_ON_SECONDS = 0.3


@dataclass(frozen=True)
class Task:
    constraints: Constraints
    baskets: int
    longest_basket: int
    top: int | None
    max_results: int
    memory: int
    threads: int


def search_group(task: Task, part: int, batches: Iterator[Batch], side: Side) -> Iterator[Batch]:
    counts, is_own = side["counts"], side["group of"] == part
    stores = list(_within_budget(batches, task.memory))
    with metrics.timed(COUNTING):
        index = build_index(stores, len(counts), wanted=is_own, threads=task.threads)
    lengths = Lengths(task.constraints.shortest, task.constraints.longest)
    limit, min_count = task.max_results, task.constraints.min_count
    best = TopK(task.top, limit, lengths, min_count, task.memory) if task.top else None
    work = estimate_work(counts, task.baskets)
    own = threading.local()

    def search(step: Array) -> Iterator[Families]:
        if not hasattr(own, "searcher"):
            memory = task.memory // task.threads
            own.searcher = Searcher(index, counts, side["labels"], task.baskets, memory, best)
        yield from own.searcher.search(step, task.constraints)
        progress.advance(work[step].sum() / work.sum())

    roots = np.flatnonzero(is_own).astype(np.uint32)
    if task.constraints.kind != ALL and task.longest_basket > _LONG_BASKET:
        roots = _without_twins(roots, index, counts)
    steps = _steps(roots, work, task.threads * _STEPS_A_THREAD)

    def every_family() -> Generator[Families]:
        with closing(parallel.stream(search, steps, threads=task.threads, ahead=16)) as found:
            yield from _joined(metrics.timed_each(COUNTING, found))

    if best is None:
        yield from _up_to(limit, lengths, every_family)
        return
    for families in every_family():
        best.hold(families)
    yield from (families.to_batch() for families in best.sorted())
    yield Batch.of(TOO_LOW, count=np.array([best.too_low]))


def _within_budget(batches: Iterable[Batch], memory: int) -> Iterator[Array]:
    held = 0
    for batch in batches:
        held += batch.rows.nbytes
        if held > memory * _MOST_SHARE:
            raise BudgetError(
                f"One group's baskets need more than the {format_size(memory)} that a task has",
                f"Raise {option('memory')}, {option('reduces')} or the support",
            )
        yield batch["codes"]


def _without_twins(roots: Array, index: Index, counts: Array) -> Array:
    """Of items that are in just the same baskets, only the last ends a closed itemset.

    The search would find that out too, but by reading those baskets whole for each of them.
    """
    last: dict[object, int] = {}
    for root in roots.tolist():
        rows = index.occurrences[index.starts[root] : index.starts[root + 1]]
        has_every_basket = index.store[rows].sum() == counts[root]  # short ones are not stored
        last[rows.tobytes() if has_every_basket else root] = root
    return np.array(sorted(last.values()), np.uint32)


def _steps(roots: Array, work: Array, steps: int) -> list[Array]:
    """Runs of about equal work. Few items means dense data, where any one may be most of it."""
    if len(roots) <= 4 * steps:
        return list(roots.reshape(-1, 1))
    done = np.cumsum(work[roots])
    cuts = np.searchsorted(done, np.linspace(0, done[-1], steps + 1)[1:-1]).tolist()
    return [roots[a:b] for a, b in itertools.pairwise([0, *cuts, len(roots)]) if a < b]


def _joined(found: Iterable[Families]) -> Iterator[Families]:
    """Each batch costs some Python at every step to the output, so small ones are joined."""
    held: list[Families] = []
    items = 0
    for families in found:
        held.append(families)
        items += len(families.items.values)
        if items >= _ITEMS_A_BATCH:
            yield Families.joined(held)
            held, items = [], 0
    if held:
        yield Families.joined(held)


def _up_to(
    limit: int, lengths: Lengths, search: Callable[[], Generator[Families]]
) -> Iterator[Batch]:
    """The families if they are within the limit, and their size. Every search gives the same."""
    by_length, deadline, is_whole = np.zeros(1), None, True
    room, stored = _STORED_ON_TRUST, 0
    with closing(search()) as found:
        for families in found:
            by_length = arrays.add(by_length, families.measure(lengths)[1])
            batch = families.to_batch()
            room -= batch.rows.nbytes
            if by_length.sum() > limit:
                deadline = deadline or time.monotonic() + _COUNTING_ON_SECONDS
                if not (is_whole := time.monotonic() <= deadline):
                    break
            elif room >= 0:
                stored += 1
                yield batch
    if room < 0 and by_length.sum() <= limit:
        yield from (each.to_batch() for each in itertools.islice(search(), stored, None))
    yield Batch.of(SIZE, by_length=by_length, is_whole=np.full(len(by_length), is_whole, np.uint8))
