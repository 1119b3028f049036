"""Rules that are held as the numbers of their itemsets, and measured a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Columns
from apriori_kit.arrays import Array
from apriori_kit.concurrency import parallel
from apriori_kit.kernels.answers.measures import MEASURES, fill_p_values, measure_rules

ANTECEDENT, CONSEQUENT, BOTH = range(3)  # a batch has a row for each rule: these itemsets' numbers
_RULES_PER_BATCH = 1 << 15


@dataclass(frozen=True)
class RuleRows:
    catalogue: Catalogue
    batches: Iterable[Array]
    size: int
    tested: float  # how many rules the itemsets allow, whatever their confidence
    threads: int

    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        """Yields `finish(columns)` for each batch, in order. `finish` runs on any thread."""

        def work(batch: Array) -> list[T]:
            return [finish(self.columns(batch))]

        return parallel.stream_batched(work, self.batches, threads=self.threads, ahead=ahead)

    def only(self, rules: Array) -> RuleRows:
        """These rules of the same catalogue, in this order."""
        starts = range(0, len(rules), _RULES_PER_BATCH)
        batches = [rules[start : start + _RULES_PER_BATCH] for start in starts]
        return replace(self, batches=batches, size=len(rules))

    def columns(self, batch: Array) -> Columns:
        counts = self._counts(batch)
        return {
            "antecedent": self.catalogue.take(batch[:, ANTECEDENT]),
            "consequent": self.catalogue.take(batch[:, CONSEQUENT]),
            **self._measures(*counts),
            **self._p_values(*counts),
        }

    def column(self, batch: Array, name: str) -> Array:
        """One column of numbers. The p-values take longest, so they are made only if wanted."""
        make = self._p_values if name in ("p_value", "p_adjusted") else self._measures
        return make(*self._counts(batch))[name]

    def within_p_value(self, rules: Array, most: float) -> Array:
        return rules[self.column(rules, "p_adjusted") <= most] if most < 1 else rules

    def _counts(self, batch: Array) -> list[Array]:
        counts = self.catalogue.counts
        return [
            counts.take(batch[:, side]).astype(float) for side in (BOTH, ANTECEDENT, CONSEQUENT)
        ]

    def _measures(self, both: Array, left: Array, right: Array) -> dict[str, Array]:
        baskets = self.catalogue.decoder.facts.baskets
        return {"count": both.astype(np.int64), **measured(both, left, right, baskets)}

    def _p_values(self, both: Array, left: Array, right: Array) -> dict[str, Array]:
        p_values = fisher(both, left, right, self.catalogue.decoder.facts.baskets)
        return {"p_value": p_values, "p_adjusted": np.minimum(p_values * self.tested, 1)}


def joined(batches: Iterable[Array]) -> Array:
    """The rules of some batches, or of none, as one array."""
    return np.concatenate([np.empty((0, 3), np.uint32), *batches])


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
