"""Applies rules to many carts at once. A set of carts is a bitmap with one bit for each cart."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, DataType

from apriori_kit import arrays
from apriori_kit.answers.decoder import with_values
from apriori_kit.answers.rule_rows import ANTECEDENT, CONSEQUENT, RuleRows
from apriori_kit.arrays import Array, Lists
from apriori_kit.inputs import cells

_RULES_AT_ONCE = 1 << 10
_CARTS_AT_ONCE = 1 << 12


def predicted(carts: Column, kind: ArrayType, fitted: DataType, rules: RuleRows) -> Column:
    """For each cart, the consequents that it lacks of the rules whose antecedent it holds."""
    if not rules.size:
        return sql.array().cast(kind)
    predictor = Predictor.of(rules)

    def predict(column: pa.Array) -> pa.Array:
        return predictor.predict(column.cast(pa.list_(predictor.values.type))).combine_chunks()

    # An item that does not fit the model's type becomes null, and so matches no rule.
    carts = sql.coalesce(carts.try_cast(fitted.simpleString()), sql.array())
    column: Column = sql.arrow_udf(predict, kind)(carts)  # type: ignore[attr-defined]
    return column


@dataclass(frozen=True)
class Predictor:
    """Rules in the form that is sent to the executors, sorted by their consequent."""

    values: pa.Array  # the items that are in a rule
    antecedents: Lists  # each rule's antecedent, as indices into `values`
    consequents: Array  # each rule's consequent, as an index into `values`

    @classmethod
    def of(cls, rows: RuleRows) -> Predictor:
        catalogue = rows.catalogue
        rules = np.concatenate([np.empty((0, 3), np.uint32), *rows.batches])
        consequents = catalogue.take(rules[:, CONSEQUENT]).values
        order = np.argsort(consequents, kind="stable")
        offsets, items = catalogue.take(rules[order, ANTECEDENT])
        is_used = np.zeros(len(catalogue.decoder.values), bool)
        is_used[items] = is_used[consequents] = True
        places = (np.cumsum(is_used) - 1).astype(np.uint32)
        values = catalogue.decoder.values.filter(pa.array(is_used))
        return cls(values, Lists(offsets, places[items]), places[consequents[order]])

    def predict(self, carts: pa.ListArray) -> pa.ChunkedArray:
        starts = range(0, len(carts), _CARTS_AT_ONCE)
        found = [self._predict_some(carts.slice(start, _CARTS_AT_ONCE)) for start in starts]
        return pa.chunked_array(found, pa.list_(self.values.type))

    def _predict_some(self, carts: pa.ListArray) -> pa.Array:
        holding = self._carts_holding(carts)
        new = self._carts_implying(holding) & ~holding
        items, words = np.nonzero(new)
        entries, bits = np.nonzero(new[items, words][:, None] >> np.arange(64, dtype=np.uint64) & 1)
        numbers = words[entries] * 64 + bits
        ends = np.cumsum(np.bincount(numbers, minlength=len(carts)))
        by_cart = items[entries][np.argsort(numbers, kind="stable")]
        return with_values(Lists(np.append(0, ends).astype(np.int32), by_cart), self.values)

    def _carts_holding(self, carts: pa.ListArray) -> Array:
        """For each item, the bitmap of the carts that hold it."""
        items = carts.flatten()
        if cells.is_text(items.type):
            items = cells.as_text(items).cast(items.type)  # Baskets were trimmed this way too.
        places = pc.index_in(items, self.values)
        numbers = arrays.to_numpy(pc.list_parent_indices(carts).filter(places.is_valid()))
        bitmaps = np.zeros((len(self.values), -(-len(carts) // 64)), np.uint64)
        bits = np.uint64(1) << (numbers % 64).astype(np.uint64)
        np.bitwise_or.at(bitmaps, (arrays.to_numpy(places.drop_null()), numbers // 64), bits)
        return bitmaps

    def _carts_implying(self, holding: Array) -> Array:
        """For each item, the bitmap of the carts to which a rule with that consequent applies."""
        implied, (offsets, items) = np.zeros_like(holding), self.antecedents
        for start in range(0, len(self.consequents), _RULES_AT_ONCE):
            ends = offsets[start : start + _RULES_AT_ONCE + 1]
            applying = holding[items[ends[:-1]]]
            # An antecedent that is shorter than the longest repeats its last item.
            for place in range(1, np.diff(ends).max()):
                applying &= holding[items[np.minimum(ends[:-1] + place, ends[1:] - 1)]]
            consequents = self.consequents[start : start + _RULES_AT_ONCE]
            distinct, firsts = np.unique(consequents, return_index=True)
            implied[distinct] |= np.bitwise_or.reduceat(applying, firsts)
        return implied
