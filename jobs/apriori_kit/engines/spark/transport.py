"""Batches as rows of a DataFrame, and the functions that Spark's Python workers run on them."""

import itertools
import operator
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch, Job
from apriori_kit.engines.spark.worker import task
from apriori_kit.engines.tasks import REPORT, read_report, remote_map_task, remote_reduce_task
from apriori_kit.errors import RunError

# A batch is cut into small rows, because Spark buffers thousands of rows whatever their size.
# `key` routes a row to its part's task. `place` orders rows: the sender, then its row number.
SCHEMA = "key int, part int, place long, name string, last boolean, bytes binary"
ROW_BYTES = 8192

Frames = Iterable[pa.RecordBatch]
Parts = Iterator[tuple[int, Iterator[Batch]]]
Reader = Callable[[Frames], Parts]
Expander = Callable[[Batch], Iterable[pa.RecordBatch]]


@task
def run_maps(_run: bytes, job: Job, read: Reader, frames: Frames) -> Iterator[pa.RecordBatch]:
    keys = partition_keys(job.reducers)
    for part, batches in read(frames):
        yield from _to_rows(part, remote_map_task(job, part, batches), keys if job.reduce else None)


@task
def run_reduces(job: Job, frames: Frames) -> Iterator[pa.RecordBatch]:
    for part, batches in read_rows(frames):
        outputs = remote_reduce_task(job, part, batches)
        yield from _to_rows(part, ((part, batch) for batch in outputs), None)


@task
def run_export(name: str, expand: Expander, read: Reader, frames: Frames) -> Frames:
    for _, batches in read(frames):
        for batch in batches:
            if batch.name == REPORT:
                read_report(batch)  # a part that was lost and computed again may have failed
            elif batch.name == name:
                yield from expand(batch)


@task
def run_copy(read: Reader, frames: Frames) -> Iterator[pa.RecordBatch]:
    for part, batches in read(frames):
        yield from _to_rows(part, ((part, batch) for batch in batches), None)


def read_rows(frames: Frames) -> Parts:
    def pieces() -> Iterator[tuple[int, bool, pa.Buffer]]:
        for frame in frames:
            parts, data = frame["part"].to_pylist(), frame["bytes"]
            lasts = frame["last"].to_pylist()
            yield from zip(parts, lasts, (value.as_buffer() for value in data), strict=True)

    return join_parts(pieces())


class RecomputeCheck:
    """Notices when Spark computes a lost part again, and the caller's rows come out otherwise.

    Items are coded in the order met, so the driver's tables would then give wrong counts.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._seen: set[tuple[int, int]] = set()

    def note(self, fetched: Iterable[tuple[int, Batch]]) -> None:
        for part, batch in fetched:
            if batch.name != REPORT:
                self._names.add(batch.name)
                self._seen.add((part, _checksum(batch)))

    def read(self, frames: Frames) -> Parts:
        for part, batches in read_rows(frames):
            yield part, (self._checked(part, batch) for batch in batches)

    def _checked(self, part: int, batch: Batch) -> Batch:
        if batch.name in self._names and (part, _checksum(batch)) not in self._seen:
            raise RunError(
                "Spark lost cached baskets, and the DataFrame then gave other rows or another "
                "order.\nRun it again. A checkpoint of the DataFrame prevents this."
            )
        return batch


def _checksum(batch: Batch) -> int:
    """Of the bytes as they came: the driver's Arrow may encode otherwise than an executor's."""
    buffers = (buffer for column in batch.rows.columns for buffer in column.buffers() if buffer)
    return zlib.crc32(b"".join(buffers))


def read_given(parts: Sequence[Sequence[pa.Buffer]], frames: Frames) -> Parts:
    """Reads parts that travel with the task; the frame only numbers them."""
    for frame in frames:
        for part in frame["id"].to_pylist():
            yield part, map(wire.decode, parts[part])


def read_table(name: str, frames: Frames) -> Parts:
    """Reads the caller's own rows, behind a column that numbers their partitions."""
    filled = (frame for frame in frames if frame.num_rows)
    for part, its_frames in itertools.groupby(filled, lambda frame: frame["part"][0].as_py()):
        yield part, (Batch(name, frame.drop_columns("part")) for frame in its_frames)


def join_parts(pieces: Iterable[tuple[Any, ...]]) -> Parts:
    """Each piece is (part, whether it ends its batch, bytes)."""
    for part, its_pieces in itertools.groupby(pieces, operator.itemgetter(0)):
        yield part, join_pieces(piece[1:] for piece in its_pieces)


def join_pieces(pieces: Iterable[tuple[Any, ...]]) -> Iterator[Batch]:
    """Each piece is (whether it ends its batch, bytes)."""
    held = []
    for last, data in pieces:
        held.append(data)
        if last:
            yield wire.decode(b"".join(held))
            held.clear()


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
