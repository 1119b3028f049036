"""Picks the counter that should be fastest for a level, by estimates in nanoseconds."""

from apriori_kit.algorithms.level_wise.counters import bitmaps
from apriori_kit.algorithms.level_wise.counters.trimmed import Trimmed
from apriori_kit.arrays import Array

_BASKETS_A_NANOSECOND = 600  # in an intersection
_AN_ENTRY_INDEXED, _A_PAIR_IN_A_BASKET = 8, 1


def count(baskets: Trimmed, candidates: Array) -> Array:
    visits = baskets.counts[candidates[:, 0]].sum()
    projected = _indexed(baskets) + visits / _BASKETS_A_NANOSECOND
    if _whole(baskets, len(candidates)) < projected:
        return bitmaps.count_whole(baskets, candidates)
    return bitmaps.count_projected(baskets, candidates)


def lists_pairs(baskets: Trimmed) -> bool:
    """Whether bitmaps of every pair of items beat counting the pairs that each basket has."""
    return _whole(baskets, baskets.items**2 // 2) + 20 * baskets.items**2 < _indexed(baskets)


def _whole(baskets: Trimmed, candidates: int) -> float:
    return candidates * baskets.size / _BASKETS_A_NANOSECOND


def _indexed(baskets: Trimmed) -> float:
    entries = float(baskets.counts.sum())
    mean_length = entries / max(1, baskets.size)
    return entries * (_AN_ENTRY_INDEXED + _A_PAIR_IN_A_BASKET * mean_length / 2)
