"""Carries batches in the rows of a DataFrame, and runs tasks on them in Spark's Python workers."""

import itertools
import operator
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch, Expander, Job
from apriori_kit.engines.tasks import REPORT, read_report, remote_map_task, remote_reduce_task
from apriori_kit.errors import RunError

# An encoded batch is cut into small chunks, one in each row, because Spark buffers thousands of
# rows whatever their size. `key` routes a row to its part's task. `place` orders the rows by their
# sender and then by their number. `last` is true for the chunk that ends a batch.
SCHEMA = "key int, part int, place long, name string, last boolean, bytes binary"
ROW_BYTES = 8192

SparkRows = Iterable[pa.RecordBatch]
Parts = Iterator[tuple[int, Iterator[Batch]]]
Reader = Callable[[SparkRows], Parts]


def run_maps(
    _unique: bytes, job: Job, read: Reader, spark_rows: SparkRows
) -> Iterator[pa.RecordBatch]:
    keys = partition_keys(job.reducers)
    for part, batches in read(spark_rows):
        yield from _to_rows(part, remote_map_task(job, part, batches), keys if job.reduce else None)


def run_reduces(job: Job, spark_rows: SparkRows) -> Iterator[pa.RecordBatch]:
    for part, batches in read_rows(spark_rows):
        outputs = remote_reduce_task(job, part, batches)
        yield from _to_rows(part, ((part, batch) for batch in outputs), None)


def run_export(name: str, expand: Expander, read: Reader, spark_rows: SparkRows) -> SparkRows:
    for _, batches in read(spark_rows):
        for batch in batches:
            if batch.name == REPORT:
                read_report(batch)  # A part that Spark lost and computed again may have failed.
            elif batch.name == name:
                yield from expand(batch)


def read_rows(spark_rows: SparkRows) -> Parts:
    """Reads the parts of a job's output."""

    def chunks() -> Iterator[tuple[int, bool, pa.Buffer]]:
        for rows in spark_rows:
            parts, data = rows["part"].to_pylist(), rows["bytes"]
            lasts = rows["last"].to_pylist()
            yield from zip(parts, lasts, (value.as_buffer() for value in data), strict=True)

    return join_parts(chunks())


class RecomputeCheck:
    """Notices when Spark computes a lost part again, and the caller's rows have changed.

    A task numbers its items in the order in which it meets them. With other rows, or another order,
    the numbers would no longer match the driver's dictionary, and the counts would be wrong.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._seen: set[tuple[int, int]] = set()

    def remember(self, fetched: Iterable[tuple[int, Batch]]) -> None:
        for part, batch in fetched:
            if batch.name != REPORT:
                self._names.add(batch.name)
                self._seen.add((part, _checksum(batch)))

    def read(self, spark_rows: SparkRows) -> Parts:
        for part, batches in read_rows(spark_rows):
            yield part, (self._checked(part, batch) for batch in batches)

    def _checked(self, part: int, batch: Batch) -> Batch:
        if batch.name in self._names and (part, _checksum(batch)) not in self._seen:
            raise RunError(
                "Spark lost cached baskets, and the DataFrame then gave other rows or another "
                "order.\nRun it again. A checkpoint of the DataFrame prevents this."
            )
        return batch


def _checksum(batch: Batch) -> int:
    """A checksum of the batch's buffers. Encoding it anew could differ between Arrow versions."""
    buffers = (buffer for column in batch.rows.columns for buffer in column.buffers() if buffer)
    return zlib.crc32(b"".join(buffers))


def read_given(parts: Sequence[Sequence[pa.Buffer]], spark_rows: SparkRows) -> Parts:
    """Reads parts that were pickled with the task. The rows hold only the parts' numbers."""
    for rows in spark_rows:
        for part in rows["id"].to_pylist():
            yield part, map(wire.decode, parts[part])


def read_table(name: str, spark_rows: SparkRows) -> Parts:
    """Reads the caller's own rows, to which a column `part` has been added."""
    filled = (rows for rows in spark_rows if rows.num_rows)
    for part, its_rows in itertools.groupby(filled, lambda rows: rows["part"][0].as_py()):
        yield part, (Batch(name, rows.drop_columns("part")) for rows in its_rows)


def join_parts(chunks: Iterable[tuple[Any, ...]]) -> Parts:
    """Joins rows of (part, last, bytes) into the batches of each part."""
    for part, its_chunks in itertools.groupby(chunks, operator.itemgetter(0)):
        yield part, join_chunks(chunk[1:] for chunk in its_chunks)


def join_chunks(chunks: Iterable[tuple[Any, ...]]) -> Iterator[Batch]:
    """Joins rows of (last, bytes) into batches."""
    waiting = []
    for last, data in chunks:
        waiting.append(data)
        if last:
            yield wire.decode(b"".join(waiting))
            waiting.clear()


def partition_keys(partitions: int) -> list[int]:
    """A key for each partition, which Spark's hash partitioning sends there."""
    keys: dict[int, int] = {}
    for key in itertools.count():
        keys.setdefault(_murmur3(key) % partitions, key)
        if len(keys) == partitions:
            break
    return [keys[partition] for partition in range(partitions)]


def _murmur3(value: int) -> int:
    """Spark's `hash` of one int: 32-bit MurmurHash3 with seed 42, as a signed number."""
    mask = 0xFFFFFFFF

    def rotate(word: int, bits: int) -> int:
        return (word << bits | word >> (32 - bits)) & mask

    word = rotate(value * 0xCC9E2D51 & mask, 15) * 0x1B873593 & mask
    word = (rotate(word ^ 42, 13) * 5 + 0xE6546B64 & mask) ^ 4
    word = (word ^ word >> 16) * 0x85EBCA6B & mask
    word = (word ^ word >> 13) * 0xC2B2AE35 & mask
    word ^= word >> 16
    return word - (word >> 31 << 32)


def _to_rows(
    sender: int, outputs: Iterable[tuple[int, Batch]], keys: Sequence[int] | None
) -> Iterator[pa.RecordBatch]:
    place = sender << 40
    for part, batch in outputs:
        data = wire.encode(batch)
        ends = np.append(np.arange(0, data.size, ROW_BYTES), data.size)
        count = len(ends) - 1
        columns = {
            "key": arrays.to_arrow(np.full(count, keys[part] if keys else 0, np.int32)),
            "part": arrays.to_arrow(np.full(count, part, np.int32)),
            "place": arrays.to_arrow(np.arange(place, place + count)),
            "name": pa.repeat(batch.name, count),
            "last": pa.array(ends[1:] == data.size),
            "bytes": arrays.binaries(ends, data).cast(pa.binary()),
        }
        yield pa.RecordBatch.from_pydict(columns)
        place += count
