"""Picks the counter that should be fastest for a level, by estimates in nanoseconds."""

from apriori_kit.algorithms.level_wise.counters import bitmaps
from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.arrays import Array

_BASKETS_PER_NANOSECOND = 600  # An intersection of bitmaps covers this many.
_PER_ENTRY, _PER_PAIR = 8, 1  # These are the nanoseconds to index an item, and to visit a pair.


def count(baskets: TrimmedBaskets, candidates: Array) -> Array:
    visits = baskets.counts[candidates[:, 0]].sum()
    projected = _cost_of_index(baskets) + visits / _BASKETS_PER_NANOSECOND
    if _cost_of_whole_bitmaps(baskets, len(candidates)) < projected:
        return bitmaps.count_whole(baskets, candidates)
    return bitmaps.count_projected(baskets, candidates)


def lists_pairs(baskets: TrimmedBaskets) -> bool:
    """Whether counting every possible pair in bitmaps is faster than visiting each basket's."""
    return _cost_of_whole_bitmaps(
        baskets, baskets.items**2 // 2
    ) + 20 * baskets.items**2 < _cost_of_index(baskets)


def _cost_of_whole_bitmaps(baskets: TrimmedBaskets, candidates: int) -> float:
    return candidates * baskets.size / _BASKETS_PER_NANOSECOND


def _cost_of_index(baskets: TrimmedBaskets) -> float:
    entries = float(baskets.counts.sum())
    mean_length = entries / max(1, baskets.size)
    return entries * (_PER_ENTRY + _PER_PAIR * mean_length / 2)
