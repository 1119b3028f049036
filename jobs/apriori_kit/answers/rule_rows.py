"""Rules that are held as the numbers of their itemsets, and measured a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Columns
from apriori_kit.arrays import Array
from apriori_kit.concurrency import parallel
from apriori_kit.kernels.answers.measures import MEASURES, fill_p_values, measure_rules

T = TypeVar("T")

ANTECEDENT, CONSEQUENT, BOTH = range(3)  # a batch has a row for each rule: these itemsets' numbers


@dataclass(frozen=True)
class RuleRows:
    catalogue: Catalogue
    batches: Iterable[Array]
    size: int
    tested: float  # how many rules the itemsets allow, whatever their confidence
    threads: int

    def map(self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        """Yields `finish(columns)` for each batch, in order. `finish` runs on any thread."""

        def work(batch: Array) -> list[T]:
            return [finish(self.columns(batch))]

        return parallel.stream_batched(work, self.batches, threads=self.threads, ahead=ahead)

    def columns(self, batch: Array) -> Columns:
        catalogue, baskets = self.catalogue, self.catalogue.decoder.facts.baskets
        counts = [
            catalogue.counts.take(batch[:, side]).astype(float)
            for side in (BOTH, ANTECEDENT, CONSEQUENT)
        ]
        p_values = fisher(counts[0], counts[1], counts[2], baskets)
        return {
            "antecedent": catalogue.take(batch[:, ANTECEDENT]),
            "consequent": catalogue.take(batch[:, CONSEQUENT]),
            "count": counts[0].astype(np.int64),
            **measured(counts[0], counts[1], counts[2], baskets),
            "p_value": p_values,
            "p_adjusted": np.minimum(p_values * self.tested, 1),
        }


def measured(both: Array, left: Array, right: Array, baskets: float) -> dict[str, Array]:
    """Each measure of rules with these counts: of both sides, of the left, and of the right."""
    values = arrays.empty(len(MEASURES) * len(both), np.float64)
    measure_rules(both, left, right, float(baskets), values)
    return dict(zip(MEASURES, values.reshape(len(MEASURES), len(both)), strict=True))


def fisher(both: Array, left: Array, right: Array, baskets: int) -> Array:
    """The p-values of Fisher's exact test, one-sided."""
    p_values = arrays.empty(len(both), np.float64)
    fill_p_values(both, left, right, baskets, np.zeros(4096, np.uint32), p_values)
    return p_values
