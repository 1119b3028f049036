"""A block's baskets, as far as they concern some candidates."""

from collections.abc import Iterator
from dataclasses import dataclass

from apriori_kit.algorithms.index import build_index
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import progress
from apriori_kit.inputs.blocks import to_store
from apriori_kit.kernels.store import Index


@dataclass(frozen=True)
class Trimmed:
    baskets: list[Lists]
    recode: Array  # from the block's own codes to the candidates', or NO_CODE
    counts: Array  # of each of the candidates' items, in this block
    shortest: int  # a basket with fewer of those items holds no candidate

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
