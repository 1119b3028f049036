"""The block of baskets in which a user's mapper counts."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Self

import pyarrow as pa

from apriori_kit.algorithms.level_wise import block as unchecked
from apriori_kit.algorithms.own import checks
from apriori_kit.algorithms.own.batch import Batch, checked_batch
from apriori_kit.algorithms.own.level import Level, checked_level, from_unchecked
from apriori_kit.engines import contract
from apriori_kit.engines.contract import Side
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.inputs.blocks import recoding

# The checks add these keys to the side data: the run's number of items, and a mapper's own part.
CODES, PART = "number of codes", "part of this mapper"


class Block:
    """A map task's baskets. `len(block)` is their number.

    Make it from the three arguments of the job's `map`. The job must read `BASKETS`, and its side
    data must include `run.side()`. Each count leaves out the itemsets that do not occur here.
    """

    def __init__(self, part: int, batches: Iterable[Batch], side: Side) -> None:
        if not (isinstance(side, Mapping) and CODES in side):
            raise InputError(
                "A Block needs the side data of run.side(). Give the job side=run.side() | {...}, "
                "and pass the mapper's `side` on to Block."
            )
        part = checks.whole_number("A Block's part", part, 0)
        if PART in side and part != side[PART][0]:
            raise InputError(
                f"The mapper of part {side[PART][0]} made a Block with part {part}. "
                "Pass the mapper's own `part`, because each block has its own codes."
            )
        if inspect.isgenerator(batches) and inspect.getgeneratorstate(batches) == "GEN_CLOSED":
            raise InputError(
                "A Block was given batches that have been read already. "
                "Make one Block in a mapper, and count in it as often as you need."
            )
        local_codes = len(recoding(part, side))
        given = checks.iterator("A Block's `batches`", batches, "the mapper's batches")
        baskets = [_checked_baskets(batch, local_codes) for batch in given]
        self._block, self._codes = unchecked.Block(part, baskets, side), int(side[CODES][0])

    @classmethod
    def _around(cls, block: unchecked.Block, codes: int) -> Self:
        self = cls.__new__(cls)
        self._block, self._codes = block, codes
        return self

    def __len__(self) -> int:
        return len(self._block)

    def count_items(self) -> Level:
        """Counts every item, and returns a level of length 1."""
        return from_unchecked(self._block.count_items())

    def count_pairs(self, items: Level, *, directly: bool = False) -> Iterator[Level]:
        """Counts every pair of `items`, a level of length 1. Returns the pairs in several levels.

        With `directly`, it visits each basket's pairs and lists no candidates, whatever the run's
        counter is.
        """
        given = checked_level("the level given to count_pairs", items, codes=self._codes, length=1)
        return map(from_unchecked, self._block.count_pairs(given, directly=directly))

    def count(self, candidates: Level) -> Level:
        """Counts the candidates with the run's counter, and returns those that occur."""
        given = checked_level("the candidates", candidates, codes=self._codes)
        return from_unchecked(self._block.count(given))


def _checked_baskets(value: object, local_codes: int) -> contract.Batch:
    batch = checked_batch("Each of a Block's batches", value)
    if batch.name == BASKETS and "items" in batch.rows.schema.names:
        column = batch.rows.column("items")
        if column.type == pa.list_(pa.uint32()):
            offsets, codes = batch.lists("items")
            if (codes[offsets[0] : offsets[-1]] < local_codes).all():
                return batch
    raise InputError(
        f"A Block was given a batch named {batch.name!r} that does not hold its part's baskets. "
        "Make the Block in a mapper, from the mapper's own `batches`."
    )
