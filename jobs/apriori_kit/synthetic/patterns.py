"""Draws the patterns, which are the itemsets that baskets are put together from."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from apriori_kit.kernels.jit.compiler import Floats
from apriori_kit.synthetic import distributions

PATTERNS = 2000
PATTERN_LENGTH = 4
CORRELATION = 0.5
CORRUPTION_MEAN = 0.5
CORRUPTION_VARIANCE = 0.1

_DRAWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Pattern:
    items: list[int]
    weight: float
    corruption: float


def draw_patterns(items: int, seed: int) -> list[Pattern]:
    """Patterns depend only on N and the seed, so sets that differ in T or D share them."""
    item_weights = distributions.exponential(
        distributions.uniform(distributions.key(seed, "items"), 0, items)
    )
    item_ends = np.cumsum(item_weights)
    length_ends = np.cumsum(distributions.poisson_weights(PATTERN_LENGTH - 1))
    uniform = _endless(distributions.key(seed, "picks"), lambda values: values)
    exponential = _endless(distributions.key(seed, "sizes"), distributions.exponential)
    patterns: list[Pattern] = []
    for _ in range(PATTERNS):
        length = min(items, 1 + int(length_ends.searchsorted(next(uniform) * length_ends[-1])))
        before = list(patterns[-1].items) if patterns else []
        inherited = min(round(length * CORRELATION * next(exponential)), length, len(before))
        chosen = [before.pop(int(next(uniform) * len(before))) for _ in range(inherited)]
        while len(chosen) < length:
            # The draw skips the chosen items, because redrawing is slow when few items are left.
            point = next(uniform) * (item_ends[-1] - math.fsum(item_weights[chosen]))
            for item in sorted(chosen):
                if point >= item_ends[item] - item_weights[item]:
                    point += item_weights[item]
            if (item := int(item_ends.searchsorted(point))) < items and item not in chosen:
                chosen.append(item)
        corruption = CORRUPTION_MEAN + math.sqrt(CORRUPTION_VARIANCE) * distributions.normal(
            uniform, exponential
        )
        patterns.append(Pattern(sorted(chosen), next(exponential), min(max(corruption, 0.0), 1.0)))
    return patterns


def _endless(stream: int, from_uniform: Callable[[Floats], Floats]) -> Iterator[float]:
    for first in itertools.count(0, _DRAWS_AT_ONCE):
        yield from from_uniform(distributions.uniform(stream, first, _DRAWS_AT_ONCE)).tolist()
