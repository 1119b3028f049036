"""Decides how many blocks the baskets are cut into, and how many reducers a job has."""

import numpy as np

from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Capacity
from apriori_kit.errors import InputError
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.options.execution import MOST_TASKS, Execution
from apriori_kit.options.naming import option

# A task for fewer bytes of input than this costs more than it saves.
_SMALLEST_BLOCK = 1 << 16
_SMALLEST_BLOCK_OF_SHORT_JOBS = 1 << 23
_MEMORY_PER_INPUT_BYTE = 12  # Counting takes up to this many bytes for each byte of input.
_MEMORY_PER_ENTRY = 24  # It takes up to this many for each loaded basket and each of its items.
_LARGE_LEVEL = 1 << 19  # A level of this many itemsets is worth a block for each thread.


class Partitioning:
    """Chooses the blocks and the reducers of one run.

    A method that returns an array gives the number of each block's first basket, and then the
    total. It returns None if the blocks should stay as they are.

    With `has_short_jobs`, a small input starts in few blocks, because starting a task on each
    thread would take longer than the counting. It is spread over all threads once a level is large.
    """

    def __init__(self, capacity: Capacity, execution: Execution, *, has_short_jobs: bool) -> None:
        self._capacity, self._execution = capacity, execution
        self._has_few_blocks = has_short_jobs and capacity.threads > 1 and not execution.sets_blocks

    def blocks_to_load(self, input_bytes: int | None) -> int:
        """Returns how many blocks to load. `input_bytes` is None if unknown, as for a DataFrame."""
        smallest = _SMALLEST_BLOCK_OF_SHORT_JOBS if self._has_few_blocks else _SMALLEST_BLOCK
        most = self._capacity.maps
        useful = most if input_bytes is None else min(most, -(-input_bytes // smallest))
        needed = -(-(input_bytes or 0) * _MEMORY_PER_INPUT_BYTE // self._capacity.task_memory)
        return self._execution.maps or min(max(useful, needed, 1), MOST_TASKS)

    def reducers(self, blocks: Blocks) -> int:
        most = len(blocks.sizes) if self._has_few_blocks else MOST_TASKS
        return self._execution.reduces or min(self._capacity.reduces, most)

    def as_asked(self, blocks: Blocks) -> Array | None:
        """Returns the blocks that the caller asked for, if loading has not already made them."""
        lines, maps = self._execution.lines_per_map, self._execution.maps
        if lines and blocks.baskets > lines * MOST_TASKS:
            raise InputError(f"{option(lines_per_map=lines)} would make over {MOST_TASKS:,} maps.")
        if lines:
            return np.array([*range(0, blocks.baskets, lines), blocks.baskets])
        return even_blocks(blocks.baskets, maps) if maps and len(blocks.sizes) != maps else None

    def within_memory(self, blocks: Blocks) -> Array | None:
        """Returns more blocks if one is too large to count in, as a compressed file's may be."""
        excess = -(-blocks.largest * _MEMORY_PER_ENTRY // self._capacity.task_memory)
        if excess <= 1 or self._execution.sets_blocks:
            return None
        return even_blocks(blocks.baskets, max(len(blocks.sizes) * excess, self._capacity.maps))

    def for_level(self, blocks: Blocks, itemsets: int) -> Array | None:
        """Returns a block for each thread, when a run with few blocks reaches a large level."""
        if not self._has_few_blocks or itemsets < _LARGE_LEVEL:
            return None
        self._has_few_blocks = False
        maps = self._capacity.maps
        return even_blocks(blocks.baskets, maps) if len(blocks.sizes) < maps else None


def even_blocks(baskets: int, blocks: int) -> Array:
    """Returns the starts of blocks whose sizes differ by at most one basket."""
    blocks = min(blocks, baskets)
    return np.arange(blocks + 1) * baskets // blocks
