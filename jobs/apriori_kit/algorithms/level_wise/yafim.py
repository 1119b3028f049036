"""YAFIM (Qiu et al., 2014) and R-Apriori (Rathee et al., 2015): the driver generates candidates."""

import math
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import (
    count_candidates,
    count_levels,
    first_two_levels,
    frequent_items,
    note_level,
)
from apriori_kit.algorithms.level_wise.level import Level, generate
from apriori_kit.algorithms.run import Run
from apriori_kit.arrays import Array

_BITS_PER_ITEM = 16
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def yafim(run: Run) -> Iterator[Level]:
    level = yield from first_two_levels(run)
    yield from _levels_after(run, level)


def r_apriori(run: Run) -> Iterator[Level]:
    items = frequent_items(run)
    yield items
    count = partial(_count_pairs_that_pass, bloom_filter(items), math.comb(len(items), 2))
    level = count_levels(run, "count-2", count, Level.empty(1)).level(2)
    yield level
    yield from _levels_after(run, level)


def bloom_filter(items: Level) -> Array:
    bits = np.zeros(_BITS_PER_ITEM * (len(items) + 1), bool)
    bits[_bloom_bits(items, len(bits))] = True
    return np.packbits(bits)


def _bloom_bits(items: Level, size: int) -> Array:
    return np.asarray(((items.items + np.uint64(1)) * _MULTIPLIERS >> np.uint64(32)) % size)


def _count_pairs_that_pass(bloom: Array, pairs: int, block: Block, _: Level) -> Iterator[Level]:
    """Counts the pairs of the items that pass the filter. A false positive only costs time."""
    note_level(pairs)
    bits, items = np.unpackbits(bloom), block.count_items()
    passes = np.asarray(bits[_bloom_bits(items, len(bits))].all(axis=1))
    return block.count_pairs(items.where(passes), directly=True)


def _levels_after(run: Run, level: Level) -> Iterator[Level]:
    while True:
        start = time.perf_counter()
        candidates = generate(level, run.limits)
        seconds = time.perf_counter() - start
        if not candidates:
            return
        counted = count_levels(run, f"count-{candidates.length}", count_candidates, candidates)
        run.last_job.seconds_generating += seconds
        level = counted.level(candidates.length)
        yield level
