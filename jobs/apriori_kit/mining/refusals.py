"""Adds to the refusal of an answer that is too large a threshold at which the answer would fit."""

import bisect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

from apriori_kit import arrays
from apriori_kit.algorithms.depth_first.driver import most_frequent
from apriori_kit.algorithms.rules.job import RuleSpace
from apriori_kit.algorithms.rules.search import BYTES_PER_ITEMSET
from apriori_kit.algorithms.run import Run
from apriori_kit.errors import AnswerTooLargeError, AprioriError, BudgetError, ErrorKind
from apriori_kit.mining import delivery
from apriori_kit.options.naming import option
from apriori_kit.options.query import NO_LIMIT
from apriori_kit.options.thresholds import min_count_for, parse_support

_MOST_ITEMSETS = 200_000  # The search for a threshold ranks no more than this, so that it is quick.


class Room(NamedTuple):
    """The most rows and bytes that an answer may have."""

    rows: int
    memory: float = math.inf


class Sizes(NamedTuple):
    """`at(count)` bounds an answer's rows and bytes, for any count from `min_count` up."""

    at: Callable[[int], tuple[float, float]]
    min_count: int
    baskets: int


@contextmanager
def naming_a_threshold(
    measure: Callable[[], Sizes], room: Room, *, as_count: bool, **also: object
) -> Iterator[None]:
    """If the block refuses its answer, this adds a threshold that fits, with the options `also`."""
    try:
        yield
    except BudgetError as error:
        if isinstance(error, AnswerTooLargeError) or error.kind == ErrorKind.TOO_MANY_RESULTS:
            # The refusal matters more than whatever goes wrong while the threshold is sought.
            with suppress(AprioriError, OSError):
                if threshold := _threshold(measure(), room, as_count=as_count):
                    error.add_way_out(f"It would fit with {option(**also, **threshold)}")
        raise


def itemsets_to_rank(memory: int) -> int:
    return min(_MOST_ITEMSETS, memory // BYTES_PER_ITEMSET)


def itemset_sizes(run: Run, *, counts_every_itemset: bool) -> Sizes:
    """A level-wise algorithm `counts_every_itemset` on its way, whatever the kind and lengths."""
    query = run.query
    if counts_every_itemset:
        longest = run.limits.longest if query.max_length else None
        query = replace(query, kind="all", min_length=1, max_length=longest)
    elif query.kind == "maximal":  # Every maximal itemset is closed, at any threshold.
        query = replace(query, kind="closed")
    run.load_again_if_freed()
    found = most_frequent(run.asking(query), itemsets_to_rank(run.capacity.memory))

    def at(count: int) -> tuple[float, float]:
        reaching = (each.take(each.counts >= count) for each in found.families)
        by_length = arrays.add(*(each.measure(query.lengths)[1] for each in reaching))
        if not by_length[run.query.min_length :].any():
            return 0, 0
        return by_length.sum(), delivery.bytes_of_itemsets(by_length)

    return Sizes(at, found.min_count, run.blocks.baskets)


def rule_sizes(space: RuleSpace) -> Sizes:
    """Bounds the rules by those that are possible, whatever their confidence."""
    longest = int(space.catalogue.lengths.max(initial=0))

    def at(count: int) -> tuple[float, float]:
        rules = space.count(count)[0]
        return rules, delivery.bytes_of_rules(rules, longest)

    return Sizes(at, space.catalogue.decoder.facts.min_count, space.baskets)


def _threshold(sizes: Sizes, room: Room, *, as_count: bool) -> dict[str, object]:
    """The lowest threshold that fits, as a keyword. There is none if it would leave no rows."""

    def fits(count: int) -> bool:
        rows, needed = sizes.at(count)
        return rows <= room.rows and needed <= room.memory

    counts = range(sizes.min_count, min(sizes.baskets, NO_LIMIT) + 1)
    count = sizes.min_count + bisect.bisect_left(counts, True, key=fits)
    if not sizes.at(count)[0]:
        return {}
    if not as_count:
        for digits in range(2, 12):
            percent = Context(digits, ROUND_CEILING).divide(100 * count, sizes.baskets)
            support = f"{percent.normalize():f}%"
            if sizes.at(min_count_for(parse_support(support), sizes.baskets))[0]:
                return {"min_support": support}
    return {"min_count": count}
