"""Turns an Arrow table in the driver into a DataFrame. The executors need only Arrow to read it."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch
from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.engines.spark.sessions import callers_session, without_pandas_warning
from apriori_kit.errors import InputError

_ROWS_PER_BATCH = 10_000


def to_frame(table: pa.Table, session: SparkSession | None) -> DataFrame:
    """A DataFrame of the table's rows, in the given session or else the active one."""
    session = session or callers_session()
    if session is None:
        raise InputError("There is no active SparkSession. Start one, or pass it to to_spark.")
    schema = pa.schema(field.with_type(_type_in_spark(field.type)) for field in table.schema)
    return frame_of(table.cast(schema), session, pyspark_internals.spark_schema(schema))


def frame_of(table: pa.Table, session: SparkSession, schema: StructType) -> DataFrame:
    """A DataFrame of a table that already has the types of `schema`.

    `createDataFrame(table)` would hold every row uncompressed in the heap of the driver's JVM.
    """

    # A nested function is pickled by value, so the executors do not import this package.
    def decode(encoded: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in encoded:
            for data in rows[0]:
                yield from pa.ipc.open_stream(data.as_py())

    batches = (Batch("rows", rows) for rows in table.to_batches(_ROWS_PER_BATCH))
    encoded = [(wire.encode(batch, compression="zstd").to_pybytes(),) for batch in batches]
    with without_pandas_warning():
        return session.createDataFrame(encoded, "batch binary").mapInArrow(decode, schema)


def _type_in_spark(kind: pa.DataType) -> pa.DataType:
    """Spark has no unsigned integers, and it keeps times in microseconds."""
    if pa.types.is_list(kind):
        return pa.list_(_type_in_spark(kind.value_type))
    if pa.types.is_unsigned_integer(kind):
        return pa.int64()
    return pa.timestamp("us", kind.tz) if pa.types.is_timestamp(kind) else kind
