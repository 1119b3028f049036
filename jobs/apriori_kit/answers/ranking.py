"""Ranks rules by a measure, keeps the best of each itemset, and cuts a top list.

Rules are rows of three itemset numbers, as in `rule_rows.py`.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.answers.catalogue import NumberedItemsets
from apriori_kit.answers.rule_rows import ANTECEDENT, BOTH, CONSEQUENT
from apriori_kit.arrays import Array, Lists


@dataclass(frozen=True)
class Ranking:
    """Orders rules by the measure `by`, then by confidence, by count, and by their items."""

    itemsets: NumberedItemsets
    baskets: int
    by: str

    def scores(self, rules: Array) -> Array:
        """The measure of each rule. Leverage is a whole number here: times `baskets` squared."""
        both, left, right = (
            self.itemsets.counts.take(rules[:, side]).astype(np.int64)
            for side in (BOTH, ANTECEDENT, CONSEQUENT)
        )
        match self.by:
            case "leverage":
                return np.asarray(both * self.baskets - left * right)
            case "lift":
                return np.asarray(both * float(self.baskets) / (left * right.astype(float)))
            case "confidence":
                return np.asarray(both / left)
        return both

    def distinct(self, rules: Array) -> Array:
        """The best rule of each itemset, in the order in which they are given."""
        return np.asarray(rules[np.sort(self._best_of_each(rules))])

    def top(self, rules: Array, size: int) -> Array:
        """Of the best rule of each itemset, the best `size` and their ties, in order."""
        ranked = rules[self._best_of_each(rules)]
        least = self.least_score(ranked, size)
        return np.asarray(ranked if least is None else ranked[self.scores(ranked) >= least])

    def least_score(self, ranked: Array, size: int) -> float | None:
        """The score that a rule needs to join a top list, or None if the list is not full."""
        return self.scores(ranked[size - 1 : size]).item() if len(ranked) >= size else None

    def _best_of_each(self, rules: Array) -> Array:
        """The places of the best rule of each itemset, with the best of all first."""
        both, left = (self.itemsets.counts.take(rules[:, side]) for side in (BOTH, ANTECEDENT))
        keys = {
            "score": arrays.to_arrow(-self.scores(rules)),
            "confidence": arrays.to_arrow(-(both / left)),
            "count": arrays.to_arrow(-both.astype(np.int64)),
            "antecedent": as_keys(self.itemsets.take(rules[:, ANTECEDENT])),
            "consequent": as_keys(self.itemsets.take(rules[:, CONSEQUENT])),
        }
        table = pa.RecordBatch.from_arrays([*keys.values()], [*keys])
        order = arrays.to_numpy(pc.sort_indices(table, [(name, "ascending") for name in keys]))
        _, firsts = np.unique(rules[order, BOTH], return_index=True)
        return np.asarray(order[np.sort(firsts)])


def as_keys(itemsets: Lists) -> pa.Array:
    """A binary value for each itemset. The values sort and compare as the lists of labels do."""
    ends = itemsets.offsets.astype(np.int64) * itemsets.values.itemsize
    return arrays.binaries(ends, itemsets.values.astype(">u4").view(np.uint8))


def from_keys(keys: pa.Array) -> Lists:
    """The reverse of `as_keys`."""
    pool, ends = arrays.as_pool(keys.view(pa.large_string()), slack=0)
    return Lists((ends // 4).astype(np.int32), pool[: ends[-1]].view(">u4").astype(np.uint32))
