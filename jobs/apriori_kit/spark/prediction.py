"""What the rules predict for many carts at once. A set of carts is a bitmap, a bit for each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column
from pyspark.sql import functions as sql
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import ArrayType, DataType, LongType, TimestampType

from apriori_kit import arrays
from apriori_kit.answers.decoder import with_values
from apriori_kit.answers.rule_rows import ANTECEDENT, CONSEQUENT, RuleRows
from apriori_kit.arrays import Array, Lists
from apriori_kit.inputs import cells

_RULES_AT_ONCE = 1 << 10
_CARTS_AT_ONCE = 1 << 12


def predicted(carts: Column, kind: ArrayType, fitted: DataType, rules: RuleRows) -> Column:
    """The items that each cart lacks, of the rules whose antecedent it holds."""
    if not rules.size:
        return sql.array().cast(kind)
    predictor = Predictor.of(rules)
    # pandas would make floats of integers beside a null, and move instants to the local time.
    carts = sql.coalesce(sql.array_compact(carts).cast(fitted.simpleString()), sql.array())
    if isinstance(kind.elementType, TimestampType):
        micros = replace(predictor, values=predictor.values.cast(pa.int64()))
        found = _applied(micros, sql.transform(carts, sql.unix_micros), ArrayType(LongType()))
        return sql.transform(found, sql.timestamp_micros)
    return _applied(predictor, carts, kind)


def _applied(predictor: Predictor, carts: Column, kind: ArrayType) -> Column:
    def predict(column):  # type: ignore[no-untyped-def]  # PySpark interprets annotations
        lists = pa.array(column, pa.list_(predictor.values.type))
        return predictor.predict(lists).to_pandas()

    udf: Any = pandas_udf
    column: Column = udf(predict, kind)(carts)
    return column


@dataclass(frozen=True)
class Predictor:
    values: pa.Array  # the items that are in a rule
    antecedents: Lists  # places in `values`
    consequents: Array  # one a rule, rising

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
        """A bitmap for each item."""
        items = carts.flatten()
        if cells.is_text(items.type):
            items = cells.as_text(items).cast(items.type)  # as the baskets were read
        places = pc.index_in(items, self.values)
        numbers = arrays.to_numpy(pc.list_parent_indices(carts).filter(places.is_valid()))
        bitmaps = np.zeros((len(self.values), -(-len(carts) // 64)), np.uint64)
        bits = np.uint64(1) << (numbers % 64).astype(np.uint64)
        np.bitwise_or.at(bitmaps, (arrays.to_numpy(places.drop_null()), numbers // 64), bits)
        return bitmaps

    def _carts_implying(self, holding: Array) -> Array:
        implied, (offsets, items) = np.zeros_like(holding), self.antecedents
        for start in range(0, len(self.consequents), _RULES_AT_ONCE):
            ends = offsets[start : start + _RULES_AT_ONCE + 1]
            applying = holding[items[ends[:-1]]]
            for place in range(1, np.diff(ends).max()):  # a short antecedent repeats its last item
                applying &= holding[items[np.minimum(ends[:-1] + place, ends[1:] - 1)]]
            consequents = self.consequents[start : start + _RULES_AT_ONCE]
            distinct, firsts = np.unique(consequents, return_index=True)
            implied[distinct] |= np.bitwise_or.reduceat(applying, firsts)
        return implied
