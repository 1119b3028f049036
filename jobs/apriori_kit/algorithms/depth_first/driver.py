"""Runs the search job, and checks the size of its answer before any of it is expanded."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.algorithms.depth_first.groups import partition_items, send_baskets
from apriori_kit.algorithms.depth_first.reducer import OVERFLOW, SIZE, SearchTask, search_group
from apriori_kit.algorithms.depth_first.top_k import TopK, initial_threshold
from apriori_kit.algorithms.run import Run
from apriori_kit.answers import too_large
from apriori_kit.answers.families import FAMILIES, Answer, Families
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Job
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.search.space import Constraints
from apriori_kit.options.query import KINDS

# An item may be given one of these roles. If so, only itemsets with an anchor are searched for.
SKIPPED, ORDINARY, ANCHOR = range(3)


class Frequent(NamedTuple):
    """All itemsets that reach `min_count`. Their items are indices into `values`."""

    values: pa.Array
    families: list[Families]
    min_count: int


class SearchResult(NamedTuple):
    """The outcome of the search job.

    dataset: the engine's dataset of FAMILIES, whose items are indices into `values`.
    by_length: the number of itemsets of each length.
    is_whole: False if the search stopped at the limit on results.
    overflow_count: the highest `TopK.overflow_count` of any reducer.
    """

    dataset: Any
    values: pa.Array
    by_length: Array
    is_whole: bool
    overflow_count: int

    def check_size(self, run: Run) -> None:
        if self.by_length.sum() > run.max_results:
            size = too_large.itemsets(self.by_length.sum(), run.query, is_whole=self.is_whole)
            raise size.over_max_results(run.max_results)


def depth_first(run: Run) -> Answer:
    query = run.query
    run.count_loading_as_a_job()
    if query.top:
        run.min_count = initial_threshold(run.blocks.dictionary.counts, query)
    searched = search_job(run, is_last=True)
    found: Iterable[Families] = _families(run, searched)
    if query.top:
        top_k = _highest(run, found)
        overflow_count = max(top_k.overflow_count, searched.overflow_count)
        run.min_count, found = top_k.min_count, top_k.sorted()
        by_length = arrays.add(*(each.measure(query.lengths)[1] for each in found))
        if overflow_count and (top_k.min_count <= overflow_count or by_length.sum() < query.top):
            size = too_large.itemsets(run.max_results + 1, query, is_whole=False)
            raise size.over_max_results(run.max_results)
        searched = searched._replace(by_length=by_length)
    searched.check_size(run)
    return Answer(searched.values, [found], searched.by_length)


def most_frequent(run: Run, most: int, roles: Array | None = None) -> Frequent:
    """Searches at the lowest count, from the run's threshold up, that at most `most` reach."""
    query = replace(run.query, min_support=None, min_count=None, top=most + 1)
    start = initial_threshold(run.blocks.dictionary.counts, query) if roles is None else 1
    run = run.asking(query, min_count=max(start, run.min_count), max_results=most)
    searched = search_job(run, roles=roles)
    run.min_count = max(run.min_count, searched.overflow_count + 1)
    top_k = _highest(run, _families(run, searched))
    run.engine.drop(searched.dataset)
    return Frequent(searched.values, top_k.sorted(), top_k.min_count)


def _families(run: Run, searched: SearchResult) -> Iterable[Families]:
    return map(Families.from_batch, run.engine.stream(searched.dataset, FAMILIES))


def _highest(run: Run, found: Iterable[Families]) -> TopK:
    query, memory = run.query, run.capacity.memory
    top_k = TopK(query.top or 0, run.max_results, query.lengths, run.min_count, memory)
    for families in found:
        top_k.raise_threshold(families)
        top_k.keep(families)
    return top_k


def search_job(run: Run, *, is_last: bool = False, roles: Array | None = None) -> SearchResult:
    """Searches at the run's threshold. If `is_last`, the baskets are freed as they are read.

    `roles` has the role of each of the dictionary's codes, for a search for all itemsets.
    """
    query, dictionary = run.query, run.blocks.dictionary
    first = dictionary.first_with(run.min_count)
    values, labels = dictionary.labels_from(first)
    # The search codes items by falling count, which is the reverse of the dictionary's order.
    ordered, first_root = np.arange(first, len(dictionary))[::-1], 0
    if roles is not None:
        # An itemset is found under its last item. With the anchors last, they are the only roots.
        ordinary, anchors = (ordered[roles[ordered] == role] for role in (ORDINARY, ANCHOR))
        ordered, first_root = np.append(ordinary, anchors), len(ordinary)
    recode = np.full(len(dictionary), NO_CODE, np.uint32)
    recode[ordered] = np.arange(len(ordered))
    counts = dictionary.counts[ordered]

    constraints = Constraints(KINDS.index(query.kind), run.min_count, *query.lengths)
    groups, group_of = partition_items(run, counts)
    threads, memory = run.capacity.share_of(groups)
    longest = len(run.blocks.by_length) - 1
    task = SearchTask(
        constraints,
        first_root,
        run.blocks.baskets,
        longest,
        query.top,
        run.max_results,
        memory,
        threads,
    )
    side = {"counts": counts, "labels": labels[ordered], "group of": group_of}
    job = Job(
        "search",
        reads=BASKETS,
        map=partial(send_baskets, constraints, groups),
        reduce=partial(search_group, task),
        reducers=groups,
        side=run.blocks.side(recode) | side,
        is_last_reader=is_last,
    )
    run.has_freed_baskets |= is_last
    dataset, fetched = run.runner.run(job, run.blocks.dataset, fetch=[SIZE, OVERFLOW])
    by_length = arrays.add(*(batch["by_length"] for batch in fetched[SIZE]))
    is_whole = all(batch["is_whole"][0] for batch in fetched[SIZE])
    overflow_count = max((int(batch["count"][0]) for batch in fetched[OVERFLOW]), default=0)
    return SearchResult(dataset, values, by_length, is_whole, overflow_count)
