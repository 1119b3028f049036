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

SIZE, OVERFLOW = "size", "overflow"
_MOST_FRACTION = 0.45  # A group's rows may take at most this much of the task's memory.
_CHUNKS_PER_THREAD = 8
_LONG_BASKET = 2000  # With a basket of more items than this, equivalent items are looked for.
_ITEMS_PER_BATCH = 1 << 17
# After this many bytes of answer, the rest is counted first and stored by a second search. An
# answer that is refused therefore cannot fill the disk.
_MOST_BYTES_BEFORE_COUNTING = 1 << 30
# After passing the limit on results, the search counts for this long, in case it can give the size.
_COUNTING_ON_SECONDS = 0.3


@dataclass(frozen=True)
class SearchTask:
    """Only the itemsets whose last item has a code from `first_root` on are searched for."""

    constraints: Constraints
    first_root: int
    baskets: int
    longest_basket: int
    top: int | None
    max_results: int
    memory: int
    threads: int


def search_group(
    task: SearchTask, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    """The search job's reducer. It yields the group's families, and then SIZE or OVERFLOW."""
    counts, is_own = side["counts"], side["group of"] == part
    is_own[: task.first_root] = False
    stores = list(_within_budget(batches, task.memory))
    with metrics.timed(COUNTING):
        index = build_index(stores, len(counts), wanted=is_own, threads=task.threads)
    lengths = Lengths(task.constraints.shortest, task.constraints.longest)
    limit, min_count = task.max_results, task.constraints.min_count
    top_k = TopK(task.top, limit, lengths, min_count, task.memory) if task.top else None
    work = estimate_work(counts, task.baskets)
    own = threading.local()

    def search(chunk: Array) -> Iterator[Families]:
        if not hasattr(own, "searcher"):
            memory = task.memory // task.threads
            own.searcher = Searcher(index, counts, side["labels"], task.baskets, memory, top_k)
        yield from own.searcher.search(chunk, task.constraints)
        progress.advance(work[chunk].sum() / work.sum())

    roots = np.flatnonzero(is_own).astype(np.uint32)
    if task.constraints.kind != ALL and task.longest_basket > _LONG_BASKET:
        roots = _without_equivalent_items(roots, index, counts)
    chunks = _chunks(roots, work, task.threads * _CHUNKS_PER_THREAD)

    def every_family() -> Generator[Families]:
        with closing(parallel.stream(search, chunks, threads=task.threads, ahead=16)) as found:
            yield from _joined(metrics.timed_each(COUNTING, found))

    if top_k is None:
        yield from _within_limit(limit, lengths, every_family)
        return
    for families in every_family():
        top_k.keep(families)
    yield from (families.to_batch() for families in top_k.sorted())
    yield Batch.of(OVERFLOW, count=np.array([top_k.overflow_count]))


def _within_budget(batches: Iterable[Batch], memory: int) -> Iterator[Array]:
    held = 0
    for batch in batches:
        held += batch.rows.nbytes
        if held > memory * _MOST_FRACTION:
            raise BudgetError(
                f"One group's baskets need more than the {format_size(memory)} that a task has",
                f"Raise {option('memory')}, {option('reduces')} or the support",
            )
        yield batch["codes"]


def _without_equivalent_items(roots: Array, index: Index, counts: Array) -> Array:
    """Keeps only the last of any items that occur in exactly the same baskets.

    Only that one can be the rarest item of a closed itemset. The search would find this out too,
    but only by reading those baskets whole for each of the items.
    """
    last: dict[object, int] = {}
    for root in roots.tolist():
        rows = index.occurrences[index.starts[root] : index.starts[root + 1]]
        # Baskets that are too short are not in the store, so the list may lack some.
        has_every_basket = index.store[rows].sum() == counts[root]
        last[rows.tobytes() if has_every_basket else root] = root
    return np.array(sorted(last.values()), np.uint32)


def _chunks(roots: Array, work: Array, chunks: int) -> list[Array]:
    """Cuts the roots into about this many chunks of equal work, for the threads to take.

    If there are few roots, the data is dense and any one may be most of the work, so each is a
    chunk.
    """
    if len(roots) <= 4 * chunks:
        return list(roots.reshape(-1, 1))
    done = np.cumsum(work[roots])
    cuts = np.searchsorted(done, np.linspace(0, done[-1], chunks + 1)[1:-1]).tolist()
    return [roots[a:b] for a, b in itertools.pairwise([0, *cuts, len(roots)]) if a < b]


def _joined(found: Iterable[Families]) -> Iterator[Families]:
    """Joins small batches, because each batch costs some Python time on its way to the output."""
    held: list[Families] = []
    items = 0
    for families in found:
        held.append(families)
        items += len(families.items.values)
        if items >= _ITEMS_PER_BATCH:
            yield Families.joined(held)
            held, items = [], 0
    if held:
        yield Families.joined(held)


def _within_limit(
    limit: int, lengths: Lengths, search: Callable[[], Generator[Families]]
) -> Iterator[Batch]:
    """Yields the families as long as they are within the limit on results, and then their SIZE.

    `search` may be called twice, and must yield the same batches each time.
    """
    by_length, deadline, is_whole = np.zeros(1), None, True
    room, stored = _MOST_BYTES_BEFORE_COUNTING, 0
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
