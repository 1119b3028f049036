"""Confines the search to the itemsets that can give a rule about some named items.

If every rule must have one of a few items, those are the *anchors*. The search finds only the
itemsets that hold an anchor, which reads only the anchors' baskets. Their rules also need the
counts of their subsets without an anchor, and one more job counts those.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from apriori_kit.algorithms.depth_first.driver import ANCHOR, ORDINARY, SKIPPED
from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import COUNTS, FREQUENT, keep_frequent
from apriori_kit.algorithms.level_wise.level import Level, add_up, count_distinct
from apriori_kit.algorithms.level_wise.selection import as_families
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.families import Chunk, Families
from apriori_kit.answers.sides import Sides
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.inputs.dictionary import Dictionary
from apriori_kit.kernels.answers.rules import IN_ANTECEDENT, IN_CONSEQUENT, ON_EITHER_SIDE, REQUIRED
from apriori_kit.options.query import ItemsetQuery, RuleQuery


def roles_of(sides: Sides, dictionary: Dictionary) -> Array | None:
    """The role in the search of each of the dictionary's codes, or None if nothing is named."""
    flags = sides.flags[dictionary.value_of]
    choices = [np.flatnonzero(flags & side) for side in (IN_ANTECEDENT, IN_CONSEQUENT)]
    if sides.required:
        choices.append(np.flatnonzero(flags & REQUIRED)[:1])  # The lowest code is the rarest.
    anchors = min(choices, key=lambda codes: (dictionary.counts[codes].sum(), len(codes)))
    if len(anchors) == len(flags):
        return None
    roles = np.full(len(flags), ORDINARY, np.uint8)
    roles[anchors] = ANCHOR
    roles[flags & ON_EITHER_SIDE == 0] = SKIPPED
    return roles


def no_longer_than_rules(query: ItemsetQuery, for_rules: RuleQuery, sides: Sides) -> ItemsetQuery:
    """Limits the itemsets' length to what the items that are allowed on the two sides can fill."""
    left, right = (int(sides.having(side).sum()) for side in (IN_ANTECEDENT, IN_CONSEQUENT))
    longest = max(1, left + min(right, for_rules.longest_consequent))
    if longest >= min(query.lengths.longest, len(sides.flags)):
        return query
    return replace(query, max_length=longest)


def with_subsets(run: Run, roles: Array, anchored: list[Chunk], first: int) -> list[Families]:
    """Adds the other frequent items, and the subsets without an anchor, to anchored itemsets.

    The itemsets have the labels of the dictionary's codes from `first` on.
    """
    dictionary = run.blocks.dictionary
    _, labels = dictionary.labels_from(first)
    code_of = (first + np.argsort(labels[first:])).astype(np.uint32)
    items = np.flatnonzero((roles != ANCHOR) & (dictionary.counts >= run.min_count))
    levels = [Level(items.astype(np.uint32)[:, None], dictionary.counts[items].astype(np.uint32))]
    if subsets := add_up(_without_anchor(anchored, code_of, roles == ANCHOR)):
        levels += _counted(run, subsets)
    others = (families for level in levels if level for families in as_families(level, labels))
    return [*map(Families.of, anchored), *others]


def _without_anchor(anchored: Iterable[Chunk], code_of: Array, is_anchor: Array) -> Iterator[Level]:
    """Yields what is left of each itemset without its anchors, where that is two items or more."""
    for (offsets, labels), _ in anchored:
        codes = code_of[labels]
        is_kept = ~is_anchor[codes]
        starts = np.append(0, np.cumsum(is_kept))[offsets]
        kept, lengths = codes[is_kept], np.diff(starts)
        for length in np.unique(lengths[lengths > 1]).tolist():
            rows = kept[starts[:-1][lengths == length, None] + np.arange(length)]
            yield count_distinct(np.sort(rows))


def _counted(run: Run, candidates: dict[int, Level]) -> list[Level]:
    job = Job(
        "count-subsets",
        reads=BASKETS,
        map=partial(_count_block, tuple(candidates), run.reducers),
        reduce=partial(keep_frequent, 1, run.limits),
        reducers=run.reducers,
        side=run.side() | {f"length {n}": level.items for n, level in candidates.items()},
    )
    return list(add_up(map(Level.from_batch, run.job(job, fetch=[FREQUENT])[FREQUENT])).values())


def _count_block(
    lengths: tuple[int, ...], reducers: int, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    block = Block(part, batches, side)
    for length in lengths:
        yield from block.count(Level.of(side[f"length {length}"])).sent(COUNTS, reducers)
