"""Hands a table of the driver's to the caller's Spark, whose executors need only Arrow for it."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from apriori_kit.engines.spark.sessions import callers_session
from apriori_kit.errors import InputError

_ROWS_A_BATCH = 10_000


def to_frame(table: pa.Table, session: SparkSession | None) -> DataFrame:
    session = session or callers_session()
    if session is None:
        raise InputError("There is no active SparkSession. Start one, or pass it to to_spark.")
    schema = pa.schema(field.with_type(_in_spark(field.type)) for field in table.schema)
    batches = table.cast(schema).to_batches(_ROWS_A_BATCH)

    # Nested, so that it travels by value.
    def decode(frames: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for frame in frames:
            for data in frame[0]:
                yield from pa.ipc.open_stream(data.as_py())

    encoded = [(_compressed(batch),) for batch in batches]
    rows = session.createDataFrame(encoded, "batch binary")
    return rows.mapInArrow(decode, from_arrow_schema(schema, prefer_timestamp_ntz=True))


def _compressed(batch: pa.RecordBatch) -> bytearray:
    """Spark's way from Python to the executors takes longer over a byte than zstd does."""
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
        writer.write_batch(batch)
    return bytearray(sink.getvalue())


def _in_spark(kind: pa.DataType) -> pa.DataType:
    """Spark has no unsigned integers, and times only in microseconds."""
    if pa.types.is_list(kind):
        return pa.list_(_in_spark(kind.value_type))
    if pa.types.is_unsigned_integer(kind):
        return pa.int64()
    return pa.timestamp("us", kind.tz) if pa.types.is_timestamp(kind) else kind
