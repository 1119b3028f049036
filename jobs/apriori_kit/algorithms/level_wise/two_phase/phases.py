"""The two jobs. The first mines each block alone, and the second completes the counts.

A block *reports* the itemsets that reach its own threshold, and is *silent* about the rest. An
itemset is *pending* if it may be frequent and its count is not yet known.
"""

import enum
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import COUNTS, FREQUENT, keep_frequent
from apriori_kit.algorithms.level_wise.level import Level, add_up
from apriori_kit.algorithms.level_wise.two_phase.blocks import MineBlock, block_thresholds
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.run import Run
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.engines.runner import CANDIDATES
from apriori_kit.inputs.batches import BASKETS

PENDING, SILENT = "pending", "silent"


class Variant(enum.Enum):
    PLAIN = "recounts everything that any block reported, in every block"
    BOUNDED = "drops what cannot reach the threshold"
    ACCELERATED = "also keeps the blocks' counts, and recounts only in the silent blocks"


def mine_and_recount(
    run: Run, suffix: str, mine: MineBlock, given: Level, variant: Variant
) -> dict[int, Level]:
    """Runs the jobs, and returns the frequent itemsets by length. `suffix` ends the jobs' names."""
    thresholds = block_thresholds(run.min_count, run.blocks.sizes)
    mining = Job(
        f"mine{suffix}",
        reads=BASKETS,
        map=partial(_mine_block, mine, thresholds, run.reducers),
        reduce=partial(_combine_reports, variant, thresholds, run.min_count, run.limits),
        reducers=run.reducers,
        side=run.side() | {"given": given.items},
    )
    mined = run.job(mining, fetch=[FREQUENT, PENDING, SILENT])
    frequent = mined[FREQUENT]
    if mined[PENDING] or variant != Variant.ACCELERATED:
        recount = _recount_job(run, f"recount{suffix}", mined[PENDING], mined[SILENT])
        frequent += run.job(recount, fetch=[FREQUENT])[FREQUENT]
    return add_up(map(Level.from_batch, frequent))


def _mine_block(
    mine: MineBlock,
    thresholds: Mapping[int, int],
    reducers: int,
    part: int,
    batches: Iterator[Batch],
    side: Side,
) -> Iterator[tuple[int, Batch]]:
    """The first job's mapper. It names each batch by its block, which the paper's mapper omits."""
    for level in mine(Block(part, batches, side), Level.of(side["given"]), thresholds.get(part, 1)):
        yield from level.sent(str(part), reducers)


def _combine_reports(
    variant: Variant,
    thresholds: Mapping[int, int],
    min_count: int,
    limits: Limits,
    part: int,
    batches: Iterator[Batch],
    side: Side,
) -> Iterator[Batch]:
    """The first job's reducer. It yields what is known to be frequent, and what is pending."""
    reports: dict[int, dict[int, Level]] = defaultdict(dict)  # The keys are length, then block.
    held = 0
    for block, its_batches in itertools.groupby(batches, lambda batch: int(batch.name)):
        for length, level in add_up(map(Level.from_batch, its_batches)).items():
            reports[length][block] = level
            held += level.nbytes
            limits.check_memory(held, "The blocks' frequent itemsets")
    for length, by_block in sorted(reports.items()):
        seen = add_up(by_block.values())[length]
        silent = {block: _is_silent(seen, by_block.get(block)) for block in thresholds}
        # A silent block may hold the itemset up to its threshold less one times. The paper's
        # Equation 1 assumes fewer, and so loses frequent itemsets.
        bound = seen.counts.astype(np.int64)
        is_partial = np.zeros(len(seen), bool)
        for block, is_silent in silent.items():
            bound += is_silent * (thresholds[block] - 1)
            is_partial |= is_silent
        if variant != Variant.ACCELERATED:
            kept = seen if variant == Variant.PLAIN else seen.where(bound >= min_count)
            yield from Level.of(kept.items).batches(PENDING)
            continue
        is_pending = is_partial & (bound >= min_count)
        yield from seen.where(~is_partial).batches(FREQUENT)
        yield from seen.where(is_pending).batches(PENDING)
        for block, is_silent in silent.items():
            items = seen.where(is_pending & is_silent).items
            yield from Batch.of(
                SILENT, items=items, block=np.full(len(items), block, np.int32)
            ).slices()


def _is_silent(seen: Level, report: Level | None) -> Array:
    is_silent = np.ones(len(seen), bool)
    if report is not None:
        is_silent[seen.find(report.items)] = False
    return is_silent


def _recount_job(run: Run, name: str, pending: list[Batch], silent: list[Batch]) -> Job:
    """Returns the second job. If `silent` is empty, every block recounts every pending itemset."""
    side = run.side()
    partials = add_up(map(Level.from_batch, pending))
    for length, level in partials.items():
        side[f"items {length}"], side[f"counts {length}"] = level.items, level.counts
    asked: dict[tuple[int, int], list[Array]] = defaultdict(list)
    for batch in silent:
        length = batch["items"].shape[1]
        asked[int(batch["block"][0]), length].append(partials[length].find(batch["items"]))
    for (block, length), rows in asked.items():
        side[f"rows {block} {length}"] = np.sort(np.concatenate(rows))
    return Job(
        name,
        reads=BASKETS,
        map=partial(_recount_block, list(partials), not silent, run.reducers),
        reduce=partial(_finish, list(partials), run.min_count, run.limits, run.reducers),
        reducers=run.reducers,
        side=side,
    )


def _recount_block(
    lengths: list[int],
    recounts_all: bool,
    reducers: int,
    part: int,
    batches: Iterator[Batch],
    side: Side,
) -> Iterator[tuple[int, Batch]]:
    block = Block(part, batches, side)
    for length in lengths:
        rows = slice(None) if recounts_all else side.get(f"rows {part} {length}", slice(0))
        candidates = Level.of(side[f"items {length}"][rows])
        metrics.add(CANDIDATES, len(candidates))
        yield from block.count(candidates).sent(COUNTS, reducers)


def _finish(
    lengths: list[int],
    min_count: int,
    limits: Limits,
    reducers: int,
    part: int,
    batches: Iterator[Batch],
    side: Side,
) -> Iterator[Batch]:
    """The second job's reducer. It adds the recounts to the first job's partial counts.

    Those come from the side data, so each is added once, even if no recount finds the itemset.
    """
    partials = (Level(side[f"items {length}"], side[f"counts {length}"]) for length in lengths)
    own = (batch for each in partials for to, batch in each.sent(COUNTS, reducers) if to == part)
    return keep_frequent(min_count, limits, part, itertools.chain(own, batches), side)
