"""The drivers of Algorithms 2 to 5 and section 4.2 of Castro et al.

They are MRApriori (Yahya et al., 2012), IMRApriori and IMRAprioriAcc (Farzanyar and Cercone, 2013),
and the hybrid of IMRAprioriAcc and CPA.
"""

from collections.abc import Iterator
from functools import partial

from apriori_kit.algorithms.level_wise.counting import (
    FREQUENT,
    CountBlock,
    count_candidates,
    count_items,
    count_pairs,
)
from apriori_kit.algorithms.level_wise.cpa import generation_job
from apriori_kit.algorithms.level_wise.level import Level
from apriori_kit.algorithms.level_wise.two_phase.blocks import apriori, choose_blocks, keep_reaching
from apriori_kit.algorithms.level_wise.two_phase.phases import Variant, mine_and_recount
from apriori_kit.algorithms.run import Run


def mr_apriori(run: Run) -> Iterator[Level]:
    return _mine_blocks(run, Variant.PLAIN)


def imr_apriori(run: Run) -> Iterator[Level]:
    return _mine_blocks(run, Variant.BOUNDED)


def imr_apriori_acc(run: Run) -> Iterator[Level]:
    return _mine_blocks(run, Variant.ACCELERATED)


def hybrid(run: Run) -> Iterator[Level]:
    choose_blocks(run)
    count: CountBlock = partial(count_items, len(run.blocks.dictionary))
    given, length = Level.empty(1), 1
    while True:
        mine = partial(keep_reaching, count)
        levels = mine_and_recount(run, f"-{length}", mine, given, Variant.ACCELERATED)
        level = levels.get(length, Level.empty(length))
        yield level
        if length == 1:
            count, given = count_pairs, level
        else:
            parts = [
                [*partition.batches(FREQUENT)] for _, partition in level.partitioned(run.reducers)
            ]
            count, given = count_candidates, generation_job(run, level, run.engine.put(parts))
        if not given:
            return
        length += 1


def _mine_blocks(run: Run, variant: Variant) -> Iterator[Level]:
    choose_blocks(run)
    mine = partial(apriori, run.limits)
    yield from mine_and_recount(run, "-blocks", mine, Level.empty(1), variant).values()
