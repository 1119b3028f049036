"""The parts that your own algorithm is built from. `docs/own-algorithm.md` is the tutorial.

Each part checks its arguments, and raises an `InputError` that says what is wrong. `BASKETS` is the
name of the batches that hold the baskets, which a `Job` gives as its `reads`.
"""

from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.own.batch import Batch
from apriori_kit.algorithms.own.block import Block
from apriori_kit.algorithms.own.counting import (
    Counted,
    count_candidates,
    count_levels,
    count_pairs,
    first_two_levels,
    frequent_items,
    note_level,
)
from apriori_kit.algorithms.own.level import Level, add_up, generate
from apriori_kit.algorithms.own.run import Run
from apriori_kit.engines.contract import Job
from apriori_kit.inputs.batches import BASKETS

__all__ = [
    "BASKETS",
    "Batch",
    "Block",
    "Counted",
    "Job",
    "Level",
    "Limits",
    "Run",
    "add_up",
    "count_candidates",
    "count_levels",
    "count_pairs",
    "first_two_levels",
    "frequent_items",
    "generate",
    "note_level",
]
