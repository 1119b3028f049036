"""Spark ML's schemas, and the functions that fill them in the executors."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql.types import ArrayType, DataType, DoubleType, LongType, StructField, StructType

from apriori_kit import arrays
from apriori_kit.answers.decoder import with_values
from apriori_kit.answers.families import Families
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines.contract import Batch
from apriori_kit.options.query import Lengths

_NARROW = {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}


def itemset_schema(items: DataType) -> StructType:
    return StructType([StructField("items", items, False), StructField("freq", LongType(), False)])


def rule_schema(items: DataType) -> StructType:
    return StructType(
        [
            StructField("antecedent", items, False),
            StructField("consequent", items, False),
            StructField("confidence", DoubleType(), False),
            StructField("lift", DoubleType(), True),
            StructField("support", DoubleType(), False),
        ]
    )


def expand_itemsets(values: pa.Array, schema: StructType, batch: Batch) -> Iterator[pa.RecordBatch]:
    for chunk in Families.from_batch(batch).expand(Lengths.of(1, None)):
        yield _rows([chunk.items, chunk.counts.astype(np.int64)], values, schema)


def expand_rules(rules: RuleRows, schema: StructType, batch: Batch) -> Iterator[pa.RecordBatch]:
    columns = rules.columns(batch["rules"])
    yield _rows([columns[name] for name in schema.names], rules.catalogue.decoder.values, schema)


def _rows(columns: Sequence[Lists | Array], values: pa.Array, schema: StructType) -> pa.RecordBatch:
    values = values.cast(_NARROW.get(values.type, values.type))
    decoded = [
        with_values(column, values) if isinstance(column, Lists) else arrays.to_arrow(column)
        for column in columns
    ]
    fields = [
        pa.field(field.name, _as_declared(column.type, field.dataType), field.nullable)
        for field, column in zip(schema, decoded, strict=True)
    ]
    return pa.RecordBatch.from_arrays(decoded, schema=pa.schema(fields))


def _as_declared(kind: pa.DataType, declared: DataType) -> pa.DataType:
    """The Arrow type with the declared nullability of its elements, which Spark checks."""
    if isinstance(declared, ArrayType):
        return pa.list_(pa.field("element", kind.value_type, declared.containsNull))
    return kind
