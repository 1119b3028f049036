"""Runs the search job, and checks the size of its answer before any of it is expanded."""

from collections.abc import Iterable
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
    found: Iterable[Families] = map(
        Families.from_batch, run.engine.stream(searched.dataset, FAMILIES)
    )
    if query.top:
        top_k = TopK(query.top, run.max_results, query.lengths, run.min_count, run.capacity.memory)
        for families in found:
            top_k.raise_threshold(families)
            top_k.keep(families)
        overflow_count = max(top_k.overflow_count, searched.overflow_count)
        run.min_count, found = top_k.min_count, top_k.sorted()
        by_length = arrays.add(*(each.measure(query.lengths)[1] for each in found))
        if overflow_count and (top_k.min_count <= overflow_count or by_length.sum() < query.top):
            size = too_large.itemsets(run.max_results + 1, query, is_whole=False)
            raise size.over_max_results(run.max_results)
        searched = searched._replace(by_length=by_length)
    searched.check_size(run)
    return Answer(searched.values, [found], searched.by_length)


def search_job(run: Run, *, is_last: bool = False) -> SearchResult:
    """Searches at the run's threshold. If `is_last`, the baskets are freed as they are read."""
    query, dictionary = run.query, run.blocks.dictionary
    first = dictionary.first_with(run.min_count)
    values, labels = dictionary.labels_from(first)
    # The search codes items by falling count, which is the reverse of the dictionary's order.
    recode = np.full(len(dictionary), NO_CODE, np.uint32)
    recode[first:] = np.arange(len(values))[::-1]
    counts = dictionary.counts[first:][::-1].copy()

    constraints = Constraints(KINDS.index(query.kind), run.min_count, *query.lengths)
    groups, group_of = partition_items(run, counts)
    threads, memory = run.capacity.share_of(groups)
    longest = len(run.blocks.by_length) - 1
    task = SearchTask(
        constraints, run.blocks.baskets, longest, query.top, run.max_results, memory, threads
    )
    side = {"counts": counts, "labels": labels[first:][::-1].copy(), "group of": group_of}
    job = Job(
        "search",
        reads=BASKETS,
        map=partial(send_baskets, constraints, groups),
        reduce=partial(search_group, task),
        reducers=groups,
        side=run.blocks.side(recode) | side,
        is_last_reader=is_last,
    )
    dataset, fetched = run.runner.run(job, run.blocks.dataset, fetch=[SIZE, OVERFLOW])
    by_length = arrays.add(*(batch["by_length"] for batch in fetched[SIZE]))
    is_whole = all(batch["is_whole"][0] for batch in fetched[SIZE])
    overflow_count = max((int(batch["count"][0]) for batch in fetched[OVERFLOW]), default=0)
    return SearchResult(dataset, values, by_length, is_whole, overflow_count)
