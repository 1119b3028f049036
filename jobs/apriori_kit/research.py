"""What a researcher's own algorithm is built from. `docs/own-algorithm.md` is the tutorial."""

from apriori_kit.algorithms.level_wise.block import Block
from apriori_kit.algorithms.level_wise.counting import (
    count_candidates,
    count_levels,
    count_pairs,
    first_two_levels,
    frequent_items,
    note_level,
)
from apriori_kit.algorithms.level_wise.level import Level, add_up, generate
from apriori_kit.algorithms.run import Run
from apriori_kit.engines.contract import Batch, Job
from apriori_kit.inputs.batches import BASKETS

__all__ = [
    "BASKETS",
    "Batch",
    "Block",
    "Job",
    "Level",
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
