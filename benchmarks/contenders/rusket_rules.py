"""rusket's rules by its quickest way in, with confidence and lift only."""

import gc
from collections.abc import Callable
from typing import Any

import numpy as np
from rusket import _rusket

from benchmarks.contenders import CONFIDENCE, Task, rusket
from benchmarks.timing.answers import Answer

_SCALE = 2**31  # its supports are counts over this, which divides exactly


def prepare(task: Task) -> Callable[[], Any]:
    mine = rusket.prepare(task)
    gc.disable()

    def rules() -> Any:
        counts, offsets, items = mine()
        ends, flat = offsets.tolist(), items.tolist()
        itemsets = [*map(sorted, map(flat.__getitem__, map(slice, ends, ends[1:], strict=False)))]
        supports, metrics = (counts / _SCALE).tolist(), ["support", "confidence", "lift"]
        return _rusket.association_rules_inner(
            itemsets, supports, _SCALE, "confidence", CONFIDENCE, False, metrics
        )

    return rules


def answer(result: Any) -> Answer:
    *sides, (supports, _, _) = result
    counts = np.rint(np.asarray(supports) * _SCALE)
    return Answer.of_rules(*(Answer.of_tuples(side, counts) for side in sides))
