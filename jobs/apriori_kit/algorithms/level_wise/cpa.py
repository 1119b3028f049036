"""Complete Parallel Apriori (Zhou and Huang, 2014): Algorithms 10 and 11 of Castro et al."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from apriori_kit.algorithms.level_wise.counting import (
    FREQUENT,
    count_candidates,
    count_job,
    count_pairs,
    frequent_items,
)
from apriori_kit.algorithms.level_wise.level import Level, gather, generate
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.run import Run
from apriori_kit.concurrency import metrics
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.engines.runner import CANDIDATES


def cpa(run: Run) -> Iterator[Level]:
    items = frequent_items(run)
    yield items
    if len(items) < 2:
        return
    # Pairs have no prefix to be joined by, so they need no job of their own.
    counted, length = count_job(run, "count-2", count_pairs, items), 2
    while level := counted.level(length):
        yield level
        candidates, length = generation_job(run, level, counted.dataset), length + 1
        if not candidates:
            return
        counted = count_job(run, f"count-{length}", count_candidates, candidates)


def generation_job(run: Run, level: Level, dataset: Any) -> Level:
    """Generates the next candidates in a job. It reads `level` from `dataset`, and drops that."""
    job = Job(
        f"generate-{level.length + 1}",
        reads=FREQUENT,
        map=partial(_send_by_prefix, run.reducers),
        reduce=partial(_join_and_prune, run.limits),
        reducers=run.reducers,
        side={"level": level.items},
    )
    output, fetched = run.runner.run(job, dataset, fetch=[CANDIDATES])
    run.engine.drop(output)
    run.engine.drop(dataset)
    candidates = gather(fetched[CANDIDATES], level.length + 1)
    run.limits.check_memory(candidates.nbytes, f"The candidates of length {candidates.length}")
    return candidates


def _send_by_prefix(
    reducers: int, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    for level in map(Level.from_batch, batches):
        yield from level.sent(FREQUENT, reducers, key_length=level.length - 1)


def _join_and_prune(
    limits: Limits, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    level = Level.of(side["level"])
    candidates = generate(level, limits, joining=gather(batches, level.length))
    metrics.add(CANDIDATES, len(candidates))
    yield from candidates.batches(CANDIDATES)
