"""Trims a block's baskets to the items that the candidates have."""

from collections.abc import Iterator
from dataclasses import dataclass

from apriori_kit.algorithms.index import build_index
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import progress
from apriori_kit.inputs.blocks import to_store
from apriori_kit.kernels.store import Index


@dataclass(frozen=True)
class TrimmedBaskets:
    """A block's baskets, and what a counter needs to trim them as it reads them.

    recode: the candidates' code for each of the block's own codes, or NO_CODE.
    counts: the count in this block of each of the candidates' items.
    shortest: the candidates' length. A basket with fewer of their items is dropped.
    """

    baskets: list[Lists]
    recode: Array
    counts: Array
    shortest: int

    @property
    def items(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> int:
        return sum(len(each.offsets) - 1 for each in self.baskets)

    def stores(self) -> Iterator[Array]:
        for each in self.baskets:
            yield to_store(each, self.recode, self.shortest)
            progress.advance()

    def index(self) -> Index:
        return build_index(list(self.stores()), self.items)
