"""Itemsets that are held as families, and expanded a chunk at a time for each use."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from apriori_kit.answers.families import Chunk, Families
from apriori_kit.concurrency import parallel
from apriori_kit.options.query import Lengths


@dataclass(frozen=True)
class ItemsetRows:
    families: Iterable[Families]
    lengths: Lengths
    threads: int

    @cached_property
    def itemsets(self) -> int:
        return round(sum(each.measure(self.lengths)[1].sum() for each in self.families))

    def map[T](self, finish: Callable[[Chunk], T], *, ahead: int = 4) -> Iterator[T]:
        """Yields `finish(chunk)` for each chunk, in order.

        `finish` runs on the thread that expanded the chunk, while that is still in the CPU's cache.
        """

        def expand(families: Families) -> Iterator[T]:
            return map(finish, families.expand(self.lengths))

        slices = (each for families in self.families for each in families.sliced(self.lengths))
        return parallel.stream_batched(expand, slices, threads=self.threads, ahead=ahead)
